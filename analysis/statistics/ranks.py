"""Within-sample ranks: the one thing that samples from different platforms have in common."""

from dataclasses import dataclass
from typing import Self

import numba
import numpy as np

from renalmap.analysis.arrays import Floats, Integers, Mask

QUANTILES = 1001
SAMPLES_AT_ONCE = 128


def order_codes(values: Floats) -> Integers:
    """Small whole numbers in the order of the values, ties included."""
    return np.unique(values, return_inverse=True)[1]


def percentiles_of_codes(codes: Integers) -> Floats:
    """Mid-ranks between 0 and 1. Counting needs no sort, so one sort serves every subset of a sample."""
    sizes = np.bincount(codes)
    return ((sizes.cumsum() - sizes / 2) / len(codes)).astype(np.float32)[codes]


def percentiles(values: Floats | Integers) -> Floats:
    """Mid-ranks between 0 and 1 within each column."""
    ranked = np.empty(values.shape, np.float32, order="F")
    for position, column in enumerate(values.T):
        ranked[:, position] = percentiles_of_codes(order_codes(column))
    return ranked


def log2_at(levels: Floats, ranks: Floats) -> Floats:
    """Back from percentiles, given the log2 values at evenly spaced ones."""
    return levels.take(np.rint(ranks * (len(levels) - 1)).astype(int), mode="clip")


def unit_columns(values: Floats) -> Floats:
    """Centred and of length one, so that their products are correlations."""
    centred = values - values.mean(axis=0)
    return centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-12)


def unit_profiles(values: Floats) -> Floats:
    """Columns whose dot products are Pearson correlations."""
    centred = values - values.mean(axis=0)
    lengths = np.linalg.norm(centred, axis=0)
    return centred / np.where(lengths > 0, lengths, 1)


# One scale for all platforms: each value is replaced by the training value of the same rank in its sample.
#
# Ranking looks at one sample at a time, so it is done once, before any split, and cannot leak.


@dataclass(frozen=True, eq=False)
class Ranked:
    ranks: Integers  # genes × samples: twice the rank from 0, so that the mean rank of a tie is whole
    quantiles: Floats  # evenly spaced quantiles × samples

    def take(self, samples: Mask | Integers) -> Self:
        positions = np.arange(self.ranks.shape[1])[samples]
        return type(self)(self.ranks.take(positions, axis=1), self.quantiles[:, positions])

    def mean_scale(self) -> Floats:
        """The value that each rank has in the average sample; `scale[ranked.ranks]` maps samples onto it."""
        places = np.linspace(0, 1, 2 * len(self.ranks) - 1)
        known = np.linspace(0, 1, len(self.quantiles))
        return np.interp(places, known, self.quantiles.mean(axis=1)).astype(np.float32)


def rank_samples(values: Floats) -> Ranked:
    """Rank the genes within each column of a genes × samples matrix."""
    genes, samples = values.shape
    ranks = np.empty(values.shape, np.uint16 if 2 * genes <= 2**16 else np.uint32)
    quantiles = np.empty((min(QUANTILES, genes), samples))
    places = np.linspace(0, genes - 1, len(quantiles)).round().astype(int)
    for start in range(0, samples, SAMPLES_AT_ONCE):
        columns = slice(start, start + SAMPLES_AT_ONCE)
        block = np.ascontiguousarray(values[:, columns].T, np.float32)
        order = block.argsort(axis=1)
        ranks[:, columns] = _doubled_ranks(block, order).T
        quantiles[:, columns] = np.take_along_axis(block, order[:, places], axis=1).T
    return Ranked(ranks, quantiles)


@numba.njit(nogil=True, cache=True)
def _doubled_ranks(block: Floats, order: Integers) -> Integers:
    ranks = np.empty(block.shape, np.uint32)
    for sample in range(len(block)):
        row, genes = block[sample], order[sample]
        first = 0
        for last in range(len(genes)):
            if last + 1 == len(genes) or row[genes[last + 1]] != row[genes[last]]:
                for tied in range(first, last + 1):
                    ranks[sample, genes[tied]] = first + last
                first = last + 1
    return ranks
