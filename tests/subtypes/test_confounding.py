"""No accuracy is shown that study alone would give."""

import re

import pandas as pd
import pytest

from renalmap.analysis.inputs import Inputs
from renalmap.components.outputs import Chart
from renalmap.components.report import subtypes as report
from renalmap.components.subtypes.summary import headline
from renalmap.library.analyses.subtypes import TREE
from renalmap.library.options import SubtypesOptions
from renalmap.library.store.cohorts import save_cohort
from tests.subtypes.simulate import run, says, simulate

CONFOUNDED = {"a": {"ccRCC": 20}, "b": {"pRCC": 20}}
LOPSIDED = {"a": {"ccRCC": 40, "pRCC": 2}, "b": {"ccRCC": 2, "pRCC": 40}}
TWO_AND_TWO = {"a": {"ccRCC": 9}, "b": {"ccRCC": 9}, "c": {"pRCC": 9}, "d": {"pRCC": 9}}


def bridged(first, second):
    return {"a": {first: 20, "normal": 8}, "b": {second: 20, "normal": 8}}


@pytest.mark.parametrize("design", [CONFOUNDED, LOPSIDED, TWO_AND_TWO, bridged("ccRCC", "chRCC")])
def test_confounded_noise_has_no_accuracy_anywhere(design, cli, tmp_path):
    cohort = simulate(design, effect=0)
    save_cohort(cohort)
    printed = cli("subtypes", "training", "--out", tmp_path, "--folds", 3)
    assert "Not measurable" in printed
    assert "%" not in printed
    tables = {file.stem: pd.read_csv(file, sep="\t") for file in tmp_path.glob("*.tsv")}
    assert tables["validation"]["accuracy"].isna().all()
    assert tables["validation"]["doubt"].str.startswith("not measurable").all()
    assert set(tables["calls"]["outcome"]) == {"not scored"}
    assert all(tables[name].empty for name in ("class_accuracy", "table_2", "table_3"))

    result = run(cohort)
    shown = TREE.show(result, Inputs(cohort), SubtypesOptions())
    charts = {name: draw() for name, draw in shown.figures.items()}
    assert not any(isinstance(charts[name], Chart) for name in charts if re.match("confusion|accuracy", name))
    assert "cannot be measured" in report.accuracy(shown, "centroid").summary


@pytest.mark.parametrize(("seed", "correction"), list(enumerate(["auto", "auto", "labels", "blind"])))
def test_two_names_for_one_tumour_are_not_told_apart_through_a_real_bridge(correction, seed):
    result = run(simulate(bridged("X", "Y"), genes=3000, seed=seed), correction=correction)
    assert headline(result, "centroid")[0] == "Not measurable"
    nodes = result.node_accuracy.query("scheme == 'k-fold'").groupby("node")["n"].max()
    assert set(nodes.filter(regex="X.* vs .*Y|Y.* vs .*X")) == {0}


@pytest.mark.parametrize("design", [LOPSIDED, bridged("ccRCC", "chRCC")])
def test_real_differences_in_the_same_designs_are_scored(design):
    assert headline(run(simulate(design)), "centroid")[0] == "100.0%"


def test_a_class_that_is_a_study_of_its_own_is_learnt_but_not_scored():
    result = run(simulate({"a": {"ccRCC": 10, "pRCC": 10}, "b": {"RO": 30}}))
    assert "20 of 20 in 3-fold cross-validation (ccRCC and pRCC only)" in headline(result, "centroid")[1]
    assert says(result, "does not score RO of b")


def test_an_external_cohort_with_the_same_confounding_is_no_test():
    cohort = simulate(CONFOUNDED, effect=0)
    half = cohort.samples.index.str[-1].isin(list("13579"))
    result = run(cohort.take(samples=half), cohort.take(samples=~half))
    assert set(result.external["n"]) == {0}
    assert says(result, "No score for training. Not measurable")
