"""The 2022 paper's panels of genes (4A, 4B, S2), sizes scored by DBU (S3) and validation PCA (S5)."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.metrics.cluster import contingency_matrix

import renalmap
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.signature.external import OPEN_FUNNEL
from renalmap.analysis.signature.settings import SizeSettings
from renalmap.analysis.signature.sizes import _pure, run_sizes
from renalmap.analysis.work import Work
from tests.markers.cohorts import BRIDGED, simulate

PAIR = {("A", "x"): 30, ("B", "x"): 30}
QUICK = {"iterations": 20, "eps": 1.5, "n_neighbors": 8, "folds": 3}


def sizes(cohort, **options):
    return run_sizes(Inputs(cohort), SizeSettings.of(groups=("A", "B"), **options), Work())


def test_dbu_parts_real_groups_at_each_size_and_not_shuffled_ones():
    curve = sizes(simulate(PAIR, markers=16), size=12).curve
    assert curve.index.tolist() == [2, 5, 10, 12, 16]
    assert (curve["purity"].iloc[1:] >= 0.95).all()
    assert (curve["shuffled_purity"] < 0.65).all()


def test_genes_chosen_from_noise_score_no_better_than_shuffled_labels():
    curve = sizes(simulate(PAIR, markers=0), **OPEN_FUNNEL).curve
    assert curve.index[-1] == 60
    assert (curve["low"] < curve["shuffled_purity"]).all()


def test_sizes_are_not_scored_where_study_gives_the_class_away():
    assert "cannot score" in sizes(simulate(BRIDGED, study_effect=1, markers=16))


@pytest.mark.parametrize("seed", range(5))
def test_purity_is_scikit_learns_with_ambiguous_samples_wrong(seed):
    random = np.random.default_rng(seed)
    calls, labels = random.integers(-1, 3, 40), random.choice(["A", "B"], (4, 40))
    called = calls >= 0
    expected = [contingency_matrix(row[called], calls[called]).max(axis=0).sum() for row in labels]
    assert _pure(calls, labels).tolist() == expected


def test_a_signature_has_its_genes_panels_and_the_validation_cohorts_pca():
    home = simulate(PAIR, markers=16)
    design = {(label, study): 8 for label in "AB" for study in "yz"}
    other = replace(simulate(design, study_effect=2, markers=16, seed=1), name="other")
    result = renalmap.signature(home, size=10, validate=other, **QUICK)

    chosen = result.signature.set_index("gene")["higher_in"]
    for key, group in (("trial_genes_first", "A"), ("trial_genes_second", "B")):
        figure = result.figures[key]
        genes = list(figure.layout.yaxis.ticktext)
        assert genes == chosen.index[chosen == group].tolist()
        own = home.expression.loc[genes, home.labels == "A"]
        np.testing.assert_allclose(result._charts[key].figure.data[0].median, own.median(axis=1), rtol=1e-6)
    table = result.validation_expression.set_index(["cohort", "gene", "label"])
    assert table.loc[("trial", genes[0], "A"), ["n", "max"]].tolist() == [30, own.iloc[0].max()]
    assert "Circular" in result.captions["trial_genes_first"]
    assert "Circular" not in result.captions["other_genes_first"]
    assert "dbu_by_size" in {*result.figures} & {*result.tables}

    pca = result.validation_pca
    assert set(pca["cohort"]) == {"other"}
    assert sum(name.startswith("other_pca-") for name in result.figures) == 4
    expected = PCA(1, svd_solver="full").fit_transform(other.values.T)[:, 0]
    np.testing.assert_allclose(pca["pc1_before"].abs(), np.abs(expected), rtol=1e-3)
    with_study = pca.filter(like="pc1").corrwith(pca["study"] == "y").abs()
    assert with_study["pc1_before"] > 0.9
    assert with_study["pc1_after"] < 0.3
