"""Learn how far to trust a blend, from held-out samples made to look as if measured elsewhere."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from renalmap.analysis.arrays import Floats, Integers
from renalmap.analysis.case.mixture import Blend, Calibration, ClassMixture
from renalmap.analysis.case.profiles import Background, class_profiles, palette_of
from renalmap.analysis.case.ranks import percentiles

GENE_COUNTS = (30, 100, 300, 1000, 3000, 10_000)
SEVERITIES = (0.0, 0.6, 1.0, 1.4)
TRIAL_SAMPLES = 30  # of each fold, in each simulated laboratory

SOFTNESS = np.geomspace(0.1, 0.5, 8)  # even a reference without one error is never sure of a near tie
CAUTION = np.geomspace(1, 16, 9)  # a half would do if genes erred independently, which they do not
LAPSE = np.geomspace(0.005, 1, 16)


def on_another_platform(values: Floats, severity: float, rng: np.random.Generator) -> Floats:
    """Log2 values with an offset for each gene, failed genes, a background and noise.

    A severity of 1 is about the step from RNA-seq to an array.
    """
    if severity == 0:
        return values
    background = np.quantile(values, 0.2)
    shifted = values + rng.normal(0, 1.4 * severity, (len(values), 1))
    shifted[rng.random(len(values)) < 0.1 * severity] = -np.inf
    return np.logaddexp2(shifted, background) + rng.normal(0, 0.6 * severity, values.shape)


@dataclass(frozen=True, eq=False)
class Training:
    values: Floats  # genes × samples, log2
    ranks: Floats
    levels: Floats
    background: Background
    classes: Integers
    studies: Integers
    seed: int


@dataclass(frozen=True, eq=False)
class FoldOutcome:
    best: Integers  # the leading class of each held-out sample, as it was measured
    trials: list[tuple[int, Blend]]  # the true class and the blend, in simulated laboratories


def try_fold(training: Training, held_out: Integers) -> FoldOutcome:
    rest = np.setdiff1d(np.arange(len(training.classes)), held_out)
    profiles, spread = class_profiles(training.ranks, training.classes, training.studies, rest)
    palette = palette_of(profiles, spread, training.levels, training.background)
    mixture = ClassMixture(palette, np.arange(len(profiles)))
    best = np.array([mixture.blend(training.ranks[:, sample]).shares.argmax() for sample in held_out])

    rng = np.random.default_rng([training.seed, held_out[0]])
    trials: list[tuple[int, Blend]] = []
    for gene_count, severity in product(GENE_COUNTS, SEVERITIES):
        genes = rng.permutation(len(profiles))[:gene_count]
        samples = rng.permutation(held_out)[:TRIAL_SAMPLES]
        ranks = percentiles(on_another_platform(training.values[np.ix_(genes, samples)], severity, rng))
        mixture = ClassMixture(palette, genes)
        trials += zip(training.classes[samples], map(mixture.blend, ranks.T), strict=True)
    return FoldOutcome(best, trials)


def calibrate(trials: list[tuple[int, Blend]], specimens: int) -> Calibration:
    """The most likely calibration. Classes weigh the same: a cohort's make-up is no prior for a patient."""
    truth = np.array([true_class for true_class, _ in trials])
    shares = np.array([blend.shares for _, blend in trials])
    doubt = np.array([blend.doubt for _, blend in trials])
    weights = 1 / np.bincount(truth)[truth]
    # Few specimens cannot show that errors are rare.
    lapses = np.maximum(LAPSE, 2 / (specimens + 2))
    scored = []
    for softness, caution in product(SOFTNESS, CAUTION):
        right = Calibration(softness, caution, 0).probabilities(shares, doubt)[np.arange(len(truth)), truth]
        fits = np.log(np.outer(1 - lapses, right) + lapses[:, None] / shares.shape[1]) @ weights
        scored.append((fits.max(), softness, caution, lapses[fits.argmax()]))
    return Calibration(*map(float, max(scored)[1:]))
