"""The marker table, and the comparison in a few figures."""

import pandas as pd

from renalmap.analysis.genes.table import gene_table
from renalmap.analysis.markers.table import MarkersResult
from renalmap.components.markers.gene import SCORES
from renalmap.components.markers.volcano import MAX_P_ADJ, MIN_LOG_FC, stands_out
from renalmap.components.table import Table

GOOD_AUC = 0.9
SHOWN = ["higher_in", "log_fc", "t", "p_adj", "auc", "cutpoint", *SCORES]
HEADERS = {"log_fc": "log₂ FC", "t": "t", "p_adj": "Adjusted p", "auc": "AUC", "cutpoint": "Cut"}


def key_figures(result: MarkersResult) -> list[tuple[str, str]]:
    table = result.table
    strong = stands_out(table)
    return [
        *(
            (f"{size:,}", f"samples in {group}")
            for group, size in zip(result.groups, result.sizes, strict=True)
        ),
        (f"{(table['p_adj'] < MAX_P_ADJ).sum():,}", f"of {len(table):,} at adjusted p < {MAX_P_ADJ}"),
        (f"{strong.sum():,}", f"also differ {2**MIN_LOG_FC}-fold or more"),
        (f"{(strong & (table['auc'] >= GOOD_AUC)).sum():,}", f"also have AUC ≥ {GOOD_AUC}"),
    ]


def marker_listing(result: MarkersResult) -> Table:
    a, b = result.groups
    return Table(
        result.table[SHOWN].assign(other_names=_other_names(result.table.index)).reset_index(),
        "Every gene",
        f"Fold change is {a} over {b}, and sensitivity is for {a}. The higher group goes by the AUC. Cuts are "
        "scored on the samples that chose them.",
        headers=HEADERS,
        percent=SCORES,
        hidden=("other_names",),
        click_sets={"marker": "gene"},
        hint="Click a row to plot it. The search knows former names too.",
    )


def _other_names(genes: pd.Index) -> pd.Series:
    known = gene_table().reindex(genes, fill_value="")
    return (known["former"] + "|" + known["aliases"]).str.strip("|")
