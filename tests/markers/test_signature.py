from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from renalmap.analysis.errors import UserError
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.markers.table import remembered_contrast
from renalmap.analysis.signature import funnel
from renalmap.analysis.signature.selection import locked_signature, run_signature
from renalmap.analysis.signature.settings import SignatureSettings
from renalmap.analysis.validation.folds import hold_out
from renalmap.analysis.work import Work
from tests.markers.cohorts import relabelled, renamed, simulate

CELLS = {("A", "x"): 14, ("B", "x"): 6, ("A", "y"): 6, ("B", "y"): 14}
OPEN = {"max_p_adj": 1, "min_fold_change": 1, "min_auc": 0.5, "min_sensitivity": 0, "min_accuracy": 0}


def signature(cohort, work=None, **settings):
    settings = SignatureSettings(**{"groups": ("A", "B"), "folds": 4, **settings})
    return run_signature(Inputs(cohort), settings, work or Work())


@pytest.fixture(scope="module")
def cohort():
    return simulate(CELLS, markers=12, study_effect=3)


def test_the_defaults_are_the_papers_thresholds():
    settings = SignatureSettings(preset="paper")
    assert [getattr(settings, name) for name in (*OPEN, "size")] == [0.05, 2, 0.9, 0.91, 0.92, 30]


@pytest.mark.parametrize("correction", ["auto", "labels"])
def test_the_funnel_finds_the_markers_and_they_call_held_out_samples(cohort, correction):
    result = signature(cohort, correction=correction)
    assert set(result.signature.genes) == set(cohort.genes[:12])
    assert result.funnel["genes"].is_monotonic_decreasing
    assert result.table["margin"].is_monotonic_decreasing
    assert result.held_out.figures["accuracy"] == 1
    assert result.signature.higher_in["g001"] == "B"
    assert any("12 genes, not 30" in caveat for caveat in result.caveats)


def test_shuffled_labels_are_called_at_chance_even_with_every_threshold_open(cohort):
    random = np.random.default_rng(0)
    shuffles = (relabelled(cohort, random.permutation(cohort.labels)) for _ in range(25))
    results = [signature(shuffled, **OPEN) for shuffled in shuffles]
    assert np.mean([result.table["auc"].min() for result in results]) > 0.55
    assert np.nanmean([result.held_out.figures["accuracy"] for result in results]) == pytest.approx(
        0.5, abs=0.06
    )


@pytest.mark.parametrize("correction", ["auto", "labels", "blind"])
def test_a_fold_learns_nothing_from_the_labels_or_values_that_it_holds_out(cohort, correction):
    contrast = remembered_contrast(Inputs(cohort), SignatureSettings(correction=correction).contrast, Work())
    design, hidden, rows = contrast.design, np.array([0, 15, 21, 39]), np.arange(300)
    values, sides, levels = cohort.values.copy(), design.sides.copy(), design.levels.copy()
    values[:, hidden], sides[hidden], levels[hidden] = 100, -sides[hidden], "other"
    train = hold_out("fold", hidden, design.specimens).train
    honest, tampered = (
        funnel.FunnelLearner(own, rows, model, contrast.settings).fit(train)
        for own, model in [
            (cohort, design),
            (replace(cohort, values=values), replace(design, sides=sides, levels=levels)),
        ]
    )
    pd.testing.assert_frame_equal(honest.table, tampered.table, check_exact=True)
    assert honest.rule.lock() == tampered.rule.lock()


def test_duplicates_cannot_teach_a_fold_its_own_answers():
    single = simulate({("A", "x"): 40, ("B", "x"): 40}, genes=1000)
    first = np.arange(80) // 2 * 2
    sheet = single.samples.assign(duplicate_of=np.where(np.arange(80) % 2, single.sample_names[first], ""))
    duplicated = replace(single, values=single.values[:, first], samples=sheet)
    unmarked = replace(duplicated, samples=single.samples)
    assert signature(unmarked, size=100, **OPEN).held_out.figures["accuracy"] > 0.8
    assert signature(duplicated, size=100, repeats="all", **OPEN).held_out.figures["accuracy"] < 0.7
    assert len(locked_signature(Inputs(duplicated), signature(duplicated, **OPEN), Work()).chosen_from) == 80


def test_both_directions_share_the_signature_even_when_one_is_stronger(cohort):
    lopsided = cohort.values.copy()
    lopsided[0:12:2] += 5 * (cohort.labels == "A")
    result = signature(replace(cohort, values=lopsided), size=6)
    assert result.table["higher_in"].value_counts().to_dict() == {"A": 3, "B": 3}


def test_an_empty_funnel_names_the_threshold_and_has_no_accuracy(cohort):
    result = signature(cohort, min_fold_change=16)
    assert "ends empty at 'Fold change ≥ 16'" in result.why_empty
    assert result.table.empty
    assert set(result.held_out.calls["call"]) == {""}
    assert result.curve["accuracy"].isna().all()
    assert "Adjusted p ≤ 0.05" in signature(simulate(CELLS)).why_empty


def test_pins_and_drops_change_the_genes_but_not_the_held_out_figure(cohort):
    plain = signature(cohort, size=5)
    best = plain.signature.genes[0]
    edited = signature(cohort, size=5, pin=("g200",), drop=(best,))
    assert (len(edited.table), edited.signature.genes[-1]) == (5, "g200")
    assert best not in edited.signature.genes
    pd.testing.assert_frame_equal(edited.curve, plain.curve)


def test_a_gene_is_pinned_by_a_former_name_and_met_in_cogs(cohort):
    named = replace(cohort, genes=cohort.genes.where(cohort.genes != "g000", "DNAI3"))
    result = signature(named, size=1, pin=("wdr63",))
    assert result.signature.genes == ("DNAI3",)
    assert result.cogs["fate"].value_counts().to_dict() == {"Not tested": 29, "In the signature": 1}


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"pin": ("nope",)}, "'nope' is not among"), ({"pin": ("g001",), "drop": ("g001",)}, "both pinned")],
)
def test_a_pin_that_cannot_hold_is_explained(cohort, settings, message):
    with pytest.raises(UserError, match=message):
        signature(cohort, **settings)


def test_moving_a_threshold_refits_nothing(cohort):
    kept, stages = {}, []

    def memory(key, compute, *, on_disk):
        return kept[repr(key)] if repr(key) in kept else kept.setdefault(repr(key), compute())

    work = Work(memory=memory, on_progress=stages.append)
    signature(cohort, work)
    stages.clear()
    moved = signature(cohort, work, min_auc=0.6, size=3, pin=("g100",))
    assert stages == []
    pd.testing.assert_frame_equal(moved.curve, signature(cohort, min_auc=0.6, size=3).curve)


def test_nothing_is_held_out_for_a_lasso_or_for_genes_that_these_samples_chose(cohort):
    first = signature(cohort)
    assert not first.circular
    locked = locked_signature(Inputs(cohort), first, Work())
    again = run_signature(Inputs(renamed(cohort), locked), SignatureSettings(), Work())
    lassoed = signature(
        replace(cohort, lassos={"Mine": tuple(cohort.samples.index[:9])}), groups=("Mine",), **OPEN
    )
    for result in (again, lassoed):
        assert result.circular
        assert "none of them can be held out" in result.held_out.unmeasured


def test_a_fold_with_no_gene_makes_no_call_and_is_not_counted():
    cohort = simulate({("A", "x"): 12, ("B", "x"): 8}, markers=1, effect=6)
    values = cohort.values.copy()
    values[0, 0] = 7  # the one marker misses one A: 11 of 12 pass, and 9 of 10 do not
    calls = signature(replace(cohort, values=values), folds=10, min_auc=0.5, min_sensitivity=0.905).held_out
    uncalled = calls.calls[calls.calls["call"] == ""]
    assert 0 < len(uncalled) <= 10
    assert set(uncalled["note"]) == {"in a fold with no gene to go by"}
    assert calls.figures["n"] == 20 - len(uncalled)


def test_groups_of_three_can_be_cross_validated():
    result = signature(simulate({("A", "x"): 3, ("B", "x"): 3}, markers=10, effect=6), folds=10)
    assert result.held_out.figures["correct"] == 6
