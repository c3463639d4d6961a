"""Selected samples, which assets/highlight.js marks, and the bar that saves them under a name."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, State, dcc, html

from renalmap.analysis.consensus.naming import with_lasso
from renalmap.analysis.errors import UserError
from renalmap.analysis.wording import count
from renalmap.components.controls import Query
from renalmap.components.page import button
from renalmap.dashboard.web.query import cohort_name, current_cohort, navigate, notify
from renalmap.library.store.cohorts import edit_cohort


def layout(panel: html.Div) -> html.Aside:
    folds: dict[str, Any] = {"aria-expanded": "true"}
    named: dict[str, Any] = {"aria-label": "Selected samples"}
    bar = [
        html.Strong(id="highlight-count", role="status"),
        html.Button("Details", id="highlight-fold", className="card-action", **folds),
        html.Small("Shift adds or drops samples, a full stop jumps here, and Esc clears."),
        dbc.Input(id="highlight-name", placeholder="Name for this group", size="sm"),
        button("Save selection", "highlight-save"),
        button("Clear", "highlight-clear", primary=True),
    ]
    stores = [dcc.Store(id="highlighted", data=[]), dcc.Store(id="cohort-samples")]
    return html.Aside([html.Header(bar), panel, *stores], id="highlight-bar", hidden=True, **named)


def register(app: Dash) -> None:
    @app.callback(
        Output("cohort-samples", "data"), Input("sidebar-address", "data"), prevent_initial_call=True
    )
    def name_samples(address: dict[str, Any]) -> dict[str, Any]:
        try:
            samples = current_cohort(address["query"]).samples.index.tolist()
        except UserError:
            samples = []  # the page says what is wrong
        return {"name": cohort_name(address["query"]), "samples": samples}

    @app.callback(
        Input("highlight-save", "n_clicks"),
        State("highlight-name", "value"),
        State("highlighted", "data"),
        State("query", "data"),
        prevent_initial_call=True,
    )
    def save(_clicks: int, typed: str | None, samples: list[str], query: Query) -> None:
        name = (typed or "").strip()
        cohort = edit_cohort(cohort_name(query), lambda stored: with_lasso(stored, name, samples))
        notify(
            f"Saved {count(len(cohort.lassos[name]), 'sample')} as '{name}'. Open them on the Portrait page."
        )
        navigate()
