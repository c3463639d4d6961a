"""Heatmaps of samples, with their annotation bars and dendrograms."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import scipy

from renalmap.analysis.arrays import Floats, Integers
from renalmap.analysis.markers.clustering import cluster_genes, z_scores
from renalmap.analysis.wording import listing
from renalmap.components.colouring import Colouring
from renalmap.components.outputs import Chart
from renalmap.components.theme import (
    ACROSS_THE_TOP,
    DIVERGING,
    MUTED,
    ONE_COLUMN,
    UNCLICKABLE,
    escape,
    legend_height,
    legend_keys,
    shortened,
    text_pixels,
    titled_keys,
)

MOST_COLUMNS = 500
TREE_PIXELS, BAR_PIXELS = 64, 15
Z_LIMIT, STEPS_PER_Z = 3, 40  # z-scores travel as single bytes
MOST_NAMED_GENES, GENE_PIXELS, MARGIN_PIXELS = 60, 14, 30
# Long names leave the cells little width, and the colour bar an empty corner.
LONG_NAME_PIXELS = 150
_ABOVE_THE_NAMES = {"x": 0, "xanchor": "right", "y": 1, "yanchor": "top", "title": {"side": "top"}}


def evenly_spaced(total: int, most: int = MOST_COLUMNS) -> Integers:
    """Where each of at most `most` equal bins starts."""
    return np.linspace(0, total, min(total, most), endpoint=False).astype(int)


def bin_edges(sample_count: int) -> Integers:
    """Where each drawn column starts among the leaves, and where the last ends. Few samples get one each."""
    return np.append(evenly_spaced(sample_count), sample_count)


def even_edges(sample_count: int) -> Floats:
    """Within a sample of `bin_edges`. plotly paints even columns as one image, and others cell by cell."""
    return np.linspace(0, sample_count, min(sample_count, MOST_COLUMNS) + 1)


def binning_note(sample_count: int) -> str:
    """For a caption; empty when every sample has its own column."""
    width = sample_count / MOST_COLUMNS
    return f" Each column pools about {width:.2g} neighbouring samples." if width > 1 else ""


def annotation_bars(bars: Sequence[Colouring], samples: pd.Index) -> list[Any]:
    """A row for each colouring, and legend keys. Sample i spans x from i to i + 1.

    The layout needs `annotation_axis` as its second y axis, and a `barmode` of overlay.
    """
    rows: list[Any] = []
    for place, bar in enumerate(bars, 1):
        rows += _bar_traces(bar, samples, len(bars) - place)
    if rows:
        columns = np.split(samples.to_numpy(object), bin_edges(len(samples))[1:-1])
        rows[0].meta = {"samples": True, "columns": [names.tolist() for names in columns]}
    keys: dict[str, list[go.Scatter]] = {}
    for bar in bars:
        present = set(bar.values[samples])
        colours = {name: colour for name, colour in (bar.colours or {}).items() if name in present}
        keys.setdefault(_title(bar), []).extend(legend_keys(colours, "square"))
    return rows + titled_keys(keys)


def _title(bar: Colouring) -> str:
    return shortened(bar.name[:1].upper() + bar.name[1:])


def _bar_traces(bar: Colouring, leaves: pd.Index, base: int) -> list[go.Bar]:
    """A pooled column shows its middle sample, so that each colour keeps its share of the bar."""
    edges = bin_edges(len(leaves))
    shown = bar.values[leaves[(edges[:-1] + edges[1:]) // 2]]
    # An outline closes the seams within a run of one colour. At a run's end it would cover thin neighbours.
    outline = 0.6 * (shown.eq(shown.shift()) & shown.eq(shown.shift(-1))).to_numpy("f4", na_value=0)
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
                marker={"color": colour, "line": {"width": outline[mine], "color": colour}},
                ids=samples,
                meta={"samples": True},
                hovertext=[f"{escape(sample)}<br>{label}" for sample in samples],
                hoverinfo="text",
            )
        )
    return traces


def annotation_axis(bars: Sequence[Colouring], domain: tuple[float, float]) -> dict[str, Any]:
    return {
        "domain": domain,
        "range": [-0.1, len(bars)],
        "tickvals": np.arange(len(bars))[::-1] + 0.4,
        "ticktext": [escape(_title(bar)) for bar in bars],
        "ticks": "",
        "ticklabelstandoff": 3,
        "showline": False,
        "fixedrange": True,
    }


def dendrogram_figure(
    tree: Floats, samples: pd.Index, bars: Sequence[Colouring], *, tree_pixels: int = 160, below: int = 0
) -> go.Figure:
    """`samples` are in the order that the tree was made from.

    The parts share the height as the pixels given; `below` keeps room for a trace on the first y axis.
    """
    total = tree_pixels + BAR_PIXELS * len(bars) + below
    floor, ceiling = below / total, 1 - tree_pixels / total
    order = scipy.cluster.hierarchy.leaves_list(tree)
    traces = [_branches(tree, order), *annotation_bars(bars, samples[order])]
    layout = {
        "xaxis": {"visible": False, "range": [0, len(order)]},
        "yaxis": {"domain": [0, max(floor, 0.001)], "visible": below > 0},
        "yaxis2": annotation_axis(bars, (floor, ceiling)),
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


def bars_note(bars: Sequence[Colouring]) -> str:
    return f" Bars above show {listing((bar.name for bar in bars), len(bars))}." * bool(bars)


def heatmap_chart(
    values: pd.DataFrame, tree: Floats, bars: Sequence[Colouring], title: str, caption: str, row: str = "gene"
) -> Chart:
    """`values` is genes × samples, and `tree` the linkage of its columns. The caption gains the method."""
    matrix, bars = values.to_numpy(), list({bar.name: bar for bar in bars}.values())  # a track may repeat one
    leaves_of = scipy.cluster.hierarchy.leaves_list
    genes = leaves_of(cluster_genes(matrix)) if len(matrix) > 1 else np.arange(len(matrix))
    scores = pd.DataFrame(z_scores(matrix), values.index, values.columns).iloc[genes, leaves_of(tree)]
    named = len(scores) <= MOST_NAMED_GENES
    pixels = GENE_PIXELS * max(len(scores), 10) if named else 520

    figure = dendrogram_figure(tree, values.columns, bars, tree_pixels=TREE_PIXELS, below=pixels)
    figure.add_trace(_cells(scores))
    figure.update_layout(
        yaxis={"type": "category", "dtick": 1, "ticks": "", "showline": False, "showticklabels": named}
        | {"ticklabelstandoff": 3}
    )
    method = (
        f" Colours are each {row}'s z-scores. Clustering is by uncentred correlation with average linkage."
    )
    if named and max(map(text_pixels, scores.index)) > LONG_NAME_PIXELS:
        figure.update_traces(
            colorbar=_ABOVE_THE_NAMES | {"orientation": "h", "lenmode": "pixels", "len": 130},
            selector={"type": "heatmap"},
        )
    return Chart(
        figure,
        title,
        caption + method + bars_note(bars) + binning_note(scores.shape[1]),
        scores.reset_index(names=row, allow_duplicates=True),
        pixels
        + TREE_PIXELS
        + BAR_PIXELS * len(bars)
        + legend_height(figure.data, ONE_COLUMN)
        + MARGIN_PIXELS,
    )


def _cells(scores: pd.DataFrame) -> go.Heatmap:
    edges = bin_edges(scores.shape[1])
    pooled = np.add.reduceat(scores.to_numpy(), edges[:-1], axis=1) / np.diff(edges)
    ticks = np.arange(-Z_LIMIT, Z_LIMIT + 1, Z_LIMIT)
    return go.Heatmap(
        z=np.rint(pooled.clip(-Z_LIMIT, Z_LIMIT) * STEPS_PER_Z).astype(np.int8),
        x=even_edges(scores.shape[1]),
        y=[escape(gene) for gene in scores.index],
        zmin=-Z_LIMIT * STEPS_PER_Z,
        zmax=Z_LIMIT * STEPS_PER_Z,
        colorscale=DIVERGING,
        colorbar={
            "title": {"text": "z-score"},
            "tickvals": ticks * STEPS_PER_Z,
            "ticktext": [str(tick).replace("-", "−") for tick in ticks],
            "y": 0,
            "yanchor": "bottom",
            "len": 0.35,
        },
        hovertemplate="%{y}<extra></extra>",
    )
