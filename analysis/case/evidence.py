"""Evidence that a pathologist can weigh apart from the call: familiar markers, and chromosome arms."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats, Integers, Mask
from renalmap.analysis.case.reference import ARMS, Reference
from renalmap.analysis.signature.cogs import published_table
from renalmap.analysis.statistics.linear import unit_profiles
from renalmap.analysis.statistics.ranks import log2_at, percentiles

STAINS = {"KRT7": "CK7", "KIT": "CD117", "S100A1": "", "CA9": "CAIX", "AMACR": "P504S", "VIM": "vimentin"}
NOT_DETECTED = -0.2  # a marker's height, below the scale
FEWEST_ARM_GENES = 40
FEWEST_ARMS = 15
ARM_RANGE = 0.8  # log2: about the effect of losing one copy

NEIGHBOURS = 5
GENES = 1000
OWN_SAMPLES = 200  # enough to learn how close the reference's samples are to each other
NEARBY = 0.12  # of the map's width


@cache
def _marker_genes() -> tuple[str, ...]:
    sides = published_table()["higher_in"]
    return (*STAINS, *(gene for side in ("chRCC", "RO", "") for gene in sides.index[sides == side]))


class Markers:
    """Where each marker stands among the genes that sample and reference share, from 0 (low) to 1 (high)."""

    def __init__(self, reference: Reference, shared: Integers) -> None:
        self.genes = _marker_genes()
        self._reference = reference
        self._rows = pd.Index(shared).get_indexer(reference.genes.get_indexer(self.genes))
        self.measured = self._rows >= 0
        ladders = np.sort(reference.profiles[shared], axis=0).T
        steps = (np.arange(len(shared)) + 0.5) / len(shared)

        def among_shared(table: Floats) -> Floats:
            classes = zip(table[shared[self._rows]].T, ladders, strict=True)
            return np.transpose([self._heights(np.interp(own, ladder, steps)) for own, ladder in classes])

        # Markers × classes: eight samples in ten lie between these.
        self.lower, self.upper = among_shared(reference.lower), among_shared(reference.upper)

    def of_sample(self, ranks: Floats, undetected: Mask) -> Floats:
        """The rank of an undetected gene says only how many others went undetected with it."""
        heights = self._heights(ranks[self._rows])
        return np.where(self.measured & undetected[self._rows], NOT_DETECTED, heights)

    def _heights(self, ranks: Floats) -> Floats:
        """On the reference's log2 scale: percentiles would squeeze all abundant genes against the top."""
        low, high = log2_at(self._reference.levels, np.array([0.02, 0.9995]))
        heights = np.clip((log2_at(self._reference.levels, ranks) - low) / max(high - low, 1e-6), 0, 1)
        return np.where(self.measured, heights, np.nan)


class Arms:
    """The median log2 deviation of each arm's genes from normal kidney; zero if within the noise."""

    def __init__(self, reference: Reference, shared: Integers, normal: str) -> None:
        profiles = reference.profiles[shared]
        ranks = percentiles(profiles)
        arms = reference.arms[shared]
        # Genes near the background cannot fall, and those that a class switches on or off hide its dosage.
        steady = (profiles.min(axis=1) > 0.25) & (np.ptp(profiles, axis=1) < 0.3) & (arms >= 0)
        sizes = np.bincount(arms[steady], minlength=len(ARMS))
        kept = np.flatnonzero(sizes >= FEWEST_ARM_GENES)
        self.names = tuple(ARMS[arm] for arm in kept)
        self._reference = reference
        self._rows = np.flatnonzero(steady & np.isin(arms, kept))
        self._normal = log2_at(reference.levels, ranks[self._rows, reference.classes.index(normal)])
        # With each arm lifted into a band of its own, one sort gives the medians of all.
        self._gene_bands, self._arm_bands = 1000.0 * arms[self._rows], 1000.0 * kept
        self._middles = sizes[kept].cumsum() - sizes[kept] // 2 - 1
        self._chance = 2 * np.sqrt(np.pi / 2 / sizes[kept])  # two standard errors of a median
        self._class_ranks = ranks

    @cached_property
    def typical(self) -> dict[str, Floats]:
        """Of each class but normal kidney."""
        classes = zip(self._reference.classes, self._class_ranks.T, strict=True)
        return {name: self.of_sample(ranks) for name, ranks in classes if name != self._reference.normal}

    def of_sample(self, ranks: Floats) -> Floats:
        deviations = log2_at(self._reference.levels, ranks[self._rows]) - self._normal
        medians = np.sort(deviations + self._gene_bands)[self._middles] - self._arm_bands
        medians -= np.median(medians)
        # Another platform moves single genes so far that an arm's median drifts by chance.
        return np.where(np.abs(medians) > self._chance * deviations.std(), medians, 0)


def arms_for(reference: Reference, shared: Integers) -> Arms | None:
    """None without normal kidney in the reference, or with too few genes on the arms."""
    if reference.normal is None:
        return None
    arms = Arms(reference, shared, reference.normal)
    return arms if len(arms.names) >= FEWEST_ARMS else None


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
        self._samples = np.ascontiguousarray(
            unit_profiles(percentiles(reference.landmark_ranks[landmarks])).T
        )

    def place(self, ranks: Floats) -> Placement:
        correlations = self._samples @ unit_profiles(ranks)
        nearest = np.argsort(-correlations, kind="stable")[:NEIGHBOURS]
        distances = np.maximum(1 - correlations[nearest].astype(float), 1e-6)
        weights = (distances[0] / distances) ** 4  # a duplicate of a reference sample lands on it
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
