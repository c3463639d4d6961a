"""The pathways that differ between two groups."""

from functools import partial

from renalmap.analysis.inputs import Inputs
from renalmap.analysis.pathways.enrichment import (
    COLUMNS,
    EnrichmentResult,
    SideBySideResult,
    run_enrichment,
    run_side_by_side,
)
from renalmap.analysis.pathways.over_representation import OverRepresentationResult, run_over_representation
from renalmap.analysis.work import Work
from renalmap.components.outputs import Chart, Outputs, flagged, joined
from renalmap.components.pathways.dots import nes_chart, over_representation_chart, side_by_side_chart
from renalmap.components.pathways.network import network_chart
from renalmap.components.pathways.running_score import running_score_chart
from renalmap.components.pathways.tables import (
    enrichment_table,
    gsea_method,
    headline,
    over_representation_table,
)
from renalmap.library.options import PathwaysOptions
from renalmap.library.steps import Step

LISTED = 8


def _enrichment(
    result: EnrichmentResult, inputs: Inputs, options: PathwaysOptions
) -> Outputs[EnrichmentResult]:
    cohort, passed = inputs.cohort, result.significant().head(LISTED)

    def running_score() -> Chart | str:
        if not options.pathway and passed.empty:  # the best of many curves looks convincing even in noise
            return "No set passes. Choose one to see its running score all the same."
        return running_score_chart(result, cohort, options.pathway)

    return Outputs(
        result,
        result.caveats,
        result.settings.flat(),
        [headline(result)],
        lines=[
            " ".join(headline(result)),
            f"{gsea_method(result.settings)}.",
            *([] if passed.empty else [f"{'NES':>7}  {'p_adj':>8}  pathway"]),
            *(f"{row.nes:+7.2f}  {row.p_adj:8.2g}  {row.Index}" for row in passed.itertuples()),
        ],
        tables={"pathways": flagged(result.table[COLUMNS].reset_index(), result.descriptive)},
        figures={
            "nes": partial(nes_chart, result, cohort),
            "running_score": running_score,
            "network": partial(network_chart, result, cohort, options.min_overlap),
        },
        listings={"pathways": partial(enrichment_table, result)},
        contrast=result.groups,
    )


def _gene_list(
    result: OverRepresentationResult, inputs: Inputs, options: PathwaysOptions
) -> Outputs[OverRepresentationResult]:
    return Outputs(
        result,
        result.caveats,
        tables={"over_representation": flagged(result.table, result.descriptive)},
        figures={"over_representation": partial(over_representation_chart, result, inputs.cohort)},
        listings={"lists": partial(over_representation_table, result)},
        contrast=result.groups,
    )


def _both(result: SideBySideResult, inputs: Inputs, options: PathwaysOptions) -> Outputs[SideBySideResult]:
    return Outputs(
        result,
        result.caveats,
        {"second_groups": result.settings.second_groups},
        tables={"side_by_side": flagged(result.table.reset_index(), result.descriptive)},
        figures={"side_by_side": partial(side_by_side_chart, result)},
        contrast=[" and ".join(" vs ".join(pair) for pair in result.contrasts)],
    )


ENRICHMENT = Step(PathwaysOptions, run_enrichment, lambda options: options.both.enrichment, _enrichment)
GENE_LIST = Step(PathwaysOptions, run_over_representation, lambda options: options.listed, _gene_list)
SIDE_BY_SIDE = Step(PathwaysOptions, run_side_by_side, lambda options: options.both, _both)


def outputs(inputs: Inputs, options: PathwaysOptions, work: Work) -> Outputs[None]:
    first = ENRICHMENT(inputs, options, work), GENE_LIST(inputs, options, work)
    second = [SIDE_BY_SIDE(inputs, options, work)] if options.both.second_groups else []
    return joined(*first, *second)
