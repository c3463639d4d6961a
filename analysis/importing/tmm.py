"""Counts to log2 counts per million, with TMM (Robinson and Oshlack 2010). Both agree with edgeR."""

from collections.abc import Callable
from functools import partial

import numpy as np

from renalmap.analysis.arrays import Floats, Mask
from renalmap.analysis.work import threaded_map

RATIO_TRIM = 0.3
ABUNDANCE_TRIM = 0.05
PRIOR_COUNT = 2
SAMPLES_AT_ONCE = 16


def log_cpm(counts: Floats) -> Floats:
    """A new float32 matrix from genes × samples counts, which must be finite and not negative."""
    sizes = _library_sizes(counts) * tmm_factors(counts)
    priors = PRIOR_COUNT * sizes / sizes.mean()
    values = np.add(counts, priors, dtype=np.float32)
    values *= (1e6 / (sizes + 2 * priors)).astype(np.float32)
    return np.log2(values, out=values)


def tmm_factors(counts: Floats) -> Floats:
    """What each library size is multiplied by. The factors' product is one."""
    sizes = _library_sizes(counts)
    if len(sizes) == 1 or not counts.any():
        return np.ones(len(sizes))
    reference = _typical_sample(counts, sizes)
    seen = counts[:, reference] > 0
    baseline = counts[seen, reference].astype(np.float64)
    baseline_share = baseline / sizes[reference]
    shift = partial(_trimmed_log_ratio, baseline, baseline_share, np.log2(baseline_share), sizes[reference])
    shifts = _for_each_sample(shift, counts, seen, sizes)
    return 2 ** (shifts - shifts.mean())


def _library_sizes(counts: Floats) -> Floats:
    totals = counts.sum(axis=0, dtype=np.float64)
    return np.where(totals > 0, totals, 1.0)


def _for_each_sample(
    measure: Callable[[Floats, float], float], counts: Floats, genes: Mask, sizes: Floats
) -> Floats:
    """A few samples are copied at a time: one by one is slow, and all at once doubles the memory."""

    def measure_some(start: int) -> list[float]:
        some = slice(start, start + SAMPLES_AT_ONCE)
        samples = np.ascontiguousarray(counts[:, some].compress(genes, axis=0).T, np.float64)
        return list(map(measure, samples, sizes[some]))

    return np.concatenate(list(threaded_map(measure_some, range(0, len(sizes), SAMPLES_AT_ONCE))))


def _typical_sample(counts: Floats, sizes: Floats) -> int:
    """The sample whose upper quartile is nearest the mean one; in sparse data, the best covered."""
    expressed = counts.max(axis=1) > 0
    quartiles = _for_each_sample(
        lambda sample, size: _upper_quartile(sample) / size, counts, expressed, sizes
    )
    if np.median(quartiles) == 0:
        return int(
            _for_each_sample(lambda sample, _: np.sqrt(sample).sum(), counts, expressed, sizes).argmax()
        )
    return int(np.abs(quartiles - quartiles.mean()).argmin())


def _upper_quartile(sample: Floats) -> float:
    """Several times faster than np.quantile, whose partition at two places is not vectorised."""
    below, remainder = divmod(3 * (len(sample) - 1), 4)
    sample.partition(below)
    if remainder == 0:
        return sample[below]
    return sample[below] + remainder / 4 * (sample[below + 1 :].min() - sample[below])


def _trimmed_log_ratio(
    baseline: Floats,
    baseline_share: Floats,
    baseline_log: Floats,
    baseline_size: float,
    sample: Floats,
    size: float,
) -> float:
    seen = np.flatnonzero(sample > 0)
    if not len(seen):
        return 0.0
    share = sample[seen] / size
    ratios = np.log2(share / baseline_share[seen])
    abundances = np.log2(share) + baseline_log[seen]
    kept = np.flatnonzero(_middle(ratios, RATIO_TRIM) & _middle(abundances, ABUNDANCE_TRIM))
    variances = 1 / sample[seen[kept]] + 1 / baseline[seen[kept]] - (1 / size + 1 / baseline_size)
    if not len(kept) or variances.min() <= 0:
        return 0.0
    return float(np.average(ratios[kept], weights=1 / variances))


def _middle(scores: Floats, trim: float) -> Mask:
    """Leave out a share at each end. Tied scores stay or go together, by their mean rank."""
    ordered = np.sort(scores)
    first = int(len(scores) * trim)
    last = len(scores) - 1 - first
    edges = ordered[[first, last]]
    ranks = (ordered.searchsorted(edges, "left") + ordered.searchsorted(edges, "right") - 1) / 2
    above = scores >= edges[0] if ranks[0] >= first else scores > edges[0]
    return above & (scores <= edges[1] if ranks[1] <= last else scores < edges[1])
