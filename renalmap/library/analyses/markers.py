"""Every gene between two groups."""

from functools import partial

from renalmap.analysis.inputs import Inputs
from renalmap.analysis.markers.clustering import FEWEST
from renalmap.analysis.markers.table import (
    GeneResult,
    HeatmapResult,
    MarkersResult,
    run_gene,
    run_heatmap,
    run_markers,
)
from renalmap.analysis.wording import listing
from renalmap.analysis.work import Work
from renalmap.components.colouring import tracks
from renalmap.components.markers.contrast import (
    agreement_sentence,
    contrast_method,
    key_figures,
    marker_heatmap,
    marker_listing,
    volcano_chart,
)
from renalmap.components.markers.gene import dot_chart, percentile_table, roc_chart
from renalmap.components.outputs import Outputs, figure_lines, flagged, joined
from renalmap.library.options import MarkersOptions
from renalmap.library.steps import Step


def _every_gene(result: MarkersResult, inputs: Inputs, options: MarkersOptions) -> Outputs[MarkersResult]:
    headline = key_figures(result)
    return Outputs(
        result,
        result.caveats,
        result.settings.flat(),
        headline[:1],
        headline[1:],
        lines=[
            f"{' against '.join(result.groups)} by {contrast_method(result.settings, inputs.cohort)}:",
            *figure_lines(headline),
            f"Largest t: {listing(result.table.index[:8])}.",
        ],
        tables={"markers": flagged(result.table.reset_index(), result.circular)},
        figures={"volcano": partial(volcano_chart, result, inputs.cohort)},
        listings={"markers": partial(marker_listing, result)},
        contrast=result.groups,
    )


def _one_gene(result: GeneResult, inputs: Inputs, options: MarkersOptions) -> Outputs[GeneResult]:
    return Outputs(
        result,
        result.caveats,
        figures={"gene": partial(dot_chart, result, inputs.cohort), "roc": partial(roc_chart, result)},
        listings={"percentiles": partial(percentile_table, result)},
        contrast=result.groups,
    )


def _clusters(result: HeatmapResult, inputs: Inputs, options: MarkersOptions) -> Outputs[HeatmapResult]:
    return Outputs(
        result,
        lines=[agreement_sentence(result.clusters, circular=result.circular)],
        tables={"clusters": result.clusters.samples.reset_index()},
        figures={"heatmap": partial(marker_heatmap, result, inputs.cohort, tracks(inputs, options.tracks))},
        summary={
            "clustering_agreement": None if result.circular else result.clusters.agreement,
            "clustering_is_circular": result.circular,
        },
        contrast=result.groups,
    )


EVERY_GENE = Step(
    MarkersOptions, run_markers, lambda options: options.gene.contrast, _every_gene, on_disk=False
)
ONE_GENE = Step(MarkersOptions, run_gene, lambda options: options.gene, _one_gene, on_disk=False)
CLUSTERS = Step(MarkersOptions, run_heatmap, lambda options: options.heatmap, _clusters)


def outputs(inputs: Inputs, options: MarkersOptions, work: Work) -> Outputs[None]:
    markers, gene = EVERY_GENE(inputs, options, work), ONE_GENE(inputs, options, work)
    if len(markers.result.table) < FEWEST:
        return joined(markers, gene)
    return joined(markers, gene, CLUSTERS(inputs, options, work))
