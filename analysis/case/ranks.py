"""Within-sample ranks: the one thing that a sample has in common with a reference from another platform."""

import numpy as np

from renalmap.analysis.arrays import Floats, Integers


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
