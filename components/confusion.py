"""A confusion matrix: what each class was called."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from renalmap.components.outputs import Chart
from renalmap.components.theme import ACCENT, WARNING, escape, shortened

ROW_PIXELS = 36


def confusion_chart(counts: pd.DataFrame, title: str, caption: str) -> Chart:
    """Labels down and calls across. A cell's depth is its share of the row: blue if right, red if not."""
    numbers = counts.to_numpy()
    right = counts.index.to_numpy(object)[:, None] == counts.columns.to_numpy(object)
    # The square root keeps one mistake in a hundred visible.
    depth = np.sqrt(numbers / numbers.sum(axis=1, keepdims=True).clip(1))
    cells = go.Heatmap(
        z=np.where(right, depth, -depth).round(3),
        zmin=-1,
        zmax=1,
        colorscale=[[0, WARNING], [0.5, "#f5f7f9"], [1, ACCENT]],
        showscale=False,
        xgap=2,
        ygap=2,
        text=[[f"{number:,}" if number else "" for number in row] for row in numbers],
        texttemplate="%{text}",
        textfont={"size": 12},
        hovertext=[
            [f"{escape(label)} called {escape(call)}: {number:,}" for call, number in row.items()]
            for label, row in counts.iterrows()
        ],
        hoverinfo="text",
    )
    layout = {
        "xaxis": _axis("Call", counts.columns),
        "yaxis": _axis("Label", counts.index) | {"autorange": "reversed"},
    }
    height = 90 + ROW_PIXELS * max(len(counts), 2)
    return Chart(
        go.Figure(cells, layout),
        title,
        caption,
        counts.reset_index(names="label", allow_duplicates=True),
        height,
        method="Cells count samples, and are shaded by their share of the row: blue if right, red if wrong.",
    )


def _axis(title: str, names: pd.Index) -> dict[str, object]:
    return {
        "title": {"text": title},
        "tickvals": list(range(len(names))),
        "ticktext": [escape(shortened(name, 14)).replace(" ", "<br>", 1) for name in names],
        "ticks": "",
        "ticklabeloverflow": "allow",
        "ticklabelstandoff": 4,
        "showline": False,
        "fixedrange": True,
    }
