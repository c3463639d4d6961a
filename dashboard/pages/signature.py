"""The Signature page: the funnel, its genes, and their validation."""

from typing import Any

from dash import Dash, html

from analysis.inputs import Inputs
from analysis.settings import LARGE_COHORT
from analysis.signature.external import AccuracyResult, run_accuracy
from analysis.signature.model import Signature
from analysis.signature.selection import SignatureResult, keepable_signature, run_signature
from analysis.signature.settings import LARGEST_SIGNATURE, SignatureSettings, ValidationSettings
from analysis.signature.trial import tried_cohort
from analysis.signature.validation import (
    ClusterValidation,
    DbuValidation,
    run_cluster_validation,
    run_dbu_validation,
)
from analysis.work import Work
from components.cards import Card, FigureCard, Slot, TableCard
from components.controls import Controls, Query
from components.page import heading, headline_figures, notes, page, panel, settings_bar
from components.signature.accuracy import accuracy_card
from components.signature.chips import gene_chips
from components.signature.funnel import accuracy_chart, cogs_table, funnel_chart, signature_table
from components.signature.validation import cluster_charts, cluster_figures, dbu_charts, dbu_figures
from dashboard.pages.groups import GroupChooser, model_controls
from dashboard.pages.saved import Deleter, SignatureSaver
from dashboard.store.catalogue import cohort_names
from dashboard.store.signatures import delete_signature, saved_signature_names
from dashboard.web.query import cohort_name, request_from
from dashboard.web.section import Section

FIGURE_PIXELS = 220
P_VALUES = (1e-20, 1e-10, 1e-6, 1e-4, 0.001, 0.01, 0.05, 0.1, 0.25, 1)
FOLD_CHANGES = (1, 1.25, 1.5, 1.75, 2, 2.5, 3, 4, 5, 6, 8, 12, 16)
SHARES = (0, *(percent / 100 for percent in range(50, 101)))
SIZES = (*range(1, 60), *range(60, LARGEST_SIGNATURE + 1, 10))

GROUPS = GroupChooser("signature-groups")
HEADLINE, CHIPS = Slot("signature-key-figures"), Slot("signature-chips")
FUNNEL, ACCURACY = (
    FigureCard("signature-funnel", height=FIGURE_PIXELS),
    FigureCard("signature-accuracy", height=FIGURE_PIXELS),
)
TABLE, COGS = TableCard("signature-table"), TableCard("signature-cogs")
CLUSTER_CARDS: dict[str, Card] = {
    "figures": Slot("validation-key-figures"),
    "map": FigureCard("validation-map", 4),
    "heatmap": FigureCard("validation-heatmap", 8),
}
DBU_CARDS: dict[str, Card] = {
    "figures": Slot("validation-dbu-key-figures"),
    "dbu": FigureCard("validation-alluvial"),
    "pan_renal": FigureCard("validation-pan-renal"),
    "notes": Slot("validation-dbu-notes"),
}


def draw_headline(result: AccuracyResult, inputs: Inputs, query: Query) -> dict[Any, Any]:
    return {HEADLINE: accuracy_card(result)}


def draw_funnel(result: SignatureResult, inputs: Inputs, query: Query) -> dict[Any, Any]:
    return {
        FUNNEL: funnel_chart(result),
        ACCURACY: accuracy_chart(result),
        CHIPS: gene_chips(result, inputs.cohort),
    }


def draw_tables(result: SignatureResult, inputs: Inputs, query: Query) -> dict[Any, Any]:
    return {
        TABLE: signature_table(result) if len(result.table) else None,
        COGS: cogs_table(result) if result.tests_cogs else None,
    }


def draw_clusters(result: ClusterValidation, inputs: Inputs, query: Query) -> dict[Any, Any]:
    parts = {
        "figures": _folded("Agreement of the clusters", cluster_figures(result)),
        **cluster_charts(result, tried_cohort(inputs)),
    }
    return {CLUSTER_CARDS[name]: part for name, part in parts.items()}


def draw_dbu(result: DbuValidation, inputs: Inputs, query: Query) -> dict[Any, Any]:
    parts = {
        "figures": _folded("Agreement of DBU", dbu_figures(result)),
        **dbu_charts(result, tried_cohort(inputs)),
    }
    parts["notes"] = notes(result.beyond_map)
    parts.setdefault(
        "pan_renal", "The pan-renal check needs one of the two groups among other tumour classes."
    )
    return {DBU_CARDS[name]: part for name, part in parts.items()}


def _folded(title: str, figures: list[tuple[str, str]]) -> html.Details:
    return html.Details([html.Summary(title), headline_figures(*figures)], className="agreement")


def shown_signature(query: Query, work: Work) -> Signature:
    request = request_from(run_signature, SignatureSettings, query)
    return keepable_signature(request.inputs, request.run(work), work)


QUOTED = Section(
    "signature-headline",
    [HEADLINE],
    run_accuracy,
    ValidationSettings,
    draw_headline,
    follows_drag=True,
    show_caveats=False,
)
CHOICE = Section(
    "signature",
    [FUNNEL, ACCURACY, CHIPS],
    run_signature,
    SignatureSettings,
    draw_funnel,
    follows_drag=True,
)
TABLES = Section(
    "signature-tables", [TABLE, COGS], run_signature, SignatureSettings, draw_tables, show_caveats=False
)
CLUSTERS = Section(
    "validation", list(CLUSTER_CARDS.values()), run_cluster_validation, ValidationSettings, draw_clusters
)
DBU = Section(
    "validation-dbu",
    list(DBU_CARDS.values()),
    run_dbu_validation,
    ValidationSettings,
    draw_dbu,
    "signature",
    button_above=LARGE_COHORT,
    worked_on=tried_cohort,
    show_caveats=False,
)
SAVER = SignatureSaver("signature", shown_signature)
DELETER = Deleter("signature-delete", "genes", saved_signature_names, delete_signature)


def layout(query: Query) -> html.Div:
    controls = Controls(ValidationSettings, query)
    others = [name for name in cohort_names() if name != cohort_name(query)]
    genes = panel("Genes", CHIPS.layout(), _tools(controls))
    return page(
        "Signature",
        "From every gene to a few that tell two groups apart.",
        _funnel_controls(controls),
        QUOTED.layout(span=8),
        html.Div(
            controls.choices("validate", others, placeholder="This cohort"), className="settings-bar span-4"
        ),
        CHOICE.layout(FUNNEL.layout(), ACCURACY.layout(), genes),
        TABLES.layout(),
        heading(
            "The paper's clustering",
            "The samples are mapped and grouped on these genes alone, and the groups then matched to the labels. "
            "That shows agreement; it is no test of the rule.",
        ),
        settings_bar([controls.slider("n_neighbors"), controls.slider("eps", step=0.05)]),
        CLUSTERS.layout(),
        DBU.layout(),
    )


def _funnel_controls(controls: Controls) -> html.Div:
    genes = {"auto": "Auto", "funnel": "The funnel's genes", "gene-set": "The sidebar's gene set"}
    main = [
        GROUPS.layout(controls.query),
        controls.slider("max_p_adj", P_VALUES),
        controls.slider("min_fold_change", FOLD_CHANGES),
        controls.slider("min_auc", step=0.01),
        controls.slider("min_sensitivity", SHARES),
        controls.slider("min_accuracy", SHARES),
        controls.slider("size", SIZES),
    ]
    more = [
        controls.choice("validation_genes", genes),
        *model_controls(controls),
        controls.slider("folds"),
        controls.text("seed"),
    ]
    return html.Div(settings_bar(main, more), className="funnel-controls")


def _tools(controls: Controls) -> html.Div:
    overruling = [controls.text("pin", placeholder="Type or click a gene"), controls.text("drop")]
    return html.Div(
        [html.Div(overruling, className="card-controls"), *SAVER.layout(), DELETER.layout()],
        className="tools signature-tools",
    )


def register(app: Dash) -> None:
    for part in (GROUPS, QUOTED, CHOICE, TABLES, CLUSTERS, DBU, SAVER, DELETER):
        part.register(app)
