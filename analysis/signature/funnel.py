"""The thresholds that narrow all genes to a few, and the order of those that pass."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats, Integers, Mask
from renalmap.analysis.signature.settings import SignatureSettings
from renalmap.analysis.wording import count

SLACK = 1e-12  # so that 23 of 25 reaches 0.92


@dataclass(frozen=True)
class Step:
    setting: str
    rule: str
    measures: Floats  # for each gene
    passed: Mask  # this step and all before it


def by_rank(table: pd.DataFrame) -> Integers:
    """A marker table's rows, widest margin first: little overlap and a large fold change both add to it.

    Genes with no margin follow by AUC. A shortfall says little: a gene that hardly varies has the least.
    """
    return np.lexsort((-table["t"].abs(), -table["auc"], -table["margin"].clip(lower=0)))


def funnel_steps(table: pd.DataFrame, settings: SignatureSettings) -> list[Step]:
    p_adj, log_fc, auc, sensitivity, specificity, accuracy = (
        table[name].to_numpy()
        for name in ("p_adj", "log_fc", "auc", "sensitivity", "specificity", "accuracy")
    )
    passed = p_adj <= settings.max_p_adj
    steps = [Step("max_p_adj", f"Adjusted p ≤ {settings.max_p_adj:g}", p_adj, passed)]
    for setting, measures in {
        "min_fold_change": np.exp2(np.abs(log_fc)),
        "min_auc": auc,
        "min_sensitivity": np.minimum(sensitivity, specificity),
        "min_accuracy": np.minimum(accuracy, auc),
    }.items():
        least = getattr(settings, setting)
        passed = passed & (measures >= least - SLACK)
        steps.append(
            Step(setting, f"{SignatureSettings.model_fields[setting].title} ≥ {least:g}", measures, passed)
        )
    return steps


def why_empty(steps: Sequence[Step]) -> str:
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
