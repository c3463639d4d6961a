"""The map, and the scored grid of maps."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from renalmap.analysis.embedding.grid import AXES, MIN_DISTS, NEIGHBOUR_COUNTS, SCORES, GridResult
from renalmap.analysis.embedding.map import MapResult
from renalmap.analysis.embedding.settings import GridSheet
from renalmap.components.captions import METRIC_NAMES, corrected_for_map, umap_method
from renalmap.components.colouring import Colouring
from renalmap.components.outputs import Chart, Table
from renalmap.components.scatter import marker_size, plane_layout, sample_traces, tiled
from renalmap.components.theme import ACCENT, EQUAL_AXES, MUTED, legend_title, margins

MOST_POINTS_IN_A_TILE = 250
SCORE_MEANINGS = {
    "separation": "the distance between classes over the distance within them",
    "silhouette": "the mean silhouette of the classes",
    "trustworthiness": "trustworthiness: how well neighbours on the map are neighbours in gene space",
}
_CLICK_SETS = ["n_neighbors", "min_dist", "gene_count", "metric", "gene_choice"]


def map_caption(result: MapResult) -> str:
    settings = result.settings
    if settings.gene_count == result.gene_total:
        settings = settings.changed(gene_count="all")
    return f"UMAP of {len(result.samples):,} samples on {umap_method(settings)}"


def map_chart(result: MapResult, colouring: Colouring, *, title: str = "") -> Chart:
    points = result.samples
    data, layout = points, plane_layout()
    if colouring.colours:
        layout["margin"] = margins(left=46, top=41, bottom=47)
    if colouring.name not in ("class", "study"):
        data = points.assign(colour=colouring.values)
        layout["legend"] = legend_title(colouring.name) if colouring.colours else {}
    return Chart(
        go.Figure(sample_traces(points, colouring), layout),
        title or f"Map, by {colouring.name}",
        f"{map_caption(result)}.",
        data.reset_index(),
    )


def usable_score(result: GridResult, wanted: str) -> str:
    return wanted if result.cells[wanted].notna().any() else "trustworthiness"


def best_cell(result: GridResult, score: str) -> pd.Series:
    return result.cells.iloc[result.cells[usable_score(result, score)].fillna(-np.inf).argmax()]


def grid_chart(result: GridResult, colouring: Colouring, view: GridSheet) -> Chart | str:
    from renalmap.components.heatmap import evenly_spaced  # brings SciPy, which one map does not need

    cells, metric, score = result.cells, view.grid_metric, usable_score(result, view.grid_score)
    possible = cells.loc[cells["available"] & (cells["gene_count"] <= view.grid_genes), "gene_count"]
    if possible.empty:
        return "The filter leaves too few genes or samples for any cell of the grid."
    sheet = cells[(cells["gene_count"] == possible.max()) & (cells["metric"] == metric)]
    sheet = sheet.assign(
        column=sheet["min_dist"].map(MIN_DISTS.index),
        row=sheet["n_neighbors"].map(NEIGHBOUR_COUNTS.index),
        gene_choice="random",
    )
    drawn = sheet[sheet["available"]]
    some = evenly_spaced(len(result.samples), MOST_POINTS_IN_A_TILE)
    names = result.samples.index[some]
    points = tiled(result.layouts[drawn.index][:, some], drawn["column"], drawn["row"], names, headroom=0.14)
    dots = sample_traces(
        points,
        colouring,
        size=marker_size(len(some)) / 2.1,
        ids=None,
        text=None,
        meta=None,
        hovertemplate=None,
        hoverinfo="skip",
    )
    for trace in dots:
        trace.marker.line = None  # too fine to see, and a quarter of the time to draw
    rows = drawn["row"].max() + 1  # a small cohort has too few neighbours for the others
    layout = _layout(drawn.loc[drawn[score].idxmax()], rows)
    figure = go.Figure([_tiles(sheet, score), *dots, _score_labels(drawn, score)], layout)
    thinned = (
        f" Each shows {len(some)} of the {len(result.samples):,} samples."
        if len(some) < len(result.samples)
        else ""
    )
    best = best_cell(result, score)
    of_all = f"the best of all {cells['available'].sum()}"
    outlined = (
        f"{of_all} is outlined"
        if best.name in drawn.index
        else f"the best of these {len(drawn)} is outlined, and {of_all} is on {best['gene_count']:,} genes "
        f"with {METRIC_NAMES[best['metric']]} distance"
    )
    caption = (
        f"UMAP on {possible.max():,} random genes{corrected_for_map(result.settings.selection)}, "
        f"{METRIC_NAMES[metric]} distance. The number on each map is {SCORE_MEANINGS[score]}; "
        f"{outlined}.{thinned}"
    )
    method = f"Points are samples, coloured by {colouring.name} (seed {result.settings.seed})."
    data, height = sheet[[*AXES, *SCORES]], int(80 + 110 * rows)
    return Chart(figure, "Grid of settings", caption, data, height, method=method, in_print=EQUAL_AXES)


def _tiles(sheet: pd.DataFrame, score: str) -> go.Heatmap:
    """The backgrounds show the score, and take the click."""
    shape = len(NEIGHBOUR_COUNTS), len(MIN_DISTS)
    return go.Heatmap(
        z=sheet[score].to_numpy().reshape(shape),
        customdata=sheet[_CLICK_SETS].to_numpy(object).reshape(*shape, -1).tolist(),
        meta={"sets": _CLICK_SETS},
        colorscale=[[0, "#f8f9fb"], [1, "#dfebf4"]],
        showscale=False,
        xgap=4,
        ygap=4,
        hoverongaps=False,
        hovertemplate=f"{score} %{{z:.3f}}<br>Click to use these settings<extra></extra>",
    )


def _score_labels(sheet: pd.DataFrame, score: str) -> go.Scatter:
    digits = 3 if score == "trustworthiness" else 2
    return go.Scatter(
        x=sheet["column"] - 0.45,
        y=sheet["row"] + 0.37,
        text=["n/a" if np.isnan(value) else f"{value:.{digits}f}" for value in sheet[score]],
        mode="text",
        textposition="middle right",
        textfont={"color": MUTED},
        hoverinfo="skip",
        showlegend=False,
    )


def _layout(best: pd.Series, rows: int) -> dict[str, Any]:
    def axis(name: str, values: tuple[float, ...]) -> dict[str, Any]:
        return {
            "title": {"text": name},
            "tickvals": list(range(len(values))),
            "ticktext": [f"{value:g}" for value in values],
            "range": [-0.51, len(values) - 0.49],
            "ticks": "",
            "showline": False,
            "fixedrange": True,
        }

    x, y = best["column"], best["row"]
    outline = {"type": "rect", "x0": x - 0.485, "x1": x + 0.485, "y0": y - 0.485, "y1": y + 0.485}
    return {
        "xaxis": axis("min_dist", MIN_DISTS),
        "yaxis": axis("n_neighbors", NEIGHBOUR_COUNTS[:rows]),
        "margin": margins(left=40, top=42, bottom=40),
        "shapes": [outline | {"line": {"color": ACCENT, "width": 1.5}}],
    }


def grid_table(result: GridResult, score: str) -> Table:
    score = usable_score(result, score)
    cells = result.cells[result.cells["available"]].sort_values(score, ascending=False, kind="stable")
    return Table(
        cells[[*AXES, *SCORES]].dropna(axis="columns", how="all").assign(gene_choice="random"),
        f"All {len(cells)} cells, by {score}",
        hint="Click a row to use its settings.",
        headers={"gene_count": "Genes", "n_neighbors": "n_neighbors", "min_dist": "min_dist"},
        hidden=("gene_choice",),
        click_sets={name: name for name in _CLICK_SETS},
    )
