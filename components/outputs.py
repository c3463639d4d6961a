"""What a result shows. The library, the commands, the pages and the report all read this, and add nothing."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Generic, TypeVar

import pandas as pd
import plotly.graph_objects as go

from renalmap.analysis.genes.signature import Signature
from renalmap.components.theme import TEMPLATE, WARNING

AUTOMATIC_LABEL = "automatic label"  # the name of annotations that give way to labels chosen for export

SETTINGS = "Settings: "  # starts the last sentence of a caption

DESCRIPTIVE_COLUMNS = {name: f"{name}_descriptive" for name in ("p", "p_adj", "p_genes")}

Result = TypeVar("Result", covariant=True)
KeyFigures = Sequence[tuple[str, str]]  # each value, and what it is


@dataclass(frozen=True, eq=False)
class Chart:
    figure: go.Figure  # with no title, size, template or font size of its own
    title: str
    caption: str  # written from the actual settings
    data: pd.DataFrame  # what is plotted; the index is not exported
    height: int = 380  # in screen pixels
    simulated: bool = False
    method: str = ""  # what an exported caption must add, which a page or a report says elsewhere
    hint: str = ""  # advice under the caption on a page, and nowhere else
    points: pd.DataFrame | None = None  # x, y and any `legendgroup` of what can be labelled, if not the `ids`
    in_print: dict[str, Any] = field(default_factory=dict)  # what an export changes in the layout

    @property
    def exported_caption(self) -> str:
        caption, mark, settings = self.caption.partition(f" {SETTINGS}")
        parts = [f"{self.title}.", caption, self.method + mark + settings, "Simulated data." * self.simulated]
        return " ".join(filter(None, map(str.strip, parts)))

    def as_plotly(self) -> dict[str, Any]:
        figure = self.figure.to_dict()
        layout = figure["layout"]
        layout["template"] = TEMPLATE
        if self.simulated:
            layout["title"] = _SIMULATED_MARK
            layout["margin"] = layout.get("margin", {}) | {"t": layout.get("margin", {}).get("t", 12) + 8}
            if layout.get("legend", {}).get("y") == 1:
                layout["legend"]["y"] -= _MARK_PIXELS / self.height
        return figure


_MARK_PIXELS = 18
_SIMULATED_MARK = {
    "text": "Simulated data",
    "font": {"size": 12, "color": WARNING},
    "x": 1,
    "xanchor": "right",
    "y": 1,
    "yanchor": "top",
    "pad": {"t": 3, "r": 4},
    "automargin": True,
}


@dataclass(frozen=True, eq=False)
class Table:
    data: pd.DataFrame  # the index is not shown; a column named `sample` or `members` selects samples
    title: str
    caption: str = ""
    headers: dict[str, str] = field(default_factory=dict)  # column to heading, where the name will not do
    percent: tuple[str, ...] = ()  # columns of fractions to show as percentages
    hidden: tuple[str, ...] = ()  # searched but not shown, such as former gene names
    wide: tuple[str, ...] = ()  # columns of long text
    click_sets: dict[str, str] = field(default_factory=dict)  # setting to the column that a click reads
    hint: str = ""  # how to use it on a page; a report leaves this out
    selects: bool = True  # not if its samples are from outside the cohort, whose names may be the same

    @property
    def shown(self) -> pd.DataFrame:
        return self.data.drop(columns=list(self.hidden))

    def heading(self, column: str) -> str:
        return self.headers.get(column, column[:1].upper() + column[1:].replace("_", " "))

    def descriptive(self, is_so: bool = True) -> "Table":
        """With its p-values named as descriptive, on a page and in any file made from it."""
        names = {old: new for old, new in DESCRIPTIVE_COLUMNS.items() if is_so and old in self.data}
        headers = {new: f"{self.heading(old)} (descriptive)" for old, new in names.items()}
        return replace(self, data=self.data.rename(columns=names), headers=self.headers | headers)


def flagged(table: pd.DataFrame, descriptive: bool) -> pd.DataFrame:
    """For a file whose columns keep their names: one more says so, if the same values made the groups."""
    return table.assign(descriptive=True) if descriptive else table


# Drawn only when asked for. Text says why there is none, and None that it is not worth saying.
Figures = Mapping[str, Callable[[], Chart | str | None]]
Listings = Mapping[str, Callable[[], Table | str | None]]


@dataclass(frozen=True, eq=False)
class Outputs(Generic[Result]):
    result: Result
    caveats: Sequence[str] = ()
    resolved: Mapping[str, Any] = field(default_factory=dict)  # what was used where an option said auto
    headline: KeyFigures = ()
    further: KeyFigures = ()  # a click away
    lines: Sequence[str] = ()  # the result in a few sentences
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)  # by file name; the index is not written
    figures: Figures = field(default_factory=dict)
    listings: Listings = field(default_factory=dict)  # tables for a reader, on a page or in the report
    summary: Mapping[str, Any] = field(default_factory=dict)  # becomes summary.json
    files: Mapping[str, Callable[[], Iterable[bytes]]] = field(default_factory=dict)  # any others
    signatures: Mapping[str, Callable[[], Signature]] = field(default_factory=dict)  # by their name's suffix
    contrast: Sequence[str] = ()  # the groups compared, or the one described; downloads are named for it

    def figure(self, key: str) -> Chart | str | None:
        return self.figures[key]() if key in self.figures else None

    def listing(self, key: str) -> Table | str | None:
        return self.listings[key]() if key in self.listings else None


def joined(*parts: Outputs[Any]) -> Outputs[None]:
    def merged(name: str) -> Any:
        return {key: value for part in parts for key, value in getattr(part, name).items()}

    mappings = ("resolved", "tables", "figures", "listings", "summary", "files", "signatures")
    return Outputs(
        None,
        caveats=list(dict.fromkeys(caveat for part in parts for caveat in part.caveats)),
        headline=next((part.headline for part in parts if part.headline), ()),
        lines=[line for part in parts for line in part.lines],
        **{name: merged(name) for name in mappings},
    )


def figure_lines(figures: KeyFigures) -> list[str]:
    """Each value, set to the right, and what it is."""
    width = max((len(value) for value, _ in figures), default=0)
    return [f"  {value:>{width}}  {meaning}" for value, meaning in figures]


def drawn(charts: Mapping[str, Chart | str]) -> Figures:
    """Charts that are at hand already."""
    return {name: partial(charts.__getitem__, name) for name in charts}
