"""The paper's two looks at the data before any tree: how far apart the studies are, and how each clusters."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.cohort.projection import mds
from renalmap.analysis.markers.clustering import cluster_samples
from renalmap.analysis.subtypes.classifier import even_draw
from renalmap.analysis.subtypes.result import StudyClustering
from renalmap.analysis.subtypes.screening import varying_share
from renalmap.analysis.subtypes.settings import SubtypesSettings

MOST_LEAVES = 500


def scale_samples(cohort: Cohort) -> pd.DataFrame:
    points = mds(cohort.values).points
    return cohort.samples[["study", "label"]].assign(x=points[:, 0], y=points[:, 1])


def cluster_studies(cohort: Cohort, settings: SubtypesSettings) -> Iterator[StudyClustering]:
    """Each study by itself, on the genes that vary in it, or on all if hardly any do."""
    for study in cohort.studies:
        members = np.flatnonzero(cohort.sample_studies == study)
        drawn = even_draw(cohort.labels[members], cohort.sample_studies[members], MOST_LEAVES, settings.seed)
        if len(drawn) < 2:
            continue
        part = cohort.take(samples=members[drawn])
        varies = varying_share(part.values, settings.filter_fold) >= settings.filter_share
        values = part.values[varies] if varies.sum() >= min(settings.sizes) else part.values
        yield StudyClustering(study, len(values), part.samples[["study", "label"]], cluster_samples(values))
