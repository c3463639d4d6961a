"""The ROC analysis of every gene at once: each group is sorted, then one pass merges the two."""

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats, Integers, fill_by_blocks
from renalmap.analysis.compiling import njit
from renalmap.analysis.statistics.gathering import submatrix
from renalmap.analysis.statistics.intervals import auc_interval

PERCENTILES = (10, 25, 50, 75, 90)
AT_A_CUT = ("cutpoint", "sensitivity", "specificity", "accuracy")
COLUMNS = (
    *("sign", "auc", "auc_low", "auc_high", *AT_A_CUT, "margin"),
    *(f"{name}_p{percentile}" for percentile in PERCENTILES for name in (*AT_A_CUT, "log_fc")),
)
Z_95 = 1.959963984540054


def roc_table(values: Floats, in_a: Integers, in_b: Integers) -> pd.DataFrame:
    """A row for each row of a genes × samples matrix, with group A as the positives.

    `sign` is 1 where A tends to be higher, -1 where B does, and 0 where no cut tells them apart at all.
    `margin` is the higher group's 10th percentile less the lower group's 90th: negative where they overlap.
    Columns ending in `_p25` cut at that percentile of both groups together, but `log_fc_p25` is A's 25th
    percentile less B's.
    """
    table = np.empty((len(values), len(COLUMNS)))
    fractions = np.array(PERCENTILES) / 100
    genes = np.arange(len(values))

    def score(rows: slice) -> None:
        a, b = (submatrix(values, genes[rows], side).astype(np.float32, copy=False) for side in (in_a, in_b))
        a.sort()
        b.sort()
        _score_genes(a, b, fractions, table[rows])

    fill_by_blocks(score, *values.shape)
    # DeLong's interval has no width when the groups do not overlap, however few they are.
    apart = table[:, COLUMNS.index("auc")] == 1
    table[apart, COLUMNS.index("auc_low")] = auc_interval(np.ones(len(in_a)), np.zeros(len(in_b)))[1]
    return pd.DataFrame(table, columns=list(COLUMNS), copy=False)


def roc_curve(a: Floats, b: Floats, sign: int) -> pd.DataFrame:
    """One gene's sensitivity and specificity at each cut between its values, strictest cut first."""
    facing = -1 if sign < 0 else 1
    a, b = np.sort(facing * a.astype(float)), np.sort(facing * b.astype(float))
    distinct = np.union1d(a, b)[::-1]
    cuts = np.concatenate([[np.inf], (distinct[1:] + distinct[:-1]) / 2, [-np.inf]])
    return pd.DataFrame(
        {
            "cutpoint": facing * cuts,
            "sensitivity": 1 - np.searchsorted(a, cuts) / len(a),
            "specificity": np.searchsorted(b, cuts) / len(b),
        }
    )


@njit(nogil=True, cache=True, error_model="numpy")
def _score_genes(sorted_a: Floats, sorted_b: Floats, fractions: Floats, table: Floats) -> None:
    size_a, size_b = sorted_a.shape[1], sorted_b.shape[1]
    distinct = np.empty(size_a + size_b + 1)
    below_a = np.zeros(size_a + size_b + 1, np.int64)
    below_b = np.zeros(size_a + size_b + 1, np.int64)
    for gene in range(len(table)):
        a, b, row = sorted_a[gene], sorted_b[gene], table[gene]
        steps = _merge(a, b, distinct, below_a, below_b)
        lead, error = _delong(below_a, below_b, steps)
        sign, best = _best_cut(distinct, below_a, below_b, steps, lead)
        auc = 0.5 + abs(lead) / (4 * size_a * size_b)
        row[0], row[1], row[2], row[3] = sign, auc, max(auc - Z_95 * error, 0), min(auc + Z_95 * error, 1)
        _describe_cut(distinct, below_a, below_b, steps, best, sign, row, 4)
        higher, lower = (a, b) if sign > 0 else (b, a)
        row[8] = _quantile(higher, 0.1) - _quantile(lower, 0.9)
        step = 0
        for place in range(len(fractions)):
            while below_a[step] + below_b[step] < fractions[place] * (size_a + size_b) - 1e-9:
                step += 1
            _describe_cut(distinct, below_a, below_b, steps, step, sign, row, 9 + 5 * place)
            row[13 + 5 * place] = _quantile(a, fractions[place]) - _quantile(b, fractions[place])


@njit(nogil=True, cache=True)
def _merge(a: Floats, b: Floats, distinct: Floats, below_a: Integers, below_b: Integers) -> int:
    """Fill entry k, from 1, with the kth distinct value and how many of each group are at or below it."""
    # Unsigned indices spare Numba's test for negative ones, and added comparisons a branch like a coin toss.
    i = j = steps = np.uint64(0)
    size_a, size_b, last = np.uint64(len(a)), np.uint64(len(b)), np.float32(-np.inf)
    for _ in range(len(a) + len(b)):
        next_a = a[i] if i < size_a else np.float32(np.inf)
        next_b = b[j] if j < size_b else np.float32(np.inf)
        value = min(next_a, next_b)
        i += np.uint64(next_a <= next_b)
        j += np.uint64(next_b < next_a)
        steps += np.uint64(value != last)
        distinct[steps], below_a[steps], below_b[steps], last = value, i, j, value
    return np.int64(steps).item()


@njit(nogil=True, cache=True, error_model="numpy")
def _delong(below_a: Integers, below_b: Integers, steps: int) -> tuple[int, float]:
    """Twice the pairs that A wins less those that B wins, and the standard error of the AUC.

    The sums are whole numbers, so that swapping the groups changes nothing but the sign.
    """
    wins_a = wins_b = squares_a = squares_b = 0
    for step in range(steps):
        tied_a, tied_b = below_a[step + 1] - below_a[step], below_b[step + 1] - below_b[step]
        beats_b, beats_a = below_b[step + 1] + below_b[step], below_a[step + 1] + below_a[step]
        wins_a += tied_a * beats_b
        wins_b += tied_b * beats_a
        squares_a += tied_a * beats_b * beats_b
        squares_b += tied_b * beats_a * beats_a
    size_a, size_b = below_a[steps], below_b[steps]
    spread_a = (squares_a * size_a - wins_a * wins_a) / (size_a - 1)
    spread_b = (squares_b * size_b - wins_b * wins_b) / (size_b - 1)
    return wins_a - wins_b, np.sqrt(spread_a + spread_b) / (2 * size_a * size_b)


@njit(nogil=True, cache=True)
def _best_cut(
    distinct: Floats, below_a: Integers, below_b: Integers, steps: int, lead: int
) -> tuple[int, int]:
    """The direction and the step after which sensitivity + specificity peaks; of equals, the widest gap."""
    size_a, size_b = below_a[steps], below_b[steps]
    highest = lowest = 0
    for step in range(steps):
        gain = below_b[step] * size_a - below_a[step] * size_b
        highest, lowest = max(highest, gain), min(lowest, gain)
    peak = highest if lead > 0 else -lowest if lead < 0 else max(highest, -lowest)
    best, sign, widest = steps, 0, 0.0
    for step in range(1, steps if peak else 0):
        gain = below_b[step] * size_a - below_a[step] * size_b
        if abs(gain) == peak and gain * lead >= 0 and distinct[step + 1] - distinct[step] > widest:
            best, sign, widest = step, np.sign(gain), distinct[step + 1] - distinct[step]
    return sign, best


@njit(nogil=True, cache=True, error_model="numpy")
def _describe_cut(
    distinct: Floats,
    below_a: Integers,
    below_b: Integers,
    steps: int,
    step: int,
    sign: int,
    row: Floats,
    at: int,
) -> None:
    size_a, size_b = below_a[steps], below_b[steps]
    right_a = size_a / 2 + sign * (size_a / 2 - below_a[step])
    right_b = size_b / 2 - sign * (size_b / 2 - below_b[step])
    row[at] = (distinct[step] + distinct[min(step + 1, steps)]) / 2
    row[at + 1], row[at + 2] = right_a / size_a, right_b / size_b
    row[at + 3] = (right_a + right_b) / (size_a + size_b)


@njit(nogil=True, cache=True)
def _quantile(ordered: Floats, fraction: float) -> float:
    place = fraction * (len(ordered) - 1)
    low = int(place)
    return ordered[low] + (place - low) * (np.float64(ordered[low + 1]) - ordered[low])
