"""The figures of a case, which the page, the exports and the printed report share; and those of a reference."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from renalmap.analysis.case.classify import Evidence
from renalmap.analysis.case.evidence import ARM_RANGE, NOT_DETECTED, STAINS, Arms, Markers
from renalmap.analysis.case.reference import Reference
from renalmap.analysis.case.verdict import lacks_lookalike
from renalmap.analysis.wording import listing
from renalmap.components.colouring import Colouring
from renalmap.components.confusion import confusion_chart
from renalmap.components.drawing import Backdrop, Drawing, Trace, boxes
from renalmap.components.outputs import Chart, Figures
from renalmap.components.scatter import sample_traces
from renalmap.components.theme import (
    DIVERGING,
    INK,
    MUTED,
    colours_of_classes,
    escape,
    legend_key,
    legend_keys,
)

THIS_SAMPLE = "This sample"
STRIPE = "#f4f6f8"
_UNLISTED = {"type": "scatter", "showlegend": False, "hoverinfo": "skip"}
_BARE_AXIS = {"ticks": "", "showline": False, "ticklabelstandoff": 6}


def class_label(reference: Reference, name: str) -> str:
    words = reference.plain_name(name)
    return name if words == name else words.capitalize()


def call_label(reference: Reference, name: str) -> str:
    return "Chromophobe or oncocytoma" if lacks_lookalike(reference, name) else class_label(reference, name)


def class_key(reference: Reference) -> dict[str, str]:
    """Each class's colour, by the name that a reader sees."""
    colours = colours_of_classes(reference.classes)
    return {class_label(reference, name): colours[name] for name in reference.classes}


def map_drawing(reference: Reference, evidence: Evidence) -> Drawing:
    place = evidence.placement
    x, y = reference.positions[place.neighbours].T
    ring = {"symbol": "circle-open", "size": 12, "color": INK}
    star = {"symbol": "star", "size": 20, "color": INK, "line": {"color": "white", "width": 1.5}}
    dots = _UNLISTED | {"mode": "markers"}
    own = {"x": [place.x], "y": [place.y]}

    def data() -> pd.DataFrame:
        return pd.concat([pd.DataFrame({"sample": THIS_SAMPLE, "label": "", **own}), _positions(reference)])

    return Drawing(
        "Where it falls",
        "Each dot is a reference sample, and similar ones lie together. The star is this sample, placed among "
        "its nearest neighbours, which are ringed. The call does not depend on this picture.",
        _map_backdrop(reference),
        [
            dots | {"x": x, "y": y, "marker": ring},
            dots | own | {"marker": star, "name": THIS_SAMPLE, "hoverinfo": "name"},
        ],
        data,
        400,
    )


@lru_cache(maxsize=2)
def _map_backdrop(reference: Reference) -> Backdrop:
    traces = _as_dicts([*_reference_dots(reference), legend_key(THIS_SAMPLE, INK, "star")])
    return Backdrop(traces, _map_layout(reference))


def _reference_dots(reference: Reference) -> list[go.Scatter]:
    labels = reference.samples["label"].map(partial(class_label, reference))
    return sample_traces(reference.samples, Colouring("Class", labels, class_key(reference)), meta=None)


def _map_layout(reference: Reference) -> dict[str, Any]:
    low, high = reference.positions.min(axis=0), reference.positions.max(axis=0)
    border = 0.06 * (high - low).max() or 1
    x, y = np.column_stack([low - border, high + border]).tolist()
    return {
        "xaxis": {"visible": False, "range": x},
        "yaxis": {"visible": False, "range": y, "scaleanchor": "x"},
    }


def _positions(reference: Reference) -> pd.DataFrame:
    return reference.samples[["label", "x", "y"]].reset_index()


def _as_dicts(traces: Iterable[go.Scatter]) -> list[Trace]:
    return [trace.to_plotly_json() for trace in traces]


def _labelled(labels: Sequence[str]) -> dict[str, Any]:
    """An axis with a label at each of 0, 1, 2…"""
    return {"tickvals": list(range(len(labels))), "ticktext": labels, "range": [-0.5, len(labels) - 0.5]}


def _rows(labels: Sequence[str]) -> dict[str, Any]:
    return _labelled(labels) | _BARE_AXIS | {"range": [len(labels) - 0.5, -0.5]}


def chances_drawing(reference: Reference, evidence: Evidence, most: int | None = None) -> Drawing:
    order = np.argsort(-evidence.probabilities, kind="stable")[:most]
    names, chances = [reference.classes[at] for at in order], evidence.probabilities[order]
    colours = colours_of_classes(reference.classes)
    layout = {
        "xaxis": {"visible": False, "range": [0, 1.25]},
        "yaxis": _rows([escape(call_label(reference, name)) for name in names]),
        "annotations": [
            {
                "x": chance + 0.02,
                "y": row,
                "text": escape(_percent(chance)),
                "xanchor": "left",
                "font": {"color": INK},
            }
            for row, chance in enumerate(chances.tolist())
        ],
    }
    return Drawing(
        "How likely each class is",
        "Supposing that it is one of these, and allowing for the genes and the noise in this file.",
        Backdrop([], layout),
        [boxes(chances / 2, chances, np.arange(len(names)) - 0.38, 0.76, [colours[name] for name in names])],
        lambda: pd.DataFrame({"class": names, "probability": chances}),
        24 + 28 * len(names),
    )


def _percent(probability: float) -> str:
    """Never 0% or 100%, which no finite reference can promise."""
    return "<1%" if probability < 0.01 else ">99%" if probability > 0.99 else f"{probability:.0%}"


def undetected_stains(evidence: Evidence) -> str:
    """A sentence, or none if each was detected."""
    genes = [gene for row, gene in enumerate(STAINS) if evidence.marker_heights[row] == NOT_DETECTED]
    names = [f"{gene} ({STAINS[gene]})" if STAINS[gene] else gene for gene in genes]
    return f"{listing(names)} {'was' if len(names) == 1 else 'were'} not detected." if names else ""


def stains_drawing(reference: Reference, evidence: Evidence) -> Drawing:
    drawing = _marker_drawing(reference, evidence, range(len(STAINS)), "Genes behind the usual stains", 270)
    return replace(drawing, caption=f"{drawing.caption} {undetected_stains(evidence)}".strip())


def cogs_drawing(reference: Reference, evidence: Evidence) -> Drawing:
    rows = range(len(STAINS), len(evidence.markers.genes))
    return _marker_drawing(reference, evidence, rows, "COGS genes: chromophobe or oncocytoma", 340)


def _marker_drawing(
    reference: Reference, evidence: Evidence, rows: range, title: str, height: int
) -> Drawing:
    markers, own = evidence.markers, 100 * evidence.marker_heights[rows]
    across = (np.arange(len(rows))[:, None] + [-0.42, 0.42, np.nan]).ravel()

    def data() -> pd.DataFrame:
        spans = {
            f"{label} {end}": 100 * heights[rows, column]
            for column, label in enumerate(class_key(reference))
            for end, heights in (("from", markers.lower), ("to", markers.upper))
        }
        genes = [markers.genes[row] for row in rows]
        found = np.select([np.isnan(own), own < 0], ["not measured", "not detected"], "detected")
        return pd.DataFrame({"gene": genes, THIS_SAMPLE: own.clip(0), **spans, "detection": found})

    return Drawing(
        title,
        "The black line is this sample; each bar spans most samples of a class. This is RNA, not protein, and "
        "another platform can shift any one gene.",
        _marker_backdrop(reference, markers, rows),
        [_UNLISTED | {"mode": "lines", "x": across, "y": own.repeat(3), "line": {"color": INK, "width": 3}}],
        data,
        height,
    )


@lru_cache(maxsize=8)
def _marker_backdrop(reference: Reference, markers: Markers, rows: range) -> Backdrop:
    colours, places = class_key(reference), np.arange(len(rows))
    apart = 100 * NOT_DETECTED
    stripes = [boxes(places[::2], 1, -2, 104, STRIPE), boxes(places, 0.94, apart - 7, 14, STRIPE)]
    traces = [*stripes, *_marker_keys(reference)]
    slot = 0.7 / len(colours)
    for column, (label, colour) in enumerate(colours.items()):
        lower, upper = 100 * markers.lower[rows, column], 100 * markers.upper[rows, column]
        spans = boxes(
            places - 0.35 + (column + 0.5) * slot, 0.8 * slot, lower, np.maximum(upper - lower, 1), colour
        )
        traces.append(spans | {"name": escape(label), "legendgroup": label, "hoverinfo": "name"})
    genes, few = [markers.genes[row] for row in rows], len(rows) <= len(STAINS)
    labels = [f"{gene}<br>({STAINS[gene]})" if few and STAINS.get(gene) else gene for gene in genes]
    layout = {
        "xaxis": _labelled(labels) | {"tickangle": 0 if few else -90},
        "yaxis": {
            "tickvals": [apart, 0, 50, 100],
            "ticktext": ["Not detected", "Low", "Middle", "High"],
            "range": [apart - 8, 102],
        },
        "annotations": [
            {"x": place, "y": 50, "text": "not measured", "textangle": -90, "font": {"color": MUTED}}
            for place in places[~markers.measured[rows]]
        ],
    }
    return Backdrop(traces, layout)


@lru_cache(maxsize=2)
def _marker_keys(reference: Reference) -> list[Trace]:
    return _as_dicts([legend_key(THIS_SAMPLE, INK, "square"), *legend_keys(class_key(reference), "square")])


def arms_drawing(reference: Reference, evidence: Evidence) -> Drawing | str:
    arms, changes = evidence.arms, evidence.arm_changes
    if reference.normal is None:
        return "Chromosome arms are not shown: the reference holds no normal tissue to compare with."
    if arms is None or changes is None:
        return "Chromosome arms are not shown: this file has too few genes on each arm."
    bar = {"tickvals": [-ARM_RANGE, ARM_RANGE], "ticktext": ["Less", "More"], "len": 0.9}

    def data() -> pd.DataFrame:
        typical = {class_label(reference, name): row for name, row in arms.typical.items()}
        return pd.DataFrame({"arm": arms.names, THIS_SAMPLE: changes, **typical})

    return Drawing(
        "Chromosome arms",
        "Blue arms are less active than in normal tissue, as after a loss; red arms more, as after a gain. "
        "An arm stays pale unless it stands out from the noise in the file. This is a hint, not a copy-number test.",
        _arms_backdrop(reference, arms),
        [_arm_cells([changes], 0) | {"showscale": True, "colorbar": bar}],
        data,
        84 + 28 * len(arms.typical),
    )


@lru_cache(maxsize=4)
def _arms_backdrop(reference: Reference, arms: Arms) -> Backdrop:
    labels = [f"<b>{THIS_SAMPLE}</b>", *(escape(class_label(reference, name)) for name in arms.typical)]
    layout = {"xaxis": _labelled(arms.names) | _BARE_AXIS | {"tickangle": -90}, "yaxis": _rows(labels)}
    return Backdrop([_arm_cells(list(arms.typical.values()), 1)], layout)


def _arm_cells(rows: Sequence[Any], first_row: int) -> Trace:
    return {
        "type": "heatmap",
        "z": np.array(rows),
        "y0": first_row,
        "zmin": -ARM_RANGE,
        "zmax": ARM_RANGE,
        "colorscale": DIVERGING,
        "showscale": False,
        "xgap": 1,
        "ygap": 3,
        "hovertemplate": "%{y}, %{x}: %{z:+.2f} log2<extra></extra>",
    }


DRAWINGS: dict[str, Callable[[Reference, Evidence], Drawing | str]] = {
    "map": map_drawing,
    "chances": chances_drawing,
    "stains": stains_drawing,
    "cogs": cogs_drawing,
    "arms": arms_drawing,
}


def case_charts(reference: Reference, evidence: Evidence) -> Figures:
    def chart(key: str) -> Chart | str:
        drawing = DRAWINGS[key](reference, evidence)
        return drawing if isinstance(drawing, str) else drawing.chart()

    return {key: partial(chart, key) for key in DRAWINGS}


def reference_charts(reference: Reference) -> Figures:
    return {"map": partial(_reference_map, reference), "held-out": partial(_held_out_chart, reference)}


def _reference_map(reference: Reference) -> Chart:
    return Chart(
        go.Figure(_reference_dots(reference), _map_layout(reference)),
        f"The reference {reference.name}",
        "Each dot is a sample, on a UMAP of the most variable genes.",
        _positions(reference),
    )


def _held_out_chart(reference: Reference) -> Chart | str:
    if reference.unmeasurable:
        return reference.summary
    classes, scored = list(reference.classes), reference.scored
    counts = pd.crosstab(scored["label"], scored["held_out"]).reindex(
        index=classes, columns=classes, fill_value=0
    )
    return confusion_chart(counts, "The class of each sample when left out", reference.summary)
