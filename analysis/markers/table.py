"""The marker table: the moderated t-test and the ROC analysis of every gene."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.markers.contrast import compare, contrast_key, remembered_plan
from renalmap.analysis.markers.design import NEITHER, A, B, Design
from renalmap.analysis.markers.planning import Plan
from renalmap.analysis.markers.roc import roc_table
from renalmap.analysis.markers.settings import ContrastSettings
from renalmap.analysis.markers.values import gene_rows, remove_study_term, tested_values, uses_combat
from renalmap.analysis.work import Work

LEADING_COLUMNS = [
    *("log_fc", "t", "p", "p_adj", "auc", "direction"),
    *("cutpoint", "sensitivity", "specificity", "accuracy", "higher_in"),
]


@dataclass(frozen=True)
class MarkersResult:
    table: pd.DataFrame  # indexed by gene, largest |t| first
    groups: tuple[str, str]
    sizes: tuple[int, int]
    settings: ContrastSettings
    caveats: tuple[str, ...]


def run_markers(inputs: Inputs, settings: ContrastSettings, work: Work) -> MarkersResult:
    plan = remembered_plan(inputs, settings, work)
    design = plan.design
    return MarkersResult(
        marker_table(inputs, plan, work), design.groups, design.sizes(), plan.settings, plan.caveats
    )


def marker_table(inputs: Inputs, plan: Plan, work: Work) -> pd.DataFrame:
    def compute() -> pd.DataFrame:
        work.report("Testing every gene")
        rows = gene_rows(inputs)
        values = tested_values(inputs.cohort.values, rows, plan.design, plan.settings)
        table = score_genes(values, plan.design, plan.settings).set_axis(inputs.cohort.genes[rows])
        sign = table.pop("sign").to_numpy(int)
        table["direction"] = np.array(["none", "up", "down"])[sign]
        table["higher_in"] = np.array(["", *plan.design.groups])[sign]
        columns = [*LEADING_COLUMNS, *table.columns.drop(LEADING_COLUMNS)]
        return table[columns].iloc[np.argsort(-table["t"].abs().to_numpy(), kind="stable")]

    return work.remember(("marker table", *contrast_key(inputs, plan.settings)), compute)


def score_genes(values: Floats, design: Design, settings: ContrastSettings) -> pd.DataFrame:
    """A row for each row of `values`, which are left with their study term removed."""
    tests = compare(values, design, settings)
    remove_study_term(values, design, settings)
    curves = roc_table(values, np.flatnonzero(design.sides == A), np.flatnonzero(design.sides == B))
    return pd.concat([tests, curves], axis=1)


def group_values(
    inputs: Inputs, settings: ContrastSettings, genes: Sequence[str], work: Work
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Some genes × the two groups' samples as the ROC analysis saw them; the samples' `label` and `study`."""
    cohort, plan = inputs.cohort, remembered_plan(inputs, settings, work)
    design, rows = plan.design, cohort.genes.get_indexer(pd.Index(genes))
    if uses_combat(design, plan.settings):  # ComBat borrows strength from all genes
        values = work.remember(
            ("tested values", *contrast_key(inputs, plan.settings)),
            lambda: tested_values(cohort.values, np.arange(len(cohort.genes)), design, plan.settings),
            on_disk=False,
        )[rows]
    else:
        values = cohort.values[np.ix_(rows, design.columns)]
        remove_study_term(values, design, plan.settings)
    grouped = design.sides != NEITHER
    samples = pd.DataFrame(
        {"label": np.where(design.sides == A, *design.groups), "study": design.studies},
        index=cohort.samples.index[design.columns],
    )[grouped]
    return pd.DataFrame(values[:, grouped], index=cohort.genes[rows], columns=samples.index), samples
