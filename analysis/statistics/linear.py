"""Linear algebra that several analyses share: unit vectors, and the fit of class and study together."""

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats, Texts, row_blocks

RANK_TOLERANCE = 1e-10  # a singular value below this share of the largest marks a redundant column


def unit_length(vectors: Floats, axis: int) -> Floats:
    """A vector of zeros stays as it is."""
    lengths = np.linalg.norm(vectors, axis=axis, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)


def unit_profiles(values: Floats) -> Floats:
    """Columns whose dot products are Pearson correlations."""
    return unit_length(values - values.mean(axis=0), axis=0)


def row_variances(values: Floats) -> Floats:
    """`var` alone would make a copy of the matrix."""
    return np.concatenate([values[rows].var(axis=1) for rows in row_blocks(*values.shape)])


def indicators(names: Texts) -> Floats:
    """Samples × distinct names, sorted: 1 where the sample has that name."""
    codes, distinct = pd.factorize(names, sort=True)
    return (codes[:, None] == np.arange(len(distinct))).astype(float)


class StudyModel:
    """Least squares of a gene on a mean for each class plus a shift for each study.

    It holds no gene: `values @ model.shifts.T` gives genes × studies. `shrinkage` is a ridge on the shifts
    alone, in samples, so what could be either is left to the class.
    """

    def __init__(self, labels: Texts, studies: Texts, shrinkage: float = 0) -> None:
        self.in_class, self.in_study = indicators(labels), indicators(studies)
        self.design = rows = np.hstack([self.in_class, self.in_study])
        classes = self.in_class.shape[1]
        if shrinkage:
            rows = np.vstack([rows, np.sqrt(shrinkage) * np.eye(rows.shape[1])[classes:]])
        self.estimator = np.linalg.pinv(rows, rtol=RANK_TOLERANCE)[:, : len(labels)]  # terms × samples
        self.means, self.shifts = self.estimator[:classes], self.estimator[classes:]
