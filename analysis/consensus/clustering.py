"""DBU on a matrix, from the pilot to the vote. It never sees a label."""

import math
from dataclasses import dataclass, replace

import pandas as pd

from renalmap.analysis.arrays import Floats, Integers
from renalmap.analysis.consensus.iterations import KEPT_LAYOUTS, Iterations, Plan, iterate
from renalmap.analysis.consensus.pilot import candidate_neighbours, candidate_radii, choose, sweep
from renalmap.analysis.consensus.settings import DbuSettings
from renalmap.analysis.consensus.voting import Consensus, reach_consensus
from renalmap.analysis.embedding.engines import Recipe, resolve_engine
from renalmap.analysis.embedding.genes import gene_pool
from renalmap.analysis.embedding.subject import fit_neighbours
from renalmap.analysis.errors import UserError
from renalmap.analysis.work import Work

PILOT_ITERATIONS = 60
# Draws of nearly all genes would agree whatever the data. They shrink to the authors' 20 of COGS's 30.
LARGEST_DRAW, SHRUNK_DRAW = 0.9, 2 / 3


@dataclass(frozen=True)
class Clustering:
    consensus: Consensus
    iterations: Iterations
    sweep: pd.DataFrame
    plan: Plan  # with one neighbour count and one radius


def cluster(
    values: Floats, genes: Integers, settings: DbuSettings, work: Work, *, kept_layouts: int = KEPT_LAYOUTS
) -> Clustering:
    """`genes` are the rows to use, the most variable first."""
    plan = plan_for(values, genes, settings)
    table = _pilot(plan, settings, work)
    [(n_neighbors, eps)] = table.loc[table["chosen"], ["n_neighbors", "eps"]].itertuples(index=False)
    plan = replace(plan, neighbour_counts=(n_neighbors,), radii=(eps,), kept_layouts=kept_layouts)
    iterations = iterate(plan, settings.iterations, "Clustering gene draws", work)
    consensus = reach_consensus(iterations.clusters[0, 0], settings.min_points, settings.vote_threshold)
    return Clustering(consensus, iterations, table, plan)


def plan_for(values: Floats, genes: Integers, settings: DbuSettings) -> Plan:
    """With every candidate where a setting is "auto"."""
    n = values.shape[1]
    if n < settings.min_points:
        raise UserError(
            f"A cluster needs {settings.min_points} samples, and this selection has {n}. "
            "Lower the minimum points, or widen the filter."
        )
    gene_count = _draw_size(settings, len(genes))
    pool = gene_pool(genes, settings.umap.gene_choice, round(gene_count / SHRUNK_DRAW))
    recipe = Recipe(
        values, pool, gene_count, settings.umap.metric, resolve_engine(settings.umap.engine, n), settings.seed
    )
    asked = settings.umap.n_neighbors
    counts = candidate_neighbours(n) if asked == "auto" else (fit_neighbours(asked, n)[0],)
    radii = candidate_radii(settings.umap.min_dist) if settings.eps == "auto" else (settings.eps,)
    return Plan(recipe, settings.umap.min_dist, settings.min_points, counts, radii)


def _draw_size(settings: DbuSettings, total: int) -> int:
    if settings.umap.gene_count == "all":
        return total
    return (
        settings.umap.gene_count
        if settings.umap.gene_count <= LARGEST_DRAW * total
        else math.ceil(SHRUNK_DRAW * total)
    )


def _pilot(plan: Plan, settings: DbuSettings, work: Work) -> pd.DataFrame:
    """A given eps is swept beside the candidates too, so that the user can see what lies around it."""
    choosing = "auto" in (settings.eps, settings.umap.n_neighbors)
    iterations = PILOT_ITERATIONS if choosing else min(PILOT_ITERATIONS, settings.iterations)
    radii = tuple(sorted({*plan.radii, *candidate_radii(plan.min_dist)}))
    table = sweep(replace(plan, radii=radii), iterations, settings.vote_threshold, work)
    return table.assign(chosen=table.index == choose(table[table["eps"].isin(plan.radii)]))
