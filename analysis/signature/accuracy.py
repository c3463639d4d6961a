"""How well a rule's calls match the labels, or why that cannot be measured."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats
from renalmap.analysis.statistics.guessing import contrasted, follows_study, right_by_study, why_unmeasurable
from renalmap.analysis.statistics.wilson import wilson_interval

SCORES = ("accuracy", "sensitivity", "specificity", "auc")
FIGURES = ("n", "correct", *(f"{score}{end}" for score in SCORES for end in ("", "_low", "_high")))
ONE_CLASS_STUDY = "from a study that holds one group only"


@dataclass(frozen=True)
class Accuracy:
    cohort: str
    # Cross-validation refits the rule in each fold. A locked rule has seen none of the samples that count.
    scheme: Literal["held out", "locked"]
    groups: tuple[str, ...]  # sensitivity is for the first
    calls: pd.DataFrame  # by sample: label, study, score, call, and a `note` on why it does not count
    genes: tuple[int, int]  # how many voted, of those that could have
    unmeasured: str = ""  # a sentence, if there is no figure to give

    @property
    def counted(self) -> pd.DataFrame:
        return self.calls[(self.calls["note"] == "") & (not self.unmeasured)]

    @property
    def figures(self) -> dict[str, float]:
        """FIGURES, with NaN for what has no samples."""
        counted = self.counted
        right = (counted["call"] == counted["label"]).to_numpy()
        if not len(right):
            return dict.fromkeys(FIGURES, np.nan) | {"n": 0}
        first, scores = (counted["label"] == self.groups[0]).to_numpy(), counted["score"].to_numpy()
        shares = [
            (each.mean(), *wilson_interval(int(each.sum()), len(each))) if len(each) else (np.nan,) * 3
            for each in (right, right[first], right[~first])
        ]
        estimates = np.ravel([*shares, auc_interval(scores[first], scores[~first])]).tolist()
        return dict(zip(FIGURES, [len(right), int(right.sum()), *estimates], strict=True))


def auc_interval(positives: Floats, negatives: Floats) -> tuple[float, float, float]:
    """The AUC, which falls under 0.5 for a rule that is backwards, and Newcombe's (2006) 95% score interval.

    DeLong's has no width at an AUC of 1, where small cohorts often are.
    """
    pairs = len(positives) * len(negatives)
    if not pairs:
        return np.nan, np.nan, np.nan
    ordered = np.sort(negatives)
    auc = sum(ordered.searchsorted(positives, side).sum() for side in ("left", "right")) / (2 * pairs)
    true = np.linspace(0, 1, 10_001)
    size = (len(positives) + len(negatives)) / 2
    variance = true * (1 - true) * (1 + (size - 1) * ((1 - true) / (2 - true) + true / (1 + true))) / pairs
    plausible = true[(auc - true) ** 2 <= NormalDist().inv_cdf(0.975) ** 2 * variance]
    return float(auc), float(plausible.min(initial=auc)), float(plausible.max(initial=auc))


def study_scores_as_well(correct: int, samples: pd.DataFrame) -> bool:
    """Whether so many right, of samples with a `label` and a `study`, is what knowing the study would give."""
    labels, studies = samples["label"].to_numpy(), samples["study"].to_numpy()
    least = wilson_interval(correct, len(labels))[0]
    return follows_study(labels, studies) and least <= right_by_study(labels, studies)


def within_studies(calls: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """Count only samples whose study does not give their group away; and say why even those will not do."""
    counted = calls[calls["note"] == ""]
    labels, studies = counted["label"].to_numpy(), counted["study"].to_numpy()
    why = why_unmeasurable((counted["call"] == labels).to_numpy(), labels, studies)
    alone = calls.index.isin(counted.index[~contrasted(labels, studies)])
    return calls.assign(note=calls["note"].mask(alone, ONE_CLASS_STUDY)), why and f"{why.capitalize()}."
