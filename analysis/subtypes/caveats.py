"""What a reader must know about a tree and its trials, in sentences."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from renalmap.analysis.cohort.labels import in_class_order
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.subtypes.confounding import ONLY_CLASS
from renalmap.analysis.subtypes.result import NodeSummary
from renalmap.analysis.subtypes.screening import BEYOND_STUDY, INTEGRATIVE, RANK_PRODUCT, VARIATION
from renalmap.analysis.subtypes.settings import SubtypesSettings
from renalmap.analysis.subtypes.validation import K_FOLD, Trial
from renalmap.analysis.wording import count, listing

STEP_PHRASES = {
    VARIATION: "the variation filter",
    INTEGRATIVE: "integrative correlation",
    BEYOND_STUDY: "the check against study",
    RANK_PRODUCT: "the rank product",
}


def training_caveats(training: Cohort, gene_count: int, settings: SubtypesSettings) -> Iterator[str]:
    if len(training.samples) > settings.max_training:
        yield (
            f"Each tree trains on at most {settings.max_training:,} samples, drawn evenly from every study "
            f"and class. All {len(training.samples):,} are tested."
        )
    if larger := [size for size in settings.sizes if size > gene_count]:
        yield f"With so few on offer, the rows for {listing(larger)} genes use all {gene_count}."


def node_caveats(nodes: Sequence[NodeSummary], studies: Sequence[str]) -> Iterator[str]:
    for node in nodes:
        if (step := node.steps.get(BEYOND_STUDY)) and step.passed is None:
            yield (
                f"{node.split.name} is confounded with study: no shared class links its studies, so its genes "
                "may be those that differ between them. Add samples of one class, such as normals, to each."
            )
        if short := {name: step for name, step in node.steps.items() if step.topped_up}:
            passing = listing(f"{STEP_PHRASES[name]} passes {_genes(short[name].passed)}" for name in short)
            yield f"At {node.split.name}, {passing}, so the next best go on too."
    skipped = [node.split.name for node in nodes if node.steps[INTEGRATIVE].passed is None]
    if skipped and len(studies) > 1:
        where = "" if len(skipped) == len(nodes) else f" at {listing(skipped)}"
        yield (
            f"Integrative correlation is skipped{where}: it needs two studies that hold both sides of a node "
            "and share two classes."
        )


def unscored_caveats(calls: pd.DataFrame) -> Iterator[str]:
    alone = calls[(calls["scheme"] == K_FOLD) & (calls["note"] == ONLY_CLASS)]
    if len(alone):
        held = listing(sorted(set(alone["label"] + " of " + alone["study"])), 4)
        yield f"Cross-validation does not score {held}: a study with one class gives that class away."


def study_trial_caveats(training: Cohort, trials: Sequence[Trial]) -> Iterator[str]:
    studies = sorted(set(training.sample_studies))
    if len(studies) == 1:
        yield (
            "With a single study there is no integrative correlation and no study to leave out. "
            "k-fold accuracy within one study may overstate accuracy on another."
        )
        return
    if untried := [study for study in studies if study not in {trial.name for trial in trials}]:
        yield (
            f"Not left out in turn: {listing(untried)}. The other studies must hold two classes or more, "
            "one of them in the study left out."
        )
    unscored = []
    for trial in trials:
        if unknown := in_class_order(np.setdiff1d(training.labels[trial.test], training.labels[trial.train])):
            unscored.append(f"{listing(unknown)} of {trial.name}")
    if unscored:
        missing = "; nor ".join(unscored)
        yield f"Leaving one study out scores only the classes left in training, so not {missing}."


def _genes(number: int | None) -> str:
    return f"only {count(number, 'gene')}" if number else "no gene"
