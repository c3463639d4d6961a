"""The named cohorts and the label rules of their datasets, as analysis/data/named_cohorts.toml gives them."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Literal

from pydantic import BaseModel, ConfigDict

from renalmap.analysis.errors import UserError
from renalmap.analysis.settings import Scale
from renalmap.analysis.wording import listing

SampleText = Mapping[str, str]  # what a dataset says about one sample, by field


class _Entry(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class PublishedTable(_Entry):
    url: str
    file: str
    checksum: str = ""
    also_at: tuple[str, ...] = ()


class PatientTable(_Entry):
    """Clinical data, joined to the samples by their `patient`."""

    table: PublishedTable
    key: str  # its column of patients
    columns: dict[str, str]  # our names for those to take
    credit: str


class Source(_Entry):
    """Tables of the same genes, which together hold a dataset's values."""

    tables: tuple[PublishedTable, ...]
    scale: Literal["auto"] | Scale = "auto"
    sample: str = ".+"  # the part of a column's heading that names its sample
    credit: str = ""


class Dataset(_Entry):
    """A study of GEO or ArrayExpress, or tables that are published elsewhere, in one or two `sources`."""

    platform: str = ""
    several_platforms: bool = False
    sources: tuple[Source, ...] = ()
    fields: tuple[str, ...] = ("title",)
    after: str = ""  # the label is read from what follows this
    labels: dict[str, str] = {}
    only_labelled: bool = False
    patient: str = ""

    def label_of(self, sample: SampleText) -> str:
        """From the first field that fits a rule. One that fits two says nothing."""
        for text in (sample.get(field, "") for field in self.fields):
            if start := re.search(self.after, text):
                rest = text[start.end() :]
                fits = [label for label, rule in self.labels.items() if re.search(rule, rest, re.I)]
                if len(fits) == 1:
                    return fits[0]
        return ""

    def patient_of(self, sample: SampleText) -> str:
        found = self.patient and re.search(self.patient, sample.get(self.fields[0], ""))
        return found[1] if found else ""


class Inclusion(_Entry):
    dataset: str
    classes: tuple[str, ...] = ()
    skip: str = ""

    @property
    def accession(self) -> str:
        return self.dataset.partition("-GPL")[0]


class NamedCohort(_Entry):
    title: str
    includes: tuple[Inclusion, ...]
    classes: tuple[str, ...] = ()  # none means every sample, labelled or not
    expected: dict[str, int] = {}
    notes: tuple[str, ...] = ()
    one_study: str = ""
    patients: PatientTable | None = None
    from_cels: bool = False  # a series that has CEL files is summarised from them, by GC-RMA
    for_reference: bool = False  # duplicates, log ratios and studies that cannot be had are left out

    def takes(self, inclusion: Inclusion, label: str, sample: SampleText) -> bool:
        classes = inclusion.classes or self.classes
        skipped = inclusion.skip and re.search(inclusion.skip, sample.get("title", ""), re.I)
        return (not classes or label in classes) and not skipped


class Catalogue(_Entry):
    cohorts: dict[str, NamedCohort]
    datasets: dict[str, Dataset]


@cache
def catalogue() -> Catalogue:
    return Catalogue(
        **tomllib.loads((files("renalmap.analysis") / "data" / "named_cohorts.toml").read_text("utf-8"))
    )


def canonical_name(asked: str) -> str:
    """A named cohort, GSE6344, GSE6344-GPL96 or E-MTAB-3050, from what was typed in any case or pasted as a link."""
    if (name := asked.strip().casefold()) in catalogue().cohorts:
        return name
    if found := re.fullmatch(
        r"(?:https?://.*\bacc=)?gse ?([0-9]{1,9})(?:[- ]+gpl([0-9]{1,9}))?(?:&.*)?", name
    ):
        return f"GSE{int(found[1])}" + (f"-GPL{int(found[2])}" if found[2] else "")
    if found := re.fullmatch(r"(?:https?://.*/)?e[- ]?([a-z]{4})[- ]?([0-9]{1,9})(?:[/?#].*)?", name):
        return f"GSE{int(found[2])}" if found[1] == "geod" else f"E-{found[1].upper()}-{int(found[2])}"
    raise UserError(
        f"'{asked}' is not a GEO series such as GSE19982, an ArrayExpress study such as E-MTAB-3050, or a named "
        f"cohort. Those are {listing(catalogue().cohorts)}."
    )


def named_cohort(name: str) -> NamedCohort:
    """A bare study is a named cohort of one inclusion that takes every sample."""
    return catalogue().cohorts.get(name) or NamedCohort(title=name, includes=(Inclusion(dataset=name),))


def dataset_of(inclusion: Inclusion) -> Dataset:
    series, _, platform = inclusion.dataset.partition("-GPL")
    dataset = catalogue().datasets.get(series, Dataset())
    if not platform or f"GPL{platform}" == dataset.platform:
        return dataset
    return dataset.model_copy(update={"platform": f"GPL{platform}", "several_platforms": True})
