"""Batch correction by mutual nearest neighbours (after Haghverdi et al. 2018). It is given no labels.

Samples of two studies that are among each other's nearest are taken to be of one kind, so their mean
difference is the studies'. A study is shifted as a whole, which keeps every difference within it.
"""

import numpy as np

from renalmap.analysis.arrays import Floats, Integers, Mask, Texts, digest, fill_by_blocks
from renalmap.analysis.statistics.linear import row_variances, unit_profiles
from renalmap.analysis.statistics.ranks import rank_samples
from renalmap.analysis.work import Work

NEIGHBOURS = 10
GENES = 2000
ROUNDS = 3
FEWEST_SAMPLES = 3  # to shift fewer would only replace them with their neighbours
MOST_SAMPLES, FEWEST_DRAWN = 1200, 40  # evenly spaced samples of each study stand in for a larger cohort


def one_distribution(values: Floats, like: Mask) -> Floats:
    """Quantile normalisation: every sample gets the mean distribution of the samples in `like`."""
    ranked = rank_samples(values)
    return ranked.on_scale(ranked.mean_scale(like))


def align_studies(values: Floats, studies: Texts, reference: str | None, work: Work) -> None:
    """In place, on genes × samples. The `reference` study, or else the largest, stays where it is."""
    members = {name: np.flatnonzero(studies == name) for name in sorted(set(studies))}
    first = reference if reference in members else max(members, key=lambda name: len(members[name]))
    movable = [own for name, own in members.items() if name != first and len(own) >= FEWEST_SAMPLES]
    columns = [members[first], *movable]
    step = -(-len(studies) // MOST_SAMPLES)
    drawn = [values.take(own[:: np.clip(len(own) // FEWEST_DRAWN, 1, step)], axis=1) for own in columns]
    # Kept on disk, and whatever the labels: the next command, or an edit of the sheet, needs no search.
    shifts = work.remember(["study shifts", digest(*drawn)], lambda: _shifts(drawn))

    def move(rows: slice) -> None:
        for own, shift in zip(columns[1:], shifts[1:], strict=True):
            values[rows, own] += shift[rows]

    fill_by_blocks(move, *values.shape)


def _shifts(drawn: list[Floats]) -> Floats:
    """Studies × genes × 1. The first study stays where it is."""
    variances = list(map(row_variances, drawn))
    order = _nearest_first(drawn, variances)
    shifts = np.zeros((len(drawn), len(drawn[0]), 1), np.float32)
    placed = [0]
    # An early study meets few of its kind, so each is placed once more, among all the others.
    for study in [*order[1:], *order[1:-1]]:
        others = [other for other in placed if other != study]
        shifts[study, :, 0] = _shift(_side_by_side(drawn, shifts, others), drawn[study], variances[study])
        placed = [*others, study]
    return shifts


def _side_by_side(drawn: list[Floats], shifts: Floats, studies: list[int]) -> Floats:
    """These studies as they are shifted so far, with no copy but the one."""
    ends = np.cumsum([drawn[study].shape[1] for study in studies])
    joined = np.empty((len(drawn[0]), ends[-1]), drawn[0].dtype)
    for study, part in zip(studies, np.hsplit(joined, ends[:-1]), strict=True):
        np.add(drawn[study], shifts[study], out=part)
    return joined


def _nearest_first(studies: list[Floats], variances: list[Floats]) -> list[int]:
    """The first study, then always the one nearest to those before: the likeliest to share a class."""
    genes = np.argsort(-np.sum(variances, axis=0), kind="stable")[:GENES]
    profiles = unit_profiles(np.hstack([study[genes] for study in studies]))
    starts = np.cumsum([0, *(study.shape[1] for study in studies[:-1])])
    nearness = np.maximum.reduceat(np.maximum.reduceat(profiles.T @ profiles, starts), starts, axis=1)
    order, waiting = [0], list(range(1, len(studies)))
    while waiting:
        order.append(waiting.pop(int(nearness[np.ix_(order, waiting)].max(axis=0).argmax())))
    return order


def _shift(placed: Floats, study: Floats, study_variances: Floats) -> Floats:
    """What to add to each gene of the study."""
    genes = np.argsort(-np.minimum(row_variances(placed), study_variances), kind="stable")[:GENES]
    fixed, moving = unit_profiles(placed[genes]), study[genes]
    placed_axes, study_axes = _structure(placed[genes]), _structure(moving)
    shift: Floats = np.zeros(len(study), np.float32)
    for _ in range(ROUNDS):
        pairs = _mutual_neighbours(fixed, unit_profiles(moving + shift[genes, None]))
        shift = _mean_like(placed, pairs.sum(axis=1), placed_axes) - _mean_like(
            study, pairs.sum(axis=0), study_axes
        )
    return shift


def _structure(values: Floats) -> Floats:
    """Samples × the principal components that stand above noise, by Gavish and Donoho's (2014) threshold."""
    centred = (values - values.mean(axis=1, keepdims=True)).astype(np.float64)
    variances, axes = np.linalg.eigh(centred.T @ centred)
    rank, longer = sorted((len(values), values.shape[1] - 1))
    noise = np.median(variances[-rank:]) * np.polyval([0.56, -0.95, 1.82, 1.43], rank / longer) ** 2
    return axes[:, variances > max(noise, 1e-6 * variances[-1])]


def _mean_like(values: Floats, pair_counts: Integers, axes: Floats) -> Floats:
    """The mean of the paired samples and all like them. Their own noise would become a mark of the study."""
    even = 1 / len(pair_counts)
    weights = even + axes @ ((pair_counts / pair_counts.sum() - even) @ axes)
    return values @ weights.astype(np.float32)


def _mutual_neighbours(first: Floats, second: Floats) -> Mask:
    """From two studies' unit profiles: a row for each sample of the first, a column for each of the second."""
    correlations = first.T @ second
    pairs = _among_nearest(correlations) & _among_nearest(correlations.T).T
    # Two classes that each study holds alone pair up too, for want of better. Such pairs are in the further
    # half, and less alike than the samples of a study are on average.
    usual = np.maximum.outer(first.mean(axis=1) @ first, second.mean(axis=1) @ second)
    return pairs & (correlations >= np.minimum(usual, np.median(correlations[pairs])))


def _among_nearest(correlations: Floats) -> Mask:
    count = min(NEIGHBOURS, -(-correlations.shape[1] // 2))
    return correlations >= np.partition(correlations, -count)[:, -count, None]
