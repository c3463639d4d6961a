import json
from dataclasses import replace

import pandas as pd
import pytest
from selenium.webdriver.support.expected_conditions import alert_is_present

from renalmap.library.store.cohorts import load_cohort, save_cohort
from renalmap.library.store.signatures import load_signature, signature_names
from tests.markers.cohorts import BRIDGED, relabelled, simulate, swapped

QUICK = ["--iterations", 20, "--eps", 1.5, "--n-neighbors", 8, "--folds", 3]


@pytest.fixture(autouse=True)
def cohorts(home):
    cohort = simulate({("A", "x"): 12, ("B", "x"): 12, ("C", "x"): 2}, markers=16)
    save_cohort(replace(cohort, genes=cohort.genes.where(cohort.genes != "g000", "DNAI3")))
    save_cohort(replace(simulate({("A", "y"): 12, ("B", "y"): 12}, markers=16, seed=1), name="second"))


def read(path):
    return pd.read_csv(path, sep="\t")


def test_markers_writes_the_documented_columns_and_its_figures(cli, tmp_path):
    said = cli("markers", "trial", "--groups", "B", "A", "--out", tmp_path, "--figures", "html")
    table = read(tmp_path / "markers.tsv")
    documented = "gene log_fc t p p_adj auc direction cutpoint sensitivity specificity accuracy"
    assert list(table.columns[:11]) == documented.split()
    assert table.set_index("gene").loc["DNAI3", "log_fc"] == pytest.approx(-3, abs=0.5)
    assert "is circular, and not scored" in said
    assert {path.stem for path in tmp_path.glob("*.html")} == {"volcano", "gene", "roc", "heatmap"}


def test_a_saved_signature_is_a_gene_set_in_another_cohort(cli, tmp_path):
    cli(
        "signature",
        "trial",
        "--size",
        16,
        "--validate",
        "second",
        "--save",
        "Mine",
        "--out",
        tmp_path,
        *QUICK,
    )
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary["held_out_accuracy"] == 1
    external = read(tmp_path / "external.tsv")
    assert list(external.columns[:6]) == [
        "cohort",
        "n",
        "correct",
        "accuracy",
        "accuracy_low",
        "accuracy_high",
    ]
    assert external[["cohort", "n", "correct", "auc"]].to_numpy().tolist() == [["second", 24, 24, 1]]
    assert (summary["headline"]["cohort"], summary["headline"]["correct"]) == ("second", 24)
    home, away = summary["validation"]
    assert (home["circular"], away["circular"], away["missing_genes"]) == (True, False, ["DNAI3"])
    assert list(load_signature("mine").genes) == read(tmp_path / "signature.tsv")["gene"].tolist()
    said = cli("markers", "second", "--genes", "mine", "--out", tmp_path)
    assert "24 of 24 samples" in said
    assert "lacks: DNAI3" in said
    save_cohort(swapped(load_cohort("second"), "A", "B"))
    said = cli("signature", "swapped", "--genes", "mine", "--out", tmp_path, *QUICK)
    assert "0 of 24 called right by Mine in swapped" in said


def test_no_output_holds_an_accuracy_that_study_alone_would_give(cli, tmp_path):
    save_cohort(replace(simulate(BRIDGED, study_effect=1, markers=16), name="bridged"))
    said = cli("signature", "bridged", "--groups", "A", "B", "--out", tmp_path, *QUICK)
    assert "cannot be measured" in said
    assert "%" not in said
    assert "agree with" not in said
    summary = json.loads((tmp_path / "summary.json").read_text())
    [clustered] = summary["validation"]
    withheld = (
        summary["held_out_accuracy"],
        summary["headline"]["accuracy"],
        clustered["clustering"],
        clustered["dbu"],
    )
    assert set(withheld) == {None}
    assert read(tmp_path / "accuracy.tsv")["accuracy"].isna().all()


def test_the_commands_explain_an_empty_funnel_and_a_tiny_class(cli, tmp_path):
    assert "Fold change ≥ 16" in cli.fails("signature", "trial", "--min-fold-change", 16, "--out", tmp_path)
    assert "C has 2 independent" in cli.fails("markers", "trial", "--groups", "A", "C", "--out", tmp_path)


def test_a_viewer_finds_a_gene_by_its_former_name_then_builds_and_saves_a_signature(dashboard):
    dashboard.open("/markers?cohort=trial&iterations=20&eps=1.5&n_neighbors=8")
    dashboard.find(".table-search input, input.table-search").send_keys("wdr63")
    dashboard.until(lambda: dashboard.text("#markers-table .ag-row [col-id='1']") == "DNAI3")
    dashboard.click("#markers-table .ag-row [col-id='1']")
    dashboard.until(lambda: "ROC curve of DNAI3" in dashboard.text("h2"))
    dashboard.until(lambda: "--marker DNAI3" in dashboard.text(".command"))
    dashboard.click("#markers-groups-swap")
    dashboard.until(lambda: "B against A" in dashboard.text("#markers-volcano-card"))

    dashboard.click("a[href='/signature']")
    dashboard.click("[aria-label='Drop g001']")
    dashboard.until(lambda: dashboard.text(".chip.dropped") == "g001")
    dashboard.find("#signature-name").send_keys("Mine\n")
    dashboard.until(lambda: "Saved 15 genes" in dashboard.text(".notice"))
    assert "g001" not in load_signature("mine").genes
    dashboard.until(lambda: "24 of 24 called right" in dashboard.text(".quoted"))
    dashboard.click("#validation-dbu-section summary")
    dashboard.until(lambda: "DBU group (circular)" in dashboard.text("#validation-dbu-section"))
    dashboard.drag("min_fold_change", 1)
    dashboard.until(
        lambda: "ends empty at 'Fold change ≥ 16'" in dashboard.text("#signature-headline-section")
    )
    dashboard.choose("genes", "Mine")
    dashboard.until(lambda: dashboard.text("#signature-delete") == "Delete Mine")
    dashboard.click("#signature-delete-button")
    dashboard.until(lambda: alert_is_present()(dashboard.driver)).accept()
    dashboard.until(lambda: "genes" not in dashboard.query)
    assert signature_names() == ["cogs"]


def test_a_gene_set_is_validated_in_a_cohort_without_labels(cli, tmp_path):
    cohort = simulate({("A", "x"): 12, ("B", "x"): 12}, markers=16)
    save_cohort(replace(relabelled(cohort, ""), name="bare"))
    (tmp_path / "genes.txt").write_text("\n".join(cohort.genes[:16]))
    said = cli("signature", "bare", "--genes", tmp_path / "genes.txt", "--out", tmp_path, *QUICK)
    assert "No genes were chosen" in said
    assert read(tmp_path / "validation_samples.tsv")["cluster"].value_counts().tolist() == [12, 12]
