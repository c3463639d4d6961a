"""How DBU groups are coloured, ordered and described wherever they appear."""

import numpy as np

from renalmap.analysis.arrays import Integers
from renalmap.analysis.cohort.labels import in_class_order
from renalmap.analysis.consensus.dbu import AMBIGUOUS, DbuResult
from renalmap.components.captions import umap_method
from renalmap.components.colouring import Colouring
from renalmap.components.theme import NO_CATEGORY, category_colours


def by_group(result: DbuResult) -> Colouring:
    return Colouring(
        "group", result.calls["group"], category_colours(result.groups) | {AMBIGUOUS: NO_CATEGORY}
    )


def sample_order(result: DbuResult) -> Integers:
    """By the group with the most votes, then by class, with the surest first."""
    leading = result.votes.to_numpy().argmax(axis=1) if result.groups else np.zeros(len(result.calls))
    classes = ["", *in_class_order(result.calls["label"])]
    return np.lexsort([-result.calls["vote"], result.calls["label"].map(classes.index), leading])


def dbu_method(result: DbuResult) -> str:
    settings = result.settings
    return (
        f"{settings.iterations:,} iterations of UMAP on {umap_method(settings.umap)} "
        f"and DBSCAN (eps {settings.eps:g}, {settings.min_points} points)"
    )
