"""The ROC table against scikit-learn, the t-test against limma, the funnel's sliders, and shuffled labels."""

import resource
import shutil
import subprocess
import tempfile
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
from plotly.io.json import to_json_plotly
from sklearn.metrics import auc, roc_curve

from benchmarks.cohorts import sized_cohort
from benchmarks.timing import print_header, print_row, seconds
from renalmap.analysis.arrays import Floats, Mask
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.inputs import Inputs, remembered
from renalmap.analysis.markers.roc import roc_table
from renalmap.analysis.markers.settings import ContrastSettings
from renalmap.analysis.markers.table import run_contrast, run_markers
from renalmap.analysis.signature.external import OPEN_FUNNEL
from renalmap.analysis.signature.selection import run_signature
from renalmap.analysis.signature.settings import SignatureSettings
from renalmap.analysis.work import Work
from renalmap.components.signature.funnel import accuracy_chart, funnel_chart
from renalmap.library.cache import ResultCache

CLASSES = ("chRCC", "RO")
SHUFFLES = 100
LIMMA = """
suppressMessages({library(limma); library(bladderbatch); data(bladderdata)})
values <- exprs(bladderEset); sheet <- pData(bladderEset)
write.csv(values, "values.csv")
write.csv(data.frame(label = sheet$cancer, study = sheet$batch, row.names = rownames(sheet)), "sheet.csv")
design <- model.matrix(~ 0 + cancer + factor(batch), sheet)
contrast <- (colnames(design) == "cancerCancer") - (colnames(design) == "cancerNormal")
test <- function() topTable(eBayes(contrasts.fit(lmFit(values, design), contrast)), number = Inf, sort.by = "none")
write.csv(test(), "limma.csv")
cat(median(replicate(7, system.time(test())[["elapsed"]])))
"""


def scikit_learn_loop(values: Floats, in_a: Mask) -> None:
    for gene in values:
        false, true, _ = roc_curve(in_a, gene)
        auc(false, true)


def time_roc(size: int) -> None:
    cohort = sized_cohort(size, classes=CLASSES)
    in_a = cohort.labels == CLASSES[0]
    ours = seconds(lambda: roc_table(cohort.values, np.flatnonzero(in_a), np.flatnonzero(~in_a)), 5)
    theirs = seconds(lambda: scikit_learn_loop(cohort.values, in_a))
    print_row(size, ours, theirs, f"{theirs / ours:.0f}×")


def time_t_test(folder: Path) -> None:
    run = subprocess.run(["Rscript", "-e", LIMMA], cwd=folder, capture_output=True, text=True, check=True)
    values, sheet, limma = (
        pd.read_csv(folder / f"{name}.csv", index_col=0) for name in ("values", "sheet", "limma")
    )
    inputs = Inputs(Cohort.assemble("bladderbatch", values, sheet))
    settings = ContrastSettings.of(groups=("Cancer", "Normal"))
    ours = seconds(lambda: run_contrast(inputs, settings, Work()), 7)
    difference = (run_contrast(inputs, settings, Work()).table["t"] - limma["t"]).abs().max()
    print_row("{:,} × {}".format(*values.shape), ours, float(run.stdout), float(difference))


def time_funnel(size: int, folder: Path) -> None:
    inputs, work = Inputs(sized_cohort(size, classes=CLASSES)), Work(memory=ResultCache(folder / str(size)))
    moves = count()

    def move_slider() -> None:
        settings = SignatureSettings.of(min_fold_change=2 + next(moves) / 10)
        result = remembered(run_signature, inputs, settings, work)
        charts = funnel_chart(result), accuracy_chart(result)
        to_json_plotly([chart.as_plotly() for chart in charts if not isinstance(chart, str)])

    table = seconds(lambda: run_markers(inputs, ContrastSettings.of(), work))
    first, later = seconds(move_slider), seconds(move_slider, 9)
    print_row(size, table, first, later, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20)


def shuffle_labels(cohort: Cohort) -> None:
    random, rows = np.random.default_rng(0), []
    for _ in range(SHUFFLES):
        inputs = Inputs(
            replace(cohort, samples=cohort.samples.assign(label=random.permutation(cohort.labels)))
        )
        result = run_signature(inputs, SignatureSettings.model_validate(OPEN_FUNNEL | {"folds": 5}), Work())
        p = run_contrast(inputs, ContrastSettings.of(), Work()).table["p"]
        rows.append((result.curve["balanced_accuracy"].iloc[result.settings.size - 1], (p < 0.05).mean()))
    print_row(SHUFFLES, *np.mean(rows, axis=0).tolist())


def main() -> None:
    print_header(["Samples", "ROC table (s)", "roc_curve loop (s)", "Ratio"])
    for size in (90, 186, 900):
        time_roc(size)
    with tempfile.TemporaryDirectory() as folder:
        if shutil.which("Rscript"):
            print()
            print_header(["bladderbatch", "t-test (s)", "limma (s)", "Largest difference in t"])
            time_t_test(Path(folder))
        print()
        print_header(
            ["Samples", "Marker table (s)", "Ten folds (s)", "Slider, drawn (s)", "Peak memory (GB)"]
        )
        for size in (90, 900, 5000):
            time_funnel(size, Path(folder))
    print()
    print_header(["Shuffles", "Held-out balanced accuracy, thresholds open", "Share of p under 0.05"])
    shuffle_labels(sized_cohort(90, classes=CLASSES))


if __name__ == "__main__":
    main()
