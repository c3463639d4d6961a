"""The volcano plot. A click on a gene opens it."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from renalmap.analysis.arrays import Mask
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.markers.table import MarkersResult
from renalmap.components.chart import AUTOMATIC_LABEL, Chart
from renalmap.components.legend import legend_keys
from renalmap.components.markers.groups import contrast_method, group_colours
from renalmap.components.theme import NO_CATEGORY, escape

MAX_P_ADJ, MIN_LOG_FC = 0.05, 1
CELLS = 130  # along each axis; one point to a cell looks the same and stays a light vector figure
MOST_LABELS, LABEL_CANDIDATES = 8, 200
LABEL_WIDTH, LABEL_HEIGHT = 0.26, 0.1  # as shares of the plot


def stands_out(table: pd.DataFrame) -> Mask:
    return ((table["p_adj"] < MAX_P_ADJ) & (table["log_fc"].abs() >= MIN_LOG_FC)).to_numpy()


def volcano_chart(result: MarkersResult, cohort: Cohort) -> Chart:
    table, (a, b) = result.table, result.groups
    points = pd.DataFrame({"x": table["log_fc"], "y": -np.log10(table["p"])}, dtype=np.float32)
    points["side"] = np.sign(points["x"]) * stands_out(table)
    left, right = min(points["x"].min(), -MIN_LOG_FC), max(points["x"].max(), MIN_LOG_FC)
    room, top = (right - left) / 8, 1.12 * max(points["y"].max(), 1)  # for the outermost labels
    places = points.assign(x=points["x"] / (right - left + 2 * room), y=points["y"] / top)
    drawn = points[~(places * CELLS).round().duplicated()]

    colours = group_colours(result.groups, cohort)
    traces = [
        _trace(drawn[drawn["side"] == 0], "", NO_CATEGORY),
        _trace(drawn[drawn["side"] < 0], b, colours[b]),
        _trace(drawn[drawn["side"] > 0], a, colours[a]),
        *legend_keys({f"Higher in {group}": colours[group] for group in (b, a)}),
    ]
    labels = [
        {"x": points.at[gene, "x"], "y": points.at[gene, "y"], "text": escape(gene), "yanchor": "bottom"}
        | {"name": AUTOMATIC_LABEL}
        for gene in _with_room(places)
    ]
    layout = {
        "xaxis": {"title": {"text": "log2 fold change"}, "range": [left - room, right + room]},
        "yaxis": {"title": {"text": "−log10 p"}, "range": [0, top]},
        "annotations": labels,
    }
    caption = (
        f"{a} against {b} by {contrast_method(result.settings, cohort)}. Coloured genes have "
        f"adjusted p < {MAX_P_ADJ} and differ at least {2**MIN_LOG_FC}-fold."
    )
    return Chart(
        go.Figure(traces, layout),
        "Volcano plot",
        caption,
        table[["log_fc", "p", "p_adj"]].reset_index(),
        hint="Click a gene to plot it.",
        points=points,
    )


def _trace(points: pd.DataFrame, group: str, colour: str) -> go.Scatter:
    genes = points.index.to_numpy(object)
    return go.Scatter(
        x=points["x"].to_numpy(),
        y=points["y"].to_numpy(),
        mode="markers",
        marker={"color": colour, "size": 4.5},
        legendgroup=f"Higher in {group}",
        showlegend=False,
        text=np.array([escape(gene) for gene in genes], object),
        customdata=genes,
        meta={"sets": ["marker"]},
        hovertemplate="<b>%{text}</b><br>log2 fold change %{x:.2f}<br>−log10 p %{y:.1f}<extra></extra>",
    )


def _with_room(places: pd.DataFrame) -> list[str]:
    """The genes furthest out that have room above them for a label, clear of points and of other labels."""
    x, y = places["x"].to_numpy(), places["y"].to_numpy()
    kept: list[int] = []
    coloured = np.flatnonzero(places["side"])
    for at in coloured[np.argsort(-np.hypot(x, y)[coloured])][:LABEL_CANDIDATES]:
        across, above = np.abs(x - x[at]), y - y[at]
        covers_points = ((across < LABEL_WIDTH / 2) & (above > 0) & (above < LABEL_HEIGHT)).any()
        if (
            not covers_points
            and not ((across[kept] < LABEL_WIDTH) & (np.abs(above[kept]) < LABEL_HEIGHT)).any()
        ):
            kept.append(at)
    return places.index[kept[:MOST_LABELS]].tolist()
