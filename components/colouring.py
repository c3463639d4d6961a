"""What the colour of a sample stands for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from renalmap.analysis.cohort.labels import UNLABELLED, in_class_order
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.errors import UserError
from renalmap.analysis.genes.table import current_symbols
from renalmap.analysis.markers.groups import DBU_GROUP
from renalmap.analysis.markers.settings import REST
from renalmap.analysis.selection.subset import match_names
from renalmap.components.theme import (
    CATEGORY_COLOURS,
    INK,
    NO_CATEGORY,
    category_colours,
    class_colours,
    study_colours,
)

MOST_CATEGORIES = 8
NOT_GIVEN, OTHERS = "not given", "others"


@dataclass(frozen=True, eq=False)
class Colouring:
    name: str
    values: pd.Series  # indexed by sample
    colours: dict[str, str] | None = None  # by category, in legend order; None for numbers


def by_class(cohort: Cohort) -> Colouring:
    return by_labels(cohort.samples["label"], class_colours(cohort))


def by_labels(labels: pd.Series, colours: dict[str, str]) -> Colouring:
    order = [*in_class_order(labels), UNLABELLED]
    return Colouring("class", labels.replace("", UNLABELLED), {name: colours[name] for name in order})


def by_study(cohort: Cohort) -> Colouring:
    return Colouring("study", cohort.samples["study"], study_colours(cohort))


def by_gene(cohort: Cohort, gene: str) -> Colouring:
    symbol = gene if gene in cohort.genes else current_symbols([gene])[0]
    if symbol not in cohort.genes:
        raise UserError(f"{cohort.name} has no gene called '{gene}'.")
    return Colouring(
        f"{symbol} (log2)", pd.Series(cohort.values[cohort.genes.get_loc(symbol)], cohort.samples.index)
    )


def colouring_names(cohort: Cohort) -> list[str]:
    columns = [
        name for name in cohort.samples.columns.drop(["study", "label", "duplicate_of"]) if name != "class"
    ]
    return ["class", "study", *columns, *cohort.lassos]


def by_name(cohort: Cohort, asked: str) -> Colouring:
    name = match_names([asked], colouring_names(cohort), "column")[0]
    if name == "class":
        return by_class(cohort)
    if name == "study":
        return by_study(cohort)
    if name in cohort.lassos:
        members = np.where(cohort.samples.index.isin(cohort.lassos[name]), name, OTHERS)
        colours = category_colours([name]) | {OTHERS: NO_CATEGORY}
        return Colouring("saved selection", pd.Series(members, cohort.samples.index), colours)
    return _by_column(name, cohort.samples[name])


def _by_column(name: str, column: pd.Series) -> Colouring:
    frequencies = column[column != ""].value_counts()
    numbers = pd.to_numeric(column, errors="coerce")
    if len(frequencies) > MOST_CATEGORIES and numbers.notna().sum() >= 0.8 * frequencies.sum():
        return Colouring(name, numbers)
    common = sorted(frequencies.index[:MOST_CATEGORIES])
    values = column.where(column.isin([*common, ""]), OTHERS).replace("", NOT_GIVEN)
    return Colouring(name, values, category_colours(common) | {OTHERS: "#8b939d", NOT_GIVEN: NO_CATEGORY})


def group_colours(groups: Sequence[str], cohort: Cohort) -> dict[str, str]:
    """A class or a DBU group has the colour that it has on every other page."""
    numbered = {name: int(name[3:]) - 1 for name in groups if DBU_GROUP.fullmatch(name)}
    colours = {name: CATEGORY_COLOURS[number % len(CATEGORY_COLOURS)] for name, number in numbered.items()}
    colours |= {REST: INK} | category_colours(cohort.lassos, CATEGORY_COLOURS[::-1]) | class_colours(cohort)
    return {name: colours[name] for name in groups}
