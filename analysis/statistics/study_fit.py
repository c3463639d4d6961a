"""Each gene as the sum of a class term and a study term, to tell which of the two a difference is due to."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from renalmap.analysis.arrays import Floats, Mask, Texts

CLEAR_P = 1e-4  # about two genes of a genome pass by chance


@dataclass(frozen=True, eq=False)
class Difference:
    """Between the means of two sides, for each gene."""

    observed: Floats
    within_studies: Floats  # less the study terms
    evidence: Floats  # for that: its t, over the t at which p is CLEAR_P


class StudyFit:
    def __init__(self, values: Floats, labels: Texts, studies: Texts) -> None:
        self._values = values.astype(np.float32, copy=False)
        self._classes = pd.get_dummies(labels).to_numpy(float)
        self._design = np.hstack([self._classes, pd.get_dummies(studies).to_numpy(float)])
        self._estimator = np.linalg.pinv(self._design, rtol=1e-9)
        self._freedom = max(len(labels) - np.linalg.matrix_rank(self._design), 1)
        fitted = self._values @ self._estimator.T.astype(np.float32) @ self._design.T.astype(np.float32)
        residuals = np.subtract(self._values, fitted, out=fitted)
        self._deviation = np.sqrt(np.vecdot(residuals, residuals) / self._freedom + 1e-6)

    def difference(self, first: Mask, second: Mask) -> Difference | None:
        """None if no chain of shared classes links the studies of the two sides."""
        observed = first / first.sum() - second / second.sum()
        classes = self._classes.shape[1]
        within = observed @ self._classes @ self._estimator[:classes]
        if not np.allclose(within @ self._design[:, classes:], 0, atol=1e-6):
            return None
        own = self._values @ within.astype(np.float32)
        clear = -stdtrit(self._freedom, CLEAR_P / 2) * self._deviation * np.linalg.norm(within)
        return Difference(self._values @ observed.astype(np.float32), own, np.abs(own) / clear)
