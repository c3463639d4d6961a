"""A chart at its size in print. The screen drawing is scaled as a whole, so both come from the same code."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats
from renalmap.analysis.wording import listing
from renalmap.components.outputs import AUTOMATIC_LABEL, Chart
from renalmap.components.print_options import PrintOptions
from renalmap.components.theme import FONT_PIXELS, INK, escape, legend_height, text_pixels

# Pixels kept for axes, legend and colour bar. Too many do no harm: the labels then stand further apart.
FRAME_WIDTH, FRAME_HEIGHT, COLOUR_BAR_WIDTH = 70, 75, 70
_ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_DIRECTIONS = np.tile(np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]), (12, 1))
_DISTANCES = np.geomspace(10, 220, 12).repeat(len(_ANGLES))
_ALONG_A_LINE = np.linspace(0, 1, 16)[:, None]
POINT_COST, LINE_COST = 25, 80  # of hiding a point, or of a line through a name, in pixels of distance

MM_PER_INCH = 25.4
SMALLEST_TYPE_POINTS = 7.05  # a little over 7, so that rounding to whole pixels cannot take it below
MM_PER_PIXEL = SMALLEST_TYPE_POINTS / 72 * MM_PER_INCH / FONT_PIXELS
EQUAL_AXES_SHAPE = 0.75  # height over width


@dataclass(frozen=True)
class PointLabels:
    annotations: list[dict[str, Any]]
    ranges: dict[str, list[float]]  # of the axes, which the labels were fitted to
    crowded_out: list[str]


def named_points(chart: Chart) -> pd.DataFrame:
    """x and y of the points that can be labelled, by name."""
    if chart.points is not None:
        return chart.points
    traces = [trace for trace in _plotted(chart) if trace.ids is not None]
    parts = [pd.DataFrame({"x": trace.x, "y": trace.y}, list(trace.ids)) for trace in traces]
    return pd.concat(parts) if parts else pd.DataFrame({"x": [], "y": []}, pd.Index([], dtype=str))


def points_called(chart: Chart, names: Iterable[str]) -> pd.DataFrame:
    """Capitals matter only where they tell two points apart."""
    points = named_points(chart)
    loose = {name.strip().casefold() for name in names if name not in points.index}
    return points[points.index.isin(names) | points.index.str.casefold().isin(loose)]


def label_points(chart: Chart, points: pd.DataFrame, width: int, height: int) -> PointLabels:
    drawn = np.concatenate([np.array([trace.x, trace.y], float).T for trace in _plotted(chart)])
    drawn = drawn[np.isfinite(drawn).all(axis=1)]
    area = _plot_area(chart, width, height)
    low, high = _ranges(chart, drawn, area)
    scale = area / (high - low)
    sheet = _Sheet(area, (drawn - low) * scale)
    annotations, crowded_out = [], []
    for name, point in zip(points.index, points[["x", "y"]].to_numpy(float), strict=True):
        middle = sheet.place((point - low) * scale, np.array([text_pixels(name) + 6, FONT_PIXELS + 5]) / 2)
        if middle is None:
            crowded_out.append(name)
        else:
            annotations.append(_annotation(name, point, middle / scale + low))
    ranges = dict(zip(("xaxis", "yaxis"), np.column_stack([low, high]).tolist(), strict=True))
    return PointLabels(annotations, ranges, crowded_out)


class _Sheet:
    """The plotting area in pixels, filling up with labels. A box is its middle and half its size."""

    def __init__(self, area: Floats, points: Floats) -> None:
        self.area, self.points = area, np.unique((points / 3).round(), axis=0) * 3
        self.middles, self.halves, self.lines = np.empty((3, 0, 2))

    def place(self, point: Floats, half: Floats) -> Floats | None:
        ends = point + _DIRECTIONS * _DISTANCES[:, None]
        middles = ends + half * _DIRECTIONS / np.abs(_DIRECTIONS).max(axis=1, keepdims=True)
        inside = ((middles >= half) & (middles <= self.area - half)).all(axis=1)
        free = inside & ~_within(middles, self.middles, self.halves + half).any(axis=-1)
        if not free.any():
            return None
        middles, lines = middles[free], point + _ALONG_A_LINE * (ends[free] - point)[:, None]
        crossings = _within(middles, self.lines, half).sum(axis=-1)
        crossings += _within(lines, self.middles, self.halves).sum(axis=(1, 2))
        hidden = _within(middles, self.points, half + 3).sum(axis=-1)
        best = np.argmin(_DISTANCES[free] + POINT_COST * hidden + LINE_COST * crossings)
        self.middles, self.halves = np.vstack([self.middles, middles[best]]), np.vstack([self.halves, half])
        self.lines = np.vstack([self.lines, lines[best]])
        return middles[best]


def _within(these: Floats, those: Floats, reach: Floats) -> Any:
    return (np.abs(these[..., None, :] - those) < reach).all(axis=-1)


def _plotted(chart: Chart) -> list[Any]:
    return [trace for trace in chart.figure.data if trace.type == "scatter" and trace.yaxis is None]


def _plot_area(chart: Chart, width: int, height: int) -> Floats:
    traces = _plotted(chart)
    across = width - FRAME_WIDTH - COLOUR_BAR_WIDTH * any(trace.marker.colorscale for trace in traces)
    bottom, top = chart.figure.layout.yaxis.domain or (0, 1)
    down = (height - FRAME_HEIGHT - legend_height(traces, across)) * (top - bottom)
    return np.array([across, down], float).clip(1)


def _ranges(chart: Chart, drawn: Floats, area: Floats) -> tuple[Floats, Floats]:
    layout = chart.figure.layout
    middle, extent = (drawn.min(axis=0) + drawn.max(axis=0)) / 2, 1.14 * np.ptp(drawn, axis=0).clip(1e-6)
    if layout.yaxis.scaleanchor:
        extent = area * (extent / area).max()
    fitted = np.column_stack([middle - extent / 2, middle + extent / 2])
    low, high = np.array([layout.xaxis.range or fitted[0], layout.yaxis.range or fitted[1]], float).T
    return low, high


def _annotation(name: str, point: Floats, middle: Floats) -> dict[str, Any]:
    return dict(zip(("x", "y", "ax", "ay"), [*point.tolist(), *middle.tolist()], strict=True)) | {
        "axref": "x",
        "ayref": "y",
        "text": escape(name),
        "showarrow": True,
        "arrowwidth": 0.8,
        "arrowcolor": INK,
        "arrowhead": 6,  # a dot, which picks the point out of a crowd
        "arrowsize": 1.3,
        "borderpad": 0,
        "bgcolor": "rgba(255,255,255,0.8)",
    }


@dataclass(frozen=True)
class Printed:
    figure: dict[str, Any]
    width_mm: float
    height_mm: float
    dpi: int
    png_scale: float
    warning: str


def for_print(chart: Chart, options: PrintOptions) -> Printed:
    figure = chart.as_plotly()
    layout = figure["layout"]
    layout["width"] = round(options.width / MM_PER_PIXEL)
    layout["height"] = round(options.height / MM_PER_PIXEL) if options.height else _own_height(chart, layout)
    crowded_out = _add_labels(layout, chart, options.label_points)
    warning = f"No room to label {listing(crowded_out, 3)}. Enlarge the figure." if crowded_out else ""
    height = round(options.width * layout["height"] / layout["width"], 2)
    # The extra quarter pixel survives both rounding and truncation.
    png_width = round(options.width / MM_PER_INCH * options.dpi) + 0.25
    return Printed(figure, options.width, height, options.dpi, png_width / layout["width"], warning)


def _own_height(chart: Chart, layout: dict[str, Any]) -> int:
    """With equal axes, more width alone would only add empty paper."""
    has_equal_axes = "scaleanchor" in layout.get("yaxis", {})
    return max(chart.height, round(EQUAL_AXES_SHAPE * layout["width"])) if has_equal_axes else chart.height


def _add_labels(layout: dict[str, Any], chart: Chart, names: tuple[str, ...]) -> list[str]:
    """In place of any that the chart chose for itself. Returns the names that found no room."""
    if not names or (points := points_called(chart, names)).empty:
        return []
    labels = label_points(chart, points, layout["width"], layout["height"])
    others = [each for each in layout.get("annotations", ()) if each.get("name") != AUTOMATIC_LABEL]
    layout["annotations"] = others + labels.annotations
    for axis, limits in labels.ranges.items():
        layout.setdefault(axis, {})["range"] = limits
    return list(dict.fromkeys(labels.crowded_out))
