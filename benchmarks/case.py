"""New samples: speed, and accuracy beside three rivals on data from other studies and platforms.

Set RENALMAP_TEST_DATA to add the real cohorts to the simulated one.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.cohorts import sized_cohort
from benchmarks.timing import print_header, print_row, seconds
from renalmap.analysis.arrays import Floats, Texts
from renalmap.analysis.case.classify import calls_table, classify_samples
from renalmap.analysis.case.freeze import freeze_reference
from renalmap.analysis.case.reference import Reference, write_reference
from renalmap.analysis.case.samples import read_samples, samples_of
from renalmap.analysis.case.settings import ReferenceSettings
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.demo import simulate_demo
from renalmap.analysis.importing.cohort import import_cohort
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.statistics.ranks import percentiles, rank_samples
from renalmap.analysis.subtypes.classifier import TreeClassifier
from renalmap.analysis.subtypes.settings import SubtypesSettings
from renalmap.analysis.work import Work

GENE_COUNTS = (None, 2000, 500)
DRAWS = 3

# A name, the training cohort, and new samples with their labels.
Transfer = tuple[str, Cohort, pd.DataFrame, Texts]


def freeze(cohort: Cohort) -> Reference:
    return freeze_reference("timed", Inputs(cohort), ReferenceSettings.of(correction="none"), Work())


def gene_pairs(training: Cohort, new: Floats) -> Texts:
    """For each pair of classes, the mean rank of 50 genes that rise minus that of 50 that fall."""
    ranks, classes = percentiles(np.hstack([training.values, new])), training.classes
    means = {name: ranks[:, np.flatnonzero(training.labels == name)].mean(axis=1) for name in classes}
    side = min(50, len(ranks) // 10)
    scores = np.full((len(classes), new.shape[1]), np.inf)
    for (at, first), (_, second) in permutations(enumerate(classes), 2):
        gaps = means[first] - means[second]
        signs = np.zeros(len(gaps))
        signs[gaps.argsort()[-side:]], signs[gaps.argsort()[:side]] = 1, -1
        lead = signs @ (ranks[:, -new.shape[1] :] - (means[first] + means[second])[:, None] / 2)
        scores[at] = np.minimum(scores[at], lead / (signs @ gaps))
    return np.array(classes)[scores.argmax(axis=0)]


def subtype_tree(training: Cohort, new: Floats) -> Texts:
    model = TreeClassifier.fit(
        rank_samples(training.values), training.labels, training.sample_studies, SubtypesSettings.of()
    )
    return np.array([classes[0] for classes in model.predict(rank_samples(new), 50, "centroid").reached])


def ridge_logistic(training: Cohort, new: Floats) -> Texts:
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(class_weight="balanced", max_iter=500)
    return model.fit(percentiles(training.values).T, training.labels).predict(percentiles(new).T)


RIVALS: list[Callable[[Cohort, Floats], Texts]] = [gene_pairs, subtype_tree, ridge_logistic]


def transfers() -> Iterator[Transfer]:
    demo = simulate_demo()
    out = demo.sample_studies == "Birch"
    rest = Cohort("demo", demo.genes, demo.samples, demo.values, demo.studies).take(samples=~out)
    yield (
        "demo without Birch, on Birch",
        rest,
        pd.DataFrame(demo.values[:, out], demo.genes),
        demo.labels[out],
    )
    if "RENALMAP_TEST_DATA" not in os.environ:
        return
    data = Path(os.environ["RENALMAP_TEST_DATA"])
    tcga = import_cohort(
        "tcga", sorted(data.glob("tcga-kidney/*.gz")), sheet=data / "tcga-kidney/samples.tsv"
    )
    labels = pd.read_csv(data / "gse6344/samples.tsv", sep="\t", index_col=0)["histology"]
    u133a = _read(
        [data / "gse6344/expression.tsv.gz", data / "formats/geo/GSM11805.txt.gz"],
        data / "annotation/GPL96.tsv.gz",
    )
    yield "TCGA, on U133A arrays", tcga, u133a, labels.reindex(u133a.columns, fill_value="normal").to_numpy()
    u133b = _read([data / "formats/geo/GDS507.soft.gz"], data / "formats/geo/GPL97.annot.gz")
    yield "TCGA, on U133B arrays", tcga, u133b, np.repeat(["ccRCC", "normal"], [9, 8])


def _read(files: list[Path], platform: Path) -> pd.DataFrame:
    samples = read_samples(files, [platform]).samples
    return pd.DataFrame({sample.name: pd.Series(sample.values, sample.genes) for sample in samples}).dropna()


def compare() -> None:
    print("Share right when every method must name a class; then what RenalMap reports.\n")
    print_header(
        [
            "Transfer",
            "Genes",
            "Gene pairs",
            "Subtype tree",
            "Ridge logistic",
            "RenalMap",
            "Called",
            "Calls right",
            "High",
            "High and wrong",
        ]
    )
    rng = np.random.default_rng(0)
    for name, training, new, labels in transfers():
        reference, shared = freeze(training), training.genes.intersection(new.index)
        for size in GENE_COUNTS:
            draws = [rng.choice(shared, size, replace=False) for _ in range(DRAWS)] if size else [shared]
            made = pd.concat(_guesses(reference, training, new[new.index.isin(genes)]) for genes in draws)
            right = made.eq(np.tile(labels, len(draws)), axis=0)
            called, high = made["confidence"] != "none", made["confidence"] == "high"
            forced = right[[*(rival.__name__ for rival in RIVALS), "mixture"]].mean()
            print_row(
                name,
                size or len(shared),
                *forced,
                called.mean(),
                right["call"][called].mean(),
                high.mean(),
                (high & ~right["call"]).sum(),
            )


def _guesses(reference: Reference, training: Cohort, new: pd.DataFrame) -> pd.DataFrame:
    cases = classify_samples(reference, samples_of(new), Work())
    part = training.take(genes=training.genes.isin(new.index))
    rivals = {rival.__name__: rival(part, new.loc[part.genes].to_numpy()) for rival in RIVALS}
    mixture = [
        reference.classes[case.findings.probabilities.argmax()] if case.findings else "" for case in cases
    ]
    return calls_table(cases)[["call", "confidence"]].assign(**rivals, mixture=mixture)


def time_reference(cohort: Cohort, table: pd.DataFrame, folder: Path) -> None:
    frozen: list[Reference] = []
    freezing = seconds(lambda: frozen.append(freeze(cohort)))
    size = (folder / "timed.renalref").write_bytes(write_reference(frozen[0])) / 1e6
    one = seconds(lambda: classify_samples(frozen[0], samples_of(table.iloc[:, :1]), Work()), 3)
    command = [
        sys.executable,
        "-m",
        "renalmap.dashboard.cli",
        "classify",
        "timed.renalref",
        "new.tsv",
        "--out",
        "out",
    ]
    many = seconds(lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True))
    print_row(len(cohort.samples), freezing, size, one, many)


def time_everything() -> None:
    print_header(
        [
            "Reference samples",
            "Freeze (s)",
            "File (MB)",
            "One sample (s)",
            "`classify`, 1,000 samples with reports (s)",
        ]
    )
    new = sized_cohort(1000)
    table = pd.DataFrame((2**new.values * 10).astype(int), new.genes, new.sample_names)
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(Path(folder, "new.tsv"), sep="\t")
        for samples in (90, 900):
            time_reference(sized_cohort(samples), table, Path(folder))


if __name__ == "__main__":
    compare()
    print()
    time_everything()
