"""Single iterations, and the cluster radius that they were given."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.consensus.dbu import AMBIGUOUS, DbuResult
from renalmap.components.captions import corrected_for_map, genes_used
from renalmap.components.colouring import Colouring
from renalmap.components.consensus.summary import by_group, dbu_method
from renalmap.components.heatmap import evenly_spaced
from renalmap.components.outputs import Chart
from renalmap.components.scatter import marker_size, sample_traces, tiled
from renalmap.components.theme import EQUAL_AXES, INK, LINE_KEYS, MUTED, NO_CATEGORY, WARNING, legend_keys

COLUMNS = 3
NO_GROUP = "no group"

HEIGHT = 270


def examples_chart(result: DbuResult, cohort: Cohort) -> Chart:
    some = evenly_spaced(len(result.calls))
    layouts, names = result.examples[:, some], result.calls.index[some]
    numbers = np.arange(len(layouts))
    columns, rows = numbers % COLUMNS, -(numbers // COLUMNS)
    colours = (by_group(result, cohort).colours or {}) | {NO_GROUP: NO_CATEGORY}
    del colours[AMBIGUOUS]
    data = pd.DataFrame(
        {
            "iteration": np.repeat(numbers + 1, len(names)),
            "sample": np.tile(names, len(layouts)),
            "x": layouts[..., 0].ravel(),
            "y": layouts[..., 1].ravel(),
            "group": np.array(list(colours))[result.assignments[: len(layouts), some].ravel()],
        }
    )
    # A trace cannot hold one sample twice, so each iteration has traces of its own.
    dots = [
        trace
        for number, groups in enumerate(data["group"].to_numpy().reshape(len(layouts), -1))
        for trace in sample_traces(
            tiled(layouts[[number]], columns[[number]], rows[[number]], names, headroom=0.08),
            Colouring("group", pd.Series(groups, names), colours),
            size=marker_size(len(names)) / 1.8,
            keys=False,
        )
    ]
    keys = legend_keys({name: colour for name, colour in colours.items() if (data["group"] == name).any()})
    figure = go.Figure(
        [*dots, *keys],
        {
            "xaxis": {"visible": False, "range": [-0.5, COLUMNS - 0.5]},
            "yaxis": {"visible": False, "range": [rows.min() - 0.5, 0.5]},
            "dragmode": "lasso",
            "shapes": [
                {"type": "rect", "x0": x - 0.48, "x1": x + 0.48, "y0": y - 0.48, "y1": y + 0.48}
                | {"fillcolor": "#f6f8fa", "line": {"width": 0}, "layer": "below"}
                for x, y in zip(columns, rows, strict=True)
            ],
            "annotations": [
                {"x": x - 0.46, "y": y + 0.47, "xanchor": "left", "yanchor": "top"}
                | {"text": str(number + 1), "font": {"color": MUTED}}
                for number, x, y in zip(numbers, columns, rows, strict=True)
            ],
        },
    )
    return Chart(
        figure.update_layout(EQUAL_AXES),
        "Single iterations",
        f"The first {len(layouts)} maps, each from its own draw of genes, coloured by the group that each "
        "sample joined.",
        data,
        380,
        method=f"They are from {dbu_method(result)}.",
        points=data.set_index("sample").head(0),  # the tiles have no room for names
    )


def elbow_chart(result: DbuResult) -> Chart:
    eps, points = float(result.settings.eps), result.settings.min_points
    ranks = np.arange(1, len(result.elbow) + 1)
    curve = go.Scatter(
        x=ranks, y=result.elbow, mode="lines", line={"color": INK}, hovertemplate="%{y:.2f}<extra></extra>"
    )
    levels = [(f"eps {eps:g}", eps, WARNING, "dash"), (f"knee {result.knee:.2f}", result.knee, MUTED, "dot")]
    # Named in a legend, because the two lines can lie too close for a name between them.
    lines = [
        go.Scatter(x=ranks[[0, -1]], y=[level] * 2, mode="lines", name=name, hoverinfo="skip").update(
            line={"color": colour, "dash": dash, "width": 1.3}
        )
        for name, level, colour, dash in levels
    ]
    top = max(eps, result.elbow.max())
    layout = {
        "xaxis": {"title": {"text": "Samples, in order of distance"}},
        "yaxis": {"title": {"text": f"Radius that holds {points} points"}, "range": [0, 1.05 * top]},
        "legend": LINE_KEYS,
    }
    return Chart(
        go.Figure([curve.update(showlegend=False), *lines], layout),
        "Elbow plot",
        f"The radius that holds {points} points around each sample, sorted and averaged over the maps. Samples "
        f"under eps ({eps:g}) can start a cluster.",
        pd.DataFrame({"rank": ranks, "distance": result.elbow}),
        HEIGHT,
        method=f"The consensus used {dbu_method(result)}.",
        hint="A radius as low as the knee tends to split real groups.",
    )


def sweep_chart(result: DbuResult) -> Chart:
    sweep = result.sweep
    by_cell = sweep.pivot(index="n_neighbors", columns="eps")
    neighbours, radii = by_cell["pac"].index, by_cell["pac"].columns
    heatmap = go.Heatmap(
        z=by_cell["pac"].to_numpy(),
        text=by_cell["groups"].to_numpy().tolist(),
        texttemplate="%{text}",
        textfont={"size": 12},
        customdata=[[[eps, k, by_cell["ambiguous"].at[k, eps]] for eps in radii] for k in neighbours],
        meta={"sets": ["eps", "n_neighbors"]},
        zmin=0,
        zmax=max(0.1, sweep["pac"].max()),
        colorscale=[[0, "#f6f8fa"], [1, "#8fb9d8"]],
        colorbar={"title": {"text": "PAC"}, "len": 1},
        xgap=2,
        ygap=2,
        hovertemplate="%{text} groups, PAC %{z:.3f}, %{customdata[2]:.0%} ambiguous<br>Click to use<extra></extra>",
    )
    axes = {
        axis: {
            "title": {"text": name},
            "tickvals": list(range(len(values))),
            "ticktext": [f"{value:g}" for value in values],
        }
        | {"ticks": "", "showline": False, "fixedrange": True}
        for axis, name, values in (("xaxis", "eps", radii), ("yaxis", "n_neighbors", neighbours))
    }
    figure = go.Figure(heatmap, axes)
    for chosen in sweep[sweep["chosen"]].itertuples():
        x, y = radii.get_loc(chosen.eps), neighbours.get_loc(chosen.n_neighbors)
        figure.add_shape(
            type="rect", x0=x - 0.5, x1=x + 0.5, y0=y - 0.5, y1=y + 0.5, line={"color": WARNING, "width": 2}
        )
    caption = (
        "Groups found at each setting in a short pilot, shaded by the share of unstable pairs (PAC). "
        "The outlined one was used. No label enters the sweep."
    )
    settings = result.settings
    method = (
        f"Each map is of {genes_used(settings.umap)}{corrected_for_map(settings.umap.selection)}, "
        f"and DBSCAN needs {settings.min_points} "
        f"points (seed {settings.seed})."
    )
    hint = "Click a cell to use it."
    return Chart(figure, "Sweep of the cluster radius", caption, sweep, HEIGHT, method=method, hint=hint)
