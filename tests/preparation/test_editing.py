from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from renalmap.analysis.cohort import editing
from renalmap.analysis.cohort.duplicates import without_overruled
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.errors import UserError


@pytest.fixture
def cohort():
    names = ["007", "NA", "c", "d"]
    sheet = {
        "label": ["chRCC", "RO", "Hybrid", ""],
        "duplicate_of": ["", "007", "007", ""],
        "histology": ["Chromophobe", "oncocytoma", "Hybrid", ""],
        "grade": ["low", "low ", "high", "high"],
    }
    return Cohort.assemble("c", pd.DataFrame(np.eye(4), columns=names), pd.DataFrame(sheet, names))


def test_a_typed_label_joins_the_class_that_it_names(cohort):
    edited = editing.relabel(cohort, {"007": "Unlabelled", "NA": "kich", "d": " hybrid"})
    assert edited.labels.tolist() == ["", "chRCC", "Hybrid", "Hybrid"]
    assert cohort.labels.tolist() == ["chRCC", "RO", "Hybrid", ""]


def test_the_spelling_of_a_whole_class_can_change(cohort):
    assert editing.relabel(cohort, {"c": "hybrid"}).classes == ["chRCC", "RO", "hybrid"]


def test_a_label_cannot_take_the_name_of_a_lasso(cohort):
    with pytest.raises(UserError, match="saved selection"):
        editing.relabel(replace(cohort, lassos={"Odd": ("c",)}), {"d": "odd"})


def test_another_column_gives_the_classes_and_the_first_brings_them_back(cohort):
    by_grade = editing.with_label_column(cohort, "grade")
    assert by_grade.labels.tolist() == ["low", "low", "high", "high"]
    assert editing.current_label_column(by_grade) == "grade"
    assert editing.with_label_column(by_grade, "histology").samples.equals(cohort.samples)


def test_edited_labels_survive_a_change_of_column(cohort):
    edited = editing.relabel(cohort, {"d": "RO"})
    back = editing.with_label_column(editing.with_label_column(edited, "grade"), "earlier labels")
    assert back.labels.tolist() == edited.labels.tolist()


def test_samples_can_be_left_out_and_put_back_but_not_all(cohort):
    fewer = editing.leaving_out(cohort, ["NA", "c"])
    assert editing.putting_back(fewer, ["c", "d"]).excluded == ("NA",)
    with pytest.raises(UserError, match="every sample"):
        editing.leaving_out(fewer, ["007", "d"])


def test_one_copy_of_each_specimen_stays(cohort):
    assert editing.spare_duplicates(cohort) == ["NA", "c"]
    assert editing.spare_duplicates(editing.leaving_out(cohort, ["007"])) == ["c"]
    assert editing.spare_duplicates(editing.as_distinct_specimens(cohort, ["c"])) == ["NA"]


def test_the_first_of_a_specimen_can_be_no_duplicate_and_the_others_stay_together(cohort):
    apart = editing.as_distinct_specimens(cohort, ["007"])
    assert apart.samples["duplicate_of"].tolist() == ["", "", "NA", ""]
    found_again = replace(apart, samples=apart.samples.assign(duplicate_of=cohort.samples["duplicate_of"]))
    assert without_overruled(found_again).samples.equals(apart.samples)
    assert not editing.as_distinct_specimens(apart, ["NA"]).samples["duplicate_of"].any()
    assert editing.as_distinct_specimens(cohort, ["d"]) is cohort


def test_only_a_colour_is_stored_as_one(cohort):
    assert editing.with_colour(cohort, "RO", "#112233").colours == {"RO": "#112233"}
    with pytest.raises(UserError, match="not a colour"):
        editing.with_colour(cohort, "RO", "red")
