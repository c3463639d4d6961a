"""Fit the tree on training samples, and walk other samples down it one at a time."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats, Integers, Mask, Texts
from renalmap.analysis.cohort.combat import combat
from renalmap.analysis.subtypes.greedy_pairs import greedy_pairs
from renalmap.analysis.subtypes.predictors import Rule, fit_rule
from renalmap.analysis.subtypes.scaling import Ranked
from renalmap.analysis.subtypes.screening import Screen, Screened
from renalmap.analysis.subtypes.settings import Predictor, SubtypesSettings
from renalmap.analysis.subtypes.tree import Split, grow_tree


@dataclass(frozen=True, eq=False)
class Node:
    split: Split
    screened: Screened
    genes: Integers  # in the order chosen; a signature of any size is the start of this
    rules: dict[int, Rule]  # by signature size


@dataclass(frozen=True, eq=False)
class Model:
    scale: Floats  # the value for each rank
    shifts: dict[str, Floats]  # what correction adds to each gene of a training study
    nodes: tuple[Node, ...]  # parents before their children
    min_posterior: float

    def values(self, ranked: Ranked, genes: Integers, studies: Texts | None) -> Floats:
        """Some genes of the samples, as the nodes see them."""
        values = self.scale[ranked.ranks[genes]]
        for study, shift in self.shifts.items():
            values += shift[genes, None] * (studies == study)
        return values


@dataclass(frozen=True, eq=False)
class Calls:
    reached: list[tuple[str, ...]]  # per sample: its class, or the classes of the node that could not decide
    posterior: Floats  # of the least sure step; NaN for the nearest centroid
    turns: dict[
        Split, Integers
    ]  # how each node, asked alone, sends each sample: 1 first, -1 second, 0 unsure


def fit(
    ranked: Ranked, labels: Texts, studies: Texts, settings: SubtypesSettings, allowed: Mask | None = None
) -> Model:
    """Every step from scaling to the predictors. It needs two classes; `allowed` limits the genes."""
    if len(labels) > settings.max_training:
        drawn = even_draw(labels, studies, settings.max_training, settings.seed)
        ranked, labels, studies = ranked.take(drawn), labels[drawn], studies[drawn]
    scale = ranked.mean_scale()
    values = scale[ranked.ranks]
    shifts = _study_shifts(values, labels, studies, settings)
    for study, shift in shifts.items():
        values += shift[:, None] * (studies == study)
    screen = Screen(values, labels, studies, settings, allowed)
    nodes = [_fit_node(values, labels, split, screen, settings.sizes) for split in grow_tree(values, labels)]
    return Model(scale, shifts, tuple(nodes), settings.min_posterior)


def predict(
    model: Model, ranked: Ranked, size: int, predictor: Predictor, studies: Texts | None = None
) -> Calls:
    """The samples must have been ranked over the same genes as the training ones."""
    nodes = {frozenset(node.split.classes): node.split for node in model.nodes}
    turns, sureness = {}, {}
    for node in model.nodes:
        values, rule = model.values(ranked, node.genes[:size], studies), node.rules[size]
        if predictor == "centroid":
            turns[node.split] = np.where(rule.nearer_first(values), 1, -1)
            sureness[node.split] = np.full(values.shape[1], np.nan)
        else:
            posterior = rule.posterior_first(values)
            sureness[node.split] = np.maximum(posterior, 1 - posterior)
            turns[node.split] = np.where(posterior >= 0.5, 1, -1) * (
                sureness[node.split] >= model.min_posterior
            )
        if not rule.tells_apart:
            turns[node.split][:] = 0

    reached, least = [], np.ones(ranked.ranks.shape[1])
    for sample in range(len(least)):
        classes = model.nodes[0].split.classes
        while split := nodes.get(frozenset(classes)):
            least[sample] = np.minimum(least[sample], sureness[split][sample])
            if not turns[split][sample]:
                break
            classes = split.first if turns[split][sample] > 0 else split.second
        reached.append(classes)
    return Calls(reached, least, turns)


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
    classes = labels if settings.selection.correction == "labels" else None
    reference = settings.selection.reference_study if settings.selection.reference_study in names else None
    moved = combat(values, studies, classes=classes, reference=reference) - values
    return {study: moved[:, studies == study].mean(axis=1) for study in names}


def _fit_node(values: Floats, labels: Texts, split: Split, screen: Screen, sizes: list[int]) -> Node:
    screened = screen.candidates(split)
    inside = np.isin(labels, split.classes)
    first = np.isin(labels[inside], split.first)
    candidates = values[screened.genes].compress(inside, axis=1)
    chosen = greedy_pairs(candidates, first, max(sizes))
    rules = {size: fit_rule(candidates[chosen[:size]], first) for size in sizes}
    return Node(split, screened, screened.genes[chosen], rules)
