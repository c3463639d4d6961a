"""The Map page: sliders, the map and its consensus, and the scored grid."""

from typing import Any

from dash import Dash, html

from analysis.consensus.dbu import DbuResult, run_dbu
from analysis.consensus.settings import DbuSettings
from analysis.embedding.grid import GENE_COUNTS, SCORES, GridResult, run_grid
from analysis.embedding.map import MapResult, run_map
from analysis.embedding.settings import GridSettings, UmapSettings
from analysis.errors import UserError
from analysis.inputs import Inputs
from analysis.settings import LARGE_COHORT
from components.captions import METRIC_NAMES
from components.cards import FigureCard, Slot, TableCard
from components.colouring import by_class, colouring_names
from components.consensus.alluvial import alluvial_chart
from components.consensus.summary import key_figures
from components.controls import Controls, Query
from components.embedding.grid import grid_chart, grid_table
from components.embedding.map import map_chart
from components.embedding.views import Colours, GridSheet
from components.page import heading, headline_figures, notes, page, settings_bar
from dashboard.pages.umap_controls import computing_controls, metric_choice, shape_sliders
from dashboard.web.jobs import current_jobs
from dashboard.web.query import current_cohort, read_settings
from dashboard.web.section import Section

MAP = FigureCard("map-figure", span=12)
KEY_FIGURES = Slot("map-key-figures")
ALLUVIAL = FigureCard("map-alluvial", span=12)
GRID = FigureCard("grid-figure", span=12)
CELLS = TableCard("grid-cells")


def draw_map(result: MapResult, inputs: Inputs, query: Query) -> dict[Any, Any]:
    try:
        colouring = read_settings(Colours, query).colouring(
            inputs, result.settings, current_jobs().runtime.work()
        )
    except UserError as error:
        return {MAP: str(error)}
    return {MAP: map_chart(result, colouring)}


def draw_consensus(result: DbuResult, inputs: Inputs, query: Query) -> dict[Any, Any]:
    return {
        KEY_FIGURES: [headline_figures(*key_figures(result)[:3]), notes(result.remarks)],
        ALLUVIAL: alluvial_chart(result, inputs.cohort, height=300),
    }


def draw_grid(result: GridResult, inputs: Inputs, query: Query) -> dict[Any, Any]:
    sheet = read_settings(GridSheet, query)
    return {
        GRID: grid_chart(result, by_class(inputs.cohort), sheet),
        CELLS: grid_table(result, sheet.grid_score) if result.cells["available"].any() else None,
    }


MAP_SECTION = Section("map", [MAP], run_map, UmapSettings, draw_map, "umap", view=Colours, follows_drag=True)
CONSENSUS_SECTION = Section(
    "map-consensus",
    [KEY_FIGURES, ALLUVIAL],
    run_dbu,
    DbuSettings,
    draw_consensus,
    "dbu",
    button_above=LARGE_COHORT,
    show_caveats=False,
)
GRID_SECTION = Section(
    "grid",
    [GRID, CELLS],
    run_grid,
    GridSettings,
    draw_grid,
    "grid",
    view=GridSheet,
    button_above=LARGE_COHORT,
)


def layout(query: Query) -> html.Div:
    cohort = current_cohort(query)
    controls, colours, sheet = (Controls(model, query) for model in (UmapSettings, Colours, GridSheet))
    gene_choice = controls.choice("gene_choice", {"random": "Random draw", "variable": "Most variable"})
    colour_controls = (
        colours.choice("colour_by", colouring_names(cohort)),
        colours.text("colour_gene", placeholder="KRT7"),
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
        GRID_SECTION.layout(GRID.layout(*sheet_controls), CELLS.layout()),
    )


def register(app: Dash) -> None:
    for section in (MAP_SECTION, CONSENSUS_SECTION, GRID_SECTION):
        section.register(app)
