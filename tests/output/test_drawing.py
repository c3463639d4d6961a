from xml.etree import ElementTree

import numpy as np
import pandas as pd

from renalmap.components.drawing import Backdrop, Drawing, boxes
from renalmap.components.theme import escape

AXES = {"xaxis": {"range": [0, 10]}, "yaxis": {"range": [0, 1]}}


def drawing(traces, layout=AXES, title="Title"):
    return Drawing(title, "Caption.", Backdrop([], layout), traces, pd.DataFrame, 100)


def test_the_svg_puts_a_box_where_plotly_is_told_to_and_leaves_out_what_is_missing():
    drawn = drawing([boxes([3, 7], 2, 0.25, [0.5, np.nan], "#112233")])
    (bar,) = drawn.chart().figure.data
    assert (bar.x[0], bar.width[0], bar.base[0], bar.y[0]) == (3, 2, 0.25, 0.5)
    (path,) = ElementTree.fromstring(drawn.svg(100, 104))
    assert path.attrib == {"d": "M20.0,79.0H40.0V29.0H20.0Z", "fill": "#112233"}


def test_a_users_text_stays_text():
    name = '<b>"a" & b</b>'
    layout = AXES | {"yaxis": {"range": [0, 1], "tickvals": [0.5], "ticktext": [escape(name)]}}
    svg = ElementTree.fromstring(drawing([], layout, name).svg(300, 100))
    assert (svg.get("aria-label"), svg.find("text").text) == (name, name)
