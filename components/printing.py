"""A chart at its size in print. The screen drawing is scaled as a whole, so both come from the same code."""

import html
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import plotly.graph_objects as go

from renalmap.analysis.wording import listing
from renalmap.components.outputs import AUTOMATIC_LABEL, Chart
from renalmap.components.point_labels import (
    TICK_LABELS,
    axis_ranges,
    frame_pixels,
    label_points,
    named_points,
    plot_share,
    points_called,
)
from renalmap.components.print_options import PrintOptions
from renalmap.components.theme import FONT_PIXELS, text_pixels

MM_PER_INCH = 25.4
SMALLEST_TYPE_POINTS = 7.05  # a little over 7, so that rounding to whole pixels cannot take it below
MM_PER_PIXEL = SMALLEST_TYPE_POINTS / 72 * MM_PER_INCH / FONT_PIXELS
FLATTEST, TALLEST = 0.35, 1.0  # height over width, of a plot with equal axes
NAME_PIXELS, SIDE_ROW_PIXELS = 13, 15  # the least between two names along an axis, and what a row is given


def as_seen(chart: Chart, hidden: Collection[int], ranges: Mapping[str, Sequence[float]]) -> Chart:
    """Without the traces that a viewer has hidden, and with the axes that they have zoomed. The caption says so."""
    ranges = {
        axis: ends for axis, ends in ranges.items() if not _covers(ends, chart.figure.layout[axis].range)
    }
    if not (hidden or ranges):
        return chart
    traces = chart.figure.data
    figure = go.Figure([trace for at, trace in enumerate(traces) if at not in hidden], chart.figure.layout)
    for axis, ends in ranges.items():
        # Equal axes would otherwise widen their range again, to fill the paper.
        figure.layout[axis].update(range=ends, autorange=False, constrain="domain")
    keys = [traces[at] for at in hidden if traces[at].showlegend is not False and traces[at].name]
    names = [key.legendgroup or html.unescape(key.name) for key in keys]
    seen = replace(chart, figure=figure)
    points = named_points(seen)
    if "legendgroup" in points:
        points = points[~points["legendgroup"].isin(names)]
    for column in "xy":
        points = points[points[column].between(*sorted(ranges.get(f"{column}axis", (-np.inf, np.inf))))]
    notes = [
        f"Not shown: {listing(names, 12)}." * bool(names),
        "Only a part of the plot is shown." * bool(ranges),
    ]
    return replace(seen, points=points, method=" ".join(filter(None, [chart.method, *notes])))


def _covers(shown: Sequence[float], own: Sequence[float] | None) -> bool:
    """Equal axes show more than their own range without any zoom."""
    slack = 1e-6 * np.ptp(shown)
    return own is not None and min(shown) - slack <= min(own) and max(own) <= max(shown) + slack


@dataclass(frozen=True)
class Printed:
    figure: dict[str, Any]
    width_mm: float
    height_mm: float
    dpi: int
    png_scale: float
    warning: str


def for_print(chart: Chart, options: PrintOptions) -> Printed:
    width = round(options.width / MM_PER_PIXEL)
    if chart.in_print:
        chart = replace(chart, figure=go.Figure(chart.figure).update_layout(chart.in_print))
    if _is_crowded(chart, width):
        chart = _on_its_side(chart, width)
    points = points_called(chart, options.label_points)
    # Labels need the room that a flat plot would give up.
    own_height = max(_own_height(chart, width), chart.height * (not points.empty))
    height = round(options.height / MM_PER_PIXEL) if options.height else own_height
    figure = replace(chart, height=height).as_plotly()
    layout, warning = figure["layout"], ""
    layout |= {"width": width, "height": height}
    if not points.empty:
        labels = label_points(chart, points, width, height)
        others = [each for each in layout.get("annotations", ()) if each.get("name") != AUTOMATIC_LABEL]
        layout["annotations"] = others + labels.annotations
        for axis, limits in labels.ranges.items():
            layout.setdefault(axis, {})["range"] = limits
        if crowded_out := list(dict.fromkeys(labels.crowded_out)):
            warning = f"No room to label {listing(crowded_out, 3)}. Enlarge the figure."
    height_mm = round(options.width * height / width, 2)
    # The extra quarter pixel survives both rounding and truncation.
    png_width = round(options.width / MM_PER_INCH * options.dpi) + 0.25
    return Printed(figure, options.width, height_mm, options.dpi, png_width / width, warning)


def _own_height(chart: Chart, width: int) -> int:
    """With equal axes, any shape but that of what is plotted would only add empty paper."""
    if not chart.figure.layout.yaxis.scaleanchor:
        return int(chart.figure.layout.height or chart.height)
    (low, high), (beside, below) = axis_ranges(chart), frame_pixels(chart, width)
    across, down = abs(high - low)
    return round((width - beside) * np.clip(down / across, FLATTEST, TALLEST) / plot_share(chart) + below)


def _longest(names: Sequence[str] | None) -> float:
    return max((text_pixels(line) for name in names or () for line in name.split("<br>")), default=0)


def _is_crowded(chart: Chart, width: int) -> bool:
    """Whether the upright names along the x axis would run into each other."""
    across, up = chart.figure.layout.xaxis, chart.figure.layout.yaxis
    if across.tickangle != -90 or not across.range:
        return False
    room = width - frame_pixels(chart, width)[0] + TICK_LABELS - _longest(up.ticktext)
    return bool(NAME_PIXELS * np.ptp(across.range) > room)


def _on_its_side(chart: Chart, width: int) -> Chart:
    """With a row for each of those names."""
    other = {"x": "y", "y": "x", "x0": "y0", "y0": "x0", "xgap": "ygap", "ygap": "xgap"}
    other |= {"xaxis": "yaxis", "yaxis": "xaxis"}
    turns: dict[str, dict[str, Any]] = {"bar": {"orientation": "h"}, "heatmap": {"transpose": True}}

    def turned(part: Any) -> dict[str, Any]:
        return {other.get(name, name): value for name, value in part.to_plotly_json().items()}

    layout, columns = chart.figure.layout, chart.figure.layout.yaxis.ticktext
    traces = [turned(trace) | turns.get(trace.type, {}) for trace in chart.figure.data]
    notes = [turned(note) | {"textangle": 0} for note in layout.annotations]
    figure = go.Figure(traces, turned(layout) | {"annotations": notes})
    beside, below = frame_pixels(chart, width)
    is_upright = _longest(columns) * len(columns) > width - beside
    figure.update_layout(
        xaxis={"tickangle": -90 * is_upright, "range": sorted(layout.yaxis.range)},
        yaxis={"tickangle": 0, "range": layout.xaxis.range[::-1]},
    )
    height = SIDE_ROW_PIXELS * np.ptp(layout.xaxis.range) + below + _longest(columns) * is_upright
    return replace(chart, figure=figure, height=round(height))
