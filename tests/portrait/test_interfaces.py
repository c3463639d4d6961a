"""Names and colours, and the command."""

from dataclasses import replace

import pandas as pd

import renalmap
from renalmap.analysis.consensus import dbu
from renalmap.analysis.consensus.naming import given_names
from renalmap.components.colouring import dbu_colours, group_colours
from renalmap.components.theme import RENAL_COLOURS
from tests.synthetic import three_classes

COHORT = three_classes()
NAMES = tuple(COHORT.samples.index)


def test_a_name_and_a_shade_stay_with_their_samples():
    cohort = replace(COHORT, lassos={"odd": NAMES[:4]})
    first, second = {"DBU1": NAMES[4:14], "DBU2": NAMES[:4]}, {"DBU1": NAMES[14:], "DBU3": NAMES[:5]}
    assert given_names(first, cohort) == {"DBU1": "DBU1", "DBU2": "odd"}
    assert given_names(second, cohort)["DBU3"] == "odd"
    assert given_names({"DBU1": NAMES[:14]}, cohort) == {"DBU1": "DBU1"}
    most, shade = dbu_colours(first, cohort).values()
    assert most == RENAL_COLOURS["ccRCC"] != shade
    assert shade == dbu_colours(second, cohort)["DBU3"] == group_colours(["odd"], cohort)["odd"]
    whole = replace(COHORT, lassos={"all": NAMES[:14]})
    assert len(set(group_colours(["all", "ccRCC"], whole).values())) == 2


def test_a_dbu_group_has_its_colour_in_a_contrast():
    volcano = renalmap.markers(COHORT, groups="DBU2", iterations=20).figures["volcano"]
    assert {trace.name: trace.marker.color for trace in volcano.data}["Higher in DBU2"] == RENAL_COLOURS[
        "chRCC"
    ]


def test_a_set_that_is_too_small_to_test_is_named():
    sets = {"tiny": COHORT.genes[:4].tolist(), "fair": COHORT.genes[:60:3].tolist()}
    found = renalmap.portrait(replace(COHORT, lassos={"odd": NAMES[:9]}), group="odd", gene_sets=sets)
    assert any("measured genes: tiny (4)." in caveat for caveat in found.caveats)


def test_the_command_portrays_each_group_and_names_one(cli, tmp_path, monkeypatch):
    renalmap.save(COHORT)
    words = "portrait", "three", "--iterations", 20, "--out", tmp_path
    assert "Say which group" in cli.fails(*words, "--save", "pale")
    monkeypatch.delattr(dbu, "cluster")  # naming runs no iteration again
    assert "already names" in cli.fails(*words, "--group", "dbu2", "--save", "DBU1")
    cli(*words, "--group", "dbu2", "--save", "pale")
    assert "pale (DBU2)" in cli(*words)
    groups = pd.read_csv(tmp_path / "groups.tsv", sep="\t")
    assert groups["name"].tolist() == ["DBU1", "pale", "DBU3"]
    assert "identical" in cli("rerun", tmp_path, "--out", tmp_path / "again")
    assert "Choose from DBU1" in cli.fails(*words, "--group", "DBU9")


def test_p_values_are_marked_as_descriptive_only_where_expression_made_the_groups():
    cohort = replace(COHORT, lassos={"odd": NAMES[:6]})
    for group, marked in (("odd", True), ("ccRCC", False)):
        markers = renalmap.markers(cohort, groups=group)
        pathways = renalmap.pathways(cohort, groups=group, min_set_size=5, permutations=500)
        assert ("descriptive" in markers.markers) == ("descriptive" in pathways.pathways) == marked
        assert ("(descriptive)" in markers.captions["volcano"]) == marked
