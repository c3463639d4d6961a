from itertools import combinations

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


@pytest.mark.parametrize("seed", range(5))
def test_labels_in_tight_clusters_stay_apart_and_inside_the_axes(seed):
    layout = labelled(NAMES[::20], seed).figure["layout"]
    labels, (left, right), (low, high) = (
        layout["annotations"],
        layout["xaxis"]["range"],
        layout["yaxis"]["range"],
    )
    assert [label["text"] for label in labels] == NAMES[::20]
    assert all(left < label["ax"] < right and low < label["ay"] < high for label in labels)
    pixels = (layout["width"] - 70) / (right - left)
    for one, other in combinations(labels, 2):
        across, down = (abs(one[axis] - other[axis]) * pixels for axis in ("ax", "ay"))
        assert across > text_pixels(one["text"]) or down > FONT_PIXELS


def test_labels_that_do_not_fit_are_left_out_with_a_warning():
    assert "No room to label" in labelled(NAMES[::4]).warning
    assert labelled(NAMES[::8], width=180).warning == ""
