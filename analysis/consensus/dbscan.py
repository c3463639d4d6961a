"""DBSCAN on a stack of layouts, with the labels that scikit-learn gives."""

import numpy as np

from renalmap.analysis.arrays import Floats, Integers
from renalmap.analysis.embedding.lanes import kernel
from renalmap.analysis.embedding.scores import nearest_on_layouts

NOISE = -1


def core_squares(layouts: Floats, min_points: int) -> Floats:
    """Layouts × samples: the squared radius that holds `min_points` points, the sample itself among them."""
    return np.ascontiguousarray(nearest_on_layouts(layouts, min_points - 1)[1][:, :, -1])


@kernel
def dbscan(layouts: Floats, cores: Floats, radii: Floats) -> Integers:
    """Radii × layouts × samples. `cores` comes from `core_squares`."""
    n = layouts.shape[1]
    clusters = np.full((len(radii), len(layouts), n), NOISE, np.int16)
    unclaimed, frontier = np.empty(n, np.uint32), np.empty(n, np.uint32)
    for radius in range(len(radii)):
        limit = radii[radius] ** 2
        for layout in range(len(layouts)):
            points, labels = layouts[layout], clusters[radius, layout]
            for i in range(n):
                unclaimed[i] = i
            left, cluster = n, 0
            for seed in range(n):
                if labels[seed] != NOISE or cores[layout, seed] > limit:
                    continue
                frontier[0], waiting = seed, 1
                while waiting:
                    waiting -= 1
                    x, y = np.float64(points[frontier[waiting], 0]), np.float64(points[frontier[waiting], 1])
                    kept = 0
                    for position in range(left):
                        j = unclaimed[position]
                        if (x - points[j, 0]) ** 2 + (y - points[j, 1]) ** 2 > limit:
                            unclaimed[kept], kept = j, kept + 1
                            continue
                        labels[j] = cluster
                        if cores[layout, j] <= limit:
                            frontier[waiting], waiting = j, waiting + 1
                    left = kept
                cluster += 1
    return clusters


def elbow_curve(core_distances: Floats) -> Floats:
    """Each layout's distances in ascending order, averaged over the layouts."""
    return np.sort(core_distances, axis=1).mean(axis=0)


def knee_of(curve: Floats) -> float:
    """The curve's height where it sags furthest below the line that joins its ends."""
    return float(curve[np.argmax(np.linspace(curve[0], curve[-1], len(curve)) - curve)])
