"""The values that a contrast tests, and the same values with the study term taken out."""

import numpy as np

from renalmap.analysis.arrays import Floats, Integers
from renalmap.analysis.cohort.combat import combat
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.markers.design import NEITHER, Design, indicators
from renalmap.analysis.markers.moderated import RANK_TOLERANCE
from renalmap.analysis.markers.settings import ContrastSettings
from renalmap.analysis.selection.subset import chosen_genes

GENES_AT_ONCE = 512


def gene_rows(inputs: Inputs) -> Integers:
    return np.flatnonzero(chosen_genes(inputs.cohort, inputs.signature))


def uses_combat(design: Design, settings: ContrastSettings) -> bool:
    return settings.selection.correction in ("labels", "blind") and len(np.unique(design.studies)) > 1


def tested_values(stored: Floats, rows: Integers, design: Design, settings: ContrastSettings) -> Floats:
    """A new matrix of some genes in the design's samples: as stored, unless ComBat was asked for."""
    if not uses_combat(design, settings):
        return _rows(stored, rows).take(design.columns, axis=1)
    corrected = combat(
        stored.take(design.columns, axis=1),
        design.studies,
        classes=design.levels if settings.selection.correction == "labels" else None,
        reference=settings.selection.reference_study if settings.selection.reference_study in design.studies else None,
    )
    return _rows(corrected, rows)


def remove_study_term(values: Floats, design: Design, settings: ContrastSettings) -> None:
    """In place, keeping the mean of the two groups.

    Covariates stay in, and out of this fit: a new sample comes without its patient's own mean taken off.
    """
    studies = indicators(design.studies)
    if settings.selection.correction != "auto" or studies.shape[1] == 1:
        return
    solver = np.linalg.pinv(design.matrix(covariates=False), rtol=RANK_TOLERANCE)[-studies.shape[1] :]
    solver -= studies[design.sides != NEITHER].mean(axis=0) @ solver
    own_study = studies.argmax(axis=1)
    for start in range(0, len(values), GENES_AT_ONCE):
        block = values[start : start + GENES_AT_ONCE]
        block -= (block @ solver.T).astype(block.dtype).take(own_study, axis=1)


def _rows(values: Floats, rows: Integers) -> Floats:
    return values if len(rows) == len(values) else values[rows]
