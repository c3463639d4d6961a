from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import DBSCAN
from sklearn.metrics import adjusted_rand_score

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.consensus.clustering import plan_for
from renalmap.analysis.consensus.dbu import run_dbu, warm_up
from renalmap.analysis.consensus.settings import DbuSettings
from renalmap.analysis.embedding.map import run_map
from renalmap.analysis.errors import Cancelled, UserError
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.work import Pool, Work
from tests.embedding.simulated import grouped, inputs_of

VALUES, LABELS = grouped([12, 30, 20], 2000, effect=0.3)
INPUTS = inputs_of(VALUES, LABELS)


def dbu(inputs=INPUTS, work=None, **settings):
    return run_dbu(inputs, DbuSettings(**{"iterations": 100, **settings}), work or Work())


def assert_same(first, second):
    assert first.calls[["group", "vote"]].equals(second.calls[["group", "vote"]])
    np.testing.assert_array_equal(first.assignments, second.assignments)
    np.testing.assert_array_equal(first.examples, second.examples)


@pytest.fixture(scope="module")
def result():
    return dbu()


def test_the_preset_has_the_papers_values():
    assert (
        DbuSettings(preset="paper").flat().items()
        >= {
            "correction": "labels",
            "gene_count": 1000,
            "gene_choice": "random",
            "n_neighbors": 20,
            "min_dist": 0.01,
            "metric": "manhattan",
            "eps": 2,
            "min_points": 5,
            "iterations": 1000,
            "vote_threshold": 0.7,
        }.items()
    )


def test_groups_are_numbered_by_size(result):
    assert result.agreement.matches == {"DBU1": "class 1", "DBU2": "class 2", "DBU3": "class 0"}
    assert result.agreement.concordance == 1


def test_the_parts_of_a_result_tell_one_story(result):
    shares = np.column_stack([(result.assignments == group).mean(axis=0) for group in range(3)])
    np.testing.assert_allclose(result.votes, shares)
    [chosen] = result.sweep[result.sweep["chosen"]].itertuples()
    assert (chosen.n_neighbors, chosen.eps) == (result.settings.umap.n_neighbors, result.settings.eps)
    for layout, assigned in zip(result.examples, result.assignments, strict=False):
        assert adjusted_rand_score(DBSCAN(chosen.eps).fit_predict(layout), assigned) > 0.9
    first_map = run_map(INPUTS, result.settings.umap, Work()).samples[["x", "y"]]
    np.testing.assert_allclose(result.examples[0], first_map, atol=1e-5)


def test_the_resolved_settings_give_the_same_result(result):
    assert_same(run_dbu(INPUTS, result.settings, Work()), result)


def test_the_worker_count_changes_nothing(result):
    with ThreadPoolExecutor(3) as threads:
        assert_same(dbu(work=Work(Pool(threads, 3))), result)


def test_the_order_of_columns_and_rows_changes_nothing(result):
    cohort = INPUTS.cohort
    table = pd.DataFrame(cohort.values, cohort.genes, cohort.samples.index)
    shuffled = table.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=1)
    assert_same(dbu(Inputs(Cohort.assemble("shuffled", shuffled, cohort.samples))), result)


def test_labels_play_no_part_in_the_groups(result):
    unlabelled = dbu(inputs_of(VALUES))
    assert_same(unlabelled, result)
    assert unlabelled.agreement is None
    assert dbu(inputs_of(VALUES, np.where(np.arange(62) % 2, LABELS, ""))).agreement.labelled == 31


@pytest.mark.parametrize("sizes", [[6, 6], [100, 20, 8], [8] * 8])
def test_small_unequal_and_many_groups_are_found(sizes):
    assert dbu(inputs_of(*grouped(sizes, effect=0.5))).agreement.ari == 1


@pytest.mark.parametrize(
    "settings", [{"min_dist": 0.5}, {"min_dist": 0.99}, {"metric": "cosine"}, {"gene_choice": "variable"}]
)
def test_the_automatic_radius_suits_other_settings(settings):
    assert dbu(**settings).agreement.ari > 0.95


def test_umap_learn_finds_the_same_groups(result):
    theirs = run_dbu(INPUTS, result.settings.changed(engine="umap-learn", iterations=5), Work())
    assert theirs.calls["group"].equals(result.calls["group"])


@pytest.mark.parametrize(("n", "genes"), [(6, 500), (20, 30), (30, 1200), (60, 30), (84, 5000), (200, 2000)])
def test_gaussian_noise_is_one_group(n, genes):
    noise = dbu(inputs_of(grouped([n], genes)[0]))
    assert set(noise.calls["group"]) == {"DBU1"}
    assert "No setting in the sweep" in noise.caveats[-1]


def test_a_small_panel_is_drawn_20_of_30_and_draws_differ():
    sampler = plan_for(VALUES[:30], np.arange(30), DbuSettings(preset="paper")).sampler
    draws = {frozenset(sampler.draw(iteration).genes) for iteration in range(50)}
    assert (len(draws), {len(genes) for genes in draws}) == (50, {20})


def test_a_radius_that_clusters_nothing_leaves_all_ambiguous_and_points_to_better_ones():
    nothing = dbu(eps=0.1)
    assert (nothing.groups, set(nothing.calls["group"]), nothing.agreement.correct) == ((), {"ambiguous"}, 0)
    assert "others in the sweep do" in nothing.caveats[-1]


def test_fewer_samples_than_a_cluster_needs_is_explained():
    with pytest.raises(UserError, match="Lower the minimum points"):
        dbu(inputs_of(VALUES[:, :8]), min_points=10)


def test_a_run_can_be_cancelled_part_way():
    work = Work()
    with pytest.raises(Cancelled):
        dbu(work=replace(work, on_progress=lambda step: step.done and work.cancelled.set()))


def test_warming_up_reports_its_progress():
    steps = []
    warm_up(Work(on_progress=steps.append))
    assert [step.done for step in steps] == list(range(steps[0].total))


def test_default_settings_recover_the_histology_of_real_tumours(kidpack):
    found = run_dbu(Inputs(kidpack), DbuSettings(), Work())
    assert len(found.groups) == 3
    assert found.agreement.ari >= 0.75


def test_default_settings_tell_real_oncocytomas_from_chromophobe_carcinomas(nanostring):
    assert run_dbu(Inputs(nanostring), DbuSettings(), Work()).agreement.correct >= 29
