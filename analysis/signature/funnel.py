"""The paper's funnel of thresholds, on all samples and afresh in each fold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats, Integers, Mask
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.errors import UserError
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.markers.clustering import taking_turns
from renalmap.analysis.markers.contrast import Contrast, check_design
from renalmap.analysis.markers.design import NEITHER, A, B, Design, gene_rows, tested_values
from renalmap.analysis.markers.settings import ContrastSettings
from renalmap.analysis.markers.table import contrast_key, score_genes
from renalmap.analysis.signature.rule import Rule
from renalmap.analysis.signature.settings import SignatureSettings
from renalmap.analysis.validation.folds import Fold, cross_validate, k_folds
from renalmap.analysis.validation.scoring import are_ratios
from renalmap.analysis.wording import count
from renalmap.analysis.work import Work

SLACK = 1e-12  # so that 23 of 25 reaches 0.92
MOST_VALUES_IN_PARALLEL = 5_000_000  # each fold under way holds a copy of the matrix
KEPT_COLUMNS = ["p_adj", "log_fc", "auc", "sensitivity", "specificity", "accuracy"]


@dataclass(frozen=True)
class Threshold:
    setting: str
    rule: str
    measures: Floats  # for each gene
    passed: Mask  # this step and all before it


def by_rank(table: pd.DataFrame) -> Integers:
    """A marker table's rows, widest margin first: little overlap and a large fold change both add to it.

    Genes with no margin follow by AUC. A shortfall says little: a gene that hardly varies has the least.
    """
    return np.lexsort((-table["t"].abs(), -table["auc"], -table["margin"].clip(lower=0)))


def funnel_steps(table: pd.DataFrame, settings: SignatureSettings) -> list[Threshold]:
    p_adj, log_fc, auc, sensitivity, specificity, accuracy = (
        table[name].to_numpy()
        for name in ("p_adj", "log_fc", "auc", "sensitivity", "specificity", "accuracy")
    )
    passed = p_adj <= settings.max_p_adj
    steps = [Threshold("max_p_adj", f"Adjusted p ≤ {settings.max_p_adj:g}", p_adj, passed)]
    for setting, measures in {
        "min_fold_change": np.exp2(np.abs(log_fc)),
        "min_auc": auc,
        "min_sensitivity": np.minimum(sensitivity, specificity),
        "min_accuracy": np.minimum(accuracy, auc),
    }.items():
        least = getattr(settings, setting)
        passed = passed & (measures >= least - SLACK)
        steps.append(
            Threshold(
                setting, f"{SignatureSettings.model_fields[setting].title} ≥ {least:g}", measures, passed
            )
        )
    return steps


def why_empty(steps: Sequence[Threshold]) -> str:
    """Which threshold let no gene through, and how far it is from the best gene; "" if some pass."""
    before = np.ones_like(steps[0].passed)
    for step in steps:
        if not step.passed.any():
            measures = step.measures[before]
            if step is steps[0]:
                advice = "These data show no reliable difference between the groups; try other groups."
                best = measures.min()
            else:
                advice, best = "Lower that threshold, or pin genes.", measures.max()
            return (
                f"The funnel ends empty at '{step.rule}': the best of the {count(len(measures), 'gene')} "
                f"that got there has {best:.3g}. {advice}"
            )
        before = step.passed
    return ""


@dataclass(frozen=True)
class Candidates:
    """What is learnt before any threshold, so that a slider only filters it. Genes are by rank."""

    table: pd.DataFrame  # KEPT_COLUMNS
    rule: Rule  # with a weight for each row of the table

    def passing(self, settings: SignatureSettings) -> pd.Series:
        """The weights of the genes that pass every threshold, up and down in turn."""
        weights = self.rule.weights[funnel_steps(self.table, settings)[-1].passed]
        return weights.iloc[taking_turns(weights.to_numpy() > 0)]


@dataclass(frozen=True, eq=False)
class FunnelLearner:
    """Samples are positions in the design."""

    cohort: Cohort
    rows: Integers  # the genes on offer
    design: Design
    settings: ContrastSettings

    def fit(self, train: Integers) -> Candidates:
        cohort, design = self.cohort, self.design.take(train)
        try:
            check_design(design, self.settings)
        except UserError:
            nothing = pd.DataFrame(columns=KEPT_COLUMNS, dtype=float)
            return Candidates(nothing, Rule(pd.DataFrame(), pd.Series(dtype=float)))
        values = tested_values(cohort.values, self.rows, design, self.settings)
        table = score_genes(values, design, self.settings).set_axis(cohort.genes[self.rows])
        table = table.iloc[by_rank(table)]
        return Candidates(table[KEPT_COLUMNS], fit_rule(cohort, design, table["sign"] * table["t"].abs()))

    def test(self, model: Candidates, fold: Fold) -> tuple[Candidates, Integers]:
        """The calls wait for the thresholds."""
        return model, fold.test


def fit_rule(cohort: Cohort, design: Design, weights: pd.Series) -> Rule:
    members = {
        group: design.columns[design.sides == side] for group, side in zip(design.groups, (A, B), strict=True)
    }
    ratios = bool(are_ratios(cohort)[design.columns[design.sides != NEITHER]].any())
    return Rule.fit(cohort.values, cohort.genes, members, weights, ratios=ratios)


def score_held_out(
    inputs: Inputs, contrast: Contrast, settings: SignatureSettings, largest: int, work: Work
) -> tuple[pd.DataFrame, Integers]:
    """The two groups' samples × sizes from 1, NaN in a fold with no gene; and the genes that pass in each fold."""
    cohort, design = inputs.cohort, contrast.design
    folds = remembered_folds(inputs, contrast, settings.folds, work)
    scores = np.full((len(design.columns), largest), np.nan)
    gene_counts = np.zeros(len(folds), int)
    for number, (candidates, test) in enumerate(folds):
        weights = candidates.passing(settings)
        gene_counts[number] = len(weights)
        if len(weights):
            rule = replace(candidates.rule, weights=weights.iloc[:largest])
            by_size = rule.scores_by_size(cohort.values, cohort.genes, design.columns[test])
            scores[test] = by_size[np.minimum(np.arange(largest), len(by_size) - 1)].T
    sizes = pd.RangeIndex(1, largest + 1, name="size")
    table = pd.DataFrame(scores, cohort.samples.index[design.columns], sizes)
    return table[design.sides != NEITHER], gene_counts


def remembered_folds(
    inputs: Inputs, contrast: Contrast, count: int, work: Work
) -> list[tuple[Candidates, Integers]]:
    key = "signature folds", *contrast_key(inputs, contrast.settings), count
    return work.remember(key, lambda: fit_folds(inputs, contrast, count, work), on_disk=False)


def fit_folds(
    inputs: Inputs, contrast: Contrast, count: int, work: Work
) -> list[tuple[Candidates, Integers]]:
    design = contrast.design
    learner = FunnelLearner(inputs.cohort, gene_rows(inputs), design, contrast.settings)
    folds = k_folds(design.labels, design.specimens, count, contrast.settings.seed)
    if len(inputs.cohort.genes) * len(design.columns) > MOST_VALUES_IN_PARALLEL:
        work = replace(work, threads=None)
    return cross_validate(learner, folds, work, "Choosing genes afresh in each fold")
