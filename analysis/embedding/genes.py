"""Which genes a layout may use."""

import math

import numpy as np

from renalmap.analysis.arrays import Floats, Integers
from renalmap.analysis.errors import UserError
from renalmap.analysis.wording import count

GENES_AT_ONCE = 1000
FEWEST_SAMPLES = 4


def by_variance(values: Floats) -> Integers:
    """Row numbers, the most variable first. Constant genes say nothing, and are left out."""
    blocks = np.array_split(values, math.ceil(len(values) / GENES_AT_ONCE))
    variances = np.concatenate([block.var(axis=1) * (np.ptp(block, axis=1) > 0) for block in blocks])
    return np.argsort(-variances, kind="stable")[: np.count_nonzero(variances)]


def gene_pool(ranked: Integers, choice: str, variable_count: int) -> Integers:
    """In row order, so that a draw does not depend on how variances round."""
    return np.sort(ranked[:variable_count] if choice == "variable" else ranked)


def mappable_genes(values: Floats) -> Integers:
    if values.shape[1] < FEWEST_SAMPLES:
        raise UserError(
            f"A map needs at least {FEWEST_SAMPLES} samples, and this selection has {values.shape[1]}. "
            "Widen the filter or choose a larger cohort."
        )
    genes = by_variance(values)
    if len(genes) < 2:
        raise UserError(
            f"These samples differ in {count(len(genes), 'gene')}, and a map needs at least 2. "
            "Choose more genes or other samples."
        )
    return genes
