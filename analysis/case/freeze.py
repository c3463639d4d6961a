"""Freeze a labelled cohort into a reference."""

from dataclasses import replace
from datetime import date
from importlib.metadata import version

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Integers
from renalmap.analysis.case.calibration import Training, calibrate, try_fold
from renalmap.analysis.case.counterparts import background_of, renal_counterparts
from renalmap.analysis.case.findings import FEWEST_GENES
from renalmap.analysis.case.mixture import PLATFORM_SPREAD, Calibration
from renalmap.analysis.case.profiles import class_profiles
from renalmap.analysis.case.ranks import percentiles
from renalmap.analysis.case.reference import Reference
from renalmap.analysis.case.settings import ReferenceSettings
from renalmap.analysis.cohort.folds import specimen_groups, stratified_folds
from renalmap.analysis.cohort.labels import in_class_order
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.embedding.map import run_map
from renalmap.analysis.embedding.settings import UmapSettings
from renalmap.analysis.errors import UserError
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.selection.subset import chosen_genes, chosen_samples, selection_caveats
from renalmap.analysis.settings import Selection
from renalmap.analysis.signature.origin import chose_genes
from renalmap.analysis.statistics.repeats import without_repeats
from renalmap.analysis.wording import count, listing
from renalmap.analysis.work import Work

FOLDS = 10
FEWEST_SPECIMENS = 3
MOST_LANDMARK_VALUES = 15_000_000  # 30 MB, which can still be sent to a colleague
SCALE_NAMES = {"counts": "RNA-seq", "nanostring": "NanoString"}


def freeze_reference(name: str, inputs: Inputs, settings: ReferenceSettings, work: Work) -> Reference:
    cohort, omissions = _usable_part(inputs, settings)
    work.report("Ranking each sample's genes")
    classes = pd.Index(cohort.classes).get_indexer(cohort.labels)
    studies = pd.factorize(cohort.sample_studies)[0]
    ranks = percentiles(cohort.values)
    levels = np.quantile(cohort.values.mean(axis=1), np.linspace(0, 1, 2001)).astype(np.float32)
    profiles, spread = class_profiles(ranks, classes, studies, np.arange(len(classes)))
    counterparts = renal_counterparts(cohort.classes, cohort.genes, profiles)
    background = background_of(cohort.classes, cohort.genes, counterparts)
    training = Training(cohort.values, ranks, levels, background, classes, studies, settings.seed)
    calibration, held_out = _cross_validate(training, specimen_groups(cohort), work)

    lower, upper = np.stack(
        [np.quantile(ranks[:, classes == at], (0.1, 0.9), axis=1) for at in range(classes.max() + 1)], axis=-1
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
        built_with=version("renalmap"),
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
        raise UserError(
            f"{cohort.name} cannot be a reference: {listing(cohort.classes)} come from different studies, and "
            "may differ only as their studies do. Add a study that holds several of these classes, or samples "
            "of one class, such as normals, to every study."
        )
    return replace(reference, samples=samples.join(_draw_map(inputs, cohort, settings, work)))


def _usable_part(inputs: Inputs, settings: ReferenceSettings) -> tuple[Cohort, list[str]]:
    """The samples that can teach a class, and a sentence for each kind that cannot."""
    whole = inputs.cohort
    cohort = whole.take(
        samples=chosen_samples(whole, settings.selection), genes=chosen_genes(whole, inputs.signature)
    )
    omissions = []
    if ratios := [name for name, study in cohort.studies.items() if study.scale == "ratio"]:
        why = "log ratios say nothing of which genes are high or low within one sample"
        if len(ratios) == len(cohort.studies):
            raise UserError(f"{whole.name} cannot be a reference: {why}. Import its intensities or counts.")
        omissions.append(f"Left out {listing(ratios)}: {why}.")
        cohort = cohort.take(samples=~np.isin(cohort.sample_studies, ratios))
    if len(cohort.genes) < FEWEST_GENES:
        raise UserError(
            f"A reference needs at least {FEWEST_GENES} genes, and this has {len(cohort.genes)}. Choose more genes."
        )

    groups = specimen_groups(cohort)
    specimens = pd.Series(groups).groupby(cohort.labels).nunique()
    kept = in_class_order(specimens.index[specimens >= FEWEST_SPECIMENS])
    if len(kept) < 2:
        raise UserError(
            f"A reference needs two classes of at least {FEWEST_SPECIMENS} specimens each, and {whole.name} "
            f"has {listing(kept) or 'none'}. Label more samples on the Data page."
        )
    if rare := [name for name in cohort.classes if name not in kept]:
        omissions.append(f"Left out {listing(rare)}: fewer than {FEWEST_SPECIMENS} specimens.")
    if unlabelled := int((cohort.labels == "").sum()):
        omissions.append(f"Left out {count(unlabelled, 'sample')} with no label.")
    keep = np.isin(cohort.labels, kept)
    if settings.repeats == "once":
        keep, repeats = without_repeats(keep, cohort.labels, cohort.sample_studies, groups)
        omissions += repeats
    return cohort.take(samples=keep), omissions


def _cross_validate(training: Training, specimens: Integers, work: Work) -> tuple[Calibration, Integers]:
    """The calibration, and the class that each sample got when it was left out."""
    folds = stratified_folds(training.classes, specimens, FOLDS, training.seed)
    outcomes = work.map("Testing on samples left out", try_fold, training, folds)
    held_out = np.empty_like(training.classes)
    for fold, outcome in zip(folds, outcomes, strict=True):
        held_out[fold] = outcome.best
    trials = [trial for outcome in outcomes for trial in outcome.trials]
    return calibrate(trials, int(specimens.max()) + 1), held_out


def _draw_map(inputs: Inputs, cohort: Cohort, settings: ReferenceSettings, work: Work) -> pd.DataFrame:
    selection = {field: getattr(settings, field) for field in Selection.model_fields}
    # Points that do not hide each other, so that a new sample's neighbours can be seen.
    layout = UmapSettings(**selection, gene_choice="variable", min_dist=0.5)
    points = run_map(replace(inputs, cohort=cohort), layout, work).samples[["x", "y"]]
    # Pages and reports are wider than they are tall.
    return (
        points
        if np.ptp(points["x"]) >= np.ptp(points["y"])
        else points.rename(columns={"x": "y", "y": "x"})[["x", "y"]]
    )
