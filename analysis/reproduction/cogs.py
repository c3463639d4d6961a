"""The Results of the 2022 paper, number by number, beside ours."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import pandas as pd

from renalmap.analysis.consensus.dbu import DbuResult
from renalmap.analysis.embedding.grid import GridResult
from renalmap.analysis.errors import UserError
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.markers.settings import PAPER_GROUPS
from renalmap.analysis.markers.table import MarkersResult
from renalmap.analysis.pathways.enrichment import SIGNIFICANT, EnrichmentResult
from renalmap.analysis.reproduction import published
from renalmap.analysis.reproduction.papers import cogs_circularity
from renalmap.analysis.reproduction.rows import (
    NOT_GIVEN,
    Attempt,
    Claim,
    Row,
    Share,
    beside,
    count_samples,
    sample_claims,
)
from renalmap.analysis.signature.clustering import ClusterValidation, DbuValidation
from renalmap.analysis.signature.cogs import published_table
from renalmap.analysis.signature.selection import SignatureResult
from renalmap.analysis.statistics.agreement import Agreement
from renalmap.analysis.statistics.intervals import benjamini_hochberg

SCORE_NAMES = {"nes": "NES", "p": "p", "p_adj": "adjusted p"}
BY_GENES = "By the paper's p, which tests genes and overstates the evidence."

TABLE_2 = {
    "cutpoint": "Cut",
    "accuracy": "Accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "auc": "AUC",
    "fold_change": "Fold change",
    "p_adj": "Adjusted p",
}

COHORTS, GROUPS, FUNNEL = "Cohorts", "Unsupervised learning", "Signature"
PATHWAYS, VALIDATION = "Pathways", "Validation"


def reactome_rows(result: Attempt[EnrichmentResult]) -> list[Row]:
    significant = Claim(
        "reactome.significant",
        "Reactome pathways that differ between chRCC and RO",
        Share(*published.REACTOME_SIGNIFICANT),
        lambda found: Share(_significant(found), len(found.table)),
        f"{BY_GENES} Ours is a later Reactome. The paper gives neither its release nor its limits on set size.",
    )
    named = [
        Claim(
            f"reactome.{name}.p_adj",
            f"{name}: adjusted p",
            f"< {SIGNIFICANT}",
            partial(_score, name, "p_adj"),
        )
        for name in published.REACTOME_NAMED
    ]
    return beside(PATHWAYS, result, [significant, *named])


def kegg_rows(results: Mapping[str, Attempt[EnrichmentResult]]) -> list[Row]:
    rows = []
    for tumour, total in published.KEGG_SIGNIFICANT.items():
        contrast = f"{tumour} against normal"
        significant = Claim(
            f"kegg.{tumour}.significant",
            f"KEGG pathways that differ, {contrast}",
            total,
            _significant,
            BY_GENES,
        )
        scores = [
            Claim(
                f"kegg.{tumour}.{name}.{column}",
                f"{name}, {contrast}: {SCORE_NAMES[column]}",
                value,
                partial(_score, name, column),
            )
            for name, values in published.KEGG_SCORES[tumour].items()
            for column, value in values.items()
        ]
        rows += beside(PATHWAYS, results[tumour], [significant, *scores])
    return rows


def _as_in_paper(result: EnrichmentResult) -> pd.DataFrame:
    p = result.table["p_genes"].to_numpy()
    return result.table.assign(p=p, p_adj=benjamini_hochberg(p))


def _significant(result: EnrichmentResult) -> int:
    return int((_as_in_paper(result)["p_adj"] < SIGNIFICANT).sum())


def _score(name: str, column: str, result: EnrichmentResult) -> float:
    """By the start of the name, because later releases add words to the end."""
    found = [pathway for pathway in result.table.index if pathway.casefold().startswith(name.casefold())]
    if not found:
        settings = result.settings
        raise UserError(
            f"No set of that name has {settings.sets.min_set_size} to {settings.sets.max_set_size} measured genes."
        )
    return float(_as_in_paper(result)[column][min(found, key=len)])


def funnel_claims() -> list[Claim]:
    counts = [
        Claim(f"funnel.{setting}", quantity, genes, partial(_passed, setting), is_headline=setting != "size")
        for setting, (quantity, genes) in published.FUNNEL.items()
    ]
    size = len(published_table())
    return [
        *counts,
        Claim(
            "cogs.passing",
            "Genes of COGS that pass every threshold",
            size,
            lambda chosen: int(chosen.cogs["passes"].sum()),
        ),
        Claim(
            "cogs.chosen",
            "Genes of COGS in the signature",
            size,
            lambda chosen: int(chosen.table["in_cogs"].sum()),
            "The paper's last step also used judgement from the literature. Ours ranks by rule.",
            is_headline=True,
        ),
    ]


def _passed(setting: str, chosen: SignatureResult) -> int:
    return int(chosen.funnel.set_index("setting")["genes"][setting])


def table_2_claims() -> list[Claim]:
    return [
        Claim(
            f"table_2.{gene}.{column}",
            quantity,
            row[column],
            partial(_marker_score, str(gene), column),
            gene=str(gene),
        )
        for gene, row in published_table().iterrows()
        for column, quantity in TABLE_2.items()
    ]


def _marker_score(gene: str, column: str, markers: MarkersResult) -> float:
    """Table 2 has linear fold changes, and its sensitivity is for the tumour in which the gene is higher."""
    if gene not in markers.table.index:
        raise UserError(f"{gene} is not among the genes tested.")
    if column == "fold_change":
        return 2 ** abs(float(markers.table["log_fc"][gene]))
    if markers.table["direction"][gene] == "down":
        column = {"sensitivity": "specificity", "specificity": "sensitivity"}.get(column, column)
    return float(markers.table[column][gene])


@dataclass(frozen=True)
class CogsResults:
    """All on chRCC and RO."""

    one_map: Attempt[DbuResult]  # a single iteration on all genes
    grid: Attempt[GridResult]
    dbu: Attempt[DbuResult]
    markers: Attempt[MarkersResult]
    signature: Attempt[SignatureResult]
    dbu_on_cogs: Attempt[DbuValidation]
    reactome: Attempt[EnrichmentResult]
    kegg: Mapping[str, Attempt[EnrichmentResult]]  # by tumour, against normal kidney
    clustered_elsewhere: Attempt[ClusterValidation]
    dbu_elsewhere: Attempt[DbuValidation]
    pan_renal: Attempt[DbuValidation]


def cogs_rows(inputs: Inputs, results: CogsResults) -> list[Row]:
    on_cogs = results.dbu_on_cogs
    by_eye = "The paper read its clusters off the map. Ours are DBSCAN's on that one map."
    return [
        *_cohort_rows(inputs),
        *beside(GROUPS, results.one_map, _group_claims("map", "Map on all genes", by_eye)),
        *beside(GROUPS, results.grid, _grid_claims()),
        *beside(GROUPS, results.dbu, _dbu_claims("dbu", "DBU", published.CONCORDANCE)),
        *beside(FUNNEL, results.signature, funnel_claims()),
        *beside(FUNNEL, results.markers, table_2_claims()),
        *beside(
            FUNNEL,
            on_cogs if isinstance(on_cogs, UserError) else on_cogs.dbu,
            _dbu_claims(
                "dbu_on_cogs",
                "DBU on COGS",
                published.COGS_CONCORDANCE,
                " ".join(cogs_circularity(inputs.cohort)),
            ),
        ),
        *reactome_rows(results.reactome),
        *kegg_rows(results.kegg),
        *_validation_rows(results),
    ]


def _cohort_rows(inputs: Inputs) -> list[Row]:
    totals = pd.DataFrame(published.DISCOVERY_SAMPLES).sum(axis=1).astype(int).to_dict()
    discovery = [
        Claim("samples", "Discovery arrays", sum(totals.values()), partial(count_samples, list(totals))),
        *(
            Claim(f"samples.{label}", f"{label} in all", size, partial(count_samples, [label]))
            for label, size in totals.items()
        ),
        Claim(
            "genes",
            "Genes common to all studies",
            published.GENES,
            lambda own: len(own[0].genes),
            "Ours are named by current symbols, and genes barely expressed in every study are dropped.",
        ),
        *sample_claims(published.DISCOVERY_SAMPLES),
    ]
    not_kept = "RenalMap keeps only the selected samples and the genes that all studies share."
    return [
        *beside(COHORTS, [inputs.cohort], discovery),
        *beside(COHORTS, inputs.external, sample_claims(published.VALIDATION_SAMPLES)),
        Row(
            COHORTS,
            "samples.TCGA-KICH.normal",
            "normal in TCGA-KICH",
            published.UNUSED_KICH_NORMALS,
            note="No analysis uses them.",
        ),
        *(
            Row(
                COHORTS,
                f"whole.{study}.{what.lower()}",
                f"{what} in the whole of {study}",
                size,
                note=not_kept,
            )
            for study, sizes in published.STUDY_SIZES.items()
            for what, size in zip(("Probes", "Arrays"), sizes, strict=True)
        ),
        *(
            Row(
                COHORTS,
                f"search.{key}",
                step,
                size,
                note="The authors' search of 6 June 2021 is not repeated.",
            )
            for key, (step, size) in published.SEARCH.items()
        ),
    ]


def _group_claims(key: str, method: str, note: str) -> list[Claim]:
    return [
        Claim(f"{key}.groups", f"{method}: groups", published.GROUPS, lambda dbu: len(dbu.groups), note),
        *(
            Claim(
                f"{key}.own_group.{label}",
                f"{method}: {label} in their own group",
                Share(*share),
                partial(_in_own_group, label),
                note,
            )
            for label, share in published.SORTED.items()
        ),
    ]


def _dbu_claims(key: str, method: str, concordance: float, note: str = "") -> list[Claim]:
    return [
        Claim(
            f"{key}.concordance",
            f"{method}: concordance with histology (%)",
            concordance,
            lambda dbu: 100 * _of_the_pair(dbu.agreement, dbu.calls).concordance,
            note,
            is_headline=True,
        ),
        Claim(
            f"{key}.label_free_concordance",
            f"{method}: concordance with no labels in the correction (%)",
            NOT_GIVEN,
            lambda dbu: 100 * _of_the_pair(_label_free(dbu.label_free_agreement), dbu.calls).concordance,
            f"The authors' ComBat knew the labels, which can overstate concordance. {note}".strip(),
            is_headline=True,
        ),
        *_group_claims(key, method, note),
    ]


def _of_the_pair(agreement: Agreement | None, samples: pd.DataFrame) -> Agreement:
    if agreement is None or set(samples["label"]) != set(PAPER_GROUPS):
        raise UserError("This needs a cohort with both chRCC and RO.")
    return agreement


def _label_free(agreement: Agreement | None) -> Agreement:
    if agreement is None:
        raise UserError("No labels guided the correction here.")
    return agreement


def _in_own_group(label: str, dbu: DbuResult) -> Share:
    matched = dbu.calls["group"].map(_of_the_pair(dbu.agreement, dbu.calls).matches)
    own = dbu.calls["label"] == label
    return Share(int((matched[own] == label).sum()), int(own.sum()))


def _grid_claims() -> list[Claim]:
    note = "Ours has the largest ratio of between- to within-class distance. The paper gives no formula."
    return [
        Claim(f"grid.{axis}", f"Best cell of the grid: {axis}", value, partial(_best_cell, axis), note)
        for axis, value in published.BEST_CELL.items()
    ]


def _best_cell(axis: str, grid: GridResult) -> float | str:
    scored = grid.cells.dropna(subset="separation")
    if scored.empty:
        raise UserError("No cell of the grid could be scored on these samples.")
    return scored[axis][scored["separation"].idxmax()]


def _validation_rows(results: CogsResults) -> list[Row]:
    right = Share(*published.VALIDATED)
    clustered = [
        Claim(
            "validation.clustering",
            "COGS in the validation cohort: agreement of hierarchical clustering",
            right,
            lambda found: _right(found.clusters.agreement, found.clusters.samples),
            is_headline=True,
        ),
    ]
    mapped = Claim(
        "validation.umap",
        "COGS in the validation cohort: agreement of UMAP",
        right,
        lambda found: _right(found.dbu.agreement, found.dbu.calls),
        "The paper read one map. Ours is DBU's vote over many.",
    )
    together = Claim(
        "pan_renal.together",
        "chRCC together among TCGA's renal tumours",
        Share(*published.PAN_RENAL),
        lambda found: Share(found.pan_renal.together, found.pan_renal.total),
        "The paper read one map. Ours counts the DBU group with the most chRCC, which may hold others too.",
        is_headline=True,
    )
    others = Claim(
        "pan_renal.others", "Other tumours in that group", NOT_GIVEN, lambda found: found.pan_renal.others
    )
    return [
        *beside(VALIDATION, results.clustered_elsewhere, clustered),
        *beside(VALIDATION, results.dbu_elsewhere, [mapped]),
        *beside(VALIDATION, results.pan_renal, [together, others]),
    ]


def _right(agreement: Agreement | None, samples: pd.DataFrame) -> Share:
    agreement = _of_the_pair(agreement, samples)
    return Share(agreement.correct, agreement.labelled)
