"""The cards that hold every figure and table. A card is laid out empty and filled when its result comes."""

from dataclasses import dataclass
from typing import Any

import dash_ag_grid as dag
import numpy as np
import pandas as pd
from dash import dcc, html, no_update
from dash.development.base_component import Component

from renalmap.components.outputs import Chart, Table
from renalmap.components.theme import GRAPH_CONFIG

SAMPLE_CELL, LABEL_CELL = 1, 2  # a row starts with its position
_HIDDEN = {"display": "none"}
_DRAFT = html.Span("Draft", className="draft")  # has no token, and so no export
_ROW_PIXELS, _HEADER_PIXELS, _MOST_ROWS = 30, 38, 12


class OnceFilled(Component):
    """Builds its child in the browser only once `filled`: an empty figure or table would take 40 ms."""

    _namespace, _type = "renalmap", "OnceFilled"
    _prop_names = ("children", "id", "filled", "isTable")  # type: ignore[assignment]
    _valid_wildcard_attributes = ()  # type: ignore[assignment]


@dataclass(frozen=True)
class FigureCard:
    """Filled with a Chart, a sentence saying why there is none, or None to hide the card."""

    id: str
    span: int = 6  # of twelve columns
    height: int = 0  # if not the chart's own, which its exports keep

    @property
    def properties(self) -> list[tuple[str, str]]:
        return [(f"{self.id}-text", "children"), (self.id, "style"), (self.id, "figure"), _filled(self)]

    def layout(self, *controls: Any) -> html.Section:
        graph = dcc.Graph(id=self.id, config=GRAPH_CONFIG, responsive=True, style=_HIDDEN)  # type: ignore[arg-type]
        return _frame(self, html.Div(list(controls), className="card-controls"), graph)

    def fill(self, chart: Chart | str | None, token: str = "") -> list[Any]:
        if not isinstance(chart, Chart):
            return [_absence(chart), _HIDDEN, no_update, no_update]
        export = html.Button("Export", className="card-action", **_data({"export-figure": token}))
        return [
            _text(chart, export if token else _DRAFT),
            {"height": self.height or chart.height},
            chart.as_plotly(),
            True,
        ]


@dataclass(frozen=True)
class TableCard:
    """Filled with a Table, a sentence saying why there is none, or None to hide the card."""

    id: str
    span: int = 12
    searchable: bool = False

    @property
    def properties(self) -> list[tuple[str, str]]:
        return [
            (f"{self.id}-text", "children"),
            *((self.id, name) for name in ("style", "columnDefs", "rowData")),
            _filled(self),
        ]

    def layout(self, *controls: Any) -> html.Section:
        search = dcc.Input(
            type="search", placeholder="Search, or paste a list", className="table-search", name=self.id
        )
        grid = dag.AgGrid(
            id=self.id,
            style=_HIDDEN,
            getRowId="params.data[0]",
            defaultColDef={
                "flex": 1,
                "wrapHeaderText": True,
                "autoHeaderHeight": True,
                "cellDataType": False,
            },
            dashGridOptions={
                "rowHeight": _ROW_PIXELS,
                "headerHeight": _HEADER_PIXELS,
                "animateRows": False,
                "suppressContentVisibilityAuto": True,
                "enableCellTextSelection": True,
                "popupParent": {"function": "wholePage()"},  # a short table would cut a filter off
                "tooltipShowMode": "whenTruncated",
                "tooltipShowDelay": 300,
                "rowClassRules": {"highlighted": "isHighlighted(params)"},
            },
            eventListeners={
                "cellClicked": ["rowClicked(params)"],
                "cellKeyDown": ["keyPressed(params)"],
                "rowDataUpdated": ["searchAgain(params)"],
                "modelUpdated": [f"countRows(params, '{self.id}')"] * self.searchable,
            },
        )
        count = html.Small(id=f"{self.id}-count", className="row-count", role="status")
        tools = [search, count, *controls] if self.searchable else list(controls)
        return _frame(self, html.Div(tools, className="card-controls"), grid)

    def fill(self, table: Table | str | None, token: str = "") -> list[Any]:
        if not isinstance(table, Table):
            return [_absence(table), _HIDDEN, no_update, no_update, no_update]
        downloads = [
            html.Button(
                name,
                className="card-action",
                **_data({"export-table": token, "format": suffix, "grid": self.id}),
            )
            for name, suffix in (("TSV", "tsv"), ("Excel", "xlsx"))
        ]
        height = _HEADER_PIXELS + _ROW_PIXELS * min(max(len(table.data), 2), _MOST_ROWS) + 18
        return [
            _text(table, *(downloads if token else [_DRAFT])),
            {"height": height},
            _columns(table),
            _rows(table.data),
            True,
        ]


@dataclass(frozen=True)
class SampleCard(TableCard):
    """Its rows can be ticked and its labels edited."""

    def layout(self, *controls: Any) -> html.Section:
        card = super().layout(*controls)
        card[self.id].dashGridOptions |= {
            "rowSelection": {"mode": "multiRow", "selectAll": "filtered"},
            "selectionColumnDef": {"width": 36, "pinned": "left"},
            "stopEditingWhenCellsLoseFocus": True,
        }
        return card

    def fill(self, table: Table | str | None, token: str = "") -> list[Any]:
        text, style, columns, *others = super().fill(table, token)
        columns[LABEL_CELL - 1] |= {"editable": True, "cellClass": "editable"}
        return [text, style, columns, *others]


@dataclass(frozen=True)
class Slot:
    """Filled with any components."""

    id: str
    span: int = 12

    @property
    def properties(self) -> list[tuple[str, str]]:
        return [(self.id, "children")]

    def layout(self) -> html.Div:
        return html.Div(id=self.id, className=f"slot span-{self.span}")

    def fill(self, children: Any, token: str = "") -> list[Any]:
        return [children]


Card = FigureCard | TableCard | Slot


def _data(attributes: dict[str, str]) -> dict[str, Any]:
    return {f"data-{name}": value for name, value in attributes.items()}


def _filled(card: FigureCard | TableCard) -> tuple[str, str]:
    return f"{card.id}-content", "filled"


def _frame(card: FigureCard | TableCard, controls: html.Div, content: Component) -> html.Section:
    text = html.Div(html.Div(className="waiting"), id=f"{card.id}-text", className="card-text-parts")
    filled = OnceFilled(children=content, id=_filled(card)[0], isTable=isinstance(card, TableCard))
    return html.Section([text, controls, filled], id=f"{card.id}-card", className=f"panel span-{card.span}")


def _text(content: Chart | Table, *actions: html.Button | html.Span) -> list[Any]:
    return [
        html.Header([html.H2(content.title), *actions]),
        html.P(f"{content.caption} {content.hint}".strip(), className="caption"),
    ]


def _absence(reason: str | None) -> html.P:
    return html.P(reason, className="unavailable" if reason else "absent")


def _columns(table: Table) -> list[dict[str, Any]]:
    columns = []
    for position, name in enumerate(table.data, 1):
        column: dict[str, Any] = {
            "field": str(position),
            "headerName": table.heading(name),
            "hide": name in table.hidden,
            "context": {"name": name, "clickSets": table.click_sets, "selects": table.selects},
        }
        if pd.api.types.is_numeric_dtype(table.data[name]) and table.data[name].dtype != bool:
            formatter = "formatPercent" if name in table.percent else "formatNumber"
            shown = f"{formatter}(params.data[{position}], {_decimals(table.data[name])})"
            column |= {
                "type": "numericColumn",
                "minWidth": 76,
                "valueFormatter": {"function": shown},
                **_number_filter(shown),
            }
        else:
            texts = table.data[name].head(500).dropna().astype(str)
            longest = max([len(table.heading(name)) + 3, *texts.str.len()])
            column |= {
                "minWidth": int(min(32 + 7.5 * longest, 290)),
                "flex": 4 if name in table.wide else 1,
                "filter": "agTextColumnFilter",
                "tooltipField": str(position),
            }
            # A sheet's ages are kept as text, among words for missing.
            if (
                name not in ("sample", "label")
                and texts[texts != ""].str.fullmatch(r"-?\d*[.,]?\d+").mean() > 0.5
            ):
                column |= _number_filter(f"params.data[{position}]") | {
                    "comparator": {"function": "byNumber"}
                }
        columns.append(column)
    return columns


def _number_filter(shown: str) -> dict[str, Any]:
    """Acts on the text that the JavaScript `shown` gives, and takes a number written the same way."""
    typed = {"allowedCharPattern": r"\d.,%eE+−\-", "numberParser": {"function": "readNumber(params)"}}
    return {
        "filter": "agNumberColumnFilter",
        "filterValueGetter": {"function": f"readNumber({shown})"},
        "filterParams": typed,
    }


def _decimals(numbers: pd.Series) -> int:
    """The same for a whole column, so that its digits line up."""
    if pd.api.types.is_integer_dtype(numbers):
        return 0
    largest = numbers.abs().max()
    return 0 if largest >= 1000 else 1 if largest >= 100 else 2 if largest > 1 else 3


def _rows(data: pd.DataFrame) -> list[tuple[Any, ...]]:
    """Rows as short arrays that start with their position: a third of the size of named records."""
    return list(zip(map(str, range(len(data))), *(_cells(data[name]) for name in data), strict=True))


def _cells(column: pd.Series) -> list[Any]:
    if pd.api.types.is_float_dtype(column):
        return [float(f"{value:.5g}") for value in column.to_numpy(float, na_value=np.nan).tolist()]
    if column.dtype == bool:
        return np.where(column, "yes", "no").tolist()
    return column.astype(object).where(column.notna(), None).tolist()
