"""Rank-product meta-analysis (Breitling et al. 2004; Hong et al. 2006), with study as origin.

RankProd pairs the two sides' samples at random within each study, ranks the genes by each pair's
difference, and repeats that hundreds of times. We compute what those repeats converge to: a difference's
rank is its place among the differences of all genes and pairs of the study, which one histogram gives.
Nothing is random and no pair is sorted.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from renalmap.analysis.arrays import Floats, Integers, row_blocks
from renalmap.analysis.compiling import njit

LEVELS = 2**13  # of the histogram: about 0.002 log2 each
MOST_PER_SIDE = 32  # a larger side is represented by this many quantiles of each gene


@dataclass(frozen=True, eq=False)
class RankProduct:
    """Each array is genes × 2: evidence for lower on the first side, then for higher."""

    product: Floats  # the geometric mean rank
    p: Floats
    pfp: Floats  # the expected share of false predictions among the genes at least this extreme


def rank_product(studies: Sequence[tuple[Floats, Floats]]) -> RankProduct:
    """Each study is its two sides, as genes × samples matrices. It counts for the pairs it can form."""
    pairs = [min(first.shape[1], second.shape[1]) for first, second in studies]
    log_product = np.average([_mean_log_ranks(*study) for study in studies], axis=0, weights=pairs)
    p = _p_values(log_product, sum(pairs))
    place = np.column_stack([np.searchsorted(np.sort(side), side, "right") for side in log_product.T])
    return RankProduct(np.exp(log_product), p, p * len(p) / place)


def _mean_log_ranks(first: Floats, second: Floats) -> Floats:
    first, second = _representatives(first), _representatives(second)
    lowest = np.minimum(first.min(axis=1), second.min(axis=1))[:, None]
    first, second = first - lowest, second - lowest
    per_unit = (LEVELS - 1) / max(first.max(), second.max(), 1e-9)
    # The offset makes every difference a position in the histogram.
    raised = np.rint(first * per_unit).astype(np.uint32, order="C") + np.uint32(LEVELS)
    subtracted = np.rint(second * per_unit).astype(np.uint32, order="C")
    genes_at = _count_differences(raised, subtracted) / (first.shape[1] * second.shape[1])
    rank = (genes_at.cumsum() - genes_at / 2 + 0.5).clip(1, len(first))
    return _mean_scores(raised, subtracted, np.log(np.column_stack([rank, len(first) + 1 - rank])))


def _representatives(side: Floats) -> Floats:
    if side.shape[1] <= MOST_PER_SIDE:
        return side
    middles = (np.arange(MOST_PER_SIDE) + 0.5) * side.shape[1] / MOST_PER_SIDE
    return np.vstack([np.sort(side[rows])[:, middles.astype(int)] for rows in row_blocks(*side.shape)])


@njit(nogil=True, cache=True)
def _count_differences(raised: Integers, subtracted: Integers) -> Integers:
    counts = np.zeros(2 * LEVELS, np.int64)
    for gene in range(len(raised)):
        for i in range(raised.shape[1]):
            for j in range(subtracted.shape[1]):
                counts[raised[gene, i] - subtracted[gene, j]] += 1
    return counts


@njit(nogil=True, cache=True)
def _mean_scores(raised: Integers, subtracted: Integers, scores: Floats) -> Floats:
    means = np.empty((len(raised), 2))
    pairs = raised.shape[1] * subtracted.shape[1]
    for gene in range(len(raised)):
        lower = higher = 0.0
        for i in range(raised.shape[1]):
            for j in range(subtracted.shape[1]):
                level = raised[gene, i] - subtracted[gene, j]
                lower += scores[level, 0]
                higher += scores[level, 1]
        means[gene, 0], means[gene, 1] = lower / pairs, higher / pairs
    return means


def _p_values(log_product: Floats, pairs: int) -> Floats:
    """The chance that so many uniform ranks have a mean log this low, by the saddlepoint approximation.

    The usual gamma approximation treats ranks as continuous, and is far off for the best genes.
    """
    log_ranks = np.log(np.arange(1, len(log_product) + 1))
    steps = np.geomspace(0.01, 8, 40)
    tilts = np.concatenate([-steps[::-1], steps])
    weights = np.exp(tilts[:, None] * log_ranks)
    total = weights.sum(axis=1)
    mean = weights @ log_ranks / total
    variance = weights @ log_ranks**2 / total - mean**2
    root = np.sign(tilts) * np.sqrt(2 * pairs * (tilts * mean - np.log(total / len(log_ranks))))
    z = root + np.log(tilts * np.sqrt(pairs * variance) / root) / root
    # In the far tail the correction outgrows its approximation; p must still fall with the product.
    z = np.minimum.accumulate(z[::-1])[::-1]
    return np.maximum(scipy.special.ndtr(np.interp(log_product, mean, z)), np.finfo(float).tiny)
