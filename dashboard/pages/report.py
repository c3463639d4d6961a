"""The Report page: one file with both papers' analyses, and each paper's numbers beside ours."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from typing import Any

from dash import Dash, Input, Output, State, ctx, html
from flask import Response, abort, send_file
from flask.typing import ResponseReturnValue

from renalmap.analysis.arrays import digest
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.errors import UserError
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.reproduction.papers import PAPERS
from renalmap.analysis.wording import listing
from renalmap.analysis.work import Work
from renalmap.components.cards import Slot
from renalmap.components.controls import Controls, Query
from renalmap.components.outputs import Outputs
from renalmap.components.page import page, panel
from renalmap.dashboard.web.action import Action
from renalmap.dashboard.web.query import asked_for, cohort_name, current_cohort, read_settings
from renalmap.dashboard.web.section import Section
from renalmap.dashboard.web.uploads import HeldInMemory
from renalmap.library.analyses.report import FILE_NAME, PREVIEW, outputs
from renalmap.library.analyses.report.outline import Preview
from renalmap.library.analyses.report.steps import get_ready
from renalmap.library.gathering import gather_inputs
from renalmap.library.options import ReportOptions
from renalmap.library.store.catalogue import cohort_exists, cohort_names
from renalmap.library.store.home import stored_name
from renalmap.library.tables import tsv_bytes

WRITE, COMPARE = Action("report-write", lasting=True), Action("report-compare", lasting=True)
CONTENTS = Slot("report-contents")


@dataclass(frozen=True)
class Written:
    name: str
    made_from: str  # a hash of the data and the settings
    files: dict[str, bytes]


_written: HeldInMemory[Written] = HeldInMemory(
    "This report is no longer held in memory. Write it again on the Report page.",
    capacity=12,
    minutes=12 * 60,
)


def draw(shown: Outputs[Preview], *_: object) -> dict[str, Any]:
    def entry(title: str, in_paper: str, obstacle: str) -> html.Li:
        reason = html.P(f"Left out. {obstacle}") if obstacle else None
        return html.Li(
            [html.Span(title), html.Small(in_paper), reason], className="left-out" if obstacle else ""
        )

    lists = [
        html.Div([html.H3(title), html.Ul([entry(*step) for step in steps])])
        for title, steps in shown.result.items()
    ]
    return {"contents": panel("What it will hold, between a summary and the methods", *lists)}


SECTION = Section("report", PREVIEW, {"contents": CONTENTS}, draw, "report")


def layout(query: Query) -> html.Div:
    actions = html.Div([_own_report(query), _papers()], className="report-actions span-5")
    return page(
        "Report",
        "Both papers' analyses in one file that opens anywhere and prints as a paper.",
        actions,
        SECTION.layout(span=7),
    )


def _own_report(query: Query) -> html.Section:
    cohort, controls = current_cohort(query), Controls(ReportOptions, query)
    others = [name for name in cohort_names() if name != cohort.name]
    return panel(
        f"A report on {cohort.name}",
        html.P("It uses the settings that you chose on the other pages."),
        controls.choices("validate", others, placeholder="None") if others else None,
        controls.switch("ensembles"),
        html.Div(_button("Write the report", "report-begin", "primary"), className="tools"),
        WRITE.layout(),
        html.Div(id=f"{WRITE.id}-files"),
    )


def _papers() -> html.Section:
    offers = []
    for key, paper in PAPERS.items():
        missing = [name for name in (paper.cohort, *paper.external) if not cohort_exists(name)]
        source = f"Downloads {listing(missing)} first." if missing else "Its cohorts are on this computer."
        text = html.Div([html.Strong(paper.subject), html.Small(f"{paper.citation}. {source}")])
        offers.append(
            html.Div([text, _button("Compare", f"report-{key}", "light")], className="report-paper")
        )
    return panel(
        "The papers' numbers beside ours",
        html.P("A report on a paper's own cohorts, with its own settings."),
        *offers,
        COMPARE.layout(),
        html.Div(id=f"{COMPARE.id}-files"),
    )


def _button(text: str, id: str, look: str) -> html.Button:
    return html.Button(text, id=id, className=f"btn btn-sm btn-{look}")


def _begin_report(_clicks: int, query: Query) -> Callable[[Work], str]:
    return partial(_write, cohort_name(query), read_settings(ReportOptions, query))


def _begin_comparison(*_clicks: int) -> Callable[[Work], str]:
    paper = str(ctx.triggered_id).removeprefix("report-")
    return partial(_compare, ReportOptions.model_validate({"paper": paper}))


def _compare(settings: ReportOptions, work: Work) -> str:
    return _write(*get_ready(None, settings, work), work)


def _write(cohort: Cohort | str, options: ReportOptions, work: Work) -> str:
    """Returns its token."""
    inputs = gather_inputs(cohort, options)
    shown = outputs(inputs, options, work)
    tables = {"comparison.tsv": tsv_bytes(shown.tables["comparison"])} if options.paper else {}
    files = {FILE_NAME: b"".join(shown.files[FILE_NAME]()), **tables}
    return _written.put(Written(inputs.cohort.name, _made_from(inputs, options), files))


def _made_from(inputs: Inputs, options: ReportOptions) -> str:
    return digest(inputs.fingerprint, [each.colours for each in (inputs.cohort, *inputs.external)], options)


def _offer_if_current(token: str, query: Query) -> list[html.Div] | list[html.P]:
    written = _written.get(token)
    if written.made_from == _made_from(*asked_for(ReportOptions, query)):
        return _offer(token)
    outdated = f"Your last report, on {written.name}, has other settings or data. Write it again for these."
    return [html.P(outdated, className="report-outdated", role="status")]


def _offer(token: str) -> list[html.Div]:
    written, folder = _written.get(token), f"/written/{token}"
    links = [
        html.A("Open", href=f"{folder}/{FILE_NAME}", target="_blank", className="btn btn-sm btn-primary")
    ]
    for file in written.files:
        links.append(
            html.A(
                f"Download {file}",
                href=f"{folder}/{file}",
                download=file,
                className="btn btn-sm btn-light",
            )
        )
    ready = html.P(f"The report on {written.name} is ready.", role="status")
    return [html.Div([ready, html.Div(links, className="tools")], className="report-ready")]


def _serve(token: str, file: str) -> ResponseReturnValue:
    try:
        written = _written.get(token)
    except UserError as error:
        return Response(str(error), 404, mimetype="text/plain")
    if file not in written.files:
        abort(404)
    response = send_file(BytesIO(written.files[file]), download_name=f"{stored_name(written.name)}-{file}")
    response.cache_control.no_store = True
    return response


def register(app: Dash) -> None:
    SECTION.register(app)
    app.server.add_url_rule("/written/<token>/<file>", "written_report", _serve)
    own: list[Input | State] = [Input("report-begin", "n_clicks"), State("query", "data")]
    files = [Output(f"{WRITE.id}-files", "children")]
    WRITE.register(app, own, _begin_report, _offer_if_current, files, [Input("query", "data")])
    papers = [Input(f"report-{key}", "n_clicks") for key in PAPERS]
    COMPARE.register(app, papers, _begin_comparison, _offer, [Output(f"{COMPARE.id}-files", "children")])
