"""The k-distance curve, from which the paper read eps by eye."""

import numpy as np

from renalmap.analysis.arrays import Floats


def elbow_curve(core_distances: Floats) -> Floats:
    """Each layout's distances in ascending order, averaged over the layouts."""
    return np.sort(core_distances, axis=1).mean(axis=0)


def knee_of(curve: Floats) -> float:
    """The curve's height where it sags furthest below the line that joins its ends."""
    return float(curve[np.argmax(np.linspace(curve[0], curve[-1], len(curve)) - curve)])
