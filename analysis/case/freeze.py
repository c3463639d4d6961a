"""Freeze a labelled cohort into a reference."""

from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from renalmap import __version__
from renalmap.analysis.arrays import Floats, Integers
from renalmap.analysis.case.findings import FEWEST_GENES
from renalmap.analysis.case.mixture import (
    PLATFORM_SPREAD,
    Background,
    BasisProfiles,
    Calibration,
    Mixture,
    MixtureClassifier,
    basis_of,
    class_profiles,
)
from renalmap.analysis.case.reference import Reference
from renalmap.analysis.case.settings import ReferenceSettings
from renalmap.analysis.case.tissues import background_of, renal_counterparts
from renalmap.analysis.cohort.duplicates import specimen_groups, without_duplicates
from renalmap.analysis.cohort.labels import in_class_order
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.embedding.map import run_map
from renalmap.analysis.embedding.settings import UmapSettings
from renalmap.analysis.errors import UserError
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.selection.subset import chose_genes, chosen_genes, chosen_samples, selection_caveats
from renalmap.analysis.settings import Selection
from renalmap.analysis.statistics.gathering import submatrix
from renalmap.analysis.statistics.ranks import percentiles, rank_samples
from renalmap.analysis.validation.folds import FEWEST_SPECIMENS, Fold, cross_validate, k_folds, learnable
from renalmap.analysis.wording import count, listing
from renalmap.analysis.work import Work

GENE_COUNTS = (30, 100, 300, 1000, 3000, 10_000)
SEVERITIES = (0.0, 0.6, 1.0, 1.4)
SIMULATED_SAMPLES = 30  # of each fold, in each simulated laboratory

SOFTNESS = np.geomspace(0.1, 0.5, 8)  # even a reference without one error is never sure of a near tie
CAUTION = np.geomspace(1, 16, 9)  # a half would do if genes erred independently, which they do not
LAPSE = np.geomspace(0.005, 1, 16)

FOLDS = 10
MOST_LANDMARK_VALUES = 15_000_000  # 30 MB, which can still be sent to a colleague
SCALE_NAMES = {"counts": "RNA-seq", "nanostring": "NanoString"}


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
class FoldOutcome:
    best: Integers  # the leading class of each held-out sample, as it was measured
    simulated: list[tuple[int, Mixture]]  # the true class and the mixture, in simulated laboratories


@dataclass(frozen=True, eq=False)
class MixtureLearner:
    values: Floats  # genes × samples, log2
    ranks: Floats
    levels: Floats
    background: Background
    classes: Integers
    studies: Integers
    seed: int

    def fit(self, train: Integers) -> BasisProfiles:
        profiles, spread = class_profiles(self.ranks, self.classes, self.studies, train)
        return basis_of(profiles, spread, self.levels, self.background)

    def test(self, model: BasisProfiles, fold: Fold) -> FoldOutcome:
        classifier = MixtureClassifier(model, np.arange(len(self.ranks)))
        best = np.array([classifier.predict(ranks).shares.argmax() for ranks in self.ranks[:, fold.test].T])

        rng = np.random.default_rng([self.seed, fold.test[0]])
        simulated: list[tuple[int, Mixture]] = []
        for gene_count, severity in product(GENE_COUNTS, SEVERITIES):
            genes = rng.permutation(len(self.ranks))[:gene_count]
            samples = rng.permutation(fold.test)[:SIMULATED_SAMPLES]
            ranks = percentiles(on_another_platform(submatrix(self.values, genes, samples), severity, rng))
            mixtures = map(MixtureClassifier(model, genes).predict, ranks.T)
            simulated += zip(self.classes[samples], mixtures, strict=True)
        return FoldOutcome(best, simulated)


def calibrate(mixtures: list[tuple[int, Mixture]], specimens: int) -> Calibration:
    """The most likely calibration. Classes weigh the same: a cohort's make-up is no prior for a patient."""
    truth = np.array([true_class for true_class, _ in mixtures])
    shares = np.array([mixture.shares for _, mixture in mixtures])
    doubt = np.array([mixture.doubt for _, mixture in mixtures])
    weights = 1 / np.bincount(truth)[truth]
    # Few specimens cannot show that errors are rare.
    lapses = np.maximum(LAPSE, 2 / (specimens + 2))
    scored = []
    for softness, caution in product(SOFTNESS, CAUTION):
        right = Calibration(softness, caution, 0).probabilities(shares, doubt)[np.arange(len(truth)), truth]
        fits = np.log(np.outer(1 - lapses, right) + lapses[:, None] / shares.shape[1]) @ weights
        scored.append((fits.max(), softness, caution, lapses[fits.argmax()]))
    return Calibration(*map(float, max(scored)[1:]))


def freeze_reference(name: str, inputs: Inputs, settings: ReferenceSettings, work: Work) -> Reference:
    cohort, omissions = usable_part(inputs, settings.selection, settings.repeats)
    work.report("Ranking each sample's genes")
    classes = pd.Index(cohort.classes).get_indexer(cohort.labels)
    studies = pd.factorize(cohort.sample_studies)[0]
    ranks = rank_samples(cohort.values).percentiles()
    levels = np.quantile(cohort.values.mean(axis=1), np.linspace(0, 1, 2001)).astype(np.float32)
    profiles, spread = class_profiles(ranks, classes, studies, np.arange(len(classes)))
    counterparts = renal_counterparts(cohort.classes, cohort.genes, profiles)
    background = background_of(cohort.classes, cohort.genes, counterparts)
    learner = MixtureLearner(cohort.values, ranks, levels, background, classes, studies, settings.seed)
    import scipy.optimize  # noqa: F401 - the map enters SciPy by submodules, which can deadlock two threads

    made: list[Any] = work.together(
        partial(_test_in_folds, learner, specimen_groups(cohort)),
        partial(_draw_map, inputs, cohort, settings),
    )
    (calibration, held_out), points = made

    lower, upper = np.stack(
        [
            np.quantile(np.sort(ranks.compress(classes == at, axis=1)), (0.1, 0.9), axis=1)
            for at in range(classes.max() + 1)
        ],
        axis=-1,
    )
    telling = profiles.var(axis=1) / (spread**2 + PLATFORM_SPREAD**2)
    landmarks = np.argsort(-telling, kind="stable")[: MOST_LANDMARK_VALUES // len(classes)]
    circular = chose_genes(cohort, inputs.signature)
    samples = cohort.samples[["label", "study"]].assign(
        held_out=np.where(circular, "", np.array(cohort.classes)[held_out])
    )
    reference = Reference(
        name=name,
        cohort=cohort.name,
        built=date.today().isoformat(),
        built_with=__version__,
        simulated=cohort.simulated,
        kidney=bool(counterparts),
        classes=tuple(cohort.classes),
        platforms={
            study: about.platform or SCALE_NAMES.get(about.scale, "an unnamed platform")
            for study, about in cohort.studies.items()
        },
        caveats=(*selection_caveats(cohort, inputs.signature), *omissions),
        calibration=calibration,
        call_probability=settings.call_probability,
        high_probability=settings.high_probability,
        genes=cohort.genes,
        profiles=profiles,
        lower=lower.astype(np.float32),
        upper=upper.astype(np.float32),
        spread=spread,
        levels=levels,
        landmarks=landmarks.astype(np.uint32),
        landmark_ranks=np.rint(ranks[landmarks] * 65_535).astype(np.uint16),
        samples=samples,
    )
    if reference.is_merely_studies:
        raise merely_studies(cohort)
    return replace(reference, samples=samples.join(points))


def merely_studies(cohort: Cohort, kind: str = "reference") -> UserError:
    return UserError(
        f"{cohort.name} cannot be a {kind}: {listing(cohort.classes)} come from different studies, and "
        "may differ only as their studies do. Add a study that holds several of these classes, or samples "
        "of one class, such as normals, to every study."
    )


def usable_part(
    inputs: Inputs,
    selection: Selection,
    repeats: str,
    kind: str = "reference",
    fewest_genes: int = FEWEST_GENES,
) -> tuple[Cohort, list[str]]:
    """The samples that can teach a class, and a sentence for each kind that cannot."""
    whole = inputs.cohort
    cohort = whole.take(samples=chosen_samples(whole, selection), genes=chosen_genes(whole, inputs.signature))
    omissions = []
    if ratios := [name for name, study in cohort.studies.items() if study.scale == "ratio"]:
        why = "log ratios say nothing of which genes are high or low within one sample"
        if len(ratios) == len(cohort.studies):
            raise UserError(f"{whole.name} cannot be a {kind}: {why}. Import its intensities or counts.")
        omissions.append(f"Left out {listing(ratios)}: {why}.")
        cohort = cohort.take(samples=~np.isin(cohort.sample_studies, ratios))
    if len(cohort.genes) < fewest_genes:
        raise UserError(
            f"A {kind} needs at least {fewest_genes} genes, and this has {len(cohort.genes)}. Choose more genes."
        )

    groups = specimen_groups(cohort)
    keep = learnable(cohort.labels, groups)
    kept = in_class_order(cohort.labels[keep])
    if len(kept) < 2:
        raise UserError(
            f"A {kind} needs two classes of at least {FEWEST_SPECIMENS} specimens each, and {whole.name} "
            f"has {listing(kept) or 'none'}. Label more samples on the Data page."
        )
    if rare := [name for name in cohort.classes if name not in kept]:
        omissions.append(f"Left out {listing(rare)}: fewer than {FEWEST_SPECIMENS} specimens.")
    if unlabelled := int((cohort.labels == "").sum()):
        omissions.append(f"Left out {count(unlabelled, 'sample')} with no label.")
    if repeats == "once":
        keep, duplicates = without_duplicates(keep, cohort.labels, cohort.sample_studies, groups)
        omissions += duplicates
    return cohort.take(samples=keep), omissions


def _test_in_folds(learner: MixtureLearner, specimens: Integers, work: Work) -> tuple[Calibration, Integers]:
    """The calibration, and the class that each sample got when it was left out."""
    folds = k_folds(learner.classes.astype(str), specimens, FOLDS, learner.seed)
    outcomes = cross_validate(learner, folds, work, "Testing on samples left out")
    held_out = np.empty_like(learner.classes)
    for fold, outcome in zip(folds, outcomes, strict=True):
        held_out[fold.test] = outcome.best
    simulated = [each for outcome in outcomes for each in outcome.simulated]
    return calibrate(simulated, int(specimens.max()) + 1), held_out


def _draw_map(inputs: Inputs, cohort: Cohort, settings: ReferenceSettings, work: Work) -> pd.DataFrame:
    # Points that do not hide each other, so that a new sample's neighbours can be seen.
    layout = UmapSettings.of(**settings.selection.flat(), gene_choice="variable", min_dist=0.5)
    points = run_map(replace(inputs, cohort=cohort), layout, work).samples[["x", "y"]]
    # Pages and reports are wider than they are tall.
    return (
        points
        if np.ptp(points["x"]) >= np.ptp(points["y"])
        else points.rename(columns={"x": "y", "y": "x"})[["x", "y"]]
    )
