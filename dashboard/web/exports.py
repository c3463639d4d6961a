"""Downloads of what a card shows."""

import base64
from typing import Any

from flask import Flask, Response, request

from renalmap.components.outputs import Chart, Table
from renalmap.components.print_options import PrintOptions
from renalmap.components.printing import for_print
from renalmap.dashboard.web.uploads import HeldInMemory
from renalmap.library.images import finish, render_images
from renalmap.library.tables import tsv_bytes, xlsx_bytes

_on_show: HeldInMemory[Chart | Table] = HeldInMemory(
    "This result is no longer held in memory. Reload the page, then export it.",
    capacity=30_000_000,
    minutes=12 * 60,
    size=lambda content: min(3 * content.data.size, 5_000_000) + 20_000,
)


def offer_for_export(content: Chart | Table) -> str:
    return _on_show.put(content)


def offered_chart(token: str) -> Chart:
    chart = _on_show.get(token)
    assert isinstance(chart, Chart)
    return chart


def register(server: Flask) -> None:
    @server.post("/export")
    def export() -> Response:
        return Response(_file(**request.get_json()), mimetype="application/octet-stream")


def _file(
    token: str, format: str, rows: list[int] | None = None, options: Any = None, drawn: str = ""
) -> bytes:
    """The browser draws an SVG or PNG itself and sends it as `drawn`, so those need no Chrome here."""
    content = _on_show.get(token)
    if isinstance(content, Chart) and format in ("svg", "png", "pdf"):
        printed = for_print(content, PrintOptions(**options))
        if format == "pdf":
            return render_images([printed], format)[0]
        return finish(base64.b64decode(drawn), format, printed)
    data = content.shown if isinstance(content, Table) else content.data
    if rows is not None:
        data = data.iloc[rows]  # as sorted and filtered on screen
    return xlsx_bytes(data) if format == "xlsx" else tsv_bytes(data)
