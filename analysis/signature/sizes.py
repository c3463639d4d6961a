"""How well DBU parts the two groups on signatures of each size, as in the 2022 paper's Figure S3.

The paper scored the samples that chose the genes, on which even noise parts. Here each half of the samples
chooses genes for the other to be scored on.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats, Integers, Texts
from renalmap.analysis.consensus.clustering import candidate_neighbours, choose, iterate, plan_for, sweep
from renalmap.analysis.consensus.settings import DbuSettings
from renalmap.analysis.consensus.voting import reach_consensus
from renalmap.analysis.embedding.features import mappable_genes
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.markers.design import NEITHER
from renalmap.analysis.markers.table import remembered_contrast
from renalmap.analysis.selection.prepare import prepare
from renalmap.analysis.signature.funnel import remembered_folds
from renalmap.analysis.signature.selection import run_signature
from renalmap.analysis.signature.settings import SizeSettings
from renalmap.analysis.statistics.intervals import wilson_interval
from renalmap.analysis.work import Work

SIZES = (2, 5, 10, 20, 30, 60)
MOST_ITERATIONS, SHUFFLES = 20, 100
STAGE = "Scoring each size by DBU"


@dataclass(frozen=True)
class SizesResult:
    curve: pd.DataFrame  # by size: pure, n, purity, low, high, shuffled_purity
    groups: tuple[str, str]
    iterations: int
    size: int  # of the signature that was chosen


def run_sizes(inputs: Inputs, settings: SizeSettings, work: Work) -> SizesResult | str:
    """Text says why there is no score."""
    chosen = run_signature(inputs, settings.funnel, work)
    if chosen.held_out.unmeasured:
        return f"DBU cannot score the sizes. {chosen.held_out.unmeasured}"
    contrast = remembered_contrast(inputs, settings.funnel.contrast, work)
    names = inputs.cohort.samples.index[contrast.design.columns]
    mapped, counted = names[contrast.design.sides != NEITHER], chosen.held_out.counted
    halves = [
        (genes, counted[counted.index.isin(names[test])])
        for candidates, test in remembered_folds(inputs, contrast, 2, work)
        if len(genes := candidates.passing(chosen.settings).index) >= SIZES[0]
    ]
    if not sum(len(scored) for _, scored in halves):
        return "DBU cannot score the sizes: in half of the samples, too few genes pass. Lower a threshold."
    cohort, dbu = prepare(inputs, settings.dbu.umap.selection, work).cohort, _short(settings.dbu, len(mapped))
    largest, rows = max(len(genes) for genes, _ in halves), {}
    for size in sorted({min(size, largest) for size in (*SIZES, max(len(chosen.table), SIZES[0]))}):
        pure = np.zeros(1 + SHUFFLES, int)
        for genes, scored in halves:
            calls = _groups(cohort.values_of(genes[:size], mapped), dbu, work)
            pure += _pure(calls[mapped.get_indexer(scored.index)], _shuffles(scored, dbu.seed))
        n = sum(len(scored) for _, scored in halves)
        rows[size] = pure[0], n, pure[0] / n, *wilson_interval(pure[0], n), pure[1:].mean() / n
    columns = ["pure", "n", "purity", "low", "high", "shuffled_purity"]
    curve = pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="size"), columns)
    return SizesResult(curve, chosen.groups, dbu.iterations, len(chosen.table))


def _short(settings: DbuSettings, sample_count: int) -> DbuSettings:
    """With one neighbour count, so that a radius is chosen from the maps that vote and no pilot is needed."""
    if settings.umap.n_neighbors == "auto":
        settings = settings.changed(n_neighbors=candidate_neighbours(sample_count)[-1])
    return settings.changed(iterations=min(settings.iterations, MOST_ITERATIONS))


def _groups(values: Floats, settings: DbuSettings, work: Work) -> Integers:
    """Each sample's DBU group, or -1. Most moves of a slider leave most sizes' genes as they were."""

    def vote() -> Integers:
        plan = plan_for(values, mappable_genes(values), settings)
        clusters = iterate(plan, settings.iterations, STAGE, work).clusters
        radius = choose(sweep(plan, clusters, settings.vote_threshold, work))
        return reach_consensus(clusters[0, radius], settings.min_points, settings.vote_threshold).calls

    return work.remember(("short DBU", values, settings), vote, on_disk=False)


def _shuffles(samples: pd.DataFrame, seed: int) -> Texts:
    """The labels, and then rows of them shuffled within each study, so that a study's own share counts as chance."""
    random, rows = np.random.default_rng(seed), np.tile(samples["label"].to_numpy(str), (1 + SHUFFLES, 1))
    for members in samples.groupby("study").indices.values():
        rows[1:, members] = random.permuted(rows[1:, members], axis=1)
    return rows


def _pure(calls: Integers, labels: Texts) -> Integers:
    """For each row of two labels, the samples in a group whose commoner label is their own."""
    members = (calls[:, None] == np.unique(calls[calls >= 0])).astype(int)
    first = (labels == labels[:1, :1]) @ members
    return np.maximum(first, members.sum(axis=0) - first).sum(axis=1)
