import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import LinearRegression

from renalmap.analysis.statistics.confounding import CLEAR_P, StudyFit
from tests.subtypes.test_guessing import design


def test_the_difference_within_studies_is_that_of_least_squares():
    labels, studies = design(x="A" * 9 + "N" * 4, y="B" * 7 + "N" * 6)
    values = np.random.default_rng(0).normal(size=(20, len(labels)))
    terms = np.column_stack([labels == "A", labels == "N", studies == "x"])
    found = StudyFit(values, labels, studies).difference(labels == "A", labels == "B")
    assert found.within_studies == pytest.approx(
        LinearRegression().fit(terms, values.T).coef_[:, 0], abs=1e-5
    )


def test_in_one_study_the_evidence_is_students_t():
    labels, studies = design(x="A" * 9 + "B" * 7)
    values = np.random.default_rng(0).normal(size=(20, 16))
    t = stats.ttest_ind(values[:, :9], values[:, 9:], axis=1).statistic
    fit = StudyFit(values, labels, studies)
    assert fit.evidence(fit.difference(labels == "A", labels == "B")) == pytest.approx(
        np.abs(t) / stats.t.isf(CLEAR_P / 2, 14), abs=1e-4
    )
