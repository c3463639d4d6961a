import numpy as np
import pytest
from scipy.stats import rankdata

from renalmap.analysis.case.freeze import calibrate
from renalmap.analysis.case.mixture import Calibration, Mixture, Unmixer, class_profiles
from renalmap.analysis.statistics.ranks import order_codes, percentiles, percentiles_of_codes


def test_percentiles_are_scipys_mid_ranks_even_on_a_subset():
    values = np.random.default_rng(0).poisson(3, (200, 4)).astype(float)
    assert percentiles(values) == pytest.approx((rankdata(values, axis=0) - 0.5) / 200, abs=1e-6)
    subset = percentiles_of_codes(order_codes(values[:, 0])[::7])
    assert subset == pytest.approx(percentiles(values[::7])[:, 0])


def test_the_mixture_is_scikit_learns_non_negative_weighted_regression():
    from sklearn.linear_model import LinearRegression

    rng = np.random.default_rng(1)
    profiles, weights = rng.random((500, 4)), rng.random(500)
    sample = profiles @ [0.7, 0.3, -0.2, 0] + rng.normal(0, 0.1, 500)
    expected = LinearRegression(positive=True).fit(profiles, sample, weights)
    unmixer = Unmixer(profiles, weights)
    fit = unmixer.fit(sample)
    assert fit.coefficients == pytest.approx(expected.coef_, abs=1e-3)
    assert fit.correlation**2 == pytest.approx(expected.score(profiles, sample, weights), abs=1e-3)
    rest = profiles[:, 1:]
    score = LinearRegression(positive=True).fit(rest, sample, weights).score(rest, sample, weights)
    explained = unmixer.explained_by(np.arange(4) > 0, fit)
    assert explained / (fit.explained + fit.residual) == pytest.approx(score, abs=1e-3)


def test_a_study_effect_stays_out_of_the_difference_between_classes():
    classes = np.repeat([0, 2, 1, 2], 40)  # only class 2 is in both studies
    studies = np.repeat([0, 1], 80)
    ranks = np.array([0.3 + 0.2 * studies, 0.3 + 0.2 * (classes == 1)], np.float32)
    profiles, spread = class_profiles(ranks, classes, studies, np.arange(160))
    assert profiles[:, 1] - profiles[:, 0] == pytest.approx([0, 0.2], abs=0.025)
    assert spread[0] > 0.05 > spread[1]


def test_calibration_recovers_the_odds_that_made_the_labels():
    rng = np.random.default_rng(2)
    shares = rng.dirichlet([0.5] * 3, 4000)
    doubt = rng.choice([0.001, 0.1], 4000)[:, None, None] * (1 - np.eye(3))
    true = Calibration(0.2, 4, 0.05).probabilities(shares, doubt)
    mixtures = [
        (rng.choice(3, p=odds), Mixture(*mixture, 1))
        for odds, *mixture in zip(true, shares, doubt, strict=True)
    ]
    assert np.abs(calibrate(mixtures, 4000).probabilities(shares, doubt) - true).mean() < 0.015
