"""Specimens that are in the cohort more than once."""

from typing import Any

from dash import Dash, Input, html

from renalmap.analysis.cohort.duplicates import FEWEST_GENES, RELIABLE_FROM
from renalmap.analysis.cohort.editing import leaving_out, spare_duplicates
from renalmap.analysis.cohort.model import Cohort
from renalmap.components.cards import TableCard
from renalmap.components.controls import Query
from renalmap.components.data import duplicates_table
from renalmap.dashboard.pages.data.wiring import button, edit, follow_cohort, on

DUPLICATES = TableCard("data-duplicates")


def layout() -> html.Section:
    return DUPLICATES.layout(html.Div(button("Keep one of each", "data-leave-copies"), className="tools"))


def draw(cohort: Cohort) -> dict[Any, Any]:
    limited = len(cohort.genes) < FEWEST_GENES or len(cohort.samples) < RELIABLE_FROM
    doubt = " In a cohort or panel this small, only a near-exact copy would show." if limited else ""
    return {DUPLICATES: duplicates_table(cohort) or f"No duplicate specimens were found.{doubt}"}


def register(app: Dash) -> None:
    follow_cohort(app, [DUPLICATES], draw)

    @on(app, Input("data-leave-copies", "n_clicks"))
    def leave_out(_clicks: int, query: Query) -> None:
        edit(query, lambda cohort: leaving_out(cohort, spare_duplicates(cohort)))
