"""What a result shows. The library, the commands, the pages and the report all read this, and add nothing."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, TypeVar

import pandas as pd

from renalmap.analysis.signature.model import Signature
from renalmap.components.chart import Chart
from renalmap.components.table import Table

Result = TypeVar("Result", covariant=True)
KeyFigures = Sequence[tuple[str, str]]  # each value, and what it is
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
