"""Clustered samples as a heatmap, with how far the clusters agree with the labels."""

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.markers.clustering import Clusters
from renalmap.analysis.markers.views import HeatmapResult
from renalmap.analysis.wording import count
from renalmap.components.chart import Chart
from renalmap.components.colouring import Colouring, by_study
from renalmap.components.heatmap import heatmap_chart
from renalmap.components.markers.groups import group_colours
from renalmap.components.theme import INK, MUTED, NO_CATEGORY, RULE, category_colours


def agreement_sentence(clusters: Clusters, *, circular: bool = False) -> str:
    found = f"Hierarchical clustering into {count(clusters.samples['cluster'].nunique(), 'group')}"
    if len(set(clusters.samples["label"]) - {""}) < 2:
        return f"{found} has no two classes to agree with."
    if clusters.agreement is None:
        return f"{found} is not scored: class follows study, and study alone would agree as well."
    score = f"{clusters.agreement.correct:,} of {clusters.agreement.labelled:,} samples"
    mark = " (circular: labels and genes are not independent)" if circular else ""
    return f"{found} agrees with the labels for {score}{mark}."


def clusters_chart(
    clusters: Clusters, labels: Colouring, cohort: Cohort, title: str, *, circular: bool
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
    return heatmap_chart(clusters.values, clusters.tree, bars, title, caption)


def marker_heatmap(result: HeatmapResult, cohort: Cohort) -> Chart:
    clusters = result.clusters
    groups = Colouring("group", clusters.samples["label"], group_colours(result.groups, cohort))
    genes = f"genes of {result.gene_set}" if result.gene_set else "strongest markers"
    title = f"Samples clustered on the {clusters.gene_count:,} {genes}"
    return clusters_chart(clusters, groups, cohort, title, circular=result.circular)
