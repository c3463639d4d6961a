"""Cohorts of any size and design."""

import numpy as np
import pandas as pd

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.inputs import Inputs


def grouped(sizes, genes=600, effect=1.0, seed=0):
    """Genes × samples, and each sample's group. With no effect it is Gaussian noise."""
    random = np.random.default_rng(seed)
    groups = np.repeat(np.arange(len(sizes)), sizes)
    centres = effect * random.standard_normal((genes, len(sizes)))
    values = 8 + centres[:, groups] + random.standard_normal((genes, len(groups)))
    return values.astype(np.float32), np.array([f"class {group}" for group in groups], object)


def inputs_of(values, labels="", studies=""):
    names = [f"S{number:04}" for number in range(values.shape[1])]
    genes = [f"G{number:05}" for number in range(len(values))]
    samples = pd.DataFrame({"label": labels, "study": studies}, names)
    return Inputs(Cohort.assemble("simulated", pd.DataFrame(values, genes, names), samples))
