"""The tree of signatures, and the studies before any tree."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.subtypes.result import NodeSummary, StudyClustering, SubtypesResult
from renalmap.analysis.subtypes.settings import Predictor
from renalmap.analysis.subtypes.tree import Classes, papers_classes
from renalmap.analysis.subtypes.validation import K_FOLD
from renalmap.analysis.wording import listing
from renalmap.components.colouring import Colouring, by_class
from renalmap.components.heatmap import dendrogram_figure
from renalmap.components.outputs import Chart, Table
from renalmap.components.scatter import plane_layout, sample_traces
from renalmap.components.subtypes.summary import NO_SCORE, doubts, fraction, method, scheme_phrase
from renalmap.components.theme import ACCENT, INK, MUTED, RULE, WARNING, escape, shortened, text_pixels

LEAF_PIXELS = 52
DEEPEST_WITH_GENES = 3  # a deeper tree has no room to name genes on its branches

Place = tuple[float, float]


def tree_chart(
    result: SubtypesResult, colours: dict[str, str], predictor: Predictor, picked: int = 0
) -> Chart:
    places = _places(result.nodes)
    depth = max(x for x, _ in places.values())
    table = _node_table(result, predictor)
    sizes = result.samples["label"].value_counts()
    annotations = [
        _note(places[frozenset([name])], f"<b>{escape(shortened(name, 14))}</b><br>n = {size:,}", INK, 11)
        for name, size in sizes.items()
    ]
    for node in result.nodes:
        if not node.studies:
            annotations.append(_note(places[frozenset(node.split.classes)], "*", WARNING, 15))
        if depth <= DEEPEST_WITH_GENES:
            annotations += _branch_genes(node, places)
    leaves = go.Scatter(
        _points([places[frozenset([name])] for name in sizes.index]),
        marker={"size": 15, "color": [colours[name] for name in sizes.index]},
        hoverinfo="skip",
    )
    hidden = {"visible": False, "fixedrange": True}
    layout = {
        "xaxis": hidden | {"range": [-0.08 * depth, 1.02 * depth]},
        "yaxis": hidden | {"range": [len(sizes) - 0.6, -0.5]},
        "margin": {"r": 24 + max(56, *(1.1 * text_pixels(shortened(name, 14)) for name in sizes.index))},
        "annotations": annotations,
        "showlegend": False,
    }
    traces = [_branches(result.nodes, places), leaves, _nodes(result.nodes, places, picked)]
    height = max(230, LEAF_PIXELS * len(sizes))
    caption = _caption(result, depth) + f" Node {picked} is marked." * bool(picked)
    return Chart(go.Figure(traces, layout), "The tree", caption, table, height)


def node_table(result: SubtypesResult, predictor: Predictor) -> Table | str:
    counts = _node_table(result, predictor)
    if not counts["n"].any():
        return NO_SCORE
    table = counts[["node"]].assign(correct=list(map(fraction, counts["correct"], counts["n"])))
    caption = f"{method(result, predictor)}, {scheme_phrase(result, K_FOLD)}, on the samples of each node's classes."
    caption += " A node has no score where study alone could give it." * bool((counts["n"] == 0).any())
    return Table(table, "Accuracy by node", caption + doubts(result, [K_FOLD]), wide=("node",))


def _caption(result: SubtypesResult, depth: float) -> str:
    classes = result.nodes[0].split.classes
    renal = papers_classes(classes)
    others = listing(name for name in classes if name not in renal)
    published = f"The 2011 paper's tree, with {others} added." if others else "The 2011 paper's tree."
    sentences = [published if len(renal) > 1 else "Classes joined by their centroids."]
    if depth <= DEEPEST_WITH_GENES:
        sentences.append("Each branch names the first signature gene that is higher on it.")
    if any(not node.studies for node in result.nodes):
        sentences.append("* No study holds both sides, so the node has no accuracy of its own.")
    return " ".join(sentences)


def _node_table(result: SubtypesResult, predictor: Predictor) -> pd.DataFrame:
    """A fold whose own tree lacks a node does not count towards that node."""
    counts = result.node_accuracy.set_index(["scheme", "predictor", "genes"]).sort_index()
    counts = counts.loc[[(K_FOLD, predictor, result.settings.node_genes)]].set_index("node")
    table = counts.reindex([node.split.name for node in result.nodes], fill_value=0).reset_index()
    return table.assign(confounded=[not node.studies for node in result.nodes])


def _places(nodes: tuple[NodeSummary, ...]) -> dict[frozenset[str], Place]:
    """Of every node and class, by the classes under it."""
    splits = {frozenset(node.split.classes): node.split for node in nodes}
    places: dict[frozenset[str], Place] = {}

    def place(classes: Classes, depth: int, top: int) -> float:
        y: float = top
        if split := splits.get(frozenset(classes)):
            upper = place(split.first, depth + 1, top)
            lower = place(split.second, depth + 1, top + len(split.first))
            y = (upper + lower) / 2
        places[frozenset(classes)] = depth, y
        return y

    place(nodes[0].split.classes, 0, 0)
    deepest = max(x for x, _ in places.values())
    return {classes: (x if classes in splits else deepest, y) for classes, (x, y) in places.items()}


def _branches(nodes: tuple[NodeSummary, ...], places: dict[frozenset[str], Place]) -> go.Scatter:
    corners: list[Any] = []
    for node in nodes:
        x, _ = places[frozenset(node.split.classes)]
        upper, lower = places[frozenset(node.split.first)], places[frozenset(node.split.second)]
        corners += [upper, (x, upper[1]), (x, lower[1]), lower, (None, None)]
    return go.Scatter(_points(corners), mode="lines", line={"color": RULE, "width": 1.5}, hoverinfo="skip")


def _nodes(nodes: tuple[NodeSummary, ...], places: dict[frozenset[str], Place], picked: int) -> go.Scatter:
    numbers = list(range(1, len(nodes) + 1))
    return go.Scatter(
        _points([places[frozenset(node.split.classes)] for node in nodes]),
        mode="markers+text",
        text=numbers,
        textfont={"color": ["white" if number == picked else ACCENT for number in numbers]},
        marker={
            "size": 24,
            "color": [ACCENT if number == picked else "white" for number in numbers],
            "line": {"color": ACCENT, "width": 1.5},
        },
        hovertext=[escape(node.split.name) for node in nodes],
        hoverinfo="text",
        customdata=numbers,
        meta={"sets": ["node"]},
    )


def _branch_genes(node: NodeSummary, places: dict[frozenset[str], Place]) -> list[dict[str, Any]]:
    x, _ = places[frozenset(node.split.classes)]
    notes = []
    for side, higher in ((node.split.first, node.genes["t"] > 0), (node.split.second, node.genes["t"] <= 0)):
        for gene in node.genes.loc[higher, "gene"].head(1):
            note = _note((x, places[frozenset(side)][1]), f"<i>{escape(shortened(gene, 10))}</i>", MUTED, 10)
            notes.append(note | {"yanchor": "bottom" if side == node.split.first else "top"})
    return notes


def _points(places: list[Place]) -> dict[str, Any]:
    return {"x": [x for x, _ in places], "y": [y for _, y in places], "mode": "markers", "cliponaxis": False}


def _note(place: Place, text: str, colour: str, gap: int) -> dict[str, Any]:
    x, y = place
    return {
        "x": x,
        "y": y,
        "text": text,
        "font": {"color": colour},
        "xanchor": "left",
        "xshift": gap,
        "align": "left",
    }


def mds_chart(result: SubtypesResult, colouring: Colouring) -> Chart:
    return Chart(
        go.Figure(sample_traces(result.mds, colouring), plane_layout("MDS 1", "MDS 2")),
        f"Samples by {colouring.name}",
        f"Classical scaling of the correlation between {len(result.mds):,} samples, with no batch correction.",
        result.mds.reset_index(),
        300,
    )


def study_dendrogram(result: SubtypesResult, clustering: StudyClustering, cohort: Cohort) -> Chart:
    drawn, total = len(clustering.samples), (result.samples["study"] == clustering.study).sum()
    samples = f"{total:,}" if drawn == total else f"{drawn:,} of {total:,}"
    figure = dendrogram_figure(clustering.linkage, clustering.samples.index, [by_class(cohort)])
    # A tick at 0 would touch the bar's name.
    heights = {"visible": True, "title": {"text": "1 − correlation"}, "tickvals": np.arange(1, 9) / 4}
    return Chart(
        figure.update_layout(yaxis3=heights),
        f"Clustering of {clustering.study}",
        f"{samples} samples on {clustering.gene_count:,} genes, by correlation with average linkage. "
        "Labels only colour the bar.",
        clustering.samples.reset_index(),
        270,
    )
