import re
from dataclasses import replace

import pytest

from renalmap.analysis.cohort.model import Study
from renalmap.components.report.document import Chapter, Division, Document, Finding
from renalmap.components.report.methods import data_method, write_methods
from renalmap.components.report.references import REFERENCES
from tests.markers.cohorts import simulate
from tests.report.test_report import SETTINGS, small, written


def methods_of(*statements):
    chapters = [Chapter("", "", Finding("", [], [], each), "Topic") for each in statements]
    return write_methods(Document("", "", False, [Division("", chapters)], "", ""))


def test_a_method_is_cited_where_it_is_first_named_and_nothing_is_said_twice():
    methods = methods_of("By ssGSEA and GC-RMA.\nAgain ssGSEA.", "Again ssGSEA.\nThe 2022 paper, with (DBU).")
    assert methods.paragraphs["Topic"].replace("\xa0", " ") == (
        "By ssGSEA [1] and GC-RMA [2]. Again ssGSEA. The 2022 paper [3], with (DBU) [3]."
    )
    assert [each.split()[0] for each in methods.references] == ["Barbie", "Wu", "Bin"]


def test_each_study_gets_its_own_preprocessing_and_no_import_log():
    cohort = simulate({("A", "arrays"): 4, ("A", "reads"): 4})
    summarised = "Summarised 4 HG-U133A arrays by GC-RMA, with hgu133acdf and hgu133aprobe."
    studies = {
        "arrays": Study(decisions=(summarised, "Genes are in rows.")),
        "reads": Study(
            scale="counts", decisions=("Filled 3 missing values with the gene's median in this study.",)
        ),
    }
    cohort = replace(cohort, studies=studies, excluded=("s000",), imported_labels={"s001": "B"})
    text = data_method(cohort, cohort, [])
    for phrase in (
        "HG-U133A arrays in arrays were summarised by GC-RMA",
        "Read counts in reads were converted",
        "Missing values in reads were replaced",
        "left out 1 sample (s000)",
        "The class of 1 sample was set after import (s001)",
    ):
        assert phrase in text
    assert not re.search("as supplied|in rows", text)


def test_a_real_import_is_described(tcga):
    text = data_method(tcga, tcga, [])
    for phrase in ("by TMM", "HGNC symbols", "several rows", "measured in every file", "no study expressed"):
        assert phrase in text


@pytest.mark.parametrize(
    ("options", "used", "unused"),
    [
        ({}, ["mutual nearest neighbours", "Reactome", "rotation test"], ["ComBat", "Hallmark", "fgsea"]),
        (
            {"correction": "labels", "gene_sets": "hallmark", "null": "genes"},
            ["ComBat", "Hallmark", "fgsea"],
            ["mutual nearest neighbours", "Reactome", "rotation test"],
        ),
    ],
)
def test_a_report_cites_what_it_ran_and_nothing_else(options, used, unused):
    cohort = small()
    samples = cohort.samples.assign(study=["x", "y"] * 12)
    cohort = replace(cohort, samples=samples, studies={"x": Study(scale="counts"), "y": Study()})
    text = written(cohort, SETTINGS.changed(min_set_size=2, **options))
    prose, references = text[text.rindex("Methods Data.") :].split(" References ")
    for name in (*used, "TMM", "UMAP", "DBSCAN", "limma", "GSEA", "2022 paper", "2011 paper"):
        assert REFERENCES[name] in references
    assert not [name for name in (*unused, "RMA", "KEGG", "Cox model") if REFERENCES[name] in references]
    cited = list(dict.fromkeys(map(int, re.findall(r"\[(\d+)\]", prose))))
    assert cited == list(range(1, len({each for each in REFERENCES.values() if each in references}) + 1))
