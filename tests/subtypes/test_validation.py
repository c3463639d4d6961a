"""Nothing held out may reach training, and nothing seen in training may count as independent."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from renalmap.analysis.cohort.duplicates import duplicates_between, specimen_groups
from renalmap.analysis.cohort.model import Cohort, Study
from renalmap.analysis.statistics.ranks import rank_samples
from renalmap.analysis.subtypes.settings import SubtypesSettings
from renalmap.analysis.subtypes.validation import (
    METHOD,
    TreeLearner,
    confusion,
    count_outcomes,
    scored,
    study_folds,
    tree_folds,
)
from renalmap.analysis.validation.folds import Fold, cross_validate
from renalmap.analysis.validation.scoring import SEEN
from renalmap.analysis.work import Pool, Work
from renalmap.components.subtypes.summary import headline, shown_external, shown_scores
from tests.subtypes.simulate import FOUR, run, says, simulate

CALL = ["call", "narrowed_to", "posterior"]


def external_calls(result):
    return (
        result.calls[result.calls["scheme"] == "external"]
        .set_index(["sample", "predictor", "genes"])
        .sort_index()
    )


def renamed(cohort, names):
    return replace(cohort, samples=cohort.samples.set_axis(pd.Index(names, name="sample")))


@pytest.mark.parametrize("correction", ["none", "blind", "labels"])
def test_a_held_out_call_ignores_its_own_label_and_everything_else_held_out(correction):
    cohort = simulate({"a": FOUR | {"normal": 5}, "b": FOUR}, effect=0.6)
    test = np.arange(0, len(cohort.labels), 4)
    fold = Fold("fold", np.delete(np.arange(len(cohort.labels)), test), test)

    def calls_of_first(values, labels):
        settings = SubtypesSettings(correction=correction)
        shared = TreeLearner(
            rank_samples(values),
            cohort.sample_names,
            labels,
            cohort.sample_studies,
            np.ones(400, bool),
            settings,
        )
        return cross_validate(shared, [fold], Work())[0].calls.query("sample == 'training-0000'")[CALL]

    values, labels = cohort.values.copy(), cohort.labels.copy()
    values[:, test[1:]] = np.random.default_rng(0).normal(0, 50, (400, len(test) - 1))
    labels[test] = "RO"
    pd.testing.assert_frame_equal(
        calls_of_first(values, labels), calls_of_first(cohort.values, cohort.labels)
    )


@pytest.mark.parametrize("correction", ["auto", "labels"])
def test_shuffled_labels_score_at_chance(correction):
    cohort = simulate({"a": dict.fromkeys(FOUR, 15), "b": dict.fromkeys(FOUR, 15)}, genes=1000)
    cohort.samples["label"] = np.random.default_rng(0).permutation(cohort.labels)
    table = count_outcomes(run(cohort, correction=correction).calls, METHOD).query("predictor == 'centroid'")
    assert table["accuracy"].mean() == pytest.approx(0.25, abs=0.07)


def test_duplicates_and_patients_are_never_on_both_sides():
    cohort = simulate({"a": FOUR, "b": FOUR})
    cohort.samples.loc[cohort.sample_names[24:30], "duplicate_of"] = cohort.sample_names[:6]
    cohort.samples["patient"] = ["P" if number in (10, 40) else "" for number in range(48)]
    groups = specimen_groups(cohort)
    folds = tree_folds(cohort.labels, groups, SubtypesSettings())
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(48))
    by_study = study_folds(cohort.labels, cohort.sample_studies, groups)
    assert len(by_study) == 2
    for fold in folds + by_study:
        assert not set(groups[fold.train]) & set(groups[fold.test])


def test_the_result_is_the_same_on_two_workers():
    cohort = simulate({"a": FOUR, "b": FOUR}, effect=0.6)
    with ThreadPoolExecutor(2) as executor:
        parallel = run(cohort, work=Work(threads=Pool(executor, 2)))
    pd.testing.assert_frame_equal(parallel.calls, run(cohort).calls)


def test_a_wrong_turn_counts_as_wrong_even_if_no_call_follows():
    result = run(simulate({"a": dict.fromkeys(FOUR, 25)}, effect=0.15), min_posterior=0.99)
    calls = scored(result.calls, predictor="bccp", genes=10)
    stopped = calls[calls["narrowed_to"] != ""]
    on_track = [
        label in branch for label, branch in zip(stopped["label"], stopped["narrowed_to"], strict=True)
    ]
    assert stopped["outcome"].tolist() == ["unclassified" if right else "wrong" for right in on_track]
    assert confusion(calls, FOUR)["wrong branch"].sum() == on_track.count(False) > 0
    assert ((calls["posterior"] < 0.99) == (calls["call"] == "unclassified")).all()


def test_an_external_call_depends_on_no_other_sample_no_label_and_no_scale():
    training, external = (
        simulate({"a": FOUR}, effect=0.6),
        simulate({"b": FOUR}, name="other", effect=0.6, seed=1),
    )
    together = external_calls(run(training, external))
    alone = external.take(samples=np.array([5]))
    alone = replace(alone, values=alone.values * 2 - 3, samples=alone.samples.assign(label=""))
    result = run(training, alone)
    calls = external_calls(result)
    pd.testing.assert_frame_equal(calls[CALL], together.loc[calls.index, CALL])
    assert says(result, "Called but not scored: 1 sample of other with no label")


def test_an_external_cohort_may_hold_one_class_fewer_genes_and_classes_unknown_to_the_tree():
    external = simulate({"b": {"pRCC": 7, "normal": 3}}, name="other", seed=1).take(
        genes=np.arange(0, 400, 2)
    )
    result = run(simulate({"a": FOUR}), external)
    assert (
        scored(result.calls, scheme="external", predictor="centroid", genes=50)["call"].tolist()
        == ["pRCC"] * 7
    )
    assert says(result, "refitted on the 200 genes")
    assert says(result, "does not know (normal)")


@pytest.mark.parametrize("genes", [30, 1500])
def test_a_training_sample_under_another_name_is_not_scored(genes):
    training, external = (
        simulate({"a": FOUR}, genes=genes),
        simulate({"b": FOUR}, name="other", genes=genes, seed=1),
    )
    external.values[:, 0] = training.values[:, 3] + 1
    result = run(training, external)
    assert set(count_outcomes(result.calls, METHOD).query("scheme == 'external'")["n"]) == {23}
    assert set(external_calls(result).loc["other-0000", "note"]) == {f"{SEEN} (training-0003)"}
    assert says(result, "the same specimen or patient: 1 sample of other")


def test_a_cohort_cannot_validate_itself():
    cohort = simulate({"a": FOUR})
    assert scored(run(cohort, cohort).calls, scheme="external").empty


def test_public_accessions_and_patients_show_duplicates_but_plain_names_do_not():
    training = renamed(simulate({"a": {"RO": 4}}), ["GSM12", "S1", "S2", "TCGA-KL-8325-01A"])
    external = renamed(
        simulate({"b": {"RO": 5}}, seed=1), ["GSM123", "GSM12_b", "S1", "S9", "tcga.kl.8325.11"]
    )
    training.samples["patient"], external.samples["Patient ID"] = ["", "", "p7", ""], ["", "", "", "P7", ""]
    assert duplicates_between(training, external).to_dict() == {
        "GSM12_b": "GSM12",
        "S9": "S2",
        "tcga.kl.8325.11": "TCGA-KL-8325-01A",
    }


def test_an_external_cohort_that_cannot_be_compared_gives_the_cause_and_stops_no_other():
    training = simulate({"a": FOUR})
    result = run(
        training,
        Cohort.assemble("probes", pd.DataFrame({"x": [1, 2]}, ["1007_s_at", "1053_at"]), pd.DataFrame()),
        replace(training, name="empty", excluded=tuple(training.sample_names)),
        replace(training, name="ratios", studies={"a": Study(scale="ratio")}),
        simulate({"b": FOUR}, name="good", seed=1),
    )
    rows = shown_external(result, "centroid").set_index("cohort")
    assert rows["correct"].to_dict() == {"probes": 0, "empty": 0, "ratios": 0, "good": 24}
    assert says(result, "Not tested on probes. probes shares 0 genes")
    assert "Every sample of empty is left out" in rows.at["empty", "note"]
    assert "Log ratios" in rows.at["ratios", "note"]
    assert headline(result, "centroid")[1].startswith("24 of 24 on good;")


def test_a_specimen_counts_once_in_training_and_in_every_score_unless_the_paper_is_followed():
    cohort, other = simulate({"a": FOUR, "b": FOUR}), simulate({"c": FOUR}, name="other", seed=1)
    cohort.samples.loc[cohort.sample_names[24:27], "duplicate_of"] = cohort.sample_names[:3]
    other.samples.loc["other-0001", "duplicate_of"] = "other-0000"
    again = replace(other.take(samples=np.arange(10, 15)), name="again")
    once, all_ = run(cohort, other, again), run(cohort, other, again, preset="paper")
    assert (len(once.samples), len(all_.samples)) == (45, 48)
    assert shown_scores(once, "centroid")["n"].tolist() == [45, 45, 23]
    assert shown_scores(all_, "centroid")["n"].tolist() == [48, 48, 29]
    assert shown_external(once, "centroid")["n"].tolist() == [23, 5]
    assert once.node_accuracy.groupby("scheme", sort=False)["n"].max().tolist() == [45, 45, 23]


def test_a_node_with_no_gene_that_differs_makes_no_call():
    cohort = simulate({"a": {"ccRCC": 9, "pRCC": 3}})
    cohort.values[:] = cohort.values[:, :1]
    assert set(run(cohort, repeats="all").calls["outcome"]) == {"unclassified"}


def test_accuracy_on_a_saved_signature_is_circular_only_for_the_samples_that_chose_it():
    cohort, other = simulate({"a": FOUR, "b": FOUR}), simulate({"c": FOUR}, name="other", seed=1)
    first = run(cohort)
    again = run(cohort, other, signature=first.signature(first.nodes[0]))
    assert again.doubts == {"k-fold": "circular", "leave-one-study-out": "circular"}
    assert "on other" in headline(again, "centroid")[1]
    assert headline(run(cohort, signature=first.signature(first.nodes[0])), "centroid")[0] == "Not measurable"
