"""A new sample: one column of values that owes nothing to the others in its file."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats, Mask
from renalmap.analysis.demo.tumours import tumour_model

Rows = Literal["genes", "probes", "mouse"]  # probes are any ids that still need a platform
CENTRED = 0.2
LARGEST_LOG = 50  # old arrays give negative intensities too


@dataclass(frozen=True, eq=False)
class Sample:
    name: str
    genes: pd.Index  # sorted, and shared by the samples of one file
    values: Floats  # on any scale that rises with expression; NaN where not measured
    rows: Rows = "genes"

    @property
    def measured(self) -> Mask:
        return ~np.isnan(self.values)

    @property
    def measured_genes(self) -> pd.Index:
        return self.genes[self.measured]

    @property
    def centred(self) -> bool:
        """Logs with many on each side of zero, as with log ratios, but also with log2 CPM."""
        values = self.values[np.isfinite(self.values)]
        both_signs = min((values < 0).sum(), (values > 0).sum()) > CENTRED * len(values)
        return bool(both_signs and values.max() < LARGEST_LOG)


def samples_of(table: pd.DataFrame, rows: Rows = "genes") -> list[Sample]:
    """From a genes × samples table with each gene once."""
    table = table if table.index.is_monotonic_increasing else table.sort_index()
    columns = np.ascontiguousarray(table.to_numpy().T)
    return [Sample(str(name), table.index, values, rows) for name, values in zip(table, columns, strict=True)]


def runs_of_same_genes(samples: Iterable[Sample]) -> list[list[Sample]]:
    """Neighbouring samples that measured the same genes, and so can share all that depends on those."""
    runs: list[list[Sample]] = []
    for sample in samples:
        last = runs[-1][0] if runs else None
        if last and last.genes.equals(sample.genes) and np.array_equal(last.measured, sample.measured):
            runs[-1].append(sample)
        else:
            runs.append([sample])
    return runs


def is_simulated(genes: pd.Index) -> bool:
    """No real platform has exactly the simulator's genes, so they mark its samples even after an export."""
    return genes.equals(tumour_model().profiles.index)
