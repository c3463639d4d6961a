"""What each class typically looks like, in within-sample ranks."""

from dataclasses import dataclass

import numpy as np

from renalmap.analysis.arrays import Floats, Integers, Mask
from renalmap.analysis.case.ranks import log2_at, percentiles

GENES_AT_ONCE = 1000
FEWEST_DRIFT_GENES = 200  # on a panel, ranks differ more by chance than by platform
DILUTED_TO_TUMOUR = 0.65  # more than half, since missing a tumour is the worse error


@dataclass(frozen=True, eq=False)
class Palette:
    """The profiles that a sample is blended from: each class's, then each tumour's in half normal tissue."""

    profiles: Floats  # genes × profiles
    spread: Floats
    membership: Floats  # profiles × classes
    drift: Floats  # how each gene's percentile moves from the reference's platform to the bundled profiles'


@dataclass(frozen=True, eq=False)
class Background:
    """What is known of the classes apart from their samples."""

    normal: Mask  # the class of normal tissue, if any
    bundled: Floats  # genes × classes: each class's bundled profile, NaN where there is none


def palette_of(profiles: Floats, spread: Floats, levels: Floats, background: Background) -> Palette:
    """A little normal kidney turns on all its genes, so in ranks a diluted tumour is no blend of the two."""
    normal, drift = background.normal, _drift(profiles, background.bundled)
    pure = np.eye(len(normal))
    if not normal.any():
        return Palette(profiles, spread, pure, drift)
    log2 = log2_at(levels, profiles)
    diluted = percentiles(np.logaddexp2(log2[:, ~normal], log2[:, normal]))
    shared = DILUTED_TO_TUMOUR * pure[~normal] + (1 - DILUTED_TO_TUMOUR) * normal
    return Palette(np.hstack([profiles, diluted]), spread, np.vstack([pure, shared]), drift)


def _drift(profiles: Floats, bundled: Floats) -> Floats:
    """Counts favour long genes, as TPM and arrays do not. Left unexplained, that would pass for a class."""
    known = ~np.isnan(bundled)
    genes, classes = known.any(axis=1), known.any(axis=0)
    drift = np.zeros(len(profiles), np.float32)
    if genes.sum() >= FEWEST_DRIFT_GENES:
        both = np.ix_(genes, classes)
        drift[genes] = (percentiles(bundled[both]) - percentiles(profiles[both])).mean(axis=1)
    return drift


def class_profiles(
    ranks: Floats, classes: Integers, studies: Integers, samples: Integers
) -> tuple[Floats, Floats]:
    """From the given samples: genes × classes medians free of study effects, and each gene's spread.

    The spread keeps the study effects, so a gene on which laboratories disagree counts for less.
    """
    profiles = np.full((len(ranks), classes.max() + 1), 0.5, np.float32)  # a class with no sample stays flat
    classes = classes[samples]
    present = np.unique(classes)
    in_study = np.eye(studies.max() + 1, dtype=np.float32)[studies[samples]]
    to_study_effects = _study_estimator(classes[:, None] == present, in_study)
    spread = np.empty(len(ranks), np.float32)
    for start in range(0, len(ranks), GENES_AT_ONCE):
        genes = slice(start, start + GENES_AT_ONCE)
        observed = np.ascontiguousarray(ranks[genes, samples])
        corrected = observed - observed @ to_study_effects @ in_study.T
        for position in present:
            profiles[genes, position] = _row_medians(corrected[:, classes == position])
        spread[genes] = (observed - profiles[genes][:, classes]).std(axis=1)
    return profiles, spread


def _row_medians(values: Floats) -> Floats:
    """On short rows, sorting is several times faster than np.median."""
    ordered, size = np.sort(values, axis=1), values.shape[1]
    return (ordered[:, size // 2] + ordered[:, (size - 1) // 2]) / 2


def _study_estimator(in_class: Mask, in_study: Floats) -> Floats:
    """Samples × studies. Only study terms are shrunk, so what could be either is left to the class."""
    design = np.hstack([in_class, in_study])
    penalty = np.diag([0.0] * in_class.shape[1] + [1.0] * in_study.shape[1])
    return np.linalg.solve(design.T @ design + penalty, design.T)[in_class.shape[1] :].T.astype(np.float32)
