"""Download a named cohort or a GEO series."""

from collections.abc import Callable
from functools import partial

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, State, ctx, dcc, html
from dash.exceptions import PreventUpdate

from renalmap.analysis.download.catalogue import canonical_name, catalogue
from renalmap.analysis.errors import UserError
from renalmap.analysis.work import Work
from renalmap.components.page import button, panel
from renalmap.dashboard.web.action import Action
from renalmap.dashboard.web.jobs import current_jobs
from renalmap.dashboard.web.query import navigate, notify
from renalmap.library.store.catalogue import DEMO, cohort_names
from renalmap.library.store.cohorts import ensure_cohort

DOWNLOAD = Action("download")
PAPERS_COHORT = "cogs-discovery"


def layout() -> html.Section:
    only_demo = cohort_names() == [DEMO]
    options = [
        {"value": name, "label": f"{name}: {named.title}"} for name, named in catalogue().cohorts.items()
    ]
    size = sum(catalogue().cohorts[PAPERS_COHORT].expected.values())
    offer = [
        html.Span(f"The demo is simulated. The 2022 paper used {size} real arrays."),
        button("Get the paper's cohort", "download-paper", primary=True),
    ]
    named = [
        dcc.Dropdown(
            options,
            id="download-name",
            placeholder="A named cohort",
            clearable=False,
            searchable=False,
            maxHeight=280,
        ),
        button("Download", "download-named"),
    ]
    series = [
        dbc.Input(id="download-accession", placeholder="A GEO series, such as GSE19982", size="sm"),
        button("Download", "download-series"),
    ]
    ways = [html.Div(way, className="tools") for way in (named, series)]
    content = html.Div(
        [html.Div(offer, className="tools offer", hidden=not only_demo), *ways], id="download-panel"
    )
    return panel("Download a public cohort", content, span=6)


def _begin(*values: str | None) -> Callable[[Work], str]:
    *_clicks, named, typed = values
    asked = {"download-paper": PAPERS_COHORT, "download-named": named}.get(str(ctx.triggered_id), typed)
    if not asked:
        raise UserError("Choose a named cohort, or type an accession, first.")
    return partial(ensure_cohort, canonical_name(asked))


def _finish(name: str) -> None:
    notify(f"{name} is ready. Check it below.")
    navigate(cohort=name)


def _follow_again(_drawn: str, viewer: str) -> int:
    """Back on the page, one poll finds the download that a viewer left running, or why it failed."""
    job = current_jobs().find((viewer, DOWNLOAD.id))
    if job and not job.cancelled.is_set() and (job.error or not job.finished.is_set()):
        return 1
    raise PreventUpdate


def register(app: Dash) -> None:
    app.callback(
        Output(f"{DOWNLOAD.id}-poll", "max_intervals", allow_duplicate=True),
        Input("download-panel", "id"),
        State("viewer", "data"),
        prevent_initial_call="initial_duplicate",
    )(_follow_again)
    triggers = [Input(f"download-{way}", "n_clicks") for way in ("paper", "named", "series")]
    triggers.append(Input("download-accession", "n_submit"))
    DOWNLOAD.register(
        app,
        [*triggers, State("download-name", "value"), State("download-accession", "value")],
        _begin,
        _finish,
    )
