"""How good a layout is: by its classes, and without them."""

import numpy as np

from renalmap.analysis.arrays import Floats, Texts
from renalmap.analysis.embedding.plane import distances_to_classes, excess_ranks, nearest_on_layouts

TRUSTED_NEIGHBOURS = 5


def trustworthiness(distances: Floats, layouts: Floats) -> Floats:
    """Venna and Kaski's measure for each layout of a stack, given the distances in gene space."""
    n = layouts.shape[1]
    k = min(TRUSTED_NEIGHBOURS, (n - 1) // 2)
    neighbours, _ = nearest_on_layouts(layouts, k)
    return 1 - 2 * excess_ranks(distances, neighbours) / (n * k * (2 * n - 3 * k - 1))


def class_scores(layouts: Floats, labels: Texts) -> Floats:
    """Layouts × (separation, silhouette), over the labelled samples; NaN without two classes to compare.

    Separation is the mean distance between classes over the mean distance within them.
    """
    known = labels != ""
    _, classes, sizes = np.unique(labels[known].astype(str), return_inverse=True, return_counts=True)
    if len(sizes) < 2 or sizes.max() < 2:
        return np.full((len(layouts), 2), np.nan)
    points = np.ascontiguousarray(layouts[:, known])
    sums = np.array([distances_to_classes(layout, classes, len(sizes)) for layout in points], np.float64)
    everyone, companions = np.arange(len(classes)), sizes[classes] - 1
    own = sums[:, classes, everyone]
    between = (sums.sum(axis=(1, 2)) - own.sum(axis=1)) / (len(classes) - 1 - companions).sum()
    separation = between / (own.sum(axis=1) / companions.sum())

    sums[:, classes, everyone] = np.inf
    inside, outside = own / np.maximum(companions, 1), (sums / sizes[:, None]).min(axis=1)
    silhouettes = np.where(companions, (outside - inside) / np.maximum(outside, inside), 0)
    return np.column_stack([separation, silhouettes.mean(axis=1)])
