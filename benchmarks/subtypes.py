"""Speed of the subtype tree and its two heavy steps, beside the plain way of computing each.

RankProd is not run: it is no Debian package. Its random pairing, written in NumPy, stands in for it.
"""

import tracemalloc
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.timing import print_header, print_row, seconds
from renalmap.analysis.arrays import Floats
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.subtypes.published import TRAINING_SAMPLES, VARYING_IN_ALL
from renalmap.analysis.subtypes.rank_product import rank_product
from renalmap.analysis.subtypes.run import run_subtypes
from renalmap.analysis.subtypes.screening import Correlations
from renalmap.analysis.subtypes.settings import SubtypesSettings
from renalmap.analysis.work import Pool, Work

WORKERS = 2
PAIRINGS, TIMED_PAIRINGS = 24**2 + 1, 60  # RankProd's number for 24 pairs; the time is scaled up to it


def paper_like_cohort(samples: int, genes: int) -> Cohort:
    """The paper's three studies and four classes, in its proportions."""
    cells = [
        (study, label)
        for study, sizes in TRAINING_SAMPLES.items()
        for label in sizes
        for _ in range(sizes[label])
    ]
    sheet = pd.DataFrame(cells, columns=["study", "label"]).iloc[np.arange(samples) * len(cells) // samples]
    sheet.index = pd.Index([f"S{number}" for number in range(samples)])
    random = np.random.default_rng(0)
    members = pd.get_dummies(sheet).to_numpy(np.float32)
    values = random.standard_normal((genes, samples), np.float32)
    values += random.standard_normal((genes, members.shape[1]), np.float32) @ members.T
    values += random.normal(8, 2, (genes, 1))
    return Cohort.assemble("benchmark", pd.DataFrame(values, columns=sheet.index, copy=False), sheet)


def by_random_pairing(first: Floats, second: Floats, pairings: int) -> Floats:
    """The log rank product in one direction, as the median over random pairings."""
    random, pairs = np.random.default_rng(0), first.shape[1]
    log_ranks = np.log(np.arange(1, len(first) + 1))
    repeats = []
    for _ in range(pairings):
        order = (random.permuted(first, axis=1) - second).T.argsort(axis=1)
        repeats.append(np.bincount(order.ravel(), np.tile(log_ranks, pairs)) / pairs)
    return np.median(repeats, axis=0)


def by_sample_products(first: Floats, second: Floats) -> Floats:
    return Correlations(first.copy()).agreement(Correlations(second.copy()))


def by_full_matrices(first: Floats, second: Floats) -> Floats:
    matrices = [np.asarray(np.corrcoef(values, dtype=np.float32)) for values in (first, second)]
    rows = (np.delete([matrix[gene] for matrix in matrices], gene, axis=1) for gene in range(len(first)))
    return np.array([np.corrcoef(pair)[0, 1] for pair in rows])


def peak_megabytes(action: Callable[[], object]) -> int:
    tracemalloc.start()
    action()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return round(peak / 1e6)


def steps() -> None:
    print_header(["Step", "Genes × samples", "Ours, s", "Plain, s", "Ours, MB"])
    first, second = np.split(paper_like_cohort(48, 22_283).values, 2, axis=1)
    ours: Callable[[], object] = partial(rank_product, [(first, second)])
    plain = seconds(lambda: by_random_pairing(first, second, TIMED_PAIRINGS)) * PAIRINGS / TIMED_PAIRINGS
    print_row("Rank product", "22,283 × 48", seconds(ours, 5), plain, peak_megabytes(ours))

    first, second = np.split(paper_like_cohort(116, VARYING_IN_ALL).values, 2, axis=1)
    ours = partial(by_sample_products, first, second)
    plain = seconds(lambda: by_full_matrices(first, second))
    print_row("Integrative correlation", "8,247 × 116", seconds(ours, 5), plain, peak_megabytes(ours))


def whole_analysis() -> None:
    print_header(["Samples × genes", "One worker, s", f"{WORKERS} workers, s"])
    with ThreadPoolExecutor(WORKERS) as executor:
        run_subtypes(Inputs(paper_like_cohort(60, 200)), SubtypesSettings.of(), Work())
        for samples, genes in ((149, VARYING_IN_ALL), (90, 20_000), (900, 20_000)):
            run = partial(run_subtypes, Inputs(paper_like_cohort(samples, genes)), SubtypesSettings.of())
            alone, together = partial(run, Work()), partial(run, Work(threads=Pool(executor, WORKERS)))
            print_row(f"{samples:,} × {genes:,}", seconds(alone), seconds(together))


if __name__ == "__main__":
    with threadpool_limits(1):
        steps()
        print()
        whole_analysis()
