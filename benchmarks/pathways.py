"""Pathways beside gseapy and limma's fry, and what the p-values do in groups drawn at random.

Takes the names of stored cohorts to split at random; by default the demo.
"""

import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import gseapy
import numpy as np
import pandas as pd

from benchmarks.timing import print_header, print_row, seconds
from renalmap.analysis.arrays import Integers
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.demo import simulate_demo
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.pathways.enrichment import SIGNIFICANT, run_enrichment
from renalmap.analysis.pathways.gene_sets import BUNDLED, bundled_sets, measured_sets
from renalmap.analysis.pathways.gsea import SMALLEST_P
from renalmap.analysis.pathways.over_representation import run_over_representation
from renalmap.analysis.pathways.rotation import sample_test
from renalmap.analysis.pathways.settings import EnrichmentSettings, GeneListSettings
from renalmap.analysis.statistics.intervals import benjamini_hochberg
from renalmap.analysis.work import Pool, Work
from renalmap.library.runtime import available_cores
from renalmap.library.store.cohorts import load_cohort

GROUPS, HALVES = ("ccRCC", "normal"), ("a", "b")
SPLITS, SPLIT_SIZES = 100, (6, 16, 60)
SHIFTED_SHARE, SHIFT = 0.2, 1.5  # of the genes, and in log2

FRY = """
samples <- read.delim("samples.tsv")
values <- matrix(readBin("values", "double", file.size("values") / 4, size = 4), ncol = nrow(samples), byrow = TRUE)
sets <- lapply(strsplit(readLines("sets"), " "), as.integer)
design <- model.matrix(if (length(unique(samples$study)) > 1) ~ study + label else ~ label, samples)
library(limma)
time <- system.time(found <- fry(values, sets, design, trend = TRUE, sort = "none"))
cat(time[["elapsed"]], found$PValue)
"""


def beside_gseapy(cohort: Cohort, name: str, pool: Pool) -> None:
    """Our times include the t-test; gseapy is handed the ranking."""
    inputs, drafted = Inputs(cohort, gene_sets=bundled_sets(name)), []
    work = Work(pool, on_draft=lambda _: drafted.append(time.perf_counter()))
    start = time.perf_counter()
    ours = run_enrichment(inputs, EnrichmentSettings.of(groups=GROUPS), work)
    refined = time.perf_counter()
    sets = {pathway: list(genes) for pathway, genes in inputs.gene_sets.items()}
    peer = gseapy.prerank(
        ours.ranking, sets, method="multilevel", eps=SMALLEST_P, threads=pool.workers, outdir=None
    )
    peer_seconds = time.perf_counter() - refined

    both = ours.table.join(peer.res2d.set_index("Term")[["ES", "NOM p-val"]].astype(float)).dropna()
    print_row(
        name,
        len(ours.table),
        drafted[0] - start,
        refined - start,
        peer_seconds,
        (both["es"] - both["ES"]).abs().max(),
        f"{np.corrcoef(np.log(both['p_genes']), np.log(both['NOM p-val']))[0, 1]:.4f}",
        seconds(lambda: run_over_representation(inputs, GeneListSettings.of(groups=GROUPS), work)),
    )


def beside_fry(cohort: Cohort, name: str) -> None:
    """On the studies that have both groups. Neither time includes reading the data."""
    both = set.intersection(*(set(cohort.sample_studies[cohort.labels == group]) for group in GROUPS))
    cohort = cohort.take(samples=np.isin(cohort.labels, GROUPS) & np.isin(cohort.sample_studies, list(both)))
    settings = EnrichmentSettings.of(groups=GROUPS, trend="on", repeats="all")
    members = measured_sets(cohort.genes, bundled_sets(name), settings.sets).members
    with tempfile.TemporaryDirectory() as folder:
        cohort.values.astype(np.float32).tofile(Path(folder, "values"))
        cohort.samples.to_csv(Path(folder, "samples.tsv"), sep="\t")
        Path(folder, "sets").write_text("".join(" ".join(map(str, genes + 1)) + "\n" for genes in members))
        said = subprocess.check_output(["Rscript", "-"], input=FRY, cwd=folder, text=True)
    peer_seconds, *peer = map(float, said.split())

    def ours() -> pd.DataFrame:
        return sample_test(Inputs(cohort), settings.sets.contrast, members, Work())

    agreement = np.corrcoef(np.log(ours()["p"]), np.log(peer))[0, 1]
    print_row(name, len(members), seconds(ours, 5), peer_seconds, f"{agreement:.4f}")


def split(cohort: Cohort, size: int, rng: np.random.Generator) -> Cohort:
    """Some samples of the largest class become HALVES. All the others stay in the cohort."""
    labels = cohort.labels.copy()
    labels[rng.choice(_largest_class(cohort), size, replace=False)] = HALVES * (size // 2)
    return replace(cohort, samples=cohort.samples.assign(label=labels))


def _largest_class(cohort: Cohort) -> Integers:
    return np.flatnonzero(cohort.labels == pd.Series(cohort.labels).mode()[0])


def random_splits(cohort: Cohort, name: str, size: int) -> None:
    """Before the rule on directions, which can only take sets away."""
    rng, settings = np.random.default_rng(0), EnrichmentSettings.of(groups=HALVES)
    members = measured_sets(cohort.genes, bundled_sets(name), settings.sets).members
    tests = [
        sample_test(Inputs(split(cohort, size, rng)), settings.sets.contrast, members, Work())
        for _ in range(SPLITS)
    ]
    p = np.array([test["p"] for test in tests])
    fooled = sum(benjamini_hochberg(row).min() < SIGNIFICANT for row in p)
    print_row(cohort.name, name, size, f"{np.mean(p < SIGNIFICANT):.1%}", fooled)


def shifted_genes(cohort: Cohort, share: float) -> None:
    """Random genes are made to differ, whatever their sets, so any set that is over-represented is false."""
    rng, fooled = np.random.default_rng(0), {"genes": 0, "samples": 0}
    cohort = cohort.take(samples=np.isin(np.arange(len(cohort.samples)), _largest_class(cohort)))
    for _ in range(SPLITS):
        halves = split(cohort, 16, rng)
        shifts = rng.normal(0, SHIFT, len(cohort.genes)) * (rng.random(len(cohort.genes)) < share)
        values = cohort.values + np.outer(shifts, halves.labels == HALVES[0]).astype(np.float32)
        inputs = Inputs(replace(halves, values=values), gene_sets=bundled_sets("reactome"))
        for null in fooled:
            settings = GeneListSettings.model_validate({"groups": HALVES, "null": null})
            fooled[null] += (
                run_over_representation(inputs, settings, Work()).table["p_adj"] < SIGNIFICANT
            ).any()
    print_row(cohort.name, f"{share:.0%}", *fooled.values())


def calibration(cohorts: list[Cohort]) -> None:
    print_header(["Cohort", "Sets", "Samples", "p under 0.05", f"Splits of {SPLITS} with a set at FDR 0.05"])
    for cohort in cohorts:
        for name in BUNDLED:
            for size in SPLIT_SIZES:
                if size <= len(_largest_class(cohort)):
                    random_splits(cohort, name, size)
    print(f"\nSplits of {SPLITS} with a set over-represented at FDR 0.05")
    print_header(["Cohort", "Genes shifted", "Fisher's test alone", "With the samples' test"])
    for cohort in cohorts:
        if len(_largest_class(cohort)) >= 16:
            for share in (0, SHIFTED_SHARE):
                shifted_genes(cohort, share)


def main() -> None:
    cohort, cores = simulate_demo(), available_cores()
    with ThreadPoolExecutor(cores) as threads:
        pool = Pool(threads, cores)
        run_enrichment(
            Inputs(cohort, gene_sets=bundled_sets("hallmark")), EnrichmentSettings.of(), Work(pool)
        )  # compiles
        print_header(
            [
                "Sets",
                "Tested",
                "First table (s)",
                "Refined (s)",
                "gseapy (s)",
                "ES differs by",
                "log p correlates",
                "Over-representation (s)",
            ]
        )
        for name in BUNDLED:
            beside_gseapy(cohort, name, pool)
    print()
    print_header(["Sets", "Tested", "Test of the samples (s)", "fry (s)", "log p correlates"])
    for name in BUNDLED:
        beside_fry(cohort, name)
    print()
    calibration([load_cohort(name) for name in sys.argv[1:]] or [cohort])


if __name__ == "__main__":
    main()
