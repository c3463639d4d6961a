"""A case's stains and COGS genes, beside each class's."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats
from renalmap.analysis.case.classify import Evidence
from renalmap.analysis.case.evidence import NOT_DETECTED, STAINS, Markers
from renalmap.analysis.case.reference import Frozen, Reference
from renalmap.analysis.wording import listing
from renalmap.components.case.style import STRIPE, THIS_SAMPLE, UNLISTED, as_dicts, class_key, labelled_axis
from renalmap.components.drawing import Backdrop, Drawing, Trace, boxes
from renalmap.components.theme import (
    INK,
    MUTED,
    escape,
    legend_key,
    legend_keys,
)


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

    def data() -> pd.DataFrame:
        spans = {
            f"{label} {end}": 100 * heights[rows, column]
            for column, label in enumerate(class_key(reference))
            for end, heights in (("from", markers.lower), ("to", markers.upper))
        }
        genes = [markers.genes[row] for row in rows]
        found = np.select([np.isnan(own), own < 0], ["not measured", "not detected"], "detected")
        return pd.DataFrame({"gene": genes, THIS_SAMPLE: own.clip(0), **spans, "detection": found})

    bars = "spans most samples of a class" if reference.has_samples else "marks a class's typical level"
    return Drawing(
        title,
        f"The black line is this sample; each bar {bars}. This is RNA, not protein, and another platform can "
        "shift any one gene.",
        _marker_backdrop(reference, markers, rows),
        [sample_lines(own)],
        data,
        height,
    )


def sample_lines(heights: Floats) -> Trace:
    across = (np.arange(len(heights))[:, None] + [-0.42, 0.42, np.nan]).ravel()
    return UNLISTED | {
        "mode": "lines",
        "x": across,
        "y": heights.repeat(3),
        "line": {"color": INK, "width": 3},
    }


def class_spans(reference: Frozen, lower: Floats, upper: Floats, least_height: float) -> list[Trace]:
    """From genes × classes, a bar for each; and the legend."""
    colours, places = class_key(reference), np.arange(len(lower))
    traces, slot = [*_marker_keys(reference)], 0.7 / len(colours)
    heights = np.maximum(upper - lower, least_height)
    bottoms = (lower + upper - heights) / 2
    for column, (label, colour) in enumerate(colours.items()):
        across = places - 0.35 + (column + 0.5) * slot
        spans = boxes(across, 0.8 * slot, bottoms[:, column], heights[:, column], colour)
        traces.append(spans | {"name": escape(label), "legendgroup": label, "hoverinfo": "name"})
    return traces


@lru_cache(maxsize=8)
def _marker_backdrop(reference: Reference, markers: Markers, rows: range) -> Backdrop:
    places = np.arange(len(rows))
    apart = 100 * NOT_DETECTED
    stripes = [boxes(places[::2], 1, -2, 104, STRIPE), boxes(places, 0.94, apart - 7, 14, STRIPE)]
    lower, upper = 100 * markers.lower[rows], 100 * markers.upper[rows]
    traces = [*stripes, *class_spans(reference, lower, upper, 1 if reference.has_samples else 6)]
    genes, few = [markers.genes[row] for row in rows], len(rows) <= len(STAINS)
    labels = [f"{gene}<br>({STAINS[gene]})" if few and STAINS.get(gene) else gene for gene in genes]
    layout = {
        "xaxis": labelled_axis(labels) | {"tickangle": 0 if few else -90},
        "yaxis": {
            "title": {"text": "Expression"},
            "tickvals": [apart, 0, 50, 100],
            "ticktext": ["Not<br>detected", "Low", "Middle", "High"],
            "range": [apart - 8, 102],
        },
        "annotations": [
            {"x": place, "y": 50, "text": "not measured", "textangle": -90, "font": {"color": MUTED}}
            for place in places[~markers.measured[rows]]
        ],
    }
    return Backdrop(traces, layout)


@lru_cache(maxsize=2)
def _marker_keys(reference: Frozen) -> list[Trace]:
    return as_dicts([legend_key(THIS_SAMPLE, INK, "square"), *legend_keys(class_key(reference), "square")])
