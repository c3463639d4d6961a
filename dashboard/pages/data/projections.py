"""PCA and MDS, before and after batch correction."""

from typing import Any
from urllib.parse import urlencode

from dash import Dash, html
from flask import Response, request

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.selection.prepare import prepare
from renalmap.analysis.selection.quality import QualityResult
from renalmap.analysis.settings import Selection
from renalmap.components.cards import FigureCard, Slot
from renalmap.components.controls import Controls, Query
from renalmap.components.outputs import Outputs
from renalmap.components.page import heading, settings_bar
from renalmap.dashboard.pages.controls import correction_controls
from renalmap.dashboard.web.jobs import current_jobs
from renalmap.dashboard.web.query import asked_for
from renalmap.dashboard.web.section import Section
from renalmap.library.analyses.check import PROJECTIONS
from renalmap.library.options import CheckOptions
from renalmap.library.tables import expression_lines

FIGURES = {str(number): FigureCard(f"data-projection-{number}") for number in range(1, 5)}


def draw(shown: Outputs[QualityResult], inputs: Inputs, options: CheckOptions) -> dict[str, Any]:
    name = inputs.cohort.name
    link = html.A(
        "Download the corrected matrix",
        href=f"/corrected.tsv?{urlencode({'cohort': name, **options.selection.flat()}, doseq=True)}",
        download=f"{name}-corrected.tsv",
        className="btn btn-sm btn-light",
    )
    charts = {key: draw() for key, draw in zip(FIGURES, shown.figures.values(), strict=False)}
    return {**charts, "download": link if shown.result.after else None}


SECTION = Section(
    "data-projections", PROJECTIONS, {**FIGURES, "download": Slot("data-corrected")}, draw, "check"
)


def layout(query: Query, cohort: Cohort) -> list[Any]:
    if len(cohort.studies) < 2:
        return [SECTION.layout()]
    controls = Controls(CheckOptions, query)
    return [
        heading("Batch correction", "Afterwards, studies should mix and classes should stay apart."),
        settings_bar([controls.choice("projection"), *correction_controls(controls, cohort)]),
        SECTION.layout(),
    ]


def register(app: Dash) -> None:
    SECTION.register(app)

    @app.server.get("/corrected.tsv")
    def corrected_matrix() -> Response:
        query = {name: values if len(values) > 1 else values[0] for name, values in request.args.lists()}
        prepared = prepare(*asked_for(Selection, query), current_jobs().runtime.work())
        return Response(expression_lines(prepared.cohort), mimetype="text/tab-separated-values")
