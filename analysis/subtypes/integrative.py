"""Integrative correlation (Parmigiani et al. 2004): does a gene keep the same company in two studies?

It is the correlation between a gene's two vectors of correlations with all other genes. With the rows of
a study scaled to unit length, those vectors are the rows of Z Zᵀ, and every sum that Pearson's formula
needs can be had from samples × samples products. The genes × genes matrix is never formed.
"""

from typing import Self

import numpy as np

from renalmap.analysis.arrays import Floats

NO_SPREAD = 1e-6


class Correlations:
    """Stands for the genes × genes correlations of one study, given as genes × samples."""

    def __init__(self, values: Floats) -> None:
        self.rows = values - values[:, :1]
        self.rows -= self.rows.mean(axis=1, keepdims=True)
        length = np.sqrt(np.vecdot(self.rows, self.rows))
        self.rows /= np.where(length > NO_SPREAD, length, np.inf)[:, None]
        self.own = np.vecdot(self.rows, self.rows)  # each gene's correlation with itself, which is left out
        self.sums = self.rows @ self.rows.sum(axis=0) - self.own
        self.spread = np.sqrt(np.maximum(self._covariation(self), 0))

    def agreement(self, other: Self) -> Floats:
        """The integrative correlation of each gene. One that is constant in either study scores 0."""
        spread = self.spread * other.spread
        return (self._covariation(other) / np.where(spread > NO_SPREAD, spread, np.inf)).clip(-1, 1)

    def _covariation(self, other: Self) -> Floats:
        products = np.vecdot(self.rows @ (self.rows.T @ other.rows), other.rows) - self.own * other.own
        return products - self.sums * other.sums / (len(self.rows) - 1)
