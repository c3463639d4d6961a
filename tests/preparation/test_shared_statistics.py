"""The small statistics that are written here for speed, against the libraries' own."""

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import Ridge

from renalmap.analysis.statistics.intervals import benjamini_hochberg
from renalmap.analysis.statistics.linear import StudyModel, unit_profiles
from renalmap.analysis.statistics.ranks import percentiles, rank_samples, ranks_among

TIED = np.random.default_rng(0).normal(size=(60, 130)).round(1)


def test_ranks_are_scipys_whether_a_gene_is_ranked_with_the_others_or_among_them():
    expected = stats.rankdata(TIED, axis=0) - 1
    ranked = rank_samples(TIED)
    np.testing.assert_array_equal(ranked.ranks, 2 * expected)
    np.testing.assert_allclose(ranked.quantiles, np.sort(TIED, axis=0), atol=1e-6)
    np.testing.assert_array_equal(ranks_among(TIED[:5], TIED), expected[:5])
    np.testing.assert_array_equal(ranked.percentiles(), percentiles(TIED))


def test_the_false_discovery_rate_is_scipys():
    p = np.random.default_rng(0).random(500).round(2) ** 3
    assert benjamini_hochberg(p) == pytest.approx(stats.false_discovery_control(p))


def test_unit_profiles_give_correlations_and_a_flat_sample_none():
    profiles = unit_profiles(np.column_stack([TIED[:, :4], np.ones(60)]))
    assert (profiles.T @ profiles)[:4, :4] == pytest.approx(np.corrcoef(TIED[:, :4].T))
    assert not profiles[:, 4].any()


@pytest.mark.parametrize("shrinkage", [0, 1, 5])
def test_the_shifts_of_studies_are_scikit_learns_ridge_within_classes(shrinkage):
    random = np.random.default_rng(0)
    model = StudyModel(random.choice(list("ABC"), 60), random.choice(list("xyz"), 60), shrinkage)
    within = np.eye(60) - model.in_class @ np.linalg.pinv(model.in_class)
    ridge = Ridge(shrinkage + 1e-7, fit_intercept=False).fit(within @ model.in_study, within @ TIED[:, 0])
    assert np.diff(model.shifts @ TIED[:, 0]) == pytest.approx(np.diff(ridge.coef_), abs=1e-6)
