"""Small made-up cohorts with a known answer."""

import numpy as np
import pandas as pd

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.genes.table import gene_table


def three_classes(
    name="three", per_class=14, genes=300, sample_names=(), labels=("ccRCC", "chRCC", "normal")
):
    """Each class is raised in its own third of the genes."""
    generator = np.random.default_rng(0)
    classes = np.repeat(np.arange(3), per_class)
    values = generator.normal(8, 1, (genes, len(classes))) + 2.5 * (np.arange(genes)[:, None] % 3 == classes)
    names = [*sample_names, *(f"S{number:03}" for number in range(len(sample_names), len(classes)))]
    symbols = gene_table().query("arm != '' and entrez != ''").index[::25][:genes]
    samples = pd.DataFrame({"label": np.array(labels)[classes]}, names)
    return Cohort.assemble(name, pd.DataFrame(values, symbols, names), samples)
