"""DBU and the grid beside a warm umap-learn and scikit-learn loop, each with every core.

`--large` times RenalMap alone on 5,000 samples instead, which takes several minutes.
"""

import multiprocessing
import resource
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import cache, partial
from itertools import product
from multiprocessing.synchronize import Barrier

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.timing import print_header, print_row, seconds
from renalmap.analysis.arrays import Floats
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.consensus.dbu import run_dbu, warm_up
from renalmap.analysis.consensus.settings import DbuSettings
from renalmap.analysis.embedding.grid import AXES, METRICS, run_grid
from renalmap.analysis.embedding.map import run_map
from renalmap.analysis.embedding.settings import GridSettings, UmapSettings
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.work import Pool, Work
from renalmap.library.runtime import available_cores

PAPER = DbuSettings.of(preset="paper")
PAPER_SAMPLES, PAPER_GENES = 89, 15_875


@cache
def simulated(sample_count: int, gene_count: int = PAPER_GENES) -> Cohort:
    """Two classes, 53 to 36 as in the paper. Neither side's time depends much on the values."""
    random = np.random.default_rng(0)
    second = np.arange(sample_count) >= sample_count * 53 / 89
    values = random.standard_normal((gene_count, sample_count), np.float32) + 8
    values[: gene_count // 5, second] += random.standard_normal((gene_count // 5, 1), np.float32)
    names = [f"sample{i:05}" for i in range(sample_count)]
    samples = pd.DataFrame({"label": np.where(second, "RO", "chRCC")}, index=names)
    return Cohort.assemble("simulated", pd.DataFrame(values, columns=names, copy=False), samples)


def peer_layout(sample_count: int, seed: int, cell: tuple[int, int, float, str]) -> tuple[Floats, Floats]:
    from umap import UMAP

    gene_count, n_neighbors, min_dist, metric = cell
    genes = np.random.default_rng(seed).choice(PAPER_GENES, gene_count, replace=False)
    data = simulated(sample_count).values[genes].T
    model = UMAP(
        n_neighbors, min_dist=min_dist, metric=metric, random_state=seed, n_jobs=1, compatibility_layout=True
    )
    return data, model.fit_transform(data)


def peer_iteration(sample_count: int, seed: int) -> None:
    from sklearn.cluster import DBSCAN

    _, layout = peer_layout(sample_count, seed, (1000, 20, PAPER.umap.min_dist, PAPER.umap.metric))
    DBSCAN(PAPER.eps, min_samples=PAPER.min_points).fit(layout)


def peer_cell(cell: tuple[int, int, float, str]) -> None:
    from sklearn.manifold import trustworthiness
    from sklearn.metrics import silhouette_score

    data, layout = peer_layout(PAPER_SAMPLES, 0, cell)
    trustworthiness(data, layout, metric=cell[-1])
    silhouette_score(layout, simulated(PAPER_SAMPLES).labels)


def warm_peer(everyone: Barrier) -> None:
    for metric in METRICS:
        peer_cell((25, 20, 0.01, metric))
    peer_iteration(900, 0)
    threadpool_limits(1)
    everyone.wait()


def beside_peer(work: Work, cores: int) -> None:
    spawn = multiprocessing.get_context("spawn")
    print_header([f"On {cores} cores", "umap-learn and scikit-learn (s)", "RenalMap (s)", "Ratio"])
    with ProcessPoolExecutor(cores, spawn, warm_peer, (spawn.Barrier(cores),)) as peer:
        list(peer.map(int, range(cores)))

        def peer_seconds(sample_count: int, timed: int) -> float:
            loop = partial(peer_iteration, sample_count)
            return seconds(lambda: list(peer.map(loop, range(timed)))) * PAPER.iterations / timed

        for sample_count, timed, repeats in [(PAPER_SAMPLES, 100 * cores, 5), (900, 10 * cores, 1)]:
            theirs = peer_seconds(sample_count, timed)
            ours = seconds(partial(run_dbu, Inputs(simulated(sample_count)), PAPER, work), repeats)
            task = f"DBU, {sample_count} samples, 1,000 iterations (peer scaled from {timed})"
            print_row(task, round(theirs), ours, round(theirs / ours))

        theirs = seconds(lambda: list(peer.map(peer_cell, product(*AXES.values()))))
        ours = seconds(partial(run_grid, Inputs(simulated(PAPER_SAMPLES)), GridSettings.of(), work), 5)
        print_row(f"Grid, {PAPER_SAMPLES} samples, 300 scored cells", theirs, ours, round(theirs / ours))


def alone(sample_counts: list[int], work: Work) -> None:
    print_header(["Samples of 20,000 genes", "First map (s)", "Grid (s)", "Default DBU (s)", "Peak (GB)"])
    for sample_count in sample_counts:
        inputs = Inputs(simulated(sample_count, 20_000))
        print_row(
            sample_count,
            seconds(partial(run_map, inputs, UmapSettings.of(), work)),
            seconds(partial(run_grid, inputs, GridSettings.of(), work)),
            seconds(partial(run_dbu, inputs, DbuSettings.of(), work)),
            resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20,
        )


def main() -> None:
    cores = available_cores()
    work = Work(Pool(ThreadPoolExecutor(cores), cores))
    warm_up(work)
    if "--large" in sys.argv:
        alone([5000], work)
    else:
        beside_peer(work, cores)
        print()
        alone([90, 900], work)


if __name__ == "__main__":
    main()
