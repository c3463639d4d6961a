"""The tables that describe a cohort."""

import numpy as np
import pandas as pd

from renalmap.analysis.cohort.design import class_counts
from renalmap.analysis.cohort.model import SAMPLE_COLUMNS, Cohort
from renalmap.analysis.cohort.quality import FEWEST_TO_JUDGE, OutliersResult
from renalmap.analysis.selection.subset import included
from renalmap.analysis.wording import count
from renalmap.components.table import Table

MOST_CELLS = 150_000  # of a wide sheet; an export of the cohort has all of it
_HEADERS = {"label": "Class", "left_out": "Left out"}


def design_table(cohort: Cohort) -> Table:
    counts = class_counts(included(cohort))
    counts = counts.rename(columns={name: f"{name} (class)" for name in ("study", "total")})
    data = counts.assign(total=counts.sum(axis=1)).reset_index()
    left_out = f"Without the {count(len(cohort.excluded), 'sample')} left out." if cohort.excluded else ""
    return Table(data, "Samples by study and class", left_out, {name: name for name in counts})


def samples_table(cohort: Cohort) -> Table:
    sheet = cohort.samples
    own = sheet[["label", "study"]].assign(left_out=_left_out(cohort, sheet.index)).reset_index()
    others = sheet.drop(columns=[*SAMPLE_COLUMNS, *own], errors="ignore").iloc[:, : MOST_CELLS // len(sheet)]
    return Table(
        own.join(others.reset_index(drop=True)),
        "Samples",
        "A sample that is left out stays stored, and no analysis sees it.",
        _HEADERS,
        hint="Double-click a class to change it. The buttons act on the ticked samples, or else on the lassoed ones.",
    )


def duplicates_table(cohort: Cohort) -> Table | None:
    copies = cohort.samples[cohort.samples["duplicate_of"] != ""]
    if copies.empty:
        return None
    originals = cohort.samples.reindex(copies["duplicate_of"])
    data = copies[["study", "label", "duplicate_of"]].assign(
        its_study=originals["study"].to_numpy(),
        its_label=originals["label"].to_numpy(),
        left_out=_left_out(cohort, copies.index),
    )
    return Table(
        data.reset_index(),
        f"Duplicate specimens: {len(data):,}",
        "These samples share what no other sample explains, so each pair is very likely one specimen. "
        "Validation never puts a pair on both sides of a split.",
        _HEADERS | {"duplicate_of": "Same specimen as", "its_label": "Its class"},
    )


def outliers_table(result: OutliersResult, cohort: Cohort) -> Table | str:
    if result.table.empty:
        small = cohort.samples["study"].value_counts().min() < FEWEST_TO_JUDGE
        return (
            "No outlying samples were found."
            + f" A study of under {FEWEST_TO_JUDGE} samples is not judged." * bool(small)
        )
    return Table(
        result.table.assign(left_out=_left_out(cohort, pd.Index(result.table["sample"]))),
        f"Outlying samples: {len(result.table):,}",
        "Even the nearest samples of their own study correlate unusually weakly with these. "
        "The cause may be poor RNA, another tissue or a rare tumour.",
        _HEADERS | {"correlation": "r with its nearest", "typical": "Typical r"},
    )


def _left_out(cohort: Cohort, samples: pd.Index) -> np.ndarray:
    return np.where(samples.isin(cohort.excluded), "left out", "")
