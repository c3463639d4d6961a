"""How the panels of the Data page follow the stored cohort, and change it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from dash import Dash, Input, State, html

from renalmap.analysis.cohort.model import Cohort
from renalmap.components.cards import Card
from renalmap.components.controls import Query
from renalmap.dashboard.web.query import cohort_name, current_cohort, update_query
from renalmap.dashboard.web.section import card_outputs, fill_cards
from renalmap.library.store.cohorts import edit_cohort


def button(label: str, id: Any, *, primary: bool = False) -> html.Button:
    return html.Button(label, id=id, className=f"btn btn-sm btn-{'primary' if primary else 'light'}")


def follow_cohort(app: Dash, cards: Sequence[Card], draw: Callable[[Cohort], Mapping[Any, Any]]) -> None:
    """Fill the cards now, and again after every edit."""

    @app.callback(card_outputs(cards), Input("query", "data"))
    def fill(query: Query) -> list[Any]:
        cohort = current_cohort(query)
        return fill_cards(cards, draw(cohort), simulated=cohort.simulated)


def on(app: Dash, *dependencies: Input | State) -> Callable[..., Any]:
    """A callback for what the viewer does. It is given the query last."""
    return app.callback(*dependencies, State("query", "data"), prevent_initial_call=True)


def edit(query: Query, change: Callable[[Cohort], Cohort]) -> None:
    """Store a change and redraw, also when it is refused. The filter loses any class that has gone."""
    try:
        edit_cohort(cohort_name(query), change)
    finally:
        asked, present = query.get("classes", []), current_cohort(query).classes
        update_query(
            classes=[name for name in ([asked] if isinstance(asked, str) else asked) if name in present]
        )
