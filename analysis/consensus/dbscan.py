"""DBSCAN on a stack of layouts, with the labels that scikit-learn gives."""

import numpy as np

from renalmap.analysis.arrays import Floats, Integers
from renalmap.analysis.embedding.lanes import inlined, kernel
from renalmap.analysis.embedding.scores import nearest_on_layouts

NOISE = -1


def core_squares(layouts: Floats, min_points: int, enough: float = 0.0) -> Floats:
    """Layouts × samples: the squared radius that holds `min_points` points, the sample itself among them.

    One under the radius `enough` may come out as any other under it, which DBSCAN at that radius cannot tell.
    """
    return np.ascontiguousarray(nearest_on_layouts(layouts, min_points - 1, enough**2)[1][:, :, -1])


@inlined
def _sort_into_cells(points: Floats, radius: float) -> tuple[Integers, Integers, Integers, int]:
    """Square cells of at least the radius, with an empty border: each point's cell, the points by cell, where
    each cell's begin, and the cells in a row."""
    n = len(points)
    left, bottom, right, top = np.inf, np.inf, -np.inf, -np.inf
    for i in range(n):
        left, right = min(left, points[i, 0]), max(right, points[i, 0])
        bottom, top = min(bottom, points[i, 1]), max(top, points[i, 1])
    side = max(1.001 * radius, max(right - left, top - bottom) / np.sqrt(n), 1e-30)
    across = int((right - left) / side) + 3
    cells, members = np.empty(n, np.uint32), np.empty(n, np.uint32)
    starts = np.zeros(across * (int((top - bottom) / side) + 3) + 1, np.uint32)
    for i in range(n):
        cells[i] = (int((points[i, 1] - bottom) / side) + 1) * across + int((points[i, 0] - left) / side) + 1
        starts[cells[i]] += 1
    for cell in range(1, len(starts)):
        starts[cell] += starts[cell - 1]
    for i in range(n):
        starts[cells[i]] -= 1
        members[starts[cells[i]]] = i
    return cells, members, starts, across


@kernel
def dbscan(layouts: Floats, cores: Floats, radii: Floats) -> Integers:
    """Radii × layouts × samples. `cores` comes from `core_squares`."""
    n = layouts.shape[1]
    clusters = np.full((len(radii), len(layouts), n), NOISE, np.int16)
    frontier = np.empty(n, np.uint32)
    for radius in range(len(radii)):
        limit = radii[radius] ** 2
        for layout in range(len(layouts)):
            points, labels = layouts[layout], clusters[radius, layout]
            cells, unclaimed, starts, across = _sort_into_cells(points, radii[radius])
            ends, cluster = starts[1:].copy(), 0
            for seed in range(n):
                if labels[seed] != NOISE or cores[layout, seed] > limit:
                    continue
                frontier[0], waiting = seed, 1
                while waiting:
                    waiting -= 1
                    i = frontier[waiting]
                    x, y, corner = np.float64(points[i, 0]), np.float64(points[i, 1]), cells[i] - across - 1
                    for around in range(9):
                        cell = np.uintp(corner + around // 3 * across + around % 3)
                        kept = starts[cell]
                        for position in range(starts[cell], ends[cell]):
                            j = unclaimed[position]
                            if (x - points[j, 0]) ** 2 + (y - points[j, 1]) ** 2 > limit:
                                unclaimed[kept], kept = j, kept + np.uint32(1)
                                continue
                            labels[j] = cluster
                            if cores[layout, j] <= limit:
                                frontier[waiting], waiting = j, waiting + 1
                        ends[cell] = kept
                cluster += 1
    return clusters


def elbow_curve(core_distances: Floats) -> Floats:
    """Each layout's distances in ascending order, averaged over the layouts."""
    return np.sort(core_distances, axis=1).mean(axis=0)


def knee_of(curve: Floats) -> float:
    """The curve's height where it sags furthest below the line that joins its ends."""
    return float(curve[np.argmax(np.linspace(curve[0], curve[-1], len(curve)) - curve)])
