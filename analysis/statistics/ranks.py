"""Within-sample ranks: the one thing that samples from different platforms have in common.

Ranking looks at one sample at a time, so it can be done once, before any split, and cannot leak.
A doubled rank is twice the mid-rank from 0, which is whole even in a tie.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from renalmap.analysis.arrays import Floats, Integers, Mask, fill_by_blocks
from renalmap.analysis.work import threaded_map

QUANTILES = 1001
SAMPLES_AT_ONCE = 128
RANKED_AT_ONCE = 32


def order_codes(values: Floats) -> Integers:
    """Small whole numbers in the order of the values, ties included."""
    return np.unique(values, return_inverse=True)[1]


def _doubled_ranks(codes: Integers) -> Integers:
    """The doubled rank of each code. Counting needs no sort, so one sort serves every subset of a sample."""
    sizes = np.bincount(codes)
    return 2 * sizes.cumsum() - sizes - 1


def percentiles_of_codes(codes: Integers) -> Floats:
    """Mid-ranks between 0 and 1."""
    return ((_doubled_ranks(codes) + 1) / (2 * len(codes))).astype(np.float32)[codes]


def percentiles(values: Floats | Integers) -> Floats:
    """Mid-ranks between 0 and 1 within each column."""
    ranked = np.empty(values.shape, np.float32, order="F")
    for position, column in enumerate(values.T):
        ranked[:, position] = percentiles_of_codes(order_codes(column))
    return ranked


def ranks_among(values: Floats, background: Floats) -> Floats:
    """The mid-rank from 0 that each value would have in its own column of the background."""
    below = np.empty(values.shape)
    for column, ordered in enumerate(np.sort(np.ascontiguousarray(background.T))):
        own = values[:, column]
        below[:, column] = ordered.searchsorted(own, "left") + ordered.searchsorted(own, "right")
    return (below - 1) / 2


def log2_at(levels: Floats, ranks: Floats) -> Floats:
    """Back from percentiles, given the log2 values at evenly spaced ones."""
    return levels.take(np.rint(ranks * (len(levels) - 1)).astype(int), mode="clip")


@dataclass(frozen=True, eq=False)
class Ranked:
    """What quantile normalisation needs of each sample, whichever samples then give the scale."""

    ranks: Integers  # genes × samples, doubled
    quantiles: Floats  # evenly spaced quantiles × samples

    def take(self, samples: Mask | Integers) -> Self:
        positions = np.arange(self.ranks.shape[1])[samples]
        return type(self)(self.ranks.take(positions, axis=1), self.quantiles[:, positions])

    def mean_scale(self, samples: Mask | Integers | slice = slice(None)) -> Floats:
        """The value that each rank has in the average sample."""
        places = np.linspace(0, 1, 2 * len(self.ranks) - 1)
        known = np.linspace(0, 1, len(self.quantiles))
        return np.interp(places, known, self.quantiles[:, samples].mean(axis=1)).astype(np.float32)

    def on_scale(self, scale: Floats) -> Floats:
        """`scale` has a value for each doubled rank."""
        values = np.empty(self.ranks.shape, scale.dtype)

        def look_up(rows: slice) -> None:
            scale.take(self.ranks[rows], out=values[rows], mode="clip")

        fill_by_blocks(look_up, *self.ranks.shape)
        return values

    def percentiles(self) -> Floats:
        """As the function of that name, which is quicker for a few samples."""
        doubled = 2 * len(self.ranks)
        return self.on_scale((np.arange(1, doubled) / doubled).astype(np.float32))


def rank_samples(values: Floats) -> Ranked:
    """Rank the genes within each column of a genes × samples matrix."""
    genes, samples = values.shape
    ranks = np.empty(values.shape, np.uint16 if 2 * genes <= 2**16 else np.uint32)
    quantiles = np.empty((min(QUANTILES, genes), samples))
    places = np.linspace(0, genes - 1, len(quantiles)).round().astype(int)

    def rank_block(columns: slice) -> None:
        block = np.ascontiguousarray(values[:, columns].T, np.float32)
        doubled = np.empty(block.shape, ranks.dtype)
        for sample, own in enumerate(block):
            order = _sorting_order(own)
            ordered = own[order]
            doubled[sample, order] = _doubled_in_order(ordered)
            quantiles[:, columns.start + sample] = ordered[places]
        ranks[:, columns] = doubled.T

    list(
        threaded_map(rank_block, [slice(at, at + RANKED_AT_ONCE) for at in range(0, samples, RANKED_AT_ONCE)])
    )
    return Ranked(ranks, quantiles)


def _sorting_order(values: Floats) -> Integers:
    """Of float32. Sorting the values' bits with their positions is twice as quick as argsort."""
    bits = values.view(np.int32)
    keys = (bits ^ ((bits >> 31) & 0x7FFFFFFF)).astype(np.int64)  # the bits of negative values run backwards
    keys <<= 32
    keys |= np.arange(len(values))
    keys.sort()
    keys &= 0xFFFFFFFF
    return keys


def _doubled_in_order(ordered: Floats) -> Integers:
    edges = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))
    return np.repeat(edges[:-1] + edges[1:] - 1, np.diff(edges))
