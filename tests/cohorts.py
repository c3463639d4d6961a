"""The real cohorts, imported once for the whole session."""

import pandas as pd
import pytest

from renalmap.analysis.case.samples import read_samples
from renalmap.analysis.importing.cohort import import_cohort


def _imported(folder, *files, **options):
    return import_cohort(
        folder.name, [folder / file for file in files], sheet=folder / "samples.tsv", **options
    )


def labelled_samples(real_data):
    """Every kidney sample with gene names, with the reviewed diagnosis where that is chromophobe."""
    files = sorted(real_data.glob("tcga-kidney/*.gz"))
    files += [next(real_data.glob(f"{name}/*.gz")) for name in ("kipan", "gse6344", "gtex-kidney")]
    samples = read_samples(files).samples
    sheets = (pd.read_csv(each, sep="\t", index_col=0) for each in real_data.glob("*/samples.tsv"))
    sheet = pd.concat(each for each in sheets if "histology" in each)
    labels = sheet["histology"].mask(sheet["reviewed_as"] == "ChRCC", "chRCC")
    return samples, labels.reindex([each.name for each in samples], fill_value="normal")


@pytest.fixture(scope="session")
def tcga(real_data):
    return _imported(real_data / "tcga-kidney", "rnaseqdb.tsv.gz", "rnaseqv2.tsv.gz")


@pytest.fixture(scope="session")
def nanostring(real_data):
    return _imported(real_data / "cogs-nanostring", "counts.csv")


@pytest.fixture(scope="session")
def kidpack(real_data):
    return _imported(real_data / "kidpack", "expression.tsv.gz")


@pytest.fixture(scope="session")
def few_tumours(real_data):
    """Enough of three classes, with their clinical sheet, to fill every page quickly."""
    kipan = _imported(real_data / "kipan", "expression.tsv.gz")
    return kipan.take(samples=kipan.samples.groupby("label").cumcount().to_numpy() < 14)


@pytest.fixture(scope="session")
def gse6344(real_data):
    return _imported(
        real_data / "gse6344", "expression.tsv.gz", platform=real_data / "annotation/GPL96.tsv.gz"
    )


@pytest.fixture(scope="session")
def four_studies(real_data, tmp_path_factory):
    """TCGA's two pipelines, GSE6344's arrays and GTEx's normal kidneys."""
    gtex = real_data / "gtex-kidney/counts.tsv.gz"
    sheets = [
        pd.read_csv(real_data / "tcga-kidney/samples.tsv", sep="\t").drop(columns="specimen"),
        pd.read_csv(real_data / "gse6344/samples.tsv", sep="\t").assign(study="gse6344"),
        pd.DataFrame({"sample": pd.read_csv(gtex, sep="\t", nrows=0).columns[2:], "study": "gtex"}),
    ]
    sheet = tmp_path_factory.mktemp("four") / "samples.csv"
    pd.concat(sheets).fillna("normal").to_csv(sheet, index=False)
    files = [*sorted(real_data.glob("tcga-kidney/*.gz")), real_data / "gse6344/expression.tsv.gz", gtex]
    return import_cohort("four", files, sheet=sheet, platform=real_data / "annotation/GPL96.tsv.gz")
