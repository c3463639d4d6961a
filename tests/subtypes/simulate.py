"""Small cohorts with known class markers and study effects."""

import numpy as np
import pandas as pd

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.subtypes.run import run_subtypes
from renalmap.analysis.subtypes.settings import SubtypesSettings
from renalmap.analysis.work import Work

FOUR = {"ccRCC": 8, "pRCC": 6, "chRCC": 5, "RO": 5}
MARKERS = 30
# The first genes mark each class in turn, then the two branches of the paper's tree.
BLOCKS = [["ccRCC"], ["pRCC"], ["chRCC"], ["RO"], ["normal"], ["ccRCC", "pRCC"], ["chRCC", "RO"]]


def simulate(design, *, name="training", genes=400, effect=3.0, seed=0):
    """`design` is {study: {class: samples}}. Every cohort has the same biology, whatever its seed."""
    rows = [
        (study, label)
        for study, sizes in design.items()
        for label, size in sizes.items()
        for _ in range(size)
    ]
    sheet = pd.DataFrame(rows, [f"{name}-{number:04}" for number in range(len(rows))], ["study", "label"])
    random = np.random.default_rng(seed)
    values = np.random.default_rng(99).normal(8, 1.5, (genes, 1)) + random.normal(0, 0.7, (genes, len(rows)))
    for block, classes in enumerate(BLOCKS):
        values[block * MARKERS : (block + 1) * MARKERS, sheet["label"].isin(classes)] += effect
    for study in design:
        values[:, sheet["study"] == study] += random.normal(0, 0.5, (genes, 1))
    return Cohort.assemble(
        name, pd.DataFrame(values, [f"G{gene:05}" for gene in range(genes)], sheet.index), sheet
    )


def run(cohort, *external, signature=None, work=None, **settings):
    inputs = Inputs(cohort, signature, external)
    return run_subtypes(inputs, SubtypesSettings(**{"folds": 3, **settings}), work or Work())


def says(result, words):
    return any(words in caveat for caveat in result.caveats)
