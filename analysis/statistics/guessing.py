"""When a cross-validated accuracy may be shown.

A held-out sample shares its study with the training samples, so a classifier can score by knowing the study.
Count only the `contrasted` samples, and show no figure where `why_unmeasurable` gives a reason.
Samples of a study that took no part in training need neither.
"""

from itertools import combinations

import numpy as np
import pandas as pd

from analysis.arrays import Floats, Mask, Texts
from analysis.statistics.wilson import wilson_interval

TELLING = 0.25  # of the way from chance to certainty, with classes weighed alike
AXIS_GENES = 50
MOST_STUDY_SHARE = 0.5  # of the gap between two classes; more would carry a sample across the middle


def contrasted(labels: Texts, studies: Texts) -> Mask:
    """The samples whose study holds another class too. The study of any other gives its class away."""
    return pd.Series(labels).groupby(np.asarray(studies)).transform("nunique").to_numpy() > 1


def why_unmeasurable(right: Mask, labels: Texts, studies: Texts) -> str:
    """Why study alone would score as these held-out calls do, as a clause; empty if they can be scored."""
    counted = contrasted(labels, studies)
    if not counted.any():
        return "no study holds two of the classes, so telling them apart is telling the studies apart"
    right, labels, studies = (np.asarray(each)[counted] for each in (right, labels, studies))
    least = wilson_interval(int(right.sum()), len(right))[0]
    if follows_study(labels, studies) and least <= right_by_study(labels, studies):
        return "class follows study, and the genes do not clearly do better than knowing each sample's study"
    return ""


def right_by_study(labels: Texts, studies: Texts) -> float:
    """The accuracy of naming each study's commonest class."""
    return float(_counts(labels, studies).max(axis=1).sum() / len(labels))


def follows_study(labels: Texts, studies: Texts) -> bool:
    """Whether knowing a sample's study says much about its class, even a rare one."""
    counts = _counts(labels, studies)
    classes = counts.shape[1]
    return bool((counts / counts.sum(axis=0)).max(axis=1).sum() - 1 >= TELLING * (classes - 1) > 0)


def parted_by_study(values: Floats, labels: Texts, studies: Texts) -> list[tuple[str, str]]:
    """The pairs of classes whose difference is mostly their studies', or cannot be told from it.

    Classes that no study holds together can still be compared through a third that their studies share,
    such as normals: if it moves along the line between the two as far as they differ, the line is the studies'.
    """
    names, classes = np.unique(np.asarray(labels, str), return_inverse=True)
    batches = np.unique(np.asarray(studies, str), return_inverse=True)[1]
    design = np.hstack([np.eye(len(names))[classes], np.eye(batches.max() + 1)[batches]])
    estimator = np.linalg.pinv(design, rtol=1e-9)
    parted = []
    for first, second in combinations(range(len(names)), 2):
        sides = classes == first, classes == second
        either = sides[0] | sides[1]
        if not follows_study(classes[either], batches[either]):
            continue
        within_studies = estimator[first] - estimator[second]
        linked = np.allclose(within_studies @ design[:, len(names) :], 0, atol=1e-6)
        place = _place_between(values, *sides)
        gap = place[sides[0]].mean() - place[sides[1]].mean()
        if not linked or within_studies @ place < (1 - MOST_STUDY_SHARE) * gap:
            parted.append((str(names[first]), str(names[second])))
    return parted


def _place_between(values: Floats, first: Mask, second: Mask) -> Floats:
    """Every sample's place on the line through the genes that best part two classes."""
    sides = [values.compress(side, axis=1).astype(np.float32) for side in (first, second)]
    difference = sides[0].mean(axis=1) - sides[1].mean(axis=1)
    variance = sides[0].var(axis=1) + sides[1].var(axis=1)
    variance += np.median(variance) / 10 + 1e-9
    genes = np.argsort(-(difference**2) / variance)[:AXIS_GENES]
    return (difference / variance)[genes] @ values[genes]


def _counts(labels: Texts, studies: Texts) -> Floats:
    """Studies × classes."""
    rows, columns = (pd.factorize(np.asarray(each))[0] for each in (studies, labels))
    counts = np.zeros((rows.max() + 1, columns.max() + 1))
    np.add.at(counts, (rows, columns), 1)
    return counts


def study_could_explain(correct: int, total: int, labels: Texts, studies: Texts) -> bool:
    """Whether an accuracy clearly beats naming the commonest class, but not naming each study's."""
    commonest = pd.Series(labels).value_counts(normalize=True).max()
    return bool(commonest < wilson_interval(correct, total)[0] <= right_by_study(labels, studies))
