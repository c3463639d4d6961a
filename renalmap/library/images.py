"""Figure files made without a viewer's browser."""

import asyncio
import base64
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from io import BytesIO
from typing import Any

import plotly.io as pio
from PIL import Image

from renalmap.analysis.errors import UserError
from renalmap.analysis.wording import listing
from renalmap.components.outputs import Chart
from renalmap.components.point_labels import points_called
from renalmap.components.print_options import PrintOptions
from renalmap.components.printing import Printed, for_print
from renalmap.components.templating import PLOTLY_JS, TEMPLATES
from renalmap.components.theme import GRAPH_CONFIG
from renalmap.library.tables import tsv_bytes

HEATMAP_PIXELS = 2000
CHROME_START_SECONDS = 90
_EMBEDDED_PNG = re.compile(rb'(?<=href="data:image/png;base64,)[^"]+')
_SIZE = re.compile(rb'width="[\d.]+" height="[\d.]+"')
# Inside the figure, plotly's toolbar would cover a legend or a colour bar.
_TOOLBAR_BESIDE = "<style>.modebar { left: 100%; right: auto !important; }</style>"

NO_CHROME = (
    "This needs Chrome or Chromium on the computer that runs RenalMap. Install one, or run `kaleido_get_chrome`; "
    "BROWSER_PATH names one in an unusual place. HTML figures, and the dashboard's SVG and PNG, need none."
)


def finish(drawn: bytes, format: str, printed: Printed) -> bytes:
    if format == "png":
        return _png_bytes(Image.open(BytesIO(drawn), formats=["PNG"]).convert("RGB"), dpi=(printed.dpi,) * 2)
    size = f'width="{printed.width_mm:g}mm" height="{printed.height_mm:g}mm"'.encode()
    return _EMBEDDED_PNG.sub(_enlarged, _SIZE.sub(size, drawn, count=1))


def _enlarged(embedded: re.Match[bytes]) -> bytes:
    """A heatmap has one pixel a cell, which many viewers smear. Whole blocks of pixels stay sharp in all."""
    cells = Image.open(BytesIO(base64.b64decode(embedded[0])), formats=["PNG"])
    width, height = (side * min(math.ceil(HEATMAP_PIXELS / side), 128) for side in cells.size)
    return base64.b64encode(_png_bytes(cells.resize((width, height), Image.Resampling.NEAREST)))


def _png_bytes(image: Image.Image, **details: object) -> bytes:
    stream = BytesIO()
    image.save(stream, "png", **details)
    return stream.getvalue()


def figure_files(
    charts: Mapping[str, Chart], format: str, options: PrintOptions
) -> tuple[dict[str, bytes], list[str]]:
    """Each figure, its plotted data and all the captions; and a warning for each label that is missing."""
    printed = {f"{name}.{format}": for_print(chart, options) for name, chart in charts.items()}
    captions = "".join(f"{name}.{format}\n{chart.exported_caption}\n\n" for name, chart in charts.items())
    files = {
        **dict(zip(printed, render_images(list(printed.values()), format), strict=True)),
        **{f"figure-data/{name}.tsv": tsv_bytes(chart.data) for name, chart in charts.items()},
        "captions.txt": captions.encode(),
    }
    warnings = [f"{file}: {each.warning}" for file, each in printed.items() if each.warning]
    return files, warnings + _unknown_names(charts.values(), options.label_points)


def _unknown_names(charts: Iterable[Chart], names: tuple[str, ...]) -> list[str]:
    found = {name.casefold() for chart in charts for name in points_called(chart, names).index}
    unknown = [f"'{name}'" for name in names if name.strip().casefold() not in found]
    return [f"No figure has a point called {listing(unknown)} to label."] if unknown else []


def render_images(printed: Sequence[Printed], format: str) -> list[bytes]:
    if format == "html":
        pages = (pio.to_html(each.figure, config=GRAPH_CONFIG, validate=False) for each in printed)
        return [page.replace("</head>", f"{_TOOLBAR_BESIDE}</head>", 1).encode() for page in pages]
    if asyncio._get_running_loop() is None:
        return asyncio.run(_draw_in_chrome(printed, format))
    with ThreadPoolExecutor(1) as thread:  # a notebook's loop allows no second one in its thread
        return thread.submit(asyncio.run, _draw_in_chrome(printed, format)).result()


async def _draw_in_chrome(printed: Sequence[Printed], format: str) -> list[bytes]:
    from kaleido import Kaleido
    from kaleido.errors import ChromeNotFoundError

    async with AsyncExitStack() as opened:
        # kaleido would wait for ever for one that hangs, even to close it.
        limit = asyncio.get_running_loop().call_later(CHROME_START_SECONDS, lambda: chrome.subprocess.kill())
        try:
            chrome: Any = Kaleido(plotlyjs=PLOTLY_JS, mathjax=False)  # MathJax would be fetched from a CDN
            await opened.enter_async_context(chrome)
        except ChromeNotFoundError:
            raise UserError(NO_CHROME) from None
        except Exception as error:  # a missing library, a full disk and a sandbox each fail in their own way
            raise UserError(f"The Chrome that was found would not start. {NO_CHROME}") from error
        limit.cancel()
        return [await _draw(chrome, each, format) for each in printed]


async def _draw(chrome: Any, printed: Printed, format: str) -> bytes:
    layout = printed.figure["layout"]
    options = {"format": "svg", "width": layout["width"], "height": layout["height"], "scale": 1}
    if format == "png":
        options |= {"format": "png", "scale": printed.png_scale}
    image = finish(await chrome.calc_fig(printed.figure, options), options["format"], printed)
    return await _as_pdf(chrome, image, printed) if format == "pdf" else image


async def _as_pdf(chrome: Any, svg: bytes, printed: Printed) -> bytes:
    """Printed from the finished SVG: kaleido's own PDF has neither the true size nor the sharp heatmaps."""
    page = TEMPLATES.get_template("sheet.html").render(printed=printed, svg=svg.decode())
    tab = await chrome.create_tab("about:blank")
    await tab.send_command("Page.setDocumentContent", {"frameId": tab.target_id, "html": page})
    reply = await tab.send_command("Page.printToPDF", {"preferCSSPageSize": True, "pageRanges": "1"})
    await chrome.close_tab(tab)
    return base64.b64decode(reply["result"]["data"])
