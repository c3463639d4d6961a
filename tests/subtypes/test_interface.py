"""The command and the page, as a user meets them."""

import json

import pandas as pd
import pytest

from renalmap.analysis.inputs import Inputs
from renalmap.components.outputs import Chart
from renalmap.library.analyses.subtypes import TREE
from renalmap.library.options import SubtypesOptions
from renalmap.library.store.cohorts import save_cohort
from renalmap.library.store.signatures import load_signature, signature_names
from tests.subtypes.simulate import FOUR, run, simulate


@pytest.fixture
def cohorts():
    save_cohort(simulate({"a": FOUR, "b": FOUR}))
    save_cohort(simulate({"c": {"pRCC": 7}}, name="other", seed=1))


def test_the_command_writes_every_scheme_predictor_and_size(cohorts, cli, tmp_path):
    printed = cli("subtypes", "training", "--out", tmp_path, "--validate", "other", "--folds", 3)
    table = pd.read_csv(tmp_path / "validation.tsv", sep="\t")
    assert list(table)[:6] == ["scheme", "predictor", "genes", "n", "correct", "unclassified"]
    assert set(zip(table["scheme"], table["n"], strict=True)) == {
        ("k-fold", 48),
        ("leave-one-study-out", 48),
        ("external", 7),
    }
    assert (len(table), set(table["predictor"]), set(table["genes"])) == (
        18,
        {"centroid", "bccp"},
        {50, 24, 10},
    )
    assert "7 of 7 on other (pRCC only)" in printed
    external = pd.read_csv(tmp_path / "external.tsv", sep="\t")
    assert list(external)[:6] == ["cohort", "n", "correct", "accuracy", "accuracy_low", "accuracy_high"]
    assert external.iloc[:, :4].to_numpy().tolist() == [["other", 7, 7, 1]]
    assert json.loads((tmp_path / "run.json").read_text())["settings"]["correction"] == "none"


def test_the_command_fails_if_no_external_cohort_can_be_used(cohorts, cli, tmp_path):
    save_cohort(simulate({"c": FOUR}, name="tiny").take(genes=[0, 1]))
    command = ("subtypes", "training", "--out", tmp_path, "--folds", 2, "--validate", "tiny")
    assert "tiny shares 2 genes" in cli.fails(*command)
    assert "7 of 7 on other" in cli(*command, "--validate", "other")


def test_the_command_saves_all_node_signatures_or_none(cohorts, cli, tmp_path):
    command = ("subtypes", "training", "--out", tmp_path, "--folds", 2, "--save", "tree")
    cli(*command, "--node", 3)
    assert set(load_signature("tree-3").higher_in.values()) == {"chRCC", "RO"}
    assert "tree-3 exists already" in cli.fails(*command)
    assert signature_names() == ["cogs", "tree-3"]
    cli(*command, "--overwrite")
    assert signature_names() == ["cogs", "tree-1", "tree-2", "tree-3"]
    assert "no node 4" in cli.fails(*command, "--node", 4)


@pytest.mark.parametrize("predictor", ["centroid", "bccp"])
def test_figures_keep_users_text_as_text_and_count_every_call(predictor):
    cohort = simulate({"<i>s": {"<b>x</b>": 5, "=1+1": 5, "unclassified": 5, "007": 5}, "t": {"007": 1}})
    result = run(cohort)
    shown = TREE.show(result, Inputs(cohort), SubtypesOptions(predictor=predictor))
    charts = {name: draw() for name, draw in shown.figures.items()}
    drawn = "".join(str(chart.figure.to_dict()) for chart in charts.values() if isinstance(chart, Chart))
    assert "&lt;b&gt;x" in drawn
    assert "<b>x" not in drawn.replace("'legendgroup': '<b>x", "")
    assert "<i>s" not in drawn.replace("'legendgroup': '<i>s", "")
    assert charts["confusion-k-fold"].data.iloc[:, 1:].to_numpy().sum() == 20
    assert shown.listing("table-2").data["n in <i>s"].tolist() == [
        5,
        5,
        5,
        5,
        20,
    ]


def test_the_page_validates_on_a_chosen_cohort_and_saves_a_chosen_node(cohorts, dashboard):
    dashboard.open("/subtypes?cohort=training&folds=3&node=7&dendrogram_study=gone")
    assert dashboard.text(".command").endswith("--folds 3")
    assert "48 of 48" in dashboard.text("#subtypes-key-figures")
    assert "Errors by predictor" not in dashboard.text("#page")
    dashboard.click("#subtypes-section .folded summary")
    assert "No external cohort is chosen" in dashboard.text("#subtypes-untested")
    dashboard.choose("node", "3: chRCC vs RO")
    dashboard.until(lambda: "Signature of chRCC vs RO" in dashboard.text("#subtypes-heatmap-card"))
    dashboard.find("#subtypes-name").send_keys("pink")
    dashboard.click("#subtypes-save")
    dashboard.until(lambda: "pink" in signature_names())
    assert set(load_signature("pink").higher_in.values()) == {"chRCC", "RO"}
    dashboard.choose("validate", "other")
    dashboard.until(lambda: "7 of 7" in dashboard.text("#subtypes-key-figures"))
    dashboard.until(lambda: "68/72 (94%)" in dashboard.text("#subtypes-table-2"))
    dashboard.until(lambda: "other\n7/7" in dashboard.text("#subtypes-external"))
    assert "--validate other" in dashboard.text(".command")
