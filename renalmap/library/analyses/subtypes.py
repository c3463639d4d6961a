"""The 2011 paper's tree of signatures."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from renalmap.analysis.errors import UserError
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.selection.subset import match_names
from renalmap.analysis.subtypes.result import NodeSummary, StudyClustering, SubtypesResult
from renalmap.analysis.subtypes.run import run_subtypes
from renalmap.analysis.subtypes.settings import SubtypesView
from renalmap.analysis.subtypes.validation import EXTERNAL, METHOD, by_method, count_outcomes
from renalmap.analysis.wording import listing
from renalmap.analysis.work import Work
from renalmap.components.colouring import by_class, by_study
from renalmap.components.outputs import Chart, Figures, Outputs, figure_lines
from renalmap.components.subtypes.accuracy import (
    accuracy_chart,
    external_table,
    mistakes_table,
    scheme_confusion,
)
from renalmap.components.subtypes.node import (
    gene_counts,
    integrative_chart,
    node_heatmap,
    signature_table,
    steps_chart,
)
from renalmap.components.subtypes.summary import (
    SCHEME_NAMES,
    cohort_scores,
    headline,
    method,
    paper_tables,
    second_table,
    shown_external,
    third_table,
)
from renalmap.components.subtypes.tree import mds_chart, node_table, study_dendrogram, tree_chart
from renalmap.components.theme import class_colours
from renalmap.library.options import SubtypesOptions
from renalmap.library.steps import Step


def _show(result: SubtypesResult, inputs: Inputs, options: SubtypesOptions) -> Outputs[SubtypesResult]:
    predictor, nodes = options.view.predictor, _nodes(result, options.view)
    validation, external = by_method(result.calls), shown_external(result, predictor)
    withheld = validation.pop("withheld")
    doubt = validation["scheme"].map(result.doubts).mask(withheld != "", "not measurable: " + withheld)
    signatures = pd.concat({node.split.name: node.genes for node in result.nodes}, names=["node"])
    paper = paper_tables(result, simulated=inputs.simulated)
    quoted, cohorts = [headline(result, predictor)], cohort_scores(result, predictor)
    return Outputs(
        result,
        result.caveats,
        result.settings.flat(),
        quoted,
        lines=[
            *(
                f"Node {number}, {node.split.name}: {listing(node.genes['gene'], 4)}"
                for number, node in nodes.items()
            ),
            f"{method(result, predictor)}:",
            *figure_lines(quoted),
            *(f"    {line}" for line in cohorts if len(cohorts) > 1 or EXTERNAL in result.doubts),
        ],
        tables={
            "validation": validation.assign(doubt=doubt),
            **({"external": external} if len(external) else {}),
            "calls": result.calls.drop(columns="withheld"),
            "signatures": signatures.reset_index("node"),
            "class_accuracy": count_outcomes(result.calls, [*METHOD, "label"]),
            "node_accuracy": result.node_accuracy,
            "gene_counts": pd.concat([gene_counts(result, node) for node in result.nodes]),
            **paper,
        },
        figures=_figures(result, inputs, options.view),
        listings={
            "external": partial(external_table, result, predictor),
            "nodes": partial(node_table, result, predictor),
            "mistakes": partial(mistakes_table, result, predictor),
            "table-2": partial(second_table, result, paper["table_2"]),
            "table-3": partial(third_table, result, paper["table_3"]),
            **{f"node-{number}-genes": partial(signature_table, node) for number, node in nodes.items()},
        },
        signatures={f"-{number}": partial(result.signature, node) for number, node in nodes.items()},
    )


def _figures(result: SubtypesResult, inputs: Inputs, view: SubtypesView) -> Figures:
    cohort, predictor = inputs.cohort, view.predictor
    figures: dict[str, Callable[[], Chart | str]] = {
        "tree": partial(tree_chart, result, class_colours(cohort), predictor, view.node),
        **{f"confusion-{each}": partial(scheme_confusion, result, each, predictor) for each in SCHEME_NAMES},
        "accuracy": partial(accuracy_chart, result, predictor),
        "mds-study": partial(mds_chart, result, by_study(cohort)),
        "mds-class": partial(mds_chart, result, by_class(cohort)),
    }
    for number, node in _nodes(result, view).items():
        figures[f"node-{number}-steps"] = partial(steps_chart, result, node)
        figures[f"node-{number}-integrative"] = partial(integrative_chart, result, node)
        figures[f"node-{number}-heatmap"] = partial(node_heatmap, node, cohort)
    for number, clustering in _clusterings(result, view).items():
        figures[f"dendrogram-{number}"] = partial(study_dendrogram, result, clustering, cohort)
    return figures


def _nodes(result: SubtypesResult, view: SubtypesView) -> dict[int, NodeSummary]:
    if view.node > len(result.nodes):
        raise UserError(f"There is no node {view.node}. The last of this tree is {len(result.nodes)}.")
    return {number: node for number, node in enumerate(result.nodes, 1) if view.node in (0, number)}


def _clusterings(result: SubtypesResult, view: SubtypesView) -> dict[int, StudyClustering]:
    studies = [clustering.study for clustering in result.clusterings]
    named = match_names([view.dendrogram_study], studies, "study") if view.dendrogram_study else studies
    return {number: each for number, each in enumerate(result.clusterings, 1) if each.study in named}


def within_tree(result: SubtypesResult, options: SubtypesOptions) -> SubtypesOptions:
    """An address keeps its node and study when a filter leaves the tree without them."""
    view, studies = options.view, [clustering.study for clustering in result.clusterings]
    return options.changed(
        node=view.node if view.node <= len(result.nodes) else 0,
        dendrogram_study=view.dendrogram_study if view.dendrogram_study in studies else "",
    )


TREE = Step(SubtypesOptions, run_subtypes, lambda options: options.tree, _show, stated=("validate",))


def outputs(inputs: Inputs, options: SubtypesOptions, work: Work) -> Outputs[SubtypesResult]:
    shown = TREE(inputs, options, work)
    if "external" in shown.tables and not (shown.result.calls["scheme"] == EXTERNAL).any():
        raise UserError(" ".join(shown.tables["external"]["note"]))
    return shown
