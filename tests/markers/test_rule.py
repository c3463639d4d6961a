"""A locked rule calls each sample alone, and its accuracy is able to fail."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import recall_score, roc_auc_score

from renalmap.analysis.cohort.model import Study
from renalmap.analysis.errors import UserError
from renalmap.analysis.genes.signature import Signature
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.markers.table import remembered_contrast
from renalmap.analysis.signature.external import OPEN_FUNNEL, apply_signature, run_accuracy
from renalmap.analysis.signature.funnel import fit_folds
from renalmap.analysis.signature.rule import Rule
from renalmap.analysis.signature.selection import locked_signature, run_signature
from renalmap.analysis.signature.settings import ValidationSettings
from renalmap.analysis.statistics.intervals import auc_interval
from renalmap.analysis.work import Work
from tests.markers.cohorts import BRIDGED, relabelled, renamed, simulate, swapped

SETTINGS = ValidationSettings(groups=("A", "B"), folds=4)
OPEN = SETTINGS.changed(**OPEN_FUNNEL)
TRAINING = simulate({("A", "x"): 15, ("B", "x"): 15}, markers=20)
OUTSIDE = replace(simulate({("A", "y"): 14, ("B", "y"): 12}, markers=20, seed=1), name="outside")
LOPSIDED = {("A", "x"): 40, ("B", "x"): 2, ("A", "y"): 2, ("B", "y"): 40}


def locked(cohort, settings=SETTINGS):
    return locked_signature(Inputs(cohort), run_signature(Inputs(cohort), settings.funnel, Work()), Work())


@pytest.fixture(scope="module")
def signature():
    return locked(TRAINING)


@pytest.fixture(scope="module")
def rule(signature):
    return Rule.unlock(signature.rule)


def test_a_score_depends_on_no_other_sample_and_on_no_order(rule):
    scores, random = rule.score(OUTSIDE.values, OUTSIDE.genes), np.random.default_rng(0)
    for size in (1, 2, 13, 26):
        columns, rows = random.permutation(26)[:size], random.permutation(300)
        again = rule.score(OUTSIDE.values[np.ix_(rows, columns)], OUTSIDE.genes[rows])
        np.testing.assert_array_equal(again, scores[columns])


def test_a_score_is_the_same_on_any_scale_that_keeps_a_samples_order(rule):
    bent = np.exp2(OUTSIDE.values.astype(float)) * np.arange(1, 27)
    np.testing.assert_array_equal(rule.score(bent, OUTSIDE.genes), rule.score(OUTSIDE.values, OUTSIDE.genes))


def test_outside_labels_change_the_score_and_no_call(signature):
    true, false, bare = (
        apply_signature(signature, cohort)
        for cohort in (OUTSIDE, swapped(OUTSIDE, "A", "B"), relabelled(OUTSIDE, ""))
    )
    assert true.calls["call"].tolist() == false.calls["call"].tolist() == bare.calls["call"].tolist()
    assert [(each.figures["correct"], each.figures["auc"]) for each in (true, false)] == [(26, 1), (0, 0)]
    assert bare.unmeasured == "No sample is labelled A or B."


def test_the_figures_are_scikit_learns(signature):
    weak = simulate({("A", "y"): 30, ("B", "y"): 20}, markers=20, effect=0.15, seed=2)
    accuracy = apply_signature(signature, weak)
    labels, calls, figures = weak.labels, accuracy.calls, accuracy.figures
    assert 0.55 < figures["auc"] < 0.95
    assert figures["auc"] == pytest.approx(roc_auc_score(labels == "A", calls["score"]))
    recalls = recall_score(labels, calls["call"], average=None)
    assert [figures["sensitivity"], figures["specificity"]] == pytest.approx(recalls)


@pytest.mark.parametrize(("shift", "true"), [(0, 0.5), (1.19, 0.8), (2.9, 0.98)])
def test_the_interval_of_the_auc_covers_the_truth_even_near_one(shift, true):
    draws = np.random.default_rng(0).normal(size=(300, 2, 10))
    _, low, high = np.array([auc_interval(a + shift, b) for a, b in draws]).T
    assert np.mean((low <= true) & (true <= high)) > 0.93
    assert np.mean(high - low) < 0.5


def test_a_panel_with_some_of_the_genes_is_called_on_those(signature):
    accuracy = apply_signature(signature, OUTSIDE.take(genes=np.arange(6)))
    assert (accuracy.figures["correct"], accuracy.genes) == (26, (6, 20))
    assert (
        "None of the signature's genes"
        in apply_signature(signature, OUTSIDE.take(genes=np.arange(50, 99))).unmeasured
    )


def test_genes_that_all_go_one_way_need_other_genes_beside_them(rule):
    up = np.arange(0, 20, 2)
    with_housekeepers = np.r_[up, 100:110]
    calls = rule.predict(OUTSIDE.values[with_housekeepers], OUTSIDE.genes[with_housekeepers])
    assert np.mean(calls == OUTSIDE.labels) > 0.9
    with pytest.raises(UserError, match="rank alike"):
        rule.predict(OUTSIDE.values[up], OUTSIDE.genes[up])


def test_ratios_are_called_by_a_rule_for_ratios_only(signature):
    first, second = (
        replace(each, studies=dict.fromkeys(each.studies, Study(scale="ratio")))
        for each in (TRAINING, OUTSIDE)
    )
    assert "Log ratios" in apply_signature(signature, second).unmeasured
    assert "Log ratios" in apply_signature(locked(first), OUTSIDE).unmeasured
    assert apply_signature(locked(first), second).figures["correct"] == 26


def test_a_held_out_score_is_that_of_the_rule_locked_on_the_other_folds():
    inputs = Inputs(TRAINING)
    held_out = fit_folds(inputs, remembered_contrast(inputs, SETTINGS.funnel.contrast, Work()), 4, Work())[0][
        1
    ]
    rest = locked(TRAINING.take(samples=np.setdiff1d(np.arange(30), held_out)))
    alone = apply_signature(rest, TRAINING.take(samples=held_out)).calls["score"]
    np.testing.assert_allclose(
        run_signature(inputs, SETTINGS.funnel, Work()).held_out.calls["score"][alone.index], alone, rtol=1e-4
    )


def test_renamed_training_samples_are_not_scored(signature):
    as_outside = run_accuracy(Inputs(TRAINING, external=(renamed(TRAINING),)), SETTINGS, Work())
    as_own = run_accuracy(Inputs(renamed(TRAINING), signature), SETTINGS, Work())
    for result in (as_outside, as_own):
        assert "These samples chose the genes" in result.headline.unmeasured
        assert result.headline.figures["n"] == 0


def test_a_bare_list_of_genes_is_used_whole_and_given_a_rule_here():
    panel = Signature(name="panel", genes=tuple(TRAINING.genes[15:25]))
    result = run_accuracy(Inputs(TRAINING, panel, (swapped(OUTSIDE, "A", "B"),)), SETTINGS, Work())
    assert (result.name, result.home.scheme, result.home.figures["correct"]) == ("panel", "held out", 30)
    assert (result.headline.genes, result.headline.figures["correct"]) == ((10, 10), 0)


@pytest.mark.parametrize("cells", [{("A", "x"): 20, ("B", "y"): 20}, LOPSIDED, BRIDGED])
@pytest.mark.parametrize("seed", range(3))
def test_noise_with_study_shifts_has_no_accuracy_at_home_or_outside(cells, seed, signature):
    noise = simulate(cells, study_effect=1, seed=seed + 5)
    uncorrected = OPEN.changed(correction="none")
    for settings in [uncorrected] + [OPEN] * (len(cells) > 2):
        result = run_signature(Inputs(noise), settings.funnel, Work())
        assert result.held_out.unmeasured
        assert result.curve["accuracy"].isna().all()
    assert "stud" in apply_signature(signature, noise).unmeasured


def test_a_study_of_one_group_does_not_pad_the_held_out_figure():
    cohort = simulate({("A", "x"): 12, ("B", "x"): 12, ("B", "y"): 60}, study_effect=1)
    held_out = run_signature(Inputs(cohort), OPEN.funnel, Work()).held_out
    assert set(held_out.counted["study"]) == {"x"}
    assert held_out.figures["accuracy"] < 0.75
