"""What the map, the grid and the consensus all start from."""

from dataclasses import dataclass

import pandas as pd

from renalmap.analysis.arrays import Floats, Integers
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.embedding.genes import mappable_genes
from renalmap.analysis.embedding.orient import anchor_of
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.selection.prepare import Prepared, prepare, selection_key
from renalmap.analysis.settings import Selection
from renalmap.analysis.work import Work


@dataclass(frozen=True, eq=False)
class Subject:
    prepared: Prepared
    genes: Integers  # those that vary, the most variable first
    anchor: Floats

    @property
    def cohort(self) -> Cohort:
        return self.prepared.cohort

    @property
    def samples(self) -> pd.DataFrame:
        return self.cohort.samples[["study", "label"]]


def subject_of(inputs: Inputs, selection: Selection, work: Work) -> Subject:
    prepared = prepare(inputs, selection, work)
    values = prepared.cohort.values

    def survey() -> tuple[Integers, Floats]:
        genes = mappable_genes(values)
        return genes, anchor_of(values, genes)

    key = ["genes and anchor", selection_key(inputs, selection)]
    return Subject(prepared, *work.remember(key, survey, on_disk=False))


def fit_neighbours(n_neighbors: int, sample_count: int) -> tuple[int, tuple[str, ...]]:
    """The count that a cohort of this size allows, and a caveat if it is not what was asked."""
    if n_neighbors < sample_count:
        return n_neighbors, ()
    most = sample_count - 1
    return most, (f"With {sample_count} samples, {most} neighbours were used instead of {n_neighbors}.",)
