"""Two linear views of the samples. Unlike UMAP, they show how large differences are."""

from dataclasses import dataclass

import numpy as np

from renalmap.analysis.arrays import Floats
from renalmap.analysis.statistics.linear import unit_profiles

MOST_VALUES = 10_000_000  # beyond this, evenly spaced genes stand in for all of them
FEWEST_FOR_ARPACK = 20


@dataclass(frozen=True, eq=False)
class Projection:
    points: Floats  # samples × 2
    shares: tuple[float, float]  # of the variance, per axis
    gene_count: int


def pca(values: Floats) -> Projection:
    """The first two principal components of genes × samples values, centred and not scaled."""
    return _leading_axes(_centred(values))


def mds(values: Floats) -> Projection:
    """Classical scaling: squared distances follow 1 − r between samples, once each gene is centred."""
    profiles = unit_profiles(_centred(values)) / np.float32(np.sqrt(2))
    return _leading_axes(profiles - profiles.mean(axis=1, keepdims=True))


def thinned(values: Floats) -> Floats:
    return values[:: -(-values.size // MOST_VALUES)]


def _centred(values: Floats) -> Floats:
    genes = thinned(values)
    return genes - genes.mean(axis=1, keepdims=True)


def _leading_axes(centred: Floats) -> Projection:
    from scipy.sparse.linalg import svds

    points = np.zeros((centred.shape[1], 2))
    total = float(np.square(centred).sum(dtype=np.float64))
    if total == 0:
        return Projection(points, (0.0, 0.0), len(centred))
    if min(centred.shape) < FEWEST_FOR_ARPACK:
        _, lengths, axes = np.linalg.svd(centred, full_matrices=False)
    else:
        _, lengths, axes = svds(centred, 2, random_state=0)
    for place, axis in enumerate(np.argsort(-lengths)[:2]):
        # The sign of an axis is arbitrary, so its longer tail points right, or up.
        points[:, place] = axes[axis] * np.copysign(lengths[axis], (axes[axis] ** 3).sum())
    first, second = (points**2).sum(axis=0) / total
    return Projection(points, (float(first), float(second)), len(centred))
