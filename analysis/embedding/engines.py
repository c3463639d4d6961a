"""Layouts from either engine. A layout depends on its sampler and its iteration number alone."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from threading import Lock
from typing import NamedTuple

import numpy as np

from renalmap.analysis.arrays import Floats, Integers, Mask
from renalmap.analysis.embedding.byte_distances import byte_distance_matrix, nearest_by_bytes
from renalmap.analysis.embedding.lanes import WIDTH
from renalmap.analysis.embedding.layout import lay_out
from renalmap.analysis.embedding.neighbours import (
    METRIC_CODES,
    distance_matrix,
    distances_by_products,
    find_nearest,
    nearest_in_draws,
    neighbour_tables,
    read_only,
)
from renalmap.analysis.embedding.sampled import lay_out_sampled
from renalmap.analysis.work import Work

# Up to here, exact distances and forces between all pairs take at most 2 ms; at 89 samples they are the quicker.
MOST_SAMPLES_FOR_ALL_PAIRS = 300
SURVEYS, SURVEYED_NEIGHBOURS = 8, 20
_DRAWING = Lock()  # threads that draw at once spend longer passing the GIL than drawing


@cache
def curve_parameters(min_dist: float) -> tuple[float, float]:
    """Gauss-Newton on umap-learn's target curve, which spares the slow import of scipy.optimize."""
    distances = np.linspace(0, 3, 300)[1:]
    target = np.exp(-np.maximum(distances - min_dist, 0))
    terms = np.column_stack([np.ones_like(distances), 2 * np.log(distances)])
    log_a_and_b = np.array([0.0, 1.0])
    for _ in range(20):
        fitted = 1 / (1 + np.exp(terms @ log_a_and_b))
        slopes = (fitted * (fitted - 1))[:, None] * terms
        log_a_and_b += np.linalg.solve(slopes.T @ slopes, slopes.T @ (target - fitted))
    return float(np.exp(log_a_and_b[0])), float(log_a_and_b[1])


class Draw(NamedTuple):
    """Everything that is random in one iteration."""

    genes: Integers
    noise: Floats  # 2 × samples, from which the kernel starts
    seed: int  # for umap-learn


class Candidates(NamedTuple):
    """Where a large cohort's neighbours are looked for."""

    order: Integers  # of the samples, which fall into blocks of WIDTH
    places: Integers  # of each sample in that order
    searched: Mask  # blocks × blocks

    @classmethod
    def everyone(cls, n: int) -> "Candidates":
        blocks = -(-n // WIDTH)
        return cls(np.arange(n, dtype=np.uint32), np.arange(n), np.ones((blocks, blocks), bool))


@dataclass(frozen=True, eq=False)
class GeneSampler:
    values: Floats  # genes × samples
    pool: Integers  # the genes to draw from
    gene_count: int
    metric: str
    engine: str
    seed: int
    candidates: Candidates | None = None

    @property
    def sample_count(self) -> int:
        return self.values.shape[1]

    @property
    def is_large(self) -> bool:
        return self.sample_count > MOST_SAMPLES_FOR_ALL_PAIRS

    @property
    def by_bytes(self) -> bool:
        return self.is_large and self.metric == "manhattan"

    @property
    def isolated(self) -> bool:
        """umap-learn holds the GIL and brings its own threads."""
        return self.engine == "umap-learn"

    def draw(self, iteration: int) -> Draw:
        random = np.random.default_rng([self.seed, iteration])
        noise = random.standard_normal((2, self.sample_count), np.float32)
        genes = self.pool
        if self.gene_count < len(genes):
            genes = genes[random.choice(len(genes), self.gene_count, replace=False, shuffle=False)]
        return Draw(genes, noise, self.seed + iteration)


def resolve_engine(engine: str) -> str:
    return "numba" if engine == "auto" else engine


def embed_draws(
    sampler: GeneSampler,
    iterations: Sequence[int],
    neighbour_counts: Sequence[int],
    min_dists: Sequence[float],
) -> Floats:
    """Neighbour counts × iterations × min_dists × samples × 2. Counts must be below the sample count."""
    with _DRAWING:
        draws = [sampler.draw(i) for i in iterations]
    if sampler.engine == "umap-learn":
        return _with_umap_learn(sampler, draws, neighbour_counts, min_dists)
    tables = _nearest(sampler, draws, max(neighbour_counts))
    return _with_kernel(sampler, draws, tables, neighbour_counts, min_dists)


def embed_first_draw(
    sampler: GeneSampler, neighbour_counts: Sequence[int], min_dists: Sequence[float]
) -> tuple[Floats, Floats]:
    """What `embed_draws` gives for iteration 0, and the distances of all pairs, found once for both."""
    draw = sampler.draw(0)
    distances = _all_distances(sampler, draw)
    if sampler.engine == "umap-learn":
        return _with_umap_learn(sampler, [draw], neighbour_counts, min_dists), distances
    tables = neighbour_tables(1, max(neighbour_counts), sampler.sample_count)
    find_nearest(distances, sampler.sample_count, tables[0][0], tables[1][0])
    return _with_kernel(sampler, [draw], tables, neighbour_counts, min_dists), distances


def _all_distances(sampler: GeneSampler, draw: Draw) -> Floats:
    values, metric = read_only(sampler.values), METRIC_CODES[sampler.metric]
    if sampler.by_bytes:
        return byte_distance_matrix(values, draw.genes)
    return (distances_by_products if sampler.is_large else distance_matrix)(values, draw.genes, metric)


def _with_kernel(
    sampler: GeneSampler,
    draws: list[Draw],
    tables: tuple[Floats, Floats],
    neighbour_counts: Sequence[int],
    min_dists: Sequence[float],
) -> Floats:
    noise = np.array([draw.noise for draw in draws])
    curves = np.array([curve_parameters(min_dist) for min_dist in min_dists])
    layout = lay_out_sampled if sampler.is_large else lay_out
    layouts = np.array([layout(*tables, count, noise, curves) for count in neighbour_counts])
    return layouts[..., sampler.candidates.places, :] if sampler.candidates else layouts


def _nearest(sampler: GeneSampler, draws: list[Draw], n_neighbors: int) -> tuple[Floats, Floats]:
    values, genes = read_only(sampler.values), np.array([draw.genes for draw in draws])
    tables = neighbour_tables(len(draws), n_neighbors, sampler.sample_count)
    if sampler.by_bytes:
        order, _, searched = sampler.candidates or Candidates.everyone(sampler.sample_count)
        nearest_by_bytes(values, genes, order, searched, *tables)
    elif sampler.is_large:
        for draw, neighbours, reaches in zip(draws, *tables, strict=True):
            find_nearest(_all_distances(sampler, draw), sampler.sample_count, neighbours, reaches)
    else:
        nearest_in_draws(values, genes, METRIC_CODES[sampler.metric], *tables)
    return tables


def with_candidates(sampler: GeneSampler, n_neighbors: int, work: Work) -> GeneSampler:
    """For many draws from a large cohort: they search only where a few draws of all pairs found neighbours.

    Those draws see every sample, so the smallest class keeps its own.
    """
    if not sampler.by_bytes or sampler.engine != "numba":
        return sampler
    count = max(n_neighbors, SURVEYED_NEIGHBOURS)
    surveys = work.map("Finding each sample's likely neighbours", _survey, (sampler, count), range(SURVEYS))
    from scipy.spatial import KDTree

    # By halves of the first map, so that the samples of a block are alike.
    order = KDTree(surveys[0][1], leafsize=WIDTH // 4, balanced_tree=False).indices
    places = np.argsort(order)
    blocks = places // WIDTH
    searched = np.eye(blocks.max() + 1, dtype=bool)
    for neighbours, _ in surveys:
        searched[blocks, blocks[neighbours]] = True
    return replace(sampler, candidates=Candidates(order.astype(np.uint32), places, searched | searched.T))


def _survey(asked: tuple[GeneSampler, int], iteration: int) -> tuple[Integers, Floats]:
    sampler, n_neighbors = asked
    draw, curve = sampler.draw(iteration), np.array([curve_parameters(0)])
    neighbours, reaches = _nearest(sampler, [draw], n_neighbors)
    points = lay_out_sampled(neighbours, reaches, n_neighbors, draw.noise[None], curve[: iteration == 0])
    return neighbours[0, :, : sampler.sample_count].astype(np.int32), points.reshape(-1, 2)


def _with_umap_learn(
    sampler: GeneSampler, draws: list[Draw], neighbour_counts: Sequence[int], min_dists: Sequence[float]
) -> Floats:
    def fit(draw: Draw, n_neighbors: int, min_dist: float) -> Floats:
        with warnings.catch_warnings(action="ignore"):
            import renalmap.analysis.kernel_cache  # noqa: F401  before umap-learn's kernels are defined

            # isort: split
            from umap import UMAP

            model = UMAP(
                n_neighbors=n_neighbors,
                min_dist=min_dist,
                metric=sampler.metric,
                random_state=draw.seed,
                n_jobs=1,
                compatibility_layout=True,
            )
            return model.fit_transform(sampler.values[draw.genes].T)

    return np.array([[[fit(draw, k, d) for d in min_dists] for draw in draws] for k in neighbour_counts])
