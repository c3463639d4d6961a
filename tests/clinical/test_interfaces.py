"""The commands, the page and the report, and a column as the groups of other analyses."""

import json

import pandas as pd
import pytest

import renalmap
from tests.clinical.cohorts import HYPOXIA, patients


def test_the_commands_write_their_files(cli, tmp_path):
    renalmap.save(patients())
    cli("clinical", "patients", "--by", "stage", "--time", "OS.time", "--event", "OS", "--out", tmp_path)
    assert pd.read_csv(tmp_path / "associations.tsv", sep="\t").columns[:4].tolist() == [
        "variable",
        "test",
        "p",
        "p_adj",
    ]
    assert json.loads((tmp_path / "summary.json").read_text())["logrank_p"] < 0.01
    cli("scores", "patients", "--gene-sets", "hallmark", "--out", tmp_path)
    assert len(pd.read_csv(tmp_path / "scores.tsv", sep="\t", index_col="sample")[HYPOXIA]) == 150
    assert "no column called 'stge'" in cli.fails("clinical", "patients", "--by", "stge", "--out", tmp_path)


def test_the_report_holds_table_1_survival_and_scores():
    result = renalmap.report(
        patients(), by="stage", gene_sets="hallmark", genes=list(patients().genes[:40]), iterations=5, folds=2
    )
    assert any(line.startswith("Survival: By stage") for line in result.lines)
    assert all(any(key in name for name in result.tables) for key in ("associations", "cox"))
    assert any("scores" in name for name in result._outputs.figures)


def test_a_column_defines_the_groups_of_a_contrast_and_a_track():
    cohort = patients()
    result = renalmap.markers(
        cohort, by="sex", groups=["m", "f"], covariates="class", tracks=["stage", "age"]
    )
    assert result.markers["higher_in"][:30].tolist() == ["MALE"] * 30
    assert {"Stage IV", "MALE"} <= {trace.name for trace in result.figures["heatmap"].data}
    assert (renalmap.markers(cohort, by="stage", groups="IV").markers["p_adj"] > 0.05).all()
    assert renalmap.pathways(cohort, by="sex", gene_sets="hallmark").pathways["pathway"][0] == HYPOXIA


def test_a_signature_of_a_column_is_validated_on_that_column():
    result = renalmap.signature(patients(), by="sex", validate=patients("second"), iterations=10, folds=3)
    assert result.external["correct"].item() >= 145


def test_dbu_groups_are_tested_on_the_sheet_but_not_on_genes():
    result = renalmap.clinical(patients(), by="dbu", variables=["sex", "CASP3"], iterations=10)
    assert result.associations["p"].fillna(1).tolist() == [pytest.approx(0, abs=1e-4), 1]


def test_the_page_goes_from_an_ambiguous_event_to_survival_by_a_gene(dashboard):
    sheet = patients().samples
    renalmap.save(patients(OS=sheet["OS"].map({"0": "1", "1": "2"})))
    dashboard.open("/clinical?cohort=patients")
    assert "not plain which" in dashboard.text("#survival-section")
    dashboard.choose("event_values", "2")
    dashboard.until(lambda: "Survival by class" in dashboard.text("#survival-section"))
    dashboard.click("#page h1")
    dashboard.click("#scores-sets .ag-row[row-index='0'] .ag-cell")
    dashboard.until(lambda: "score, cut at its median" in dashboard.text("#survival-section"))
    assert dashboard.query["by"].startswith("HALLMARK")
