"""The consensus CDF and PAC for each number of groups."""

import plotly.graph_objects as go

from renalmap.analysis.consensus.cuts import CutsResult
from renalmap.analysis.consensus.voting import UNDECIDED
from renalmap.components.captions import umap_method
from renalmap.components.outputs import Chart
from renalmap.components.theme import ACCENT, FAINT, MUTED, WARNING, legend_keys, legend_title

HEIGHT = 300
# From Paul Tol's discrete rainbow, which has an order.
RAINBOW = (
    "#882E72",
    "#1965B0",
    "#5289C7",
    "#7BAFDE",
    "#4EB265",
    "#90C987",
    "#F6C141",
    "#F1932D",
    "#E8601C",
    "#DC050C",
    "#72190E",
)


def cuts_method(result: CutsResult) -> str:
    return (
        f"Each of {result.maps} maps of {umap_method(result.settings.umap)} was cut by average linkage into each "
        "number of clusters."
    )


def cdf_chart(result: CutsResult) -> Chart:
    colours = dict(zip(map(str, result.table["groups"]), RAINBOW, strict=False))
    curves = [
        go.Scatter(
            x=curve["consensus"].to_numpy(),
            y=curve["cdf"].to_numpy(),
            mode="lines",
            line={"color": colours[str(groups)], "shape": "hv", "width": 1.6},
            legendgroup=str(groups),
            showlegend=False,
            hovertemplate=f"{groups} groups<extra></extra>",
        )
        for groups, curve in result.cdf.groupby("groups")
    ]
    band = {"type": "rect", "x0": UNDECIDED[0], "x1": UNDECIDED[1], "yref": "paper", "y0": 0, "y1": 1}
    layout = {
        "xaxis": {"title": {"text": "Share of maps with a pair in one cluster"}, "range": [-0.01, 1.01]},
        "yaxis": {"title": {"text": "Share of pairs (CDF)"}, "range": [0, 1.02]},
        "shapes": [band | {"fillcolor": FAINT, "opacity": 0.5, "line": {"width": 0}, "layer": "below"}],
        "legend": legend_title("Number of groups"),
    }
    caption = (
        f"A curve for each number of groups, into which {result.maps} single maps were cut. If the maps agree, it "
        "is flat across the shaded band."
    )
    figure = go.Figure([*curves, *legend_keys(colours)], layout)
    return Chart(figure, "Consensus CDF", caption, result.cdf, HEIGHT, method=cuts_method(result))


def pac_chart(result: CutsResult, asked: int | str) -> Chart:
    table, used = result.table, result.found if asked == "auto" else asked
    series = {"pac": ("PAC", ACCENT, "y"), "delta_area": ("Gain in area under the CDF", MUTED, "y2")}
    lines = [
        go.Scatter(
            x=table["groups"].to_numpy(),
            y=table[column].to_numpy(),
            yaxis=axis,
            mode="lines+markers",
            line={"color": colour, "width": 1.6},
            marker={"size": 8},
            cliponaxis=False,
            customdata=table["groups"].tolist(),
            meta={"sets": ["group_count"]},
            showlegend=False,
            hovertemplate=f"%{{x}} groups: {name} %{{y:.3f}}<br>Click to use<extra></extra>",
        )
        for column, (name, colour, axis) in series.items()
    ]
    mark = {"type": "line", "x0": used, "x1": used, "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    layout = {
        "xaxis": {"title": {"text": "Number of groups"}, "dtick": 1, "anchor": "y2", "fixedrange": True},
        "yaxis": {"title": {"text": "PAC"}, "rangemode": "tozero", "domain": [0.4, 1], "fixedrange": True},
        "yaxis2": {
            "title": {"text": "Δ area"},
            "rangemode": "tozero",
            "domain": [0, 0.32],
            "fixedrange": True,
        },
        "shapes": [mark | {"line": {"color": WARNING, "dash": "dash", "width": 1.3}}]
        * (used in set(table["groups"])),
    }
    caption = (
        "The share of pairs in one cluster in 10% to 90% of maps (PAC), and the relative gain in area under the CDF. "
        "Look for a dip in PAC: it also falls steadily as groups get smaller. The dashed line is the number in use."
    )
    return Chart(
        go.Figure(lines, layout),
        "PAC by number of groups",
        caption,
        table,
        HEIGHT,
        method=cuts_method(result),
        hint="Click a point to cut there.",
    )
