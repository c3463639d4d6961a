"""DBU's inner loop: draw genes, embed, cluster."""

from dataclasses import dataclass

import numpy as np

from renalmap.analysis.arrays import Floats, Integers
from renalmap.analysis.consensus.dbscan import core_squares, dbscan
from renalmap.analysis.embedding.engines import Recipe, embed_draws
from renalmap.analysis.work import Work

PAIRS_PER_TASK = 400_000  # about 20 ms: long beside handing a task over, short enough to cancel
MOST_PER_TASK = 50
KEPT_LAYOUTS = 60


@dataclass(frozen=True, eq=False)
class Plan:
    """Each iteration is embedded with every neighbour count, and each layout clustered with every radius."""

    recipe: Recipe
    min_dist: float
    min_points: int
    neighbour_counts: tuple[int, ...]
    radii: tuple[float, ...]
    kept_layouts: int = KEPT_LAYOUTS


@dataclass(frozen=True)
class Iterations:
    clusters: Integers  # neighbour counts × radii × iterations × samples
    core_distances: Floats  # neighbour counts × the first iterations × samples
    layouts: Floats  # neighbour counts × the first iterations × samples × 2


def iterate(plan: Plan, count: int, stage: str, work: Work) -> Iterations:
    pairs = plan.recipe.sample_count**2 * len(plan.neighbour_counts) // 2
    size = 1 if plan.recipe.isolated else int(np.clip(PAIRS_PER_TASK // pairs, 1, MOST_PER_TASK))
    batches = [range(first, min(first + size, count)) for first in range(0, count, size)]
    parts = work.map(stage, _run_batch, plan, batches, isolated=plan.recipe.isolated)
    return Iterations(
        np.concatenate([part.clusters for part in parts], axis=2),
        np.concatenate([part.core_distances for part in parts], axis=1),
        np.concatenate([part.layouts for part in parts], axis=1),
    )


def _run_batch(plan: Plan, iterations: range) -> Iterations:
    layouts = embed_draws(plan.recipe, iterations, plan.neighbour_counts, [plan.min_dist])[:, :, 0]
    cores = np.array([core_squares(stack, plan.min_points) for stack in layouts])
    radii = np.array(plan.radii, np.float64)
    clusters = np.array([dbscan(stack, core, radii) for stack, core in zip(layouts, cores, strict=True)])
    kept = np.array(iterations) < plan.kept_layouts
    return Iterations(clusters, np.sqrt(cores[:, kept]), layouts[:, kept])
