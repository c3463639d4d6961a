"""What default DBU finds in stored cohorts over ten seeds, and how fast: `grouping [COHORT...]`."""

import statistics
import sys
import time

from benchmarks.timing import print_header, print_row
from renalmap.analysis.consensus.dbu import run_dbu, warm_up
from renalmap.analysis.consensus.settings import DbuSettings
from renalmap.analysis.inputs import Inputs
from renalmap.library.runtime import Runtime
from renalmap.library.store.cohorts import load_cohort

COHORTS = ("tcga-kidney", "cogs-nanostring", "kidpack")
SEEDS = 10


def extent(values: list[float]) -> str:
    return " to ".join(dict.fromkeys(f"{end:.3g}" for end in (min(values), max(values)))) if values else ""


def main() -> None:
    work = Runtime().work()
    warm_up(work)
    print_header(["Cohort", "Samples", "Groups", "Purity", "Concordance", "ARI", "Median (s)"])
    for name in sys.argv[1:] or COHORTS:
        inputs = Inputs(load_cohort(name))
        results, times = [], []
        for seed in range(SEEDS):
            start = time.perf_counter()
            results.append(run_dbu(inputs, DbuSettings.of(seed=seed), work))
            times.append(time.perf_counter() - start)
        agreements = [result.agreement for result in results if result.agreement]
        print_row(
            name,
            len(results[0].calls),
            extent([len(result.groups) for result in results]),
            extent([agreement.purity for agreement in agreements]),
            extent([agreement.concordance for agreement in agreements]),
            extent([agreement.ari for agreement in agreements]),
            statistics.median(times),
        )


if __name__ == "__main__":
    main()
