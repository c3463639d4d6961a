"""Whether ComBat with labels invents the classes: noise in the same design goes through the same steps."""

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats, Texts
from renalmap.analysis.cohort.combat import combat
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.consensus.clustering import (
    MOST_AMBIGUOUS,
    iterate,
    plan_for,
)
from renalmap.analysis.consensus.settings import DbuSettings
from renalmap.analysis.consensus.voting import reach_consensus
from renalmap.analysis.selection.subset import included, reference_study
from renalmap.analysis.settings import Selection
from renalmap.analysis.statistics.agreement import agreement_with
from renalmap.analysis.work import Work

# A borderline design must fail here rather than pass by luck. So the control is tried several times, draws
# half as many genes again as DBU's default, which magnifies the artefact, and counts half a success as one.
TRIALS = 3
CHECKED_GENES = 1500
LARGEST_ARI = 0.5

SETTINGS = DbuSettings.of(gene_count=CHECKED_GENES, iterations=30)
NOISE_GENES = 4000
STUDY_SHIFT = 2  # standard deviations
MOST_SAMPLES = 400


def labels_invent_groups(whole: Cohort, selection: Selection, work: Work) -> bool:
    cohort = included(whole)
    design = sorted(zip(cohort.sample_studies, cohort.labels, strict=True))
    reference = reference_study(cohort, selection)
    return work.remember(
        ["negative control", design, reference], lambda: _noise_splits(design, reference, work)
    )


def _noise_splits(design: list[tuple[str, str]], reference: str | None, work: Work) -> bool:
    """`design` has each sample's study and label."""
    studies, labels = np.array(design).T
    # A large cohort is thinned in its largest classes, so that the check stays quick and misses no small one.
    place_in_class = pd.Series(labels).groupby(labels).cumcount().to_numpy()
    kept = np.argsort(place_in_class, kind="stable")[:MOST_SAMPLES]
    for trial in range(TRIALS):
        corrected = combat(_noise(studies, trial), studies, classes=labels, reference=reference)
        if len(kept) >= SETTINGS.min_points and _shows_groups(
            corrected.take(kept, axis=1), labels[kept], work
        ):
            return True
    return False


def _noise(studies: Texts, seed: int) -> Floats:
    """The studies differ, as real ones do. If not, ComBat would shrink its correction and the artefact."""
    random = np.random.default_rng(seed)
    names, members = np.unique(studies, return_inverse=True)
    shifts = STUDY_SHIFT * random.standard_normal((NOISE_GENES, len(names)), np.float32)
    return random.standard_normal((NOISE_GENES, len(studies)), np.float32) + shifts[:, members]


def _shows_groups(values: Floats, labels: Texts, work: Work) -> bool:
    """Under any setting that DBU might choose."""
    plan = plan_for(values, np.arange(NOISE_GENES), SETTINGS)
    clusters = iterate(plan, SETTINGS.iterations, "Checking the correction on noise", work).clusters
    for run in clusters.reshape(-1, *clusters.shape[2:]):
        consensus = reach_consensus(run, SETTINGS.min_points, SETTINGS.vote_threshold)
        if consensus.group_count > 1 and consensus.ambiguous <= MOST_AMBIGUOUS:
            return True
        # The ambiguous samples count as a group: one class called and the other not is nearly a split.
        agreement = agreement_with(labels, consensus.calls + 1, ("", *consensus.group_names))
        if agreement and agreement.ari > LARGEST_ARI:
            return True
    return False
