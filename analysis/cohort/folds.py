"""Validation splits that never put one specimen, or one patient, on both sides."""

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Integers, Texts
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.cohort.twins import first_of_each

UNKNOWN_PATIENT = {"", "na", "n/a", "nan", "none", "null", "unknown", "-", "--", "?"}


def specimen_groups(cohort: Cohort) -> Integers:
    """A number per sample, from zero, shared by twins and by samples with the same `patient`."""
    sheet = cohort.samples
    keys = specimens(sheet), patient_ids(sheet)
    links = [
        members
        for key in keys
        for members in sheet.groupby(key.to_numpy(object)).indices.values()
        if len(members) > 1
    ]
    return np.unique(first_of_each(len(sheet), links), return_inverse=True)[1]


def specimens(sheet: pd.DataFrame) -> pd.Series:
    """The name of each sample's first copy, which joins twins also when that copy has been left out."""
    return sheet["duplicate_of"].where(sheet["duplicate_of"] != "", sheet.index.to_numpy(object))


def patient_ids(sheet: pd.DataFrame) -> pd.Series:
    """From any column called patient or patient id, in one spelling. NaN where unknown."""
    patients = pd.Series(None, sheet.index, dtype=object)
    for column in sheet:
        if "".join(filter(str.isalpha, column.casefold())) in ("patient", "patientid"):
            ids = sheet[column].str.strip().str.casefold()
            patients = patients.where(patients.notna(), ids.mask(ids.isin(UNKNOWN_PATIENT)))
    return patients


def stratified_folds(labels: Texts, groups: Integers, count: int, seed: int) -> list[Integers]:
    """The positions held out in each fold: whole groups, with every class spread as evenly as they allow.

    With fewer groups than `count`, each group is a fold.
    """
    classes = np.unique(np.asarray(labels, str), return_inverse=True)[1]
    groups = np.unique(groups, return_inverse=True)[1]
    contents = np.zeros((groups.max() + 1, classes.max() + 1), int)
    np.add.at(contents, (groups, classes), 1)
    shares = contents / contents.sum(axis=0)
    shuffled = np.random.default_rng(seed).permutation(len(contents))
    filled = np.zeros((min(count, len(contents)), contents.shape[1]), int)
    fold_of_group = np.empty(len(contents), int)
    # Large groups go first, each to the fold that has least of its classes, and then least of anything.
    for group in shuffled[np.argsort(-contents.sum(axis=1)[shuffled], kind="stable")]:
        fold = np.lexsort((filled.sum(axis=1), filled @ shares[group]))[0]
        fold_of_group[group] = fold
        filled[fold] += contents[group]
    return [np.flatnonzero(fold_of_group[groups] == fold) for fold in range(len(filled))]
