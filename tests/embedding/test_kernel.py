"""Each step of the kernel against an outside answer."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn import manifold, metrics

from renalmap.analysis.embedding import lanes
from renalmap.analysis.embedding.engines import GeneSampler, curve_parameters, embed_draws
from renalmap.analysis.embedding.lanes import WIDTH
from renalmap.analysis.embedding.layout import fuzzy_graph, spectral_start
from renalmap.analysis.embedding.neighbours import (
    METRIC_CODES,
    distance_matrix,
    find_nearest,
    neighbour_tables,
    read_only,
)
from renalmap.analysis.embedding.scores import class_scores, trustworthiness
from tests.embedding.simulated import grouped

SCIPY_NAMES = {"cosine": "cosine", "manhattan": "cityblock", "euclidean": "euclidean"}


def distances_of(values, metric="manhattan"):
    return distance_matrix(read_only(values), np.arange(len(values)), METRIC_CODES[metric])


def nearest_of(values, n_neighbors):
    neighbours, reaches = (table[0] for table in neighbour_tables(1, n_neighbors, values.shape[1]))
    find_nearest(distances_of(values), values.shape[1], neighbours, reaches)
    return neighbours, reaches


def graph_of(values, n_neighbors):
    n = values.shape[1]
    graph = fuzzy_graph(*nearest_of(values, n_neighbors), n_neighbors - 1, n)
    return graph, graph.weights[graph.row_of].transpose(1, 0, 2).reshape(n, -1)[:, :n]


def layouts_of(values, n_neighbors=10, min_dist=0.01, engine="numba", draws=1):
    sampler = GeneSampler(values, np.arange(len(values)), len(values) // 2, "manhattan", engine, 0)
    return sampler, embed_draws(sampler, range(draws), [n_neighbors], [min_dist])[0, :, 0]


@pytest.mark.parametrize(("factor", "exponent"), [(1.93, 0.79), (0.58, 1.33), (0.115, 1.93)])
def test_the_rough_power_is_right_on_average(factor, exponent):
    @lanes.stage
    def apply(table):
        offset = lanes.power_offset(factor, exponent)
        for row in range(len(table)):
            lanes.store(table, row, 0, lanes.rough_power(lanes.load(table, row, 0), exponent, offset))

    squares = np.geomspace(1e-3, 1e9, 1000 * WIDTH).reshape(-1, WIDTH)
    table = squares.astype(np.float32)
    apply(table)
    ratios = table / (factor * squares**exponent)
    assert abs(ratios - 1).max() < 0.12 and ratios.mean() == pytest.approx(1, abs=0.005)


def test_gather_scatter_and_clip_equal_numpys():
    @lanes.stage
    def apply(pairs, rows, sums):
        for at in range(0, len(rows), WIDTH):
            x, y = lanes.gather(pairs, rows, at)
            lanes.scatter_add(sums, rows, at, lanes.clip(x, 0.5), y)

    random = np.random.default_rng(0)
    pairs, rows = random.standard_normal((20, 2), np.float32), random.integers(0, 20, 3 * WIDTH, np.uint32)
    found, expected = np.zeros((2, 20, 2), np.float32)
    apply(pairs, rows, found)
    np.add.at(expected, rows, pairs[rows].clip([-0.5, -np.inf], [0.5, np.inf]).astype(np.float32))
    np.testing.assert_array_equal(found, expected)


def test_the_fast_logarithm_and_power_keep_their_stated_accuracy():
    @lanes.stage
    def apply(table):
        for row in range(len(table)):
            lanes.store(table, row, 0, lanes.log2(lanes.load(table, row, 0)))
            lanes.store(table, row, WIDTH, lanes.exp2(lanes.load(table, row, WIDTH)))

    exponents = np.linspace(-60, 60, 1000 * WIDTH).reshape(-1, WIDTH)
    table = np.hstack([2**exponents, exponents]).astype(np.float32)
    apply(table)
    np.testing.assert_allclose(table[:, :WIDTH], exponents, atol=0.008)
    np.testing.assert_allclose(table[:, WIDTH:], 2**exponents, rtol=2e-4)


@pytest.mark.parametrize("metric", METRIC_CODES)
@pytest.mark.parametrize(("n", "genes"), [(4, 2), (16, 256), (17, 257), (89, 1000)])
def test_distances_equal_scipys(metric, n, genes):
    values, _ = grouped([n], genes)
    expected = cdist(values.T, values.T, SCIPY_NAMES[metric]) + np.diag(np.full(n, np.inf))
    np.testing.assert_allclose(distances_of(values, metric)[:n, :n], expected, rtol=1e-4, atol=1e-8)


@pytest.mark.parametrize(("n", "n_neighbors"), [(5, 2), (33, 32), (200, 15)])
def test_the_nearest_neighbours_are_exact(n, n_neighbors):
    values, _ = grouped([n], 40)
    expected = np.argsort(cdist(values.T, values.T, "cityblock"))[:, 1:n_neighbors]
    np.testing.assert_array_equal(nearest_of(values, n_neighbors)[0][:, :n].T, expected)


def test_the_start_lies_along_the_slowest_mode_of_the_graph():
    random = np.random.default_rng(0)
    values = (random.normal(size=(200, 1)) * np.linspace(0, 2, 40) + random.normal(size=(200, 40))).astype(
        "f4"
    )
    graph, weights = graph_of(values, 12)
    roots = np.sqrt(weights.sum(axis=1))
    slowest = np.linalg.eigh(weights / np.outer(roots, roots)).eigenvectors[:, -2] / roots
    start = spectral_start(graph, random.standard_normal((2, 40), np.float32))
    assert abs(np.corrcoef(start[0, :40], slowest)[0, 1]) > 0.999


@pytest.mark.parametrize("n_neighbors", [2, 3, 15, 49])
@pytest.mark.parametrize("min_dist", [0, 0.99])
def test_layouts_stay_finite_and_apart_when_samples_repeat(n_neighbors, min_dist):
    values, _ = grouped([25, 25])
    values[:, :20] = values[:, :1]
    _, [layout] = layouts_of(values, n_neighbors, min_dist)
    assert np.isfinite(layout).all()
    assert pdist(layout).min() > 0


@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_the_graph_does_not_depend_on_the_unit_of_the_values(unit):
    values, _ = grouped([20, 20])
    np.testing.assert_allclose(graph_of(values * np.float32(unit), 10)[1], graph_of(values, 10)[1], atol=2e-3)


def test_scores_equal_scikit_learns():
    values, labels = grouped([30, 12, 1, 8], effect=0.3)
    labels[-8:] = ""
    sampler, layouts = layouts_of(values)
    genes, points, classes = values[sampler.draw(0).genes], layouts[0, :-8], labels[:-8]
    same = pdist(np.unique(classes, return_inverse=True)[1][:, None]) == 0
    separation = pdist(points)[~same].mean() / pdist(points)[same].mean()
    assert class_scores(layouts, labels)[0] == pytest.approx(
        [separation, metrics.silhouette_score(points, classes)], abs=1e-5
    )
    expected = manifold.trustworthiness(genes.T, layouts[0], metric="manhattan")
    assert trustworthiness(distances_of(genes), layouts) == pytest.approx([expected])


class TestAgainstUmapLearn:
    @pytest.mark.parametrize("min_dist", [0, 0.01, 0.1, 0.5, 0.99])
    def test_the_curve_is_the_same(self, min_dist):
        from umap.umap_ import find_ab_params

        assert curve_parameters(min_dist) == pytest.approx(find_ab_params(1, min_dist), rel=1e-4)

    @pytest.mark.parametrize("n_neighbors", [2, 5, 20, 50])
    def test_the_graph_is_the_same(self, n_neighbors):
        from umap.umap_ import fuzzy_simplicial_set

        values, _ = grouped([40, 20, 10], effect=0.5)
        distances = cdist(values.T, values.T, "cityblock").astype(np.float32)
        nearest = np.argsort(distances)[:, :n_neighbors]
        known = {"knn_indices": nearest, "knn_dists": np.take_along_axis(distances, nearest, 1)}
        expected = fuzzy_simplicial_set(distances, n_neighbors, None, "precomputed", **known)[0]
        np.testing.assert_allclose(graph_of(values, n_neighbors)[1], expected.toarray(), atol=2e-3)

    @pytest.mark.parametrize("min_dist", [0.01, 0.5])
    def test_layouts_of_real_tumours_are_as_trustworthy_and_as_dense(self, kidpack, min_dist):
        measured = []
        for engine in ("numba", "umap-learn"):
            sampler, layouts = layouts_of(kidpack.values, 20, min_dist, engine, draws=12)
            trusted = [
                trustworthiness(distances_of(kidpack.values[sampler.draw(i).genes]), layouts[i : i + 1])
                for i in range(len(layouts))
            ]
            fifth = [np.sort(cdist(layout, layout))[:, 5] for layout in layouts]
            measured.append((np.mean(trusted), np.mean(fifth)))
        (our_trust, our_fifth), (their_trust, their_fifth) = measured
        assert our_trust > their_trust - 0.005
        assert our_fifth == pytest.approx(their_fifth, rel=0.1)
