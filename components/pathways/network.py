"""The network of pathways. Each theme has a cell of its own, so that no two names overlap."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.pathways.enrichment import SIGNIFICANT, EnrichmentResult, pathway_network
from renalmap.components.colouring import group_colours
from renalmap.components.outputs import Chart
from renalmap.components.pathways.tables import OPENS_PATHWAY, gsea_method, hover_texts, p_meaning, plain_name
from renalmap.components.theme import FAINT, RULE, legend_keys, wrapped

COLUMNS, ROW_PIXELS, RINGLESS_ROW_PIXELS = 3, 170, 100
RING = np.array([0.29, 0.24])  # its radii, as shares of a cell's width and height


def network_chart(result: EnrichmentResult, cohort: Cohort, min_overlap: float) -> Chart | str:
    if result.provisional:
        return "The network follows when the p-values are refined."
    if result.significant().empty:
        return f"No pathway reaches adjusted p < {SIGNIFICANT}, so there is no network."
    network, colours = pathway_network(result, min_overlap), group_colours(result.groups, cohort)
    nodes = _placed(network.nodes)
    starts, ends = nodes.loc[network.links["first"]], nodes.loc[network.links["second"]]
    within = starts["theme"].to_numpy() == ends["theme"].to_numpy()
    traces = [
        _links(starts[~within], ends[~within], FAINT),
        _links(starts[within], ends[within], RULE),
        *(
            _nodes(nodes[nodes["nes"] * sign > 0], group, colours[group])
            for group, sign in zip(result.groups, (1, -1), strict=True)
        ),
        *legend_keys({f"Higher in {group}": colour for group, colour in colours.items()}),
    ]
    rows = round(nodes["y"].max()) + 1
    layout = {
        "xaxis": {"visible": False, "range": [-0.5, COLUMNS - 0.5]},
        "yaxis": {"visible": False, "range": [rows - 0.38, -0.34]},
        "annotations": [_label(name, theme) for name, theme in nodes.groupby("theme")],
    }
    caption = (
        f"{len(nodes)} of the {len(result.significant()):,} pathways with adjusted p < {SIGNIFICANT}. A line "
        f"joins two that share at least {min_overlap:.0%} of the smaller leading edge. Each theme is named after "
        "its strongest pathway, in the middle. Larger dots are larger sets. "
        f"{p_meaning(result.settings, result.descriptive)}"
    )
    data = nodes[["theme", "size", "nes", "p_adj", "x", "y"]].reset_index()
    return Chart(
        go.Figure(traces, layout),
        "Pathways that share genes",
        caption,
        data,
        rows * (RINGLESS_ROW_PIXELS if nodes["theme"].is_unique else ROW_PIXELS) + 50,
        method=f"{gsea_method(result.settings)}.",
    )


def _placed(nodes: pd.DataFrame) -> pd.DataFrame:
    """Leaders fill the cells, those higher in the first group first; the others stand in a ring around them."""
    themes = nodes.groupby("theme")
    leaders = nodes.loc[nodes["theme"].unique()].sort_values(
        "nes", key=np.sign, ascending=False, kind="stable"
    )
    row, column = np.divmod(leaders.index.get_indexer(nodes["theme"]), COLUMNS)
    place = themes.cumcount().to_numpy()
    angle = 2 * np.pi * place / themes["size"].transform("size").sub(1).clip(lower=1).to_numpy() - 0.5
    x, y = [column, row] + (place > 0) * RING[:, None] * [np.cos(angle), np.sin(angle)]
    return nodes.assign(x=x, y=y)


def _links(starts: pd.DataFrame, ends: pd.DataFrame, colour: str) -> go.Scatter:
    gaps = np.full(len(starts), np.nan)
    x, y = (np.column_stack([starts[axis], ends[axis], gaps]).ravel() for axis in "xy")
    return go.Scatter(
        x=x, y=y, mode="lines", line={"color": colour, "width": 0.8}, hoverinfo="skip", showlegend=False
    )


def _nodes(nodes: pd.DataFrame, group: str, colour: str) -> go.Scatter:
    sizes = (7 + np.sqrt(nodes["size"].to_numpy()) * 0.7).clip(max=22)
    return go.Scatter(
        x=nodes["x"],
        y=nodes["y"],
        mode="markers",
        legendgroup=f"Higher in {group}",
        marker={"size": sizes, "color": colour, "opacity": 1, "line": {"color": "white", "width": 1}},
        hovertext=hover_texts(nodes),
        hoverinfo="text",
        customdata=nodes.index.tolist(),
        meta=OPENS_PATHWAY,
        showlegend=False,
    )


def _label(name: str, theme: pd.DataFrame) -> dict[str, object]:
    return {
        "x": theme["x"][name],
        "y": theme["y"].max(),
        "yanchor": "top",
        "yshift": -9,
        "text": wrapped(plain_name(name), 21, lines=4),
        "bgcolor": "rgba(255,255,255,0.8)",
    }
