"""What to look at before trusting a cohort: outlying samples, and the studies before and after correction."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats, Integers, Mask
from renalmap.analysis.cohort.duplicates import specimen_groups
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.cohort.projection import Projection, mds, pca, thinned
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.selection.prepare import prepare
from renalmap.analysis.selection.subset import chosen_genes, chosen_samples
from renalmap.analysis.settings import Selection, Settings
from renalmap.analysis.statistics.linear import unit_profiles
from renalmap.analysis.work import Work

METHODS = {"PCA": pca, "MDS": mds}
NEIGHBOURS = 3
FEWEST_TO_JUDGE = 8
OUTLIER_SCORE = 3.5  # Iglewicz and Hoaglin's limit for a z-score from the median and its absolute deviation
OUTLIER_RATIO = 2  # in a very even study, a high score can still be a small difference
SAMPLES_AT_ONCE = 500


@dataclass(frozen=True, eq=False)
class QualityResult:
    samples: pd.DataFrame  # indexed by sample: study, label
    before: dict[str, Projection]  # by method
    after: dict[str, Projection]  # empty when nothing was corrected
    settings: Selection
    caveats: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class OutliersResult:
    table: pd.DataFrame  # sample, study, label, correlation, typical
    settings: Settings
    caveats: tuple[str, ...] = ()


def run_quality(inputs: Inputs, settings: Selection, work: Work) -> QualityResult:
    prepared = prepare(inputs, settings, work)
    work.report("Projecting the samples")
    whole = inputs.cohort
    stored = whole.take(samples=chosen_samples(whole, settings), genes=chosen_genes(whole, inputs.signature))
    return QualityResult(
        stored.samples[["study", "label"]],
        _projections(stored),
        {} if prepared.correction == "none" else _projections(prepared.cohort),
        settings.changed(correction=prepared.correction),
        prepared.caveats,
    )


def _projections(cohort: Cohort) -> dict[str, Projection]:
    return {name: project(cohort.values) for name, project in METHODS.items()}


def run_outliers(inputs: Inputs, settings: Settings, work: Work) -> OutliersResult:
    """Samples that resemble nothing else in their study, whether or not they are left out.

    Each is compared with its nearest samples and not with the average, so a small class is not outlying.
    """
    work.report("Looking for outlying samples")
    cohort = inputs.cohort
    values, groups = thinned(cohort.values), specimen_groups(cohort)
    table = cohort.samples[["study", "label"]].assign(correlation=np.nan, typical=np.nan, outlying=False)
    for study in cohort.studies:
        members = cohort.sample_studies == study
        if len(set(groups[members])) >= FEWEST_TO_JUDGE:
            nearest = _nearest_correlations(unit_profiles(values[:, members]), groups[members])
            table.loc[members, "correlation"] = nearest
            table.loc[members, "typical"] = np.median(nearest)
            table.loc[members, "outlying"] = _stands_out(np.maximum(1 - nearest, 1e-6))
    outliers = table[table["outlying"]].drop(columns="outlying")
    return OutliersResult(outliers.sort_values("correlation").reset_index(), settings)


def _nearest_correlations(profiles: Floats, groups: Integers) -> Floats:
    """The median over each sample's nearest few, leaving out its own specimen and patient."""
    nearest = []
    for start in range(0, len(groups), SAMPLES_AT_ONCE):
        some = slice(start, start + SAMPLES_AT_ONCE)
        correlations = np.where(groups[some, None] == groups, -1, profiles[:, some].T @ profiles)
        nearest.append(np.median(np.partition(correlations, -NEIGHBOURS)[:, -NEIGHBOURS:], axis=1))
    return np.concatenate(nearest)


def _stands_out(distances: Floats) -> Mask:
    typical = np.median(distances)
    spread = 1.4826 * np.median(np.abs(distances - typical))
    return distances > max(typical + OUTLIER_SCORE * spread, OUTLIER_RATIO * typical)
