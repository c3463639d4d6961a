"""Neighbours on a layout, and how well it keeps classes apart and neighbours together."""

import numpy as np

from renalmap.analysis.arrays import Floats, Integers, Texts
from renalmap.analysis.embedding.lanes import (
    WIDTH,
    kernel,
    load,
    padded,
    sqrt,
    store,
    table_of_zeros,
)

TRUSTED_NEIGHBOURS = 5


def nearest_on_layouts(layouts: Floats, count: int, enough: float = 0.0) -> tuple[Integers, Floats]:
    """Each point's nearest others, and the squared distances to them: two of layouts × samples × count.

    In float64, as scikit-learn has them, so that a point exactly on DBSCAN's radius falls on the same side.
    A point's search ends once it has `count` within the squared distance `enough`.
    """
    return _nearest_by_sweep(layouts, np.argsort(layouts[:, :, 0]), count, float(enough))


@kernel
def _nearest_by_sweep(
    layouts: Floats, orders: Integers, count: int, enough: float
) -> tuple[Integers, Floats]:
    """From each point to the left and to the right, until x alone is too far."""
    n = layouts.shape[1]
    neighbours = np.zeros((len(layouts), n, count), np.int32)
    squares = np.full((len(layouts), n, count), np.inf)
    x, y = np.empty(n), np.empty(n)
    for layout in range(len(layouts)):
        order = orders[layout]
        for place in range(n):
            x[place], y[place] = layouts[layout, order[place], 0], layouts[layout, order[place], 1]
        for place in range(n):
            i, furthest = order[place], np.inf
            for step in range(1, n):
                near = False
                for other in (place - step, place + step):
                    across = (x[place] - x[other]) ** 2 if 0 <= other < n else np.inf
                    if across >= furthest:
                        continue
                    near, square = True, across + (y[place] - y[other]) ** 2
                    if square < furthest:
                        rank = count - 1
                        while rank and square < squares[layout, i, rank - 1]:
                            squares[layout, i, rank] = squares[layout, i, rank - 1]
                            neighbours[layout, i, rank] = neighbours[layout, i, rank - 1]
                            rank -= 1
                        squares[layout, i, rank], neighbours[layout, i, rank] = square, order[other]
                        furthest = squares[layout, i, count - 1]
                if not near or furthest <= enough:
                    break
    return neighbours, squares


@kernel
def excess_ranks(distances: Floats, neighbours: Integers) -> Integers:
    """Per layout: by how many places its neighbours miss being neighbours in gene space too, in all."""
    layouts, n, count = neighbours.shape
    excess = np.zeros(layouts, np.int64)
    for i in range(n):
        for layout in range(layouts):
            for neighbour in neighbours[layout, i]:
                reach, nearer = distances[i, neighbour], np.int32(0)
                for j in range(n):
                    nearer = np.int32(nearer + (distances[i, j] < reach))  # twice the lanes of int64
                excess[layout] += max(nearer + 1 - count, 0)
    return excess


@kernel
def distances_to_classes(points: Floats, classes: Integers, class_count: int) -> Floats:
    """Classes × samples: the summed distance from each point to the members of each class."""
    n = len(points)
    axes, sums = table_of_zeros(2, padded(n)), table_of_zeros(class_count, padded(n))
    for i in range(n):
        axes[0, i], axes[1, i] = points[i, 0], points[i, 1]
    for i in range(n):
        for at in range(0, n, WIDTH):
            dx, dy = load(axes, 0, at) - axes[0, i], load(axes, 1, at) - axes[1, i]
            store(sums, classes[i], at, load(sums, classes[i], at) + sqrt(dx * dx + dy * dy))
    return sums[:, :n]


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
