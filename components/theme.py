"""One look for every figure, and one colour for each class, study and group."""

import html
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from typing import Any

import plotly.graph_objects as go
import plotly.io as pio

from renalmap.analysis.cohort.labels import UNLABELLED
from renalmap.analysis.cohort.model import Cohort

# Ours is added when a chart is sent; plotly would otherwise copy its own into every figure.
pio.templates.default = None

INK, MUTED, RULE, FAINT, ACCENT, WARNING = "#1c2530", "#5b6674", "#aab2bc", "#e9ecf0", "#1f5f8b", "#b4451f"
FONT_PIXELS = 12  # the smallest type in any figure; export scales it to the smallest size allowed in print

# Okabe and Ito's colours for classes and Paul Tol's for the rest: both suit colour-blind readers.
RENAL_COLOURS = {
    "ccRCC": "#E69F00",
    "pRCC": "#009E73",
    "chRCC": "#0072B2",
    "RO": "#CC79A7",
    "normal": "#7d8590",
}
OTHER_CLASS_COLOURS = ("#D55E00", "#999933", "#56B4E9", "#661100", "#EE3377", "#225555", "#F0E442", "#9970AB")
CATEGORY_COLOURS = ("#332288", "#88CCEE", "#882255", "#DDCC77", "#117733", "#CC6677", "#44AA99", "#AA4499")
STUDY_COLOURS = ("#762A83", "#C2A5CF", "#A6611A", "#DFC27D", "#01665E", "#5AAE61", "#364B9A", "#6EA6CD")
# For when a palette runs out.
SPARE_COLOURS = ("#7A4B2A", "#FFAABB", "#9988FF", "#EE7733", "#222222", "#BBEE55", "#E6002E", "#00E0D0")
NO_CATEGORY = "#cfd4da"
SEQUENTIAL = [[0, "#f7f9fb"], [0.5, "#7fb0d3"], [1, "#12395b"]]
DIVERGING = [[0, "#2166ac"], [0.25, "#92c5de"], [0.5, "#f7f7f7"], [0.75, "#f4a582"], [1, "#b2182b"]]

_AXIS = {
    "automargin": True,
    "showgrid": False,
    "zeroline": False,
    "showline": True,
    "linecolor": RULE,
    "gridcolor": FAINT,
    "ticks": "outside",
    "ticklen": 4,
    "tickcolor": RULE,
    "exponentformat": "none",  # a raised exponent would be smaller than the smallest type
    "title": {"standoff": 8, "font": {"size": FONT_PIXELS}},
}
_COLOUR_BAR = {
    "thickness": 10,
    "outlinewidth": 0,
    "len": 0.6,
    "title": {"side": "right", "font": {"size": FONT_PIXELS}},
}
TEMPLATE: dict[str, Any] = {
    "layout": {
        "font": {"family": "Arial, Helvetica, sans-serif", "size": FONT_PIXELS, "color": INK},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "margin": {"l": 8, "r": 12, "t": 12, "b": 8},
        "colorway": CATEGORY_COLOURS,
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "white", "bordercolor": RULE, "font": {"color": INK, "size": FONT_PIXELS}},
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1.01,
            "yanchor": "bottom",
            "itemsizing": "constant",
            "indentation": -8,
            "tracegroupgap": 0,
            "maxheight": 1,  # a printed legend cannot scroll
            "bgcolor": "rgba(0,0,0,0)",
            "title": {"font": {"size": FONT_PIXELS}},
            "grouptitlefont": {"size": FONT_PIXELS},
        },
        "modebar": {
            "bgcolor": "rgba(0,0,0,0)",
            "color": RULE,
            "activecolor": ACCENT,
            "orientation": "v",
        },
        "annotationdefaults": {"showarrow": False},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "coloraxis": {"colorbar": _COLOUR_BAR},
    },
    "data": {"heatmap": [{"colorbar": _COLOUR_BAR}], "scatter": [{"marker": {"colorbar": _COLOUR_BAR}}]},
}

GRAPH_CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "modeBarButtons": [["lasso2d", "zoom2d", "pan2d", "resetScale2d"]],
}

LONGEST_LINE = 46  # letters that fit one column of a journal
ONE_COLUMN = 400  # and pixels
KEY_PIXELS, ROW_PIXELS, MOST_KEYS_DOWN = 37, 19, 6
# Plotly centres a symbol in a wide box, as near the label before it as its own. This moves it right.
_BESIDE_ITS_LABEL = {"angle": 90, "standoff": 9}
# For heatmaps: as wide as the figure, so that its wrapping does not depend on the labels and colour bar.
ACROSS_THE_TOP = {"xref": "container", "yref": "container", "y": 1, "yanchor": "top"}
EQUAL_AXES = {
    "xaxis": {"constrain": "domain"},
    "yaxis": {"constrain": "domain", "constraintoward": "top", "scaleanchor": "x"},
}
LINE_KEYS = {"indentation": 0, "itemsizing": "trace"}  # a legend of the traces' own lines
TITLE_ONLY = {"showticklabels": False, "ticks": "", "showline": False, "fixedrange": True}  # an axis
UNCLICKABLE = {"itemclick": False, "itemdoubleclick": False}


def margins(*, left: int, top: int, bottom: int) -> dict[str, int]:
    """For a figure of many points. Plotly widens margins that are too narrow, but then draws every point again."""
    return {"l": left, "t": top, "b": bottom, "r": 8}  # it pads all by the least


def escape(text: object) -> str:
    """Plotly renders tags in labels and hover text, so everything that a user wrote goes through here."""
    return html.escape(str(text), quote=False)


def category_colours(names: Iterable[str], palette: Sequence[str] = CATEGORY_COLOURS) -> dict[str, str]:
    return dict(zip(names, cycle([*palette, *SPARE_COLOURS]), strict=False))


def class_colours(cohort: Cohort) -> dict[str, str]:
    """Give the whole cohort, not a part, so that a filter changes no colour."""
    return colours_of_classes(cohort.classes) | cohort.colours


def colours_of_classes(classes: Iterable[str]) -> dict[str, str]:
    others = category_colours((name for name in classes if name not in RENAL_COLOURS), OTHER_CLASS_COLOURS)
    return RENAL_COLOURS | others | {"": NO_CATEGORY, UNLABELLED: NO_CATEGORY}


def study_colours(cohort: Cohort) -> dict[str, str]:
    return category_colours(cohort.studies, STUDY_COLOURS)


def translucent(colour: str, opacity: float) -> str:
    return f"rgba({','.join(str(part) for part in bytes.fromhex(colour[1:]))},{opacity})"


def text_pixels(text: str) -> float:
    """About how wide this is in a figure, erring on the wide side."""

    def ems(letter: str) -> float:
        if letter in "fijlrtI .,:;()[]-":
            return 0.34
        if letter in "mwMW@%…" or not letter.isascii():
            return 1
        return 0.74 if letter.isupper() else 0.58

    return FONT_PIXELS * sum(map(ems, text))


def shortened(text: str, most: int = 22) -> str:
    """For a label with little room. It keeps its end, which often tells two such names apart."""
    end = most // 3
    return text if len(text) <= most else f"{text[: most - end - 1]}…{text[-end:]}"


def wrapped(text: str, letters: int, *, lines: int = 3) -> str:
    """Escaped, and broken into lines. `letters` counts lower-case ones; capitals take more room."""
    width = int(letters * 0.72) if text.isupper() else letters
    return "<br>".join(map(escape, textwrap.wrap(text, width, max_lines=lines, placeholder="…")))


# Legend keys. They are traces of their own, so that heatmaps have them too and all look alike.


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
    return ROW_PIXELS * sum(_legend_rows(traces, width))


def _legend_rows(traces: Iterable[go.Scatter], width: float) -> list[int]:
    """The lines of text in each row. A group of keys is a column."""
    columns: dict[str, list[str]] = {}
    for key in (trace for trace in traces if trace.showlegend):
        title = [""] * bool(key.legendgrouptitle.text)
        columns.setdefault(key.legendgroup or key.name, title).extend(key.name.split("<br>"))
    rows, used = list[int](), width
    for lines in columns.values():
        needed = KEY_PIXELS + max(map(text_pixels, lines))
        if used + needed > width:
            rows, used = [*rows, 0], 0
        rows[-1], used = max(rows[-1], len(lines)), used + needed
    return rows


def legend_keys(colours: Mapping[str, str], symbol: str = "circle") -> list[go.Scatter]:
    return [legend_key(name, colour, symbol) for name, colour in colours.items()]


def titled_keys(keys: Mapping[str, Sequence[go.Scatter]]) -> list[go.Scatter]:
    """Several sets of keys in one unclickable legend, in columns under their titles."""

    def in_columns(depth: int) -> list[go.Scatter]:
        for number, (title, own) in enumerate(keys.items()):
            for at, key in enumerate(own):
                key.legendgroup = f"{number} {at // depth}"
                # A blank title keeps a later column level with the first.
                key.legendgrouptitle = {"text": f"<b>{escape(title)}</b>" if at < depth else " "}
        return [key for own in keys.values() for key in own]

    def cost(depth: int) -> int:
        """A set that runs on into another row is harder to read than a longer column."""
        return sum(lines + 2 for lines in _legend_rows(in_columns(depth), ONE_COLUMN))

    return in_columns(min(range(1, MOST_KEYS_DOWN + 1), key=cost))


def legend_title(text: str) -> dict[str, Any]:
    return {"title": {"text": f"<b>{escape(shortened(text, LONGEST_LINE))}</b>", "side": "top"}}
