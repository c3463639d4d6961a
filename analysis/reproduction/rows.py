"""A published number beside ours, or beside the reason why there is none of ours."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pandas as pd

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.errors import UserError
from renalmap.analysis.selection.subset import included

Result = TypeVar("Result")
Attempt: TypeAlias = Result | UserError  # a result, or why the cohort gave none

SIGNIFICANT_DIGITS = 4
NOT_GIVEN = "not given"  # for a number of ours that puts a published one in its place


@dataclass(frozen=True)
class Share:
    part: int
    whole: int


Value = float | str | Share


@dataclass(frozen=True)
class Row:
    section: str
    key: str  # for programs: unique within a paper, and kept when the wording changes
    quantity: str
    published: Value
    ours: Value | None = None
    note: str = ""  # with nothing of ours, why
    gene: str = ""
    is_headline: bool = False


@dataclass(frozen=True)
class Claim:
    key: str
    quantity: str
    published: Value
    measure: Callable[[Any], Value]  # of a result; raises UserError if it holds no such number
    note: str = ""
    gene: str = ""
    is_headline: bool = False


def attempt(compute: Callable[[], Result]) -> Attempt[Result]:
    try:
        return compute()
    except UserError as obstacle:
        return obstacle


def beside(section: str, result: Attempt[Any], claims: Iterable[Claim]) -> list[Row]:
    rows = []
    for claim in claims:
        ours = result if isinstance(result, UserError) else attempt(partial(claim.measure, result))
        row = Row(
            section,
            claim.key,
            claim.quantity,
            claim.published,
            None,
            claim.note,
            claim.gene,
            claim.is_headline,
        )
        rows.append(replace(row, note=str(ours)) if isinstance(ours, UserError) else replace(row, ours=ours))
    return rows


def comparison_table(rows: Sequence[Row], caveats: Sequence[str]) -> pd.DataFrame:
    """A share such as 62 of 65 fills a column and the `_of` column beside it."""
    columns = ["section", "gene", "quantity", "published", "published_of", "ours", "ours_of", "note"]
    cells = [
        (row.section, row.gene, row.quantity, *_cells(row.published), *_cells(row.ours), row.note)
        for row in rows
    ]
    return pd.DataFrame(cells, columns=columns).assign(
        caveats=" ".join(caveats), key=[row.key for row in rows]
    )


def _cells(value: Value | None) -> tuple[str, str]:
    """As text, because one column holds counts, scores and words."""
    if isinstance(value, Share):
        return str(value.part), str(value.whole)
    if isinstance(value, float | np.floating):
        return f"{value:.{SIGNIFICANT_DIGITS}g}", ""
    return "" if value is None else str(value), ""


def sample_claims(published: Mapping[str, Mapping[str, int]]) -> list[Claim]:
    """For a table of samples by study and class. They measure a list of cohorts."""
    return [
        Claim(f"samples.{study}.{label}", f"{label} in {study}", size, partial(_samples_in, study, label))
        for study, sizes in published.items()
        for label, size in sizes.items()
    ]


def count_samples(labels: Sequence[str], cohorts: Iterable[Cohort]) -> int:
    return sum(int(np.isin(included(cohort).labels, labels).sum()) for cohort in cohorts)


def _samples_in(study: str, label: str, cohorts: Iterable[Cohort]) -> int:
    for cohort in cohorts:
        if study in cohort.studies:
            return count_samples([label], [cohort.take(samples=cohort.sample_studies == study)])
    raise UserError(f"{study} is not among the studies of this run.")
