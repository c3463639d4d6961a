"""Names beside points, clear of each other and of each other's lines; and the room that a chart has for them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats, Integers, Mask
from renalmap.components.outputs import Chart
from renalmap.components.theme import FONT_PIXELS, INK, ROW_PIXELS, escape, legend_height, text_pixels

# Pixels kept around the plot. Too many do no harm: the labels then stand further apart.
MARGINS, AXIS_TITLE, TICK_LABELS, COLOUR_BAR = 20, 22, 30, 70
# Where a label may stand: how far its line runs, and to which side of the line's end the name lies.
_ANGLES = np.linspace(0, 2 * np.pi, 36, endpoint=False)
_DISTANCES = np.geomspace(10, 260, 14).repeat(len(_ANGLES))
_LINES = np.resize(np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]), (len(_DISTANCES), 2))
_SIDES = (np.sign(_LINES) * np.where(abs(_LINES[:, :1]) > 0.3, (1, 0), (0, 1))).astype(int)
_LINES *= _DISTANCES[:, None]
# In pixels of distance: hiding a point, and barring a radian of the way out for a point that has yet to be named.
POINT_COST, WALL_COST = 25, 100
MOST_TRIES, NOWHERE = 120, -1  # of all labels together; the place of one with no room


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
    area = ((width, height) - frame_pixels(chart, width)).clip(1) * (1, plot_share(chart))
    low, high = axis_ranges(chart, area)
    if chart.figure.layout.yaxis.scaleanchor:
        area = abs(high - low) * (area / abs(high - low)).min()
    scale, places = area / (high - low), points[["x", "y"]].to_numpy(float)
    halves = np.array([(text_pixels(name) + 6, FONT_PIXELS + 5) for name in points.index]) / 2
    chosen = _Sheet(area, (_drawn(chart) - low) * scale, (places - low) * scale, halves).arranged()
    annotations = [
        _annotation(name, point, point + _LINES[at] / scale, _SIDES[at])
        for name, point, at in zip(points.index, places, chosen, strict=True)
        if at != NOWHERE
    ]
    ranges = dict(zip(("xaxis", "yaxis"), np.column_stack([low, high]).tolist(), strict=True))
    return PointLabels(annotations, ranges, points.index[chosen == NOWHERE].tolist())


class _Sheet:
    """The plotting area in pixels. A name is a box, known by its middle and half its size."""

    def __init__(self, area: Floats, drawn: Floats, named: Floats, halves: Floats) -> None:
        self.area, self.named, self.halves = area, named, halves.reshape(-1, 2)
        self.drawn = np.unique((drawn / 3).round(), axis=0) * 3

    def arranged(self) -> Integers:
        """Each label's place among the lines. Those that the others wall in choose first in the next attempt."""
        order, attempts = np.arange(len(self.named)), []
        for _ in range(max(MOST_TRIES // max(len(order), 1), 1)):
            attempts.append(chosen := np.full(len(order), NOWHERE))
            for label in order.tolist():
                chosen[label] = self._place(label, chosen)
            if NOWHERE not in chosen:
                break
            order = order[np.argsort(chosen[order] != NOWHERE, kind="stable")]
        return min(attempts, key=lambda chosen: (chosen == NOWHERE).sum())

    def _place(self, label: int, chosen: Integers) -> int:
        point, half, placed = self.named[label], self.halves[label], chosen != NOWHERE
        starts, sizes = self.named[placed], self.halves[placed]
        their_ends = starts + _LINES[chosen[placed]]
        others = their_ends + sizes * _SIDES[chosen[placed]]
        ends = point + _LINES[:, None]
        middles = ends + half * _SIDES[:, None]
        free = ((middles >= half) & (middles <= self.area - half)).all(axis=(1, 2))
        free &= ~_within(middles, self.named, half + 3).any(axis=1)
        free &= ~_within(middles, others, sizes + half).any(axis=1)
        free[free] = ~(
            _strikes(point, ends[free], others, sizes - 1)
            | _strikes(starts, their_ends, middles[free], half - 1)
        ).any(axis=1)
        if not free.any():
            return NOWHERE
        hidden = _within(middles[free], self.drawn, half + 3).sum(axis=1)
        waiting = self.named[~placed & (np.arange(len(placed)) != label)]
        walling = _angle_filled(waiting, middles[free], half).max(axis=1, initial=0)
        costs = _DISTANCES[free] + POINT_COST * hidden + WALL_COST * walling
        return int(np.flatnonzero(free)[costs.argmin()])


def _angle_filled(eye: Floats, middle: Floats, half: Floats) -> Floats:
    """By a box, as seen from a point outside it."""
    towards = (middle - eye) @ (1, 1j)
    corners = (half * [(1, 1), (1, -1), (-1, 1), (-1, -1)]) @ (1, 1j)
    return np.ptp(np.angle(1 + corners / towards[..., None]), axis=-1)


def _within(these: Floats, those: Floats, reach: Floats) -> Any:
    return (np.abs(these - those) < reach).all(axis=-1)


def _strikes(start: Floats, end: Floats, middle: Floats, half: Floats) -> Mask:
    """Whether a line meets a box: they overlap across, down, and at right angles to the line."""
    run, apart = (end - start) / 2, (start + end) / 2 - middle
    aside = np.abs(run[..., 0] * apart[..., 1] - run[..., 1] * apart[..., 0])
    return _within(apart, np.zeros(2), half + abs(run)) & (aside < (half * abs(run[..., ::-1])).sum(axis=-1))


def _plotted(chart: Chart) -> list[Any]:
    return [trace for trace in chart.figure.data if trace.type == "scatter" and trace.yaxis is None]


def _drawn(chart: Chart) -> Floats:
    places = np.hstack([np.empty((2, 0)), *(np.array([each.x, each.y], float) for each in _plotted(chart))]).T
    return places[np.isfinite(places).all(axis=1)]


def frame_pixels(chart: Chart, width: int) -> Floats:
    """About what the axes, the legend and a colour bar take, across and down."""
    layout, keys = chart.figure.layout, _plotted(chart)
    across, down = (
        MARGINS
        + (axis.visible is not False) * (AXIS_TITLE + TICK_LABELS * (axis.showticklabels is not False))
        for axis in (layout.yaxis, layout.xaxis)
    )
    scaled = [trace.marker for trace in keys] + list(chart.figure.select_traces({"type": "heatmap"}))
    across += COLOUR_BAR * any(each.colorscale and each.showscale is not False for each in scaled)
    down += legend_height(keys, width if layout.legend.xref == "container" else width - across)
    return np.array([across, down + ROW_PIXELS * (bool(layout.legend.title.text) + chart.simulated)], float)


def plot_share(chart: Chart) -> float:
    """Of the height inside the frame, what the first y axis has."""
    return float(np.ptp(chart.figure.layout.yaxis.domain or (0, 1)))


def axis_ranges(chart: Chart, area: Floats | None = None) -> tuple[Floats, Floats]:
    """Where x and y start, and where they end. Equal axes grow to fill an `area`."""
    layout, drawn = chart.figure.layout, _drawn(chart)
    drawn = drawn if len(drawn) else np.zeros((1, 2))
    middle, extent = (drawn.min(axis=0) + drawn.max(axis=0)) / 2, 1.14 * np.ptp(drawn, axis=0).clip(1e-6)
    if layout.yaxis.scaleanchor and area is not None:
        extent = area * (extent / area).max()
    fitted = np.column_stack([middle - extent / 2, middle + extent / 2])
    low, high = np.array([layout.xaxis.range or fitted[0], layout.yaxis.range or fitted[1]], float).T
    return low, high


def _annotation(name: str, point: Floats, end: Floats, side: Integers) -> dict[str, Any]:
    return dict(zip(("x", "y", "ax", "ay"), [*point.tolist(), *end.tolist()], strict=True)) | {
        "axref": "x",
        "ayref": "y",
        "xanchor": ("center", "left", "right")[side[0]],
        "yanchor": ("middle", "bottom", "top")[side[1]],
        "text": escape(name),
        "showarrow": True,
        "arrowwidth": 0.8,
        "arrowcolor": INK,
        "arrowhead": 6,  # a dot, which picks the point out of a crowd
        "arrowsize": 1.3,
        "borderpad": 0,
        "bgcolor": "rgba(255,255,255,0.8)",
    }
