"""The ensemble of UMAP layouts, and its consensus, for any samples × features array."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from renalmap.analysis.arrays import Floats, Integers
from renalmap.analysis.consensus.clustering import cluster
from renalmap.analysis.consensus.settings import DbuSettings
from renalmap.analysis.embedding.features import FEWEST_SAMPLES, anchor_of, mappable_genes, orient
from renalmap.analysis.embedding.settings import Metric
from renalmap.analysis.errors import UserError
from renalmap.library.keywords import read_keywords
from renalmap.library.runtime import library_work

FEWEST_FEATURES = 3  # every draw from two is the same, and its layouts agree on groups in noise


@dataclass(frozen=True, eq=False, repr=False)
class Ensemble:
    """Many UMAP layouts of the same samples, and the groups that they agree on."""

    layouts: Floats  # iterations × samples × 2, turned to a common orientation
    labels: Integers  # each sample's group, the largest being 0, or -1 if it is ambiguous
    votes: Floats  # samples × groups: the share of iterations that put the sample in the group
    coassociation: Floats  # samples × samples: the share of iterations with both in one cluster
    n_neighbors: int
    eps: float
    sweep: pd.DataFrame  # the pilot that chose those two

    def __repr__(self) -> str:
        iterations, samples, _ = self.layouts.shape
        return (
            f"Ensemble({iterations} layouts of {samples} samples: {self.votes.shape[1]} groups, "
            f"{np.sum(self.labels < 0)} ambiguous; n_neighbors={self.n_neighbors}, eps={self.eps:g})"
        )


def ensemble_umap(
    X: ArrayLike,
    *,
    iterations: int = 1000,
    n_features: int | Literal["all"] = 1000,
    n_neighbors: int | Literal["auto"] = "auto",
    min_dist: float = 0.01,
    metric: Metric = "manhattan",
    eps: float | Literal["auto"] = "auto",
    min_points: int = 5,
    vote_threshold: float = 0.7,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Ensemble:
    """Lay out a samples × features array many times, cluster each layout by DBSCAN, and let the layouts vote.

    Each layout sees its own draw of `n_features`, or of two thirds of the features if there are too few. Values
    are used as they are, so put features on a common scale first. The other keywords are those of `dbu`.

    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(60, 200)) + np.repeat([0, 2], [40, 20])[:, None]
    >>> np.bincount(renalmap.ensemble_umap(X, iterations=100).labels).tolist()
    [40, 20]
    """
    values = np.asarray(X.toarray() if hasattr(X, "toarray") else X, np.float32)
    if values.ndim != 2 or not values.size or not np.isfinite(values).all():
        raise UserError(
            "X must be a samples × features array of finite numbers. Fill or drop missing values first."
        )
    if len(values) < FEWEST_SAMPLES or np.count_nonzero(np.ptp(values, axis=0)) < FEWEST_FEATURES:
        raise UserError(
            f"X needs at least {FEWEST_SAMPLES} samples, and {FEWEST_FEATURES} features that vary."
        )
    values = np.ascontiguousarray(values.T)
    keywords: dict[str, object] = {
        "iterations": iterations,
        "gene_count": n_features,
        "n_neighbors": n_neighbors,
        "min_dist": min_dist,
    }
    keywords |= {
        "metric": metric,
        "eps": eps,
        "min_points": min_points,
        "vote_threshold": vote_threshold,
        "seed": seed,
    }
    settings, *_ = read_keywords("ensemble_umap", DbuSettings, keywords, None)
    features = mappable_genes(values)
    with library_work(workers, scheduler) as work:
        found = cluster(values, features, settings, work, kept_layouts=iterations)
    return Ensemble(
        orient(found.iterations.layouts[0], anchor_of(values, features)),
        found.consensus.calls,
        found.consensus.votes,
        found.consensus.coassociation,
        found.plan.neighbour_counts[0],
        found.plan.radii[0],
        found.sweep,
    )
