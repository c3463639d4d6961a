"""The cohort's name, with Rename and Delete."""

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, State, dcc, html

from renalmap.components.controls import Query
from renalmap.dashboard.pages.data.wiring import button, on
from renalmap.dashboard.web.jobs import current_jobs
from renalmap.dashboard.web.query import cohort_name, navigate, notify
from renalmap.library.store.catalogue import DEMO, cohort_names
from renalmap.library.store.cohorts import delete_cohort, rename_cohort


def layout(query: Query) -> html.Div:
    name = cohort_name(query)
    is_demo = name.casefold() == DEMO
    question = (
        "Undo every edit to the demo?"
        if is_demo
        else f"Delete {name} and every edit to it? Your own files stay."
    )
    renaming = [
        dbc.Input(id="data-new-name", placeholder="New name", size="sm"),
        button("Rename", "data-rename"),
    ]
    tools = [
        html.Div(renaming, className="tools", hidden=is_demo),
        button("Reset" if is_demo else "Delete", "data-delete"),
        dcc.ConfirmDialog(id="data-delete-confirm", message=question),
    ]
    return html.Div(
        [html.H2(name), html.Div(tools, className="tools")], className="part-heading cohort-heading"
    )


def register(app: Dash) -> None:
    @on(
        app,
        Input("data-rename", "n_clicks"),
        Input("data-new-name", "n_submit"),
        State("data-new-name", "value"),
    )
    def rename(_clicks: int, _submits: int, typed: str | None, query: Query) -> None:
        if not (new_name := (typed or "").strip()):
            notify("Type the new name first.", is_problem=True)
            return
        rename_cohort(cohort_name(query), new_name)
        navigate(cohort=new_name)

    @app.callback(
        Output("data-delete-confirm", "displayed"),
        Input("data-delete", "n_clicks"),
        prevent_initial_call=True,
    )
    def ask(_clicks: int) -> bool:
        return True

    @on(app, Input("data-delete-confirm", "submit_n_clicks"))
    def delete(_clicks: int, query: Query) -> None:
        name = cohort_name(query)
        delete_cohort(name)
        current_jobs().runtime.cache.clear()  # results hold the names and values of its samples
        is_demo = name.casefold() == DEMO
        notify("The demo is as new." if is_demo else f"Deleted {name}.")
        navigate(cohort=DEMO if is_demo else cohort_names()[0])
