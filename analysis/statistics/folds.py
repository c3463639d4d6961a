"""Validation splits that never put one specimen, or one patient, on both sides."""

import numpy as np

from renalmap.analysis.arrays import Integers, Texts


def stratified_folds(labels: Texts, groups: Integers, count: int, seed: int) -> list[Integers]:
    """The positions held out in each fold: whole groups, with every class spread as evenly as they allow.

    With fewer groups than `count`, each group is a fold.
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
