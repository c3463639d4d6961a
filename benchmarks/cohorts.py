"""Cohorts of any size to time things on."""

import numpy as np
import pandas as pd

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.demo import simulate_demo
from renalmap.analysis.genes.table import gene_table

FACTORS = 20


def sized_cohort(samples: int, genes: int = 20_000, classes: tuple[str, ...] = ()) -> Cohort:
    """The demo's classes, studies and gene profiles, with fresh correlated noise. It is not marked simulated."""
    random = np.random.default_rng(samples)
    demo = simulate_demo()
    if classes:
        demo = demo.take(samples=np.isin(demo.labels, classes))
    sheet = demo.samples[["study", "label"]]
    means = (
        pd.DataFrame(demo.values.T, pd.MultiIndex.from_frame(sheet))
        .groupby(["study", "label"])
        .transform("mean")
    )
    like = np.arange(samples) * len(sheet) // samples
    values = means.to_numpy(np.float32).T[np.ix_(np.arange(genes) % len(demo.genes), like)]
    values += 0.5 * random.standard_normal(values.shape, np.float32)
    values += (
        0.1
        * random.standard_normal((genes, FACTORS), np.float32)
        @ random.standard_normal((FACTORS, samples), np.float32)
    )
    symbols = demo.genes.append(gene_table().index.difference(demo.genes))[:genes]
    names = pd.Index([f"S{number:04}" for number in range(samples)])
    return Cohort.assemble(
        f"n{samples}", pd.DataFrame(values, symbols, names, copy=False), sheet.iloc[like].set_axis(names)
    )
