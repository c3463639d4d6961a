"""The bar that appears when samples are lassoed, and saves them as a class of their own."""

from dataclasses import replace

import dash_bootstrap_components as dbc
from dash import Dash, Input, State, dcc, html

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.errors import UserError
from renalmap.analysis.wording import count
from renalmap.components.controls import Query
from renalmap.components.page import button
from renalmap.dashboard.web.query import cohort_name, navigate, notify
from renalmap.library.store.cohorts import edit_cohort


def layout() -> html.Div:
    return html.Div(
        [
            html.Strong(id="lasso-count"),
            dbc.Input(id="lasso-name", placeholder="Name for this group", size="sm"),
            button("Save as a class", "lasso-save", primary=True),
            button("Clear", "lasso-clear"),
            dcc.Store(id="lasso", data=[]),
        ],
        id="lasso-bar",
        hidden=True,
    )


def with_lasso(cohort: Cohort, name: str, samples: list[str]) -> Cohort:
    if not name:
        raise UserError("Type a name for the selected samples first.")
    if name.casefold() in map(str.casefold, [*cohort.classes, *cohort.lassos, "rest"]):
        raise UserError(f"'{name}' already names a group in {cohort.name}. Choose another name.")
    members = tuple(cohort.samples.index.intersection(samples))
    if not members:
        raise UserError(f"None of the selected samples belongs to {cohort.name}.")
    return replace(cohort, lassos=cohort.lassos | {name: members})


def register(app: Dash) -> None:
    @app.callback(
        Input("lasso-save", "n_clicks"),
        State("lasso-name", "value"),
        State("lasso", "data"),
        State("query", "data"),
        prevent_initial_call=True,
    )
    def save(_clicks: int, typed: str | None, samples: list[str], query: Query) -> None:
        name = (typed or "").strip()
        cohort = edit_cohort(cohort_name(query), lambda stored: with_lasso(stored, name, samples))
        notify(
            f"Saved {count(len(cohort.lassos[name]), 'sample')} as '{name}'. Compare them on the Markers page."
        )
        navigate()
