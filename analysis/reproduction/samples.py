"""Published counts of samples beside ours."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

import numpy as np

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.errors import UserError
from renalmap.analysis.reproduction.rows import Claim
from renalmap.analysis.selection.subset import included


def sample_claims(published: Mapping[str, Mapping[str, int]]) -> list[Claim]:
    """For a table of samples by study and class. They measure a list of cohorts."""
    return [
        Claim(f"{label} in {study}", size, partial(_samples_in, study, label))
        for study, sizes in published.items()
        for label, size in sizes.items()
    ]


def count_samples(labels: Sequence[str], cohorts: Iterable[Cohort]) -> int:
    return sum(int(np.isin(included(cohort).labels, labels).sum()) for cohort in cohorts)


def _samples_in(study: str, label: str, cohorts: Iterable[Cohort]) -> int:
    for cohort in cohorts:
        if study in cohort.studies:
            return count_samples([label], [cohort.take(samples=cohort.sample_studies == study)])
    raise UserError(f"{study} is not among the studies of this run.")
