"""A tree of samples above coloured bars that say what each sample is."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy.cluster import hierarchy

from renalmap.analysis.arrays import Floats, Integers
from renalmap.components.colouring import Colouring
from renalmap.components.legend import ACROSS_THE_TOP, UNCLICKABLE, legend_keys
from renalmap.components.strips import MOST_COLUMNS, evenly_spaced
from renalmap.components.theme import MUTED, escape

TREE_PIXELS, BAR_PIXELS = 64, 15


def bin_edges(sample_count: int) -> Integers:
    """Where each drawn column starts among the leaves, and where the last ends. Few samples get one each."""
    return np.append(evenly_spaced(sample_count), sample_count)


def binning_note(sample_count: int) -> str:
    """For a caption; empty when every sample has its own column."""
    width = sample_count / MOST_COLUMNS
    return f" Each column pools about {width:.2g} neighbouring samples." if width > 1 else ""


def dendrogram_figure(
    tree: Floats, samples: pd.Index, bars: Sequence[Colouring], *, tree_pixels: int = 160, below: int = 0
) -> go.Figure:
    """`samples` are in the order that the tree was made from.

    The parts share the height as the pixels given; `below` keeps room for a trace on the first y axis.
    """
    total = tree_pixels + BAR_PIXELS * len(bars) + below
    floor, ceiling = below / total, 1 - tree_pixels / total
    order = hierarchy.leaves_list(tree)
    traces = [_branches(tree, order)]
    for place, bar in enumerate(bars):
        traces += _bar_traces(bar, samples[order], len(bars) - 1 - place)
    for bar in bars:
        present = set(bar.values[samples])
        colours = {name: colour for name, colour in (bar.colours or {}).items() if name in present}
        traces += legend_keys(colours, "square")
    bar_axis = {
        "domain": [floor, ceiling],
        "range": [-0.1, len(bars)],
        "tickvals": np.arange(len(bars))[::-1] + 0.4,
        "ticktext": [escape(bar.name.capitalize()) for bar in bars],
        "ticks": "",
        "ticklabelstandoff": 3,
        "showline": False,
        "fixedrange": True,
    }
    layout = {
        "xaxis": {"visible": False, "range": [0, len(order)]},
        "yaxis": {"domain": [0, max(floor, 0.001)], "visible": below > 0},
        "yaxis2": bar_axis,
        "yaxis3": {"domain": [ceiling, 1], "visible": False, "rangemode": "nonnegative", "fixedrange": True},
        "margin": {"t": 2},
        "barmode": "overlay",
        "legend": ACROSS_THE_TOP | UNCLICKABLE,
    }
    return go.Figure(traces, layout)


def _branches(tree: Floats, order: Integers) -> go.Scatter:
    """One line with gaps. Joins that lie within a pooled column are left out."""
    leaves = len(order)
    places = np.concatenate([np.argsort(order) + 0.5, np.empty(len(tree))])
    heights = np.concatenate([np.zeros(leaves), tree[:, 2]])
    children = tree[:, :2].astype(int)
    for join, (left, right) in enumerate(children):
        places[leaves + join] = (places[left] + places[right]) / 2
    wide = tree[:, 3] > leaves / MOST_COLUMNS
    heights[leaves:][~wide] = 0
    (left, right), top = children[wide].T, tree[wide, 2]
    gap = np.full(len(top), np.nan)
    return go.Scatter(
        x=np.column_stack([places[left], places[left], places[right], places[right], gap])
        .ravel()
        .astype("f4"),
        y=np.column_stack([heights[left], top, top, heights[right], gap]).ravel().astype("f4"),
        yaxis="y3",
        mode="lines",
        line={"color": MUTED, "width": 0.8},
        hoverinfo="skip",
        showlegend=False,
    )


def _bar_traces(bar: Colouring, leaves: pd.Index, base: int) -> list[go.Bar]:
    """A pooled column shows its middle sample, so that each colour keeps its share of the bar."""
    edges = bin_edges(len(leaves))
    shown = bar.values[leaves[(edges[:-1] + edges[1:]) // 2]]
    traces = []
    for name, colour in (bar.colours or {}).items():
        if not (mine := (shown == name).to_numpy()).any():
            continue
        samples, label = shown.index[mine].tolist(), escape(name)
        traces.append(
            go.Bar(
                x=(edges[:-1] + edges[1:])[mine] / 2,
                width=np.diff(edges)[mine].astype("i2"),
                y=np.full(len(samples), 0.85, "f4"),
                base=base,
                yaxis="y2",
                showlegend=False,
                marker={"color": colour, "line": {"width": 0.6, "color": colour}},
                ids=samples,
                meta={"samples": True},
                hovertext=[f"{escape(sample)}<br>{label}" for sample in samples],
                hoverinfo="text",
            )
        )
    return traces
