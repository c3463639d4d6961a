"""The names, colours and axes that a case's figures share."""

from collections.abc import Iterable, Sequence
from typing import Any

import plotly.graph_objects as go

from renalmap.analysis.case.doubts import lacks_lookalike
from renalmap.analysis.case.reference import Frozen, Reference
from renalmap.components.drawing import Trace
from renalmap.components.theme import (
    colours_of_classes,
)

EITHER = "Chromophobe or oncocytoma"
THIS_SAMPLE = "This sample"
STRIPE = "#f4f6f8"
UNLISTED = {"type": "scatter", "showlegend": False, "hoverinfo": "skip"}
BARE_AXIS = {"ticks": "", "showline": False, "ticklabelstandoff": 6}


def class_label(reference: Frozen, name: str) -> str:
    words = reference.plain_name(name)
    return name if words == name else words.capitalize()


def call_label(reference: Reference, name: str) -> str:
    return EITHER if lacks_lookalike(reference, name) else class_label(reference, name)


def class_key(reference: Frozen) -> dict[str, str]:
    """Each class's colour, by the name that a reader sees."""
    colours = colours_of_classes(reference.classes)
    return {class_label(reference, name): colours[name] for name in reference.classes}


def as_dicts(traces: Iterable[go.Scatter]) -> list[Trace]:
    return [trace.to_plotly_json() for trace in traces]


def labelled_axis(labels: Sequence[str]) -> dict[str, Any]:
    """An axis with a label at each of 0, 1, 2…"""
    return {"tickvals": list(range(len(labels))), "ticktext": labels, "range": [-0.5, len(labels) - 0.5]}


def stripes(rows: int) -> list[dict[str, Any]]:
    """Shapes behind every other row of a `row_axis`."""
    stripe = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "layer": "below", "line": {"width": 0}}
    return [stripe | {"y0": row - 0.5, "y1": row + 0.5, "fillcolor": STRIPE} for row in range(0, rows, 2)]


def row_axis(labels: Sequence[str]) -> dict[str, Any]:
    return labelled_axis(labels) | BARE_AXIS | {"range": [len(labels) - 0.5, -0.5]}
