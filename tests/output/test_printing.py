import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from renalmap.components.colouring import Colouring
from renalmap.components.outputs import Chart
from renalmap.components.point_labels import named_points
from renalmap.components.print_options import PrintOptions
from renalmap.components.printing import as_seen, for_print
from renalmap.components.scatter import plane_layout, sample_traces


def plane(height):
    points = pd.DataFrame({"x": [0, 3, 6, 10], "y": np.linspace(0, height, 4)}, list("abcd"))
    classes = Colouring(
        "class", pd.Series(["A&B", "A&B", "C", "C"], points.index), {"A&B": "red", "C": "blue"}
    )
    return Chart(go.Figure(sample_traces(points, classes), plane_layout()), "Map", "", points)


@pytest.mark.parametrize("width", [85, 180])
def test_a_map_takes_the_shape_of_its_points(width):
    flat, square, tall = (
        for_print(plane(height), PrintOptions(width=width)).height_mm for height in (1, 10, 90)
    )
    assert flat < 0.6 * width < square == tall < 1.1 * width


def test_only_what_is_in_view_can_be_labelled():
    chart = plane(10)
    hidden = [at for at, trace in enumerate(chart.figure.data) if trace.legendgroup == "A&B"]
    seen = as_seen(chart, hidden, {"xaxis": [2, 7]})
    assert named_points(seen).index.tolist() == ["c"]
    assert seen.exported_caption == "Map. Not shown: A&B. Only a part of the plot is shown."
    layout = for_print(seen, PrintOptions(label_points=("b", "c"))).figure["layout"]
    assert ([label["text"] for label in layout["annotations"]], layout["xaxis"]["range"]) == (["c"], [2, 7])
    assert len(named_points(chart)) == 4


def test_a_figure_with_everything_hidden_still_prints():
    chart = plane(10)
    assert for_print(as_seen(chart, range(len(chart.figure.data)), {}), PrintOptions()).figure["data"] == []


def test_a_figure_that_shows_all_of_its_own_range_is_not_zoomed():
    chart = plane(10)
    chart.figure.update_layout(xaxis_range=[0, 10], yaxis_range=[10, 0])
    assert as_seen(chart, [], {"xaxis": [-3, 13], "yaxis": [10 - 1e-12, 0]}) is chart
