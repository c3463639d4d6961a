"""Samples of one specimen or patient, within a cohort and between two, and counting each once.

Samples of one class correlate almost as well as duplicates do. So each pair is first regressed on the other
samples, which carry the classes, the studies and the platforms. What is left is the specimen's own, and
only a duplicate shares it.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats, Integers, Mask, Texts
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.statistics.linear import unit_length, unit_profiles
from renalmap.analysis.wording import count, listing

GENES_USED = 3000
FEWEST_GENES = 1000
FEWEST_GENES_FOR_EXACT = 10
FEWEST_SAMPLES = 6
RELIABLE_FROM = 50  # samples; with fewer, only very close duplicates pass
MOST_DUPLICATES = 4
AGREEMENT_OF_SEVERAL = 0.9  # three alike are more often a rare class than one specimen
MOST_UNEXPLAINED = 0.6  # of what is a typical sample's own
MOST_UNEXPLAINED_IN_ONE_STUDY = 0.3  # a study's only two normals are alike too, but less so than duplicates

# A large cohort is searched in parts: a few suspects, their nearest samples, and a common background.
LARGEST_PART = 400
BACKGROUND = 150
SUSPECTS_AT_ONCE = 40
NEIGHBOURS = 6
SUSPECT_CORRELATION = 0.4
SCREENING_GENES = 1000
SCREENING_AXES = 30

NOT_DUPLICATE = "not a duplicate of"  # the column that overrules the search
UNKNOWN_PATIENT = {"", "na", "n/a", "nan", "none", "null", "unknown", "-", "--", "?"}

# Names that mean the same person in any file. "S1" does not.
PUBLIC_NAME = r"(?i)(GSM\d+|[SED]R[RSX]\d+|TCGA[-._]\w\w[-._][0-9A-Z]{4})"
MOST_GENES = 4000
MOST_SAMPLES = 500  # enough to tell how close samples usually are
ROUNDING = 1e-5  # of a correlation
SAME_CORRELATION = 0.998
SAME_MARGIN = 0.25  # a duplicate is also far closer than training samples usually are to their own nearest


def mark_duplicates(cohort: Cohort) -> Cohort:
    """Fill `duplicate_of`: every later duplicate of a specimen names the first. A sheet's own pairs are kept."""
    positions = np.arange(len(cohort.samples))
    stated = cohort.samples.index.get_indexer(cohort.samples["duplicate_of"])
    pairs = [(original, duplicate) for duplicate, original in enumerate(stated) if original >= 0]
    first = first_of_each(len(positions), [*pairs, *find_duplicates(cohort.values, cohort.sample_studies)])
    originals = np.where(first == positions, "", cohort.sample_names[first]).astype(str)
    return without_overruled(replace(cohort, samples=cohort.samples.assign(duplicate_of=originals)))


def without_overruled(cohort: Cohort) -> Cohort:
    """A sample that was said to be no duplicate leaves its specimen, whose other samples stay together."""
    sheet, specimen = cohort.samples, specimens(cohort.samples)
    pairs = sheet.get(NOT_DUPLICATE, {}).items()
    leaving = [one for one, other in pairs if specimen.get(other) == specimen[one]]
    originals = sheet["duplicate_of"].mask(sheet.index.isin(leaving), "")
    for first in leaving:
        if len(copies := originals.index[originals == first]):
            originals[copies] = ["", *[copies[0]] * (len(copies) - 1)]
    return replace(cohort, samples=sheet.assign(duplicate_of=originals))


def first_of_each(size: int, links: Iterable[Any]) -> Integers:
    """For each position, the lowest one that it is joined to. A link is two or more positions."""
    edges = np.array([(link[0], other) for link in links for other in link[1:]], np.int32)
    if not len(edges):
        return np.arange(size)
    from scipy.sparse import csgraph, csr_array

    graph = csr_array((np.ones(len(edges)), edges.T), shape=(size, size))
    components = csgraph.connected_components(graph, directed=False)[1]
    return np.unique(components, return_index=True)[1][components]


def find_duplicates(values: Floats, studies: Texts) -> list[tuple[int, int]]:
    """Column positions (first, duplicate) in a genes × samples matrix. A small panel shows exact duplicates only."""
    if len(values) < FEWEST_GENES_FOR_EXACT:
        return []
    profiles = np.ascontiguousarray(values[_evenly(len(values), GENES_USED)].T, np.float32)
    seen: dict[int, int] = {}
    same = [(seen.setdefault(hash(row.tobytes()), place), place) for place, row in enumerate(profiles)]
    links: list[Any] = [pair for pair in same if pair[0] != pair[1]]
    distinct = np.array(list(seen.values()))
    if len(distinct) >= FEWEST_SAMPLES:
        profiles = profiles[distinct]
        study = np.unique(np.asarray(studies, str)[distinct], return_inverse=True)[1]
        links += [distinct[duplicates] for duplicates in _alike_sets(profiles, study)]
    first = first_of_each(len(studies), links)
    return [(int(first[later]), int(later)) for later in np.flatnonzero(first != np.arange(len(first)))]


def _evenly(total: int, most: int) -> Integers:
    return np.linspace(0, total - 1, min(total, most)).astype(int)


def _alike_sets(profiles: Floats, study: Integers) -> Iterator[Integers]:
    """From samples × genes, which is overwritten."""
    squares = [profiles[study == each].var(axis=0) * size for each, size in enumerate(np.bincount(study))]
    spreads = np.sqrt(np.sum(squares, axis=0))
    varying = spreads[spreads > 1e-3]
    if len(varying) < FEWEST_GENES:
        return
    profiles -= profiles.mean(axis=0)
    profiles /= spreads + np.median(varying) / 4
    profiles -= profiles.mean(axis=1, keepdims=True)
    for suspects, part in _parts(profiles, study):
        for duplicates in _duplicates_among(profiles[part], study[part], part.searchsorted(suspects)):
            yield part[duplicates]


def _parts(profiles: Floats, study: Integers) -> Iterator[tuple[Integers, Integers]]:
    if len(profiles) <= LARGEST_PART:
        yield np.arange(len(profiles)), np.arange(len(profiles))
        return
    background = _evenly(len(profiles), BACKGROUND)
    own = _without_main_axes(profiles[:, _evenly(profiles.shape[1], SCREENING_GENES)], study, background)
    found = []
    for start in range(0, len(own), LARGEST_PART):
        correlations = own[start : start + LARGEST_PART] @ own.T
        np.fill_diagonal(correlations[:, start:], 0)
        rows = np.flatnonzero(correlations.max(axis=1) > SUSPECT_CORRELATION)
        nearest = np.argpartition(-correlations[rows], NEIGHBOURS)[:, :NEIGHBOURS]
        found.append(np.column_stack([start + rows, nearest]))
    circles = np.concatenate(found)
    for start in range(0, len(circles), SUSPECTS_AT_ONCE):
        some = circles[start : start + SUSPECTS_AT_ONCE]
        yield some[:, 0], np.union1d(some, background)


def _without_main_axes(profiles: Floats, study: Integers, background: Integers) -> Floats:
    """Rows of length one."""
    for each in np.flatnonzero(np.bincount(study) >= FEWEST_SAMPLES):
        profiles[study == each] -= profiles[study == each].mean(axis=0)
    common = profiles[background]
    # Several times quicker than SVD.
    axes = unit_length(np.linalg.eigh(common @ common.T)[1][:, -SCREENING_AXES:].T @ common, axis=1)
    return unit_length(profiles - profiles @ axes.T @ axes, axis=1)


def _duplicates_among(profiles: Floats, study: Integers, suspects: Integers) -> Iterator[Integers]:
    """The inverse of the samples' covariance holds the regression of any of them on all the others."""
    size = len(profiles)
    covariance = np.cov(profiles)
    precision = np.linalg.inv(covariance + np.eye(size) * covariance.trace() / size * 1e-4)
    # Weights that sum to one, so that the regression need not explain the genes' means.
    precision -= np.outer(precision.sum(axis=0), precision.sum(axis=0)) / precision.sum()
    partial = -_as_correlation(precision)
    unexplained = 1 / precision.diagonal()
    typical = np.median(unexplained / (1 - partial.max(axis=1) ** 2))
    # The fewer the other samples, the more of a class's likeness is left over.
    needed = min(0.55 + 1.3 / np.sqrt(size), 0.98)
    for suspect in suspects[unexplained[suspects] < MOST_UNEXPLAINED * typical]:
        closest = np.argsort(-partial[suspect])
        for how_many in range(2, min(MOST_DUPLICATES, size // 2) + 1):
            members = np.append(closest[: how_many - 1], suspect)
            agreement = _as_correlation(np.linalg.inv(precision[np.ix_(members, members)])).min()
            if agreement > (needed if how_many == 2 else max(needed, AGREEMENT_OF_SEVERAL)):
                very_alike = unexplained[members].max() < MOST_UNEXPLAINED_IN_ONE_STUDY * typical
                if very_alike or np.ptp(study[members]):
                    yield members
                break


def _as_correlation(covariance: Floats) -> Floats:
    spreads = np.sqrt(covariance.diagonal())
    return covariance / np.outer(spreads, spreads)


def specimen_groups(cohort: Cohort) -> Integers:
    """A number per sample, from zero, shared by duplicates and by samples with the same `patient`."""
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
    """The name of each sample's original, which joins duplicates also when the original has been left out."""
    return sheet["duplicate_of"].where(sheet["duplicate_of"] != "", sheet.index.to_numpy(object))


def patient_ids(sheet: pd.DataFrame) -> pd.Series:
    """From any column called patient or patient id, in one spelling. NaN where unknown."""
    patients = pd.Series(None, sheet.index, dtype=object)
    for column in sheet:
        if "".join(filter(str.isalpha, column.casefold())) in ("patient", "patientid"):
            ids = sheet[column].str.strip().str.casefold()
            patients = patients.where(patients.notna(), ids.mask(ids.isin(UNKNOWN_PATIENT)))
    return patients


def duplicates_between(training: Cohort, external: Cohort) -> pd.Series:
    """For each external sample that duplicates a training specimen or patient, that training sample's name."""
    size = len(training.samples)
    links = [*_same_in_sheets(training, external), *_same_values(training, external)]
    first = first_of_each(size + len(external.samples), links)[size:]
    seen = first < size
    return pd.Series(training.sample_names[first[seen]], external.samples.index[seen], dtype=str)


def duplicate_caveats(training: Cohort, external: Cohort, duplicates: pd.Series) -> list[str]:
    caveats = []
    if len(duplicates):
        caveats.append(
            f"Not scored, because the training data hold the same specimen or patient: "
            f"{count(len(duplicates), 'sample')} of {external.name} ({listing(duplicates.index, 3)})."
        )
    namesakes = external.samples.index.intersection(training.samples.index).difference(duplicates.index)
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


def same_measurements(known: Floats, others: Floats) -> Integers:
    """Pairs of columns, of two matrices on the same genes, that hold the same measurement.

    It shows even in one sample or on a small panel. On a handful of genes, only an exact duplicate counts.
    """
    known, others = unit_profiles(known), unit_profiles(others)
    some = np.arange(0, known.shape[1], -(-known.shape[1] // MOST_SAMPLES))
    distances = 1 - known[:, some].T @ known
    distances[np.arange(len(some)), some] = np.inf
    usual = np.median(distances.min(axis=1))
    limit = min(1 - SAME_CORRELATION, SAME_MARGIN * usual) if len(known) >= FEWEST_GENES_FOR_EXACT else 0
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
    if len(shared) < FEWEST_GENES_FOR_EXACT:
        return []
    shared = shared[:: -(-len(shared) // MOST_GENES)]
    values = np.hstack([cohort.values[cohort.genes.get_indexer(shared)] for cohort in (training, external)])
    studies = np.concatenate(["training " + training.sample_studies, "external " + external.sample_studies])
    size = len(training.samples)
    same = [(first, size + other) for first, other in same_measurements(values[:, :size], values[:, size:])]
    return [*find_duplicates(values, studies), *same]


def counted_for(labels: Texts, studies: Texts, specimens: Integers) -> Integers:
    """For each sample, the position of the one that counts for its specimen and class, which may be its own.

    That is the one in the study with fewest of the class, where it adds most.
    """
    cells = Counter(zip(labels, studies, strict=True))
    table = pd.DataFrame({"specimen": specimens, "label": labels})
    counted = np.arange(len(table))
    for _, duplicates in table[table.duplicated(keep=False)].groupby(["specimen", "label"]):
        kept, *others = sorted(duplicates.index, key=lambda row: cells[labels[row], studies[row]])
        counted[others] = kept
        cells.subtract((labels[row], studies[row]) for row in others)
    return counted


def without_duplicates(
    keep: Mask, labels: Texts, studies: Texts, specimens: Integers
) -> tuple[Mask, list[str]]:
    """`keep`, which takes or leaves whole classes, less the duplicates; and a sentence if there were any."""
    duplicates = keep & (counted_for(labels, studies, specimens) != np.arange(len(keep)))
    left_out = count(int(duplicates.sum()), "sample that repeats", "samples that repeat")
    sentence = f"Left out {left_out} a specimen or patient, so that each counts once."
    return keep & ~duplicates, [sentence] if duplicates.any() else []
