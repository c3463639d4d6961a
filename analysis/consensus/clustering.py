"""DBU on a matrix, from the pilot to the vote. It never sees a label."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats, Integers
from renalmap.analysis.consensus.dbscan import core_squares, dbscan
from renalmap.analysis.consensus.settings import DbuSettings
from renalmap.analysis.consensus.voting import Consensus, reach_consensus
from renalmap.analysis.embedding.engines import GeneSampler, embed_draws, resolve_engine, with_candidates
from renalmap.analysis.embedding.features import fit_neighbours, gene_pool
from renalmap.analysis.errors import UserError
from renalmap.analysis.work import Progress, Work

PAIRS_PER_TASK = 400_000  # about 20 ms: long beside handing a task over, short enough to cancel
PARTNERS_IF_LARGE = 200  # a large cohort costs what it would if each sample met this many
MOST_PER_TASK = 15  # so that even the pilot keeps several cores busy
KEPT_LAYOUTS = 60

STAGE, RUN_STAGE = "Trying cluster radii", "Clustering gene draws"
NEIGHBOUR_COUNTS = (7, 10, 15, 20)
# From about the distance at which UMAP's similarity halves, below which DBSCAN cuts through clusters.
RADII = (0.6, 0.65, 0.7, 0.75, 0.8, 0.9, 1, 1.2, 1.5, 2)
MOST_AMBIGUOUS = 0.1
# A number of groups must come from this many settings, and from this share of what the commonest has.
FEWEST_SETTINGS, SMALLEST_SHARE = 3, 0.25

PILOT_ITERATIONS = 60
# The iterations after which a draft is made, unless the rest of them would be done before it could be drawn.
FIRST_DRAFT, LATER_DRAFTS = 16, (300, 1500, 5000)
WORTH_A_DRAFT = 150_000  # iterations × samples
SAMPLES_FOR_FIRST_DRAFT = 150  # that choose its radius
# Draws of nearly all genes would agree whatever the data. They shrink to the authors' 20 of COGS's 30.
LARGEST_DRAW, SHRUNK_DRAW = 0.9, 2 / 3


@dataclass(frozen=True, eq=False)
class IterationPlan:
    """Each iteration is embedded with every neighbour count, and each layout clustered with every radius."""

    sampler: GeneSampler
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

    @property
    def count(self) -> int:
        return self.clusters.shape[2]


def iterate(plan: IterationPlan, count: int, stage: str, work: Work) -> Iterations:
    return _continued(plan, None, count, count, stage, work)


def _continued(
    plan: IterationPlan, done: Iterations | None, count: int, total: int, stage: str, work: Work
) -> Iterations:
    """The first `count` of `total` iterations, given those that are done."""
    start, size = done.count if done else 0, _batch_size(plan)
    batches = [range(first, min(first + size, count)) for first in range(start, count, size)]

    def of_total(progress: Progress) -> None:
        work.on_progress(Progress(stage, start + progress.done * size, total))

    parts = [done] if done else []
    parts += replace(work, on_progress=of_total).map(
        stage, _run_batch, plan, batches, isolated=plan.sampler.isolated
    )
    return Iterations(
        np.concatenate([part.clusters for part in parts], axis=2),
        np.concatenate([part.core_distances for part in parts], axis=1),
        np.concatenate([part.layouts for part in parts], axis=1),
    )


def _batch_size(plan: IterationPlan) -> int:
    n = plan.sampler.sample_count
    pairs = n * min(n, PARTNERS_IF_LARGE) * len(plan.neighbour_counts) // 2
    return 1 if plan.sampler.isolated else int(np.clip(PAIRS_PER_TASK // pairs, 1, MOST_PER_TASK))


def _run_batch(plan: IterationPlan, iterations: range) -> Iterations:
    layouts = embed_draws(plan.sampler, iterations, plan.neighbour_counts, [plan.min_dist])[:, :, 0]
    kept = np.array(iterations) < plan.kept_layouts
    enough = 0 if kept.any() else min(plan.radii)
    cores = np.array([core_squares(stack, plan.min_points, enough) for stack in layouts])
    radii = np.array(plan.radii, np.float64)
    clusters = np.array([dbscan(stack, core, radii) for stack, core in zip(layouts, cores, strict=True)])
    return Iterations(clusters, np.sqrt(cores[:, kept]), layouts[:, kept])


# Choose n_neighbors and eps on a short run, without labels.
#
# The most stable setting alone is a poor guide, because a coarse split is nearly always steadier than a finer
# one that is just as real. The finest split alone is no better: some radius always cuts a cluster in two. So
# the choice is the finest grouping that many settings agree on.


def candidate_neighbours(sample_count: int) -> tuple[int, ...]:
    most = min(max(sample_count // 3, 5), sample_count - 1)
    return tuple(sorted({min(count, most) for count in NEIGHBOUR_COUNTS}))


def candidate_radii(min_dist: float) -> tuple[float, ...]:
    """Points lie further apart as min_dist grows, by about half of it. In steps of 0.05, as on the slider."""
    return tuple(round(20 * (radius + min_dist / 2)) / 20 for radius in RADII)


def sweep(plan: IterationPlan, clusters: Integers, threshold: float, work: Work) -> pd.DataFrame:
    """A row for each setting of the plan: n_neighbors, eps, groups, ambiguous, pac and weakest_vote."""
    settings = pd.MultiIndex.from_product([plan.neighbour_counts, plan.radii], names=["n_neighbors", "eps"])
    runs = list(clusters.reshape(len(settings), *clusters.shape[2:]))
    rows = work.map(STAGE, _summarise, (plan.min_points, threshold), runs)
    return pd.DataFrame(rows, settings, ["groups", "ambiguous", "pac", "weakest_vote"]).reset_index()


def _summarise(voting: tuple[int, float], clusters: Integers) -> tuple[int, float, float, float]:
    consensus = reach_consensus(clusters, *voting)
    return consensus.group_count, consensus.ambiguous, consensus.pac, consensus.weakest_vote


def clean_splits(table: pd.DataFrame) -> pd.DataFrame:
    return table[(table["groups"] > 1) & (table["ambiguous"] <= MOST_AMBIGUOUS)]


def choose(table: pd.DataFrame) -> int:
    """The index of the chosen row. With no clean split it is the steadiest, which is usually one group."""
    if len(splits := clean_splits(table)):
        support = np.bincount(splits["groups"])
        enough = min(support.max(), max(FEWEST_SETTINGS, SMALLEST_SHARE * support.max()))
        table = splits[splits["groups"] == np.flatnonzero(support >= enough)[-1]]
    # A group that only just passes the vote here could fail it in the full run.
    unsteadiness = table["pac"] + table["ambiguous"] - table["weakest_vote"]
    steadiest = table.index[unsteadiness == unsteadiness.min()]
    return int(steadiest[len(steadiest) // 2])


@dataclass(frozen=True)
class Clustering:
    consensus: Consensus
    iterations: Iterations
    sweep: pd.DataFrame
    plan: IterationPlan  # with one neighbour count and one radius


def cluster(
    values: Floats,
    genes: Integers,
    settings: DbuSettings,
    work: Work,
    *,
    kept_layouts: int = KEPT_LAYOUTS,
    on_draft: Callable[[Clustering], None] | None = None,
) -> Clustering:
    """`genes` are the rows to use, the most variable first. The pilot's iterations are the run's first."""
    asked, total = plan_for(values, genes, settings), settings.iterations
    pilot = replace(
        asked,
        sampler=with_candidates(asked.sampler, max(asked.neighbour_counts), work),
        # A given eps is swept beside the candidates too, so that the user can see what lies around it.
        radii=tuple(sorted({*asked.radii, *candidate_radii(asked.min_dist)})),
        kept_layouts=kept_layouts,
    )
    choosing = "auto" in (settings.eps, settings.umap.n_neighbors)
    pilot_size = PILOT_ITERATIONS if choosing else min(PILOT_ITERATIONS, total)

    def worth_a_draft(count: int) -> bool:
        return count < total and (
            asked.sampler.isolated or (total - count) * values.shape[1] >= WORTH_A_DRAFT
        )

    def voted(plan: IterationPlan, done: Iterations, table: pd.DataFrame) -> Clustering:
        consensus = reach_consensus(done.clusters[0, 0], settings.min_points, settings.vote_threshold)
        return Clustering(consensus, done, table, plan)

    first = None
    if on_draft and worth_a_draft(FIRST_DRAFT):
        first = _continued(pilot, None, FIRST_DRAFT, pilot_size, STAGE, work)
        some = np.random.default_rng(0).permutation(values.shape[1])[:SAMPLES_FOR_FIRST_DRAFT]
        on_draft(voted(*_chosen(pilot, first, some, settings, work)))
    tried = _continued(pilot, first, pilot_size, pilot_size, STAGE, work)
    plan, done, table = _chosen(pilot, tried, slice(None), settings, work)
    for count in (done.count, *LATER_DRAFTS):
        if on_draft and worth_a_draft(count):
            done = _continued(plan, done, count, total, RUN_STAGE, work)
            on_draft(voted(plan, done, table))
    return voted(plan, _continued(plan, done, total, total, RUN_STAGE, work), table)


def _chosen(
    pilot: IterationPlan, tried: Iterations, samples: Integers | slice, settings: DbuSettings, work: Work
) -> tuple[IterationPlan, Iterations, pd.DataFrame]:
    """The setting that these samples choose, its share of the pilot's iterations, and the sweep."""
    table = sweep(pilot, tried.clusters[..., samples], settings.vote_threshold, work)
    radii = candidate_radii(pilot.min_dist) if settings.eps == "auto" else (settings.eps,)
    row = choose(table[table["eps"].isin(radii)])
    k, r = divmod(row, len(pilot.radii))
    own = np.s_[None, k, : settings.iterations]
    return (
        replace(pilot, neighbour_counts=(pilot.neighbour_counts[k],), radii=(pilot.radii[r],)),
        Iterations(tried.clusters[:, r][own][None], tried.core_distances[own], tried.layouts[own]),
        table.assign(chosen=table.index == row),
    )


def plan_for(values: Floats, genes: Integers, settings: DbuSettings) -> IterationPlan:
    """With every candidate where a setting is "auto"."""
    n = values.shape[1]
    if n < settings.min_points:
        raise UserError(
            f"A cluster needs {settings.min_points} samples, and the filter leaves {n}. "
            "Lower the minimum points, or widen the filter."
        )
    gene_count = _draw_size(settings, len(genes))
    pool = gene_pool(genes, settings.umap.gene_choice, round(gene_count / SHRUNK_DRAW))
    sampler = GeneSampler(
        values, pool, gene_count, settings.umap.metric, resolve_engine(settings.umap.engine), settings.seed
    )
    asked = settings.umap.n_neighbors
    counts = candidate_neighbours(n) if asked == "auto" else (fit_neighbours(asked, n)[0],)
    radii = candidate_radii(settings.umap.min_dist) if settings.eps == "auto" else (settings.eps,)
    return IterationPlan(sampler, settings.umap.min_dist, settings.min_points, counts, radii)


def _draw_size(settings: DbuSettings, total: int) -> int:
    if settings.umap.gene_count == "all":
        return total
    return (
        settings.umap.gene_count
        if settings.umap.gene_count <= LARGEST_DRAW * total
        else math.ceil(SHRUNK_DRAW * total)
    )
