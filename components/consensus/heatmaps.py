"""The two heatmaps of a consensus: every iteration's vote, and how often two samples fall together."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.consensus.dbu import DbuResult
from renalmap.components.captions import circularity
from renalmap.components.colouring import Colouring, by_class, dbu_colours
from renalmap.components.consensus.summary import by_group, dbu_method, sample_order
from renalmap.components.heatmap import annotation_axis, annotation_bars, bars_note, even_edges, evenly_spaced
from renalmap.components.outputs import Chart
from renalmap.components.theme import (
    ACROSS_THE_TOP,
    EQUAL_AXES,
    ONE_COLUMN,
    SEQUENTIAL,
    UNCLICKABLE,
    legend_height,
)

MOST_VOTES_DRAWN = 500_000
HEIGHT = 430  # without the legend


def _stepped_scale(colours: Sequence[str]) -> dict[str, Any]:
    """Heatmap fields that give the whole number i the i-th colour."""
    steps = [
        [(index + edge) / len(colours), colour] for index, colour in enumerate(colours) for edge in (0, 1)
    ]
    return {"colorscale": steps, "zmin": -0.5, "zmax": len(colours) - 0.5, "showscale": False}


def iterations_heatmap(result: DbuResult, cohort: Cohort, tracks: Sequence[Colouring] = ()) -> Chart:
    order = sample_order(result)
    shown = order[evenly_spaced(len(order))]
    votes = (result.assignments[:, shown] + 1).astype(np.uint8)
    rows = evenly_spaced(len(votes), MOST_VOTES_DRAWN // len(shown))
    heatmap = go.Heatmap(
        _stepped_scale(["#ffffff", *dbu_colours(result.members, cohort).values()]),
        z=votes[rows],
        y=np.append(rows, len(votes)) + 0.5,
        hoverinfo="none",
    )
    names = result.calls.index[shown]
    figure = _under_bars(
        heatmap,
        result.calls.index[order],
        result,
        cohort,
        tracks,
        {"title": {"text": "Iteration"}, "range": [len(votes) + 0.5, 0.5]},
    )
    data = pd.DataFrame(np.array(["none", *result.groups], object)[votes], columns=names, dtype=object)
    data.insert(0, "iteration", np.arange(1, len(votes) + 1), allow_duplicates=True)
    thinned = (
        f" Every column stands for about {len(order) / len(shown):.0f} samples."
        if len(shown) < len(order)
        else ""
    )
    if len(rows) < len(votes):
        thinned += f" {len(rows):,} evenly spaced iterations are drawn, and the figure's data hold all."
    caption = f"The group that each sample joined in each of {dbu_method(result)}; white is none.{thinned}"
    caption += bars_note(tracks) + circularity(result.circular)
    return Chart(
        figure, "Every iteration's vote", caption, data, HEIGHT + legend_height(figure.data, ONE_COLUMN)
    )


def coassociation_heatmap(result: DbuResult, cohort: Cohort, tracks: Sequence[Colouring] = ()) -> Chart:
    order = sample_order(result)
    starts = evenly_spaced(len(order))
    sizes = np.diff(starts, append=len(order))
    sums = result.coassociation[np.ix_(order, order)]
    for axis in (0, 1):
        sums = np.add.reduceat(sums, starts, axis, np.int32)
    shares = np.rint(sums / np.outer(sizes, sizes)).astype(np.uint8)
    heatmap = go.Heatmap(
        z=shares,
        y=even_edges(len(order)),
        zmin=0,
        zmax=100,
        colorscale=SEQUENTIAL,
        colorbar={"title": {"text": "Iterations together (%)"}},
        hovertemplate="Together in %{z}% of iterations<extra></extra>",
    )
    names = result.calls.index[order[starts]]
    rows = {
        "title": {"text": "Samples"},
        "showticklabels": False,
        "ticks": "",
        "range": [len(order), 0],
    }
    binned = f" Samples are averaged in {len(starts)} bins." if len(starts) < len(order) else ""
    caption = (
        f"How often two samples fell in one cluster over {result.settings.iterations:,} iterations. "
        f"{result.pac:.1%} of pairs were together in 10% to 90% of them (PAC).{binned}"
        f"{bars_note(tracks)}{circularity(result.circular)}"
    )
    data = pd.DataFrame(shares, names, names).reset_index(allow_duplicates=True)
    figure = _under_bars(heatmap, result.calls.index[order], result, cohort, tracks, rows)
    return Chart(
        figure.update_layout(EQUAL_AXES),
        "Co-association",
        caption,
        data,
        HEIGHT + legend_height(figure.data, ONE_COLUMN),
        method=f"Clusters are from {dbu_method(result)}.",
    )


def _under_bars(
    heatmap: go.Heatmap,
    names: pd.Index,
    result: DbuResult,
    cohort: Cohort,
    tracks: Sequence[Colouring],
    rows: dict[str, Any],
) -> go.Figure:
    colourings = [*[by_class(cohort)] * bool(cohort.classes), *tracks, by_group(result, cohort)]
    edge = 1 - min(0.04 * len(colourings), 0.5)
    layout = {
        "xaxis": {
            "title": {"text": "Samples"},
            "showticklabels": False,
            "ticks": "",
            "range": [0, len(names)],
        },
        "yaxis": rows | {"domain": [0, edge - 0.005]},
        "yaxis2": annotation_axis(colourings, (edge, 1)),
        "legend": ACROSS_THE_TOP | UNCLICKABLE,
        "margin": {"t": 2},
        "barmode": "overlay",
    }
    return go.Figure([heatmap.update(x=even_edges(len(names))), *annotation_bars(colourings, names)], layout)
