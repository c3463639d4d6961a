"""Which samples of a validation cohort the training cohort has already seen."""

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats, Integers
from renalmap.analysis.cohort.folds import patient_ids, specimens
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.cohort.projection import unit_profiles
from renalmap.analysis.cohort.twins import find_twins, first_of_each
from renalmap.analysis.wording import count, listing

# Names that mean the same person in any file. "S1" does not.
PUBLIC_NAME = r"(?i)(GSM\d+|[SED]R[RSX]\d+|TCGA[-._]\w\w[-._][0-9A-Z]{4})"
MOST_GENES = 4000
FEWEST_GENES = 10
MOST_SAMPLES = 500  # enough to tell how close samples usually are
ROUNDING = 1e-5  # of a correlation
COPY_CORRELATION = 0.998
COPY_MARGIN = 0.25  # a copy is also far closer than training samples usually are to their own nearest


def find_overlap(training: Cohort, external: Cohort) -> pd.Series:
    """For each external sample that repeats a training specimen or patient, that training sample's name."""
    size = len(training.samples)
    links = [*_same_in_sheets(training, external), *_same_values(training, external)]
    first = first_of_each(size + len(external.samples), links)[size:]
    seen = first < size
    return pd.Series(training.sample_names[first[seen]], external.samples.index[seen], dtype=str)


def overlap_caveats(training: Cohort, external: Cohort, overlap: pd.Series) -> list[str]:
    caveats = []
    if len(overlap):
        caveats.append(
            f"Not scored, because the training data hold the same specimen or patient: "
            f"{count(len(overlap), 'sample')} of {external.name} ({listing(overlap.index, 3)})."
        )
    namesakes = external.samples.index.intersection(training.samples.index).difference(overlap.index)
    if len(namesakes):
        caveats.append(
            f"{external.name} shares {count(len(namesakes), 'sample name')} with the training data "
            f"({listing(namesakes, 3)}), but the values differ, so they count as independent. If they are "
            "the same patients, give both cohorts a `patient` column."
        )
    return caveats


def public_ids(names: pd.Series) -> pd.Series:
    """The accession or TCGA patient in each sample name, in one spelling. NaN where there is none."""
    return names.str.extract(PUBLIC_NAME)[0].str.upper().str.replace(r"[._]", "-", regex=True)


def find_copies(known: Floats, others: Floats) -> Integers:
    """Pairs of columns, of two matrices on the same genes, that hold the same measurement.

    It shows even in one sample or on a small panel. On a handful of genes, only an exact copy counts.
    """
    known, others = unit_profiles(known), unit_profiles(others)
    some = np.arange(0, known.shape[1], -(-known.shape[1] // MOST_SAMPLES))
    distances = 1 - known[:, some].T @ known
    distances[np.arange(len(some)), some] = np.inf
    usual = np.median(distances.min(axis=1))
    limit = min(1 - COPY_CORRELATION, COPY_MARGIN * usual) if len(known) >= FEWEST_GENES else 0
    return np.argwhere(known.T @ others > 1 - max(limit, ROUNDING))


def _same_in_sheets(training: Cohort, external: Cohort) -> list[Integers]:
    """Sets of positions, over the training and then the external samples, that the sheets tie together."""
    both = training.samples, external.samples
    names = pd.Series([*training.sample_names, *external.sample_names])
    keys = (
        public_ids(names),
        pd.concat(map(patient_ids, both)),
        pd.concat([f"{side} " + specimens(sheet) for side, sheet in enumerate(both)]),
    )
    return [
        same for key in keys for same in names.groupby(key.to_numpy(object)).indices.values() if len(same) > 1
    ]


def _same_values(training: Cohort, external: Cohort) -> list[tuple[int, int]]:
    shared = training.genes.intersection(external.genes)
    if len(shared) < FEWEST_GENES:
        return []
    shared = shared[:: -(-len(shared) // MOST_GENES)]
    values = np.hstack([cohort.values[cohort.genes.get_indexer(shared)] for cohort in (training, external)])
    studies = np.concatenate(["training " + training.sample_studies, "external " + external.sample_studies])
    size = len(training.samples)
    copies = [(first, size + copy) for first, copy in find_copies(values[:, :size], values[:, size:])]
    return [*find_twins(values, studies), *copies]
