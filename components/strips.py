"""What heatmaps share: coloured strips that say what each column is, and a limit on their size."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from renalmap.analysis.arrays import Integers
from renalmap.components.colouring import Colouring
from renalmap.components.legend import legend_keys
from renalmap.components.theme import escape

MOST_COLUMNS = 500


def evenly_spaced(total: int, most: int = MOST_COLUMNS) -> Integers:
    """Where each of at most `most` equal bins starts."""
    return np.linspace(0, total, min(total, most), endpoint=False).astype(int)


def stepped_scale(colours: Sequence[str]) -> dict[str, Any]:
    """Heatmap fields that give the whole number i the i-th colour."""
    steps = [
        [(index + edge) / len(colours), colour] for index, colour in enumerate(colours) for edge in (0, 1)
    ]
    return {"colorscale": steps, "zmin": -0.5, "zmax": len(colours) - 0.5, "showscale": False}


def strips(samples: Sequence[str], colourings: Sequence[Colouring], *, yaxis: str = "y2") -> list[Any]:
    """One row for each colouring over columns 0, 1, 2…, with legend keys. Lay out `yaxis` with `strip_axis`."""
    traces: list[Any] = []
    for row, colouring in enumerate(colourings):
        values = colouring.values.reindex(samples).tolist()
        colours = {name: colour for name, colour in (colouring.colours or {}).items() if name in values}
        strip = go.Heatmap(
            stepped_scale(list(colours.values())),
            z=np.array([[list(colours).index(value) for value in values]], np.int16),
            y=[row - 0.42, row + 0.42],
            text=[
                [
                    f"<b>{escape(name)}</b><br>{escape(value)}"
                    for name, value in zip(samples, values, strict=True)
                ]
            ],
            hovertemplate="%{text}<extra></extra>",
            yaxis=yaxis,
        )
        traces += [strip, *legend_keys(colours, "square")]
    return traces


def strip_axis(colourings: Sequence[Colouring], domain: tuple[float, float]) -> dict[str, Any]:
    return {
        "domain": domain,
        "range": [len(colourings) - 0.5, -0.5],
        "tickvals": list(range(len(colourings))),
        "ticktext": [escape(colouring.name.capitalize()) for colouring in colourings],
        "ticks": "",
        "ticklabelstandoff": 3,
        "showline": False,
        "fixedrange": True,
    }
