"""A report as one HTML file that needs no network."""

from datetime import date
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from renalmap.components.print_options import DOUBLE_COLUMN
from renalmap.components.printing import MM_PER_PIXEL
from renalmap.components.report.cells import column_texts, is_numeric
from renalmap.components.report.numbering import Numbered, NumberedFigure, NumberedTable
from renalmap.components.theme import GRAPH_CONFIG

CSS_PIXELS_PER_MM = 96 / 25.4
MOST_LETTERS_UNBROKEN = 32
# A lasso has nothing to select in a report.
_CONFIG = GRAPH_CONFIG | {"modeBarButtons": [["zoom2d", "pan2d", "resetScale2d"]]}

_templates = Environment(
    loader=PackageLoader("renalmap.components.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.tests["figure"] = lambda exhibit: isinstance(exhibit, NumberedFigure)


def report_html(report: Numbered) -> bytes:
    """The text is as wide as a two-column figure, so on paper each figure has the size that its export has."""
    figures = {name: chart.as_plotly() for name, chart in report.charts.items()}
    page = _templates.get_template("report.html").render(
        report=report,
        document=report.document,
        today=date.today(),
        columns_of=_columns,
        text_pixels=round(DOUBLE_COLUMN / MM_PER_PIXEL),
        print_zoom=round(MM_PER_PIXEL * CSS_PIXELS_PER_MM, 3),
        plotly=Markup(get_plotlyjs()),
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
