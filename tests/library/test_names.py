"""A user's name means the user's thing, also where it is spelt as one of our own words."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from dash import html
from flask import Flask

import renalmap
from renalmap.analysis.consensus.naming import with_lasso
from renalmap.analysis.genes.signature import Signature
from renalmap.components.case.answer import calls_list
from renalmap.components.colouring import by_name
from renalmap.dashboard.app import sidebar
from renalmap.dashboard.pages.controls import group_names, variable_options
from renalmap.dashboard.web.jobs import Jobs, attach_jobs
from renalmap.library.runtime import Runtime
from renalmap.library.store.signatures import save_signature
from tests.synthetic import three_classes

PLAIN = three_classes(per_class=10, genes=240)
NAMES = tuple(PLAIN.samples.index)
COHORT = replace(PLAIN, samples=PLAIN.samples.assign(histology=np.resize(["left", "right"], 30)))


@pytest.mark.parametrize("name", ["rest", "Rest"])
def test_a_class_called_rest_is_one_group_and_all_the_rest_another(name, cli, tmp_path):
    renalmap.save(three_classes(per_class=10, genes=240, labels=("ccRCC", "chRCC", name)))
    for ours, plain in {
        ("ccRCC", "rest"): ("ccRCC", "normal"),
        ("rest",): ("normal",),
        ("ccRCC",): ("ccRCC",),
        ("all the rest", "rest"): ("rest", "normal"),
    }.items():
        cli("markers", "three", "--out", tmp_path, "--groups", *ours)
        found = pd.read_csv(tmp_path / "markers.tsv", sep="\t")
        np.testing.assert_allclose(found["t"], renalmap.markers(PLAIN, groups=plain).markers["t"], rtol=1e-4)
    app = Flask(__name__)
    attach_jobs(app, Jobs(Runtime(1)))
    with app.app_context():
        assert group_names({"cohort": "three"})[:4] == ["ccRCC", "chRCC", name, "all the rest"]


@pytest.mark.parametrize("name", ["study", "histology", "others", "rest", "dbu", "other ccRCC"])
def test_a_lasso_of_any_name_is_its_samples_and_hides_nothing(name):
    renalmap.save(cohort := with_lasso(COHORT, name, NAMES[:4]))
    menu = {label: value for value, label in variable_options({"cohort": "three"}).items()}
    variable = menu[f"{name} (lasso)"]
    assert variable == (f"{name} (lasso)" if name in ("study", "histology") else name)
    assert {"class", "histology", "DBU group"} <= menu.keys()

    colours = renalmap.umap(cohort, colour_by=variable)._charts["map"].data["colour"]
    assert (colours == name).tolist() == [True] * 4 + [False] * 26
    assert renalmap.clinical(cohort, by=variable).summary["groups"][name] == 4
    assert set(by_name(cohort, "histology").values) == {"left", "right"}
    neutral = with_lasso(COHORT, "odd", NAMES[:4])
    expected = renalmap.markers(neutral, groups="odd").markers["t"].tolist()
    for asked in ({"groups": name}, {"by": variable}):
        assert renalmap.markers(cohort, **asked).markers["t"].tolist() == pytest.approx(expected)
    portraits = renalmap.portrait(cohort, group=name), renalmap.portrait(neutral, group="odd")
    assert portraits[0].markers["p_descriptive"].tolist() == pytest.approx(
        portraits[1].markers["p_descriptive"].tolist()
    )


def test_a_class_called_unclassified_is_a_call_and_no_call_is_not():
    cohort = three_classes(per_class=10, genes=240, labels=("A", "B", "unclassified"))
    values = cohort.expression
    new = pd.DataFrame({"own": values["S025"], "flat": 8.0 + np.arange(240) % 2 / 100})
    called = renalmap.classify(renalmap.panel(cohort), new)
    assert called.calls.set_index("sample")["call"].to_dict() == {
        "own": "unclassified",
        "flat": "no call",
    }
    shown = calls_list(called._outputs.result).data.set_index("sample")["call"]
    assert shown.to_dict() == {"own": "unclassified", "flat": "No call"}
    calls = renalmap.subtypes(cohort, min_posterior=1, node_genes=2, folds=3).calls
    assert set(calls["call"][calls["outcome"] == "unclassified"]) == {"no call"}
    assert "unclassified" in set(calls["call"][calls["outcome"] == "correct"])


def test_a_class_called_total_has_a_row_of_its_own():
    found = renalmap.subtypes(three_classes(per_class=10, genes=240, labels=("A", "B", "Total")), folds=2)
    assert found.table_2["label"].tolist() == ["A", "B", "Total", "All classes"]


def test_a_gene_set_may_be_called_all_genes_or_as_a_column_or_a_gene_is():
    renalmap.save(COHORT)
    gene = COHORT.genes[1]
    for name in ("All genes", "histology", gene, "mine"):
        save_signature(Signature(name=name, genes=tuple(COHORT.genes[:60:3])))
    [menu] = (
        each.options
        for each in html.Div(sidebar({}, "/map", {"cohort": "three"}))._traverse()
        if getattr(each, "id", "") == {"setting": "genes"}
    )
    assert {each["label"]: each["value"] for each in menu}.items() >= {
        ("All genes", "All genes"),
        ("No gene set", "all"),
    }
    assert len(renalmap.markers("three", genes="All genes").markers) == 20

    scores = {label: value for value, label in variable_options({"cohort": "three"}).items()}
    expected = renalmap.clinical("three", by="mine").patients
    for name in ("histology", gene):
        assert renalmap.clinical("three", by=scores[f"Score: {name}"]).patients.equals(expected)
    assert set(renalmap.clinical("three", by="histology").patients["group"]) == {"left", "right"}


def test_clinical_shows_a_dbu_group_under_its_name():
    samples = COHORT.samples.assign(
        OS=np.resize(["1", "1", "0"], 30), **{"OS.time": np.resize(["9", "40", "22", "31"], 30)}
    )
    cohort = with_lasso(replace(COHORT, samples=samples), "pale", NAMES[10:19])
    options = {"by": "dbu", "iterations": 20}
    found = renalmap.clinical(cohort, baseline="dbu2", **options)
    assert found.summary["groups"] == {"DBU1": 10, "pale": 10}
    assert "DBU2" not in found.figures["survival"].to_json() + found.figures["forest"].to_json().replace(
        "baseline", ""
    )
    assert found.cox.query("note == 'baseline'")["level"].tolist() == ["pale"]
    by_number = renalmap.markers(cohort, groups=("DBU1", "DBU2"), iterations=20).markers
    assert renalmap.markers(cohort, **options).markers.equals(by_number)
