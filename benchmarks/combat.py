"""ComBat beside sva on bladderbatch (needs R with both), then each preparation step on larger cohorts."""

import subprocess
import tempfile
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import print_header, print_row, seconds
from renalmap.analysis.cohort.combat import combat
from renalmap.analysis.cohort.duplicates import find_duplicates
from renalmap.analysis.importing.tmm import log_cpm

GENES = 20_000


def beside_sva(folder: Path) -> None:
    script = Path(__file__).with_suffix(".R").resolve()
    printed = subprocess.run(["Rscript", script, folder], capture_output=True, text=True, check=True).stdout
    samples = pd.read_csv(folder / "samples.csv", dtype=str)
    values = np.fromfile(folder / "values").reshape(len(samples), -1).T.copy()
    print_header(["Class covariate", "Reference", "sva (s)", "RenalMap (s)", "Ratio", "Largest difference"])
    for (covariate, reference), theirs in zip(
        product((0, 1), repeat=2), map(float, printed.split()), strict=True
    ):
        correct = partial(
            combat,
            values,
            samples["batch"].to_numpy(),
            classes=samples["cancer"].to_numpy() if covariate else None,
            reference="2" if reference else None,
        )
        ours = seconds(correct, 5)
        difference = abs(
            correct().T.ravel() - np.fromfile(folder / f"corrected-{covariate}-{reference}")
        ).max()
        print_row(bool(covariate), bool(reference), theirs, ours, theirs / ours, difference)


def by_size() -> None:
    rng = np.random.default_rng(0)
    print_header([f"Samples of {GENES:,} genes", "TMM (s)", "Duplicates (s)", "ComBat (s)"])
    for size in (90, 900, 5000):
        counts = rng.standard_exponential((GENES, size), np.float32)
        counts *= rng.lognormal(4, 2, (GENES, 1))
        values = log_cpm(counts.round(out=counts))
        studies, classes = rng.choice(list("vwxyz"), size), rng.choice(list("ABCD"), size)
        print_row(
            size,
            seconds(partial(log_cpm, counts)),
            seconds(partial(find_duplicates, values, studies)),
            seconds(partial(combat, values, studies, classes=classes)),
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        beside_sva(Path(scratch))
    print()
    by_size()
