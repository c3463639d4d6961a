"""Is it kidney at all? A reference holds only kidney, so it would give any sample its nearest class.

The sample is explained as a mixture of 83 bundled tissues and cancers, four of them renal.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats, Integers
from renalmap.analysis.case.mixture import LEAST_TOTAL, Background, Unmixer
from renalmap.analysis.cohort.labels import RENAL_NAMES
from renalmap.analysis.statistics.linear import unit_profiles
from renalmap.analysis.statistics.ranks import percentiles, percentiles_of_codes

# The share of the mixture that must be renal. Kidney samples mostly have over 0.55; other organs, under 0.2.
KIDNEY_FOR_CALL = 0.3
KIDNEY_FOR_HIGH = 0.45
# On genes that say little about the organ, such as those of the cell cycle, a large share can be chance.
SUPPORT_FOR_HIGH = 25  # five standard errors
ORGAN_GENES = 100  # with fewer, passing the check of the organ means little, and so does failing it


@cache
def tissue_table() -> pd.DataFrame:
    """Genes × tissues, as percentiles from 0 to 99. Renal columns are named after their class."""
    with (files("renalmap.analysis") / "data" / "tissues.parquet").open("rb") as stored:
        return pd.read_parquet(stored)


@dataclass(frozen=True)
class Origin:
    gene_count: int
    renal_shares: dict[str, float]  # of the whole mixture
    support: float  # how much worse the fit is without the renal profiles, as a chi-square
    abundance: float  # correlation with the average tissue: near zero unless the values are amounts of RNA

    @property
    def kidney_share(self) -> float:
        return sum(self.renal_shares.values())

    @property
    def nearest(self) -> str:
        return max(self.renal_shares, key=self.renal_shares.__getitem__)

    @property
    def is_broad(self) -> bool:
        """It rests on enough genes to stand alone."""
        return self.gene_count >= ORGAN_GENES

    @property
    def clearly_kidney(self) -> bool:
        return self.kidney_share >= KIDNEY_FOR_HIGH and (
            self.support >= SUPPORT_FOR_HIGH or not self.is_broad
        )


class TissueMixture:
    def __init__(self, genes: Integers) -> None:
        """For the given rows of the tissue table."""
        table = tissue_table()
        self._renal = table.columns.isin(RENAL_NAMES)
        self._renal_names = table.columns[self._renal].tolist()
        profiles = np.array([percentiles_of_codes(tissue) for tissue in table.to_numpy().T[:, genes]]).T
        self._unmixer = Unmixer(profiles, np.ones(len(genes)))
        self._average = unit_profiles(profiles.mean(axis=1))

    def origin(self, ranks: Floats) -> Origin:
        fit = self._unmixer.fit(ranks)
        shares = (fit.coefficients[self._renal] / max(fit.coefficients.sum(), LEAST_TOTAL)).tolist()
        loss = fit.explained - self._unmixer.explained_by(~self._renal, fit)
        return Origin(
            gene_count=len(ranks),
            renal_shares=dict(zip(self._renal_names, shares, strict=True)),
            support=len(ranks) * loss / max(fit.residual, 1e-12),
            abundance=float(self._average @ unit_profiles(ranks)),
        )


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
