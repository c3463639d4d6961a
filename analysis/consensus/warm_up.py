"""Compile every kernel, or load it from Numba's cache, before anyone waits for it."""

import numpy as np

from renalmap.analysis.consensus.dbscan import core_squares, dbscan
from renalmap.analysis.consensus.voting import reach_consensus
from renalmap.analysis.embedding.engines import Recipe, embed_draws
from renalmap.analysis.embedding.neighbours import MANHATTAN, distance_matrix, read_only
from renalmap.analysis.embedding.scores import class_scores, trustworthiness
from renalmap.analysis.work import Work

STAGE = "Compiling for this processor"
STEPS = 4


def warm_up(work: Work) -> None:
    values, genes = np.random.default_rng(0).standard_normal((8, 12), np.float32), np.arange(8)
    work.report(STAGE, 0, STEPS)
    distances = distance_matrix(read_only(values), genes, MANHATTAN)
    work.report(STAGE, 1, STEPS)
    layouts = embed_draws(Recipe(values, genes, 8, "manhattan", "numba", 0), [0], [4], [0.01])[0, 0]
    work.report(STAGE, 2, STEPS)
    reach_consensus(dbscan(layouts, core_squares(layouts, 3), np.array([1.0]))[0], 3, 0.7)
    work.report(STAGE, 3, STEPS)
    trustworthiness(distances, layouts)
    class_scores(layouts, np.repeat(["a", "b"], 6))
