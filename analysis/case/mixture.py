"""The classifier: a sample's ranks, explained as a mixture of the classes' ranks over the same genes.

What a platform does to single genes ends up in the residual. So the fit itself says how far it can be
trusted on these genes and this sample, and no model has to be trained for each gene list.
"""

from dataclasses import dataclass

import numpy as np

from renalmap.analysis.arrays import Floats, Integers, Mask, row_blocks
from renalmap.analysis.statistics.linear import StudyModel
from renalmap.analysis.statistics.ranks import log2_at, percentiles

GENES_AT_ONCE = 1000
FEWEST_DRIFT_GENES = 200  # on a panel, ranks differ more by chance than by platform
GENES_PER_NUISANCE = 40
DILUTED_TO_TUMOUR = 0.65  # more than half, since missing a tumour is the worse error

PLATFORM_SPREAD = 0.15  # how far a gene's percentile typically moves between platforms
LEAST_TOTAL = 1e-3  # of the coefficients, for a sample that nothing fits
RIDGE = 1e-5  # keeps the fit defined when two profiles coincide on the genes at hand


@dataclass(frozen=True, eq=False)
class BasisProfiles:
    """The profiles that a sample is a mixture of: each class's, then variants, such as in half normal tissue."""

    profiles: Floats  # genes × profiles
    spread: Floats
    membership: Floats  # profiles × classes
    drift: Floats  # how each gene's percentile moves from the reference's platform to the bundled profiles'
    nuisance: Floats  # genes × other things that move genes, up or down; the most important first


@dataclass(frozen=True, eq=False)
class Background:
    """What is known of the classes apart from their samples."""

    normal: Mask  # the class of normal tissue, if any
    bundled: Floats  # genes × classes: each class's bundled profile, NaN where there is none
    lookalike: Mask  # chromophobe carcinoma, if it has to stand for oncocytoma too
    oncocytoma: Floats  # each gene's log2 step from that to oncocytoma


def basis_of(profiles: Floats, spread: Floats, levels: Floats, background: Background) -> BasisProfiles:
    normal, log2 = background.normal, log2_at(levels, profiles)
    pure = np.eye(len(normal))
    variants, membership = (
        [log2[:, background.lookalike] + background.oncocytoma[:, None]],
        [pure[background.lookalike]],
    )
    if normal.any():
        # A little normal kidney turns on all its genes, so in ranks a diluted tumour is no mixture of the two.
        variants.append(np.logaddexp2(log2[:, ~normal], log2[:, normal]))
        membership.append(DILUTED_TO_TUMOUR * pure[~normal] + (1 - DILUTED_TO_TUMOUR) * normal)
    return BasisProfiles(
        np.hstack([profiles, *map(percentiles, variants)]),
        spread,
        np.vstack([pure, *membership]),
        _drift(profiles, background.bundled),
        nuisance=profiles[:, :0],
    )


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
    model = StudyModel(classes, studies[samples], shrinkage=1)
    shifts, own_study = model.shifts.astype(np.float32), model.in_study.argmax(axis=1)
    members = {position: np.flatnonzero(classes == position) for position in np.unique(classes)}
    spread = np.empty(len(ranks), np.float32)
    for start in range(0, len(ranks), GENES_AT_ONCE):
        genes = slice(start, start + GENES_AT_ONCE)
        observed = ranks[genes].take(samples, axis=1)
        effects, medians, spreads = observed @ shifts.T, profiles[genes], spread[genes]
        for rows in row_blocks(*observed.shape):
            corrected = observed[rows] - effects[rows].take(own_study, axis=1)
            for position, columns in members.items():
                medians[rows, position] = _row_medians(corrected.take(columns, axis=1))
            spreads[rows] = (observed[rows] - medians[rows].take(classes, axis=1)).std(axis=1)
    return profiles, spread


def _row_medians(values: Floats) -> Floats:
    """On short rows, sorting is several times faster than np.median."""
    ordered, size = np.sort(values, axis=1), values.shape[1]
    return (ordered[:, size // 2] + ordered[:, (size - 1) // 2]) / 2


@dataclass(frozen=True, eq=False)
class Unmixed:
    coefficients: Floats
    explained: float  # variance
    residual: float
    correlation: float  # of the sample and the whole fit
    target: Floats  # the sample, reduced to one number for each profile


class Unmixer:
    """Non-negative weighted least squares of many samples, one at a time, on the same profiles."""

    def __init__(self, profiles: Floats, weights: Floats, nuisance: Floats | None = None) -> None:
        """What `nuisance` explains, with either sign, is taken from the profiles and from each sample."""
        self.weights = (weights / weights.sum()).astype(np.float32)
        roots = np.sqrt(self.weights)[:, None]
        ignored = roots if nuisance is None else np.hstack([roots, roots * nuisance])
        self._ignored = np.linalg.qr(ignored)[0] / roots
        centred = self._remainder(profiles)
        self._projection = np.ascontiguousarray((centred * self.weights[:, None]).T)
        self.gram = (self._projection @ centred).astype(float) + RIDGE * np.eye(profiles.shape[1])
        self._root = np.linalg.cholesky(self.gram).T
        self._whitening = np.linalg.inv(self._root.T)

    def _remainder(self, ranks: Floats) -> Floats:
        return ranks - self._ignored @ (ranks.T * self.weights @ self._ignored).T

    def fit(self, ranks: Floats) -> Unmixed:
        from scipy.optimize import nnls

        centred = self._remainder(ranks)
        target = self._whitening @ (self._projection @ centred)
        coefficients = nnls(self._root, target, maxiter=10_000)[0]
        explained = float(coefficients @ self.gram @ coefficients)
        residual = max(float(self.weights @ centred**2) - explained, 0)
        total = max(float(self.weights @ (ranks - self.weights @ ranks) ** 2), residual, 1e-12)
        return Unmixed(coefficients, explained, residual, (1 - residual / total) ** 0.5, target)

    def explained_by(self, profiles: Mask, fit: Unmixed) -> float:
        """The variance of the same sample that these profiles explain on their own."""
        from scipy.optimize import nnls

        root = self._root[:, profiles]
        return float(np.sum((root @ nnls(root, fit.target, maxiter=10_000)[0]) ** 2))


@dataclass(frozen=True, eq=False)
class Mixture:
    shares: Floats  # of each class; they add up to one unless nothing fits
    doubt: Floats  # classes × classes: the variance of the difference between two shares
    correlation: float


class MixtureClassifier:
    """Fitted by `class_profiles` and `basis_of`; this is that fit on the genes that a sample measured."""

    def __init__(self, basis: BasisProfiles, genes: Integers) -> None:
        """For the given rows of the basis."""
        self._membership = basis.membership
        profiles = np.column_stack([percentiles(basis.profiles[genes]), basis.drift[genes]])
        nuisance = basis.nuisance[genes, : len(genes) // GENES_PER_NUISANCE]
        self._unmixer = Unmixer(profiles, 1 / (basis.spread[genes] ** 2 + PLATFORM_SPREAD**2), nuisance)
        pure = basis.membership.shape[1]
        covariance = np.linalg.inv(self._unmixer.gram[:pure, :pure]) / max(len(genes) - pure - 1, 1)
        own = covariance.diagonal()
        self._unit_doubt = own[:, None] + own - 2 * covariance

    def predict(self, ranks: Floats) -> Mixture:
        fit = self._unmixer.fit(ranks)
        of_classes = fit.coefficients[:-1] @ self._membership
        total = max(of_classes.sum(), LEAST_TOTAL)
        return Mixture(of_classes / total, self._unit_doubt * fit.residual / total**2, fit.correlation)


@dataclass(frozen=True)
class Calibration:
    """Turns the lead of one class's share over another's into odds."""

    softness: float  # the lead that is worth odds of e to 1 when the fit is exact
    caution: float  # how much more is needed for each unit of doubt
    lapse: float  # the share of samples whose label has nothing to do with their profile

    def probabilities(self, shares: Floats, doubt: Floats) -> Floats:
        """For one mixture, or for many stacked on the first axis."""
        deficit = shares[..., None, :] - shares[..., :, None]
        chances = 1 / np.exp(deficit / (self.softness + self.caution * doubt)).sum(axis=-1)
        chances /= chances.sum(axis=-1, keepdims=True)
        return (1 - self.lapse) * chances + self.lapse / shares.shape[-1]
