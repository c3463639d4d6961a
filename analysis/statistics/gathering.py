"""Parts of a genes × samples matrix, copied in one pass. NumPy's indexing takes three times as long.

Positions are not checked. The matrices are made outside the kernels, since NumPy asks for large pages.
"""

import numpy as np

from renalmap.analysis.arrays import Floats, Integers
from renalmap.analysis.compiling import njit


def submatrix(values: Floats, rows: Integers, columns: Integers) -> Floats:
    """`values[np.ix_(rows, columns)]`."""
    part = np.empty((len(rows), len(columns)), values.dtype)
    _gather(values, rows, columns.astype(np.uint32), part)
    return part


def looked_up(scale: Floats, ranks: Integers, columns: Integers) -> Floats:
    """`scale[ranks[:, columns]]`."""
    values = np.empty((len(ranks), len(columns)), scale.dtype)
    _look_up(scale, ranks, columns.astype(np.uint32), values)
    return values


@njit(nogil=True, cache=True)
def _gather(values: Floats, rows: Integers, columns: Integers, part: Floats) -> None:
    for row in range(len(rows)):
        source, target = values[rows[row]], part[row]
        for column in range(len(columns)):
            target[column] = source[columns[column]]


@njit(nogil=True, cache=True)
def _look_up(scale: Floats, ranks: Integers, columns: Integers, values: Floats) -> None:
    for row in range(len(ranks)):
        source, target = ranks[row], values[row]
        for column in range(len(columns)):
            target[column] = scale[source[columns[column]]]
