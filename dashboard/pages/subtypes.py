"""The Subtypes page: the 2011 paper's tree, its signatures and its validation."""

from typing import Any

from dash import Dash, html

from analysis.inputs import Inputs
from analysis.signature.model import Signature
from analysis.subtypes.result import SubtypesResult
from analysis.subtypes.run import run_subtypes
from analysis.subtypes.settings import PREDICTOR_NAMES, SubtypesSettings
from analysis.work import Work
from components.cards import Card, FigureCard, Slot, TableCard
from components.controls import Controls, Query
from components.page import folded, heading, headline_figures, notes, page, settings_bar
from components.subtypes.charts import node_charts, overall_charts, subtype_tables
from components.subtypes.node import signature_table
from components.subtypes.studies import study_dendrogram
from components.subtypes.views import SubtypesView
from components.subtypes.words import NO_SCORE, SCHEME_NAMES, headline, quoted_scheme
from dashboard.pages.saved import SignatureSaver
from dashboard.pages.umap_controls import correction_controls
from dashboard.store.catalogue import cohort_names
from dashboard.web.query import cohort_name, current_cohort, read_settings, request_from
from dashboard.web.section import Section

BUTTON_ABOVE = 1000  # samples
SIZES = (2, 4, 10, 16, 24, 36, 50, 100, 200)
PFP_LIMITS = (0.00001, 0.0001, 0.001, 0.01, 0.05, 0.1)
TRAINING_LIMITS = (100, 250, 500, 1000, 2000, 5000, 20_000)

CONFUSIONS = [f"confusion-{scheme}" for scheme in SCHEME_NAMES]
FIGURE_SPANS = {
    "tree": 6,
    "quoted": 6,
    "steps": 12,
    "heatmap": 6,
    "integrative": 12,
    "accuracy": 5,
    "dendrogram": 12,
}
FIGURE_SPANS |= {"mds-study": 6, "mds-class": 6} | dict.fromkeys(CONFUSIONS, 4)
TABLES = ("external", "genes", "mistakes", "nodes", "table-2", "table-3")
CARDS: dict[str, Card] = {
    **{name: FigureCard(f"subtypes-{name}", span) for name, span in FIGURE_SPANS.items()},
    **{name: TableCard(f"subtypes-{name}") for name in TABLES},
    # The choices come from the result, so these controls arrive with it.
    **{
        name: Slot(f"subtypes-{name}")
        for name in ("key-figures", "notes", "untested", "node-choice", "study-choice")
    },
}


def draw(result: SubtypesResult, inputs: Inputs, query: Query) -> dict[Any, Any]:
    view, cohort = _view(result, query), inputs.cohort
    number = view.node or 1
    node = result.nodes[number - 1]
    nodes = {str(place): f"{place}: {each.split.name}" for place, each in enumerate(result.nodes, 1)}
    contents: dict[str, Any] = {
        "key-figures": headline_figures(headline(result, view.predictor)),
        "notes": notes(result.caveats),
        "node-choice": Controls(SubtypesView, {"node": str(number)}).choice("node", nodes, default="1"),
        "genes": signature_table(node),
        **overall_charts(result, cohort, view.predictor, number),
        **node_charts(result, node, cohort),
        **subtype_tables(result, view.predictor, simulated=inputs.simulated),
    }
    # A sentence in place of a figure needs no card of its own.
    reasons = {name: contents.pop(name) for name in CONFUSIONS if isinstance(contents[name], str)}
    contents["untested"] = notes(list(reasons.values()))
    if scheme := quoted_scheme(result, view.predictor):
        contents["quoted"] = contents.pop(f"confusion-{scheme}")
    contents |= {name: None for name in ("accuracy", "mistakes", "nodes") if contents[name] == NO_SCORE}
    if studies := {clustering.study: clustering for clustering in result.clusterings}:
        first = next(iter(studies))
        study = view.dendrogram_study or first
        chooser = Controls(SubtypesView, {"dendrogram_study": study})
        contents["study-choice"] = chooser.choice("dendrogram_study", list(studies), default=first)
        contents["dendrogram"] = study_dendrogram(result, studies[study], cohort)
    return {CARDS[name]: content for name, content in contents.items()}


def _view(result: SubtypesResult, query: Query) -> SubtypesView:
    """A filter can leave the tree without the node or the study that the address names."""
    view = read_settings(SubtypesView, query)
    studies = [clustering.study for clustering in result.clusterings]
    return SubtypesView(
        predictor=view.predictor,
        node=view.node if view.node <= len(result.nodes) else 0,
        dendrogram_study=view.dendrogram_study if view.dendrogram_study in studies else "",
    )


def shown_signature(query: Query, work: Work) -> Signature:
    result = request_from(run_subtypes, SubtypesSettings, query).run(work)
    return result.signature(result.nodes[(_view(result, query).node or 1) - 1])


SAVER = SignatureSaver("subtypes", shown_signature)
SECTION = Section(
    "subtypes",
    list(CARDS.values()),
    run_subtypes,
    SubtypesSettings,
    draw,
    "subtypes",
    SubtypesView,
    button_above=BUTTON_ABOVE,
    show_caveats=False,
    options=lambda result, query: [read_settings(SubtypesSettings, query), _view(result, query)],
)


def layout(query: Query) -> html.Div:
    return page(
        "Subtypes",
        "A tree of gene signatures that names a tumour's class, tested on samples it has not seen.",
        _settings(query),
        SECTION.layout(
            *_cards("key-figures", "external"),
            html.Div(_cards("tree", "quoted"), className="span-12 subtypes-scores"),
            *_cards("notes", "mistakes"),
            html.Div(
                folded(
                    "More accuracies: by scheme, class, node and signature size",
                    html.Div(
                        [
                            html.Div(_cards(*CONFUSIONS, "accuracy"), className="span-12 subtypes-scores"),
                            *_cards("untested", "nodes"),
                            heading("As in the 2011 paper's Tables 2 and 3"),
                            *_cards("table-2", "table-3"),
                        ],
                        className="columns",
                    ),
                ),
                className="span-12 subtypes-more",
            ),
            heading("The signature of one node", "Choose the node here, or click it in the tree."),
            _card("heatmap", CARDS["node-choice"].layout()),
            html.Div(
                [
                    _card("genes", html.Div(SAVER.layout(), className="tools")),
                    *_cards("steps", "integrative"),
                ],
                className="columns span-6 subtypes-beside",
            ),
            heading("The studies", "How far apart they lie, and whether each finds the classes by itself."),
            *_cards("mds-study", "mds-class"),
            _card("dendrogram", CARDS["study-choice"].layout()),
        ),
    )


def _card(name: str, *controls: Any) -> Any:
    return CARDS[name].layout(*controls)


def _cards(*names: str) -> list[Any]:
    return [_card(name) for name in names]


def _settings(query: Query) -> html.Div:
    controls = Controls(SubtypesSettings, query)
    others = [name for name in cohort_names() if name.casefold() != cohort_name(query).casefold()]
    main = [
        controls.choices("validate", others, placeholder="None"),
        controls.slider("node_genes", SIZES),
        Controls(SubtypesView, query).choice("predictor", dict(PREDICTOR_NAMES.items())),
        controls.slider("folds"),
    ]
    more = [
        controls.choice("repeats"),
        controls.slider("filter_fold", step=0.1),
        controls.slider("filter_share", step=0.05),
        controls.choice("filter_studies", {"relevant": "With both sides of the node", "all": "All"}),
        controls.slider("min_integrative", step=0.05),
        controls.slider("max_pfp", PFP_LIMITS),
        controls.slider("min_posterior", step=0.01),
        controls.slider("max_training", TRAINING_LIMITS),
        *correction_controls(controls, current_cohort(query), auto="Auto: none"),
        controls.text("seed"),
    ]
    return settings_bar(main, more)


def register(app: Dash) -> None:
    SECTION.register(app)
    SAVER.register(app)
