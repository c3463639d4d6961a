"""The 2011 paper's Tables 2 and 3 for the current data, beside the published figures."""

import pandas as pd

from renalmap.analysis.subtypes.published import CITATION
from renalmap.analysis.subtypes.result import SubtypesResult
from renalmap.analysis.subtypes.scores import table_2, table_3
from renalmap.analysis.subtypes.settings import PREDICTOR_NAMES
from renalmap.components.subtypes.words import (
    NO_SCORE,
    SCHEME_NAMES,
    doubts,
    fraction,
    interval,
    scheme_phrase,
)
from renalmap.components.table import Table

OTHER_DATA = f"The published figures ({CITATION}) are from other samples, unless these are the paper's."


def paper_tables(result: SubtypesResult, *, simulated: bool) -> dict[str, pd.DataFrame]:
    """Simulated data reproduces nothing, so no published figure stands beside it."""
    tables = {"table_2": table_2(result.calls), "table_3": table_3(result.calls)}
    if simulated:
        return {name: table.filter(regex="^(?!paper_)") for name, table in tables.items()}
    return tables


def second_table(result: SubtypesResult, table: pd.DataFrame) -> Table | str:
    if table.empty:
        return NO_SCORE
    studies = table.filter(regex="^n in ")
    shown = pd.concat([table["label"], studies], axis=1).assign(
        correct=list(map(fraction, table["correct"], table["n"])),
        interval=list(map(interval, table["low"], table["high"])),
    )
    caption = f"Nearest centroid on 50 genes per node, {scheme_phrase(result, table['scheme'].iloc[0])}."
    if "paper_n" in table:
        shown["published"] = list(map(fraction, table["paper_correct"], table["paper_n"]))
        caption += f" {OTHER_DATA} They are for external validation."
    return Table(
        shown,
        "Correct calls by class",
        caption + doubts(result, table["scheme"].unique()),
        headers={"label": "Class", "interval": "95% interval"} | {name: name for name in studies},
    )


def third_table(result: SubtypesResult, table: pd.DataFrame) -> Table | str:
    """A row per measure, predictor and size, and a column per scheme."""
    if table.empty:
        return NO_SCORE
    rows, is_compared = [], "paper_misclassified_percent" in table
    for measure, rates in (("misclassified", table), ("unclassified", table[table["predictor"] == "bccp"])):
        for (predictor, size), part in rates.groupby(["predictor", "genes"], sort=False):
            published = part.get(f"paper_{measure}_percent", [None] * len(part))
            cells = map(_beside, part[f"{measure}_percent"], published)
            row = {"measure": measure.capitalize(), "predictor": PREDICTOR_NAMES[predictor], "genes": size}
            rows.append(row | dict(zip(part["scheme"], cells, strict=True)))
    return Table(
        pd.DataFrame(rows).fillna("–"),
        "Errors by predictor and signature size",
        "A sample is misclassified if any step sends it the wrong way."
        + f" {OTHER_DATA}" * is_compared
        + doubts(result, table["scheme"].unique()),
        headers=SCHEME_NAMES,
    )


def _beside(ours: float, published: float | None) -> str:
    return f"{ours:.1f}%" if pd.isna(published) else f"{ours:.1f}% (published {published:.1f}%)"
