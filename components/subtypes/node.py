"""One node: how its genes were narrowed down, which they are, and how they look."""

import pandas as pd
import plotly.graph_objects as go

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.markers.clustering import cluster_samples
from renalmap.analysis.subtypes.result import NodeSummary, SubtypesResult
from renalmap.analysis.subtypes.screening import (
    BEYOND_STUDY,
    INTEGRATIVE,
    INTEGRATIVE_EDGES,
    MOST_STUDY_SHARE,
    GenesLeft,
)
from renalmap.analysis.wording import listing
from renalmap.components.colouring import by_class, by_study
from renalmap.components.heatmap import heatmap_chart
from renalmap.components.outputs import Chart, Table
from renalmap.components.theme import ACCENT, FAINT, NO_CATEGORY, RULE, TITLE_ONLY


def gene_counts(result: SubtypesResult, node: NodeSummary) -> pd.DataFrame:
    size = len(node.genes)
    steps = {
        "Measured": GenesLeft(result.gene_count, result.gene_count),
        **node.steps,
        "Greedy pairs": GenesLeft(size, size),
    }
    return pd.DataFrame(
        {
            "node": node.split.name,
            "step": list(steps),
            "passed": pd.array([step.passed for step in steps.values()], "Int64"),
            "kept": [step.kept for step in steps.values()],
        }
    )


def steps_chart(result: SubtypesResult, node: NodeSummary) -> Chart:
    counts, settings = gene_counts(result, node), result.settings
    skipped = counts["passed"].isna()
    bars = go.Bar(
        x=counts["kept"],
        y=counts["step"],
        orientation="h",
        marker={"color": [FAINT if each else ACCENT for each in skipped]},
        text=[
            _step_text(passed, kept) for passed, kept in zip(counts["passed"], counts["kept"], strict=True)
        ],
        textposition="auto",
        textangle=0,
        constraintext="none",
        cliponaxis=False,
        hoverinfo="skip",
    )
    layout = {
        "xaxis": TITLE_ONLY | {"title": {"text": "Genes"}},
        "yaxis": {
            "type": "category",
            "autorange": "reversed",
            "ticks": "",
            "ticklabelstandoff": 6,
            "fixedrange": True,
        },
        "bargap": 0.3,
    }
    ranked = f"in {listing(node.studies, 4)}" if node.studies else "in any study with both sides"
    agreement = f"integrative correlation of {settings.min_integrative:g} or more; "
    beyond = f"at most {MOST_STUDY_SHARE:.0%} of the difference due to study; " * (BEYOND_STUDY in node.steps)
    caption = (
        f"Genes left after each step: {settings.filter_share:.0%} of a study's values at least "
        f"{settings.filter_fold:g}-fold from the median; {agreement * (node.steps[INTEGRATIVE].passed is not None)}"
        f"{beyond}rank-product p and pfp under {settings.max_pfp:g} {ranked}."
    )
    return Chart(go.Figure(bars, layout), f"Genes for {node.split.name}", caption, counts, 230)


def _step_text(passed: int, kept: int) -> str:
    if pd.isna(passed):
        return "skipped"
    return f"{kept:,}" if passed == kept else f"{passed:,} pass; best {kept:,} kept"


def integrative_chart(result: SubtypesResult, node: NodeSummary) -> Chart | str:
    passed, limit = node.steps[INTEGRATIVE].passed, result.settings.min_integrative
    if passed is None:
        return "No integrative correlation here: it needs two studies with both sides that share two classes."
    middles = (INTEGRATIVE_EDGES[:-1] + INTEGRATIVE_EDGES[1:]) / 2
    bars = go.Bar(
        x=middles,
        y=node.integrative_counts,
        marker={"color": [ACCENT if middle >= limit else NO_CATEGORY for middle in middles]},
        hovertemplate="%{y:,} genes<extra></extra>",
    )
    layout = {
        "xaxis": {"title": {"text": "Integrative correlation"}},
        "yaxis": {"title": {"text": "Genes"}},
        "bargap": 0.08,
        "shapes": [
            {
                "type": "line",
                "x0": limit,
                "x1": limit,
                "y0": 0,
                "y1": 1,
                "yref": "paper",
                "line": {"color": RULE, "dash": "dot"},
            }
        ],
    }
    caption = (
        f"How well each gene's correlations with the others agree between studies, at {node.split.name}. "
        f"{passed:,} of {node.integrative_counts.sum():,} reach {limit:g}."
    )
    data = pd.DataFrame({"integrative_correlation": middles.round(3), "genes": node.integrative_counts})
    return Chart(go.Figure(bars, layout), "Agreement between studies", caption, data, 200)


def node_heatmap(node: NodeSummary, cohort: Cohort) -> Chart:
    return heatmap_chart(
        pd.DataFrame(node.values, node.genes["gene"], node.samples.index),
        cluster_samples(node.values),
        [by_class(cohort), *[by_study(cohort)] * (node.samples["study"].nunique() > 1)],
        f"Signature of {node.split.name}",
        f"The {len(node.samples):,} samples of these classes. Their labels chose the genes, so clean groups "
        "here are no measure of accuracy.",
    )


def signature_table(node: NodeSummary) -> Table:
    return Table(
        node.genes[["gene", "higher_in", "log_fc", "pfp", "t", "pair"]],
        "Signature genes",
        f"In the order chosen. The fold change and t are for {node.split.name}.",
        headers={"log_fc": "log2 FC", "t": "t", "pfp": "pfp"},
    )
