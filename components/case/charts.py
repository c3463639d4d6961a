"""The figures of a case and of a reference, for the screen and for export."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from renalmap.analysis.arrays import Mask
from renalmap.analysis.case.classify import Evidence
from renalmap.analysis.case.evidence import ARM_RANGE, STAINS
from renalmap.analysis.case.reference import Reference
from renalmap.components.case import phrases
from renalmap.components.colouring import Colouring
from renalmap.components.confusion import confusion_chart
from renalmap.components.outputs import Chart, Figures
from renalmap.components.scatter import sample_traces
from renalmap.components.theme import (
    DIVERGING,
    FAINT,
    INK,
    MUTED,
    colours_of_classes,
    escape,
    legend_key,
    legend_keys,
    translucent,
)


def case_charts(reference: Reference, evidence: Evidence) -> Figures:
    return {
        "map": partial(_map_chart, reference, evidence),
        "chances": partial(_chances_chart, reference, evidence),
        "stains": partial(_marker_chart, reference, evidence, slice(len(STAINS)), phrases.STAINS_TITLE),
        "cogs": partial(_marker_chart, reference, evidence, slice(len(STAINS), None), phrases.COGS_TITLE),
        "arms": partial(_arms_chart, reference, evidence),
    }


def reference_charts(reference: Reference) -> Figures:
    return {"map": partial(_reference_map, reference), "held-out": partial(_held_out_chart, reference)}


def _reference_map(reference: Reference) -> Chart:
    return Chart(
        _map_figure(reference),
        f"The reference {reference.name}",
        "Each dot is a sample, on a UMAP of the most variable genes.",
        reference.samples[["label", "x", "y"]].reset_index(),
    )


def _held_out_chart(reference: Reference) -> Chart | str:
    if reference.unmeasurable:
        return reference.summary
    classes, scored = list(reference.classes), reference.scored
    counts = pd.crosstab(scored["label"], scored["held_out"]).reindex(
        index=classes, columns=classes, fill_value=0
    )
    return confusion_chart(counts, "The class of each sample when left out", reference.summary)


def _class_colours(reference: Reference) -> dict[str, str]:
    """By the name that a reader sees."""
    colours = colours_of_classes(reference.classes)
    return {phrases.class_label(reference, name): colours[name] for name in reference.classes}


def _map_figure(reference: Reference) -> go.Figure:
    labels = reference.samples["label"].map(partial(phrases.class_label, reference))
    dots = sample_traces(reference.samples, Colouring("Class", labels, _class_colours(reference)), meta=None)
    return go.Figure(dots, {"xaxis": {"visible": False}, "yaxis": {"visible": False, "scaleanchor": "x"}})


def _map_chart(reference: Reference, evidence: Evidence) -> Chart:
    figure, place = _map_figure(reference), evidence.placement
    x, y = reference.positions[place.neighbours].T
    ring = {"symbol": "circle-open", "size": 12, "color": INK}
    star = {"symbol": "star", "size": 20, "color": INK, "line": {"color": "white", "width": 1.5}}
    points = {"mode": "markers", "showlegend": False}
    figure.add_trace(legend_key(phrases.THIS_SAMPLE, INK, "star"))
    figure.add_scatter(x=x, y=y, marker=ring, hoverinfo="skip", **points)
    figure.add_scatter(
        x=[place.x], y=[place.y], marker=star, name=phrases.THIS_SAMPLE, hoverinfo="name", **points
    )
    own = pd.DataFrame({"sample": [phrases.THIS_SAMPLE], "label": "", "x": place.x, "y": place.y})
    data = pd.concat([own, reference.samples[["label", "x", "y"]].reset_index()])
    return Chart(figure, phrases.MAP_TITLE, phrases.MAP_CAPTION, data, height=400)


def _chances_chart(reference: Reference, evidence: Evidence) -> Chart:
    data = pd.DataFrame({"class": reference.classes, "probability": evidence.probabilities})
    data = data.sort_values("probability", ascending=False, kind="stable")
    bars = go.Bar(
        x=data["probability"],
        y=[escape(phrases.call_label(reference, name)) for name in data["class"]],
        text=data["probability"].map(phrases.chance).map(escape),
        marker_color=data["class"].map(colours_of_classes(reference.classes)),
        orientation="h",
        textposition="outside",
        hoverinfo="skip",
    )
    layout = {
        "xaxis": {"visible": False, "range": [0, 1.25]},
        "yaxis": {"type": "category", "autorange": "reversed", "ticks": "", "ticklabelstandoff": 6},
    }
    return Chart(
        go.Figure(bars, layout),
        phrases.CHANCES_TITLE,
        phrases.CHANCES_CAPTION,
        data,
        height=24 + 28 * len(data),
    )


def _marker_chart(reference: Reference, evidence: Evidence, part: slice, title: str) -> Chart:
    markers, colours = evidence.markers, _class_colours(reference)
    genes, own = markers.genes[part], 100 * evidence.marker_heights[part]
    places = np.arange(len(genes))
    data = pd.DataFrame({"gene": genes, phrases.THIS_SAMPLE: own})
    keys = [legend_key(phrases.THIS_SAMPLE, INK, "square"), *legend_keys(colours, "square")]
    figure = go.Figure(keys, _marker_layout(genes, np.isnan(own)))
    for column, (label, colour) in enumerate(colours.items()):
        lower, upper = 100 * markers.lower[part, column], 100 * markers.upper[part, column]
        data[f"{label} from"], data[f"{label} to"] = lower, upper
        named = {"name": escape(label), "legendgroup": label, "showlegend": False, "hoverinfo": "name"}
        figure.add_bar(x=places, y=np.maximum(upper - lower, 1), base=lower, marker_color=colour, **named)
    across = np.column_stack([places - 0.42, places + 0.42, np.full(len(genes), np.nan)]).ravel()
    line = {"color": INK, "width": 3}
    figure.add_scatter(x=across, y=own.repeat(3), mode="lines", line=line, showlegend=False, hoverinfo="skip")
    return Chart(
        figure, title, phrases.MARKERS_CAPTION, data, height=270 if len(genes) == len(STAINS) else 340
    )


def _marker_layout(genes: tuple[str, ...], missing: Mask) -> dict[str, Any]:
    places, few = np.arange(len(genes)), len(genes) == len(STAINS)
    stripe = {"type": "rect", "y0": -2, "y1": 102, "fillcolor": translucent(FAINT, 0.5), "layer": "below"}
    return {
        "shapes": [stripe | {"x0": at - 0.5, "x1": at + 0.5, "line": {"width": 0}} for at in places[::2]],
        "bargap": 0.3,
        "bargroupgap": 0.2,
        "xaxis": {
            "tickvals": places,
            "ticktext": [phrases.marker_label(gene).replace(" ", "<br>") for gene in genes] if few else genes,
            "tickangle": 0 if few else -90,
            "range": [-0.5, len(genes) - 0.5],
        },
        "yaxis": {"tickvals": [0, 50, 100], "ticktext": ["Low", "Middle", "High"], "range": [-2, 102]},
        "annotations": [
            {"x": place, "y": 50, "text": phrases.NOT_MEASURED, "textangle": -90, "font": {"color": MUTED}}
            for place in places[missing]
        ],
    }


def _arms_chart(reference: Reference, evidence: Evidence) -> Chart | str:
    if evidence.arms is None:
        return phrases.why_no_arms(reference)
    rows = {phrases.THIS_SAMPLE: evidence.arm_changes} | {
        phrases.class_label(reference, name): typical for name, typical in evidence.arms.typical.items()
    }
    data = pd.DataFrame({"arm": evidence.arms.names, **rows})
    heatmap = go.Heatmap(
        z=np.array(list(rows.values())),
        x=evidence.arms.names,
        y=[f"<b>{phrases.THIS_SAMPLE}</b>", *map(escape, list(rows)[1:])],
        zmin=-ARM_RANGE,
        zmax=ARM_RANGE,
        colorscale=DIVERGING,
        xgap=1,
        ygap=3,
        colorbar={"tickvals": [-ARM_RANGE, ARM_RANGE], "ticktext": ["Less", "More"], "len": 0.9},
        hovertemplate="%{y}, %{x}: %{z:+.2f} log2<extra></extra>",
    )
    plain = {"type": "category", "ticks": "", "showline": False}
    layout = {
        "xaxis": plain | {"tickangle": -90},
        "yaxis": plain | {"autorange": "reversed", "ticklabelstandoff": 6},
    }
    return Chart(
        go.Figure(heatmap, layout), phrases.ARMS_TITLE, phrases.ARMS_CAPTION, data, height=56 + 28 * len(rows)
    )
