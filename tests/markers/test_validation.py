from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from scipy.stats import zscore

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.errors import UserError
from renalmap.analysis.genes.signature import Signature
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.markers.clustering import cluster_samples
from renalmap.analysis.signature.clustering import run_cluster_validation, run_dbu_validation
from renalmap.analysis.signature.settings import SignatureOptions
from renalmap.analysis.work import Work
from renalmap.library.analyses.markers import EVERY_GENE
from renalmap.library.options import MarkersOptions
from tests.markers.cohorts import simulate

QUICK = {"iterations": 30, "folds": 3, "n_neighbors": 8, "eps": 1.5}
SETTINGS = SignatureOptions(**QUICK)
FIRST = simulate({("A", "x"): 15, ("B", "x"): 15}, markers=20)
SECOND = replace(
    simulate({("A", "y"): 14, ("B", "y"): 12, ("C", "y"): 12}, markers=20, seed=1), name="second"
)


def test_samples_are_joined_as_scipy_joins_z_scores_by_uncentred_correlation():
    values = np.random.default_rng(0).normal(8, np.arange(1, 13)[:, None], (12, 25))
    answer = hierarchy.linkage(zscore(values, axis=1).T, "average", "cosine")
    np.testing.assert_allclose(cluster_samples(values), answer, atol=1e-9)


def test_genes_that_are_all_higher_in_one_class_still_separate_it():
    one_way = Signature(name="up", genes=tuple(FIRST.genes[0:20:2]))
    assert run_cluster_validation(Inputs(FIRST, one_way), SETTINGS, Work()).clusters.agreement.correct == 30


def test_at_home_the_result_is_circular():
    result = run_dbu_validation(Inputs(FIRST), SETTINGS, Work())
    assert (result.circular, result.pan_renal) == (True, None)
    assert any(caveat.startswith("Circular") for caveat in result.dbu.caveats)


def test_another_cohort_is_scored_on_the_two_classes_and_names_the_genes_it_lacks():
    lacking = SECOND.take(genes=SECOND.genes != "g003")
    result = run_cluster_validation(Inputs(FIRST, external=(lacking,)), SETTINGS, Work())
    assert not result.circular, "the samples share names with the first cohort's, but nothing else"
    assert (result.clusters.agreement.correct, result.clusters.agreement.labelled) == (26, 26)
    assert result.directions == (19, 19)
    assert any("second lacks: g003" in caveat for caveat in result.caveats)


def test_the_pan_renal_check_counts_one_class_among_the_others():
    result = run_dbu_validation(Inputs(FIRST, external=(SECOND,)), SETTINGS, Work())
    pan = result.pan_renal
    assert (pan.label, pan.together, pan.total, pan.others, len(pan.map.samples)) == ("A", 14, 14, 0, 38)


def test_copies_of_the_samples_that_chose_the_genes_are_not_scored():
    names = [f"t{number}" for number in range(41)]
    values = pd.DataFrame(np.hstack([SECOND.values, FIRST.values[:, :3]]), SECOND.genes, names)
    mixed = Cohort.assemble("mixed", values, pd.concat([SECOND.samples, FIRST.samples[:3]]).set_axis(names))
    result = run_cluster_validation(Inputs(FIRST, external=(mixed,)), SETTINGS, Work())
    assert len(result.clusters.samples) == 26
    with pytest.raises(UserError, match="Choose an independent cohort"):
        run_cluster_validation(Inputs(FIRST, external=(replace(FIRST, name="copy"),)), SETTINGS, Work())


def test_a_gene_set_is_validated_whole_even_without_labels():
    unlabelled = replace(FIRST, samples=FIRST.samples.assign(label=""))
    panel = Signature(name="panel", genes=tuple(FIRST.genes[15:25]))
    result = run_cluster_validation(Inputs(unlabelled, panel), SETTINGS, Work())
    assert (result.clusters.gene_count, result.clusters.agreement) == (10, None)
    assert result.clusters.samples["cluster"].value_counts().tolist() == [15, 15]


def test_dbu_groups_can_be_compared_and_are_marked_circular():
    cohort = simulate({("A", "x"): 16, ("B", "x"): 12}, genes=60, markers=40)
    settings = MarkersOptions(groups=("dbu1", "DBU2"), iterations=30, n_neighbors=8, eps=1.5)
    result = EVERY_GENE.result(Inputs(cohort), settings, Work())
    assert (result.groups, result.sizes) == (("DBU1", "DBU2"), (16, 12))
    assert result.table.loc["g000", "higher_in"] == "DBU1"
    assert result.caveats[0].startswith("Circular: the DBU group DBU1")
