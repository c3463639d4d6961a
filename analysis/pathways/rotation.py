"""Whether a set's genes move between two groups, judged against how much the samples vary.

This is the rotation test of Wu et al. (Bioinformatics 2010, doi:10.1093/bioinformatics/btq401) with the mean
as its statistic and endless rotations, the limit that limma calls `fry`. Each sample gets one score for the
set, the sum of its standardised genes, and the scores get a t-test. However closely the genes move together,
their sum is one variable.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
import scipy

from renalmap.analysis.arrays import Floats, Integers
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.markers.design import tested_values
from renalmap.analysis.markers.moderated import fit_contrast, shrink, variance_prior
from renalmap.analysis.markers.settings import ContrastSettings
from renalmap.analysis.markers.table import remembered_contrast
from renalmap.analysis.work import Work

TRIMMED_DF_SHARE = 0.92  # what a variance is worth without its largest term; limma's figure
LEAST_VARIANCE = 1e-12  # so that rounding error in genes that never vary is no evidence
SAMPLES_AT_ONCE = 128


def sample_test(
    inputs: Inputs, settings: ContrastSettings, members: list[Integers], work: Work
) -> pd.DataFrame:
    """`t` (positive: higher in A) and a two-sided `p` for each set, allowing for what the contrast does."""
    contrast = remembered_contrast(replace(inputs, signature=None), settings, work)
    work.report("Testing every set")
    design, cohort = contrast.design, inputs.cohort
    matrix = design.matrix(study=contrast.settings.selection.correction == "auto")
    used = design.informative(matrix)
    values = tested_values(cohort.values, np.arange(len(cohort.genes)), design, contrast.settings)
    model = (values if used.all() else values.compress(used, axis=1), matrix[used], design.contrast(matrix))
    return rotation_test(*model, members, gene_spreads(*model, trend=contrast.settings.trend == "on"))


def rotation_test(
    values: Floats, design: Floats, contrast: Floats, members: list[Integers], spreads: Floats
) -> pd.DataFrame:
    """Genes count in units of their `spreads`."""
    genes, starts = np.concatenate(members), np.cumsum([0, *map(len, members)])
    summing = scipy.sparse.csr_array((1 / spreads[genes], genes, starts), shape=(len(members), len(values)))
    blocks = np.array_split(values, 1 + values.shape[1] // SAMPLES_AT_ONCE, axis=1)
    fit = fit_contrast(np.hstack([summing @ block for block in blocks]), design, contrast)
    t = fit.difference / np.sqrt(np.maximum(fit.variance, LEAST_VARIANCE) * fit.unit_variance)
    p = np.maximum(2 * scipy.special.stdtr(fit.df, -np.abs(t)), np.finfo(float).tiny)
    return pd.DataFrame({"t": t, "p": p})


def gene_spreads(values: Floats, design: Floats, contrast: Floats, *, trend: bool) -> Floats:
    """Moderated standard deviations that do not favour the contrast.

    Residual variances would give most weight to the genes that fit the groups by chance. So the contrast
    counts as one more residual, and the largest square of them all is left out. Which residual is largest
    depends on the order of the samples, so its expected size stands in for it.
    """
    fit = fit_contrast(values, design, contrast)
    effect = fit.difference**2 / fit.unit_variance
    largest = np.maximum(effect, fit.variance * _expected_largest_square(fit.df))
    trimmed = (fit.variance * fit.df + effect - largest) / (fit.df + 1 - _expected_largest_square(fit.df + 1))
    prior = variance_prior(fit.variance, fit.df, fit.mean if trend else None)
    return np.sqrt(np.maximum(shrink(trimmed, TRIMMED_DF_SHARE * fit.df, *prior), LEAST_VARIANCE))


def _expected_largest_square(draws: int) -> float:
    """Of so many standard normal values."""
    z = np.linspace(0, 9, 2000)
    return float(np.trapezoid(2 * z * (1 - scipy.special.erf(z / np.sqrt(2)) ** draws), z))
