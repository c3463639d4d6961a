"""Small cohorts with known answers."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from renalmap.analysis.cohort.model import Cohort

EXPECTED = Path(__file__).parents[1] / "expected"
BRIDGED = {("A", "x"): 20, ("C", "x"): 4, ("B", "y"): 20, ("C", "y"): 4}


def expected(name):
    return pd.read_csv(EXPECTED / name, sep="\t", index_col=0)


def simulate(cells, *, genes=300, markers=0, effect=3.0, study_effect=0.0, seed=0, **columns):
    """`cells` maps (label, study) to a sample count. The first genes are higher in A and in B by turns."""
    random = np.random.default_rng(seed)
    sheet = pd.DataFrame(
        [cell for cell, size in cells.items() for _ in range(size)], columns=["label", "study"]
    )
    sheet = sheet.assign(**columns).set_axis([f"s{number:03}" for number in range(len(sheet))])
    values = random.normal(8, 0.5, (genes, len(sheet)))
    values[0:markers:2] += effect * (sheet["label"] == "A").to_numpy()
    values[1:markers:2] += effect * (sheet["label"] == "B").to_numpy()
    study, studies = pd.factorize(sheet["study"])
    values += random.normal(0, study_effect, (genes, len(studies)))[:, study]
    expression = pd.DataFrame(values, [f"g{number:03}" for number in range(genes)], sheet.index)
    return Cohort.assemble("trial", expression, sheet)


def relabelled(cohort, labels):
    return replace(cohort, samples=cohort.samples.assign(label=labels))


def renamed(cohort, prefix="copy"):
    return replace(cohort, name=prefix, samples=cohort.samples.rename(index=lambda name: f"{prefix}-{name}"))


def swapped(cohort, a, b):
    return replace(relabelled(cohort, cohort.samples["label"].replace({a: b, b: a})), name="swapped")
