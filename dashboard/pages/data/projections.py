"""PCA and MDS, before and after batch correction."""

from typing import Any
from urllib.parse import urlencode

from dash import Dash, html
from flask import Response, request

from analysis.cohort.model import Cohort
from analysis.cohort.quality import QualityResult, run_quality
from analysis.inputs import Inputs
from analysis.selection.prepare import prepare
from analysis.settings import Selection
from components.cards import FigureCard, Slot
from components.controls import Controls, Query
from components.data.projection import ProjectionView, projection_charts
from components.page import heading, settings_bar
from dashboard.output.tables import expression_lines
from dashboard.pages.umap_controls import correction_controls
from dashboard.request import gather_inputs
from dashboard.web.jobs import current_jobs
from dashboard.web.query import cohort_name, read_settings
from dashboard.web.section import Section

CARDS = [FigureCard(f"data-projection-{number}") for number in range(1, 5)]
DOWNLOAD = Slot("data-corrected")


def draw(result: QualityResult, inputs: Inputs, query: Query) -> dict[Any, Any]:
    charts = projection_charts(result, inputs.cohort, read_settings(ProjectionView, query).projection)
    link = html.A(
        "Download the corrected matrix",
        href=f"/corrected.tsv?{urlencode({**query, 'cohort': inputs.cohort.name}, doseq=True)}",
        download=f"{inputs.cohort.name}-corrected.tsv",
        className="btn btn-sm btn-light",
    )
    return {**dict(zip(CARDS, charts.values(), strict=False)), DOWNLOAD: link if result.after else None}


SECTION = Section(
    "data-projections", [*CARDS, DOWNLOAD], run_quality, Selection, draw, "check", view=ProjectionView
)


def layout(query: Query, cohort: Cohort) -> list[Any]:
    if len(cohort.studies) < 2:
        return [SECTION.layout()]
    controls = [
        Controls(ProjectionView, query).choice("projection"),
        *correction_controls(Controls(Selection, query), cohort),
    ]
    return [
        heading("Batch correction", "Afterwards, studies should mix and classes should stay apart."),
        settings_bar(controls),
        SECTION.layout(),
    ]


def register(app: Dash) -> None:
    SECTION.register(app)

    @app.server.get("/corrected.tsv")
    def corrected_matrix() -> Response:
        query = {name: values if len(values) > 1 else values[0] for name, values in request.args.lists()}
        selection = read_settings(Selection, query)
        prepared = prepare(
            gather_inputs(cohort_name(query), selection), selection, current_jobs().runtime.work()
        )
        return Response(expression_lines(prepared.cohort), mimetype="text/tab-separated-values")
