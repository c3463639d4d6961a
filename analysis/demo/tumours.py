"""A model of kidney samples: class profiles, the variation within a class, and what a laboratory adds."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats
from renalmap.analysis.genes.table import gene_table
from renalmap.analysis.pathways.gene_sets import bundled_sets
from renalmap.analysis.signature.cogs import published_table

# The share of each class in a sample, such as {"chRCC": 0.5, "RO": 0.5} for a hybrid tumour.
Blend = dict[str, float]

SEED = 2022
ARRAY_OFFSET = 5.0  # from log2 FPKM to the range of log2 array intensities
BACKGROUND = 1.0  # what an array reads for a silent gene
ARM_CHANGES = {
    "ccRCC": {"3p": -0.5, "5q": 0.25, "14q": -0.2},
    "pRCC": {"7p": 0.3, "7q": 0.35, "16p": 0.25, "16q": 0.25, "17p": 0.3, "17q": 0.35},
    "chRCC": {f"{number}{arm}": -0.45 for number in (1, 2, 6, 10, 13, 17, 21) for arm in "pq"},
}
# From chromophobe carcinoma, after the pathways that the 2022 paper found to differ.
ONCOCYTOMA_CHANGES = {
    "HALLMARK_OXIDATIVE_PHOSPHORYLATION": 0.6,
    "HALLMARK_FATTY_ACID_METABOLISM": 0.3,
    "HALLMARK_GLYCOLYSIS": -0.55,
    "HALLMARK_EPITHELIAL_MESENCHYMAL_TRANSITION": -0.65,
    "HALLMARK_IL6_JAK_STAT3_SIGNALING": -0.6,
    "HALLMARK_WNT_BETA_CATENIN_SIGNALING": -0.6,
    "HALLMARK_P53_PATHWAY": -0.4,
}
# Genes that rise and fall together from one sample to the next, and by how much.
PROGRAMMES = {
    "HALLMARK_ALLOGRAFT_REJECTION": 0.5,
    "HALLMARK_EPITHELIAL_MESENCHYMAL_TRANSITION": 0.5,
    "HALLMARK_E2F_TARGETS": 0.35,
    "HALLMARK_TNFA_SIGNALING_VIA_NFKB": 0.35,
    "HALLMARK_OXIDATIVE_PHOSPHORYLATION": 0.2,
}
DIFFUSE_FACTORS = 12


@dataclass(frozen=True, eq=False)
class TumourModel:
    profiles: pd.DataFrame  # genes × classes, log2
    loadings: Floats  # genes × factors
    noise: Floats  # each gene's standard deviation

    def draw_study(self, blends: list[Blend], rng: np.random.Generator) -> Floats:
        """Genes × samples, all measured in one laboratory."""
        gene_count, factor_count = self.loadings.shape
        shares = pd.DataFrame(blends, columns=self.profiles.columns, dtype=float).fillna(0).T
        normal_in_block = rng.beta(1.5, 20, len(blends))
        shares *= 1 - normal_in_block
        shares.loc["normal"] += normal_in_block

        biology = self.profiles.to_numpy() @ shares.to_numpy()
        biology += self.loadings @ rng.standard_normal((factor_count, len(blends)))
        spread = self.noise * np.exp(rng.normal(0, 0.1) + 0.15 * rng.standard_normal(gene_count))
        shift = rng.normal(np.full(gene_count, rng.normal(ARRAY_OFFSET, 0.4)), 0.7, gene_count)
        measured = biology + shift[:, None] + spread[:, None] * rng.standard_normal(biology.shape)
        return np.logaddexp2(measured, BACKGROUND)


@cache
def tumour_model() -> TumourModel:
    rng = np.random.default_rng(SEED)
    with (files("renalmap.analysis") / "data" / "demo_profiles.parquet").open("rb") as stored:
        profiles = pd.read_parquet(stored)
    arms = gene_table()["arm"].reindex(profiles.index)
    for name, changes in ARM_CHANGES.items():
        measured = (profiles[name] - profiles["normal"]).groupby(arms).transform("median")
        profiles[name] += arms.map(changes).fillna(0) - measured
    profiles["RO"] = _oncocytoma(profiles, arms, rng)

    # Genes that differ between classes also vary more within one.
    noise = (0.3 + 0.15 * profiles.std(axis=1).to_numpy()) * rng.lognormal(0, 0.25, len(profiles))
    return TumourModel(profiles, _loadings(profiles.index, noise, rng), noise)


def _oncocytoma(profiles: pd.DataFrame, arms: pd.Series, rng: np.random.Generator) -> pd.Series:
    """Chromophobe carcinoma without its chromosome losses, nearer to normal, with pathways of its own."""
    diploid = profiles["chRCC"] - arms.map(ARM_CHANGES["chRCC"]).fillna(0)
    profile = diploid + 0.12 * (profiles["normal"] - diploid) + rng.laplace(0, 0.17, len(profiles))
    for name, change in ONCOCYTOMA_CHANGES.items():
        profile += change * profiles.index.isin(bundled_sets("hallmark")[name])

    cogs = published_table()
    # Where the direction is disputed, take that of the chromosome losses.
    effect = np.log2(cogs["fold_change"]) * np.where(cogs["higher_in"] == "chRCC", -1, 1)
    profile[cogs.index] = profiles["chRCC"][cogs.index] + effect
    return profile


def _loadings(genes: pd.Index, noise: Floats, rng: np.random.Generator) -> Floats:
    hallmark = bundled_sets("hallmark")
    programmes = [
        genes.isin(hallmark[name]) * rng.normal(size, size / 2, len(genes))
        for name, size in PROGRAMMES.items()
    ]
    diffuse = [
        noise * rng.normal(0, 0.4 / np.sqrt(rank), len(genes)) for rank in range(1, DIFFUSE_FACTORS + 1)
    ]
    return np.column_stack([*programmes, *diffuse])
