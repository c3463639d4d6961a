"""The linear model behind a contrast: which samples it holds, and what it can tell apart."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats, Integers, Mask, Texts
from renalmap.analysis.clinical.groups import column_called, each_name, find_variable
from renalmap.analysis.clinical.variables import known_cells
from renalmap.analysis.cohort.combat import combat
from renalmap.analysis.cohort.model import SAMPLE_COLUMNS, Cohort
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.markers.moderated import column_basis, contrast_weights
from renalmap.analysis.markers.settings import ContrastSettings
from renalmap.analysis.selection.subset import chosen_genes
from renalmap.analysis.settings import Selection
from renalmap.analysis.statistics.gathering import submatrix
from renalmap.analysis.statistics.linear import StudyModel, indicators

A, B, NEITHER = 1, -1, 0
FEWEST_RESIDUAL_DF = 2  # as three pairs have
GENES_AT_ONCE = 512


@dataclass(frozen=True)
class Design:
    """Every array has one entry for each sample in the model."""

    groups: tuple[str, str]
    columns: Integers  # of the cohort's values
    sides: Integers  # A, B or NEITHER
    levels: Texts  # each gets a mean of its own: a group, or a class outside the groups or within "rest"
    studies: Texts
    specimens: Integers  # equal for duplicates and for one patient's samples
    covariates: Floats  # samples × terms

    def take(self, keep: Mask | Integers) -> Self:
        arrays = ("columns", "sides", "levels", "studies", "specimens", "covariates")
        return replace(self, **{name: getattr(self, name)[keep] for name in arrays})

    @property
    def labels(self) -> Texts:
        """Each sample's group; "" for neither."""
        return np.select([self.sides == A, self.sides == B], self.groups, "")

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


def covariate_columns(cohort: Cohort) -> list[str]:
    return [column for column in cohort.samples if column not in SAMPLE_COLUMNS]


def covariate_cells(inputs: Inputs, settings: ContrastSettings) -> pd.DataFrame:
    """Samples × covariates, NaN where missing. Identifiers will do here, since they pair the samples."""
    cohort, cells = inputs.cohort, {}
    for asked in each_name(inputs, settings.covariates):
        if asked.casefold() == settings.grouping.by.casefold():
            continue  # the groups are in the model already
        if (name := column_called(cohort, asked)) in covariate_columns(cohort):
            cells[name] = known_cells(cohort.samples[name])
        else:
            variable = find_variable(inputs, asked, settings.selection)
            cells[asked if asked in inputs.scored or variable.source == "map" else variable.name] = (
                variable.values
            )
    return pd.DataFrame(cells, cohort.samples.index)


def covariate_terms(sheet: pd.DataFrame) -> Floats:
    """A column of measurements is a slope. Any other column, and `patient` always, has a mean per value."""
    terms: list[Floats] = [np.empty((len(sheet), 0))]
    for name, column in sheet.items():
        numbers = pd.to_numeric(column, errors="coerce").to_numpy(float)
        if np.isfinite(numbers).all() and _is_measurement(str(name), numbers):
            terms.append(((numbers - numbers.mean()) / numbers.std())[:, None])
        else:
            terms.append(indicators(column.to_numpy()))
    return np.column_stack(terms)


def _is_measurement(name: str, numbers: Floats) -> bool:
    """Whole numbers that each recur, such as batches 1 to 5, are names."""
    sizes = np.unique(numbers, return_counts=True)[1]
    names = name.casefold() == "patient" or len(sizes) == 1
    return not (names or (np.all(numbers % 1 == 0) and np.median(sizes) >= 2 and len(sizes) <= 20))


def gene_rows(inputs: Inputs) -> Integers:
    return np.flatnonzero(chosen_genes(inputs.cohort, inputs.signature))


def uses_combat(design: Design, settings: ContrastSettings) -> bool:
    return settings.selection.correction in ("labels", "blind") and len(np.unique(design.studies)) > 1


def tested_values(stored: Floats, rows: Integers, design: Design, settings: ContrastSettings) -> Floats:
    """A new matrix of some genes in the design's samples: as stored, unless ComBat was asked for."""
    if not uses_combat(design, settings):
        return submatrix(stored, rows, design.columns)
    values = submatrix(stored, np.arange(len(stored)), design.columns)
    corrected = combat_as_chosen(values, design.studies, design.levels, settings.selection)
    return corrected if len(rows) == len(corrected) else corrected[rows]


def combat_as_chosen(values: Floats, studies: Texts, labels: Texts, selection: Selection) -> Floats:
    """ComBat on some of a cohort's samples, such as a fold's, which may lack the reference study."""
    classes = labels if selection.correction == "labels" else None
    reference = selection.reference_study if selection.reference_study in studies else None
    return combat(values, studies, classes=classes, reference=reference)


def remove_study_term(values: Floats, design: Design, settings: ContrastSettings) -> None:
    """In place, keeping the mean of the two groups.

    Covariates stay in, and out of this fit: a new sample comes without its patient's own mean taken off.
    """
    if settings.selection.correction != "auto" or len(np.unique(design.studies)) == 1:
        return
    model = StudyModel(design.levels, design.studies)
    shifts = model.shifts - model.in_study[design.sides != NEITHER].mean(axis=0) @ model.shifts
    own_study = model.in_study.argmax(axis=1)
    for start in range(0, len(values), GENES_AT_ONCE):
        block = values[start : start + GENES_AT_ONCE]
        block -= (block @ shifts.T).astype(block.dtype).take(own_study, axis=1)
