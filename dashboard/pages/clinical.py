"""The Clinical page: survival, Table 1 and gene set scores, by group."""

from contextlib import suppress

from dash import Dash, Input, Output, html

from renalmap.analysis.clinical.endpoints import (
    MOST_EVENT_VALUES,
    chosen_endpoint,
    event_values,
    holds_times,
)
from renalmap.analysis.clinical.groups import sheet_columns, variable_columns
from renalmap.analysis.clinical.settings import EndpointSettings
from renalmap.analysis.clinical.variables import known_cells
from renalmap.analysis.errors import UserError
from renalmap.analysis.pathways.gene_sets import TITLES
from renalmap.components.cards import FigureCard, Slot, TableCard
from renalmap.components.controls import Controls, Query
from renalmap.components.page import heading, page, settings_bar
from renalmap.dashboard.pages.controls import cut_choice, grouping_choice, track_choices, variable_options
from renalmap.dashboard.web.query import current_cohort, read_settings
from renalmap.dashboard.web.section import HEADLINE, Section
from renalmap.library.analyses import clinical, scores
from renalmap.library.options import ClinicalOptions, ScoresOptions
from renalmap.library.store.gene_sets import gene_set_names
from renalmap.library.store.signatures import signature_names

ONE = FigureCard("clinical-variable", 12)
HEATMAP, SETS = FigureCard("scores-heatmap", 12), TableCard("scores-sets", searchable=True)

SURVIVAL = Section(
    "survival",
    clinical.SURVIVAL,
    {
        HEADLINE: Slot("survival-key-figures"),
        "survival": FigureCard("survival-curves"),
        "forest": FigureCard("survival-forest"),
        "groups": TableCard("survival-groups", 6),
        "cox": TableCard("survival-cox"),
    },
)
TABLE = Section(
    "table-1",
    clinical.TABLE,
    {HEADLINE: Slot("clinical-key-figures"), "table_1": TableCard("clinical-table", searchable=True)},
)
VARIABLE = Section("variable", clinical.VARIABLE, {"variable": ONE}, command="clinical")
SCORES = Section("scores", scores.SCORES, {"scores": HEATMAP, "sets": SETS}, command="scores")


def layout(query: Query) -> html.Div:
    cohort, controls = current_cohort(query), Controls(ClinicalOptions, query)
    cells = {name: known_cells(cohort.samples[name]) for name in sheet_columns(cohort)[1:]}
    events = {name: name for name, column in cells.items() if 1 < column.nunique() <= MOST_EVENT_VALUES}
    columns = variable_columns(cohort)
    main = [
        grouping_choice(controls),
        controls.choice("event", {"": "Found by name"} | events, resets=("time", "event_values")),
        controls.choices(
            "time", [name for name in cells if holds_times(cells[name])], placeholder="Found by name"
        ),
        controls.choices("event_values", _event_values(query), placeholder="Found by name"),
        controls.choices("covariates", columns, placeholder="None"),
    ]
    more = [
        cut_choice(controls),
        controls.text("baseline", placeholder="The first"),
        controls.choices("variables", columns),
    ]
    plotted = controls.choice("variable", {"": "Strongest"} | variable_options(query), lookup=True)
    scored = Controls(ScoresOptions, query)
    collections = {name: TITLES.get(name, name) for name in [*gene_set_names(), *signature_names()]}
    return page(
        "Clinical",
        "What the groups mean for patients. Each patient counts once, and normal tissue is left out.",
        settings_bar(main, more),
        SURVIVAL.layout(),
        heading("Clinical variables", "Table 1, and any variable, gene or score in each group."),
        TABLE.layout(),
        VARIABLE.layout(ONE.layout(plotted)),
        heading(
            "Scores for each sample",
            "How highly a sample ranks the genes of a set. Any score can colour the map.",
        ),
        settings_bar([scored.choice("gene_sets", collections), track_choices(scored)]),
        SCORES.layout(),
    )


def _event_values(query: Query) -> list[str]:
    with suppress(UserError, ValueError):  # the page's results say what is wrong
        cohort, asked = current_cohort(query), read_settings(EndpointSettings, query)
        if endpoint := chosen_endpoint(cohort, asked):
            return list(event_values(cohort, endpoint.event))
    return []


def register(app: Dash) -> None:
    for section in (SURVIVAL, TABLE, VARIABLE, SCORES):
        section.register(app)
    app.callback(Output({"setting": "event_values"}, "options"), Input("query", "data"))(_event_values)
