from itertools import permutations

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from renalmap.components.colouring import Colouring
from renalmap.components.outputs import Chart
from renalmap.components.print_options import PrintOptions
from renalmap.components.printing import for_print
from renalmap.components.scatter import plane_layout, sample_traces
from renalmap.components.theme import FONT_PIXELS, text_pixels

NAMES = [f"TCGA-KN-{number:04}-01" for number in range(200)]


def labelled(names, seed=0, width=85):
    generator = np.random.default_rng(seed)
    places = generator.normal(0, 6, (4, 2)).repeat(50, axis=0) + generator.normal(0, 0.5, (200, 2))
    points = pd.DataFrame(places, NAMES, ["x", "y"])
    traces = sample_traces(points, Colouring("class", pd.Series("a", NAMES), {"a": "#000000"}))
    chart = Chart(go.Figure(traces, plane_layout()), "Map", "", points)
    return for_print(chart, PrintOptions(width=width, label_points=names))


def boxes(layout):
    """Each label's point, the end of its line, and its name's middle and half size, in pixels as plotly sets them."""
    pixels = (layout["width"] - 60) / np.ptp(layout["xaxis"]["range"])
    sides = {"left": 1, "bottom": 1, "right": -1, "top": -1}
    for label in layout["annotations"]:
        point, end = pixels * np.array([[label["x"], label["y"]], [label["ax"], label["ay"]]])
        half = np.array([text_pixels(label["text"]), FONT_PIXELS]) / 2
        yield point, end, end + half * [sides.get(label[f"{axis}anchor"], 0) for axis in "xy"], half


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("names", [NAMES[::20], NAMES[:6]])
def test_labels_in_tight_clusters_stay_inside_the_axes_and_clear_of_other_names_and_lines(seed, names):
    layout = labelled(names, seed).figure["layout"]
    labels, (left, right), (low, high) = (
        layout["annotations"],
        layout["xaxis"]["range"],
        layout["yaxis"]["range"],
    )
    assert [label["text"] for label in labels] == names
    assert all(left < label["ax"] < right and low < label["ay"] < high for label in labels)
    for (point, end, middle, half), (*_, other, size) in permutations(boxes(layout), 2):
        assert (abs(middle - other) > half + size).any()
        assert (abs(np.linspace(point, end, 300) - other) > size).any(axis=1).all()


def test_labels_that_do_not_fit_are_left_out_with_a_warning():
    assert "No room to label" in labelled(NAMES[::4]).warning
    assert labelled(NAMES[::8], width=180).warning == ""
