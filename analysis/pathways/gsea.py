"""Preranked gene set enrichment analysis (Subramanian et al., PNAS 2005), with fgsea's p-values.

A set is an ascending array of positions in the ranking. Walking down the ranking, the running score rises at
each member by its share of the set's weight, and falls evenly at every other gene. Random sets give its null
distribution.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats, Integers
from renalmap.analysis.compiling import njit
from renalmap.analysis.work import Work

SMALLEST_P = 1e-50
POPULATION = 200
FEWEST_SWAPS = 40  # to shuffle a copy; otherwise half as many as it has genes
SIZE_STEP = 1.4  # the greatest ratio between two ladders' sizes that is interpolated across

DRAWS_PER_TASK = 500
FEW_ON_SIDE = 10  # random sets that score on a set's side: with fewer, their mean is no yardstick
FEW_AS_EXTREME = 20  # with fewer, splitting is more precise than counting
LEAST_WEIGHT = 1e-9  # so that a set of unchanged genes has a score too


@njit(nogil=True, cache=True)
def random_extremes(weights: Floats, sizes: Integers, draws: int, rng: np.random.Generator) -> Floats:
    """(peak, trough) × sizes × draws. `sizes` ascend, so each draw grows one set through all of them."""
    extremes = np.empty((2, len(sizes), draws))
    members = np.empty(sizes[-1], np.int32)
    for draw in range(draws):
        held = 0
        for row in range(len(sizes)):
            _fill(members[: sizes[row]], held, len(weights), rng)
            held = sizes[row]
            extremes[0, row, draw], extremes[1, row, draw] = _extremes(members[:held], weights)
    return extremes


@njit(nogil=True, cache=True)
def draw_sets(sets: Integers, gene_count: int, rng: np.random.Generator) -> None:
    for row in range(len(sets)):
        _fill(sets[row], 0, gene_count, rng)


@njit(nogil=True, cache=True)
def wander(sets: Integers, weights: Floats, level: float, swaps: int, rng: np.random.Generator) -> Floats:
    """Swap each set's genes at random while its peak stays above `level`. Returns (peak, trough) × sets."""
    extremes = np.empty((2, len(sets)))
    gene_count = len(weights)
    for row in range(len(sets)):
        members = sets[row]
        total = _total(members, weights)
        for swap in range(swaps):
            slot = int(rng.random() * len(members))
            old = members[slot]
            # Far in the tail few long jumps are accepted, so every other one is short. Both are symmetric.
            reach = gene_count if swap % 2 else 2 + gene_count // 20
            new = (old + (1 + int(rng.random() * reach)) * (1 if rng.random() < 0.5 else -1)) % gene_count
            if not _holds(members, new):
                swapped = total - weights[old] + weights[new]
                slot = _move(members, slot, new)
                if _peaks_above(members, weights, swapped, level):
                    total = swapped
                else:
                    _move(members, slot, old)
        extremes[0, row], extremes[1, row] = _extremes(members, weights)
    return extremes


@njit(nogil=True, cache=True)
def _fill(members: Integers, held: int, gene_count: int, rng: np.random.Generator) -> None:
    """Add random genes to the first `held` members."""
    while held < len(members):
        gene = int(rng.random() * gene_count)
        if not _holds(members[:held], gene):
            _move(members[: held + 1], held, gene)
            held += 1


@njit(nogil=True, cache=True)
def _holds(members: Integers, gene: int) -> bool:
    found = False
    for slot in range(len(members)):  # with no early exit this vectorises, and beats a binary search
        found |= members[slot] == np.int32(gene)
    return found


@njit(nogil=True, cache=True)
def _move(members: Integers, slot: int, gene: int) -> int:
    """Replace the member in a slot, keeping the order. Returns the new gene's slot."""
    while slot > 0 and members[slot - 1] > gene:
        members[slot] = members[slot - 1]
        slot -= 1
    while slot + 1 < len(members) and members[slot + 1] < gene:
        members[slot] = members[slot + 1]
        slot += 1
    members[slot] = gene
    return slot


@njit(nogil=True, cache=True)
def _total(members: Integers, weights: Floats) -> float:
    total = 0.0
    for gene in members:
        total += weights[gene]
    return total


@njit(nogil=True, cache=True)
def _extremes(members: Integers, weights: Floats) -> tuple[float, float]:
    """How far the running score gets above zero, and how far below."""
    rise, fall = 1 / _total(members, weights), 1 / (len(weights) - len(members))
    risen = peak = trough = 0.0
    for slot in range(len(members)):
        fallen = (members[slot] - slot) * fall
        trough = max(trough, fallen - risen)
        risen += weights[members[slot]] * rise
        peak = max(peak, risen - fallen)
    return peak, trough


@njit(nogil=True, cache=True)
def _peaks_above(members: Integers, weights: Floats, total: float, level: float) -> bool:
    fall = total / (len(weights) - len(members))
    margin = -level * total
    for slot in range(len(members)):
        margin += weights[members[slot]]
        if margin > (members[slot] - slot) * fall:
            return True
    return False


@dataclass(frozen=True)
class Ladder:
    """For small p-values, by adaptive multilevel splitting (Korotkevich et al., doi:10.1101/060012).

    A population of random sets climbs it: at each rung the lower-scoring half is replaced by shuffled copies of
    the upper half, so each rung is half as likely as the last. One ladder gives the whole tail for its set size,
    and log p is nearly linear in size, so a few ladders serve every set.
    """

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


@dataclass(frozen=True)
class Ranking:
    """Genes in order of their statistic, facing one way whichever group is named first.

    That makes swapping the groups mirror every figure exactly, those from random sets included.
    """

    order: Integers  # the gene at each position
    weights: Floats  # at each position
    sign: int  # -1 if the lowest statistic comes first

    @classmethod
    def of(cls, statistic: Floats, seed: int) -> Self:
        sign = -1 if statistic[np.argmax(np.abs(statistic))] < 0 else 1
        # Ties fall at random: in alphabetical order, a family of silent genes would look enriched.
        order = np.lexsort((np.random.default_rng(seed).random(len(statistic)), -sign * statistic))
        return cls(order, cls.weigh(statistic[order]), sign)

    @staticmethod
    def weigh(statistic: Floats) -> Floats:
        return np.abs(statistic, dtype=float) + LEAST_WEIGHT


def running_score(positions: Integers, weights: Floats) -> Floats:
    """Members × 2: the score just before and just after each member. `positions` ascend."""
    rises = weights[positions] / weights[positions].sum()
    after = rises.cumsum() - (positions - np.arange(len(positions))) / (len(weights) - len(positions))
    return np.column_stack([after - rises, after])


def count_enrichment(
    ranking: Ranking, members: list[Integers], permutations: int, seed: int, work: Work
) -> pd.DataFrame:
    """A row per set, with `p_genes` from counting random sets. `leading` is the size of the leading edge."""
    position_of = np.argsort(ranking.order)
    scored = [_score(np.sort(position_of[genes]), ranking.weights) for genes in members]
    table = pd.DataFrame(scored, columns=["size", "es", "leading"])

    sizes, size_rows = np.unique(table["size"], return_inverse=True)
    question = (ranking.weights, sizes, permutations, seed)
    null = work.remember(("GSEA null", *question), lambda: _null(*question, work), on_disk=False)
    counted = [_count(score, *null[:, row]) for score, row in zip(table["es"], size_rows, strict=True)]
    table[["nes", "on_side", "as_extreme"]] = counted

    table[["es", "nes"]] *= ranking.sign
    return table.assign(p_genes=(table["as_extreme"] + 1) / (table["on_side"] + 1))


def refine_enrichment(
    table: pd.DataFrame, ranking: Ranking, permutations: int, seed: int, work: Work
) -> pd.DataFrame:
    """Replace the p-values that too few random sets reached."""
    rare = (table["as_extreme"] < FEW_AS_EXTREME).to_numpy()
    sizes, scores, on_side = (table[column].to_numpy()[rare] for column in ("size", "es", "on_side"))
    question = (ranking.weights, sizes, scores * ranking.sign, seed)
    chances = work.remember(("GSEA tail", *question), lambda: tail_probabilities(*question, work))
    p = table["p_genes"].to_numpy(copy=True)
    p[rare] = np.clip(chances * (permutations + 1) / (on_side + 1), SMALLEST_P, 1)
    return table.assign(p_genes=p)


def _score(positions: Integers, weights: Floats) -> tuple[int, float, int]:
    before, after = running_score(positions, weights).T
    if after.max() > -before.min():
        return len(positions), after.max(), int(after.argmax()) + 1
    return len(positions), before.min(), len(positions) - int(before.argmin())


def _null(weights: Floats, sizes: Integers, permutations: int, seed: int, work: Work) -> Floats:
    starts = range(0, permutations, DRAWS_PER_TASK)
    tasks = [(seed, start, min(DRAWS_PER_TASK, permutations - start)) for start in starts]
    return np.concatenate(work.map("Scoring random sets", _draw, (weights, sizes), tasks), axis=2)


def _draw(shared: tuple[Floats, Integers], task: tuple[int, int, int]) -> Floats:
    seed, start, draws = task
    return random_extremes(*shared, draws, np.random.default_rng([seed, start]))


def _count(score: float, peaks: Floats, troughs: Floats) -> tuple[float, int, int]:
    near, far = (peaks, troughs) if score > 0 else (troughs, peaks)
    on_side = near[near > far]
    # In a lopsided ranking hardly any random set scores on one side. Those that come nearest stand in.
    typical = on_side if len(on_side) >= FEW_ON_SIDE else near[np.argsort(far - near)[:FEW_ON_SIDE]]
    return score / typical.mean(), len(on_side), int(np.sum(on_side >= abs(score)))
