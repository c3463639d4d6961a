"""The studies before any tree: where they lie, and how each clusters by itself."""

import plotly.graph_objects as go

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.subtypes.result import StudyClustering, SubtypesResult
from renalmap.components.chart import Chart
from renalmap.components.colouring import Colouring, by_class
from renalmap.components.dendrogram import dendrogram_figure
from renalmap.components.scatter import plane_layout, sample_traces


def mds_chart(result: SubtypesResult, colouring: Colouring) -> Chart:
    return Chart(
        go.Figure(sample_traces(result.mds, colouring), plane_layout("MDS 1", "MDS 2")),
        f"Samples by {colouring.name}",
        f"Classical scaling of the correlation between {len(result.mds):,} samples, with no batch correction.",
        result.mds.reset_index(),
        300,
    )


def study_dendrogram(result: SubtypesResult, clustering: StudyClustering, cohort: Cohort) -> Chart:
    drawn, total = len(clustering.samples), (result.samples["study"] == clustering.study).sum()
    samples = f"{total:,}" if drawn == total else f"{drawn:,} of {total:,}"
    return Chart(
        dendrogram_figure(clustering.linkage, clustering.samples.index, [by_class(cohort)]),
        f"Clustering of {clustering.study}",
        f"{samples} samples on {clustering.gene_count:,} genes, by correlation with average linkage. "
        "Labels only colour the bar.",
        clustering.samples.reset_index(),
        240,
    )
