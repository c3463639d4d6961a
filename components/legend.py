"""Legend keys. They are traces of their own, so that heatmaps have them too and all look alike."""

from collections.abc import Iterable, Mapping

import plotly.graph_objects as go

from renalmap.components.theme import text_pixels, wrapped

LONGEST_LINE = 46  # letters that fit one column of a journal
KEY_PIXELS, ROW_PIXELS = 37, 19
# Plotly centres a symbol in a wide box, as near the label before it as its own. This moves it right.
_BESIDE_ITS_LABEL = {"angle": 90, "standoff": 9}
# For heatmaps: as wide as the figure, so that its wrapping does not depend on the labels and colour bar.
ACROSS_THE_TOP = {"xref": "container", "yref": "container", "y": 1, "yanchor": "top"}
UNCLICKABLE = {"itemclick": False, "itemdoubleclick": False}


def legend_key(name: str, colour: str, symbol: str = "circle", size: float = 10) -> go.Scatter:
    """A click on it hides the traces whose `legendgroup` is its name."""
    return go.Scatter(
        x=[None],
        y=[None],
        mode="markers",
        marker={"color": colour, "symbol": symbol, "size": size, **_BESIDE_ITS_LABEL},
        name=wrapped(name, LONGEST_LINE),
        legendgroup=name,
        showlegend=True,
        hoverinfo="skip",
    )


def legend_height(traces: Iterable[go.Scatter], width: float) -> int:
    """About how many pixels these traces' keys need, once wrapped to this width."""
    rows, used = 0, width
    for lines in (trace.name.split("<br>") for trace in traces if trace.showlegend):
        needed = KEY_PIXELS + max(map(text_pixels, lines))
        if used + needed > width:
            rows, used = rows + len(lines), 0
        used += needed
    return rows * ROW_PIXELS


def legend_keys(colours: Mapping[str, str], symbol: str = "circle") -> list[go.Scatter]:
    return [legend_key(name, colour, symbol) for name, colour in colours.items()]
