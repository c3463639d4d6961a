"""Samples that resemble nothing else in their study."""

from dash import Dash, Input, html

from renalmap.analysis.cohort.editing import leaving_out
from renalmap.components.cards import TableCard
from renalmap.components.controls import Query
from renalmap.dashboard.pages.data.wiring import button, edit, on
from renalmap.dashboard.web.jobs import current_jobs
from renalmap.dashboard.web.query import asked_for
from renalmap.dashboard.web.section import Section
from renalmap.library.analyses import check
from renalmap.library.options import CheckOptions

OUTLIERS = TableCard("data-outliers")


SECTION = Section("data-outlying", check.OUTLIERS, {"outliers": OUTLIERS})


def layout() -> html.Div:
    card = OUTLIERS.layout(html.Div(button("Leave these out", "data-leave-outliers"), className="tools"))
    return SECTION.layout(card)


def register(app: Dash) -> None:
    SECTION.register(app)

    @on(app, Input("data-leave-outliers", "n_clicks"))
    def leave_out(_clicks: int, query: Query) -> None:
        found = check.OUTLIERS.result(*asked_for(CheckOptions, query), current_jobs().runtime.work())
        edit(query, lambda cohort: leaving_out(cohort, found.table["sample"].tolist()))
