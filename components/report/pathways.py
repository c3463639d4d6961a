"""What the report says about pathways."""

from dataclasses import replace

from renalmap.analysis.errors import UserError
from renalmap.analysis.pathways.enrichment import SIGNIFICANT, EnrichmentResult, SideBySideResult
from renalmap.analysis.pathways.over_representation import OverRepresentationResult
from renalmap.analysis.pathways.settings import EnrichmentSettings
from renalmap.analysis.wording import count, listing
from renalmap.components.outputs import Chart, Outputs, Table
from renalmap.components.pathways.tables import (
    DESCRIPTIVE,
    STATISTICS,
    collection,
    list_method,
    p_meaning,
    plain_name,
)
from renalmap.components.report.document import Excerpt, Figure, Finding

STRONGEST_SETS = 12
RELEASES = {"reactome": " (January 2025)", "hallmark": " (MSigDB 7.5.1)"}  # as bundled


def enrichment(shown: Outputs[EnrichmentResult]) -> Finding:
    result, table = shown.result, shown.listing("pathways")
    assert isinstance(table, Table)
    return Finding(
        " ".join(shown.headline[0]) + _strongest(result),
        [
            Figure(
                "pathways", "Gene set enrichment", [[shown.figure("nes")], [shown.figure("running_score")]]
            ),
            Figure("network", "Pathways that share genes", [[shown.figure("network")]]),
            Excerpt("pathways", replace(table, hidden=("leading_edge",)), STRONGEST_SETS),
        ],
        result.caveats,
        method=_method(result.settings),
    )


def _method(settings: EnrichmentSettings) -> str:
    sets = settings.sets
    enrichment = (
        f"Pathways were ranked by preranked gene set enrichment analysis (GSEA) of the {collection(sets)} sets"
        f"{RELEASES.get(sets.gene_sets.casefold(), '')} with {sets.min_set_size} to {sets.max_set_size} measured "
        f"genes, with genes ordered by {STATISTICS[settings.rank_by]}. Scores were normalised (NES) by "
        f"{settings.permutations:,} random sets (seed {settings.seed})."
    )
    if sets.null == "genes":
        return (
            f"{enrichment}\nEach p-value compared a set with random sets of genes, by the adaptive multilevel "
            "splitting of fgsea, and was adjusted by Benjamini and Hochberg's method."
        )
    return (
        f"{enrichment}\nEach p-value tested the samples, by a rotation test of the set's mean in the gene-wise "
        "model, and was adjusted by Benjamini and Hochberg's method; a set whose mean and NES disagreed in sign "
        "counted as p = 1."
    )


def _strongest(result: EnrichmentResult) -> str:
    significant = result.significant()
    if significant.empty:
        return ""
    higher_in = result.groups[int(significant["nes"].iloc[0] < 0)]
    return f" The strongest is {plain_name(significant.index[0])}, higher in {higher_in}."


def gene_list(shown: Outputs[OverRepresentationResult]) -> Finding:
    result = shown.result
    passed = result.table["pathway"][result.table["p_adj"] < SIGNIFICANT].map(plain_name)
    return Finding(
        f"The list's {count(sum(result.list_sizes.values()), 'measured gene')} are over-represented in "
        f"{count(len(passed), 'set')} at adjusted p < {SIGNIFICANT}"
        + f": {listing(passed, 3)}" * bool(len(passed))
        + ".",
        [
            Figure("gene-list", "Over-representation", [[shown.figure("over_representation")]]),
            Excerpt("gene-list", shown.listing("lists"), STRONGEST_SETS),
        ],
        shown.caveats,
        method=f"A list of genes was tested for over-representation. {list_method(result)}",
    )


def both(shown: Outputs[SideBySideResult]) -> Finding:
    result, chart = shown.result, shown.figure("side_by_side")
    if not isinstance(chart, Chart):
        raise UserError(str(chart))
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
        f"Strongest for {first} first. {p_meaning(result.settings.enrichment, result.descriptive)}",
        headers,
        wide=("pathway",),
    )
    counts = (
        f"Of {len(differ):,} {collection(result.settings.enrichment.sets)} sets, "
        f"{differ['p_adj_1'].sum():,} pass for {first}, "
        f"{differ['p_adj_2'].sum():,} for {second}, and {differ.all(axis=1).sum():,} for both. "
        f"{p_meaning(result.settings.enrichment, result.descriptive)}"
    )
    return Finding(
        f"{first} is shown beside {second}. {DESCRIPTIVE}" if result.descriptive else counts,
        [Figure("two-contrasts", chart.title, [[chart]]), Excerpt("two-contrasts", table, STRONGEST_SETS)],
        result.caveats,
        method=f"{_method(result.settings.enrichment)}\nTwo contrasts were set side by side, each adjusted by itself: "
        f"{first}, and {second}.",
        is_main=False,
    )
