"""A figure with everything needed to show it, export it and describe it."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from renalmap.components.theme import TEMPLATE, WARNING

AUTOMATIC_LABEL = "automatic label"  # the name of annotations that give way to labels chosen for export


@dataclass(frozen=True, eq=False)
class Chart:
    figure: go.Figure  # with no title, size, template or font size of its own
    title: str
    caption: str  # written from the actual settings
    data: pd.DataFrame  # what is plotted; the index is not exported
    height: int = 380  # in screen pixels
    simulated: bool = False
    method: str = ""  # what an exported caption must add, which a page or a report says elsewhere
    hint: str = ""  # advice under the caption on a page, and nowhere else
    points: pd.DataFrame | None = None  # x and y of what can be labelled, if not the traces' `ids`

    @property
    def exported_caption(self) -> str:
        parts = [f"{self.title}.", self.caption, self.method, "Simulated data." * self.simulated]
        return " ".join(filter(None, parts))

    def as_plotly(self) -> dict[str, Any]:
        figure = self.figure.to_dict()
        layout = figure["layout"]
        layout["template"] = TEMPLATE
        if self.simulated:
            layout["title"] = _SIMULATED_MARK
            layout["margin"] = layout.get("margin", {}) | {"t": layout.get("margin", {}).get("t", 12) + 8}
            if layout.get("legend", {}).get("y") == 1:
                layout["legend"]["y"] -= _MARK_PIXELS / self.height
        return figure


_MARK_PIXELS = 18
_SIMULATED_MARK = {
    "text": "Simulated data",
    "font": {"size": 12, "color": WARNING},
    "x": 1,
    "xanchor": "right",
    "y": 1,
    "yanchor": "top",
    "pad": {"t": 3, "r": 4},
    "automargin": True,
}
