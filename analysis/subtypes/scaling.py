"""One scale for all platforms: each value is replaced by the training value of the same rank in its sample.

Ranking looks at one sample at a time, so it is done once, before any split, and cannot leak.
"""

from dataclasses import dataclass
from typing import Self

import numba
import numpy as np

from renalmap.analysis.arrays import Floats, Integers, Mask

QUANTILES = 1001
SAMPLES_AT_ONCE = 128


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
