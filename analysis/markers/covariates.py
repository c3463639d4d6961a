"""Columns of the sample sheet as terms of a linear model."""

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats
from renalmap.analysis.cohort.model import SAMPLE_COLUMNS, Cohort
from renalmap.analysis.errors import UserError
from renalmap.analysis.markers.design import indicators
from renalmap.analysis.wording import listing


def covariate_columns(cohort: Cohort) -> list[str]:
    return [column for column in cohort.samples if column not in SAMPLE_COLUMNS]


def covariate_terms(sheet: pd.DataFrame) -> Floats:
    """A column of measurements is a slope. Any other column, and `patient` always, has a mean per value."""
    terms: list[Floats] = [np.empty((len(sheet), 0))]
    for name, column in sheet.items():
        if (blank := column == "").any():
            raise UserError(
                f"'{name}' is empty for {listing(sheet.index[blank], 3)}. Fill it in, leave those samples "
                "out, or do without that covariate."
            )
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
