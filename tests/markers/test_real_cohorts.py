from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from renalmap.analysis.importing.cohort import import_cohort
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.markers.roc import roc_table
from renalmap.analysis.markers.settings import ContrastSettings
from renalmap.analysis.markers.table import group_values, run_contrast, run_markers
from renalmap.analysis.signature.clustering import run_cluster_validation, run_dbu_validation
from renalmap.analysis.signature.cogs import cogs
from renalmap.analysis.signature.external import run_accuracy
from renalmap.analysis.signature.settings import SignatureOptions, ValidationSettings
from renalmap.analysis.work import Work
from tests.markers.cohorts import swapped


def markers(cohort, *groups):
    return run_markers(Inputs(cohort), ContrastSettings(groups=groups), Work())


def test_clear_cell_carcinoma_has_its_known_markers(tcga):
    known = markers(tcga, "ccRCC", "normal").table.loc[["CA9", "NDUFA4L2"]]
    assert (known["direction"] == "up").all()
    assert (known["auc"] > 0.9).all()


def test_clear_cell_and_chromophobe_meet_only_through_the_normals(tcga):
    assert any("through a bridge, normal" in caveat for caveat in markers(tcga, "ccRCC", "chRCC").caveats)


def test_with_the_study_term_removed_no_gene_tells_the_two_pipelines_normals_apart(tcga):

    values, samples = group_values(Inputs(tcga), ContrastSettings(groups=("normal",)), tcga.genes, Work())
    normal = samples["label"] == "normal"
    sides = [np.flatnonzero(normal & (samples["study"] == study)) for study in tcga.studies]
    assert (roc_table(values.to_numpy(), *sides)["auc"] > 0.9).mean() < 0.005


def test_cogs_calls_real_oncocytomas_by_a_rule_that_owes_them_nothing(nanostring):
    inputs = Inputs(nanostring, cogs(), (swapped(nanostring, "chRCC", "RO"),))
    result = run_accuracy(inputs, ValidationSettings(), Work())
    assert (result.home.figures["n"], result.home.scheme) == (30, "locked")
    assert result.home.figures["correct"] >= 28
    assert result.headline.figures["correct"] <= 2


def test_the_directions_of_the_cogs_rule_are_those_of_a_series_that_chose_it(real_data):
    means = import_cohort("means", [real_data / "gse19982-means/profiles.tsv.gz"])
    levels = pd.DataFrame(means.values, means.genes, means.sample_names)
    differences = (levels["chRCC_mean"] - levels["RO_mean"]).reindex(cogs().genes).dropna()
    assert np.sign(pd.Series(cogs().rule.weights)).to_dict() == np.sign(differences).to_dict()


def test_the_papers_clustering_on_cogs_agrees_with_real_oncocytomas(nanostring):
    inputs, settings = Inputs(nanostring, cogs()), SignatureOptions(iterations=200)
    assert run_cluster_validation(inputs, settings, Work()).clusters.agreement.correct >= 29
    assert run_dbu_validation(inputs, settings, Work()).dbu.agreement.correct >= 29


def test_a_rule_from_rna_seq_calls_arrays_and_fails_when_their_labels_are_swapped(tcga, gse6344):
    inputs = Inputs(tcga, external=(gse6344, swapped(gse6344, "ccRCC", "normal")))
    settings = ValidationSettings(groups=("ccRCC", "normal"), size=6, folds=2)
    true, false = (each.figures for each in run_accuracy(inputs, settings, Work()).external)
    assert true["n"] == false["n"] == 20
    assert true["correct"] >= 18
    assert false["correct"] <= 2


def test_a_rule_from_arrays_calls_rna_seq_and_counts_each_specimen_once(tcga, gse6344):
    figures = run_accuracy(
        Inputs(gse6344, external=(tcga,)), ValidationSettings(folds=2), Work()
    ).headline.figures
    assert figures["n"] == 27 + 75 - 13
    assert figures["accuracy"] > 0.9


@pytest.mark.parametrize(("other_classes", "fewest", "most"), [("linking", 0, 1), ("all", 7, 10)])
def test_random_halves_of_one_class_have_no_markers_beside_quiet_normals(tcga, other_classes, fewest, most):
    splits_with_markers = 0
    for seed in range(10):
        labels = tcga.labels.copy()
        own = np.random.default_rng(seed).permutation(np.flatnonzero(labels == "chRCC"))
        labels[own] = ["A"] * 8 + ["B"] * 8 + [""] * (len(own) - 16)
        inputs = Inputs(replace(tcga, samples=tcga.samples.assign(label=labels)))
        settings = ContrastSettings(groups=("A", "B"), other_classes=other_classes)
        splits_with_markers += (run_contrast(inputs, settings, Work()).table["p_adj"] < 0.05).any()
    assert fewest <= splits_with_markers <= most
