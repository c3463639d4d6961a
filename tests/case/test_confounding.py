"""A reference neither scores nor calls by study."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from renalmap.analysis.case.freeze import freeze_reference
from renalmap.analysis.case.reference import read_reference, write_reference
from renalmap.analysis.case.settings import ReferenceSettings
from renalmap.analysis.errors import UserError
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.selection.subset import origin
from renalmap.analysis.work import Work
from renalmap.components.case.charts import reference_charts
from tests.case.conftest import calls, cohort_of, freeze, laboratory


def two_laboratories(first, second, labels=None):
    table = pd.concat([laboratory(first, 1), laboratory(second, 2)], axis=1)
    return cohort_of(table, labels or first + second, ["a"] * len(first) + ["b"] * len(second))


@pytest.mark.parametrize("strays", [0, 2])
def test_classes_that_are_merely_studies_are_refused(strays):
    labels = ["X"] * 40 + ["Y"] * strays + ["Y"] * 40 + ["X"] * strays
    normals = ["normal"] * (40 + strays)
    with pytest.raises(UserError, match="X and Y come from different studies"):
        freeze(two_laboratories(normals, normals, labels))


def test_a_stored_reference_whose_classes_are_its_studies_opens_but_makes_no_call(reference, newcomers):
    stored = replace(reference, samples=reference.samples.assign(study=reference.samples["label"]))
    opened = read_reference(write_reference(stored), "old.renalref")
    assert set(calls(opened, newcomers)["confidence"]) == {"none"}
    assert "%" not in opened.summary
    assert isinstance(reference_charts(opened)["held-out"](), str)


def test_one_tumour_under_a_name_for_each_study_has_no_accuracy_and_no_confident_call():
    tissues = ["ccRCC"] * 10 + ["normal"] * 10
    labels = [name for tumour in "XY" for name in [tumour] * 10 + ["normal"] * 10]
    frozen = freeze(two_laboratories(tissues, tissues, labels))
    assert "accuracy cannot be measured" in frozen.summary
    made = calls(frozen, laboratory(["ccRCC"] * 30, 1).iloc[:, 20:])
    assert "high" not in set(made["confidence"])


def test_two_tumours_bridged_by_normals_are_scored(newcomers):
    frozen = freeze(two_laboratories(["ccRCC", "normal"] * 10, ["pRCC", "normal"] * 10))
    assert (frozen.parted, len(frozen.scored)) == ([], 40)
    assert calls(frozen, newcomers.iloc[:, :2])["call"].tolist() == ["ccRCC", "pRCC"]


def test_a_class_that_is_a_study_of_its_own_is_not_scored_and_only_its_lookalikes_lose_confidence():
    frozen = freeze(two_laboratories(["ccRCC", "chRCC", "normal"] * 10, ["RO"] * 10))
    assert "of 30 (" in frozen.summary
    assert "leaves out RO of b" in frozen.summary
    made = calls(frozen, laboratory(["ccRCC", "chRCC", "RO"] * 4, 3))
    assert set(made.loc[made["confidence"] == "high", "call"]) == {"ccRCC"}


def test_duplicates_count_once(kidneys):
    sheet = kidneys.samples.copy()
    duplicates = sheet.index[sheet["label"] == "RO"]
    sheet.loc[duplicates[-3:], "duplicate_of"] = duplicates[:3]
    assert "of 47 (" in freeze(replace(kidneys, samples=sheet)).summary
    assert "of 50 (" in freeze(replace(kidneys, samples=sheet), repeats="all").summary


def test_samples_that_chose_the_genes_give_no_accuracy(kidneys):
    chosen = origin(Inputs(kidneys), kidneys.sample_names.tolist())
    chosen = chosen.model_copy(update={"name": "own", "genes": tuple(kidneys.genes[::20])})
    frozen = freeze_reference("own", Inputs(kidneys, chosen), ReferenceSettings(), Work())
    assert "its own samples chose its genes" in read_reference(write_reference(frozen), "own").summary


def test_the_correction_changes_only_the_map(kidneys, reference, newcomers):
    plain = freeze_reference("plain", Inputs(kidneys), ReferenceSettings(), Work())
    assert np.array_equal(plain.profiles, reference.profiles)
    assert calls(plain, newcomers)["probability"].equals(calls(reference, newcomers)["probability"])
