"""Cross-validation, in folds that never put one specimen, or one patient, on both sides."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Integers, Mask, Texts
from renalmap.analysis.work import Work

Model = TypeVar("Model")
Result_co = TypeVar("Result_co", covariant=True)

FEWEST_SPECIMENS = 3  # of a class, to learn it


@dataclass(frozen=True, eq=False)
class Fold:
    name: str
    train: Integers
    test: Integers


class Learner(Protocol[Model, Result_co]):
    """A classifier with the samples that it may learn from. It holds nothing computed across their labels."""

    def fit(self, train: Integers) -> Model:
        """Every step, the choice of genes included, on these samples alone."""

    def test(self, model: Model, fold: Fold) -> Result_co:
        """What to keep of a fold: usually the model's predictions for the samples held out."""


def cross_validate(
    learner: Learner[Model, Result_co], folds: Sequence[Fold], work: Work, stage: str = "Cross-validating"
) -> list[Result_co]:
    """A result for each fold, in order, and the same on any number of workers."""
    return work.map(stage, _run_fold, learner, folds)


def _run_fold(learner: Learner[Model, Result_co], fold: Fold) -> Result_co:
    return learner.test(learner.fit(fold.train), fold)


def hold_out(name: str, test: Integers, specimens: Integers) -> Fold:
    """The duplicates of a held-out sample leave the training set with it."""
    return Fold(name, np.flatnonzero(~np.isin(specimens, specimens[test])), test)


def k_folds(labels: Texts, specimens: Integers, count: int, seed: int) -> list[Fold]:
    """Each sample is held out once, unless its label is "": that one only helps to train."""
    tested = np.flatnonzero(labels != "")
    parts = stratified_parts(labels[tested], specimens[tested], count, seed)
    return [hold_out(f"fold {number}", tested[part], specimens) for number, part in enumerate(parts, 1)]


def learnable(labels: Texts, specimens: Integers) -> Mask:
    """The samples whose class has enough separate specimens."""
    sizes = pd.Series(specimens).groupby(labels).transform("nunique").to_numpy()
    return (sizes >= FEWEST_SPECIMENS) & (labels != "")


def stratified_parts(labels: Texts, groups: Integers, count: int, seed: int) -> list[Integers]:
    """The positions held out in each fold: whole groups, with every class spread as evenly as they allow.

    With fewer groups than `count`, each group is a fold. scikit-learn's `StratifiedGroupKFold` refuses a
    small cohort, takes 50 times as long, and would add 0.7 s of imports to a command.
    """
    classes = np.unique(np.asarray(labels, str), return_inverse=True)[1]
    groups = np.unique(groups, return_inverse=True)[1]
    contents = np.zeros((groups.max() + 1, classes.max() + 1), int)
    np.add.at(contents, (groups, classes), 1)
    shares = contents / contents.sum(axis=0)
    shuffled = np.random.default_rng(seed).permutation(len(contents))
    filled = np.zeros((min(count, len(contents)), contents.shape[1]), int)
    fold_of_group = np.empty(len(contents), int)
    # Large groups go first, each to the fold that has least of its classes, and then least of anything.
    for group in shuffled[np.argsort(-contents.sum(axis=1)[shuffled], kind="stable")]:
        fold = np.lexsort((filled.sum(axis=1), filled @ shares[group]))[0]
        fold_of_group[group] = fold
        filled[fold] += contents[group]
    return [np.flatnonzero(fold_of_group[groups] == fold) for fold in range(len(filled))]
