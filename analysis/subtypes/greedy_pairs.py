"""Greedy pairs (Bø and Jonassen 2002): the best gene left, then the partner that helps it most."""

import numpy as np

from renalmap.analysis.arrays import Floats, Integers, Mask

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
