"""The controls of a contrast, which the Markers, Signature and Pathways pages share."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from dash import Dash, Input, Output, ctx, dcc, html, no_update

from renalmap.analysis.cohort.labels import canonical_label
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.errors import UserError
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.markers.contrast import remembered_plan
from renalmap.analysis.markers.covariates import covariate_columns
from renalmap.analysis.markers.settings import REST, ContrastSettings
from renalmap.analysis.selection.subset import match_names
from renalmap.components.controls import Controls, Query
from renalmap.dashboard.web.jobs import current_jobs
from renalmap.dashboard.web.query import current_cohort, read_settings, update_query

FEWEST_DBU_GROUPS_OFFERED = 4


@dataclass(frozen=True)
class GroupChooser:
    """Two menus and a swap button for the one setting `groups`."""

    id: str

    def layout(self, query: Query) -> html.Div:
        cohort = current_cohort(query)
        pair = _pair(cohort, query)
        options = [{"value": name, "label": label} for name, label in _options(cohort, pair).items()]
        a, b = (
            dcc.Dropdown(options, name, id=f"{self.id}-{side}", clearable=False, searchable=len(options) > 12)
            for side, name in zip("ab", pair, strict=True)
        )
        swap = html.Button(
            "⇄", id=f"{self.id}-swap", title="Swap the groups", className="btn btn-sm btn-light"
        )
        return html.Div(
            [
                html.Div("Compare", className="control-label"),
                html.Div([a, swap, b], className="group-pair"),
                html.Small("Classes, saved lassos or DBU groups. Up means higher in the first."),
            ],
            className="control group-chooser",
        )

    def register(self, app: Dash) -> None:
        menus = [(f"{self.id}-{side}", "value") for side in "ab"]

        @app.callback(
            [Output(*menu) for menu in menus],
            *(Input(*menu) for menu in menus),
            Input(f"{self.id}-swap", "n_clicks"),
            Input("query", "data"),
            prevent_initial_call=True,
        )
        def follow(a: str | None, b: str | None, _swaps: int, query: Query) -> list[Any]:
            before = _pair(current_cohort(query), query)
            if ctx.triggered_id == "query":
                return [no_update] * 2 if (a, b) == before else list(before)
            # Choosing the group that is on the other side already can only mean a swap.
            pair = before[::-1] if a == b or ctx.triggered_id == f"{self.id}-swap" else (a, b)
            if None not in pair:
                update_query(groups=pair)
            return list(pair)


def model_controls(controls: Controls) -> list[Any]:
    """What else decides the test, for a page's folded settings."""
    columns = covariate_columns(current_cohort(controls.query))
    return [
        controls.choices("covariates", columns, placeholder="None") if columns else None,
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


def _pair(cohort: Cohort, query: Query) -> tuple[str | None, str | None]:
    """The groups in the address, or those that an analysis would choose."""
    with suppress(UserError, ValueError):  # the page's results say what is wrong
        settings = read_settings(ContrastSettings, query)
        work = current_jobs().runtime.work()
        groups = settings.groups or remembered_plan(Inputs(cohort), settings, work).design.groups
        first, second, *_ = *_as_offered(groups, cohort), REST
        return first, second
    return next(iter(cohort.classes), None), REST


def _as_offered(groups: Sequence[str], cohort: Cohort) -> Sequence[str]:
    """A typed address may spell them as the command line allows."""
    with suppress(UserError):
        return match_names(groups, list(_options(cohort, ())), "group", canonical_label)
    return groups


def _options(cohort: Cohort, pair: Sequence[str | None]) -> dict[str, str]:
    dbu_groups = [
        f"DBU{number + 1}" for number in range(max(FEWEST_DBU_GROUPS_OFFERED, len(cohort.classes) + 1))
    ]
    options = {name: name for name in cohort.classes} | {REST: "All the rest"}
    options |= {name: f"{name} (lasso)" for name in cohort.lassos}
    return options | {name: name for name in [*dbu_groups, *pair] if name and name not in options}
