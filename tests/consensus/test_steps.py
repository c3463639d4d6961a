"""DBSCAN, the vote, the pilot's rule and the agreement with labels."""

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import squareform
from sklearn.cluster import DBSCAN
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix

from renalmap.analysis.consensus.clustering import candidate_radii, choose
from renalmap.analysis.consensus.dbscan import core_squares, dbscan, knee_of
from renalmap.analysis.consensus.linkage import branches_above, distinct_histories
from renalmap.analysis.consensus.voting import reach_consensus, share_together
from renalmap.analysis.statistics.agreement import agreement_with, discordant, moved


def vote(*runs, threshold=0.7):
    return reach_consensus(np.array(runs, np.int16), 5, threshold)


def sweep_of(*rows):
    return pd.DataFrame(rows, columns=["groups", "ambiguous", "pac"]).assign(weakest_vote=1)


@pytest.mark.parametrize("min_points", [2, 5, 12])
@pytest.mark.parametrize("on_a_lattice", [False, True], ids=["scattered", "with ties and repeats"])
def test_dbscan_gives_scikit_learns_labels(min_points, on_a_lattice):
    layouts = np.random.default_rng(min_points).normal(0, 2.5, (8, 120, 2)).astype(np.float32)
    layouts = np.round(2 * layouts) / 2 if on_a_lattice else layouts
    radii = np.array([0.1, 0.5, 0.7, 1, 2])
    expected = [[DBSCAN(eps, min_samples=min_points).fit_predict(one) for one in layouts] for eps in radii]
    for first, enough in [(0, 0), *enumerate(radii)]:
        found = dbscan(layouts, core_squares(layouts, min_points, enough), radii[first:])
        np.testing.assert_array_equal(found, expected[first:])


def test_cluster_numbers_mean_nothing_and_the_largest_group_comes_first():
    consensus = vote([0, 0, 0, 1, 1, 1, 1], [1, 1, 1, 0, 0, 0, 0], [5, 5, 5, 2, 2, 2, 2])
    assert consensus.assignments.tolist() == [[1, 1, 1, 0, 0, 0, 0]] * 3
    assert (consensus.calls.tolist(), consensus.pac) == ([1, 1, 1, 0, 0, 0, 0], 0)


@pytest.mark.parametrize(("present", "call"), [(7, 0), (6, -1)])
def test_noise_is_a_vote_for_no_group_and_70_percent_is_enough(present, call):
    consensus = vote(*[[0, 0, 0, 0]] * present, *[[0, 0, 0, -1]] * (10 - present))
    assert (consensus.votes[3, 0], consensus.calls[3]) == (present / 10, call)


def test_a_group_that_often_merges_into_a_larger_one_is_not_called():
    consensus = vote(*[[0, 0, 0, 0, 1, 1, 1]] * 6, *[[0] * 7] * 4)
    assert consensus.calls.tolist() == [0, 0, 0, 0, -1, -1, -1]
    assert consensus.pac == pytest.approx(12 / 21)


def test_nothing_but_noise_gives_no_groups():
    consensus = vote([-1] * 6, [-1] * 6)
    assert (consensus.group_count, consensus.ambiguous) == (0, 1)


def test_coassociation_is_the_share_of_iterations_in_one_cluster():
    runs = np.random.default_rng(0).integers(-1, 3, (300, 25))
    expected = ((runs[:, :, None] == runs[:, None, :]) & (runs[:, :, None] >= 0)).mean(axis=0)
    np.testing.assert_allclose(
        squareform(vote(*runs).coassociation, checks=False), squareform(expected, checks=False), atol=1e-6
    )


def test_a_finer_split_that_many_settings_give_beats_a_steadier_coarse_one():
    assert choose(sweep_of(*[(2, 0, 0)] * 8, (3, 0, 0.3), (3, 0, 0.2), (3, 0.05, 0.2))) == 9


def test_a_split_from_one_odd_setting_or_with_many_ambiguous_samples_is_passed_over():
    table = sweep_of((5, 0, 0), *[(4, 0.3, 0)] * 6, *[(2, 0, 0.1)] * 4)
    assert table["groups"][choose(table)] == 2


def test_of_equal_splits_the_one_whose_groups_pass_the_vote_most_safely_is_chosen():
    assert choose(sweep_of((3, 0, 0.3), (3, 0, 0.35)).assign(weakest_vote=[0.72, 0.95])) == 1


def test_without_a_clean_split_one_group_is_chosen():
    assert choose(sweep_of((0, 1, 0), (3, 0.4, 0.2), (1, 0, 0))) == 2


def test_the_candidate_radii_grow_with_min_dist():
    assert candidate_radii(0.01) == (0.6, 0.65, 0.7, 0.75, 0.8, 0.9, 1, 1.2, 1.5, 2)
    assert candidate_radii(0.99)[::9] == (1.1, 2.5)


def test_the_knee_is_where_the_curve_turns_up():
    assert knee_of(np.concatenate([np.linspace(0.2, 0.5, 90), np.linspace(0.7, 3, 10)])) == 0.5


@pytest.mark.parametrize("group_count", [0, 1, 2, 3, 6])
def test_agreement_equals_scipys_matching_and_scikit_learns_ari(group_count):
    random = np.random.default_rng(group_count)
    labels, calls = random.choice(["", "a", "b", "c"], 80), random.integers(-1, group_count, 80)
    known = labels != ""
    table = pd.crosstab(calls[known], labels[known]).drop(index=-1).to_numpy()
    agreement = agreement_with(labels, calls, tuple("UVWXYZ"[:group_count]))
    assert agreement.correct == table[linear_sum_assignment(table, maximize=True)].sum()
    assert agreement.concordance == agreement.correct / known.sum()
    ambiguous_alone = np.where(calls < 0, -1 - np.arange(80), calls)
    assert agreement.ari == pytest.approx(adjusted_rand_score(labels[known], ambiguous_alone[known]))


def test_purity_is_the_largest_cell_of_each_row_of_scikit_learns_table():
    random = np.random.default_rng(0)
    labels, calls = random.choice(list("abc"), 200), random.integers(-1, 5, 200)
    table = contingency_matrix(calls, labels)[1:]
    assert agreement_with(labels, calls, tuple("VWXYZ")).purity == table.max(axis=1).sum() / 200


def test_a_class_in_two_groups_is_pure_and_only_a_minority_is_discordant():
    labels, calls = np.array(list("aaaaaabbbaabb")), np.array([0, 0, 0, 1, 1, 2, 2, 2, 2, -1, 3, 3, -1])
    assert np.flatnonzero(discordant(labels, calls)).tolist() == [5]
    agreement = agreement_with(labels, calls, tuple("WXYZ"))
    assert (agreement.pure, agreement.correct) == (9, 6)


def test_a_sample_has_moved_if_it_left_its_group_or_its_group_joined_another_studys():
    others = np.array([0, 0, 0, 1, 1, 1, 2, 2, 2, -1, -1])
    calls = np.array([1, 1, 0, 0, 0, 0, 0, 0, -1, -1, 1])
    assert np.flatnonzero(moved(calls, others, np.array(list("xxxxxxxxxxx")))).tolist() == [2, 8, 10]
    assert np.flatnonzero(moved(calls, others, np.array(list("xxxxxxyyyxx")))).tolist() == [2, 6, 7, 8, 10]


@pytest.mark.parametrize("seed", range(20))
def test_branches_and_pac_are_scipys_although_repeated_histories_count_once(seed):
    random = np.random.default_rng(seed)
    clusters = np.tile(random.integers(0, 4, 40), (101, 1))
    strays = random.random(clusters.shape) < random.uniform(0, 0.7, 40)
    clusters = np.where(strays, random.integers(-(seed % 2), 5, clusters.shape), clusters)
    clusters = clusters[:, random.integers(0, 40, 90)].astype(np.int16)
    same = ((clusters[:, :, None] == clusters[:, None]) & (clusters[:, None] >= 0)).mean(axis=0)
    pairs = squareform(same, checks=False)
    distinct, histories = distinct_histories(clusters)
    ours = branches_above(share_together(distinct), np.bincount(histories).astype(float), 0.5)[histories]
    assert adjusted_rand_score(ours, fcluster(linkage(1 - pairs, "average"), 0.5, "distance")) == 1
    assert reach_consensus(clusters, 3, 0.7).pac == np.mean((pairs > 0.1) & (pairs < 0.9))
