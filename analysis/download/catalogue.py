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
    model_config = ConfigDict(frozen=True, extra="forbid")


class Dataset(_Entry):
    """A GEO series, or one table at `url`."""

    platform: str = ""
    layout: Literal["matrix", "matrix per platform", "file per sample"] = "matrix"
    url: str = ""
    file: str = ""
    scale: Literal["auto"] | Scale = "auto"
    field: str = "title"
    after: str = ""  # the label is read from what follows this
    labels: dict[str, str] = {}
    patient: str = ""

    def label_of(self, sample: SampleText) -> str:
        text = sample.get(self.field, "")
        start = re.search(self.after, text)
        if start is None:
            return ""
        fits = (label for label, rule in self.labels.items() if re.search(rule, text[start.end() :], re.I))
        return next(fits, "")

    def patient_of(self, sample: SampleText) -> str:
        found = self.patient and re.search(self.patient, sample.get(self.field, ""))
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
    for_reference: bool = False  # duplicates and log ratios are left out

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
    """A named cohort, GSE6344 or GSE6344-GPL96, from what was typed in any case or pasted as GEO's link."""
    if (name := asked.strip().casefold()) in catalogue().cohorts:
        return name
    if found := re.fullmatch(
        r"(?:https?://.*\bacc=)?gse ?([0-9]{1,9})(?:[- ]+gpl([0-9]{1,9}))?(?:&.*)?", name
    ):
        return f"GSE{int(found[1])}" + (f"-GPL{int(found[2])}" if found[2] else "")
    raise UserError(
        f"'{asked}' is neither a GEO series, such as GSE19982, nor a named cohort. "
        f"Those are {listing(catalogue().cohorts)}."
    )


def named_cohort(name: str) -> NamedCohort:
    """A bare series is a named cohort of one inclusion that takes every sample."""
    return catalogue().cohorts.get(name) or NamedCohort(title=name, includes=(Inclusion(dataset=name),))


def dataset_of(inclusion: Inclusion) -> Dataset:
    series, _, platform = inclusion.dataset.partition("-GPL")
    dataset = catalogue().datasets.get(series, Dataset())
    if not platform or f"GPL{platform}" == dataset.platform:
        return dataset
    return dataset.model_copy(update={"platform": f"GPL{platform}", "layout": "matrix per platform"})
