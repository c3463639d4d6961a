"""A sample on a panel: its genes beside each class's, on the page and in print."""

from functools import lru_cache

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats
from renalmap.analysis.panel.calls import PanelCase
from renalmap.analysis.panel.model import Panel
from renalmap.analysis.panel.rule import FLOOR
from renalmap.components.case.markers import class_spans, sample_lines
from renalmap.components.case.report import printed
from renalmap.components.case.style import STRIPE, THIS_SAMPLE, class_key, labelled_axis
from renalmap.components.drawing import Backdrop, Drawing, boxes
from renalmap.components.outputs import Figures
from renalmap.components.panel.design import gene_table, steps
from renalmap.components.theme import escape

LEAST_BAR = 0.4
HEADROOM = 2


def genes_drawing(panel: Panel, levels: Floats) -> Drawing:
    order = _order(panel)

    def data() -> pd.DataFrame:
        spans = {
            f"{label} {end}": table[:, column]
            for column, label in enumerate(class_key(panel))
            for end, table in (("from", panel.lower), ("to", panel.upper))
        }
        return gene_table(panel).join(pd.DataFrame({THIS_SAMPLE: levels, **spans})).iloc[order]

    return Drawing(
        "The panel's genes",
        "The black line is this sample, against its own housekeepers, which stand last. Each bar spans most "
        "samples of a class.",
        _backdrop(panel),
        [sample_lines(levels[order].clip(max=_top(panel)))],
        data,
        380,
    )


def panel_charts(case: PanelCase) -> Figures:
    levels = case.levels
    return {} if levels is None else {"panel": lambda: genes_drawing(case.reference, levels).chart()}


def panel_report(case: PanelCase) -> str:
    panel = case.reference
    drawing = None if case.levels is None else genes_drawing(panel, case.levels)
    return printed("panel.html", case, drawing=drawing, steps=steps(panel))


def _order(panel: Panel) -> list[int]:
    """Markers by the class in which they are highest."""
    markers = np.argsort(panel.rule.centroids.argmax(axis=1), kind="stable").tolist()
    return [*markers, *range(len(markers), len(panel.genes))]


def _top(panel: Panel) -> float:
    return float(panel.upper.max()) + HEADROOM


@lru_cache(maxsize=2)
def _backdrop(panel: Panel) -> Backdrop:
    order = _order(panel)
    places, (bottom, top) = np.arange(len(order)), (FLOOR - 0.4, _top(panel) + 0.2)
    spans = class_spans(panel, panel.lower[order], panel.upper[order], LEAST_BAR)
    traces = [boxes(places[::2], 1, bottom, top - bottom, STRIPE), *spans]
    ticks = list(range(FLOOR, int(top) + 1, 2))
    texts = [f"{'≤ ' * (at == FLOOR)}1/{2**-at}" if at < 0 else f"× {2**at:,}" for at in ticks]
    layout = {
        "xaxis": labelled_axis([escape(panel.genes[row]) for row in order]) | {"tickangle": -90},
        "yaxis": {"title": {"text": "Expression over housekeepers"}, "range": [bottom, top]}
        | {"tickvals": ticks, "ticktext": texts},
    }
    return Backdrop(traces, layout)
