"""Measurements on finished layouts."""

import numpy as np

from renalmap.analysis.arrays import Floats, Integers
from renalmap.analysis.embedding.lanes import (
    WIDTH,
    kernel,
    load,
    padded,
    sqrt,
    store,
    table_of_zeros,
)


@kernel
def nearest_on_layouts(layouts: Floats, count: int) -> tuple[Integers, Floats]:
    """Each point's nearest others, and the squared distances to them: two of layouts × samples × count.

    In float64, as scikit-learn has them, so that a point exactly on DBSCAN's radius falls on the same side.
    """
    n = layouts.shape[1]
    neighbours = np.zeros((len(layouts), n, count), np.int32)
    squares = np.full((len(layouts), n, count), np.inf)
    for layout in range(len(layouts)):
        points = layouts[layout]
        for i in range(n):
            x, y, furthest = np.float64(points[i, 0]), np.float64(points[i, 1]), np.inf
            for j in range(n):
                square = (x - points[j, 0]) ** 2 + (y - points[j, 1]) ** 2
                if square < furthest and j != i:
                    rank = count - 1
                    while rank and square < squares[layout, i, rank - 1]:
                        squares[layout, i, rank] = squares[layout, i, rank - 1]
                        neighbours[layout, i, rank] = neighbours[layout, i, rank - 1]
                        rank -= 1
                    squares[layout, i, rank], neighbours[layout, i, rank] = square, j
                    furthest = squares[layout, i, count - 1]
    return neighbours, squares


@kernel
def excess_ranks(distances: Floats, neighbours: Integers) -> Integers:
    """Per layout: by how many places its neighbours miss being neighbours in gene space too, in all."""
    layouts, n, count = neighbours.shape
    excess = np.zeros(layouts, np.int64)
    for i in range(n):
        for layout in range(layouts):
            for neighbour in neighbours[layout, i]:
                reach, nearer = distances[i, neighbour], 0
                for j in range(n):
                    nearer += distances[i, j] < reach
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
