"""Downloads of what a card shows, and the dialog that exports a figure at journal size."""

import base64
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, State, dcc, html
from flask import Flask, Response, request

from renalmap import __version__
from renalmap.components.outputs import Chart, Table
from renalmap.components.point_labels import named_points
from renalmap.components.print_options import DOUBLE_COLUMN, SINGLE_COLUMN, PrintOptions
from renalmap.components.printing import as_seen, for_print
from renalmap.dashboard.web.uploads import HeldInMemory
from renalmap.library.command_line import flags
from renalmap.library.images import finish, render_images
from renalmap.library.tables import tsv_bytes, xlsx_bytes

LONGEST_NAME_PART = 60  # bytes; three of them must fit any disk's limit


@dataclass(frozen=True)
class Origin:
    """What a download is named for, and records."""

    cohort: str = ""
    contrast: str = ""
    settings: str = ""  # those that differ from the defaults

    def file_name(self, title: str, format: str) -> str:
        parts = self.cohort, "" if title.startswith(self.contrast) else self.contrast, title
        short = " ".join(part.encode()[:LONGEST_NAME_PART].decode(errors="ignore") for part in parts)
        return "-".join(re.findall(r"[\w+]+", short.lower())) + f".{format}"


_on_show: HeldInMemory[tuple[Chart | Table, Origin]] = HeldInMemory(
    "This result is no longer held in memory. Reload the page, then export it.",
    capacity=30_000_000,
    minutes=12 * 60,
    size=lambda held: min(3 * held[0].data.size, 5_000_000) + 20_000,
)

MOST_HIGHLIGHTED_LABELS = 12
WIDTHS = {
    str(SINGLE_COLUMN): "One column (85 mm)",
    str(DOUBLE_COLUMN): "Two columns (180 mm)",
    "custom": "Custom",
}


def offer_for_export(content: Chart | Table, origin: Origin) -> str:
    return _on_show.put((content, origin))


def _offered_chart(opened: dict[str, Any]) -> Chart:
    chart, _ = _on_show.get(opened["token"])
    assert isinstance(chart, Chart)
    return as_seen(chart, **opened["view"])


def _register_route(server: Flask) -> None:
    @server.post("/export")
    def export() -> Response:
        wanted = request.get_json()
        content, origin = _on_show.get(wanted.pop("token"))
        named = {"File-Name": quote(origin.file_name(content.title, wanted["format"]))}
        return Response(_file(content, origin, **wanted), headers=named, mimetype="application/octet-stream")


def _file(
    content: Chart | Table,
    origin: Origin,
    format: str,
    rows: list[int] | None = None,
    options: Any = None,
    view: Any = None,
    drawn: str = "",
) -> bytes:
    """The browser draws an SVG or PNG itself and sends it as `drawn`, so those need no Chrome here."""
    if isinstance(content, Chart) and format in ("svg", "png", "pdf"):
        printed = for_print(as_seen(content, **view), PrintOptions(**options))
        if format == "pdf":
            return render_images([printed], format)[0]
        return finish(base64.b64decode(drawn), format, printed)
    data = content.shown if isinstance(content, Table) else content.data
    if rows is not None:
        data = data.iloc[rows]  # as sorted and filtered on screen
    if format == "xlsx":
        about = {
            "Title": content.title,
            **{name.capitalize(): text for name, text in vars(origin).items()},
            "Rows": f"{len(data):,} of {len(content.data):,}",
            "Caption": content.exported_caption if isinstance(content, Chart) else content.caption,
            "Made by": f"RenalMap {__version__}",
        }
        return xlsx_bytes(data, {name: text for name, text in about.items() if text})
    # Comment lines would stop R and pandas. A figure's data may be a matrix, which has no room for text.
    columns = {"from_cohort": origin.cohort, "from_contrast": origin.contrast}
    if isinstance(content, Table):
        data = data.assign(**{name: text for name, text in columns.items() if text})
    return tsv_bytes(data)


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
    dialog = dbc.Modal(
        parts, id="export-dialog", labelledby="export-title", size="xl", scrollable=True, fade=False
    )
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
        dcc.Dropdown([], [], id="export-labels", multi=True, placeholder="Points to label"),
        html.Small(id="export-warning"),
    ]


def _buttons(title: str, buttons: dict[str, dict[str, Any]], kind: str = "light") -> html.Div:
    made = [
        html.Button(name, className=f"btn btn-sm btn-{kind}", **attributes)
        for name, attributes in buttons.items()
    ]
    return html.Div([html.Small(title), *made], className="tools")


def register(app: Dash) -> None:
    _register_route(app.server)

    @app.callback(
        Output("export-dialog", "is_open"),
        Output("export-title", "children"),
        Output("export-caption", "children"),
        Output("export-labels", "options"),
        Output("export-labels", "value"),
        Output("export-labels", "disabled"),
        Input("export-token", "data"),
        State("highlighted", "data"),
        prevent_initial_call=True,
    )
    def open_dialog(opened: dict[str, Any], highlighted: list[str]) -> tuple[Any, ...]:
        chart = _offered_chart(opened)
        names = sorted(set(named_points(chart).index))
        chosen = sorted(set(names) & set(highlighted)) if len(highlighted) <= MOST_HIGHLIGHTED_LABELS else []
        return True, chart.title, chart.exported_caption, names, chosen, not names

    @app.callback(
        Output("export-printed", "data"),
        *(Input(f"export-{name}", "value") for name in ("columns", "width", "height", "dpi", "labels")),
        State("export-token", "data"),
        prevent_initial_call=True,
    )
    def prepare(
        columns: str, width: float | None, height: float | None, dpi: Any, labels: Any, opened: dict[str, Any]
    ) -> dict[str, Any]:
        size: dict[str, Any] = (
            {"width": width or DOUBLE_COLUMN, "height": height} if columns == "custom" else {"width": columns}
        )
        options = PrintOptions(**size, dpi=dpi, label_points=labels or ())
        printed = for_print(_offered_chart(opened), options)
        return (
            vars(printed)
            | opened
            | {"options": options.model_dump(), "flags": flags(dict(options), dict(PrintOptions()))}
        )
