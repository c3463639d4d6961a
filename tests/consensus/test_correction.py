"""Batch correction for maps: labels may withhold it, and never move a sample."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from renalmap.analysis.cohort import mnn
from renalmap.analysis.cohort.combat import combat, linked_studies
from renalmap.analysis.consensus.dbu import INVENTS, run_dbu
from renalmap.analysis.consensus.settings import DbuSettings
from renalmap.analysis.embedding.grid import run_grid
from renalmap.analysis.embedding.map import run_map
from renalmap.analysis.embedding.settings import GridSettings, UmapSettings
from renalmap.analysis.errors import UserError
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.selection.prepare import prepare
from renalmap.analysis.settings import Selection
from renalmap.analysis.work import Work
from renalmap.library.cache import ResultCache
from renalmap.library.store.cohorts import save_cohort
from tests.embedding.simulated import grouped, inputs_of


def studies_of(*sizes, effect=0.0, shift=1.0, genes=3000, seed=0):
    """Each study's class sizes. The studies are called A, B and so on, and each has its own shift."""
    values, labels = grouped(np.sum(sizes, axis=0), genes, effect, seed)
    study = np.concatenate([np.repeat(np.arange(len(sizes)), counts) for counts in np.transpose(sizes)])
    values += (
        shift * np.random.default_rng(99 + seed).standard_normal((genes, len(sizes)), np.float32)[:, study]
    )
    return inputs_of(values, labels, np.array(list("ABCDEF"))[study])


def relabelled(inputs, labels):
    return Inputs(replace(inputs.cohort, samples=inputs.cohort.samples.assign(label=labels)))


def dbu(inputs, **settings):
    return run_dbu(inputs, DbuSettings(**{"iterations": 100, **settings}), Work())


def corrected(inputs, **selection):
    return prepare(inputs, Selection(**selection), Work()).cohort.values


SMALL = studies_of([8, 6, 0], [0, 6, 6], [4, 0, 4], effect=0.7, genes=1200)


@pytest.fixture(scope="module")
def as_labelled():
    return run_map(SMALL, UmapSettings(), Work()).samples[["x", "y"]], dbu(SMALL, iterations=20).votes


@settings(max_examples=15, deadline=None, derandomize=True)
@given(labels=st.lists(st.sampled_from(["a", "b", "c", "normal", ""]), min_size=34, max_size=34))
def test_any_relabelling_that_links_the_studies_gives_the_same_map_and_groups(as_labelled, labels):
    assume(len(linked_studies(SMALL.cohort.sample_studies, labels)) < 2)
    inputs = relabelled(SMALL, labels)
    assert run_map(inputs, UmapSettings(), Work()).samples[["x", "y"]].equals(as_labelled[0])
    assert dbu(inputs, iterations=20).votes.equals(as_labelled[1])


@pytest.mark.parametrize("shift", [0, 1, 4])
@pytest.mark.parametrize(
    "sizes", [([40, 2], [2, 40]), ([59], [10], [13], [33]), ([8], [15], [18], [15], [56]), ([30], [2])]
)
def test_noise_is_one_group_whatever_the_studies(sizes, shift):
    assert dbu(studies_of(*sizes, shift=shift, genes=1500), iterations=60).groups == ("DBU1",)


@pytest.mark.parametrize(
    "sizes",
    [
        ([20, 15, 0], [0, 15, 20]),
        ([40, 5], [5, 40]),
        ([20, 20], [15, 0], [0, 15]),
        ([40, 0, 0], [0, 15, 20], [15, 15, 0]),
        ([5, 5], [5, 5]),
        ([20, 20], [1, 0]),
    ],
    ids=["bridge", "lopsided", "one-class studies", "linked by the smallest", "tiny", "one sample"],
)
def test_classes_are_found_across_studies_of_any_composition(sizes):
    assert dbu(studies_of(*sizes, effect=0.5)).agreement.ari == 1


def test_a_panel_is_only_shifted_and_the_shift_is_the_true_one():
    inputs = studies_of([30, 30, 0], [0, 30, 30], effect=1, genes=300)
    truth = studies_of([30, 30, 0], [0, 30, 30], effect=1, genes=300, shift=0).cohort.values
    error = pd.DataFrame((corrected(inputs) - truth).T).groupby(inputs.cohort.sample_studies)
    assert error.std().max().max() < 1e-4
    assert error.mean().diff().iloc[1].std() < 0.35  # 1.4 before; the means of 30 samples leave 0.26


def test_studies_that_share_no_class_keep_their_values_and_get_no_score():
    inputs = studies_of([20, 0], [0, 20], genes=1200)
    np.testing.assert_array_equal(corrected(inputs), inputs.cohort.values)
    result = dbu(inputs)
    assert (result.agreement, result.discordant) == (None, ())
    assert "groups follow study" in result.caveats[0]
    assert run_grid(inputs, GridSettings(), Work()).cells["separation"].isna().all()
    with pytest.raises(UserError, match="confounded"):
        corrected(inputs, correction="labels")


def test_one_study_that_shares_no_class_does_not_stop_the_others_being_aligned():
    inputs = studies_of([12, 12, 0], [12, 12, 0], [0, 0, 12], effect=0.5)
    alone = inputs.cohort.sample_studies == "C"
    np.testing.assert_array_equal(corrected(inputs)[:, alone], inputs.cohort.values[:, alone])
    assert dbu(inputs).agreement is None
    assert dbu(inputs, studies=("A", "B")).agreement.ari == 1


def test_a_few_labels_do_not_show_that_studies_share_no_class():
    inputs = studies_of([12, 12], [12, 12], effect=0.5)
    np.testing.assert_array_equal(corrected(relabelled(inputs, ["a", *[""] * 46, "b"])), corrected(inputs))


def test_labels_invent_classes_from_noise_when_asked_to_and_the_moved_samples_are_named():
    result = dbu(studies_of([40, 2], [2, 40]), correction="labels")
    assert (result.agreement.ari, result.label_free_agreement.ari) == (1, 0)
    assert INVENTS in result.caveats
    assert len(result.label_dependent) == 42


def test_all_samples_are_corrected_before_any_are_selected():
    inputs = studies_of([10, 10], [10, 10])
    whole = inputs.cohort
    expected = combat(whole.values, whole.sample_studies, classes=whole.labels, reference="B")
    selected = corrected(inputs, correction="labels", classes=("class 1",), reference_study="b")
    np.testing.assert_array_equal(selected, expected[:, whole.labels == "class 1"])


def test_the_reference_study_stays_where_it_is():
    inputs = studies_of([15, 15], [10, 10], genes=500)
    own = inputs.cohort.sample_studies == "B"
    np.testing.assert_array_equal(
        corrected(inputs, reference_study="B")[:, own], inputs.cohort.values[:, own]
    )


def test_an_excluded_sample_does_not_touch_the_correction():
    cohort = replace(studies_of([10, 10], [10, 10]).cohort, excluded=("S0000",))
    spoilt = replace(cohort, values=cohort.values + 50 * (np.arange(40) == 0).astype(np.float32))
    np.testing.assert_array_equal(corrected(Inputs(cohort)), corrected(Inputs(spoilt)))


def test_one_study_is_left_as_it_is():
    inputs = inputs_of(*grouped([10, 10]))
    prepared = prepare(inputs, Selection(), Work())
    assert (prepared.correction, prepared.caveats) == ("none", ())
    np.testing.assert_array_equal(prepared.cohort.values, inputs.cohort.values)


def test_export_writes_the_values_that_the_maps_use(cli, tmp_path):
    cohort = replace(SMALL.cohort, excluded=("S0001",))
    save_cohort(cohort)
    assert "nearest neighbours" in cli("export", "simulated", "--out", tmp_path, "--corrected")
    written = pd.read_csv(tmp_path / "expression.tsv", sep="\t", index_col="gene")
    np.testing.assert_allclose(written, corrected(Inputs(cohort)), rtol=1e-6)
    assert pd.read_csv(tmp_path / "samples.tsv", sep="\t")["sample"].tolist() == list(written)
    assert "only to corrected" in cli.fails("export", "simulated", "--out", tmp_path, "--correction", "blind")


@pytest.mark.parametrize(("command", "table"), [("dbu", "calls"), ("markers", "clusters")])
def test_a_run_of_format_1_keeps_its_groups_although_auto_was_combat(cli, tmp_path, command, table):
    """Written by that release, for a cohort in which study B calls all of one class by the other's name."""
    save_cohort(misdiagnosed().cohort)
    stored = Path(__file__).with_name("format-1")
    with suppress(SystemExit):  # other columns differ
        cli("rerun", stored / f"{command}.run.json", "--out", tmp_path)
    then, now = (pd.read_csv(folder / f"{table}.tsv", sep="\t") for folder in (stored, tmp_path))
    column = "group" if command == "dbu" else "label"
    assert now[["sample", column]].equals(then[["sample", column]])
    assert json.loads((tmp_path / "run.json").read_text())["format_version"] == 2


def misdiagnosed():
    inputs = studies_of([14, 12, 10], [0, 8, 0], [8, 8, 8], effect=0.5, genes=1200)
    cohort = inputs.cohort
    return relabelled(inputs, np.where(cohort.sample_studies == "B", "class 2", cohort.labels))


def test_a_misdiagnosis_that_a_whole_study_shares_is_found_unless_labels_guide():
    inputs = misdiagnosed()
    wrong = tuple(inputs.cohort.sample_names[inputs.cohort.sample_studies == "B"])
    assert dbu(inputs).discordant == wrong
    guided = dbu(inputs, correction="labels")
    assert (guided.discordant, guided.label_dependent) == ((), wrong)
    assert wrong[0] in guided.remarks[-1]


@pytest.mark.parametrize("name", ["tcga", "four_studies"])
def test_real_groups_are_pure_and_none_is_a_study(request, name):
    inputs = Inputs(request.getfixturevalue(name))
    found = run_dbu(inputs, DbuSettings(), Work())
    assert len(found.groups) <= 6
    assert found.agreement.purity >= 0.95
    calls = found.calls[found.calls["group"] != "ambiguous"]
    for _, group in calls.groupby("group"):
        holders = calls["study"][calls["label"] == group["label"].mode()[0]]
        assert group["study"].nunique() >= min(holders.nunique(), 2)
    shuffled = dbu(relabelled(inputs, np.random.default_rng(0).permutation(inputs.cohort.labels)))
    assert shuffled.agreement.purity < 0.55


def test_real_arrays_that_are_typed_as_papillary_stay_with_clear_cell(four_studies):
    typed = (four_studies.sample_studies == "gse6344") & (four_studies.labels == "ccRCC")
    found = dbu(relabelled(Inputs(four_studies), np.where(typed, "pRCC", four_studies.labels)))
    assert set(four_studies.sample_names[typed]) <= set(found.discordant)
    assert len(found.discordant) <= 14


def test_the_shifts_are_kept_for_the_next_process_and_other_labels_but_not_for_other_samples(
    tmp_path, monkeypatch
):
    def aligned(inputs):
        return prepare(inputs, Selection(), Work(memory=ResultCache(tmp_path))).cohort.values

    inputs = studies_of((10, 10), (10, 10), effect=1)
    first = aligned(inputs)
    monkeypatch.setattr(mnn, "_shifts", lambda drawn: pytest.fail("searched"))
    assert np.array_equal(aligned(relabelled(inputs, "")), first)
    with pytest.raises(pytest.fail.Exception):
        aligned(Inputs(replace(inputs.cohort, excluded=(inputs.cohort.sample_names[0],))))
