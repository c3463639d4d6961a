"""Change the stored cohort: its name, its classes' colours, its saved selections and its samples."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import dash_bootstrap_components as dbc
from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, set_props

from renalmap.analysis.cohort.editing import (
    as_distinct_specimens,
    current_label_column,
    label_columns,
    leaving_out,
    putting_back,
    relabel,
    with_colour,
    with_label_column,
    without_lasso,
)
from renalmap.analysis.cohort.edits import edits_of
from renalmap.analysis.cohort.labels import UNLABELLED
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.errors import UserError
from renalmap.analysis.wording import count
from renalmap.components.cards import LABEL_CELL, SAMPLE_CELL, Card, SampleCard, Slot
from renalmap.components.controls import Query
from renalmap.components.data import samples_table
from renalmap.components.page import button
from renalmap.components.theme import class_colours
from renalmap.dashboard.web.exports import Origin
from renalmap.dashboard.web.jobs import current_jobs
from renalmap.dashboard.web.query import cohort_name, current_cohort, navigate, notify, update_query
from renalmap.dashboard.web.section import card_outputs, fill_cards
from renalmap.library.store.catalogue import DEMO, cohort_names
from renalmap.library.store.cohorts import delete_cohort, edit_cohort, rename_cohort

COLOURS = Slot("data-colours")
LASSOS = Slot("data-lassos")
PICKER_PAUSE_MS = 400

_CHANGES = {
    "data-leave-out": ("Leave out", leaving_out),
    "data-put-back": ("Put back", putting_back),
    "data-not-duplicate": ("Not a duplicate", as_distinct_specimens),
}


def follow_cohort(app: Dash, cards: Sequence[Card], draw: Callable[[Cohort], Mapping[Any, Any]]) -> None:
    """Fill the cards now, and again after every edit."""

    @app.callback(card_outputs(cards), Input("query", "data"))
    def fill(query: Query) -> list[Any]:
        cohort = current_cohort(query)
        return fill_cards(cards, draw(cohort), simulated=cohort.simulated, origin=Origin(cohort.name))


def on(app: Dash, *dependencies: Input | State) -> Callable[..., Any]:
    """A callback for what the viewer does. It is given the query last."""
    return app.callback(*dependencies, State("query", "data"), prevent_initial_call=True)


def edit(query: Query, change: Callable[[Cohort], Cohort]) -> None:
    """Store a change and redraw, also when it is refused. The filter loses any class that has gone."""
    try:
        edit_cohort(cohort_name(query), change)
    finally:
        asked, present = query.get("classes", []), current_cohort(query).classes
        update_query(
            classes=[name for name in ([asked] if isinstance(asked, str) else asked) if name in present]
        )


def cohort_heading(query: Query) -> html.Div:
    name = cohort_name(query)
    is_demo = name.casefold() == DEMO
    question = (
        "Undo every edit to the demo?"
        if is_demo
        else f"Delete {name} and every edit to it? Your own files stay."
    )
    renaming = [
        dbc.Input(id="data-new-name", placeholder="New name", size="sm"),
        button("Rename", "data-rename"),
    ]
    tools = [
        html.Div(renaming, className="tools", hidden=is_demo),
        button("Reset" if is_demo else "Delete", "data-delete"),
        dcc.ConfirmDialog(id="data-delete-confirm", message=question),
    ]
    return html.Div(
        [html.H2(name), html.Div(tools, className="tools")], className="part-heading cohort-heading"
    )


def _register_heading(app: Dash) -> None:
    @on(
        app,
        Input("data-rename", "n_clicks"),
        Input("data-new-name", "n_submit"),
        State("data-new-name", "value"),
    )
    def rename(_clicks: int, _submits: int, typed: str | None, query: Query) -> None:
        if not (new_name := (typed or "").strip()):
            notify("Type the new name first.", is_problem=True)
            return
        rename_cohort(cohort_name(query), new_name)
        navigate(cohort=new_name)

    @app.callback(
        Output("data-delete-confirm", "displayed"),
        Input("data-delete", "n_clicks"),
        prevent_initial_call=True,
    )
    def ask(_clicks: int) -> bool:
        return True

    @on(app, Input("data-delete-confirm", "submit_n_clicks"))
    def delete(_clicks: int, query: Query) -> None:
        name = cohort_name(query)
        delete_cohort(name)
        current_jobs().runtime.cache.clear()  # results hold the names and values of its samples
        is_demo = name.casefold() == DEMO
        notify("The demo is as new." if is_demo else f"Deleted {name}.")
        navigate(cohort=DEMO if is_demo else cohort_names()[0])


def colours_panel() -> html.Section:
    reset = html.Button("Reset", id="data-colours-reset", className="card-action")
    parts = [
        html.Header([html.H2("Class colours"), reset]),
        COLOURS.layout(),
        html.H2("Saved selections"),
        LASSOS.layout(),
    ]
    return html.Section(parts, className="panel span-4")


def _swatches_and_lassos(cohort: Cohort) -> dict[Any, Any]:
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


def _register_colours(app: Dash) -> None:
    follow_cohort(app, [COLOURS, LASSOS], _swatches_and_lassos)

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


SAMPLES = SampleCard("data-samples", searchable=True)


def samples_panel(cohort: Cohort) -> html.Section:
    tools: list[Any] = [
        dbc.Input(id="data-label", placeholder="Class", size="sm"),
        button("Set class", "data-set-label"),
        *(button(label, id) for id, (label, _) in _CHANGES.items()),
    ]
    tools[-1] = html.Span(tools[-1], hidden=not cohort.samples["duplicate_of"].any())
    source = dcc.Dropdown(id="data-label-column", clearable=False)
    return SAMPLES.layout(source, html.Div(tools, className="tools"))


def _offer_columns(query: Query) -> list[Any]:
    """The menu never holds a value, so that only a viewer's own choice can change the labels."""
    cohort = current_cohort(query)
    columns, current = label_columns(cohort), current_label_column(cohort)
    return [columns, None, f"Classes from {current or 'a column…'}", not columns]


def _choose_column(column: str | None, query: Query) -> None:
    if column:
        edit(query, partial(with_label_column, column=column))


def _edit_cells(changes: list[dict[str, Any]], query: Query) -> None:
    typed = {change["data"][SAMPLE_CELL]: change["data"][LABEL_CELL] or "" for change in changes}
    edit(query, partial(relabel, typed=typed))


def _change_chosen(*values: Any) -> None:
    *_clicks, label, ticked, highlighted, query = values
    chosen = [row[SAMPLE_CELL] for row in ticked or ()] or highlighted
    if not chosen:
        raise UserError("Tick some samples in the table first, or select them in a figure.")
    before = set(edits_of(current_cohort(query)))
    if ctx.triggered_id in _CHANGES:
        edit(query, partial(_CHANGES[ctx.triggered_id][1], samples=chosen))
    elif (label or "").strip():
        edit(query, partial(relabel, typed=dict.fromkeys(chosen, label)))
    else:
        raise UserError(f"Type the class first. To remove labels, type '{UNLABELLED}'.")
    # A tick that stayed, perhaps hidden by a search, would join the next change unnoticed.
    set_props(SAMPLES.id, {"selectedRows": []})
    changed = {each.sample for each in before ^ set(edits_of(current_cohort(query)))}
    notify(
        f"Changed {count(len(changed), 'sample')}." if changed else "Nothing changed: that was so already."
    )


def _register_samples(app: Dash) -> None:
    follow_cohort(app, [SAMPLES], lambda cohort: {SAMPLES: samples_table(cohort)})
    menu = [Output("data-label-column", name) for name in ("options", "value", "placeholder", "disabled")]
    app.callback(menu, Input("query", "data"))(_offer_columns)
    on(app, Input("data-label-column", "value"))(_choose_column)
    on(app, Input(SAMPLES.id, "cellValueChanged"))(_edit_cells)
    buttons = [Input(id, "n_clicks") for id in ("data-set-label", *_CHANGES)]
    chosen = State(SAMPLES.id, "selectedRows"), State("highlighted", "data")
    on(app, *buttons, State("data-label", "value"), *chosen)(_change_chosen)


def register(app: Dash) -> None:
    _register_heading(app)
    _register_colours(app)
    _register_samples(app)
