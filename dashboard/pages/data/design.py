"""The study × class table, with confounding named."""

from typing import Any

from dash import Dash, html

from renalmap.analysis.cohort.design import confounding
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.selection.subset import included
from renalmap.components.cards import Slot, TableCard
from renalmap.components.data import design_table
from renalmap.components.page import notes
from renalmap.dashboard.pages.data.wiring import follow_cohort

COUNTS = TableCard("data-design", span=8)
CONFOUNDING = Slot("data-confounding")


def layout() -> html.Section:
    card = COUNTS.layout()
    card.children.append(CONFOUNDING.layout())
    return card


def draw(cohort: Cohort) -> dict[Any, Any]:
    return {COUNTS: design_table(cohort), CONFOUNDING: notes(confounding(included(cohort)))}


def register(app: Dash) -> None:
    follow_cohort(app, [COUNTS, CONFOUNDING], draw)
