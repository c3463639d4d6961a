"""Choose n_neighbors and eps on a short run, without labels.

The most stable setting alone is a poor guide, because a coarse split is nearly always steadier than a finer
one that is just as real. The finest split alone is no better: some radius always cuts a cluster in two. So
the choice is the finest grouping that many settings agree on.
"""

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Integers
from renalmap.analysis.consensus.iterations import Plan, iterate
from renalmap.analysis.consensus.voting import reach_consensus
from renalmap.analysis.work import Work

STAGE = "Trying cluster radii"
NEIGHBOUR_COUNTS = (7, 10, 15, 20)
# From about the distance at which UMAP's similarity halves, below which DBSCAN cuts through clusters.
RADII = (0.6, 0.65, 0.7, 0.75, 0.8, 0.9, 1, 1.2, 1.5, 2)
MOST_AMBIGUOUS = 0.1
# A number of groups must come from this many settings, and from this share of what the commonest has.
FEWEST_SETTINGS, SMALLEST_SHARE = 3, 0.25


def candidate_neighbours(sample_count: int) -> tuple[int, ...]:
    most = min(max(sample_count // 3, 5), sample_count - 1)
    return tuple(sorted({min(count, most) for count in NEIGHBOUR_COUNTS}))


def candidate_radii(min_dist: float) -> tuple[float, ...]:
    """Points lie further apart as min_dist grows, by about half of it. In steps of 0.05, as on the slider."""
    return tuple(round(20 * (radius + min_dist / 2)) / 20 for radius in RADII)


def sweep(plan: Plan, iterations: int, threshold: float, work: Work) -> pd.DataFrame:
    """A row for each setting of the plan: n_neighbors, eps, groups, ambiguous, pac and weakest_vote."""
    clusters = iterate(plan, iterations, STAGE, work).clusters
    settings = pd.MultiIndex.from_product([plan.neighbour_counts, plan.radii], names=["n_neighbors", "eps"])
    runs = list(clusters.reshape(len(settings), iterations, -1))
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
