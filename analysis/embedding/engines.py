"""Layouts from either engine. A layout depends on its sampler and its iteration number alone."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from renalmap.analysis.arrays import Floats, Integers
from renalmap.analysis.embedding.layout import lay_out
from renalmap.analysis.embedding.neighbours import METRIC_CODES, nearest_in_draws, neighbour_tables, read_only

# The kernel's time grows with the square of the sample count. Here umap-learn, at about 7 s, catches up.
MOST_SAMPLES_FOR_KERNEL = 15_000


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


@dataclass(frozen=True, eq=False)
class GeneSampler:
    values: Floats  # genes × samples
    pool: Integers  # the genes to draw from
    gene_count: int
    metric: str
    engine: str
    seed: int

    @property
    def sample_count(self) -> int:
        return self.values.shape[1]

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


def resolve_engine(engine: str, sample_count: int) -> str:
    if engine != "auto":
        return engine
    return "numba" if sample_count <= MOST_SAMPLES_FOR_KERNEL else "umap-learn"


def embed_draws(
    sampler: GeneSampler,
    iterations: Sequence[int],
    neighbour_counts: Sequence[int],
    min_dists: Sequence[float],
) -> Floats:
    """Neighbour counts × iterations × min_dists × samples × 2. Counts must be below the sample count."""
    embed = _with_umap_learn if sampler.engine == "umap-learn" else _with_kernel
    return embed(sampler, [sampler.draw(i) for i in iterations], neighbour_counts, min_dists)


def _with_kernel(
    sampler: GeneSampler, draws: list[Draw], neighbour_counts: Sequence[int], min_dists: Sequence[float]
) -> Floats:
    genes, noise = np.array([draw.genes for draw in draws]), np.array([draw.noise for draw in draws])
    tables = neighbour_tables(len(draws), max(neighbour_counts), sampler.sample_count)
    nearest_in_draws(read_only(sampler.values), genes, METRIC_CODES[sampler.metric], *tables)
    curves = np.array([curve_parameters(min_dist) for min_dist in min_dists])
    return np.array([lay_out(*tables, count, noise, curves) for count in neighbour_counts])


def _with_umap_learn(
    sampler: GeneSampler, draws: list[Draw], neighbour_counts: Sequence[int], min_dists: Sequence[float]
) -> Floats:
    def fit(draw: Draw, n_neighbors: int, min_dist: float) -> Floats:
        with warnings.catch_warnings(action="ignore"):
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
