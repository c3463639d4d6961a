"""Every setting that can change a figure, and is no default, is in its caption."""

import re
from dataclasses import replace
from importlib import import_module

import numpy as np
import pytest

import renalmap
from renalmap.analysis.genes.signature import Signature
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.panel.settings import PanelOptions
from renalmap.analysis.work import Work
from renalmap.components.captions import Change, with_changes
from renalmap.components.consensus import heatmaps
from renalmap.components.outputs import Chart
from renalmap.library.analyses.report.steps import Analyses
from renalmap.library.gathering import gather_inputs
from renalmap.library.options import OPTIONS, ReportOptions
from renalmap.library.steps import Step
from tests.synthetic import three_classes

PLAIN = three_classes(per_class=12, genes=240)
COLUMNS = {
    "study": ["Ash", "Elm"],
    "site": ["left", "left", "right"],
    "age": [40 + 7 * at % 31 for at in range(31)],
    "lived": [9, 30, 14, 50, 41],
    "fate": ["gone", "here", "gone", "gone", "here", "gone", "here"],
}
SHEET = PLAIN.samples.assign(**{name: np.resize(cells, 36).astype(str) for name, cells in COLUMNS.items()})
COHORT = PLAIN.assemble("three", PLAIN.expression, SHEET)
OTHER = three_classes("other", per_class=8, genes=240)
GENES = tuple(COHORT.genes)
SETS = {f"Set {'ABC'[at % 3]}{at}": GENES[at % 3 :: 3][at : at + 25] for at in range(9)}
HELD = {"genes": Signature(name="mine", genes=GENES[:230]), "gene_sets": SETS}

# For each setting, a value that is no default.
VALUES = {
    "preset": "paper", "seed": 77, "classes": ("ccRCC", "chRCC", "normal"), "studies": ("Ash", "Elm"),
    "genes": "mine", "correction": "blind", "reference_study": "Elm", "projection": "MDS",
    "n_neighbors": 7, "min_dist": 0.37, "metric": "cosine", "gene_count": 123, "gene_choice": "variable",
    "engine": "numba", "colour_by": "dbu", "colour_gene": "", "gene_sets": "ours",
    "iterations": 21, "eps": 1.15, "min_points": 4, "vote_threshold": 0.83, "group_count": 3,
    "dbu_correction": "none", "grid_genes": 25, "grid_metric": "euclidean", "grid_score": "silhouette",
    "tracks": ("site",), "names": ("S001",), "votes": "no", "group": "DBU2", "top_markers": 11,
    "by": "dbu", "cut": "tertiles", "groups": ("DBU1", "DBU2"), "covariates": ("age",), "trend": "on",
    "repeats": "once", "other_classes": "linking", "marker": GENES[5], "heatmap_genes": 26,
    "max_p_adj": 0.061, "min_fold_change": 1.7, "min_auc": 0.81, "min_sensitivity": 0.62, "min_accuracy": 0.63,
    "size": 9, "pin": (GENES[2],), "drop": (GENES[3],), "folds": 3, "validate": ("other",),
    "validation_genes": "funnel", "min_set_size": 6, "max_set_size": 321, "null": "samples", "rank_by": "t",
    "permutations": 555, "second_groups": ("normal", "chRCC"), "gene_list": " ".join(GENES[:24:3]),
    "list_p_adj": 0.071, "list_fold_change": 1.3, "pathway": "Set B4", "min_overlap": 0.85,
    "time": ("lived",), "event": "fate", "event_values": ("gone",), "baseline": "DBU2",
    "variables": ("age", "site"), "variable": "site", "node_genes": 16, "filter_fold": 1.1,
    "filter_share": 0.15, "filter_studies": "relevant", "min_integrative": -0.9, "max_pfp": 0.093,
    "min_posterior": 0.77, "max_training": 432, "predictor": "bccp", "node": 2, "dendrogram_study": "Elm",
    "measured_in": "three", "housekeepers": 2, "panel_size": 8,
}  # fmt: skip
IN_WORDS = {"bccp": "Bayesian", 0.85: "85%", VALUES["gene_list"]: GENES[0]}
INSTEAD = {"names": ("S002",), "validate": ("fewer",), "validation_genes": "gene-set"}
MODELS = {name: model for name, model in OPTIONS.items() if name != "report"} | {"panel": PanelOptions}


def charts(shown):
    return {key: chart for key in shown.figures if isinstance(chart := shown.figure(key), Chart)}


def states(chart, value):
    words = IN_WORDS.get(value, value)
    return all(
        re.search(rf"(?i)(?<![\w.]){re.escape(str(word))}(?!\d)", f"{chart.title} {chart.caption}")
        for word in (words if isinstance(words, tuple) else [words])
    )


@pytest.mark.parametrize("command", MODELS)
def test_each_setting_that_can_change_a_figure_is_in_its_caption(command):
    renalmap.save(COHORT)
    renalmap.save(OTHER)
    renalmap.save(replace(OTHER.take(samples=np.arange(20)), name="fewer"))
    model, module = MODELS[command], import_module(f"renalmap.library.analyses.{command}")
    given = {name: VALUES[name] for name in model.options()}
    options = model.of(**given)
    held = {name: HELD[name] for name in HELD if name in given}
    inputs, work = gather_inputs(COHORT, options, held), Work()
    without = {name: model.of(**{each: given[each] for each in given if each != name}) for name in given}
    steps = {step for step in vars(module).values() if isinstance(step, Step) and step.model is model}
    read = {
        step: {name for name in given if step.key(inputs, without[name]) != step.key(inputs, options)}
        for step in steps
    }
    # What no result depends on can only change a drawing, so that is tried.
    drawing = given.keys() - set().union(*read.values()) | given.keys() & {"group_count"}
    unsaid = []
    for step in steps:
        result = step.result(inputs, options, work)
        drawn = charts(step.shown(result, inputs, options, work))
        changing = {key: read[step] - set(step.stated) for key in drawn}
        for name in drawing - read[step] if drawn else ():
            for key, chart in charts(step.shown(result, inputs, without[name], work)).items():
                if key in drawn and chart.figure.to_json() != drawn[key].figure.to_json():
                    changing[key].add(name)
        for name in step.stated:
            other = model.of(**given | {name: INSTEAD[name]})
            for key, chart in charts(step(gather_inputs(COHORT, other, held), other, work)).items():
                if key in drawn and chart.exported_caption == drawn[key].exported_caption:
                    assert chart.figure.to_json() == drawn[key].figure.to_json(), (key, name)
        for key, names in changing.items():
            unsaid += [(key, name) for name in names if not states(drawn[key], given[name])]
    assert unsaid == []


def test_defaults_add_nothing_and_a_setting_is_said_once():
    plain = renalmap.dbu(COHORT, iterations=20, min_dist=0.3).captions["votes"]
    assert "Settings" not in plain and "min_dist 0.3" in plain
    changed = renalmap.dbu(COHORT, iterations=20, vote_threshold=0.9, reference_study="Elm").captions["votes"]
    assert changed.endswith("Settings: reference study = Elm; vote threshold = 0.9.")


def test_a_reference_and_a_panel_state_theirs_too():
    for build in (renalmap.reference, renalmap.panel):
        captions = build(COHORT, classes=("ccRCC", "chRCC")).captions.values()
        assert captions and all("Settings: classes = ccRCC and chRCC" in caption for caption in captions)


def test_a_like_number_does_not_pass_for_the_setting():
    chart = Chart(None, "Map", "Of 1,200 iterations (eps 0.55).", None)
    changes = [Change("iterations", "Iterations", 200), Change("eps", "Radius", 0.5)]
    assert with_changes(chart, changes).caption.endswith("Settings: iterations = 200; radius = 0.5.")
    assert with_changes(chart, [changes[0]._replace(value=1200)]) is chart


def test_the_vote_heatmap_holds_every_iteration_or_says_what_it_draws(monkeypatch):
    result = renalmap.dbu(COHORT, iterations=1100, gene_count=20, n_neighbors=5, eps=1)._outputs.result
    whole = heatmaps.iterations_heatmap(result, COHORT)
    assert len(whole.data) == len(whole.figure.data[0].z) == 1100
    monkeypatch.setattr(heatmaps, "MOST_VOTES_DRAWN", 3600)
    thinned = heatmaps.iterations_heatmap(result, COHORT)
    assert (len(thinned.data), len(thinned.figure.data[0].z)) == (1100, 100)
    assert "100 evenly spaced iterations are drawn" in thinned.caption


def test_the_grid_says_where_its_best_is_and_a_report_draws_that_sheet():
    inputs, work = Inputs(COHORT), Work()
    shown = Analyses(inputs, ReportOptions.of(), work).grid()
    best = shown.listing("cells").data.iloc[0]
    drawn = shown.figure("grid")
    assert drawn.data["separation"].max() == best["separation"]
    assert "the best of all 45 is outlined" in drawn.caption
    other = "euclidean" if best["metric"] == "cosine" else "cosine"
    asked = Analyses(inputs, ReportOptions.of(grid_metric=other), work).grid().figure("grid")
    assert f"the best of all 45 is on 25 genes with {best['metric'].title()} distance" in asked.caption

    clicked = {name: best[name] for name in shown.listing("cells").click_sets}
    opened = renalmap.umap(COHORT, **{"gene_choice": "variable"} | clicked).embedding
    np.testing.assert_allclose(opened[["x", "y"]], shown.result.layouts[best.name], atol=1e-4)
