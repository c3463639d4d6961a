"""Which of the bundled renal profiles each class of a reference stands for, whatever it is called."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats
from renalmap.analysis.case.profiles import Background
from renalmap.analysis.case.ranks import percentiles
from renalmap.analysis.case.tissues import ORGAN_GENES, TissueMixture, tissue_table
from renalmap.analysis.cohort.labels import RENAL_NAMES


def renal_counterparts(classes: Sequence[str], genes: pd.Index, profiles: Floats) -> dict[str, str]:
    """By a class's name or, if that is the user's own, by its profile. Empty for another organ."""
    named = {name: name for name in classes if name in RENAL_NAMES}
    if len(named) == len(classes):
        return named
    seen = _by_profile(classes, genes, profiles)
    is_kidney = bool(named.keys() - {"normal"}) or len(seen) == len(classes)  # any organ has a normal
    return seen | named if is_kidney else {}


def _by_profile(classes: Sequence[str], genes: pd.Index, profiles: Floats) -> dict[str, str]:
    rows = tissue_table().index.get_indexer(genes)
    if (rows >= 0).sum() < ORGAN_GENES:
        return {}
    origins = map(TissueMixture(rows[rows >= 0]).origin, percentiles(profiles[rows >= 0]).T)
    return {
        name: origin.nearest for name, origin in zip(classes, origins, strict=True) if origin.clearly_kidney
    }


def normal_class(classes: Sequence[str], counterparts: Mapping[str, str]) -> str | None:
    """The class of normal tissue, even if it is called Healthy or Control."""
    if "normal" in classes:
        return "normal"
    return next((name for name in classes if counterparts.get(name) == "normal"), None)


def background_of(classes: Sequence[str], genes: pd.Index, counterparts: Mapping[str, str]) -> Background:
    columns = [counterparts.get(name, "") for name in classes]
    bundled = tissue_table().reindex(columns=columns).reindex(genes).to_numpy(np.float32)
    return Background(np.array(classes) == normal_class(classes, counterparts), bundled)
