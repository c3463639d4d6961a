"""Small GSEA p-values, by adaptive multilevel splitting as in fgsea (Korotkevich et al., doi:10.1101/060012).

A population of random sets climbs a ladder: at each rung the lower-scoring half is replaced by shuffled copies
of the upper half, so each rung is half as likely as the last. One ladder gives the whole tail for its set
size, and log p is nearly linear in size, so a few ladders serve every set.
"""

from dataclasses import dataclass

import numpy as np

from renalmap.analysis.arrays import Floats, Integers
from renalmap.analysis.pathways.random_sets import draw_sets, wander
from renalmap.analysis.work import Work

SMALLEST_P = 1e-50
POPULATION = 200
FEWEST_SWAPS = 40  # to shuffle a copy; otherwise half as many as it has genes
SIZE_STEP = 1.4  # the greatest ratio between two ladders' sizes that is interpolated across


@dataclass(frozen=True)
class Ladder:
    side: int  # 1 for the top of the ranking, -1 for the bottom
    size: int
    height: float  # the score to climb to
    seed: int


def tail_probabilities(weights: Floats, sizes: Integers, scores: Floats, seed: int, work: Work) -> Floats:
    """For each set, the chance that a random one of its size scores as far out on the same side."""
    sides, heights = np.where(scores < 0, -1, 1), np.abs(scores)
    ladders, shares = [], []
    for side in np.unique(sides).tolist():
        grid = _size_grid(sizes[sides == side])
        for size, own in zip(grid, np.eye(len(grid)), strict=True):
            shares.append(np.interp(sizes, grid, own) * (sides == side))
            ladders.append(Ladder(side, size, heights[shares[-1] > 0].max(), seed))
    curves = work.map("Refining small p-values", _climb, weights, ladders)
    log_p = np.zeros(len(scores))
    for share, curve in zip(shares, curves, strict=True):
        log_p += share * np.interp(heights, *curve)
    return np.exp(log_p)


def _size_grid(sizes: Integers) -> list[int]:
    """A few of the sizes, such that each of the others lies between two that are close together."""
    distinct = np.unique(sizes).tolist()
    grid = distinct[:1]
    for size, following in zip(distinct[1:], [*distinct[2:], np.inf], strict=False):
        if following > grid[-1] * SIZE_STEP:
            grid.append(size)
    return grid


def _climb(weights: Floats, ladder: Ladder) -> tuple[list[float], list[float]]:
    """Rising scores and the log chance of each. Beyond the last score, its chance is an upper bound."""
    rng = np.random.default_rng([ladder.seed, ladder.side + 1, ladder.size])
    weights = weights[:: ladder.side].copy()
    sets = np.empty((POPULATION, ladder.size), np.int32)
    draw_sets(sets, len(weights), rng)
    extremes = wander(sets, weights, 0.0, 0, rng)

    levels, log_chances, log_above = [0.0], [0.0], 0.0
    while levels[-1] < ladder.height and log_above > SIZE_STEP * np.log(SMALLEST_P):
        peaks, troughs = extremes
        level = np.sort(peaks)[POPULATION // 2 - 1]
        above = peaks > level
        if not above.any():
            break
        log_above += np.log(above.mean())
        # A peak is the score only where it beats the trough.
        on_side = (np.sum(above & (peaks > troughs)) + 1) / (above.sum() + 1)
        levels.append(level)
        log_chances.append(log_above + np.log(on_side))

        copies = sets[rng.choice(np.flatnonzero(above), np.sum(~above))]
        extremes[:, ~above] = wander(copies, weights, level, max(ladder.size // 2, FEWEST_SWAPS), rng)
        sets[~above] = copies
    return levels, log_chances
