"""The Pathways page: the biology behind a contrast."""

from contextlib import suppress
from typing import Any

from dash import Dash, Input, Output, State, dcc, html

from analysis.errors import UserError
from analysis.inputs import Inputs
from analysis.markers.settings import REST
from analysis.pathways.enrichment import EnrichmentResult, run_enrichment
from analysis.pathways.gene_sets import KEGG, TITLES
from analysis.pathways.kegg import TERMS
from analysis.pathways.over_representation import OverRepresentationResult, run_over_representation
from analysis.pathways.settings import EnrichmentSettings, GeneListSettings, SideBySideSettings
from analysis.pathways.side_by_side import SideBySideResult, run_side_by_side, second_contrast
from analysis.wording import count
from components.cards import FigureCard, Slot, TableCard
from components.controls import Controls, Query
from components.page import drop_zone, heading, headline_figures, page, settings_bar
from components.pathways.dots import nes_chart, over_representation_chart, side_by_side_chart
from components.pathways.labels import NULLS, STATISTICS, headline
from components.pathways.network import network_chart
from components.pathways.running_score import find_pathway, running_score_chart
from components.pathways.tables import enrichment_table, over_representation_table
from components.pathways.views import ChosenPathway, NetworkView
from dashboard.commands.pathways import PathwayOptions
from dashboard.pages.groups import GroupChooser, model_controls
from dashboard.pages.saved import Deleter
from dashboard.store.gene_sets import (
    delete_gene_sets,
    ensure_kegg,
    gene_set_names,
    load_gene_sets,
    save_gmt,
    saved_gene_set_names,
)
from dashboard.web.action import Action
from dashboard.web.query import current_cohort, navigate, notify, read_settings, update_query
from dashboard.web.section import Section
from dashboard.web.uploads import uploaded_files

SMALLEST_SIZES = (2, 3, 5, 10, 15, 20, 30, 50, 100, 200)
LARGEST_SIZES = (50, 100, 200, 300, 500, 1000, 2000)
PERMUTATION_COUNTS = (500, 1000, 2000, 5000, 10_000, 20_000)
P_LIMITS = (0.001, 0.01, 0.05, 0.1, 0.25)
FOLD_CHANGES = (1, 1.2, 1.5, 2, 3, 4, 8, 16)

GROUPS = GroupChooser("pathways-groups")
DELETER = Deleter("pathways-delete", "gene_sets", saved_gene_set_names, delete_gene_sets)
KEGG_DOWNLOAD = Action("kegg-download")
GMT_ZONE, KEGG_BUTTON = "pathways-gmt", "kegg-button"
COLLECTION_SHOWN = "pathways-collection"

HEADLINE = Slot("pathways-headline")
DOTS = FigureCard("pathways-dots")
TABLE = TableCard("pathways-table", searchable=True)
CURVE = FigureCard("pathways-curve", span=12)
NETWORK = FigureCard("pathways-network", span=12)
BOTH = FigureCard("pathways-both", span=12)
LIST_DOTS = FigureCard("pathways-list-dots", span=12)
LIST_TABLE = TableCard("pathways-list-table", searchable=True)


def draw_enrichment(result: EnrichmentResult, inputs: Inputs, query: Query) -> dict[Any, Any]:
    return {
        HEADLINE: headline_figures(headline(result)),
        DOTS: nes_chart(result, inputs.cohort),
        TABLE: enrichment_table(result),
    }


def draw_curve(result: EnrichmentResult, inputs: Inputs, query: Query) -> dict[Any, Any]:
    asked = read_settings(ChosenPathway, query).pathway
    if not asked and result.significant().empty:  # the best of many curves looks convincing even in noise
        return {CURVE: "No set passes. Click one in the table to see its running score all the same."}
    return {CURVE: running_score_chart(result, inputs.cohort, asked)}


def draw_network(result: EnrichmentResult, inputs: Inputs, query: Query) -> dict[Any, Any]:
    return {NETWORK: network_chart(result, inputs.cohort, read_settings(NetworkView, query).min_overlap)}


def draw_both(result: SideBySideResult, inputs: Inputs, query: Query) -> dict[Any, Any]:
    return {BOTH: side_by_side_chart(result)}


def draw_list(result: OverRepresentationResult, inputs: Inputs, query: Query) -> dict[Any, Any]:
    return {
        LIST_DOTS: over_representation_chart(result, inputs.cohort),
        LIST_TABLE: over_representation_table(result),
    }


ENRICHMENT = Section("pathways", [HEADLINE, DOTS, TABLE], run_enrichment, EnrichmentSettings, draw_enrichment)
# These two share that result. They are sections so that opening a pathway does not send the table again.
CHOSEN = Section(
    "pathway", [CURVE], run_enrichment, EnrichmentSettings, draw_curve, view=ChosenPathway, show_caveats=False
)
THEMES = Section(
    "themes",
    [NETWORK],
    run_enrichment,
    EnrichmentSettings,
    draw_network,
    view=NetworkView,
    show_caveats=False,
)
SIDE_BY_SIDE = Section("side-by-side", [BOTH], run_side_by_side, SideBySideSettings, draw_both)
GENE_LIST = Section(
    "gene-list", [LIST_DOTS, LIST_TABLE], run_over_representation, GeneListSettings, draw_list
)
COMMAND = Section(
    "pathways-command",
    [],
    second_contrast,
    PathwayOptions,
    lambda *_: {},
    "pathways",
    show_caveats=False,
    options=lambda second, query: [read_settings(PathwayOptions, {**query, "second_groups": list(second)})],
)


def layout(query: Query) -> html.Div:
    cohort = current_cohort(query)
    chosen = Controls(ChosenPathway, query).text("pathway", placeholder="The strongest")
    overlap = Controls(NetworkView, query).slider("min_overlap", step=0.05)
    second = Controls(SideBySideSettings, query).choices(
        "second_groups", [*cohort.classes, *cohort.lassos, REST], placeholder="Pick two groups"
    )
    lists = Controls(GeneListSettings, query)
    list_controls = [
        lists.text("gene_list", placeholder="Paste symbols or ids"),
        lists.slider("list_p_adj", P_LIMITS),
        lists.slider("list_fold_change", FOLD_CHANGES),
    ]
    return page(
        "Pathways",
        "The biology that differs between two groups.",
        _settings(query),
        ENRICHMENT.layout(
            HEADLINE.layout(), DOTS.layout(), CHOSEN.layout(CURVE.layout(chosen), span=6), TABLE.layout()
        ),
        THEMES.layout(NETWORK.layout(overlap), span=6),
        SIDE_BY_SIDE.layout(BOTH.layout(second), span=6),
        heading(
            "Pathways in a list of genes", "Over-representation, against all the genes that were measured."
        ),
        settings_bar(list_controls),
        GENE_LIST.layout(),
        COMMAND.layout(),
        dcc.Store(id=COLLECTION_SHOWN),
    )


def _settings(query: Query) -> html.Div:
    controls, names = Controls(EnrichmentSettings, query), gene_set_names()
    kegg = [
        html.Button("Download KEGG", id=KEGG_BUTTON, className="btn btn-sm btn-light"),
        html.Small(TERMS),
        KEGG_DOWNLOAD.layout(),
    ]
    main = [
        GROUPS.layout(query),
        controls.choice("gene_sets", {name: TITLES.get(name, name) for name in names}),
        drop_zone(GMT_ZONE, "Drop a GMT file", "Symbols or Entrez ids"),
        DELETER.layout(),
    ]
    more = [
        controls.choice("null", NULLS),
        controls.choice("rank_by", STATISTICS),
        controls.slider("min_set_size", SMALLEST_SIZES),
        controls.slider("max_set_size", LARGEST_SIZES),
        controls.slider("permutations", PERMUTATION_COUNTS),
        *model_controls(controls),
        html.Div(kegg, className="control kegg", hidden=KEGG in names),
    ]
    return settings_bar(main, more)


def register(app: Dash) -> None:
    for part in (GROUPS, ENRICHMENT, CHOSEN, THEMES, SIDE_BY_SIDE, GENE_LIST, COMMAND, DELETER):
        part.register(app)
    KEGG_DOWNLOAD.register(
        app, [Input(KEGG_BUTTON, "n_clicks")], lambda _: ensure_kegg, lambda _: _switch_to(KEGG)
    )

    @app.callback(Output(COLLECTION_SHOWN, "data"), Input("query", "data"), State(COLLECTION_SHOWN, "data"))
    def forget_pathway(query: Query, before: str | None) -> str | None:
        """A pathway that was opened in one collection is no request of another."""
        with suppress(UserError, ValueError):  # the page's results say what is wrong
            chosen = read_settings(PathwayOptions, query)
            if chosen.pathway and chosen.gene_sets != before:
                sets = load_gene_sets(chosen.gene_sets)
                # A link may give part of a name, but a likeness across collections is chance.
                if not (chosen.pathway in sets if before else find_pathway(sets, chosen.pathway)):
                    update_query(pathway=None)
            return chosen.gene_sets
        return before

    @app.callback(Input(GMT_ZONE, "data"), prevent_initial_call=True)
    def add_gmt(dropped: list[dict[str, str]] | None) -> None:
        files = uploaded_files(dropped)
        if len(files) > 1:
            raise UserError("Drop one GMT file at a time.")
        if files:
            _switch_to(save_gmt(*files[0]))


def _switch_to(name: str) -> None:
    notify(f"Added {TITLES.get(name, name)}, with {count(len(load_gene_sets(name)), 'set')}.")
    navigate(gene_sets=name, pathway=None)
