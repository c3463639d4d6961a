"""The paper's grid search: a scored layout for each gene count, n_neighbors, min_dist and metric."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats, Texts
from renalmap.analysis.embedding.engines import GeneSampler, embed_first_draw, resolve_engine
from renalmap.analysis.embedding.features import Features, features_of, orient
from renalmap.analysis.embedding.neighbours import METRIC_CODES
from renalmap.analysis.embedding.scores import class_scores, trustworthiness
from renalmap.analysis.embedding.settings import GridSettings
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.wording import count
from renalmap.analysis.work import Work

GENE_COUNTS = (25, 250, 1000, 5000, 10_000)
NEIGHBOUR_COUNTS = (5, 10, 20, 50)
MIN_DISTS = (0.01, 0.1, 0.2, 0.5, 0.99)
METRICS = tuple(METRIC_CODES)
AXES = {"gene_count": GENE_COUNTS, "n_neighbors": NEIGHBOUR_COUNTS, "min_dist": MIN_DISTS, "metric": METRICS}
SCORES = ["separation", "silhouette", "trustworthiness"]


@dataclass(frozen=True)
class GridResult:
    cells: pd.DataFrame  # the AXES, the SCORES and `available`
    layouts: Floats  # cells × samples × 2; NaN where a cell is unavailable
    samples: pd.DataFrame  # indexed by sample: study, label
    settings: GridSettings
    caveats: tuple[str, ...]


def run_grid(inputs: Inputs, settings: GridSettings, work: Work) -> GridResult:
    features = features_of(inputs, settings.selection, work)
    n, gene_total = len(features.samples), len(features.genes)
    cells = pd.DataFrame(product(*AXES.values()), columns=list(AXES))
    available = (cells["gene_count"] <= gene_total) & (cells["n_neighbors"] < n)
    # A sheet's cells share their distances. The slowest sheets go first, so that the workers end together.
    sheets = list(cells[available].groupby(["gene_count", "metric"]))[::-1]
    engine = resolve_engine(settings.engine)
    sampler = GeneSampler(
        features.cohort.values, np.sort(features.genes), gene_total, METRICS[0], engine, settings.seed
    )
    shared = sampler, features.prepared.labels_to_score, features.anchor
    keys = [key for key, _ in sheets]
    results = work.map("Mapping the grid", _score_sheet, shared, keys, isolated=sampler.isolated)

    layouts = np.full((len(cells), n, 2), np.nan, np.float32)
    scores = np.full((len(cells), len(SCORES)), np.nan)
    for (_, sheet), result in zip(sheets, results, strict=True):
        layouts[sheet.index], scores[sheet.index] = result
    cells = cells.assign(**dict(zip(SCORES, scores.T, strict=True)), available=available)
    used = settings.changed(engine=engine, correction=features.prepared.correction)
    return GridResult(cells, layouts, features.samples, used, _caveats(features, cells))


def _score_sheet(shared: tuple[GeneSampler, Texts, Floats], key: tuple[int, str]) -> tuple[Floats, Floats]:
    sampler, labels, anchor = shared
    sampler = replace(sampler, gene_count=key[0], metric=key[1])
    n = sampler.sample_count
    layouts, distances = embed_first_draw(sampler, [k for k in NEIGHBOUR_COUNTS if k < n], MIN_DISTS)
    layouts = layouts.reshape(-1, n, 2)
    scores = np.column_stack([class_scores(layouts, labels), trustworthiness(distances, layouts)])
    return orient(layouts, anchor), scores


def _caveats(features: Features, cells: pd.DataFrame) -> tuple[str, ...]:
    caveats = list(features.prepared.caveats)
    if missing := int((~cells["available"]).sum()):
        size = f"{count(len(features.samples), 'sample')} and {count(len(features.genes), 'gene')}"
        caveats.append(f"{missing} of the {len(cells)} cells are unavailable with only {size}.")
    if cells["separation"].notna().any():
        caveats.append("Separation and silhouette use the labels: settings chosen by them flatter those.")
    elif missing < len(cells) and not features.prepared.confounded:
        caveats.append("Separation and silhouette need two labelled classes. Only trustworthiness is scored.")
    return tuple(caveats)
