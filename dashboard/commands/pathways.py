"""`renalmap pathways`"""

from typing import Annotated

from analysis.inputs import Inputs
from analysis.pathways.enrichment import COLUMNS, EnrichmentResult, run_enrichment
from analysis.pathways.gene_sets import KEGG
from analysis.pathways.kegg import TERMS
from analysis.pathways.over_representation import run_over_representation
from analysis.pathways.settings import EnrichmentSettings, GeneListSettings, SideBySideSettings
from analysis.pathways.side_by_side import run_side_by_side
from analysis.settings import narrowed
from analysis.work import Work
from components.chart import Chart
from components.pathways.charts import pathway_charts
from components.pathways.dots import over_representation_chart, side_by_side_chart
from components.pathways.labels import gsea_method, headline
from components.pathways.views import PathwayViews
from dashboard.commands.options import FLAT, CohortName, Computing, Output
from dashboard.commands.running import run_command
from dashboard.commands.terminal import say, terminal_work
from dashboard.output.outputs import Outputs
from dashboard.request import Request
from dashboard.store.gene_sets import ensure_kegg

LISTED = 8


class PathwayOptions(PathwayViews, SideBySideSettings, GeneListSettings):
    pass


def pathways(
    cohort: CohortName,
    /,
    *,
    output: Output,
    settings: Annotated[PathwayOptions, FLAT] = PathwayOptions(),
    computing: Computing = Computing(),
) -> None:
    """Find the pathways that differ between two groups. Writes pathways.tsv and over_representation.tsv."""
    if settings.gene_sets.casefold() == KEGG:
        say([TERMS])
        with terminal_work(computing) as work:
            ensure_kegg(work)
    run_command("pathways", produce, cohort, settings, output, computing)


def produce(inputs: Inputs, settings: PathwayOptions, work: Work) -> Outputs:
    result = Request(run_enrichment, inputs, narrowed(settings, EnrichmentSettings)).run(work)
    listed = run_over_representation(inputs, settings, work)
    both = run_side_by_side(inputs, settings, work) if settings.second_groups else None
    tables = {"pathways": result.table[COLUMNS].reset_index(), "over_representation": listed.table}
    if both:
        tables["side_by_side"] = both.table.reset_index()

    def charts() -> dict[str, Chart | str]:
        drawn = pathway_charts(result, inputs.cohort, settings)
        drawn["over_representation"] = over_representation_chart(listed, inputs.cohort)
        return drawn | ({"side_by_side": side_by_side_chart(both)} if both else {})

    caveats = dict.fromkeys(result.caveats + listed.caveats + (both.caveats if both else ()))
    resolved = (both.settings if both else settings).model_copy(update=dict(result.settings))
    return Outputs(resolved, list(caveats), _summary(result), tables, charts)


def _summary(result: EnrichmentResult) -> list[str]:
    rows = result.significant().head(LISTED)
    return [
        " ".join(headline(result)),
        f"{gsea_method(result.settings)}.",
        *([] if rows.empty else [f"{'NES':>7}  {'p_adj':>8}  pathway"]),
        *(f"{row.nes:+7.2f}  {row.p_adj:8.2g}  {row.Index}" for row in rows.itertuples()),
    ]
