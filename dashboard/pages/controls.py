"""The controls that several pages share."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, State, ctx, dcc, html, no_update

from renalmap.analysis.clinical.groups import (
    DBU_NAMES,
    lasso_variables,
    means_dbu,
    score_name,
    variable_columns,
)
from renalmap.analysis.clinical.settings import CLASS
from renalmap.analysis.cohort.labels import canonical_label
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.consensus.settings import MOST_GROUPS
from renalmap.analysis.errors import UserError
from renalmap.analysis.genes.signature import Signature
from renalmap.analysis.markers.design import covariate_columns
from renalmap.analysis.markers.groups import defining_variable, rest_name
from renalmap.analysis.markers.settings import ContrastSettings
from renalmap.analysis.markers.table import remembered_contrast
from renalmap.analysis.selection.subset import match_names
from renalmap.analysis.wording import count
from renalmap.analysis.work import Work
from renalmap.components.captions import METRIC_NAMES
from renalmap.components.controls import Controls, Query
from renalmap.components.pathways.tables import plain_name
from renalmap.dashboard.web.jobs import current_jobs
from renalmap.dashboard.web.query import asked_for, current_cohort, navigate, notify, update_query
from renalmap.library.store.gene_sets import load_gene_sets
from renalmap.library.store.signatures import save_signature, signature_names

GENE_COUNTS = (5, 10, 15, 20, 25, 50, 100, 250, 500, 1000, 2000, 5000, 10_000, "all")

FEWEST_DBU_GROUPS_OFFERED = 4
ALL_THE_REST = "All the rest"


def shape_sliders(controls: Controls) -> list[Any]:
    return [
        controls.slider("n_neighbors"),
        controls.slider("min_dist", step=0.01),
        controls.slider("gene_count", GENE_COUNTS),
    ]


def metric_choice(controls: Controls) -> Any:
    return controls.choice("metric", METRIC_NAMES)


def correction_controls(controls: Controls, cohort: Cohort, auto: str = "Nearest neighbours") -> list[Any]:
    if len(cohort.studies) < 2:
        return []
    corrections = {
        "auto": auto,
        "labels": "ComBat with labels",
        "blind": "Blind ComBat",
        "none": "None",
    }
    studies = {"": "None"} | {name: name for name in cohort.studies}
    return [controls.choice("correction", corrections), controls.choice("reference_study", studies)]


def computing_controls(controls: Controls, cohort: Cohort) -> list[Any]:
    engines = {"auto": "Auto", "numba": "RenalMap's kernel", "umap-learn": "umap-learn"}
    return [*correction_controls(controls, cohort), controls.choice("engine", engines), controls.text("seed")]


def score_options(query: Query) -> dict[str, str]:
    """Every signature, and the sets of the collection that was last chosen."""
    try:
        sets = load_gene_sets(str(query.get("gene_sets", "hallmark")))
    except UserError:  # the page's results say what is wrong
        sets = load_gene_sets("hallmark")
    cohort = current_cohort(query)
    return {score_name(cohort, name): f"Score: {plain_name(name)}" for name in [*signature_names(), *sets]}


def variable_options(query: Query) -> dict[str, str]:
    cohort = current_cohort(query)
    lassos = {name: f"{lasso} (lasso)" for name, lasso in lasso_variables(cohort).items()}
    return (
        {name: name for name in variable_columns(cohort)} | dbu_option(cohort) | lassos | score_options(query)
    )


def dbu_option(cohort: Cohort) -> dict[str, str]:
    return dict.fromkeys([name for name in DBU_NAMES if means_dbu(cohort, name)][:1], "DBU group")


def grouping_choice(controls: Controls) -> Any:
    options = {CLASS: CLASS} | variable_options(controls.query)
    return controls.choice("by", options, lookup=True, resets=("groups", "second_groups", "baseline", "cut"))


def cut_choice(controls: Controls) -> Any:
    return controls.choice("cut", lookup=True)


def track_choices(controls: Controls) -> Any:
    options, dbu = variable_options(controls.query), dbu_option(current_cohort(controls.query))
    return controls.choices(
        "tracks", {name: options[name] for name in options if name not in dbu}, placeholder="None"
    )


@dataclass(frozen=True)
class GroupChooser:
    """Two menus and a swap button for the one setting `groups`."""

    id: str

    def layout(self, query: Query) -> html.Div:
        pair, options = _menu(query)
        a, b = (
            dcc.Dropdown(
                options,
                name,
                id=f"{self.id}-{side}",
                placeholder=f"{place} group",
                clearable=False,
                searchable=len(options) > 12,
            )
            for side, place, name in zip("ab", ("First", "Second"), pair, strict=True)
        )
        named: dict[str, Any] = dict.fromkeys(("title", "aria-label"), "Swap the groups")
        swap = html.Button("⇄", id=f"{self.id}-swap", className="btn btn-sm btn-light", **named)
        return html.Div(
            [
                html.Div("Compare", className="control-label"),
                html.Div([a, swap, b], className="group-pair"),
                html.Small("Up means higher in the first."),
            ],
            className="control group-chooser",
        )

    def register(self, app: Dash) -> None:
        menus = [(f"{self.id}-{side}", "value") for side in "ab"]

        @app.callback(
            [Output(*menu) for menu in menus] + [Output(menu, "options") for menu, _ in menus],
            *(Input(*menu) for menu in menus),
            Input(f"{self.id}-swap", "n_clicks"),
            Input("query", "data"),
            prevent_initial_call=True,
        )
        def follow(a: str | None, b: str | None, _swaps: int, query: Query) -> list[Any]:
            before, options = _menu(query)
            if ctx.triggered_id == "query":
                return [*([no_update] * 2 if (a, b) == before else before), options, options]
            # Choosing the group that is on the other side already can only mean a swap.
            pair = before[::-1] if a == b or ctx.triggered_id == f"{self.id}-swap" else (a, b)
            if None not in pair:
                update_query(groups=pair)
            return [*pair, no_update, no_update]


def model_controls(controls: Controls) -> list[Any]:
    """What else decides the test, for a page's folded settings."""
    columns = [CLASS, *covariate_columns(current_cohort(controls.query))]
    return [
        cut_choice(controls),
        controls.choices("covariates", columns, placeholder="None"),
        controls.choice(
            "correction",
            {
                "auto": "Study in the model",
                "labels": "ComBat with labels",
                "blind": "Blind ComBat",
                "none": "None",
            },
        ),
        controls.choice("trend"),
        controls.choice("repeats"),
        controls.choice("other_classes"),
    ]


def group_names(query: Query) -> list[str]:
    return [option["value"] for option in _menu(query)[1]]


def _menu(query: Query) -> tuple[tuple[str, str], list[Any]]:
    """The groups in the address, or those that an analysis would choose; and all that are on offer."""
    cohort = current_cohort(query)
    offered, groups = _usual_groups(cohort, str(query.get("group_count"))), list[str]()
    rest = rest_name([*cohort.classes, *cohort.lassos])
    with suppress(UserError, ValueError):  # the page's results say what is wrong
        inputs, settings = asked_for(ContrastSettings, query)
        groups = list(settings.groups)
        if means_dbu(cohort, settings.grouping.by):
            groups = groups or ["DBU1", "DBU2"]
        elif (by := defining_variable(inputs, settings)) and by.source != "map":
            rest = rest_name(by.levels)
            offered = {name: name for name in by.levels} | {rest: ALL_THE_REST}
        work = current_jobs().runtime.work()
        groups = groups or list(remembered_contrast(inputs, settings, work).design.groups)
        # A typed address may spell them as the command line allows.
        groups = match_names(groups, list(offered), "group", canonical_label)
    first, second, *_ = *(groups or list(offered)), rest
    offered |= {name: name for name in groups if name not in offered}
    return (first, second), [{"value": name, "label": label} for name, label in offered.items()]


def _usual_groups(cohort: Cohort, cut: str) -> dict[str, str]:
    guess = max(FEWEST_DBU_GROUPS_OFFERED, len(cohort.classes) + 1)
    dbu_groups = range(1, (min(int(cut), MOST_GROUPS) if cut.isdecimal() else guess) + 1)
    options = {name: name for name in cohort.classes} | {
        rest_name([*cohort.classes, *cohort.lassos]): ALL_THE_REST
    }
    options |= {name: f"{name} (lasso)" for name in cohort.lassos}
    return options | {f"DBU{number}": f"DBU{number}" for number in dbu_groups}


@dataclass(frozen=True)
class SignatureSaver:
    id: str
    signature: Callable[[Query, Work], Signature]  # the one on the page

    def layout(self) -> list[dbc.Input | html.Button]:
        return [
            dbc.Input(id=f"{self.id}-name", placeholder="Name", size="sm"),
            html.Button("Save as a gene set", id=f"{self.id}-save", className="btn btn-sm btn-primary"),
        ]

    def register(self, app: Dash) -> None:
        @app.callback(
            Input(f"{self.id}-save", "n_clicks"),
            Input(f"{self.id}-name", "n_submit"),
            State(f"{self.id}-name", "value"),
            State("query", "data"),
            prevent_initial_call=True,
        )
        def save(_clicks: int, _submits: int, name: str | None, query: Query) -> None:
            signature = self.signature(query, current_jobs().runtime.work()).named(name or "")
            save_signature(signature)
            notify(f"Saved {count(len(signature.genes), 'gene')} as '{signature.name}', under Gene set.")
            update_query()


@dataclass(frozen=True)
class Deleter:
    """A button that shows while a setting names something saved."""

    id: str
    setting: str
    saved_names: Callable[[], list[str]]
    delete: Callable[[str], None]

    def layout(self) -> html.Div:
        button = html.Button(id=f"{self.id}-button", className="btn btn-sm btn-light")
        return html.Div(dcc.ConfirmDialogProvider(button, id=f"{self.id}-ask"), id=self.id, hidden=True)

    def register(self, app: Dash) -> None:
        @app.callback(
            Output(self.id, "hidden"),
            Output(f"{self.id}-button", "children"),
            Output(f"{self.id}-ask", "message"),
            Input("query", "data"),
        )
        def offer(query: Query) -> tuple[bool, str, str]:
            name = self._chosen(query)
            return not name, f"Delete {name}", f"Delete '{name}'? This cannot be undone."

        @app.callback(
            Input(f"{self.id}-ask", "submit_n_clicks"), State("query", "data"), prevent_initial_call=True
        )
        def delete(clicks: int | None, query: Query) -> None:
            if clicks and (name := self._chosen(query)):
                self.delete(name)
                navigate(None, **{self.setting: None})

    def _chosen(self, query: Query) -> str:
        asked = str(query.get(self.setting, "")).casefold()
        return next((name for name in self.saved_names() if name.casefold() == asked), "")
