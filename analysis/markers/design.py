"""The linear model behind a contrast: which samples it holds, and what it can tell apart."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats, Integers, Mask, Texts
from renalmap.analysis.markers.moderated import column_basis, contrast_weights

A, B, NEITHER = 1, -1, 0
FEWEST_RESIDUAL_DF = 2  # as three pairs have


@dataclass(frozen=True)
class Design:
    """Every array has one entry for each sample in the model."""

    groups: tuple[str, str]
    columns: Integers  # of the cohort's values
    sides: Integers  # A, B or NEITHER
    levels: Texts  # each gets a mean of its own: a group, or a class outside the groups or within "rest"
    studies: Texts
    specimens: Integers  # equal for twins and for one patient's samples
    covariates: Floats  # samples × terms

    def take(self, keep: Mask) -> Self:
        arrays = ("columns", "sides", "levels", "studies", "specimens", "covariates")
        return replace(self, **{name: getattr(self, name)[keep] for name in arrays})

    def sizes(self) -> tuple[int, int]:
        return int(np.sum(self.sides == A)), int(np.sum(self.sides == B))

    def matrix(self, *, study: bool = True, covariates: bool = True) -> Floats:
        """A column for each level, then each study, then each covariate term."""
        return np.column_stack(
            [indicators(self.levels), *[indicators(self.studies)] * study, *[self.covariates] * covariates]
        )

    def contrast(self, matrix: Floats) -> Floats:
        """A minus B. A side of several levels is their mean by size, as when its samples are pooled."""
        levels = indicators(self.levels)
        weights = levels[self.sides == A].mean(axis=0) - levels[self.sides == B].mean(axis=0)
        return np.pad(weights, (0, matrix.shape[1] - len(weights)))

    def can_estimate(self, matrix: Floats) -> bool:
        rows, contrast = column_basis(matrix.T), self.contrast(matrix)
        return np.allclose(rows @ (contrast @ rows), contrast, atol=1e-6)

    def informative(self, matrix: Floats) -> Mask:
        """The samples that the difference is estimated from: other classes only if they must link studies.

        The rest would lend their variance. Normal kidney varies far less than tumours do, and beside it two
        random halves of one tumour class would seem to differ.
        """
        everyone = np.ones(len(matrix), bool)
        for candidates in (self.sides != NEITHER, everyone):
            if self.can_estimate(matrix[candidates]):
                used = candidates.copy()
                used[candidates] = np.abs(contrast_weights(matrix[candidates], self.contrast(matrix))) > 1e-10
                if used.sum() - np.linalg.matrix_rank(matrix[used]) >= FEWEST_RESIDUAL_DF:
                    return used
        return everyone

    def studies_of(self, side: int) -> set[str]:
        return set(self.studies[self.sides == side])


def indicators(names: Texts) -> Floats:
    """Samples × distinct names, sorted: 1 where the sample has that name."""
    codes, distinct = pd.factorize(names, sort=True)
    return (codes[:, None] == np.arange(len(distinct))).astype(float)
