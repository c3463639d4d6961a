"""Which classes each study holds, and what that leaves unknowable."""

from itertools import combinations

import numpy as np
import pandas as pd

from renalmap.analysis.cohort.combat import linked_studies
from renalmap.analysis.cohort.labels import UNLABELLED, in_class_order
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.wording import listing

MOST_PAIRS_NAMED = 4
LEAST_LABELLED = 0.8  # the share of a study that must have labels to show which classes it lacks

Held = dict[str, set[str]]  # the classes of each study


def class_counts(cohort: Cohort) -> pd.DataFrame:
    """Samples per study (rows) and class (columns)."""
    counts = pd.crosstab(cohort.sample_studies, cohort.labels)
    order = [name for name in [*cohort.classes, ""] if name in counts]
    return counts[order].rename(columns={"": UNLABELLED}).rename_axis(index="study", columns=None)


def comparable_studies(cohort: Cohort) -> list[list[str]]:
    """All the studies as one set, unless the labels show that some share no class with the others."""
    studies, labels = cohort.sample_studies, cohort.labels
    labelled = pd.Series(labels != "").groupby(studies).mean()
    known = set(labelled.index[labelled >= LEAST_LABELLED])
    linked = [names for names in linked_studies(studies, labels) if known & set(names)]
    if len(linked) < 2:
        return [sorted(labelled.index)]
    # A study that may hold any class goes with the largest set, where it is likeliest to find its own.
    _, *smaller = sorted(linked, key=lambda names: -np.isin(studies, names).sum())
    return [sorted(set(labelled.index).difference(*smaller)), *smaller]


def confounding(cohort: Cohort) -> list[str]:
    """A sentence for each way in which a difference between classes could be one between studies."""
    held = {study: set(labels) - {""} for study, labels in cohort.samples.groupby("study")["label"]}
    linked = [
        {study: held[study] for study in studies}
        for studies in linked_studies(cohort.sample_studies, cohort.labels)
    ]
    sentences = [_unlinked(linked) if len(linked) > 1 else "", *map(_bridged, linked)]
    if cohort.classes and (bare := [study for study, labels in held.items() if not labels]):
        sentences.append(
            f"No sample of {listing(bare)} has a label, so correction assumes that it shares a class."
        )
    return list(filter(None, sentences))


def _classes(held: Held) -> list[str]:
    return in_class_order(set().union(*held.values()))


def _unlinked(linked: list[Held]) -> str:
    parts = "; ".join(f"{listing(_classes(held))} only in {listing(held)}" for held in linked)
    return (
        f"Class is confounded with study: {parts}. No correction can tell these classes from their studies. "
        "Add samples of a shared class, such as normals."
    )


def _bridged(held: Held) -> str:
    classes = _classes(held)
    apart = [
        pair for pair in combinations(classes, 2) if not any(set(pair) <= labels for labels in held.values())
    ]
    if not apart:
        return ""
    pairs = ", or both ".join(map(listing, apart[:MOST_PAIRS_NAMED]))
    others = ", among other pairs" if len(apart) > MOST_PAIRS_NAMED else ""
    shared = [name for name in classes if sum(name in labels for labels in held.values()) > 1]
    return (
        f"Partly confounded: no study holds both {pairs}{others}. "
        f"Comparing them rests on the {listing(shared)} samples that studies share."
    )
