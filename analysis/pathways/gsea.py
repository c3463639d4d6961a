"""Preranked gene set enrichment analysis (Subramanian et al., PNAS 2005), with fgsea's p-values."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats, Integers
from renalmap.analysis.pathways.random_sets import random_extremes
from renalmap.analysis.pathways.tail import SMALLEST_P, tail_probabilities
from renalmap.analysis.work import Work

DRAWS_PER_TASK = 500
FEW_ON_SIDE = 10  # random sets that score on a set's side: with fewer, their mean is no yardstick
FEW_AS_EXTREME = 20  # with fewer, splitting is more precise than counting
LEAST_WEIGHT = 1e-9  # so that a set of unchanged genes has a score too


@dataclass(frozen=True)
class Ranking:
    """Genes in order of their statistic, facing one way whichever group is named first.

    That makes swapping the groups mirror every figure exactly, those from random sets included.
    """

    order: Integers  # the gene at each position
    weights: Floats  # at each position
    sign: int  # -1 if the lowest statistic comes first

    @classmethod
    def of(cls, statistic: Floats, seed: int) -> Self:
        sign = -1 if statistic[np.argmax(np.abs(statistic))] < 0 else 1
        # Ties fall at random: in alphabetical order, a family of silent genes would look enriched.
        order = np.lexsort((np.random.default_rng(seed).random(len(statistic)), -sign * statistic))
        return cls(order, cls.weigh(statistic[order]), sign)

    @staticmethod
    def weigh(statistic: Floats) -> Floats:
        return np.abs(statistic, dtype=float) + LEAST_WEIGHT


def running_score(positions: Integers, weights: Floats) -> Floats:
    """Members × 2: the score just before and just after each member. `positions` ascend."""
    rises = weights[positions] / weights[positions].sum()
    after = rises.cumsum() - (positions - np.arange(len(positions))) / (len(weights) - len(positions))
    return np.column_stack([after - rises, after])


def count_enrichment(
    ranking: Ranking, members: list[Integers], permutations: int, seed: int, work: Work
) -> pd.DataFrame:
    """A row per set, with `p_genes` from counting random sets. `leading` is the size of the leading edge."""
    position_of = np.argsort(ranking.order)
    scored = [_score(np.sort(position_of[genes]), ranking.weights) for genes in members]
    table = pd.DataFrame(scored, columns=["size", "es", "leading"])

    sizes, size_rows = np.unique(table["size"], return_inverse=True)
    question = (ranking.weights, sizes, permutations, seed)
    null = work.remember(("GSEA null", *question), lambda: _null(*question, work), on_disk=False)
    counted = [_count(score, *null[:, row]) for score, row in zip(table["es"], size_rows, strict=True)]
    table[["nes", "on_side", "as_extreme"]] = counted

    table[["es", "nes"]] *= ranking.sign
    return table.assign(p_genes=(table["as_extreme"] + 1) / (table["on_side"] + 1))


def refine_enrichment(
    table: pd.DataFrame, ranking: Ranking, permutations: int, seed: int, work: Work
) -> pd.DataFrame:
    """Replace the p-values that too few random sets reached."""
    rare = (table["as_extreme"] < FEW_AS_EXTREME).to_numpy()
    sizes, scores, on_side = (table[column].to_numpy()[rare] for column in ("size", "es", "on_side"))
    question = (ranking.weights, sizes, scores * ranking.sign, seed)
    chances = work.remember(("GSEA tail", *question), lambda: tail_probabilities(*question, work))
    p = table["p_genes"].to_numpy(copy=True)
    p[rare] = np.clip(chances * (permutations + 1) / (on_side + 1), SMALLEST_P, 1)
    return table.assign(p_genes=p)


def _score(positions: Integers, weights: Floats) -> tuple[int, float, int]:
    before, after = running_score(positions, weights).T
    if after.max() > -before.min():
        return len(positions), after.max(), int(after.argmax()) + 1
    return len(positions), before.min(), len(positions) - int(before.argmin())


def _null(weights: Floats, sizes: Integers, permutations: int, seed: int, work: Work) -> Floats:
    starts = range(0, permutations, DRAWS_PER_TASK)
    tasks = [(seed, start, min(DRAWS_PER_TASK, permutations - start)) for start in starts]
    return np.concatenate(work.map("Scoring random sets", _draw, (weights, sizes), tasks), axis=2)


def _draw(shared: tuple[Floats, Integers], task: tuple[int, int, int]) -> Floats:
    seed, start, draws = task
    return random_extremes(*shared, draws, np.random.default_rng([seed, start]))


def _count(score: float, peaks: Floats, troughs: Floats) -> tuple[float, int, int]:
    near, far = (peaks, troughs) if score > 0 else (troughs, peaks)
    on_side = near[near > far]
    # In a lopsided ranking hardly any random set scores on one side. Those that come nearest stand in.
    typical = on_side if len(on_side) >= FEW_ON_SIDE else near[np.argsort(far - near)[:FEW_ON_SIDE]]
    return score / typical.mean(), len(on_side), int(np.sum(on_side >= abs(score)))
