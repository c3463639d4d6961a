"""The Signature page: the funnel, its genes, and their validation."""

from typing import Any

from dash import Dash, html

from renalmap.analysis.genes.signature import Signature
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.settings import LARGE_COHORT
from renalmap.analysis.signature.clustering import (
    ClusterValidation,
    DbuValidation,
)
from renalmap.analysis.signature.external import validation_cohort
from renalmap.analysis.signature.settings import LARGEST_SIGNATURE, SignatureOptions
from renalmap.analysis.work import Work
from renalmap.components.cards import FigureCard, Slot, TableCard
from renalmap.components.controls import Controls, Query
from renalmap.components.outputs import Outputs
from renalmap.components.page import folded, heading, headline_figures, page, panel, settings_bar
from renalmap.components.signature.funnel import gene_chips
from renalmap.components.signature.panels import GENE_PANELS
from renalmap.components.signature.validation import accuracy_card
from renalmap.dashboard.pages import panel as assay
from renalmap.dashboard.pages.controls import (
    Deleter,
    GroupChooser,
    SignatureSaver,
    grouping_choice,
    model_controls,
    track_choices,
)
from renalmap.dashboard.web.query import asked_for, cohort_name
from renalmap.dashboard.web.section import Section
from renalmap.library.analyses import signature
from renalmap.library.store.catalogue import cohort_names
from renalmap.library.store.signatures import delete_signature, saved_signature_names

FIGURE_PIXELS = 220
P_VALUES = (1e-20, 1e-10, 1e-6, 1e-4, 0.001, 0.01, 0.05, 0.1, 0.25, 1)
FOLD_CHANGES = (1, 1.25, 1.5, 1.75, 2, 2.5, 3, 4, 5, 6, 8, 12, 16)
SHARES = (0, *(percent / 100 for percent in range(50, 101)))
SIZES = (*range(1, 60), *range(60, LARGEST_SIGNATURE + 1, 10))

GROUPS = GroupChooser("signature-groups")
CHIPS = Slot("signature-chips")
FUNNEL = FigureCard("signature-funnel", height=FIGURE_PIXELS)
ACCURACY = FigureCard("signature-accuracy", height=FIGURE_PIXELS)
NO_PAN_RENAL = "The pan-renal check needs one of the two groups among other tumour classes."


def draw_clusters(shown: Outputs[ClusterValidation], *_: object) -> dict[str, Any]:
    return {"agreement": folded("Agreement of the clusters", headline_figures(*shown.further))}


def draw_votes(shown: Outputs[DbuValidation], *_: object) -> dict[str, Any]:
    agreement = folded("Agreement of DBU", headline_figures(*shown.further))
    return {"agreement": agreement, "pan_renal": shown.figure("pan_renal") or NO_PAN_RENAL}


def draw_batches(shown: Outputs[object], inputs: Inputs, *_: object) -> dict[str, Any]:
    name = validation_cohort(inputs).name
    if shown.result or name == inputs.cohort.name:
        return {}
    return {"pca-before-by-study": f"{name} is one study, so it has no batch to correct."}


def shown_signature(query: Query, work: Work) -> Signature:
    return signature.chosen_signature(*asked_for(SignatureOptions, query), work)


QUOTED = Section(
    "signature-headline",
    signature.ACCURACY,
    {"quoted": Slot("signature-key-figures")},
    lambda shown, *_: {"quoted": accuracy_card(shown.result)},
    follows_drag=True,
)
CHOICE = Section(
    "signature",
    signature.FUNNEL,
    {"funnel": FUNNEL, "accuracy": ACCURACY, "chips": CHIPS},
    lambda shown, inputs, _: {"chips": gene_chips(shown.result, inputs.cohort)},
    follows_drag=True,
)
TABLES = Section(
    "signature-tables",
    signature.FUNNEL,
    {"signature": TableCard("signature-table"), "cogs": TableCard("signature-cogs")},
    show_caveats=False,
)
CLUSTERS = Section(
    "validation",
    signature.CLUSTERS,
    {
        "agreement": Slot("validation-key-figures"),
        "map": FigureCard("validation-map", 4),
        "heatmap": FigureCard("validation-heatmap", 8),
        **{key: FigureCard(f"validation-{key}") for key in GENE_PANELS},
    },
    draw_clusters,
    view=("tracks",),
)
DBU = Section(
    "validation-dbu",
    signature.VOTES,
    {
        "agreement": Slot("validation-dbu-key-figures"),
        "dbu": FigureCard("validation-alluvial"),
        "pan_renal": FigureCard("validation-pan-renal"),
    },
    draw_votes,
    "signature",
    button_above=LARGE_COHORT,
    worked_on=validation_cohort,
)
BY_SIZE = Section(
    "signature-sizes",
    signature.SIZES,
    {"dbu_by_size": FigureCard("signature-dbu-by-size", 12, 260)},
    button_above=LARGE_COHORT,
)
BATCHES = Section(
    "validation-batches",
    signature.BATCHES,
    {
        key: FigureCard(f"validation-{key}")
        for stage in ("before", "after")
        for key in (f"pca-{stage}-by-study", f"pca-{stage}-by-class")
    },
    draw_batches,
)
SAVER = SignatureSaver("signature", shown_signature)
DELETER = Deleter("signature-delete", "genes", saved_signature_names, delete_signature)


def layout(query: Query) -> html.Div:
    controls = Controls(SignatureOptions, query)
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
        *assay.layout(query, others),
        heading(
            "The paper's clustering",
            "The samples are mapped and grouped on these genes alone, and the groups then matched to the labels. "
            "That shows agreement; it is no test of the rule.",
        ),
        settings_bar(
            [controls.slider("n_neighbors"), controls.slider("eps", step=0.05), track_choices(controls)]
        ),
        CLUSTERS.layout(),
        DBU.layout(),
        BATCHES.layout(),
        BY_SIZE.layout(),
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
        DELETER.layout(),  # here, since the results are hidden when the signature is damaged
    ]
    more = [
        grouping_choice(controls),
        controls.choice("validation_genes", genes),
        *model_controls(controls),
        controls.slider("folds"),
        controls.text("seed"),
    ]
    return html.Div(settings_bar(main, more), className="funnel-controls")


def _tools(controls: Controls) -> html.Div:
    overruling = [controls.text("pin", placeholder="Type or click a gene"), controls.text("drop")]
    return html.Div(
        [html.Div(overruling, className="card-controls"), *SAVER.layout()],
        className="tools signature-tools",
    )


def register(app: Dash) -> None:
    for part in (GROUPS, QUOTED, CHOICE, TABLES, CLUSTERS, BATCHES, BY_SIZE, DBU, SAVER, DELETER):
        part.register(app)
    assay.register(app)
