"""The dialog that exports a figure at journal size."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, State, dcc, html

from renalmap.components.print_options import DOUBLE_COLUMN, SINGLE_COLUMN, PrintOptions
from renalmap.components.printing import for_print, named_points
from renalmap.dashboard.web.exports import offered_chart
from renalmap.library.command_line import flags

MOST_LABELS_FROM_LASSO = 12
WIDTHS = {
    str(SINGLE_COLUMN): "One column (85 mm)",
    str(DOUBLE_COLUMN): "Two columns (180 mm)",
    "custom": "Custom",
}


def layout() -> html.Div:
    body = [
        html.Div(
            [html.Img(id="export-preview", alt="Preview"), html.Small(id="export-size")],
            className="export-sheet",
        ),
        html.Div(_options(), className="export-options"),
        html.P(id="export-caption"),
    ]
    footer = [
        _buttons(
            "Copy",
            {
                "Caption": {"data-copy": "caption"},
                "Command": {"data-copy": "command"},
                "Link": {"data-copy": "link"},
            },
        ),
        _buttons("Data", {"TSV": {"data-save": "tsv"}, "Excel": {"data-save": "xlsx"}}),
        _buttons("Figure", {name: {"data-save": name.lower()} for name in ("SVG", "PNG", "PDF")}, "primary"),
    ]
    parts = [dbc.ModalHeader(html.H2(id="export-title")), dbc.ModalBody(body), dbc.ModalFooter(footer)]
    dialog = dbc.Modal(parts, id="export-dialog", size="xl", scrollable=True, fade=False)
    return html.Div([dialog, dcc.Store(id="export-token"), dcc.Store(id="export-printed")])


def _options() -> list[Any]:
    def millimetres(id: str, placeholder: str) -> dbc.Input:
        return dbc.Input(id=id, type="number", placeholder=placeholder, size="sm", debounce=True)

    return [
        html.H3("Size"),
        dbc.RadioItems(WIDTHS, str(SINGLE_COLUMN), id="export-columns"),
        html.Div(
            [millimetres("export-width", "Width"), "×", millimetres("export-height", "Height"), "mm"],
            className="export-custom",
        ),
        html.H3("PNG resolution"),
        dbc.RadioItems(
            [{"label": f"{dpi} dpi", "value": dpi} for dpi in (300, 600)], 300, id="export-dpi", inline=True
        ),
        html.H3("Label points"),
        dcc.Dropdown([], [], id="export-labels", multi=True, placeholder="None"),
        html.Small(id="export-warning"),
    ]


def _buttons(title: str, buttons: dict[str, dict[str, Any]], kind: str = "light") -> html.Div:
    made = [
        html.Button(name, className=f"btn btn-sm btn-{kind}", **wiring) for name, wiring in buttons.items()
    ]
    return html.Div([html.Small(title), *made], className="tools")


def register(app: Dash) -> None:
    @app.callback(
        Output("export-dialog", "is_open"),
        Output("export-title", "children"),
        Output("export-caption", "children"),
        Output("export-labels", "options"),
        Output("export-labels", "value"),
        Output("export-labels", "disabled"),
        Input("export-token", "data"),
        State("lasso", "data"),
        prevent_initial_call=True,
    )
    def open_dialog(opened: dict[str, str], lassoed: list[str]) -> tuple[Any, ...]:
        chart = offered_chart(opened["token"])
        names = sorted(set(named_points(chart).index))
        chosen = sorted(set(names) & set(lassoed)) if len(lassoed) <= MOST_LABELS_FROM_LASSO else []
        return True, chart.title, chart.exported_caption, names, chosen, not names

    @app.callback(
        Output("export-printed", "data"),
        *(Input(f"export-{name}", "value") for name in ("columns", "width", "height", "dpi", "labels")),
        State("export-token", "data"),
        prevent_initial_call=True,
    )
    def prepare(
        columns: str, width: float | None, height: float | None, dpi: Any, labels: Any, opened: dict[str, str]
    ) -> dict[str, Any]:
        size: dict[str, Any] = (
            {"width": width or DOUBLE_COLUMN, "height": height} if columns == "custom" else {"width": columns}
        )
        options = PrintOptions(**size, dpi=dpi, label_points=labels or ())
        printed = for_print(offered_chart(opened["token"]), options)
        return (
            vars(printed)
            | opened
            | {"options": options.model_dump(), "flags": flags(dict(options), dict(PrintOptions()))}
        )
