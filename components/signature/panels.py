"""Each gene of a signature in the two groups, a validation cohort's batches, and DBU's purity by size."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.selection.quality import QualityResult
from renalmap.analysis.signature.clustering import ClusterValidation
from renalmap.analysis.signature.sizes import SizesResult
from renalmap.analysis.wording import count
from renalmap.components.captions import circularity, corrected_for_map
from renalmap.components.colouring import group_colours
from renalmap.components.data import projection_charts
from renalmap.components.outputs import Chart, Figures
from renalmap.components.theme import (
    ACCENT,
    FAINT,
    MUTED,
    WARNING,
    escape,
    legend_keys,
    shortened,
    translucent,
)

MOST_GENES, GENE_PIXELS, FRAME_PIXELS = 60, 20, 76
QUARTILES = {"min": 0, "q1": 0.25, "median": 0.5, "q3": 0.75, "max": 1}
GENE_PANELS = ("genes_first", "genes_second")


def expression_table(result: ClusterValidation) -> pd.DataFrame:
    """A row for each gene in each class."""
    by_class = result.clusters.values.T.groupby(result.clusters.samples["label"])
    columns = {name: by_class.quantile(at).unstack() for name, at in QUARTILES.items()}
    return pd.DataFrame({"n": by_class.count().unstack(), **columns}).rename_axis(["gene", "label"])


def gene_panels(result: ClusterValidation, cohort: Cohort) -> Figures:
    """Two of one height. Genes are sorted by the group that they should be higher in, so that a reversal shows."""
    if not result.pair:
        return {}
    genes = result.genes[result.genes.index.isin(result.clusters.values.index)].head(MOST_GENES)
    sides = genes["expected_higher_in"].where(genes["expected_higher_in"] != "", genes["higher_in"])
    sides = pd.concat([sides[sides == group] for group in (*result.pair, "")])
    middle = (len(sides) + 1) // 2
    halves = sides.iloc[:middle], sides.iloc[middle:]
    return {
        key: partial(_gene_panel, result, cohort, half) for key, half in zip(GENE_PANELS, halves, strict=True)
    }


def _gene_panel(result: ClusterValidation, cohort: Cohort, sides: pd.Series) -> Chart:
    values, labels = result.clusters.values.loc[sides.index], result.clusters.samples["label"]
    colours, traces = group_colours(result.pair, cohort), []
    for name, shift in zip(result.pair, (-0.2, 0.2), strict=True):
        traces += _boxes(values.loc[:, labels == name], shift, name, colours[name])
    layout = {
        "xaxis": {"title": {"text": "Expression (log2)"}},
        "yaxis": {
            "tickvals": list(range(len(values))),
            "ticktext": [escape(shortened(gene, 16)) for gene in values.index],
            "range": [len(values) - 0.5, -0.5],
            "ticks": "",
            "minor": {"tickvals": np.arange(0.5, len(values) - 1), "showgrid": True, "gridcolor": FAINT},
        },
    }
    sizes = " and ".join(f"{(labels == name).sum():,} {name}" for name in result.pair)
    caption = (
        f"Genes of {result.signature.name} in {sizes} samples of {result.cohort}"
        f"{corrected_for_map(result.map.settings.selection)}. Boxes are quartiles; whiskers reach the last sample "
        "within 1.5 box lengths, and dots are the samples beyond."
        + f" Only {MOST_GENES} genes are drawn." * (result.clusters.gene_count > MOST_GENES)
        + circularity(result.circular)
    )
    marked = sides[sides != ""].unique().tolist()
    return Chart(
        go.Figure([*traces, *legend_keys(colours, "square")], layout),
        f"Markers of {', then of '.join(marked)}" if marked else "Genes of no known direction",
        caption,
        values.T.assign(label=labels).reset_index(),
        height=FRAME_PIXELS + GENE_PIXELS * max(len(values), 4),
    )


def _boxes(values: pd.DataFrame, shift: float, name: str, colour: str) -> list[go.Box | go.Scatter]:
    """From quartiles, so that a large cohort's figure is no heavier than a small one's."""
    matrix = values.to_numpy()
    q1, median, q3 = np.quantile(matrix, [0.25, 0.5, 0.75], axis=1)
    within = np.abs(matrix - (q1 + q3)[:, None] / 2) <= 2 * (q3 - q1)[:, None]
    rows, columns = np.nonzero(~within)
    shared = {"name": escape(name), "legendgroup": name, "showlegend": False}
    boxes = go.Box(
        y=np.arange(len(matrix)) + shift,
        q1=q1,
        median=median,
        q3=q3,
        lowerfence=matrix.min(axis=1, where=within, initial=np.inf),
        upperfence=matrix.max(axis=1, where=within, initial=-np.inf),
        orientation="h",
        width=0.32,
        whiskerwidth=0,
        line={"color": colour, "width": 1.2},
        fillcolor=translucent(colour, 0.35),
        hoverinfo="skip",
        **shared,
    )
    beyond = go.Scatter(
        x=matrix[rows, columns],
        y=rows + shift,
        text=[escape(sample) for sample in values.columns[columns]],
        mode="markers",
        marker={"color": colour, "size": 3},
        hovertemplate="<b>%{text}</b><br>%{x:.2f}<extra></extra>",
        **shared,
    )
    return [boxes, beyond]


def batch_charts(result: QualityResult, cohort: Cohort) -> Figures:
    def named(draw: Callable[[], Any]) -> Chart:
        chart = draw()
        return replace(chart, caption=f"The validation cohort, {cohort.name}. {chart.caption}")

    return {key: partial(named, draw) for key, draw in projection_charts(result, cohort, "PCA").items()}


def sizes_chart(result: SizesResult, cohort: Cohort) -> Chart:
    curve, sizes = result.curve, result.curve.index.to_numpy()
    purity = go.Scatter(
        x=sizes,
        y=curve["purity"].to_numpy(),
        error_y={
            "array": (curve["high"] - curve["purity"]).to_numpy(),
            "arrayminus": (curve["purity"] - curve["low"]).to_numpy(),
            "color": translucent(ACCENT, 0.5),
            "thickness": 1,
            "width": 0,
        },
        mode="lines+markers",
        line={"color": ACCENT, "width": 2},
        marker={"color": [WARNING if size == result.size else ACCENT for size in sizes], "size": 7},
    )
    shuffled = go.Scatter(
        x=sizes,
        y=curve["shuffled_purity"].to_numpy(),
        mode="lines" if len(sizes) > 1 else "markers",
        line={"color": MUTED, "width": 1, "dash": "dash"},
    )
    label = {"x": sizes[-1], "xanchor": "right", "y": curve["shuffled_purity"].iloc[-1], "yanchor": "top"}
    lowest = curve[["low", "shuffled_purity"]].min(axis=None)
    layout = {
        "xaxis": {"title": {"text": "Signature size"}, "range": [0, 1.04 * max(sizes[-1], 5)]},
        "yaxis": {
            "title": {"text": "Held-out purity"},
            "tickformat": ".0%",
            "range": [max(lowest - 0.07, -0.02), 1.02],
        },
        "annotations": [label | {"text": "shuffled labels", "font": {"color": MUTED}}],
        "showlegend": False,
    }
    figure = go.Figure([purity, shuffled], layout)
    figure.update_traces(hovertemplate="%{x} genes: %{y:.1%}<extra></extra>")
    caption = (
        f"{' against '.join(result.groups)} in {cohort.name}. The funnel chooses genes in each half of the samples, "
        f"DBU ({count(result.iterations, 'iteration')}) groups all samples on them, and the other half is scored. "
        "Purity is the share in a group whose commoner class is their own. Bars are Wilson's 95% intervals, and "
        "the red dot is the size chosen."
    )
    return Chart(figure, "DBU's purity by size", caption, curve.reset_index())
