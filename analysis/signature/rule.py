"""The rule by which a signature calls one sample, on any platform: the weighted vote of Golub et al. (1999).

The sample is first given the training data's distribution, over the genes that both platforms measure, so only
the order of its own values matters. Each gene then votes by how far it lies from the midpoint of the two groups.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats, Integers, Mask, Texts
from renalmap.analysis.errors import UserError
from renalmap.analysis.signature.model import LockedRule, Profiles
from renalmap.analysis.wording import count, listing

BACKGROUND_GENES = 2000  # enough to place a gene within about a percentile
LEAST_CONTRAST = 0.25  # of the groups' difference must outlast the normalisation, which erases a common shift


@dataclass(frozen=True, eq=False)
class Rule:
    centroids: pd.DataFrame  # every gene of the training data × the two groups: mean log2 values
    weights: pd.Series  # for the genes that vote; positive where the first group is higher
    ratios: bool = False  # the centroids are log ratios

    @classmethod
    def fit(
        cls,
        values: Floats,
        genes: pd.Index,
        members: Mapping[str, Integers],
        weights: pd.Series,
        *,
        ratios: bool = False,
    ) -> Self:
        """`members` holds each of the two groups' columns of `values`. The weights are usually t statistics."""
        averaging = np.zeros((values.shape[1], 2), np.float32)
        for place, columns in enumerate(members.values()):
            averaging[columns, place] = 1 / len(columns)
        return cls(pd.DataFrame(values @ averaging, genes, list(members)), weights, ratios)

    @classmethod
    def unlock(cls, locked: LockedRule) -> Self:
        return cls(locked.centroids.unpack(), pd.Series(locked.weights, dtype=float), locked.ratios)

    def lock(self) -> LockedRule:
        centroids = Profiles.pack(self.centroids)
        return LockedRule(weights=self.weights.to_dict(), centroids=centroids, ratios=self.ratios)

    @property
    def groups(self) -> tuple[str, str]:
        first, second = self.centroids
        return str(first), str(second)

    def predict(self, values: Floats, genes: pd.Index) -> Texts:
        """A group for each column of a genes × samples matrix; "" for a tie."""
        return calls_of(self.score(values, genes), self.groups)

    def score(self, values: Floats, genes: pd.Index) -> Floats:
        """For each column: 1 at the first group's centroid, -1 at the second's, and 0 at the cut."""
        if not self.weights.index.isin(genes).any():
            raise UserError(
                f"None of the signature's genes ({listing(self.weights.index, 3)}) is measured there."
            )
        scores = self.scores_by_size(values, genes)[-1]
        if np.isnan(scores).any():
            shared = count(len(genes.intersection(self.centroids.index)), "gene")
            raise UserError(
                f"The {shared} measured there rank alike in {listing(self.groups)}, so one sample cannot be "
                "told from another with more or less RNA. Add genes that go the other way, or housekeepers."
            )
        return scores

    def scores_by_size(self, values: Floats, genes: pd.Index, columns: Integers | None = None) -> Floats:
        """A row for the first measured gene, the first two, and so on; NaN where their ranks tell nothing."""
        columns = np.arange(values.shape[1]) if columns is None else columns
        own = self.centroids.index
        there = np.arange(len(own)) if own.is_(genes) else genes.get_indexer(own)
        shared = np.flatnonzero(there >= 0)
        background = shared[:: -(-len(shared) // BACKGROUND_GENES)]
        voting = own.get_indexer(self.weights.index)
        measured: Mask = there[voting] >= 0
        voting, weights = voting[measured], self.weights.to_numpy()[measured]

        centroids = self.centroids.to_numpy()
        levels = np.sort(centroids[background], axis=0).mean(axis=1)
        first, second = _normalised(centroids[voting], centroids[background], levels).T
        rows = there[voting], there[background]
        samples = _normalised(values[np.ix_(rows[0], columns)], values[np.ix_(rows[1], columns)], levels)
        votes = np.cumsum(weights[:, None] * (samples - (first + second)[:, None] / 2), axis=0)
        contrast = np.cumsum(weights * (first - second))
        whole = np.abs(np.cumsum(weights * (centroids[voting] @ (1, -1))))
        return 2 * votes / np.where(contrast > LEAST_CONTRAST * whole, contrast, np.nan)[:, None]


def calls_of(scores: Floats, groups: tuple[str, str]) -> Texts:
    return np.select([scores > 0, scores < 0], groups, "").astype(object)


def _normalised(values: Floats, background: Floats, levels: Floats) -> Floats:
    """Quantile normalisation: the level at each value's mid-rank in its own column of the background."""
    ranks = np.empty(values.shape)
    for column, ordered in enumerate(np.sort(np.ascontiguousarray(background.T))):
        own = values[:, column]
        ranks[:, column] = ordered.searchsorted(own, "left") + ordered.searchsorted(own, "right")
    return np.interp((ranks - 1) / 2, np.arange(len(levels)), levels)
