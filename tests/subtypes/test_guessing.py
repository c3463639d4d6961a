import numpy as np
import pytest

from renalmap.analysis.statistics.confounding import contrasted, parted_by_study, why_unmeasurable


def design(**studies):
    """From study=“one letter for each sample's class”."""
    pairs = [(label, study) for study, labels in studies.items() for label in labels]
    return tuple(np.array(column, object) for column in zip(*pairs, strict=True))


def test_a_study_of_one_class_is_not_counted():
    assert contrasted(*design(x="AB", y="AA", z="C")).tolist() == [True, True, False, False, False]


@pytest.mark.parametrize(
    "studies",
    [
        {"x": "A" * 40, "y": "B" * 3},
        {"x": "A" * 40 + "BB", "y": "B" * 40 + "AA"},
        {"x": "A" * 89 + "B", "y": "B" * 11 + "A" * 10},
        {"x": "A" * 30 + "N" * 10, "y": "B" * 30 + "N" * 10},
    ],
)
def test_calls_that_know_only_the_study_are_never_scored(studies):
    labels, studies = design(**studies)
    assert why_unmeasurable(labels == np.where(studies == "x", "A", "B"), labels, studies)


def test_calls_that_beat_the_study_are_scored():
    labels, studies = design(x="A" * 30 + "B" * 10, y="B" * 30 + "A" * 10)
    assert not why_unmeasurable(np.arange(80) > 2, labels, studies)


def test_failure_is_scored_where_study_says_nothing():
    labels, studies = design(x="AB" * 20, y="AB" * 20)
    assert not why_unmeasurable(np.arange(80) < 40, labels, studies)


@pytest.mark.parametrize("seed", range(5))
def test_a_shared_class_shows_whether_two_others_differ_by_more_than_their_studies(seed):
    rng = np.random.default_rng(seed)
    labels, studies = design(x="A" * 20 + "N" * 8, y="B" * 20 + "N" * 8)
    values = rng.normal(size=(1000, 56)) + rng.normal(0, 0.7, (1000, 1)) * (studies == "x")
    values[:60] += 4 * (labels == "N")
    assert parted_by_study(values, labels, studies) == [("A", "B")]
    values[60:120] += 4 * (labels == "A")
    assert parted_by_study(values, labels, studies) == []
    tumours = labels != "N"
    assert parted_by_study(values[:, tumours], labels[tumours], studies[tumours]) == [("A", "B")]
