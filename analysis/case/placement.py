"""A sample's nearest reference samples in gene space, and from them its place on the frozen map."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from renalmap.analysis.arrays import Floats, Integers
from renalmap.analysis.case.ranks import percentiles, unit_columns
from renalmap.analysis.case.reference import Reference

NEIGHBOURS = 5
GENES = 1000
OWN_SAMPLES = 200  # enough to learn how close the reference's samples are to each other
NEARBY = 0.12  # of the map's width


@dataclass(frozen=True, eq=False)
class Placement:
    x: float
    y: float
    neighbours: Integers  # reference samples, nearest first
    correlations: Floats


class Locator:
    def __init__(self, reference: Reference, landmarks: Integers) -> None:
        """For the given rows of the reference's landmark ranks."""
        self._positions = reference.positions
        self._nearby = NEARBY * np.ptp(self._positions, axis=0).max()
        self._samples = np.ascontiguousarray(unit_columns(percentiles(reference.landmark_ranks[landmarks])).T)

    def place(self, ranks: Floats) -> Placement:
        correlations = self._samples @ unit_columns(ranks)
        nearest = np.argsort(-correlations, kind="stable")[:NEIGHBOURS]
        distances = np.maximum(1 - correlations[nearest].astype(float), 1e-6)
        weights = (distances[0] / distances) ** 4  # a copy of a reference sample lands on it
        points = self._positions[nearest]
        # The average of neighbours in two clusters would be a place where nothing is, so keep one cluster.
        together = np.linalg.norm(points[:, None] - points, axis=-1) <= self._nearby
        weights *= together[(together @ weights).argmax()]
        x, y = weights @ points / weights.sum()
        return Placement(float(x), float(y), nearest, correlations[nearest])

    def remoteness(self, placement: Placement) -> float:
        """At most 1 for nine in ten of the reference's own samples."""
        return float(1 - placement.correlations[0]) / self._usual_distance

    @cached_property
    def _usual_distance(self) -> float:
        some = self._samples[:: len(self._samples) // OWN_SAMPLES + 1]
        nearest_other = np.sort(some @ self._samples.T, axis=1)[:, -2]
        return max(float(np.quantile(1 - nearest_other, 0.9)), 1e-6)
