"""Find one specimen that was deposited more than once, from the values alone.

Samples of one class correlate almost as well as twins do. So each pair is first regressed on the other
samples, which carry the classes, the studies and the platforms. What is left is the specimen's own, and
only a twin shares it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from renalmap.analysis.arrays import Floats, Integers, Texts
from renalmap.analysis.cohort.model import Cohort

GENES_USED = 3000
FEWEST_GENES = 1000
FEWEST_GENES_FOR_EXACT_COPIES = 10
FEWEST_SAMPLES = 6
RELIABLE_FROM = 50  # samples; with fewer, only very close copies pass
MOST_COPIES = 4
AGREEMENT_OF_SEVERAL = 0.9  # three alike are more often a rare class than one specimen
MOST_UNEXPLAINED = 0.6  # of what is a typical sample's own
MOST_UNEXPLAINED_IN_ONE_STUDY = 0.3  # a study's only two normals are alike too, but less so than a repeat

# A large cohort is searched in parts: a few suspects, their nearest samples, and a common background.
LARGEST_PART = 400
BACKGROUND = 150
SUSPECTS_AT_ONCE = 40
NEIGHBOURS = 6
SUSPECT_CORRELATION = 0.4
SCREENING_GENES = 1000
SCREENING_AXES = 30


def mark_twins(cohort: Cohort) -> Cohort:
    """Fill `duplicate_of`: every later copy of a specimen names the first. A sheet's own pairs are kept."""
    positions = np.arange(len(cohort.samples))
    stated = cohort.samples.index.get_indexer(cohort.samples["duplicate_of"])
    pairs = [(original, copy) for copy, original in enumerate(stated) if original >= 0]
    first = first_of_each(len(positions), [*pairs, *find_twins(cohort.values, cohort.sample_studies)])
    originals = np.where(first == positions, "", cohort.sample_names[first]).astype(str)
    return replace(cohort, samples=cohort.samples.assign(duplicate_of=originals))


def first_of_each(size: int, links: Iterable[Any]) -> Integers:
    """For each position, the lowest one that it is joined to. A link is two or more positions."""
    first = np.arange(size)
    for link in links:
        joined = first[list(link)]
        first[np.isin(first, joined)] = joined.min()
    return first


def find_twins(values: Floats, studies: Texts) -> list[tuple[int, int]]:
    """Column positions (first, copy) in a genes × samples matrix. A small panel shows exact copies only."""
    if len(values) < FEWEST_GENES_FOR_EXACT_COPIES:
        return []
    profiles = np.ascontiguousarray(values[_evenly(len(values), GENES_USED)].T, np.float32)
    seen: dict[int, int] = {}
    same = [(seen.setdefault(hash(row.tobytes()), place), place) for place, row in enumerate(profiles)]
    links: list[Any] = [pair for pair in same if pair[0] != pair[1]]
    distinct = np.array(list(seen.values()))
    if len(distinct) >= FEWEST_SAMPLES:
        profiles = profiles[distinct]
        study = np.unique(np.asarray(studies, str)[distinct], return_inverse=True)[1]
        links += [distinct[twins] for twins in _alike_sets(profiles, study)]
    first = first_of_each(len(studies), links)
    return [(int(first[copy]), int(copy)) for copy in np.flatnonzero(first != np.arange(len(first)))]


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
        for twins in _twins_among(profiles[part], study[part], part.searchsorted(suspects)):
            yield part[twins]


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
    axes = (
        np.linalg.eigh(common @ common.T)[1][:, -SCREENING_AXES:].T @ common
    )  # several times quicker than SVD
    axes /= np.linalg.norm(axes, axis=1, keepdims=True) + 1e-12
    profiles -= profiles @ axes.T @ axes
    return profiles / (np.linalg.norm(profiles, axis=1, keepdims=True) + 1e-12)


def _twins_among(profiles: Floats, study: Integers, suspects: Integers) -> Iterator[Integers]:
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
        for copies in range(2, min(MOST_COPIES, size // 2) + 1):
            members = np.append(closest[: copies - 1], suspect)
            agreement = _as_correlation(np.linalg.inv(precision[np.ix_(members, members)])).min()
            if agreement > (needed if copies == 2 else max(needed, AGREEMENT_OF_SEVERAL)):
                is_repeat = unexplained[members].max() < MOST_UNEXPLAINED_IN_ONE_STUDY * typical
                if is_repeat or np.ptp(study[members]):
                    yield members
                break


def _as_correlation(covariance: Floats) -> Floats:
    spreads = np.sqrt(covariance.diagonal())
    return covariance / np.outer(spreads, spreads)
