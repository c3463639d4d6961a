"""Enrichment scores of random gene sets: the null distribution of GSEA, and its far tail.

A set is an ascending array of positions in the ranking. Walking down the ranking, the running score rises at
each member by its share of the set's weight, and falls evenly at every other gene.
"""

import numpy as np
from numba import njit

from renalmap.analysis.arrays import Floats, Integers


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
