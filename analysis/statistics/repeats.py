"""Count each specimen once."""

from collections import Counter

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Integers, Mask, Texts
from renalmap.analysis.wording import count


def counted_for(labels: Texts, studies: Texts, specimens: Integers) -> Integers:
    """For each sample, the position of the one that counts for its specimen and class, which may be its own.

    That is the one in the study with fewest of the class, where it adds most.
    """
    cells = Counter(zip(labels, studies, strict=True))
    table = pd.DataFrame({"specimen": specimens, "label": labels})
    counted = np.arange(len(table))
    for _, repeats in table[table.duplicated(keep=False)].groupby(["specimen", "label"]):
        kept, *others = sorted(repeats.index, key=lambda row: cells[labels[row], studies[row]])
        counted[others] = kept
        cells.subtract((labels[row], studies[row]) for row in others)
    return counted


def without_repeats(keep: Mask, labels: Texts, studies: Texts, specimens: Integers) -> tuple[Mask, list[str]]:
    """`keep`, which takes or leaves whole classes, less the repeats; and a sentence if there were any."""
    repeats = keep & (counted_for(labels, studies, specimens) != np.arange(len(keep)))
    left_out = count(int(repeats.sum()), "sample that repeats", "samples that repeat")
    sentence = f"Left out {left_out} a specimen or patient, so that each counts once."
    return keep & ~repeats, [sentence] if repeats.any() else []
