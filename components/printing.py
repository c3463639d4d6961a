"""A chart at its size in print. The screen drawing is scaled as a whole, so both come from the same code."""

from dataclasses import dataclass
from typing import Any

from renalmap.analysis.wording import listing
from renalmap.components.chart import AUTOMATIC_LABEL, Chart
from renalmap.components.point_labels import label_points, points_called
from renalmap.components.print_options import PrintOptions
from renalmap.components.theme import FONT_PIXELS

MM_PER_INCH = 25.4
SMALLEST_TYPE_POINTS = 7.05  # a little over 7, so that rounding to whole pixels cannot take it below
MM_PER_PIXEL = SMALLEST_TYPE_POINTS / 72 * MM_PER_INCH / FONT_PIXELS
EQUAL_AXES_SHAPE = 0.75  # height over width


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
