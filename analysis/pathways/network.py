"""Enriched pathways, linked where their leading edges share genes and gathered into themes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats, Integers
from renalmap.analysis.pathways.enrichment import EnrichmentResult

MOST_CANDIDATES, MOST_THEMES, MOST_IN_THEME = 300, 9, 10


@dataclass(frozen=True)
class Network:
    nodes: pd.DataFrame  # rows of the enrichment table, and `theme`: the strongest pathway of their theme
    links: pd.DataFrame  # first, second, overlap


def pathway_network(result: EnrichmentResult, min_overlap: float) -> Network:
    """The strongest themes among the significant pathways. Overlap is a share of the smaller leading edge."""
    candidates = result.significant().head(MOST_CANDIDATES)
    overlaps = _overlaps([result.leading_positions(name) for name in candidates.index], len(result.ranking))
    leaders = _leaders(overlaps, min_overlap)
    in_theme = pd.Series(leaders).groupby(leaders).cumcount().to_numpy()
    shown = np.isin(leaders, np.unique(leaders)[:MOST_THEMES]) & (in_theme < MOST_IN_THEME)

    names = candidates.index
    first, second = np.nonzero(np.triu(overlaps >= min_overlap, 1) & np.outer(shown, shown))
    links = pd.DataFrame({"first": names[first], "second": names[second], "overlap": overlaps[first, second]})
    return Network(candidates.assign(theme=names[leaders])[shown], links)


def _overlaps(edges: list[Integers], gene_count: int) -> Floats:
    holds = np.zeros((len(edges), gene_count), np.float32)
    for row, positions in zip(holds, edges, strict=True):
        row[positions] = 1
    holds = holds[:, holds.any(axis=0)]
    sizes = holds.sum(axis=1, dtype=float)
    return holds @ holds.T / np.minimum.outer(sizes, sizes)


def _leaders(overlaps: Floats, min_overlap: float) -> Integers:
    """From the strongest down, a pathway joins the leader that it overlaps most, or else becomes one."""
    leaders = np.arange(len(overlaps))
    for row in range(1, len(overlaps)):
        nearest = leaders[overlaps[row, leaders[:row]].argmax()]
        if overlaps[row, nearest] >= min_overlap:
            leaders[row] = nearest
    return leaders
