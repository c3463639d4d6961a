"""The Map page: sliders, the map and its consensus, and the scored grid."""

from typing import Any
from urllib.parse import parse_qsl, urlsplit

from dash import ClientsideFunction, Dash, Input, State, dcc, html
from flask import request

from renalmap.analysis.consensus.dbu import DbuResult
from renalmap.analysis.embedding.grid import GENE_COUNTS, SCORES
from renalmap.analysis.embedding.settings import GridSheet
from renalmap.analysis.settings import LARGE_COHORT
from renalmap.components.captions import METRIC_NAMES
from renalmap.components.cards import FigureCard, Slot, TableCard
from renalmap.components.colouring import colouring_names
from renalmap.components.controls import Controls, Query
from renalmap.components.outputs import Outputs
from renalmap.components.page import heading, headline_figures, notes, page, settings_bar
from renalmap.dashboard.pages.controls import (
    computing_controls,
    dbu_option,
    metric_choice,
    score_options,
    shape_sliders,
)
from renalmap.dashboard.web.jobs import current_jobs
from renalmap.dashboard.web.query import asked_for, current_cohort
from renalmap.dashboard.web.section import HEADLINE, Section
from renalmap.library.analyses import dbu, grid, umap
from renalmap.library.options import UmapOptions

MAP = FigureCard("map-figure", span=12)
KEY_FIGURES = Slot("map-key-figures")
ALLUVIAL = FigureCard("map-alluvial", span=12, height=300)
GRID = FigureCard("grid-figure", span=12)
CELLS = TableCard("grid-cells")
DBU_COLOURINGS = {"dbu-vote": "DBU vote", "dbu-status": "DBU status"}


def draw_consensus(shown: Outputs[DbuResult], *_: object) -> dict[str, Any]:
    return {HEADLINE: [headline_figures(*shown.headline[:3]), notes(shown.result.remarks)]}


MAP_SECTION = Section("map", umap.MAP, {"map": MAP}, command="umap", follows_drag=True)
CONSENSUS_SECTION = Section(
    "map-consensus",
    dbu.DBU,
    {HEADLINE: KEY_FIGURES, "alluvial": ALLUVIAL},
    draw_consensus,
    "dbu",
    show_caveats=False,
)
GRID_SECTION = Section(
    "grid",
    grid.GRID,
    {"grid": GRID, "cells": CELLS},
    command="grid",
    store="grid-query",
    button_above=LARGE_COHORT,
)


def layout(query: Query) -> html.Div:
    cohort = current_cohort(query)
    controls, sheet = Controls(UmapOptions, query), Controls(GridSheet, query)
    gene_choice = controls.choice("gene_choice", {"random": "Random draw", "variable": "Most variable"})
    colourings = {"class": "class", "study": "study"} | dbu_option(cohort) | DBU_COLOURINGS
    colourings |= {name: name for name in colouring_names(cohort)}
    colour_controls = (
        controls.choice("colour_by", colourings | score_options(query), unless="colour_gene"),
        controls.text("colour_gene", placeholder="KRT7"),
    )
    sheet_controls = (
        sheet.choice("grid_genes", {str(size): f"{size:,}" for size in GENE_COUNTS}),
        sheet.choice("grid_metric", METRIC_NAMES),
        sheet.choice("grid_score", {score: score.capitalize() for score in SCORES}),
    )
    return page(
        "Map",
        "Samples with similar expression lie close together.",
        settings_bar(
            [*shape_sliders(controls), metric_choice(controls)],
            [gene_choice, *computing_controls(controls, cohort)],
        ),
        MAP_SECTION.layout(MAP.layout(*colour_controls), span=7),
        CONSENSUS_SECTION.layout(span=5),
        heading(
            "Which settings work best?",
            "The paper's search over 300 combinations. Click one to set the sliders.",
        ),
        GRID_SECTION.layout(GRID.layout(*sheet_controls), CELLS.layout(), dcc.Store(id="grid-query")),
    )


def _draw_ahead() -> None:
    """The server would idle while the browser builds the page. Only the plain map, since nobody can cancel this."""
    address = urlsplit(request.referrer or "")
    query: Query = dict(parse_qsl(address.query))
    if (request.path, address.path, list(query)) == ("/_dash-layout", "/map", ["cohort"]):
        current_jobs().start(
            ("server", "first map"),
            f"first map of {query['cohort']}",
            lambda work: umap.MAP(*asked_for(UmapOptions, query), work).figure("map"),
        )


def register(app: Dash) -> None:
    app.server.before_request(_draw_ahead)
    for section in (MAP_SECTION, CONSENSUS_SECTION, GRID_SECTION):
        section.register(app)
    app.clientside_callback(
        ClientsideFunction("renalmap", "afterMap"),
        Input("query", "data"),
        Input("map-status", "className", allow_optional=True),
        State("grid-query", "data", allow_optional=True),
        prevent_initial_call=True,
    )
