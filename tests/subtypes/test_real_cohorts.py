"""Accuracy on public kidney cohorts, with the default settings."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from renalmap.analysis.cohort.duplicates import duplicates_between
from renalmap.analysis.subtypes.tree import Split
from renalmap.analysis.subtypes.validation import scored
from renalmap.components.subtypes.summary import shown_external
from tests.subtypes.simulate import run


def calls(result, scheme):
    return scored(result.calls, scheme=scheme, predictor="centroid", genes=50)


def accuracy(result, scheme):
    return (calls(result, scheme)["outcome"] == "correct").mean()


@pytest.fixture(scope="module")
def trained_on_tcga(tcga, gse6344):
    tumours = replace(gse6344.take(samples=gse6344.labels == "ccRCC"), name="tumours")
    labels = gse6344.samples["label"].map({"ccRCC": "normal", "normal": "ccRCC"})
    swapped = replace(gse6344, name="swapped", samples=gse6344.samples.assign(label=labels))
    return run(tcga, gse6344, tumours, swapped, folds=10)


def test_k_fold_accuracy_on_tcga_reaches_the_papers(trained_on_tcga):
    assert len(calls(trained_on_tcga, "k-fold")) == 173
    assert accuracy(trained_on_tcga, "k-fold") >= 0.94


def test_k_fold_accuracy_on_log_ratios_is_over_ninety_percent(kidpack):
    assert accuracy(run(kidpack, folds=10), "k-fold") >= 0.9


def test_a_tree_from_rna_seq_calls_arrays_and_calls_tumours_alone_the_same(trained_on_tcga):
    external = trained_on_tcga.calls.query("predictor == 'centroid' and genes == 50").set_index("sample")
    alone = external[external["held_out"] == "tumours"]
    together = external[external["held_out"] == "gse6344"]
    assert (len(together), len(alone)) == (20, 10)
    assert (together["outcome"] == "correct").sum() >= 18
    assert alone["call"].equals(together.loc[alone.index, "call"])


def test_swapped_labels_fail(trained_on_tcga):
    rows = shown_external(trained_on_tcga, "centroid").set_index("cohort")
    assert rows["n"].to_dict() == {"gse6344": 20, "tumours": 10, "swapped": 20}
    assert rows.at["swapped", "correct"] <= 2


def test_the_node_that_only_normals_bridge_has_no_gene_that_parts_the_two_pipelines(trained_on_tcga, tcga):
    node = trained_on_tcga.nodes[1]
    assert node.split == Split(("ccRCC", "pRCC"), ("chRCC",))
    sheet = tcga.samples[tcga.samples.duplicated("specimen", keep=False)].sort_values(["specimen", "study"])
    duplicates = pd.DataFrame(tcga.values, tcga.genes, tcga.sample_names).loc[node.genes["gene"], sheet.index]
    pipeline = duplicates.to_numpy()[:, ::2].mean(axis=1) - duplicates.to_numpy()[:, 1::2].mean(axis=1)
    assert (np.abs(pipeline - np.median(pipeline)) < node.genes["log_fc"].abs() / 2).all()


def test_shuffled_tcga_labels_score_no_better_than_guessing_the_largest_class(tcga):
    shuffled = replace(
        tcga, samples=tcga.samples.assign(label=np.random.default_rng(0).permutation(tcga.labels))
    )
    assert accuracy(run(shuffled), "k-fold") <= 75 / 186


def test_specimens_processed_by_both_pipelines_are_found_from_their_values_alone(tcga):
    anonymous = replace(
        tcga, samples=tcga.samples.assign(duplicate_of="").rename(index=lambda name: name[::-1])
    )
    first, second = (anonymous.take(samples=tcga.sample_studies == study) for study in tcga.studies)
    overlap = duplicates_between(first, second)
    assert len(overlap) == 13
    assert (
        second.samples.loc[overlap.index, "specimen"].tolist()
        == first.samples.loc[overlap, "specimen"].tolist()
    )
