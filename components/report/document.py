"""What a report is made of, before it is numbered and typeset."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from renalmap.components.captions import number_text
from renalmap.components.outputs import Chart, Table


@dataclass(frozen=True)
class Figure:
    """A row of one panel spans the page, and a row of two halves it. Text says why a panel is missing."""

    name: str
    title: str
    rows: Sequence[Sequence[Chart | str | None]]

    @property
    def contents(self) -> Sequence[object]:
        return [panel for row in self.rows for panel in row]


@dataclass(frozen=True)
class Excerpt:
    """A table, of which the report prints the first rows and the output folder gets all."""

    name: str
    table: Table | str | None
    most_rows: int | None = None

    @property
    def contents(self) -> Sequence[object]:
        return [self.table]


@dataclass(frozen=True)
class Finding:
    summary: str
    exhibits: Sequence[Figure | Excerpt]
    caveats: Sequence[str]
    method: str = ""  # a line for each statement; the Methods make none twice
    key_figures: Sequence[tuple[str, str]] = ()
    text: Sequence[str] = ()  # paragraphs after the summary
    is_main: bool = True  # its summary is part of the report's
    folded: Sequence[Figure | Excerpt] = ()  # further exhibits, a click away


@dataclass(frozen=True)
class Chapter:
    title: str
    in_paper: str  # the figures and tables that it answers to
    finding: Finding | str  # text says why it is left out
    topic: str  # of the paragraph of the Methods that describes it


@dataclass(frozen=True)
class Division:
    title: str
    chapters: Sequence[Chapter]


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    simulated: bool
    parts: Sequence[Division]
    command: str
    software: str


def in_pairs(charts: Sequence[Chart | str | None]) -> list[Sequence[Chart | str]]:
    """Rows of two; an odd panel at the end spans the page."""
    drawn = [chart for chart in charts if isinstance(chart, Chart)]
    reasons = [[chart] for chart in charts if isinstance(chart, str)]
    return [*(drawn[start : start + 2] for start in range(0, len(drawn), 2)), *reasons]


def share_text(part: float, whole: float) -> str:
    return f"{part:,.0f} of {whole:,.0f} ({part / whole:.1%})"


def column_texts(table: Table, name: str, most_rows: int | None) -> list[str]:
    column = table.data[name].iloc[:most_rows]
    if column.dtype == bool:
        return ["yes" if value else "no" for value in column]
    if not is_numeric(column):
        return ["" if pd.isna(value) else str(value) for value in column]
    if name in table.percent:
        return ["" if pd.isna(value) else f"{value:.1%}" for value in column]
    # One number of decimals for a column, so that its points line up.
    decimals = ".3f" if column.abs().max() <= 1 else ".2f"
    return ["" if pd.isna(value) else number_text(value, decimals) for value in column]


def is_numeric(column: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(column) and column.dtype != bool
