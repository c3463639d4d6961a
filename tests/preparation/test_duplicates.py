import numpy as np
import pandas as pd
import pytest

from renalmap.analysis.cohort.duplicates import find_duplicates, mark_duplicates
from renalmap.analysis.cohort.model import Cohort


def specimens(count, genes=1500):
    """Three tight classes, so that strangers correlate strongly too."""
    rng = np.random.default_rng(0)
    return rng.normal(0, 2, (genes, 3))[:, np.arange(count) % 3] + rng.normal(8, 0.6, (genes, count))


def measured_again(values):
    rng = np.random.default_rng(1)
    return 0.9 * values + rng.normal(0, 1, (len(values), 1)) + rng.normal(0, 0.1, values.shape)


@pytest.mark.parametrize("count", [30, 100, 600])
def test_specimens_measured_again_in_another_study_are_found(count):
    values = specimens(count + 10)
    values = np.hstack([values[:, :count], measured_again(values[:, [3, 7, *range(count, count + 10)]])])
    assert find_duplicates(values, np.array(["a"] * count + ["b"] * 12)) == [(3, count), (7, count + 1)]


def test_a_study_deposited_twice_is_found_whole():
    values = specimens(20)
    duplicates = find_duplicates(np.hstack([values, measured_again(values)]), np.repeat(["a", "b"], 20))
    assert duplicates == [(place, place + 20) for place in range(20)]


def test_three_copies_all_name_the_first():
    values = specimens(40)
    values[:, [20, 30]] = values[:, [5]] + np.random.default_rng(2).normal(0, 0.1, (len(values), 2))
    assert find_duplicates(values, np.full(40, "a")) == [(5, 20), (5, 30)]


def test_the_only_two_samples_of_a_class_are_not_duplicates():
    values = specimens(40)
    values[:, :2] += np.random.default_rng(2).normal(0, 4, (len(values), 1))
    assert find_duplicates(values, np.full(40, "a")) == []


@pytest.mark.parametrize(("genes", "count"), [(30, 30), (1500, 3), (1500, 30)])
def test_exact_copies_are_found_in_any_panel_or_cohort(genes, count):
    values = specimens(count, genes)
    values[:, 2] = values[:, 0]
    assert find_duplicates(values, np.full(count, "a")) == [(0, 2)]


def test_pairs_from_the_sheet_join_those_found():
    values = pd.DataFrame(specimens(4), columns=list("abcd")).assign(c=lambda table: table["b"])
    sheet = pd.DataFrame({"duplicate_of": ["c", "", "", "elsewhere"]}, index=list("abcd"))
    assert mark_duplicates(Cohort.assemble("x", values, sheet)).samples["duplicate_of"].tolist() == [
        "",
        "a",
        "a",
        "",
    ]


def test_the_thirteen_pairs_of_tcga_are_found_and_no_other(tcga):
    duplicates = find_duplicates(tcga.values, tcga.sample_studies)
    specimen = tcga.samples["specimen"].to_numpy()
    assert len(duplicates) == 13
    assert all(specimen[first] == specimen[copy] for first, copy in duplicates)


@pytest.mark.parametrize("name", ["gse6344", "kidpack", "nanostring"])
def test_other_real_cohorts_have_none(name, request):
    cohort = request.getfixturevalue(name)
    assert find_duplicates(cohort.values, cohort.sample_studies) == []


def test_the_only_two_normals_of_a_study_are_not_duplicates_though_they_vary_less_than_tumours():
    values, rng = specimens(80), np.random.default_rng(2)
    values[:, :2] = rng.normal(8, 1, (len(values), 1)) + rng.normal(0, 0.3, (len(values), 2))
    assert find_duplicates(values, np.full(80, "a")) == []
