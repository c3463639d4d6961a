"""The tables of pathways."""

from renalmap.analysis.pathways.enrichment import MIXED, EnrichmentResult
from renalmap.analysis.pathways.over_representation import OverRepresentationResult
from renalmap.analysis.pathways.tail import SMALLEST_P
from renalmap.components.pathways.labels import collection, gsea_method, list_method, p_meaning
from renalmap.components.table import Table

_HEADERS = {
    "es": "ES",
    "nes": "NES",
    "p": "p",
    "p_adj": "Adj. p",
    "p_genes": "Gene p",
    "fold_enrichment": "Fold",
}
_SHOWN = ["direction", "size", "es", "nes", "p", "p_adj", "p_genes", "leading_edge"]


def enrichment_table(result: EnrichmentResult) -> Table:
    if result.settings.sets.null == "genes":
        columns = [column for column in _SHOWN if column != "p_genes"]
        key = f"Smallest p first; {SMALLEST_P:g} means that or less."
    else:
        columns = _SHOWN
        key = (
            f"Sets that pass come first, by NES. Up is higher in {result.groups[0]}. A set is {MIXED}, and never "
            "passes, if its mean and its NES point opposite ways. Gene p is the paper's, which overstates."
        )
    return Table(
        result.table[columns].reset_index(),
        "Every pathway",
        f"{gsea_method(result.settings)}. {p_meaning(result.settings, result.descriptive)} {key}",
        headers=_HEADERS,
        wide=("pathway", "leading_edge"),
        click_sets={"pathway": "pathway"},
        hint="Click a row for its running score.",
    )


def over_representation_table(result: OverRepresentationResult) -> Table | None:
    if result.table.empty:
        return None
    return Table(
        result.table[
            [*result.table.columns.drop(["p_genes", "genes"]), *["p_genes"] * result.tests_samples, "genes"]
        ],
        "Pathways that hold listed genes",
        f"{list_method(result)} Each list is adjusted over all {collection(result.settings.sets)} sets tested.",
        headers=_HEADERS,
        wide=("pathway", "genes"),
    )
