import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

from renalmap.analysis.cohort.design import class_counts, confounding
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.cohort.projection import mds, pca
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.selection.quality import run_outliers, run_quality
from renalmap.analysis.settings import Selection
from renalmap.analysis.work import Work


def cohort_of(studies, labels):
    rng = np.random.default_rng(0)
    sheet = pd.DataFrame({"study": list(studies), "label": [label.strip() for label in labels]})
    sheet.index = [f"s{place:02}" for place in sheet.index]
    values = rng.normal(8, 2, (300, 1)) + rng.normal(0, 0.3, (300, len(sheet)))
    for column, size in (("study", 2), ("label", 1)):
        values += rng.normal(0, size, (300, 5))[:, pd.factorize(sheet[column])[0]]
    return Cohort.assemble("c", pd.DataFrame(values, columns=sheet.index), sheet)


@pytest.mark.parametrize("repeats", [2, 10])
def test_pca_matches_scikit_learn(repeats):
    values = cohort_of("xxyy" * repeats, "ABAB" * repeats).values
    expected = PCA(2).fit(values.T.astype(float))
    np.testing.assert_allclose(abs(pca(values).points), abs(expected.transform(values.T)), atol=1e-2)
    np.testing.assert_allclose(pca(values).shares, expected.explained_variance_ratio_, atol=1e-4)


def test_mds_is_torgersons_scaling_of_correlation_distances():
    values = cohort_of("xxyy" * 10, "ABAB" * 10).values
    squared = 1 - np.corrcoef(values - values.mean(axis=1, keepdims=True), rowvar=False)
    centring = np.eye(40) - 1 / 40
    strengths, axes = np.linalg.eigh(-centring @ squared @ centring / 2)
    np.testing.assert_allclose(
        abs(mds(values).points), abs(axes[:, :-3:-1] * strengths[:-3:-1] ** 0.5), atol=1e-4
    )


@pytest.mark.parametrize("shape", [(1, 1), (5, 1), (1, 5), (2, 2), (30, 30)])
def test_projections_of_tiny_or_flat_data_are_finite(shape):
    for values in (np.ones(shape), np.random.default_rng(0).normal(size=shape)):
        assert np.isfinite([pca(values).points, mds(values).points]).all()


def test_the_first_axis_is_study_before_correction_and_class_after():
    cohort = cohort_of("xxyy" * 10, "ABAB" * 10)
    result = run_quality(Inputs(cohort), Selection(correction="blind"), Work())
    assert abs(np.corrcoef(result.before["PCA"].points[:, 0], cohort.sample_studies == "x")[0, 1]) > 0.95
    assert abs(np.corrcoef(result.after["PCA"].points[:, 0], cohort.labels == "A")[0, 1]) > 0.95


def test_a_degraded_sample_is_outlying_and_a_small_class_is_not():
    cohort = cohort_of("x" * 30, "A" * 27 + "BBB")
    cohort.values[:, 4] += np.random.default_rng(1).normal(0, 1.5, 300)
    assert run_outliers(Inputs(cohort), Selection(), Work()).table["sample"].tolist() == ["s04"]


def test_counts_include_unlabelled_samples():
    assert class_counts(cohort_of("xxy", "A A")).to_dict("index") == {
        "x": {"A": 1, "unlabelled": 1},
        "y": {"A": 1, "unlabelled": 0},
    }


@pytest.mark.parametrize(
    ("labels", "named"),
    [
        ("AABB", "confounded with study: A only in x; B only in y"),
        ("ANBN", "no study holds both A and B. Comparing them rests on the N samples"),
        ("AB  ", "No sample of y has a label"),
    ],
)
def test_confounding_is_named(labels, named):
    (sentence,) = confounding(cohort_of("xxyy", labels))
    assert named in sentence


@pytest.mark.parametrize("labels", ["ABAB", "ABBB", "AAAA", "    "])
def test_a_sound_design_draws_no_remark(labels):
    assert confounding(cohort_of("xxyy", labels)) == []
