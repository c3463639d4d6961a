"""Which samples are alike, in the whole cohort and with no help from the labels."""

from dataclasses import dataclass

import numpy as np

from renalmap.analysis.arrays import Floats, Integers, Mask
from renalmap.analysis.cohort.duplicates import specimens
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.selection.prepare import prepare
from renalmap.analysis.settings import Selection
from renalmap.analysis.statistics.linear import row_variances, unit_profiles
from renalmap.analysis.work import Work

GENES = 1000
NEIGHBOURS = 7
ROWS_AT_ONCE = 1000  # of the matrix of correlations, which is never held whole


@dataclass(frozen=True, eq=False)
class Likeness:
    cohort: Cohort  # with its studies aligned, and without the samples that were left out
    profiles: Floats  # the most variable genes × samples; dot products are correlations
    specimens: Integers  # the same for duplicates

    def others(self, chosen: Mask) -> Mask:
        """A duplicate is no second opinion."""
        return ~np.isin(self.specimens, self.specimens[chosen])

    def neighbours(self, samples: Integers) -> Integers:
        """Samples × their nearest other specimens, nearest first."""
        most = min(NEIGHBOURS, len(self.specimens) - np.bincount(self.specimens).max())
        nearest, parts = np.empty((len(samples), most), int), len(samples) // ROWS_AT_ONCE + 1
        for some, found in zip(np.array_split(samples, parts), np.array_split(nearest, parts), strict=True):
            correlations = self.profiles[:, some].T @ self.profiles
            correlations[self.specimens[some, None] == self.specimens] = -np.inf
            for place in range(most):  # far quicker than sorting them all
                found[:, place] = correlations.argmax(axis=1)
                correlations[np.arange(len(some)), found[:, place]] = -np.inf
        return nearest


def likeness(cohort: Cohort, work: Work) -> Likeness:
    """Under no filter and the default correction: either could hide the class that a sample belongs to."""
    aligned = prepare(Inputs(cohort), Selection.of(), work).cohort

    def profiles() -> Floats:
        values = aligned.values[np.argsort(-row_variances(aligned.values), kind="stable")[:GENES]]
        return unit_profiles(values - values.mean(axis=1, keepdims=True))

    found = work.remember(["likeness", cohort.fingerprint], profiles, on_disk=False)
    return Likeness(aligned, found, specimens(aligned.samples).factorize()[0])
