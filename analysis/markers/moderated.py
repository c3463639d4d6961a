"""The moderated t-test of Smyth (2004), with the mean-variance trend of Law et al. (2014)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from renalmap.analysis.arrays import Floats, fill_by_blocks
from renalmap.analysis.statistics.intervals import benjamini_hochberg
from renalmap.analysis.statistics.linear import RANK_TOLERANCE

VARIANCE_FLOOR = 1e-5  # of the median, so that a constant gene has a logarithm


@dataclass(frozen=True)
class Fit:
    """One contrast of a linear model, for each row of a matrix."""

    mean: Floats
    difference: Floats
    variance: Floats  # of the residuals
    df: int  # of the residuals
    unit_variance: float  # of a difference, were the residual variance 1


def moderated_t(values: Floats, design: Floats, contrast: Floats, *, trend: bool) -> pd.DataFrame:
    """`log_fc`, `t`, `p`, `p_adj` and `mean` for each row of a genes × samples matrix.

    The design spans a constant and may have redundant columns. The contrast is an estimable difference.
    """
    fit = fit_contrast(values, design, contrast)
    prior, prior_df = variance_prior(fit.variance, fit.df, fit.mean if trend else None)
    error = np.sqrt(shrink(fit.variance, fit.df, prior, prior_df) * fit.unit_variance)
    t = np.divide(fit.difference, error, out=np.zeros_like(error), where=error > 0)
    p = 2 * scipy.special.stdtr(min(fit.df + prior_df, fit.df * len(values)), -np.abs(t))
    p = np.maximum(p, np.finfo(float).tiny)
    return pd.DataFrame(
        {"log_fc": fit.difference, "t": t, "p": p, "p_adj": benjamini_hochberg(p), "mean": fit.mean}
    )


def column_basis(matrix: Floats) -> Floats:
    """Orthonormal columns that span the same space."""
    vectors, strengths, _ = np.linalg.svd(matrix, full_matrices=False)
    return vectors[:, strengths > RANK_TOLERANCE * strengths[0]]


def contrast_weights(design: Floats, contrast: Floats) -> Floats:
    """What each sample counts for in the least-squares estimate."""
    return contrast @ np.linalg.pinv(design, rtol=RANK_TOLERANCE)


def fit_contrast(values: Floats, design: Floats, contrast: Floats) -> Fit:
    basis, weights = column_basis(design), contrast_weights(design, contrast)
    mean, difference, residual_squares = np.empty((3, len(values)))

    def fit(rows: slice) -> None:
        block = values[rows].astype(float)
        mean[rows] = block.mean(axis=1)
        block -= mean[rows, None]
        difference[rows] = block @ weights
        fitted = block @ basis
        residual_squares[rows] = np.vecdot(block, block) - np.vecdot(fitted, fitted)

    fill_by_blocks(fit, *values.shape)
    df = len(design) - basis.shape[1]
    return Fit(mean, difference, np.maximum(residual_squares, 0) / df, df, float(weights @ weights))


def shrink(variance: Floats, df: float, prior: Floats, prior_df: float) -> Floats:
    return prior + (variance - prior) * df / (df + prior_df)


def variance_prior(variance: Floats, df: int, mean: Floats | None) -> tuple[Floats, float]:
    """The scale and degrees of freedom of the F distribution whose log moments match the variances'."""
    if len(variance) == 1:
        return variance, 0
    floored = np.maximum(variance, VARIANCE_FLOOR * (np.median(variance) or 1))
    logs = np.log(floored) - scipy.special.digamma(df / 2) + np.log(df / 2)
    basis = column_basis(np.ones((len(logs), 1)) if mean is None else _natural_spline(mean))
    expected = basis @ (logs @ basis)
    excess = np.sum((logs - expected) ** 2) / (len(logs) - basis.shape[1]) - scipy.special.polygamma(
        1, df / 2
    )
    if excess <= 0:
        return (floored.mean(keepdims=True) if basis.shape[1] == 1 else np.exp(expected)), np.inf
    half_df = _inverse_trigamma(excess)
    return np.exp(expected + scipy.special.digamma(half_df) - np.log(half_df)), 2 * half_df


def _natural_spline(x: Floats) -> Floats:
    """Natural cubic splines with knots at quantiles: four terms, or fewer when there are few genes."""
    terms = 1 + sum(len(x) >= enough for enough in (3, 6, 30))
    knots = np.unique(np.quantile(x, np.linspace(0, 1, min(terms, len(np.unique(x))))))
    if len(knots) < 2:
        return np.ones((len(x), 1))
    beyond = np.maximum(x[:, None] - knots[:-1], 0)
    cubics = beyond * beyond * beyond / (knots[-1] - knots[:-1])
    return np.column_stack([np.ones_like(x), x, cubics[:, :-1] - cubics[:, -1:]])


def _inverse_trigamma(target: float) -> float:
    """Newton's method on 1 / trigamma, which is nearly a straight line."""
    x = 0.5 + 1 / target
    for _ in range(50):
        trigamma = scipy.special.polygamma(1, x)
        step = trigamma * (1 - trigamma / target) / scipy.special.polygamma(2, x)
        x += step
        if abs(step) < 1e-10 * x:
            break
    return float(x)
