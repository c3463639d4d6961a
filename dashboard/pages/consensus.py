"""The Consensus page: DBU's groups and the evidence for them."""

from typing import Any

from dash import Dash, html

from analysis.consensus.dbu import DbuResult, run_dbu
from analysis.consensus.settings import DbuSettings
from analysis.inputs import Inputs
from analysis.settings import LARGE_COHORT
from components.cards import Card, FigureCard, Slot, TableCard
from components.consensus.charts import consensus_charts
from components.consensus.summary import further_figures, key_figures, votes_table
from components.controls import Controls, Query
from components.page import folded, headline_figures, page, settings_bar
from dashboard.pages.umap_controls import computing_controls, metric_choice, shape_sliders
from dashboard.web.query import current_cohort
from dashboard.web.section import Section

ITERATION_COUNTS = (20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000)

KEY_FIGURES = Slot("consensus-key-figures")
FIGURES = {
    name: FigureCard(f"consensus-{name}")
    for name in ("alluvial", "iterations", "votes", "coassociation", "sweep", "elbow")
}
CALLS = TableCard("consensus-calls", searchable=True)
CARDS: list[Card] = [KEY_FIGURES, *FIGURES.values(), CALLS]


def draw(result: DbuResult, inputs: Inputs, query: Query) -> dict[Any, Any]:
    charts = {FIGURES[name]: chart for name, chart in consensus_charts(result, inputs.cohort).items()}
    used = f"eps {result.settings.eps:g}", f"with {result.settings.n_neighbors} neighbours"
    figures = [
        headline_figures(*key_figures(result)),
        folded("More numbers", headline_figures(*further_figures(result), used)),
    ]
    return {KEY_FIGURES: figures, **charts, CALLS: votes_table(result)}


SECTION = Section("consensus", CARDS, run_dbu, DbuSettings, draw, "dbu", button_above=LARGE_COHORT)


def layout(query: Query) -> html.Div:
    controls = Controls(DbuSettings, query)
    more = [
        controls.slider("iterations", ITERATION_COUNTS),
        controls.slider("min_points"),
        controls.slider("vote_threshold", step=0.01),
        metric_choice(controls),
        *computing_controls(controls, current_cohort(query)),
    ]
    return page(
        "Consensus",
        "Groups that hold across many maps, each from its own draw of genes (DBU).",
        settings_bar([*shape_sliders(controls), controls.slider("eps", step=0.05)], more),
        SECTION.layout(),
    )


def register(app: Dash) -> None:
    SECTION.register(app)
