"""The classifier: a sample's ranks, explained as a blend of the classes' ranks over the same genes.

What a platform does to single genes ends up in the residual. So the fit itself says how far it can be
trusted on these genes and this sample, and no model has to be trained for each gene list.
"""

from dataclasses import dataclass

import numpy as np

from renalmap.analysis.arrays import Floats, Integers, Mask
from renalmap.analysis.case.profiles import Palette
from renalmap.analysis.case.ranks import percentiles

PLATFORM_SPREAD = 0.15  # how far a gene's percentile typically moves between platforms
LEAST_TOTAL = 1e-3  # of the coefficients, for a sample that nothing fits
RIDGE = 1e-5  # keeps the fit defined when two profiles coincide on the genes at hand


@dataclass(frozen=True, eq=False)
class Fit:
    coefficients: Floats
    explained: float  # variance
    residual: float
    target: Floats  # the sample, reduced to one number for each profile

    @property
    def correlation(self) -> float:
        return (self.explained / (self.explained + self.residual)) ** 0.5


class Blender:
    """Non-negative weighted least squares of many samples, one at a time, on the same profiles."""

    def __init__(self, profiles: Floats, weights: Floats) -> None:
        self.weights = (weights / weights.sum()).astype(np.float32)
        centred = profiles - self.weights @ profiles
        self._projection = np.ascontiguousarray((centred * self.weights[:, None]).T)
        self.gram = (self._projection @ centred).astype(float) + RIDGE * np.eye(profiles.shape[1])
        self._root = np.linalg.cholesky(self.gram).T
        self._whitening = np.linalg.inv(self._root.T)

    def fit(self, ranks: Floats) -> Fit:
        from scipy.optimize import nnls

        centred = ranks - self.weights @ ranks
        target = self._whitening @ (self._projection @ centred)
        coefficients = nnls(self._root, target, maxiter=10_000)[0]
        explained = float(coefficients @ self.gram @ coefficients)
        total = max(float(self.weights @ centred**2), explained, 1e-12)
        return Fit(coefficients, explained, total - explained, target)

    def explained_by(self, profiles: Mask, fit: Fit) -> float:
        """The variance of the same sample that these profiles explain on their own."""
        from scipy.optimize import nnls

        root = self._root[:, profiles]
        return float(np.sum((root @ nnls(root, fit.target, maxiter=10_000)[0]) ** 2))


@dataclass(frozen=True, eq=False)
class Blend:
    shares: Floats  # of each class; they add up to one unless nothing fits
    doubt: Floats  # classes × classes: the variance of the difference between two shares
    correlation: float


class ClassMixture:
    def __init__(self, palette: Palette, genes: Integers) -> None:
        """For the given rows of the palette."""
        self._membership = palette.membership
        profiles = np.column_stack([percentiles(palette.profiles[genes]), palette.drift[genes]])
        self._blender = Blender(profiles, 1 / (palette.spread[genes] ** 2 + PLATFORM_SPREAD**2))
        pure = palette.membership.shape[1]
        covariance = np.linalg.inv(self._blender.gram[:pure, :pure]) / max(len(genes) - pure - 1, 1)
        own = covariance.diagonal()
        self._unit_doubt = own[:, None] + own - 2 * covariance

    def blend(self, ranks: Floats) -> Blend:
        fit = self._blender.fit(ranks)
        of_classes = fit.coefficients[:-1] @ self._membership
        total = max(of_classes.sum(), LEAST_TOTAL)
        return Blend(of_classes / total, self._unit_doubt * fit.residual / total**2, fit.correlation)


@dataclass(frozen=True)
class Calibration:
    """Turns the lead of one class's share over another's into odds."""

    softness: float  # the lead that is worth odds of e to 1 when the fit is exact
    caution: float  # how much more is needed for each unit of doubt
    lapse: float  # the share of samples whose label has nothing to do with their profile

    def probabilities(self, shares: Floats, doubt: Floats) -> Floats:
        """For one blend, or for many stacked on the first axis."""
        deficit = shares[..., None, :] - shares[..., :, None]
        chances = 1 / np.exp(deficit / (self.softness + self.caution * doubt)).sum(axis=-1)
        chances /= chances.sum(axis=-1, keepdims=True)
        return (1 - self.lapse) * chances + self.lapse / shares.shape[-1]
