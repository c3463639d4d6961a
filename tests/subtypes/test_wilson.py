import pytest
from scipy.stats import binomtest

from renalmap.analysis.statistics.intervals import wilson_interval


@pytest.mark.parametrize(("correct", "total"), [(68, 72), (14, 14), (0, 5), (1, 2), (4990, 5000)])
@pytest.mark.parametrize("confidence", [0.8, 0.95])
def test_wilson_interval_agrees_with_scipy(correct, total, confidence):
    expected = binomtest(correct, total).proportion_ci(confidence, method="wilson")
    assert wilson_interval(correct, total, confidence) == pytest.approx(tuple(expected), abs=1e-12)


def test_nothing_counted_rules_nothing_out():
    assert wilson_interval(0, 0) == (0, 1)
