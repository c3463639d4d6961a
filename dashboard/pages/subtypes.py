"""The Subtypes page: the 2011 paper's tree, its signatures and its validation."""

from typing import Any

from dash import Dash, html

from renalmap.analysis.genes.signature import Signature
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.subtypes.result import SubtypesResult
from renalmap.analysis.subtypes.settings import PREDICTOR_NAMES, SubtypesView
from renalmap.analysis.work import Work
from renalmap.components.cards import Card, FigureCard, Slot, TableCard
from renalmap.components.controls import Controls, Query
from renalmap.components.outputs import Outputs
from renalmap.components.page import folded, heading, headline_figures, notes, page, settings_bar
from renalmap.components.subtypes.summary import NO_SCORE, SCHEME_NAMES, quoted_scheme
from renalmap.dashboard.pages.controls import SignatureSaver, correction_controls
from renalmap.dashboard.web.query import asked_for, cohort_name, current_cohort
from renalmap.dashboard.web.section import Section
from renalmap.library.analyses.subtypes import TREE, within_tree
from renalmap.library.options import SubtypesOptions
from renalmap.library.store.catalogue import cohort_names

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


def draw(shown: Outputs[SubtypesResult], inputs: Inputs, options: SubtypesOptions) -> dict[str, Any]:
    """One node and one study at a time, and the quoted accuracy apart from the others."""
    result, view = shown.result, options.view
    number = view.node or 1
    nodes = {str(place): f"{place}: {each.split.name}" for place, each in enumerate(result.nodes, 1)}
    contents: dict[str, Any] = {
        "key-figures": headline_figures(*shown.headline),
        "notes": notes(shown.caveats),
        "node-choice": Controls(SubtypesView, {"node": str(number)}).choice("node", nodes, default="1"),
        "genes": shown.listing(f"node-{number}-genes"),
        **{key: shown.figure(f"node-{number}-{key}") for key in ("steps", "integrative", "heatmap")},
        **{
            key: shown.figure(key) or shown.listing(key)
            for key in (*CONFUSIONS, "accuracy", "mistakes", "nodes")
        },
    }
    # A sentence in place of a figure needs no card of its own.
    reasons = {key: contents[key] for key in CONFUSIONS if isinstance(contents[key], str)}
    contents |= dict.fromkeys(reasons) | {"untested": notes(list(reasons.values()))}
    if scheme := quoted_scheme(result, view.predictor):
        contents |= {"quoted": contents[f"confusion-{scheme}"], f"confusion-{scheme}": None}
    contents |= {key: None for key in ("accuracy", "mistakes", "nodes") if contents[key] == NO_SCORE}
    if studies := [clustering.study for clustering in result.clusterings]:
        study = view.dendrogram_study or studies[0]
        chooser = Controls(SubtypesView, {"dendrogram_study": study})
        contents["study-choice"] = chooser.choice("dendrogram_study", studies, default=studies[0])
        contents["dendrogram"] = shown.figure(f"dendrogram-{studies.index(study) + 1}")
    return contents


def shown_signature(query: Query, work: Work) -> Signature:
    inputs, options = asked_for(SubtypesOptions, query)
    result = TREE.result(inputs, options, work)
    return result.signature(result.nodes[(within_tree(result, options).view.node or 1) - 1])


SAVER = SignatureSaver("subtypes", shown_signature)
SECTION = Section(
    "subtypes",
    TREE,
    CARDS,
    draw,
    "subtypes",
    button_above=BUTTON_ABOVE,
    show_caveats=False,
    settle=within_tree,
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
    controls = Controls(SubtypesOptions, query)
    others = [name for name in cohort_names() if name.casefold() != cohort_name(query).casefold()]
    main = [
        controls.choices("validate", others, placeholder="None"),
        controls.slider("node_genes", SIZES),
        controls.choice("predictor", dict(PREDICTOR_NAMES.items())),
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
