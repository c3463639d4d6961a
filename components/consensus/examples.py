"""A few single iterations, to show what the vote is made of."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from renalmap.analysis.consensus.dbu import DbuResult
from renalmap.components.chart import Chart
from renalmap.components.colouring import Colouring
from renalmap.components.consensus.groups import dbu_method
from renalmap.components.legend import legend_keys
from renalmap.components.scatter import marker_size, sample_traces, tiled
from renalmap.components.strips import evenly_spaced
from renalmap.components.theme import MUTED, NO_CATEGORY, category_colours

COLUMNS = 3
NO_GROUP = "no group"


def examples_chart(result: DbuResult) -> Chart:
    some = evenly_spaced(len(result.calls))
    layouts, names = result.examples[:, some], result.calls.index[some]
    numbers = np.arange(len(layouts))
    columns, rows = numbers % COLUMNS, -(numbers // COLUMNS)
    data = pd.DataFrame(
        {
            "iteration": np.repeat(numbers + 1, len(names)),
            "sample": np.tile(names, len(layouts)),
            "x": layouts[..., 0].ravel(),
            "y": layouts[..., 1].ravel(),
            "group": np.array([*result.groups, NO_GROUP])[result.assignments[: len(layouts), some].ravel()],
        }
    )
    colours = category_colours(result.groups) | {NO_GROUP: NO_CATEGORY}
    # A trace cannot hold one sample twice, so each iteration has traces of its own.
    dots = [
        trace
        for number, groups in enumerate(data["group"].to_numpy().reshape(len(layouts), -1))
        for trace in sample_traces(
            tiled(layouts[[number]], columns[[number]], rows[[number]], names, headroom=0.08),
            Colouring("group", pd.Series(groups, names), colours),
            size=marker_size(len(names)) / 1.8,
            keys=False,
        )
    ]
    keys = legend_keys({name: colour for name, colour in colours.items() if (data["group"] == name).any()})
    figure = go.Figure(
        [*dots, *keys],
        {
            "xaxis": {"visible": False, "range": [-0.5, COLUMNS - 0.5]},
            "yaxis": {"visible": False, "range": [rows.min() - 0.5, 0.5]},
            "dragmode": "lasso",
            "shapes": [
                {"type": "rect", "x0": x - 0.48, "x1": x + 0.48, "y0": y - 0.48, "y1": y + 0.48}
                | {"fillcolor": "#f6f8fa", "line": {"width": 0}, "layer": "below"}
                for x, y in zip(columns, rows, strict=True)
            ],
            "annotations": [
                {"x": x - 0.46, "y": y + 0.47, "xanchor": "left", "yanchor": "top"}
                | {"text": str(number + 1), "font": {"color": MUTED}}
                for number, x, y in zip(numbers, columns, rows, strict=True)
            ],
        },
    )
    return Chart(
        figure,
        "Single iterations",
        f"The first {len(layouts)} maps, each from its own draw of genes, coloured by the group that each "
        "sample joined.",
        data,
        330,
        method=f"They are from {dbu_method(result)}.",
        points=data.set_index("sample").head(0),  # the tiles have no room for names
    )
