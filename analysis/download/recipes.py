"""The named cohorts and the label rules of their sources, as analysis/data/recipes.toml gives them."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Literal

from pydantic import BaseModel, ConfigDict

from analysis.errors import UserError
from analysis.reading.choices import Scale
from analysis.wording import listing

SampleText = Mapping[str, str]  # what a source says about one sample, by field


class _Entry(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Source(_Entry):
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


class Part(_Entry):
    source: str
    classes: tuple[str, ...] = ()
    skip: str = ""

    @property
    def accession(self) -> str:
        return self.source.partition("-GPL")[0]


class Recipe(_Entry):
    title: str
    parts: tuple[Part, ...]
    classes: tuple[str, ...] = ()  # none means every sample, labelled or not
    expected: dict[str, int] = {}
    notes: tuple[str, ...] = ()
    one_study: str = ""
    for_reference: bool = False  # twins and log ratios are left out

    def takes(self, part: Part, label: str, sample: SampleText) -> bool:
        classes = part.classes or self.classes
        skipped = part.skip and re.search(part.skip, sample.get("title", ""), re.I)
        return (not classes or label in classes) and not skipped


class Recipes(_Entry):
    cohorts: dict[str, Recipe]
    sources: dict[str, Source]


@cache
def recipes() -> Recipes:
    return Recipes(**tomllib.loads((files("analysis") / "data" / "recipes.toml").read_text("utf-8")))


def canonical_name(asked: str) -> str:
    """A named cohort, GSE6344 or GSE6344-GPL96, from what was typed in any case or pasted as GEO's link."""
    if (name := asked.strip().casefold()) in recipes().cohorts:
        return name
    if found := re.fullmatch(
        r"(?:https?://.*\bacc=)?gse ?([0-9]{1,9})(?:[- ]+gpl([0-9]{1,9}))?(?:&.*)?", name
    ):
        return f"GSE{int(found[1])}" + (f"-GPL{int(found[2])}" if found[2] else "")
    raise UserError(
        f"'{asked}' is neither a GEO series, such as GSE19982, nor a named cohort. "
        f"Those are {listing(recipes().cohorts)}."
    )


def recipe_for(name: str) -> Recipe:
    """A bare series is a recipe of one part that takes every sample."""
    return recipes().cohorts.get(name) or Recipe(title=name, parts=(Part(source=name),))


def source_for(part: Part) -> Source:
    series, _, platform = part.source.partition("-GPL")
    source = recipes().sources.get(series, Source())
    if not platform or f"GPL{platform}" == source.platform:
        return source
    return source.model_copy(update={"platform": f"GPL{platform}", "layout": "matrix per platform"})
