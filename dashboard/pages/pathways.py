"""The Pathways page: the biology behind a contrast."""

from contextlib import suppress

from dash import Dash, Input, Output, State, dcc, html

from renalmap.analysis.errors import UserError
from renalmap.analysis.pathways.gene_sets import KEGG, TERMS, TITLES
from renalmap.analysis.wording import count
from renalmap.components.cards import FigureCard, Slot, TableCard
from renalmap.components.controls import Controls, Query
from renalmap.components.page import drop_zone, heading, page, settings_bar
from renalmap.components.pathways.running_score import find_pathway
from renalmap.components.pathways.tables import NULLS, STATISTICS
from renalmap.dashboard.pages.controls import (
    Deleter,
    GroupChooser,
    group_names,
    grouping_choice,
    model_controls,
)
from renalmap.dashboard.web.action import Action
from renalmap.dashboard.web.query import navigate, notify, read_settings, update_query
from renalmap.dashboard.web.section import HEADLINE, Section
from renalmap.dashboard.web.uploads import uploaded_files
from renalmap.library.analyses.pathways import ENRICHMENT, GENE_LIST, SIDE_BY_SIDE
from renalmap.library.options import PathwaysOptions
from renalmap.library.store.gene_sets import (
    delete_gene_sets,
    ensure_kegg,
    gene_set_names,
    load_gene_sets,
    save_gmt,
    saved_gene_set_names,
)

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

COUNT = Slot("pathways-headline")
DOTS = FigureCard("pathways-dots")
TABLE = TableCard("pathways-table", searchable=True)
CURVE = FigureCard("pathways-curve", span=12)
NETWORK = FigureCard("pathways-network", span=12)
BOTH = FigureCard("pathways-both", span=12)
LIST_DOTS = FigureCard("pathways-list-dots", span=12)
LIST_TABLE = TableCard("pathways-list-table", searchable=True)


SETS = Section("pathways", ENRICHMENT, {HEADLINE: COUNT, "nes": DOTS, "pathways": TABLE})
# These two share that result. They are sections so that opening a pathway does not send the table again.
CHOSEN = Section("pathway", ENRICHMENT, {"running_score": CURVE}, view=("pathway",), show_caveats=False)
THEMES = Section("themes", ENRICHMENT, {"network": NETWORK}, view=("min_overlap",), show_caveats=False)
SECOND = Section("side-by-side", SIDE_BY_SIDE, {"side_by_side": BOTH})
LISTS = Section("gene-list", GENE_LIST, {"over_representation": LIST_DOTS, "lists": LIST_TABLE})
COMMAND = Section(
    "pathways-command",
    SIDE_BY_SIDE,
    {},
    command="pathways",
    show_caveats=False,
    settle=lambda result, options: options.changed(second_groups=result.settings.second_groups),
)


def layout(query: Query) -> html.Div:
    controls = Controls(PathwaysOptions, query)
    chosen = controls.text("pathway", placeholder="The strongest")
    overlap = controls.slider("min_overlap", step=0.05)
    second = controls.choices("second_groups", group_names(query), placeholder="Pick two groups")
    list_controls = [
        controls.text("gene_list", placeholder="Paste symbols or ids"),
        controls.slider("list_p_adj", P_LIMITS),
        controls.slider("list_fold_change", FOLD_CHANGES),
    ]
    return page(
        "Pathways",
        "The biology that differs between two groups.",
        _settings(query),
        SETS.layout(
            COUNT.layout(), DOTS.layout(), CHOSEN.layout(CURVE.layout(chosen), span=6), TABLE.layout()
        ),
        THEMES.layout(NETWORK.layout(overlap), span=6),
        SECOND.layout(BOTH.layout(second), span=6),
        heading(
            "Pathways in a list of genes", "Over-representation, against all the genes that were measured."
        ),
        settings_bar(list_controls),
        LISTS.layout(),
        COMMAND.layout(),
        dcc.Store(id=COLLECTION_SHOWN),
    )


def _settings(query: Query) -> html.Div:
    controls, names = Controls(PathwaysOptions, query), gene_set_names()
    kegg = [
        html.Button("Download KEGG", id=KEGG_BUTTON, className="btn btn-sm btn-light"),
        html.Small(TERMS),
        KEGG_DOWNLOAD.layout(),
    ]
    main = [
        grouping_choice(controls),
        GROUPS.layout(query),
        controls.choice("gene_sets", {name: TITLES.get(name, name) for name in names}, resets=("pathway",)),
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
    for part in (GROUPS, SETS, CHOSEN, THEMES, SECOND, LISTS, COMMAND, DELETER):
        part.register(app)
    KEGG_DOWNLOAD.register(
        app, [Input(KEGG_BUTTON, "n_clicks")], lambda _: ensure_kegg, lambda _: _switch_to(KEGG)
    )

    @app.callback(Output({"setting": "second_groups"}, "options"), Input("query", "data"))
    def offer_groups(query: Query) -> list[str]:
        chosen = query.get("second_groups", [])  # a menu drops what it does not list
        return list(dict.fromkeys([*group_names(query), *([chosen] if isinstance(chosen, str) else chosen)]))

    @app.callback(Output(COLLECTION_SHOWN, "data"), Input("query", "data"), State(COLLECTION_SHOWN, "data"))
    def forget_pathway(query: Query, before: str | None) -> str | None:
        """A pathway that was opened in one collection is no request of another."""
        with suppress(UserError, ValueError):  # the page's results say what is wrong
            chosen = read_settings(PathwaysOptions, query)
            if chosen.pathway and chosen.listed.sets.gene_sets != before:
                sets = load_gene_sets(chosen.listed.sets.gene_sets)
                # A link may give part of a name, but a likeness across collections is chance.
                if not (chosen.pathway in sets if before else find_pathway(sets, chosen.pathway)):
                    update_query(pathway=None)
            return chosen.listed.sets.gene_sets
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
