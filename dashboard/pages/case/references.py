"""Choose a reference; and download, build, open, save or delete one, all without a terminal."""

from collections.abc import Callable
from functools import partial
from typing import Any

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, State, dcc, html, set_props

from renalmap.analysis.case.settings import ReferenceSettings
from renalmap.analysis.download.cohort import lacks
from renalmap.analysis.errors import UserError
from renalmap.analysis.work import Work
from renalmap.components.controls import Query
from renalmap.components.page import button, drop_zone
from renalmap.dashboard.web.action import Action
from renalmap.dashboard.web.query import cohort_name, notify, read_settings
from renalmap.dashboard.web.uploads import uploaded_files
from renalmap.library.analyses.case import build_reference, open_reference
from renalmap.library.gathering import gather_inputs
from renalmap.library.store import references
from renalmap.library.store.catalogue import DEMO, cohort_exists
from renalmap.library.store.cohorts import ensure_cohort, load_cohort
from renalmap.library.store.home import stored_name

CHOICE = "case-reference"
ADOPTED = "case-adopt"
MANAGER = "case-library"
BEST_FIT = "*"  # no reference can have this name
TCGA, COGS_PANEL = "tcga-renal", "cogs-nanostring"
PUBLIC = {
    "renal-atlas": "All five classes, from arrays",
    TCGA: "The three cancers and normal, from RNA-seq",
    COGS_PANEL: "Chromophobe and oncocytoma, COGS panel",
}
DOWNLOAD, FREEZE, REAL_SAMPLES = Action("case-download"), Action("case-freeze"), Action("case-real")


def offer(public: str) -> None:
    """Show the ways to add a reference, with this download chosen."""
    if public not in references.reference_names():
        set_props(MANAGER, {"hidden": False})
        set_props("case-public", {"value": public})


def real_samples_offer() -> html.Section:
    return html.Section(
        [
            html.H2("See it among real tumours"),
            html.P(
                "Download TCGA's kidney samples once, and the map will show the ones most like this. "
                "Nothing about your sample is sent.",
            ),
            button("Download real samples", "case-real-button"),
            REAL_SAMPLES.layout(),
        ],
        id="case-offer",
        className="panel",
    )


def chooser() -> html.Section:
    actions = [
        html.Button("Save a copy", id="case-share", className="card-action", hidden=True),
        dcc.ConfirmDialogProvider(
            html.Button("Delete", id="case-delete-button", className="card-action", hidden=True),
            id="case-delete",
            message="Delete this reference? Reports made with it cannot be made again without a copy.",
        ),
        html.Button("Add a reference", id="case-manage", className="card-action"),
    ]
    return html.Section(
        [
            html.Header([html.H2("Reference"), *actions]),
            dcc.Dropdown(
                _options(), BEST_FIT, id=CHOICE, placeholder="Reference", clearable=False, searchable=False
            ),
            html.P(id="case-summary", className="caption"),
            dcc.Download(id="case-share-file"),
        ],
        className="panel span-5",
    )


def manager(query: Query) -> html.Section:
    public = [
        html.H3("Download a public one"),
        dcc.Dropdown(
            [{"value": name, "label": about} for name, about in PUBLIC.items()],
            next(iter(PUBLIC)),
            id="case-public",
            placeholder="Public reference",
            clearable=False,
            searchable=False,
        ),
        button("Download and build", "case-download-button", primary=True),
        DOWNLOAD.layout(),
    ]
    colleague = [html.H3("Open a colleague's"), drop_zone(ADOPTED, f"Drop a {references.SUFFIX} file")]
    own = [
        html.H3("Make one from the cohort on the left"),
        dbc.Input(
            id="case-name",
            value="" if cohort_name(query) == DEMO else cohort_name(query),
            placeholder="Its name",
            size="sm",
        ),
        button("Build", "case-freeze-button"),
        FREEZE.layout(),
    ]
    ways = html.Div([html.Div(way) for way in (public, colleague, own)], className="ways")
    return html.Section(ways, id=MANAGER, className="panel case-library", hidden=True)


def register(app: Dash) -> None:
    @app.callback(
        Output("case-summary", "children"),
        Output("case-share", "hidden"),
        Output("case-delete-button", "hidden"),
        Input(CHOICE, "value"),
    )
    def describe(choice: str) -> tuple[str, bool, bool]:
        description = _description(choice)
        has_no_file = choice == BEST_FIT or not references.reference_path(choice).exists()
        return description, has_no_file, has_no_file

    @app.callback(
        Output(MANAGER, "hidden"),
        Input("case-manage", "n_clicks"),
        State(MANAGER, "hidden"),
        prevent_initial_call=True,
    )
    def toggle(_clicks: int, hidden: bool) -> bool:
        return not hidden

    @app.callback(
        Output("case-share-file", "data"),
        Input("case-share", "n_clicks"),
        State(CHOICE, "value"),
        prevent_initial_call=True,
    )
    def share(_clicks: int, choice: str) -> dict[str, Any]:
        return dcc.send_file(references.reference_path(choice))

    @app.callback(Input("case-delete", "submit_n_clicks"), State(CHOICE, "value"), prevent_initial_call=True)
    def delete(_clicks: int, choice: str) -> None:
        references.delete_reference(choice)
        set_props(CHOICE, {"options": _options(), "value": BEST_FIT})

    @app.callback(Input(ADOPTED, "data"), prevent_initial_call=True)
    def adopt(dropped: list[dict[str, str]]) -> None:
        for name, content in uploaded_files(dropped):
            _choose(references.adopt_reference(content, name))

    DOWNLOAD.register(
        app, [Input("case-download-button", "n_clicks"), State("case-public", "value")], _download, _choose
    )
    REAL_SAMPLES.register(
        app, [Input("case-real-button", "n_clicks")], partial(_download, name=TCGA), _choose
    )
    FREEZE.register(
        app,
        [Input("case-freeze-button", "n_clicks"), State("case-name", "value"), State("query", "data")],
        _freeze,
        _choose,
    )


def _options() -> list[Any]:
    names = [
        {"value": name, "label": f"{name} (simulated)" if name == DEMO else name}
        for name in references.reference_names()
    ]
    return [{"value": BEST_FIT, "label": "Whichever fits the file's genes"}, *names]


def _description(choice: str) -> str:
    if choice != BEST_FIT:
        try:
            reference = references.load_reference(choice)
        except UserError as error:
            return str(error)
        return " ".join([reference.summary, *reference.caveats])
    if faults := [*references.reference_faults()]:
        return " ".join(["A reference is passed over.", *faults])
    if references.reference_names() == [references.BUILT_IN, DEMO]:
        return (
            "The built-in reference knows the common kidney tumours and normal kidney, and needs no download."
        )
    return "A reference is a frozen set of samples with a known diagnosis. Choose one to see what it holds."


def _choose(name: str) -> None:
    set_props(CHOICE, {"options": _options(), "value": stored_name(name)})
    set_props(MANAGER, {"hidden": True})
    lacking = lacks(load_cohort(name)) if cohort_exists(name) else []
    notify(" ".join([f"The reference {name} is ready.", *lacking]), is_problem=bool(lacking))


def _build(name: str, cohort: str, settings: ReferenceSettings, work: Work) -> str:
    built = build_reference(name, gather_inputs(cohort, settings), settings, work)
    references.save_reference(open_reference(built))
    return name


def _download(_clicks: int, name: str) -> Callable[[Work], str]:
    def run(work: Work) -> str:
        if name in references.reference_names():
            return name
        return _build(name, ensure_cohort(name, work), ReferenceSettings.of(), work)

    return run


def _freeze(_clicks: int, typed: str | None, query: Query) -> Callable[[Work], str]:
    name = (typed or "").strip()
    if not name:
        raise UserError("Type a name for the reference.")
    if stored_name(name) in references.reference_names():
        raise UserError(f"A reference called '{name}' exists already. Type another name.")
    return partial(_build, name, cohort_name(query), read_settings(ReferenceSettings, query))
