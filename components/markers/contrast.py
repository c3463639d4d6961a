"""Two groups side by side: their colours, the marker table, the volcano and the clustered samples."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from renalmap.analysis.arrays import Mask
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.genes.table import gene_table
from renalmap.analysis.markers.clustering import Clusters
from renalmap.analysis.markers.settings import ContrastSettings
from renalmap.analysis.markers.table import HeatmapResult, MarkersResult
from renalmap.analysis.wording import count, listing
from renalmap.components.captions import corrected
from renalmap.components.colouring import Colouring, by_study, group_colours
from renalmap.components.heatmap import heatmap_chart
from renalmap.components.markers.gene import SCORES
from renalmap.components.outputs import AUTOMATIC_LABEL, Chart, Table
from renalmap.components.theme import (
    INK,
    MUTED,
    NO_CATEGORY,
    RULE,
    category_colours,
    escape,
    legend_keys,
)

MAX_P_ADJ, MIN_LOG_FC = 0.05, 1
CELLS = 130  # along each axis; one point to a cell looks the same and stays a light vector figure
MOST_LABELS, LABEL_CANDIDATES = 8, 200
LABEL_WIDTH, LABEL_HEIGHT = 0.26, 0.1  # as shares of the plot

GOOD_AUC = 0.9
SHOWN = ["higher_in", "log_fc", "t", "p_adj", "auc", "cutpoint", *SCORES]
HEADERS = {"log_fc": "log₂ FC", "t": "t", "p_adj": "Adjusted p", "auc": "AUC", "cutpoint": "Cut"}


def contrast_method(settings: ContrastSettings, cohort: Cohort) -> str:
    several_studies = len(cohort.studies) > 1 and len(settings.selection.studies) != 1
    terms = ["study"] * (several_studies and settings.selection.correction == "auto") + list(
        settings.covariates
    )
    trend = " with a variance trend" if settings.trend == "on" else ""
    allowing = f", allowing for {listing(terms)}" if terms else ""
    return f"moderated t-test{trend}{corrected(settings.selection) if several_studies else ''}{allowing}"


# The volcano plot. A click on a gene opens it.


def threshold(result: MarkersResult) -> str:
    return f"adjusted p < {MAX_P_ADJ}" + " (descriptive)" * result.circular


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
        | {"name": AUTOMATIC_LABEL, "yshift": 2}
        for gene in _with_room(places)
    ]
    layout = {
        "xaxis": {"title": {"text": "log2 fold change"}, "range": [left - room, right + room]},
        "yaxis": {"title": {"text": "−log10 p"}, "range": [0, top]},
        "annotations": labels,
    }
    caption = (
        f"{a} against {b} by {contrast_method(result.settings, cohort)}. Coloured genes have "
        f"{threshold(result)} and differ at least {2**MIN_LOG_FC}-fold."
    )
    return Chart(
        go.Figure(traces, layout),
        "Volcano plot",
        caption,
        table[["log_fc", "p", "p_adj"]].reset_index(),
        hint="Click a gene to plot it.",
        points=points.assign(legendgroup=points["side"].map({1: f"Higher in {a}", -1: f"Higher in {b}"})),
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


def key_figures(result: MarkersResult) -> list[tuple[str, str]]:
    """The number to quote, and then two stricter ones."""
    table, strong = result.table, stands_out(result.table)
    groups = " and ".join(
        f"{size:,} {group}" for group, size in zip(result.groups, result.sizes, strict=True)
    )
    return [
        (
            f"{(table['p_adj'] < MAX_P_ADJ).sum():,} of {count(len(table), 'gene')}",
            f"differ between {groups} at {threshold(result)}",
        ),
        (f"{strong.sum():,}", f"also differ {2**MIN_LOG_FC}-fold or more"),
        (f"{(strong & (table['auc'] >= GOOD_AUC)).sum():,}", f"also have AUC ≥ {GOOD_AUC}"),
    ]


def marker_listing(result: MarkersResult) -> Table:
    a, b = result.groups
    return Table(
        result.table[SHOWN].assign(other_names=_other_names(result.table.index)).reset_index(),
        "Every gene",
        f"Fold change is {a} over {b}, and sensitivity is for {a}. The higher group goes by the AUC. Cuts are "
        "scored on the samples that chose them.",
        headers=HEADERS,
        percent=SCORES,
        hidden=("other_names",),
        click_sets={"marker": "gene"},
        hint="Click a row to plot it. The search knows former names too.",
    ).descriptive(result.circular)


def _other_names(genes: pd.Index) -> pd.Series:
    known = gene_table().reindex(genes, fill_value="")
    return (known["former"] + "|" + known["aliases"]).str.strip("|")


def agreement_sentence(clusters: Clusters, *, circular: bool = False) -> str:
    found = f"Hierarchical clustering into {count(clusters.samples['cluster'].nunique(), 'group')}"
    if len(set(clusters.samples["label"]) - {""}) < 2:
        return f"{found} has no two classes to agree with."
    if circular:
        return f"{found} is circular, and not scored: these samples chose the genes or the groups."
    if clusters.agreement is None:
        return f"{found} is not scored: class follows study, and study alone would agree as well."
    score = f"{clusters.agreement.correct:,} of {clusters.agreement.labelled:,} samples"
    return f"{found} agrees with the labels for {score}."


def clusters_chart(
    clusters: Clusters,
    labels: Colouring,
    cohort: Cohort,
    title: str,
    tracks: Sequence[Colouring],
    *,
    circular: bool,
) -> Chart:
    samples = clusters.samples
    # Greys, so that a cluster is never taken for a class.
    greys = category_colours(sorted(set(samples["cluster"])), (INK, NO_CATEGORY, MUTED, RULE))
    bars = [Colouring("cluster", samples["cluster"], greys), labels]
    if samples["study"].nunique() > 1:
        bars.append(by_study(cohort))
    caption = agreement_sentence(clusters, circular=circular)
    if len(clusters.values) < clusters.gene_count:
        caption += (
            f" The {len(clusters.values)} most variable of its {clusters.gene_count:,} genes are shown."
        )
    return heatmap_chart(clusters.values, clusters.tree, [*bars, *tracks], title, caption)


def marker_heatmap(result: HeatmapResult, cohort: Cohort, tracks: Sequence[Colouring] = ()) -> Chart:
    clusters = result.clusters
    groups = Colouring("group", clusters.samples["label"], group_colours(result.groups, cohort))
    genes = f"genes of {result.gene_set}" if result.gene_set else "strongest markers"
    title = f"Samples clustered on the {clusters.gene_count:,} {genes}"
    return clusters_chart(clusters, groups, cohort, title, tracks, circular=result.circular)
