"""UMAP fixes no orientation. Turning each layout onto one anchor makes points glide as settings change."""

import numpy as np

from renalmap.analysis.arrays import Floats, Integers
from renalmap.analysis.cohort.projection import pca

ANCHOR_GENES = 200


def anchor_of(values: Floats, ranked: Integers) -> Floats:
    """Two principal components, which depend on the data alone and not on what was shown before."""
    return pca(values[ranked[:ANCHOR_GENES]]).points


def orient(layouts: Floats, anchor: Floats) -> Floats:
    """Centre, then rotate or reflect, a samples × 2 layout or a stack of them. No distance changes."""
    centred = layouts - layouts.mean(axis=-2, keepdims=True, dtype=np.float64)
    left, _, right = np.linalg.svd(centred.swapaxes(-1, -2) @ anchor)
    return (centred @ left @ right).astype(np.float32)
