"""Each class's colour, and the selections saved with the lasso."""

from dataclasses import replace
from typing import Any

import dash_bootstrap_components as dbc
from dash import ALL, Dash, Input, ctx, html

from renalmap.analysis.cohort.editing import with_colour, without_lasso
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.wording import count
from renalmap.components.cards import Slot
from renalmap.components.controls import Query
from renalmap.components.theme import class_colours
from renalmap.dashboard.pages.data.wiring import edit, follow_cohort, on
from renalmap.dashboard.web.query import current_cohort

COLOURS = Slot("data-colours")
LASSOS = Slot("data-lassos")
PICKER_PAUSE_MS = 400


def layout() -> html.Section:
    reset = html.Button("Reset", id="data-colours-reset", className="card-action")
    parts = [
        html.Header([html.H2("Class colours"), reset]),
        COLOURS.layout(),
        html.H2("Saved selections"),
        LASSOS.layout(),
    ]
    return html.Section(parts, className="panel span-4")


def draw(cohort: Cohort) -> dict[Any, Any]:
    colours = class_colours(cohort)
    swatches = [
        html.Label(
            [
                dbc.Input(
                    id={"data-colour": _key(name)},
                    type="color",
                    value=colours[name].lower(),
                    debounce=PICKER_PAUSE_MS,
                ),
                name,
            ]
        )
        for name in cohort.classes
    ]
    lassos = [
        html.Div(
            [
                html.Span([name, html.Small(count(len(members), "sample"))]),
                html.Button("Delete", id={"data-lasso": _key(name)}, className="card-action"),
            ]
        )
        for name, members in cohort.lassos.items()
    ]
    return {
        COLOURS: swatches or html.Small("No sample has a class yet. Label them in the table below."),
        LASSOS: lassos or html.Small("Lasso samples in any figure to save them as a group."),
    }


def _key(name: str) -> str:
    """Dash cannot match every character in an id."""
    return name.encode().hex()


def _triggers(kind: str) -> list[tuple[str, Any]]:
    """The name and value of each control that fired. They all do when they are first drawn."""
    fired = [
        (ctx.triggered_prop_ids[trigger["prop_id"]], trigger["value"])
        for trigger in ctx.triggered
        if trigger["value"]
    ]
    return [(bytes.fromhex(id[kind]).decode(), value) for id, value in fired]


def register(app: Dash) -> None:
    follow_cohort(app, [COLOURS, LASSOS], draw)

    @on(app, Input({"data-colour": ALL}, "value"))
    def recolour(_values: list[str], query: Query) -> None:
        match _triggers("data-colour"):
            case [(name, colour)] if colour != class_colours(current_cohort(query)).get(name, "").lower():
                edit(query, lambda cohort: with_colour(cohort, name, colour))

    @on(app, Input("data-colours-reset", "n_clicks"))
    def reset_colours(_clicks: int, query: Query) -> None:
        edit(query, lambda cohort: replace(cohort, colours={}))

    @on(app, Input({"data-lasso": ALL}, "n_clicks"))
    def delete_lasso(_clicks: list[int], query: Query) -> None:
        match _triggers("data-lasso"):
            case [(name, _)]:
                edit(query, lambda cohort: without_lasso(cohort, name))
