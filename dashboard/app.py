"""The app: the frame around the pages, and the route from an address to its page."""

from contextlib import suppress
from types import ModuleType
from typing import Any

from dash import ALL, ClientsideFunction, Dash, Input, Output, dcc, html
from flask.typing import ResponseReturnValue
from pydantic import Field
from werkzeug.exceptions import HTTPException

from renalmap.analysis.errors import UserError
from renalmap.analysis.selection.subset import chosen_genes, chosen_samples
from renalmap.analysis.settings import Selection, Settings
from renalmap.analysis.wording import count, not_among
from renalmap.components.controls import Controls, Query, paper_values
from renalmap.components.page import page, problem
from renalmap.dashboard.failures import explain, message_for
from renalmap.dashboard.pages import (
    clinical,
    consensus,
    markers,
    pathways,
    portrait,
    report,
    review,
    signature,
    subtypes,
)
from renalmap.dashboard.pages import map as map_page
from renalmap.dashboard.pages.case import page as case_page
from renalmap.dashboard.pages.data import page as data_page
from renalmap.dashboard.pages.data.search import page as search_page
from renalmap.dashboard.server import bare_app
from renalmap.dashboard.web import carried, exports, highlight, uploads
from renalmap.dashboard.web.jobs import Jobs, attach_jobs, start_warm_up
from renalmap.dashboard.web.query import asked_for, current_cohort, notify
from renalmap.library.options import ReportOptions
from renalmap.library.runtime import Runtime
from renalmap.library.store.catalogue import DEMO, cohort_names
from renalmap.library.store.signatures import signature_names

PAGES: dict[str, tuple[str, ModuleType]] = {
    "/search": ("Find studies", search_page),
    "/data": ("Data", data_page),
    "/map": ("Map", map_page),
    "/consensus": ("Consensus", consensus),
    "/portrait": ("Portrait", portrait),
    "/markers": ("Markers", markers),
    "/signature": ("Signature", signature),
    "/pathways": ("Pathways", pathways),
    "/clinical": ("Clinical", clinical),
    "/subtypes": ("Subtypes", subtypes),
    "/new-sample": ("New sample", case_page),
    "/report": ("Report", report),
}


class _Sidebar(Settings):
    selection: Selection
    cohort: str = Field(DEMO, title="Cohort")


def sidebar(titles: dict[str, str], path: str, query: Query) -> list[Any]:
    current: dict[str, Any] = {"className": "current", "aria-current": "page"}
    named: dict[str, Any] = {"aria-label": "Pages"}
    links = [
        html.A(title, href=address, **(current if address == path else {}))
        for address, title in titles.items()
    ]
    controls = Controls(_Sidebar, query)
    # New sample needs a cohort only to build a reference, and shows the controls while it offers that.
    shown = "selection on-request" if path == "/new-sample" else "selection"
    return [
        html.Button("Skip to the page", id="skip", className="btn btn-sm btn-primary"),
        html.Div([html.Img(src="/assets/logo.svg", alt=""), "RenalMap"], className="brand"),
        html.Nav(links, **named),
        html.Div([controls.choice("cohort", cohort_names()), *_selection(controls)], className=shown),
    ]


def _selection(controls: Controls) -> list[Any]:
    try:
        cohort = current_cohort(controls.query)
    except UserError:
        return []  # the page says what is wrong
    badge = html.Span("Simulated", className="simulated") if cohort.simulated else None
    gene_sets = {name: "COGS" if name == "cogs" else name for name in signature_names()}
    gene_sets = {"all": not_among(gene_sets, "All genes", "No gene set")} | gene_sets
    return [
        html.P([html.Span(id="cohort-size"), badge], className="cohort-size"),
        controls.choices("classes", cohort.classes) if cohort.classes else None,
        controls.choices("studies", list(cohort.studies)) if len(cohort.studies) > 1 else None,
        controls.choice("genes", gene_sets),
        controls.switch("preset", on="paper", off="default", resets=list(paper_values(ReportOptions))),
    ]


def _size(query: Query) -> str:
    """Of what the filter leaves. If it cannot be applied, the page says why."""
    with suppress(UserError, ValueError):
        inputs, selection = asked_for(Selection, query)
        cohort = inputs.cohort
        kept = {"sample": chosen_samples(cohort, selection), "gene": chosen_genes(cohort, inputs.signature)}
        return ", ".join(
            (f"{mask.sum():,} of " * (not mask.all()) + count(len(mask), kind)).replace(
                " ", "\N{NO-BREAK SPACE}"
            )
            for kind, mask in kept.items()
        )
    return ""


def create_app(jobs: Jobs, token: str | None = None) -> Dash:
    app = bare_app(token, on_error=lambda error: notify(message_for(error), is_problem=True))
    app.layout = _frame()
    attach_jobs(app.server, jobs)
    app.server.register_error_handler(Exception, _failure_response)
    uploads.register(app.server)
    _register_frame(app)
    for part in (carried, highlight, review, exports, *(module for _, module in PAGES.values())):
        part.register(app)
    return app


def _frame() -> html.Div:
    tools = [
        html.Div(id="sample-finder", role="search"),
        html.Button("Copy link", className="copy-link"),
        html.Button(
            "Clean view", id="clean-view", title="Hide the controls for a screenshot; Esc brings them back"
        ),
    ]
    stores = ("viewer", "query", "dragged", "page-address", "sidebar-address", "instruction", "notice")
    return html.Div(
        [
            html.Aside(id="sidebar"),
            html.Main([html.Div(tools, className="page-tools"), html.Div(id="page")], tabIndex=-1),
            highlight.layout(review.layout()),
            exports.layout(),
            *(dcc.Store(id=name) for name in stores),
        ],
        id="frame",
    )


def _failure_response(error: Exception) -> ResponseReturnValue:
    """Flask would log the exception's text, which can quote a patient's data."""
    if isinstance(error, HTTPException):
        return error
    return message_for(error), 409 if explain(error) else 500, {"Content-Type": "text/plain; charset=utf-8"}


def _register_frame(app: Dash) -> None:
    def in_browser(function: str, *dependencies: Input, initially: bool = False) -> None:
        app.clientside_callback(
            ClientsideFunction("renalmap", function), *dependencies, prevent_initial_call=not initially
        )

    in_browser("start", Input("frame", "id"), initially=True)
    in_browser("obey", Input("instruction", "data"))
    in_browser("knowSamples", Input("cohort-samples", "data"))
    in_browser("showNotice", Input("notice", "data"))
    in_browser("controlChanged", Input({"setting": ALL}, "value"), Input({"slider": ALL}, "value"))
    in_browser("offerTyped", Input({"setting": ALL}, "search_value"))
    in_browser("showPreview", Input("export-printed", "data"))
    in_browser("sliderDragged", Input({"slider": ALL}, "drag_value"))

    app.callback(Output("cohort-size", "children"), Input("query", "data"))(_size)

    @app.callback(Output("sidebar", "children"), Input("sidebar-address", "data"), prevent_initial_call=True)
    def draw_sidebar(address: dict[str, Any]) -> list[Any]:
        return sidebar({path: title for path, (title, _) in PAGES.items()}, address["path"], address["query"])

    @app.callback(Output("page", "children"), Input("page-address", "data"), prevent_initial_call=True)
    def draw_page(address: dict[str, Any]) -> Any:
        if address["path"] not in PAGES:
            return page("No such page", "Choose a page on the left.")
        title, module = PAGES[address["path"]]
        try:
            # A new key makes React build the page anew instead of reusing the last one's controls.
            return html.Div(module.layout(address["query"]), key=address["nonce"])
        except Exception as error:
            return page(title, "", problem(message_for(error)))


def start_app(token: str | None, workers: int | None, scheduler: str | None) -> Dash:
    jobs = Jobs(Runtime(workers, scheduler))
    app = create_app(jobs, token)
    start_warm_up(jobs)
    return app
