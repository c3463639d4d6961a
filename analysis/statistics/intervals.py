"""95% intervals for a share and for an AUC, and the false discovery rate.

The tests hold Wilson's interval and the FDR to `scipy.stats`, whose import would add 0.4 s to most commands.
"""

from math import sqrt
from statistics import NormalDist

import numpy as np

from renalmap.analysis.arrays import Floats


def wilson_interval(correct: int, total: int, confidence: float = 0.95) -> tuple[float, float]:
    """The lower and upper bound. With nothing counted, anything from 0 to 1 is possible."""
    if total == 0:
        return 0.0, 1.0
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    centre = (correct + z**2 / 2) / (total + z**2)
    margin = z * sqrt(correct * (total - correct) / total + z**2 / 4) / (total + z**2)
    return 0.0 if correct == 0 else centre - margin, 1.0 if correct == total else centre + margin


def auc_interval(positives: Floats, negatives: Floats) -> tuple[float, float, float]:
    """The AUC, which falls under 0.5 for a rule that is backwards, and Newcombe's (2006) 95% score interval.

    DeLong's has no width at an AUC of 1, where small cohorts often are.
    """
    pairs = len(positives) * len(negatives)
    if not pairs:
        return np.nan, np.nan, np.nan
    ordered = np.sort(negatives)
    auc = sum(ordered.searchsorted(positives, side).sum() for side in ("left", "right")) / (2 * pairs)
    true = np.linspace(0, 1, 10_001)
    size = (len(positives) + len(negatives)) / 2
    variance = true * (1 - true) * (1 + (size - 1) * ((1 - true) / (2 - true) + true / (1 + true))) / pairs
    plausible = true[(auc - true) ** 2 <= NormalDist().inv_cdf(0.975) ** 2 * variance]
    return float(auc), float(plausible.min(initial=auc)), float(plausible.max(initial=auc))


def benjamini_hochberg(p: Floats) -> Floats:
    """P-values adjusted to control the false discovery rate."""
    falling = np.argsort(-p)
    adjusted = np.empty_like(p)
    adjusted[falling] = np.minimum.accumulate(p[falling] * len(p) / np.arange(len(p), 0, -1))
    return adjusted
