"""The answer and its evidence, for the case that the viewer picked from their batch."""

from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, State, ctx, dcc, html

from renalmap.analysis.case.classify import Case
from renalmap.components.cards import Card, FigureCard, Slot, TableCard
from renalmap.components.case.answer import calls_list, neighbour_list, verdict_banner
from renalmap.components.case.charts import case_charts
from renalmap.components.case.report import case_report, file_stems
from renalmap.components.page import problem
from renalmap.dashboard.failures import message_for
from renalmap.dashboard.pages.case.intake import BATCH, batches
from renalmap.dashboard.web.section import card_outputs, fill_cards

CALLS = TableCard("case-calls", searchable=True)
VERDICT = Slot("case-verdict")
NEIGHBOURS = Slot("case-neighbours")
FIGURES = {
    "map": FigureCard("case-map", 7),
    "chances": FigureCard("case-chances"),
    "stains": FigureCard("case-stains", 12),
    "cogs": FigureCard("case-cogs", 12),
    "arms": FigureCard("case-arms", 12),
}
CASE_CARDS: tuple[Card, ...] = (VERDICT, NEIGHBOURS, *FIGURES.values())


def layout() -> html.Div:
    buttons = [
        html.Button("Print report", id="case-print", className="btn btn-sm btn-primary"),
        html.Button("Save report", id="case-save", className="btn btn-sm btn-light"),
    ]
    return html.Div(
        [
            CALLS.layout(),
            html.Div([VERDICT.layout(), html.Div(buttons, className="tools")], className="case-answer"),
            FIGURES["map"].layout(),
            html.Div([FIGURES["chances"].layout(), NEIGHBOURS.layout()], className="case-side span-5"),
            *(FIGURES[name].layout() for name in ("stains", "cogs", "arms")),
            dcc.Store(id="case-report"),
            dcc.Download(id="case-report-file"),
        ],
        id="case-results",
        className="columns",
    )


def register(app: Dash) -> None:
    @app.callback(card_outputs([CALLS]), Input(BATCH, "data"))
    def list_cases(token: str | None) -> list[Any]:
        cases = batches.get(token) if token else []
        listed = calls_list(cases) if len(cases) > 1 else None
        return fill_cards([CALLS], {CALLS: listed}, simulated=False)

    @app.callback(
        card_outputs(CASE_CARDS),
        Output("case-report", "data"),
        Input(BATCH, "data"),
        Input(CALLS.id, "cellClicked"),
    )
    def show_case(token: str | None, clicked: dict[str, Any] | None) -> list[Any]:
        if not token:
            return _no_case()
        try:
            row = int(clicked["rowId"]) if clicked and BATCH not in ctx.triggered_prop_ids.values() else 0
            case = batches.get(token)[row]
            report = {"content": case_report(case), "filename": f"{file_stems([case])[0]}.html"}
            return [*fill_cards(CASE_CARDS, _contents(case), simulated=case.reference.simulated), report]
        except Exception as error:
            return _no_case(problem(message_for(error)))

    for function, button, outputs in (
        ("printReport", "case-print", []),
        ("saveReport", "case-save", [Output("case-report-file", "data")]),
    ):
        app.clientside_callback(
            ClientsideFunction("newSample", function),
            *outputs,
            Input(button, "n_clicks"),
            State("case-report", "data"),
            prevent_initial_call=True,
        )


def _no_case(message: Any = None) -> list[Any]:
    return [*fill_cards(CASE_CARDS, {VERDICT: message}, simulated=False), None]


def _contents(case: Case) -> dict[Any, Any]:
    contents: dict[Any, Any] = {VERDICT: verdict_banner(case)}
    if case.evidence:
        contents[NEIGHBOURS] = neighbour_list(case.reference, case.evidence)
        contents |= {
            FIGURES[name]: draw() for name, draw in case_charts(case.reference, case.evidence).items()
        }
    return contents
