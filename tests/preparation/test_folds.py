import numpy as np
import pandas as pd
import pytest

from renalmap.analysis.cohort.duplicates import specimen_groups
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.validation.folds import stratified_parts


def cohort_with(**columns):
    names = list("abcdef")
    return Cohort.assemble("c", pd.DataFrame(np.eye(6), columns=names), pd.DataFrame(columns, index=names))


def test_duplicates_and_patients_are_joined_through_each_other():
    cohort = cohort_with(duplicate_of=["", "a", "", "", "", ""], Patient_ID=["", "p1", "P1 ", "NA", "NA", ""])
    assert specimen_groups(cohort).tolist() == [0, 0, 0, 1, 2, 3]


def test_copies_stay_together_when_their_original_is_left_out():
    cohort = cohort_with(duplicate_of=["", "a", "", "a", "", ""]).take(samples=np.arange(1, 6))
    assert specimen_groups(cohort).tolist() == [0, 1, 0, 2, 3]


@pytest.mark.parametrize("seed", range(10))
def test_every_sample_is_held_out_once_with_its_whole_group(seed):
    rng = np.random.default_rng(seed)
    labels, groups = rng.choice(list("ABC"), 40), rng.integers(0, 3 + 3 * seed, 40)
    folds = stratified_parts(labels, groups, 5, seed)
    assert sorted(np.concatenate(folds)) == list(range(40))
    assert sum(len(set(groups[fold])) for fold in folds) == len(set(groups))
    assert len(folds) == min(5, len(set(groups)))
    assert all(len(fold) for fold in folds)


def test_classes_are_spread_evenly_and_the_seed_decides_how():
    labels = np.array(list("A" * 23 + "B" * 10 + "C" * 2))
    folds, again, other = (stratified_parts(labels, np.arange(35), 5, seed) for seed in (0, 0, 1))
    for label in "ABC":
        assert np.ptp([(labels[fold] == label).sum() for fold in folds]) <= 1
    assert np.array_equal(np.concatenate(folds), np.concatenate(again))
    assert not np.array_equal(np.concatenate(folds), np.concatenate(other))
