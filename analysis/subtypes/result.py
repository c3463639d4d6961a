"""What the subtype analysis gives back."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats, Integers
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.cohort.projection import mds
from renalmap.analysis.genes.signature import Signature
from renalmap.analysis.markers.clustering import cluster_samples
from renalmap.analysis.statistics.gathering import submatrix
from renalmap.analysis.subtypes.classifier import even_draw
from renalmap.analysis.subtypes.screening import GenesLeft, varying_share
from renalmap.analysis.subtypes.settings import SubtypesSettings
from renalmap.analysis.subtypes.tree import Split

CIRCULAR = "circular"

MOST_LEAVES = 500


@dataclass(frozen=True, eq=False)
class NodeSummary:
    """A node of the tree fitted on all samples. Its accuracy comes from other trees, fitted without some."""

    split: Split
    studies: tuple[str, ...]  # that hold both sides; with none, the node is confounded with study
    steps: dict[str, GenesLeft]
    integrative_counts: Integers
    genes: pd.DataFrame  # gene, pair, higher_in, log_fc, t, p, pfp, integrative_correlation
    samples: pd.DataFrame  # those of the node's classes: study and label
    values: Floats  # genes × samples, on the training scale


@dataclass(frozen=True, eq=False)
class StudyClustering:
    study: str
    gene_count: int
    samples: pd.DataFrame
    linkage: Floats


@dataclass(frozen=True, eq=False)
class SubtypesResult:
    cohort: str
    samples: pd.DataFrame  # indexed by sample: study and label
    gene_count: int
    mds: pd.DataFrame  # indexed by sample: study, label, x, y
    clusterings: tuple[StudyClustering, ...]
    nodes: tuple[NodeSummary, ...]  # parents before their children
    calls: pd.DataFrame  # every held-out call: a row per scheme, sample, predictor and signature size
    node_accuracy: pd.DataFrame  # scheme, predictor, genes, node, n, correct
    external: pd.DataFrame  # a row per external cohort, predictor and signature size
    doubts: dict[str, str]  # by scheme, CIRCULAR if the labels of its samples chose the gene set
    origin: Signature  # what the nodes' signatures have in common
    settings: SubtypesSettings
    caveats: tuple[str, ...]

    def signature(self, node: NodeSummary) -> Signature:
        """A gene has a direction only where its side is one class."""
        directed = node.genes[node.genes["higher_in"].isin(node.split.classes)]
        chosen = {
            "genes": tuple(node.genes["gene"]),
            "higher_in": dict(zip(directed["gene"], directed["higher_in"], strict=True)),
            "source": f"Subtype tree of {self.cohort}: {node.split.name}",
        }
        return self.origin.model_copy(update=chosen)


def scale_samples(cohort: Cohort) -> pd.DataFrame:
    points = mds(cohort.values).points
    return cohort.samples[["study", "label"]].assign(x=points[:, 0], y=points[:, 1])


def cluster_studies(cohort: Cohort, settings: SubtypesSettings) -> Iterator[StudyClustering]:
    """Each study by itself, on the genes that vary in it, or on all if hardly any do."""
    for study in cohort.studies:
        members = np.flatnonzero(cohort.sample_studies == study)
        drawn = even_draw(cohort.labels[members], cohort.sample_studies[members], MOST_LEAVES, settings.seed)
        if len(drawn) < 2:
            continue
        genes, leaves = np.arange(len(cohort.genes)), members[drawn]
        varies = varying_share(cohort.values, genes, leaves, settings.filter_fold) >= settings.filter_share
        genes = genes[varies] if varies.sum() >= min(settings.sizes) else genes
        linkage = cluster_samples(submatrix(cohort.values, genes, leaves))
        yield StudyClustering(study, len(genes), cohort.samples.iloc[leaves][["study", "label"]], linkage)
