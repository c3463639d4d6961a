"""Which calls count towards an accuracy, in folds and in an outside cohort, and the figures that they give.

A classifier calls every sample alone. Only then are labels, studies and specimens looked at, here.
"""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Mask, Texts
from renalmap.analysis.cohort.duplicates import counted_for, specimen_groups
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.errors import UserError
from renalmap.analysis.statistics.confounding import Pair, contrasted, why_study_would_do, why_unmeasurable
from renalmap.analysis.statistics.intervals import wilson_interval

ACCURACY_COLUMNS = ("n", "correct", "accuracy", "accuracy_low", "accuracy_high")  # after `cohort`

# Why a sample does not count.
SEEN = "from a specimen or patient seen in training"
OTHER_SCALE = "on a scale that the rule cannot call"
NO_LABEL, OTHER_CLASS = "no label", "class not in training"
DUPLICATE = "from a specimen or patient that is already counted"


def accuracy_figures(correct: int, total: int) -> dict[str, float]:
    """ACCURACY_COLUMNS, with Wilson's 95% interval. With no sample, the last three are NaN."""
    share = (correct / total, *wilson_interval(correct, total)) if total else (np.nan,) * 3
    return dict(zip(ACCURACY_COLUMNS, (total, correct, *share), strict=True))


def are_ratios(cohort: Cohort) -> Mask:
    """The samples that are log ratios and not absolute levels."""
    return np.isin(
        cohort.sample_studies, [name for name, of in cohort.studies.items() if of.scale == "ratio"]
    )


def on_scale(cohort: Cohort, *, ratios: bool) -> Mask:
    """The samples that a classifier of log ratios, or of absolute levels, can call. None at all is an error."""
    same = are_ratios(cohort) == ratios
    if len(same) and not same.any():
        raise UserError(
            "Log ratios and absolute levels rank genes differently, so a rule for one cannot call the other. "
            "Choose cohorts of one kind."
        )
    return same


def label_notes(labels: Texts, classes: Collection[str]) -> Texts:
    """Why each label cannot judge a call among these classes; "" if it can."""
    return np.select([labels == "", ~np.isin(labels, list(classes))], [NO_LABEL, OTHER_CLASS], "").astype(
        object
    )


def outside_notes(
    cohort: Cohort, classes: Collection[str], seen: Mask, *, ratios: bool, once: bool
) -> pd.Series:
    """By sample of an outside cohort, why it does not count; "" if it does.

    `seen` marks the duplicates of training specimens. With `once`, each specimen counts once for each class.
    """
    labels, notes = cohort.labels, label_notes(cohort.labels, classes)
    notes[are_ratios(cohort) != ratios] = OTHER_SCALE
    notes[seen] = SEEN
    if once and len(left := np.flatnonzero(notes == "")):
        counted = counted_for(labels[left], cohort.sample_studies[left], specimen_groups(cohort)[left])
        notes[left[left[counted] != left]] = DUPLICATE
    return pd.Series(notes, cohort.samples.index, dtype=str)


def within_studies(
    right: Mask, labels: Texts, studies: Texts, parted: Sequence[Pair] = ()
) -> tuple[Mask, str]:
    """For k-fold calls: those whose study does not give their class away, and why even they will not do."""
    return contrasted(labels, studies), why_unmeasurable(right, labels, studies, parted)


def beyond_studies(right: Mask, labels: Texts, studies: Texts) -> tuple[Mask, str]:
    """For outside calls: all count, unless knowing each sample's study would score as well."""
    if len(right) and why_study_would_do(right, labels, studies):
        return within_studies(right, labels, studies)
    return np.ones(len(right), bool), ""
