"""The paper's two predictors for one node. Both are a line through the signature's genes, cut midway."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from renalmap.analysis.arrays import Floats, Mask
from renalmap.analysis.subtypes.greedy_pairs import LEAST_VARIANCE, pooled_t


@dataclass(frozen=True, eq=False)
class Rule:
    midpoint: Floats  # between the two sides' centroids
    difference: Floats  # the first side's centroid minus the second's
    t: Floats
    variance: float  # of the compound covariate within a side

    @property
    def tells_apart(self) -> bool:
        """With no gene that differs, beyond rounding, any call would be a guess."""
        return bool((self.difference**2 > LEAST_VARIANCE).any())

    def nearer_first(self, values: Floats) -> Mask:
        return self._project(values, self.difference) >= 0

    def posterior_first(self, values: Floats) -> Floats:
        """The t-weighted sum is Gaussian on each side, with one variance and equal priors."""
        return expit(self._project(values, self.t) * (self.t @ self.difference) / self.variance)

    def _project(self, values: Floats, weights: Floats) -> Floats:
        return weights @ (values - self.midpoint[:, None])


def fit_rule(values: Floats, first: Mask) -> Rule:
    values = values.astype(np.float64)
    centroids = values[:, first].mean(axis=1), values[:, ~first].mean(axis=1)
    t, _ = pooled_t(values, first)
    residuals = t @ values - np.where(first, t @ centroids[0], t @ centroids[1])
    variance = max(residuals @ residuals / max(len(first) - 2, 1), LEAST_VARIANCE)
    return Rule((centroids[0] + centroids[1]) / 2, centroids[0] - centroids[1], t, float(variance))
