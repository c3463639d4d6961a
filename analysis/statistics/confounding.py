"""When a cross-validated accuracy may be shown.

A held-out sample shares its study with the training samples, so a classifier can score by knowing the study.
These are the measures of that risk; `validation.scoring` applies them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd
import scipy

from renalmap.analysis.arrays import Floats, Integers, Mask, Texts
from renalmap.analysis.statistics.intervals import wilson_interval
from renalmap.analysis.statistics.linear import StudyModel

CLEAR_P = 1e-4  # about two genes of a genome pass by chance
TELLING = 0.25  # of the way from chance to certainty, with classes weighed alike
AXIS_GENES = 50
NEARLY_CONFOUNDED = 0.9  # of two classes, right by study alone
MOST_STUDY_SHARE = 0.5  # of the gap between two classes; more would carry a sample across the middle
NO_CONTRAST = "no study holds two of the classes, so telling them apart is telling the studies apart"
NO_BETTER = "class follows study, and the genes do not clearly do better than knowing each sample's study"

Pair = tuple[str, str]


@dataclass(frozen=True, eq=False)
class Difference:
    """Between the means of two sides, for each gene."""

    observed: Floats
    within_studies: Floats  # less the study terms
    error: float  # of that, for a gene whose residuals have a deviation of 1


class StudyFit:
    """The study model, fitted to every gene."""

    def __init__(self, values: Floats, labels: Texts, studies: Texts) -> None:
        self._values = values.astype(np.float32, copy=False)
        self._model = StudyModel(labels, studies)

    def difference(self, first: Mask, second: Mask) -> Difference | None:
        """None if no chain of shared classes links the studies of the two sides."""
        observed = first / first.sum() - second / second.sum()
        within = observed @ self._model.in_class @ self._model.means
        if not np.allclose(within @ self._model.in_study, 0, atol=1e-6):
            return None
        seen, own = (self._values @ weights.astype(np.float32) for weights in (observed, within))
        return Difference(seen, own, float(np.linalg.norm(within)))

    def evidence(self, found: Difference) -> Floats:
        """For the difference within studies: its t, over the t at which p is CLEAR_P."""
        return np.abs(found.within_studies) / (self._clear * found.error)

    @cached_property
    def _clear(self) -> Floats:
        model = self._model
        freedom = max(len(model.design) - np.linalg.matrix_rank(model.design), 1)
        fitted = self._values @ model.estimator.T.astype(np.float32) @ model.design.T.astype(np.float32)
        residuals = np.subtract(self._values, fitted, out=fitted)
        deviation = np.sqrt(np.vecdot(residuals, residuals) / freedom + 1e-6)
        return -scipy.special.stdtrit(freedom, CLEAR_P / 2) * deviation


def contrasted(labels: Texts, studies: Texts) -> Mask:
    """The samples whose study holds another class too. The study of any other gives its class away."""
    return pd.Series(labels).groupby(np.asarray(studies)).transform("nunique").to_numpy() > 1


def why_unmeasurable(right: Mask, labels: Texts, studies: Texts, parted: Sequence[Pair] = ()) -> str:
    """Why study could have made these held-out calls right, as a clause; empty if they can be scored.

    With more than two classes, give the pairs that are `parted_by_study`.
    """
    counted = contrasted(labels, studies)
    if not counted.any():
        return NO_CONTRAST
    right, labels, studies = (np.asarray(each)[counted] for each in (right, labels, studies))
    if why := why_study_would_do(right, labels, studies):
        return why
    for first, second in parted:
        if first in labels and second in labels:
            return (
                f"the difference between {first} and {second} cannot be told from that between their studies"
            )
    return ""


def why_study_would_do(right: Mask, labels: Texts, studies: Texts) -> str:
    """As `why_unmeasurable`, for calls that all count."""
    return NO_BETTER if study_scores_as_well(int(right.sum()), labels, studies) else ""


def study_scores_as_well(correct: int, labels: Texts, studies: Texts) -> bool:
    """Whether so many right is what knowing each sample's study would give."""
    least = wilson_interval(correct, len(labels))[0]
    return follows_study(labels, studies) and least <= right_by_study(labels, studies)


def right_by_study(labels: Texts, studies: Texts) -> float:
    """The accuracy of naming each study's commonest class."""
    return float(_counts(labels, studies).max(axis=1).sum() / len(labels))


def follows_study(labels: Texts, studies: Texts) -> bool:
    """Whether knowing a sample's study says much about its class, even a rare one."""
    counts = _counts(labels, studies)
    classes = counts.shape[1]
    return bool((counts / counts.sum(axis=0)).max(axis=1).sum() - 1 >= TELLING * (classes - 1) > 0)


def parted_by_study(values: Floats, labels: Texts, studies: Texts) -> list[Pair]:
    """The pairs of classes whose difference is mostly their studies', or cannot be told from it.

    Classes that no study holds together can still be compared through a third that their studies share, such
    as normals. It shows how much of each gene's difference is the studies'.
    """
    parted, counted = [], contrasted(labels, studies)
    fit = None
    for pair in combinations(sorted(set(labels)), 2):
        sides = [labels == name for name in pair]
        if all((side & counted).any() for side in sides):
            sides = [side & counted for side in sides]
        either = sides[0] | sides[1]
        if not follows_study(labels[either], studies[either]):
            continue
        fit = fit or StudyFit(values, labels, studies)
        if (found := fit.difference(*sides)) is None:
            parted.append(pair)
            continue
        genes, weights = _axis(values, *sides)
        own = found.within_studies
        if right_by_study(labels[either], studies[either]) >= NEARLY_CONFOUNDED:
            # Among thousands of genes, a few shared samples hide the shift of many by chance.
            own = np.where(fit.evidence(found) >= 1, own, 0)
        if weights @ own[genes] < (1 - MOST_STUDY_SHARE) * (weights @ found.observed[genes]):
            parted.append(pair)
    return parted


def _axis(values: Floats, first: Mask, second: Mask) -> tuple[Integers, Floats]:
    """The genes that best part two classes, and their weights."""
    sides = [values.compress(side, axis=1).astype(np.float32) for side in (first, second)]
    difference = sides[0].mean(axis=1) - sides[1].mean(axis=1)
    variance = sides[0].var(axis=1) + sides[1].var(axis=1)
    variance += np.median(variance) / 10 + 1e-9
    genes = np.argsort(-(difference**2) / variance)[:AXIS_GENES]
    return genes, (difference / variance)[genes]


def _counts(labels: Texts, studies: Texts) -> Floats:
    """Studies × classes."""
    rows, columns = (pd.factorize(np.asarray(each))[0] for each in (studies, labels))
    counts = np.zeros((rows.max() + 1, columns.max() + 1))
    np.add.at(counts, (rows, columns), 1)
    return counts
