"""The 2022 paper's funnel, and its Table 2 gene by gene, beside ours."""

from functools import partial

from renalmap.analysis.errors import UserError
from renalmap.analysis.markers.table import MarkersResult
from renalmap.analysis.reproduction import published
from renalmap.analysis.reproduction.rows import Claim
from renalmap.analysis.signature.cogs import published_table
from renalmap.analysis.signature.selection import SignatureResult

TABLE_2 = {
    "cutpoint": "Cut",
    "accuracy": "Accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "auc": "AUC",
    "fold_change": "Fold change",
    "p_adj": "Adjusted p",
}


def funnel_claims() -> list[Claim]:
    counts = [
        Claim(quantity, genes, partial(_passed, setting), is_headline=setting != "size")
        for setting, (quantity, genes) in published.FUNNEL.items()
    ]
    size = len(published_table())
    return [
        *counts,
        Claim(
            "Genes of COGS that pass every threshold",
            size,
            lambda chosen: int(chosen.cogs["fate"].isin(["In the signature", "Passes, not chosen"]).sum()),
        ),
        Claim(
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
        Claim(quantity, row[column], partial(_marker_score, str(gene), column), gene=str(gene))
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
