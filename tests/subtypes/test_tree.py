"""The tree on different class sets and study designs."""

from dataclasses import replace

import numpy as np
import pytest

from renalmap.analysis.cohort.model import Study
from renalmap.analysis.errors import UserError
from renalmap.analysis.genes.signature import Signature
from renalmap.analysis.subtypes.classifier import even_draw
from renalmap.analysis.subtypes.published import TRAINING_SAMPLES, VALIDATION_CORRECT, VALIDATION_SAMPLES
from renalmap.analysis.subtypes.screening import BEYOND_STUDY, INTEGRATIVE, RANK_PRODUCT, VARIATION
from renalmap.analysis.subtypes.settings import SubtypesSettings
from renalmap.analysis.subtypes.tree import PAPER_TREE, grow_tree
from renalmap.analysis.subtypes.validation import METHOD, count_outcomes, scored, table_2, table_3
from tests.subtypes.simulate import FOUR, MARKERS, run, says, simulate


def accuracy(result, scheme="k-fold"):
    return (
        scored(result.calls, scheme=scheme, predictor="centroid", genes=50)["outcome"] == "correct"
    ).mean()


@pytest.fixture(scope="module")
def four_subtypes():
    return run(simulate({"a": FOUR, "b": FOUR, "c": FOUR}), simulate({"d": FOUR}, name="other", seed=1))


def test_the_four_subtypes_get_the_papers_tree_and_every_validation(four_subtypes):
    assert tuple(node.split for node in four_subtypes.nodes) == PAPER_TREE
    table = count_outcomes(four_subtypes.calls, METHOD)
    assert len(table) == 3 * 2 * 3
    assert table.groupby("scheme")["n"].max().to_dict() == {
        "k-fold": 72,
        "leave-one-study-out": 72,
        "external": 24,
    }
    assert table["accuracy"].min() > 0.95
    assert four_subtypes.node_accuracy["n"].head(3).tolist() == [72, 42, 30]


def test_a_node_chooses_the_markers_of_its_sides_and_saves_as_a_signature(four_subtypes):
    signature = four_subtypes.signature(four_subtypes.nodes[2]).named("eosinophilic")
    marked = {2: "chRCC", 3: "RO"}
    assert signature.higher_in == {gene: marked[int(gene[1:]) // MARKERS] for gene in signature.genes}
    assert (len(signature.genes), len(signature.chosen_from)) == (50, 72)


def test_integrative_correlation_drops_the_noise_genes(four_subtypes):
    steps = four_subtypes.nodes[0].steps
    assert steps[VARIATION].passed > 300
    assert 6 * MARKERS <= steps[INTEGRATIVE].passed < 250


def test_the_papers_tables_stand_beside_ours(four_subtypes):
    total = table_2(four_subtypes.calls).iloc[-1]
    assert total[["scheme", "n", "n in d", "paper_correct", "paper_n"]].tolist() == [
        "external",
        24,
        24,
        68,
        72,
    ]
    rates = table_3(four_subtypes.calls).set_index(METHOD)
    assert rates.loc[("external", "centroid", 24), "paper_misclassified_percent"] == 6.9
    assert rates.loc[("k-fold", "bccp", 10), "paper_unclassified_percent"] == 6.0


def test_the_published_counts_add_up_to_the_papers_totals():
    assert sum(sum(study.values()) for study in TRAINING_SAMPLES.values()) == 149
    for name, (_, total) in VALIDATION_CORRECT.items():
        assert sum(study.get(name, 0) for study in VALIDATION_SAMPLES.values()) == total


def test_the_preset_has_the_papers_values():
    paper = SubtypesSettings(preset="paper")
    assert (paper.filter_fold, paper.filter_share, paper.filter_studies) == (1.5, 0.2, "all")
    assert (paper.min_integrative, paper.max_pfp, paper.min_posterior) == (0.5, 0.001, 0.8)
    assert (paper.selection.correction, paper.sizes) == ("none", [50, 24, 10])


@pytest.mark.parametrize(
    ("classes", "tree"),
    [
        (["chRCC", "RO"], ["chRCC vs RO"]),
        (["ccRCC", "pRCC", "RO"], ["ccRCC + pRCC vs RO", "ccRCC vs pRCC"]),
        (
            ["ccRCC", "chRCC", "RO", "normal"],
            ["ccRCC + chRCC + RO vs normal", "ccRCC vs chRCC + RO", "chRCC vs RO"],
        ),
    ],
)
def test_other_class_sets_get_a_tree_of_their_own(classes, tree):
    result = run(simulate({"a": dict.fromkeys(classes, 9)}))
    assert sorted(node.split.name for node in result.nodes) == sorted(tree)
    assert accuracy(result) == 1


@pytest.mark.parametrize("seed", range(10))
def test_the_papers_tree_survives_any_other_classes_whatever_the_values(seed):
    labels = np.array([*FOUR, "normal", "Wilms", "other"] * 2, object)
    root, *splits = grow_tree(np.random.default_rng(seed).normal(size=(5, len(labels))), labels)
    assert ("normal",) in (root.first, root.second)
    renal = [{frozenset(side) & set(FOUR) for side in (each.first, each.second)} for each in splits]
    assert all({frozenset(each.first), frozenset(each.second)} in renal for each in PAPER_TREE)


def test_another_tumour_hangs_beside_the_subtype_that_it_resembles():
    cohort = simulate({"a": FOUR | {"pRCC": 12}})
    cohort.samples.loc[cohort.sample_names[8:14], "label"] = "type 2"
    assert "pRCC vs type 2" in [node.split.name for node in run(cohort).nodes]


def test_ratios_and_absolute_levels_never_train_one_tree():
    mixed = {"a": Study(), "b": Study(scale="ratio")}
    result = run(replace(simulate({"a": FOUR, "b": FOUR}), studies=mixed))
    assert set(result.samples["study"]) == set(result.calls["study"]) == {"a"}
    assert says(result, "Left out b: one tree cannot learn from both")
    result = run(replace(simulate({"a": {"RO": 5}, "b": FOUR}), studies=mixed))
    assert set(result.samples["study"]) == {"b"}


def test_tumours_that_are_not_renal_are_joined_by_their_likeness():
    cohort = simulate({"a": FOUR})
    cohort.samples["label"] = cohort.samples["label"].map(
        {"ccRCC": "B", "pRCC": "D", "chRCC": "A", "RO": "C"}
    )
    assert run(cohort).nodes[0].split.name == "A + C vs B + D"


def test_a_single_study_is_explained():
    result = run(simulate({"a": FOUR}))
    assert set(result.calls["scheme"]) == {"k-fold"}
    assert result.nodes[0].steps[INTEGRATIVE].passed is None
    assert says(result, "With a single study")


def test_a_class_missing_from_a_study_is_explained_and_goes_unscored_when_training_lacks_it():
    result = run(simulate({"a": FOUR, "b": {"ccRCC": 8, "pRCC": 8, "chRCC": 8}}))
    assert result.nodes[2].studies == ("a",)
    assert result.nodes[2].steps[BEYOND_STUDY].passed < result.nodes[2].steps[VARIATION].passed
    assert says(result, "so not RO of a")
    assert "RO" not in set(scored(result.calls, scheme="leave-one-study-out")["label"])
    assert accuracy(result) == accuracy(result, "leave-one-study-out") == 1


def test_a_node_with_no_study_on_both_sides_is_marked_as_confounded():
    result = run(simulate({"a": {"chRCC": 9}, "b": {"RO": 9}}))
    assert result.nodes[0].steps[RANK_PRODUCT].passed is None
    assert says(result, "chRCC vs RO is confounded with study")
    assert says(result, "Not left out in turn: a and b")


def test_a_node_where_no_gene_passes_goes_on_with_the_next_best_and_says_so():
    result = run(simulate({"a": {"chRCC": 9, "RO": 9}}, effect=0))
    assert (result.nodes[0].steps[RANK_PRODUCT].kept, len(result.nodes[0].genes)) == (200, 50)
    assert says(result, "At chRCC vs RO, the rank product passes no gene")


def test_a_study_of_one_class_has_no_veto_unless_the_paper_is_followed():
    cohort = simulate({"a": FOUR, "b": {"ccRCC": 9}})
    cohort.values[:, -9:] = cohort.values[:, [-1]] + np.random.default_rng(0).normal(0, 0.1, (400, 9))
    assert run(cohort).nodes[2].steps[VARIATION].passed > 300
    assert run(cohort, preset="paper").nodes[2].steps[VARIATION].passed == 0


def test_a_gene_set_limits_the_signatures_and_a_short_one_is_explained():
    genes = tuple(f"G{gene:05}" for gene in range(0, 210, 10))
    result = run(simulate({"a": FOUR}), signature=Signature(name="few", genes=genes), node_genes=8)
    assert all(len(node.genes) == 8 and set(node.genes["gene"]) < set(genes) for node in result.nodes)
    assert says(result, "the rows for 50 and 24 genes use all 21")


def test_unlabelled_samples_and_tiny_classes_are_left_out_and_named():
    result = run(simulate({"a": {"ccRCC": 8, "pRCC": 8, "RO": 2, "": 4}}))
    assert len(result.samples) == 16
    assert says(result, "for want of a label: 4 samples")
    assert says(result, "to learn from: RO")


def test_one_class_is_refused_with_the_counts():
    with pytest.raises(UserError, match="have 8 ccRCC and 2 RO"):
        run(simulate({"a": {"ccRCC": 8, "RO": 2}}))


def test_a_large_cohort_trains_on_a_draw_that_keeps_small_classes_whole_and_tests_everyone():
    cohort = simulate({"a": {"ccRCC": 200, "RO": 6}})
    drawn = cohort.labels[even_draw(cohort.labels, cohort.sample_studies, 100, 0)]
    assert (len(drawn), (drawn == "RO").sum()) == (100, 6)
    result = run(cohort, max_training=100)
    assert set(count_outcomes(result.calls, METHOD)["n"]) == {206}
    assert says(result, "at most 100 samples")
