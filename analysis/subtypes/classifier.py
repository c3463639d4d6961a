"""Fit the tree on training samples, and walk other samples down it one at a time."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import scipy

from renalmap.analysis.arrays import Floats, Integers, Mask, Texts
from renalmap.analysis.markers.design import combat_as_chosen
from renalmap.analysis.statistics.gathering import looked_up, submatrix
from renalmap.analysis.statistics.ranks import Ranked
from renalmap.analysis.subtypes.screening import Screen, Screened
from renalmap.analysis.subtypes.settings import Predictor, SubtypesSettings
from renalmap.analysis.subtypes.tree import Classes, Split, grow_tree

LEAST_VARIANCE = 1e-6  # keeps a gene that is constant on each side finite


def pooled_t(values: Floats, first: Mask) -> tuple[Floats, Floats]:
    """Each gene's two-sample t, and its residuals scaled so that their dot products are correlations."""
    means = [values[:, side].mean(axis=1, keepdims=True) for side in (first, ~first)]
    residuals = values - np.where(first, *means)
    freedom = max(len(first) - 2, 1)
    deviation = np.sqrt(np.maximum(np.vecdot(residuals, residuals) / freedom, LEAST_VARIANCE))
    t = (means[0] - means[1])[:, 0] / (deviation * np.sqrt(1 / first.sum() + 1 / (~first).sum()))
    residuals /= deviation[:, None] * np.sqrt(freedom)
    return t, residuals


def greedy_pairs(values: Floats, first: Mask, size: int) -> Integers:
    """Rows of `values` in the order chosen, so that a smaller signature is the start of a larger one."""
    t, residuals = pooled_t(values, first)
    chosen: list[int] = []
    while len(chosen) < min(size, len(t)):
        score = _pair_t(t, residuals, chosen[-1]) if len(chosen) % 2 else np.abs(t)
        score[chosen] = -np.inf
        chosen.append(int(score.argmax()))
    return np.array(chosen)


def _pair_t(t: Floats, residuals: Floats, lead: int) -> Floats:
    """The t of the samples projected on the diagonal-LDA axis of the lead gene and each other gene."""
    signal = t[lead] ** 2 + t**2
    variance = signal + 2 * t[lead] * t * (residuals @ residuals[lead])
    return signal / np.sqrt(np.maximum(variance, LEAST_VARIANCE))


@dataclass(frozen=True, eq=False)
class NodeRule:
    """The paper's two predictors for one node. Both are a line through the signature's genes, cut midway."""

    midpoint: Floats  # between the two sides' centroids
    difference: Floats  # the first side's centroid minus the second's
    t: Floats
    variance: float  # of the compound covariate within a side

    @property
    def tells_apart(self) -> bool:
        """With no gene that differs, beyond rounding, any call would be a guess."""
        return bool((self.difference**2 > LEAST_VARIANCE).any())

    def nearer_first(self, values: Floats) -> Mask:
        return self._project(values, self.difference) >= 0

    def posterior_first(self, values: Floats) -> Floats:
        """The t-weighted sum is Gaussian on each side, with one variance and equal priors."""
        return scipy.special.expit(self._project(values, self.t) * (self.t @ self.difference) / self.variance)

    def _project(self, values: Floats, weights: Floats) -> Floats:
        return weights @ (values - self.midpoint[:, None])


def fit_node_rule(values: Floats, first: Mask) -> NodeRule:
    values = values.astype(np.float64)
    centroids = values[:, first].mean(axis=1), values[:, ~first].mean(axis=1)
    t, _ = pooled_t(values, first)
    residuals = t @ values - np.where(first, t @ centroids[0], t @ centroids[1])
    variance = max(residuals @ residuals / max(len(first) - 2, 1), LEAST_VARIANCE)
    return NodeRule((centroids[0] + centroids[1]) / 2, centroids[0] - centroids[1], t, float(variance))


@dataclass(frozen=True, eq=False)
class Node:
    split: Split
    screened: Screened
    genes: Integers  # in the order chosen; a signature of any size is the start of this
    rules: dict[int, NodeRule]  # by signature size


@dataclass(frozen=True, eq=False)
class Calls:
    reached: list[tuple[str, ...]]  # per sample: its class, or the classes of the node that could not decide
    posterior: Floats  # of the least sure step; NaN for the nearest centroid
    turns: dict[Split, Integers]  # by each node alone, for each sample: 1 first, -1 second, 0 unsure


@dataclass(frozen=True, eq=False)
class TreeClassifier:
    scale: Floats  # the value for each rank
    shifts: dict[str, Floats]  # what correction adds to each gene of a training study
    nodes: tuple[Node, ...]  # parents before their children
    min_posterior: float

    @classmethod
    def fit(
        cls,
        ranked: Ranked,
        labels: Texts,
        studies: Texts,
        settings: SubtypesSettings,
        allowed: Mask | None = None,
        train: Integers | None = None,
    ) -> Self:
        """Every step from scaling to the predictors. It needs two classes.

        `allowed` limits the genes, and `train` the samples.
        """
        train = np.arange(len(labels)) if train is None else train
        if len(train) > settings.max_training:
            train = train[even_draw(labels[train], studies[train], settings.max_training, settings.seed)]
        labels, studies, scale = labels[train], studies[train], ranked.mean_scale(train)
        values = looked_up(scale, ranked.ranks, train)
        shifts = _study_shifts(values, labels, studies, settings)
        for study, shift in shifts.items():
            values += shift[:, None] * (studies == study)
        screen = Screen(values, labels, studies, settings, allowed)
        nodes = [
            _fit_node(values, labels, split, screen, settings.sizes) for split in grow_tree(values, labels)
        ]
        return cls(scale, shifts, tuple(nodes), settings.min_posterior)

    def predict(self, ranked: Ranked, size: int, predictor: Predictor, studies: Texts | None = None) -> Calls:
        """The samples must have been ranked over the same genes as the training ones."""
        nodes = {frozenset(node.split.classes): node.split for node in self.nodes}
        turns, sureness = {}, {}
        for node in self.nodes:
            values, rule = self.values(ranked, node.genes[:size], studies), node.rules[size]
            if predictor == "centroid":
                turns[node.split] = np.where(rule.nearer_first(values), 1, -1)
                sureness[node.split] = np.full(values.shape[1], np.nan)
            else:
                posterior = rule.posterior_first(values)
                sureness[node.split] = np.maximum(posterior, 1 - posterior)
                turns[node.split] = np.where(posterior >= 0.5, 1, -1) * (
                    sureness[node.split] >= self.min_posterior
                )
            if not rule.tells_apart:
                turns[node.split][:] = 0

        reached, least = [], np.ones(ranked.ranks.shape[1])
        for sample in range(len(least)):
            classes = self.classes
            while split := nodes.get(frozenset(classes)):
                least[sample] = np.minimum(least[sample], sureness[split][sample])
                if not turns[split][sample]:
                    break
                classes = split.first if turns[split][sample] > 0 else split.second
            reached.append(classes)
        return Calls(reached, least, turns)

    @property
    def classes(self) -> Classes:
        return self.nodes[0].split.classes

    def values(self, ranked: Ranked, genes: Integers, studies: Texts | None) -> Floats:
        """Some genes of the samples, as the nodes see them."""
        values = self.scale[ranked.ranks[genes]]
        for study, shift in self.shifts.items():
            values += shift[genes, None] * (studies == study)
        return values


def even_draw(labels: Texts, studies: Texts, most: int, seed: int) -> Integers:
    """Positions of at most so many samples, taken in turns from every class of every study."""
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    turn = pd.Series(shuffled).groupby([labels[shuffled], studies[shuffled]]).cumcount().to_numpy()
    return np.sort(shuffled[np.argsort(turn, kind="stable")[:most]])


def _study_shifts(
    values: Floats, labels: Texts, studies: Texts, settings: SubtypesSettings
) -> dict[str, Floats]:
    """ComBat's shift of each study. Its scaling is left out, as applying that to a sample needs its label."""
    names = sorted(set(studies))
    if settings.selection.correction not in ("labels", "blind") or len(names) < 2:
        return {}
    moved = combat_as_chosen(values, studies, labels, settings.selection) - values
    return {study: moved[:, studies == study].mean(axis=1) for study in names}


def _fit_node(values: Floats, labels: Texts, split: Split, screen: Screen, sizes: list[int]) -> Node:
    screened = screen.candidates(split)
    inside = np.isin(labels, split.classes)
    first = np.isin(labels[inside], split.first)
    candidates = submatrix(values, screened.genes, np.flatnonzero(inside))
    chosen = greedy_pairs(candidates, first, max(sizes))
    rules = {size: fit_node_rule(candidates[chosen[:size]], first) for size in sizes}
    return Node(split, screened, screened.genes[chosen], rules)
