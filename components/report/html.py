"""Number a document's chapters, figures and tables, and set it as one HTML file."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import count, groupby
from string import ascii_uppercase
from typing import Any

from markupsafe import Markup
from plotly.io.json import to_json_plotly

from renalmap.analysis.wording import listing
from renalmap.components.outputs import SETTINGS, Chart, Table
from renalmap.components.print_options import DOUBLE_COLUMN
from renalmap.components.printing import MM_PER_PIXEL
from renalmap.components.report.document import (
    Chapter,
    Document,
    Excerpt,
    Figure,
    Finding,
    column_texts,
    is_numeric,
)
from renalmap.components.report.methods import write_methods
from renalmap.components.templating import PLOTLY_JS, TEMPLATES
from renalmap.components.theme import GRAPH_CONFIG

CSS_PIXELS_PER_MM = 96 / 25.4
PAGE_MM = 241  # Letter's height less the margins, and a little for lines that wrap otherwise in print
MOST_LETTERS_UNBROKEN = 32
# A lasso has nothing to select in a report.
_CONFIG = GRAPH_CONFIG | {"modeBarButtons": [["zoom2d", "pan2d", "resetScale2d"]]}


@dataclass(frozen=True)
class Panel:
    file: str
    letter: str  # "" if it is the figure's only one
    chart: Chart


@dataclass(frozen=True)
class NumberedFigure:
    number: int
    title: str
    rows: list[list[Panel]]

    @property
    def panels(self) -> list[Panel]:
        return [panel for row in self.rows for panel in row]

    @property
    def captions(self) -> list[tuple[str, str]]:
        """Letters and their text. Neighbouring panels with one caption share it, and settings are listed once."""
        alike = groupby(self.panels, lambda panel: panel.chart.caption.partition(SETTINGS)[0].strip())
        own = [(", ".join(panel.letter for panel in panels), caption) for caption, panels in alike]
        lists = (panel.chart.caption.partition(SETTINGS)[2].removesuffix(".") for panel in self.panels)
        settings = "; ".join(dict.fromkeys(each for listed in lists if listed for each in listed.split("; ")))
        return own + [("", f"{SETTINGS}{settings}.")] * bool(settings)


@dataclass(frozen=True)
class NumberedTable:
    number: int
    file: str
    table: Table
    most_rows: int | None


@dataclass(frozen=True)
class NumberedChapter:
    number: int
    chapter: Chapter
    exhibits: list[NumberedFigure | NumberedTable] = field(default_factory=list)
    folded: list[NumberedFigure | NumberedTable] = field(default_factory=list)
    absences: list[str] = field(default_factory=list)  # why a panel or table is missing

    @property
    def cited(self) -> str:
        """'Figures 3 and 4, and Table 2'. In print, these may stand a page further on."""
        phrases = []
        for name, kind in (("Figure", NumberedFigure), ("Table", NumberedTable)):
            if numbers := [each.number for each in (*self.exhibits, *self.folded) if isinstance(each, kind)]:
                span = f"{numbers[0]}–{numbers[-1]}" if len(numbers) > 2 else listing(numbers)
                phrases.append(f"{name}{'s' * (len(numbers) > 1)}\N{NO-BREAK SPACE}{span}")
        return (", and " if " and " in "".join(phrases) else " and ").join(phrases)


@dataclass(frozen=True)
class Numbered:
    document: Document
    parts: dict[str, list[NumberedChapter]]

    @property
    def chapters(self) -> list[NumberedChapter]:
        return [chapter for part in self.parts.values() for chapter in part]

    @property
    def charts(self) -> dict[str, Chart]:
        figures = (each for each in self._exhibits() if isinstance(each, NumberedFigure))
        return {panel.file: panel.chart for figure in figures for panel in figure.panels}

    @property
    def tables(self) -> dict[str, Table]:
        return {each.file: each.table for each in self._exhibits() if isinstance(each, NumberedTable)}

    def _exhibits(self) -> list[NumberedFigure | NumberedTable]:
        return [exhibit for chapter in self.chapters for exhibit in (*chapter.exhibits, *chapter.folded)]


def number(document: Document) -> Numbered:
    chapters, figures, tables = count(1), count(1), count(1)

    def numbered(chapter: Chapter) -> NumberedChapter:
        result = NumberedChapter(next(chapters), chapter)
        if not isinstance(finding := chapter.finding, Finding):
            return result
        for place, exhibit in enumerate([*finding.exhibits, *finding.folded]):
            shelf = result.exhibits if place < len(finding.exhibits) else result.folded
            contents = exhibit.contents
            result.absences.extend(each for each in contents if isinstance(each, str))
            if isinstance(exhibit, Figure) and any(isinstance(each, Chart) for each in contents):
                shelf.append(_figure(exhibit, next(figures), document.simulated))
            if isinstance(exhibit, Excerpt) and isinstance(exhibit.table, Table):
                shelf.append(_table(exhibit, exhibit.table, next(tables)))
        return result

    return Numbered(document, {part.title: list(map(numbered, part.chapters)) for part in document.parts})


def _figure(figure: Figure, number: int, simulated: bool) -> NumberedFigure:
    rows = [[chart for chart in row if isinstance(chart, Chart)] for row in figure.rows]
    letters: Iterator[str] = iter(ascii_uppercase if sum(map(len, rows)) > 1 else [""])

    def panel(chart: Chart) -> Panel:
        letter = next(letters)
        marked = replace(chart, simulated=simulated)
        return Panel(f"figure-{number:02}{letter.lower()}-{figure.name}", letter, marked)

    return NumberedFigure(number, figure.title, [list(map(panel, row)) for row in rows if row])


def _table(excerpt: Excerpt, table: Table, number: int) -> NumberedTable:
    return NumberedTable(number, f"table-{number:02}-{excerpt.name}", table, excerpt.most_rows)


TEMPLATES.tests["figure"] = lambda exhibit: isinstance(exhibit, NumberedFigure)


def report_html(report: Numbered) -> bytes:
    """The text is as wide as a two-column figure, so on paper each figure has the size that its export has."""
    figures = {name: chart.as_plotly() for name, chart in report.charts.items()}
    page = TEMPLATES.get_template("report.html").render(
        report=report,
        document=report.document,
        methods=write_methods(report.document),
        today=date.today(),
        columns_of=_columns,
        text_pixels=round(DOUBLE_COLUMN / MM_PER_PIXEL),
        page_pixels=round(PAGE_MM / MM_PER_PIXEL),
        print_zoom=round(MM_PER_PIXEL * CSS_PIXELS_PER_MM, 3),
        plotly=Markup(PLOTLY_JS.read_text("utf-8")),
        # Plotly's encoder escapes what could end a script element.
        drawings=Markup(to_json_plotly({"config": _CONFIG, "figures": figures})),
    )
    return page.encode()


def _columns(exhibit: NumberedTable) -> list[dict[str, Any]]:
    table, columns = exhibit.table, []
    for name in table.shown:
        cells = column_texts(table, name, exhibit.most_rows)
        if not any(cells):
            continue
        is_long = name in table.wide or max(map(len, cells), default=0) > MOST_LETTERS_UNBROKEN
        kind = "number" if is_numeric(table.data[name]) else "long" if is_long else "short"
        columns.append({"heading": table.heading(name), "kind": kind, "cells": cells})
    return columns
