"""Turn what plotly drew into a file that a journal accepts: true size, stated resolution, sharp heatmaps."""

import base64
import math
import re
from io import BytesIO

from PIL import Image

from renalmap.components.printing import Printed

HEATMAP_PIXELS = 2000
_EMBEDDED_PNG = re.compile(rb'(?<=href="data:image/png;base64,)[^"]+')
_SIZE = re.compile(rb'width="[\d.]+" height="[\d.]+"')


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
