"""What the report says about pathways."""

from dataclasses import replace

from analysis.cohort.model import Cohort
from analysis.errors import UserError
from analysis.pathways.enrichment import SIGNIFICANT, EnrichmentResult
from analysis.pathways.settings import EnrichmentSettings
from analysis.pathways.side_by_side import SideBySideResult
from components.chart import Chart
from components.pathways.charts import pathway_charts
from components.pathways.dots import side_by_side_chart
from components.pathways.labels import DESCRIPTIVE, collection, gsea_method, headline, p_meaning, plain_name
from components.pathways.tables import enrichment_table
from components.report.document import Excerpt, Figure, Finding
from components.table import Table

STRONGEST_SETS = 12


def enrichment(result: EnrichmentResult, cohort: Cohort) -> Finding:
    charts = pathway_charts(result, cohort)
    return Finding(
        " ".join(headline(result)) + _strongest(result),
        [
            Figure("pathways", "Gene set enrichment", [[charts["nes"]], [charts["running_score"]]]),
            Figure("network", "Pathways that share genes", [[charts["network"]]]),
            Excerpt("pathways", replace(enrichment_table(result), hidden=("leading_edge",)), STRONGEST_SETS),
        ],
        result.caveats,
        method=f"Preranked {gsea_method(result.settings)}. Scores were normalised by {result.settings.permutations:,} "
        f"random sets. {_test_method(result.settings)}",
    )


def _test_method(settings: EnrichmentSettings) -> str:
    if settings.null == "genes":
        return (
            "Each p compares a set with random sets of genes, small ones by adaptive multilevel splitting. All "
            "were adjusted by Benjamini and Hochberg's method."
        )
    return (
        "Each p tests the samples, by the rotation test of a set's mean (as limma's fry) with the study terms and "
        "covariates of the gene-wise model. All were adjusted by Benjamini and Hochberg's method, a set whose "
        "mean and NES disagree in sign counting as p = 1."
    )


def _strongest(result: EnrichmentResult) -> str:
    significant = result.significant()
    if significant.empty:
        return ""
    higher_in = result.groups[int(significant["nes"].iloc[0] < 0)]
    return f" The strongest is {plain_name(significant.index[0])}, higher in {higher_in}."


def both(result: SideBySideResult) -> Finding:
    chart = side_by_side_chart(result)
    if not isinstance(chart, Chart):
        raise UserError(chart)
    first, second = ("{} against {}".format(*groups) for groups in result.contrasts)
    differ = result.table[["p_adj_1", "p_adj_2"]] < SIGNIFICANT
    headers = {
        f"{column}_{number}": f"{heading}, {contrast}"
        for number, contrast in enumerate((first, second), 1)
        for column, heading in (("nes", "NES"), ("p_adj", "Adjusted p"))
    }
    table = Table(
        result.table[["size", *headers]].reset_index(),
        "Pathways of two contrasts",
        f"Strongest for {first} first. {p_meaning(result.settings, result.descriptive)}",
        headers,
        wide=("pathway",),
    )
    counts = (
        f"Of {len(differ):,} {collection(result.settings)} sets, {differ['p_adj_1'].sum():,} pass for {first}, "
        f"{differ['p_adj_2'].sum():,} for {second}, and {differ.all(axis=1).sum():,} for both. "
        f"{p_meaning(result.settings, result.descriptive)}"
    )
    return Finding(
        f"{first} is shown beside {second}. {DESCRIPTIVE}" if result.descriptive else counts,
        [Figure("two-contrasts", chart.title, [[chart]]), Excerpt("two-contrasts", table, STRONGEST_SETS)],
        result.caveats,
        method=f"{gsea_method(result.settings)} was run for {first} and for {second}, each adjusted by itself. "
        f"{_test_method(result.settings)}",
        is_main=False,
    )
