"""The path of large cohorts, held to the exact one."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from llvmlite.binding import get_host_cpu_features
from scipy.spatial.distance import cdist
from sklearn import manifold

from renalmap.analysis.consensus.clustering import cluster
from renalmap.analysis.consensus.settings import DbuSettings
from renalmap.analysis.embedding import engines
from renalmap.analysis.embedding.byte_distances import nearest_by_bytes
from renalmap.analysis.embedding.engines import (
    Candidates,
    GeneSampler,
    embed_draws,
    embed_first_draw,
    with_candidates,
)
from renalmap.analysis.embedding.neighbours import (
    METRIC_CODES,
    distances_by_products,
    neighbour_tables,
    read_only,
)
from renalmap.analysis.embedding.sampled import ALWAYS, TURNS, fuzzy_edges
from renalmap.analysis.embedding.scores import nearest_on_layouts, trustworthiness
from renalmap.analysis.work import Work
from tests.embedding.simulated import grouped
from tests.embedding.test_kernel import distances_of, graph_of, nearest_of


def by_bytes(values, n_neighbors=20):
    n, tables = values.shape[1], neighbour_tables(1, n_neighbors, values.shape[1])
    order, _, searched = Candidates.everyone(n)
    nearest_by_bytes(read_only(values), np.arange(len(values))[None], order, searched, *tables)
    return tables[0][0, :, :n].T.astype(int), tables[1][0, :, :n].T


def recall(values, found):
    exact = np.argsort(cdist(values.T, values.T, "cityblock"))[:, 1 : found.shape[1] + 1]
    return np.mean([np.isin(ours, theirs).mean() for ours, theirs in zip(found, exact, strict=True)])


@pytest.mark.parametrize(("n", "genes"), [(320, 1000), (333, 13), (305, 257)])
@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_bytes_keep_nearly_all_neighbours(n, genes, unit):
    values = grouped([n - 100, 100], genes)[0] * np.float32(unit)
    found, reaches = by_bytes(values)
    assert recall(values, found) > 0.95
    assert (np.diff(reaches) >= 0).all() and (found != np.arange(n)[:, None]).all() and found.max() < n


def test_distances_too_long_for_a_key_keep_their_order():
    values = grouped([320], 20_000)[0]
    assert recall(values, by_bytes(values)[0]) > 0.95


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_distances_by_products_are_scipys_even_far_from_zero(metric):
    values = grouped([205, 100], 500)[0] + np.float32(100)
    found = distances_by_products(values, np.arange(400), METRIC_CODES[metric])[:305, :305]
    expected = cdist(values[:400].T, values[:400].T, metric) + np.diag(np.full(305, np.inf))
    np.testing.assert_allclose(found, expected, rtol=1e-4)


def test_one_wild_value_does_not_blur_the_other_genes():
    values, _ = grouped([320], 200)
    values[0, 0] = 1e9
    assert recall(values[:, 1:], by_bytes(values)[0][1:] - 1) > 0.85


@pytest.mark.parametrize("features", ["+avx2", ""])
def test_every_processor_gets_the_same_sums(features):
    if features and features not in get_host_cpu_features().flatten():
        pytest.skip("needs AVX2")
    code = """
import numpy as np
from renalmap.analysis.embedding.lanes import add_byte_differences, spread, stage, store, sums_as_numbers
@stage
def sums(words, out):
    first = add_byte_differences(spread(0), words, 0, 0, words[1, 0])
    second = add_byte_differences(spread(0), words, 0, 8, words[1, 0])
    store(out, 0, 0, sums_as_numbers(first, second))
data, out = np.random.default_rng(0).integers(0, 256, (2, 128), np.uint8), np.zeros((1, 16), np.float32)
sums(data.view(np.uint64), out)
assert out[0].tolist() == np.abs(data[0].reshape(16, 8).astype(int) - data[1, :8]).sum(axis=1).tolist()
"""
    cpu = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": features}
    assert subprocess.run([sys.executable, "-c", code], env=os.environ | cpu, check=False).returncode == 0


def test_the_edges_add_up_to_the_fuzzy_graph():
    values, _ = grouped([40, 30], effect=0.5)
    partners, weights, degrees = fuzzy_edges(*nearest_of(values, 12), 11, 70)
    weights[ALWAYS:] /= TURNS
    summed = np.zeros((70, 70))
    np.add.at(summed, (np.arange(70), partners[:, :70]), weights[:, :70])
    expected = graph_of(values, 12)[1]
    np.testing.assert_allclose(summed + summed.T, expected, atol=1e-5)
    np.testing.assert_allclose(degrees[0, :70], expected.sum(axis=1), rtol=1e-5)


@pytest.fixture(scope="module")
def sampler():
    """Three classes and a gradient, in no order."""
    values, _ = grouped([200, 150, 60], 600)
    random = np.random.default_rng(0)
    values += (random.normal(size=(600, 2)) @ random.normal(size=(2, 410)) / 3).astype("f4")
    return GeneSampler(values[:, random.permutation(410)], np.arange(600), 300, "manhattan", "numba", 0)


def quality(sampler):
    layouts = embed_draws(sampler, range(4), [15], [0.01])[0, :, 0]
    distances = (distances_of(sampler.values[sampler.draw(at).genes]) for at in range(4))
    trusted = [trustworthiness(own, layout[None]) for own, layout in zip(distances, layouts, strict=True)]
    return np.mean(trusted), np.sqrt(nearest_on_layouts(layouts, 5)[1][..., -1]).mean()


def test_sampled_layouts_are_as_faithful_and_as_dense_as_exact_ones(sampler, monkeypatch):
    sampled = [quality(sampler), quality(with_candidates(sampler, 15, Work()))]
    monkeypatch.setattr(engines, "MOST_SAMPLES_FOR_ALL_PAIRS", 1000)
    trusted, fifth = quality(sampler)
    assert sampled == [(pytest.approx(trusted, abs=0.012), pytest.approx(fifth, rel=0.12))] * 2


@pytest.mark.parametrize("metric", METRIC_CODES)
def test_a_cell_of_the_grid_is_the_map_of_its_settings_with_scikit_learns_trustworthiness(sampler, metric):
    sampler = replace(sampler, metric=metric)
    layouts, distances = embed_first_draw(sampler, [5, 20], [0.1])
    np.testing.assert_array_equal(layouts[:1], embed_draws(sampler, [0], [5], [0.1]))
    drawn = sampler.values[sampler.draw(0).genes].T
    expected = manifold.trustworthiness(drawn, layouts[1, 0, 0], metric=metric)
    assert trustworthiness(distances, layouts[1, 0]) == pytest.approx([expected], abs=3e-4)


def test_candidates_spare_work_and_a_layout_does_not_depend_on_its_batch(sampler):
    sampler = with_candidates(sampler, 15, Work())
    assert sampler.candidates.searched.mean() < 0.7
    together = embed_draws(sampler, range(3), [7, 15], [0.01, 0.5])
    np.testing.assert_array_equal(embed_draws(sampler, [2], [15], [0.5])[0, 0, 0], together[1, 2, 1])


@pytest.mark.parametrize("n_neighbors", [2, 5, 200])
def test_large_layouts_stay_finite_when_samples_repeat(sampler, n_neighbors):
    values = sampler.values.copy()
    values[:, :150] = values[:, :1]
    repeating = with_candidates(replace(sampler, values=values), n_neighbors, Work())
    assert np.isfinite(embed_draws(repeating, [0], [n_neighbors], [0])).all()


def test_a_small_class_survives_in_a_large_cohort_and_noise_stays_whole():
    settings = DbuSettings.of(iterations=60, gene_count=300)
    values, _ = grouped([700, 485, 15], 900)
    calls = cluster(values, np.arange(900), settings, Work()).consensus.calls
    assert calls.tolist() == [0] * 700 + [1] * 485 + [2] * 15
    assert cluster(values[:, :500], np.arange(900), settings, Work()).consensus.group_count == 1
