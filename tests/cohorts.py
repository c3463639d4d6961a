"""The real cohorts, imported once for the whole session."""

import pandas as pd
import pytest

from renalmap.analysis.importing.cohort import import_cohort


def _imported(folder, *files, **options):
    return import_cohort(
        folder.name, [folder / file for file in files], sheet=folder / "samples.tsv", **options
    )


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
