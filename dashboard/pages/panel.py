"""The part of the Signature page that makes a panel."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, State, dcc, html

from renalmap.analysis.errors import UserError
from renalmap.analysis.panel.model import Panel
from renalmap.analysis.panel.settings import PanelOptions
from renalmap.components.cards import FigureCard, Slot
from renalmap.components.controls import Controls, Query
from renalmap.components.page import button, heading, panel, settings_bar
from renalmap.components.panel.design import gene_table
from renalmap.components.signature.funnel import chip_row
from renalmap.components.theme import colours_of_classes
from renalmap.dashboard.web.exports import Origin
from renalmap.dashboard.web.jobs import current_jobs
from renalmap.dashboard.web.query import asked_for, cohort_name, notify
from renalmap.dashboard.web.section import HEADLINE, Section
from renalmap.library.analyses.case import open_reference
from renalmap.library.analyses.panel import PANEL, WORKBOOK, build_panel
from renalmap.library.result import Result
from renalmap.library.store.home import stored_name
from renalmap.library.store.references import reference_names, save_reference


def gene_chips(locked: Panel) -> html.Div:
    genes, colours = gene_table(locked), colours_of_classes(dict.fromkeys([*locked.classes, "normal"]))
    rows = []
    for name in dict.fromkeys([*colours, ""]):
        own = genes.loc[genes["highest_in"] == name, "gene"]
        chips = [html.Span(gene, className="chip plain") for gene in own]
        rows += chip_row(f"Highest in {name}" if name else "Housekeepers", chips, colours.get(name))
    return html.Div(rows, className="chip-rows")


FIGURES, CHIPS = Slot("panel-key-figures"), Slot("panel-chips")
BY_SIZE, BY_SHARE = FigureCard("panel-sizes"), FigureCard("panel-shares")
SECTION = Section(
    "panel",
    PANEL,
    {HEADLINE: FIGURES, "accuracy-by-size": BY_SIZE, "accuracy-by-tumour-share": BY_SHARE, "chips": CHIPS},
    lambda shown, *_: {"chips": gene_chips(shown.result.panel)},
    follows_drag=True,
)


def layout(query: Query, other_cohorts: list[str]) -> list[Any]:
    controls = Controls(PanelOptions, query)
    tools = [
        dbc.Input(id="panel-name", placeholder="Name", size="sm"),
        button("Lock as a reference", "panel-save", primary=True),
        button("Download the rule as a spreadsheet", "panel-rule"),
        dcc.Download(id="panel-rule-file"),
    ]
    genes = panel("The panel", CHIPS.layout(), html.Div(tools, className="tools signature-tools"))
    cohorts = {"": "Any assay"} | {name: name for name in other_cohorts}
    return [
        heading(
            "From markers to an assay",
            "A panel for all the classes chosen on the left: a few genes that a laboratory can run, and a rule "
            "that needs only those.",
        ),
        settings_bar(
            [
                controls.slider("panel_size"),
                controls.slider("housekeepers"),
                controls.choice("measured_in", cohorts),
            ]
        ),
        SECTION.layout(FIGURES.layout(), BY_SIZE.layout(), BY_SHARE.layout(), genes),
    ]


def register(app: Dash) -> None:
    SECTION.register(app)

    @app.callback(
        Input("panel-save", "n_clicks"),
        Input("panel-name", "n_submit"),
        State("panel-name", "value"),
        State("query", "data"),
        prevent_initial_call=True,
    )
    def save(_clicks: int, _submits: int, typed: str | None, query: Query) -> None:
        name = (typed or "").strip()
        if not name:
            raise UserError("Type a name for the panel first.")
        if stored_name(name) in reference_names():
            raise UserError(f"A reference called '{name}' exists already. Type another name.")
        save_reference(open_reference(_built(name, query)))
        notify(
            f"Locked '{name}'. Drop a file of its genes on New sample, or choose it there under Reference."
        )

    @app.callback(
        Output("panel-rule-file", "data"),
        Input("panel-rule", "n_clicks"),
        State("panel-name", "value"),
        State("query", "data"),
        prevent_initial_call=True,
    )
    def download(_clicks: int, typed: str | None, query: Query) -> dict[str, Any]:
        name = (typed or "").strip() or "panel"
        workbook = b"".join(_built(name, query)._outputs.files[WORKBOOK]())
        return dcc.send_bytes(workbook, Origin(cohort_name(query)).file_name(f"{name} calculator", "xlsx"))


def _built(name: str, query: Query) -> Result:
    inputs, options = asked_for(PanelOptions, query)
    return build_panel(name, inputs, options.settings, current_jobs().runtime.work())
