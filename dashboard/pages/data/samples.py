"""The table of samples: choose the label column, edit labels, leave samples out."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, State, ctx, dcc, html, set_props

from renalmap.analysis.cohort import editing
from renalmap.analysis.cohort.labels import UNLABELLED
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.errors import UserError
from renalmap.analysis.wording import count
from renalmap.components.cards import TableCard
from renalmap.components.controls import Query
from renalmap.components.data import samples_table
from renalmap.components.outputs import Table
from renalmap.dashboard.pages.data.wiring import button, edit, follow_cohort, on
from renalmap.dashboard.web.query import current_cohort, notify

SAMPLE_CELL, LABEL_CELL = 1, 2  # a row starts with its position
_CHANGES = {
    "data-leave-out": ("Leave out", editing.leaving_out),
    "data-put-back": ("Put back", editing.putting_back),
    "data-not-duplicate": ("Not a duplicate", editing.as_distinct_specimens),
}


@dataclass(frozen=True)
class _SampleCard(TableCard):
    """Its rows can be ticked and its labels edited."""

    def layout(self, *controls: Any) -> html.Section:
        card = super().layout(*controls)
        card[self.id].dashGridOptions |= {
            "rowSelection": {"mode": "multiRow", "selectAll": "filtered"},
            "selectionColumnDef": {"width": 36, "pinned": "left"},
            "stopEditingWhenCellsLoseFocus": True,
        }
        return card

    def fill(self, table: Table | str | None, token: str = "") -> list[Any]:
        text, style, columns, rows = super().fill(table, token)
        columns[LABEL_CELL - 1] |= {"editable": True, "cellClass": "editable"}
        return [text, style, columns, rows]


SAMPLES = _SampleCard("data-samples", searchable=True)


def layout(cohort: Cohort) -> html.Section:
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
    columns, current = editing.label_columns(cohort), editing.current_label_column(cohort)
    return [columns, None, f"Classes from {current or 'a column…'}", not columns]


def _choose_column(column: str | None, query: Query) -> None:
    if column:
        edit(query, partial(editing.with_label_column, column=column))


def _edit_cells(changes: list[dict[str, Any]], query: Query) -> None:
    typed = {change["data"][SAMPLE_CELL]: change["data"][LABEL_CELL] or "" for change in changes}
    edit(query, partial(editing.relabel, typed=typed))


def _change_chosen(*values: Any) -> None:
    *_clicks, label, ticked, lassoed, query = values
    chosen = [row[SAMPLE_CELL] for row in ticked or ()] or lassoed
    if not chosen:
        raise UserError("Tick some samples in the table first, or lasso them in a figure.")
    if ctx.triggered_id in _CHANGES:
        edit(query, partial(_CHANGES[ctx.triggered_id][1], samples=chosen))
    elif (label or "").strip():
        edit(query, partial(editing.relabel, typed=dict.fromkeys(chosen, label)))
    else:
        raise UserError(f"Type the class first. To remove labels, type '{UNLABELLED}'.")
    # A tick that stayed, perhaps hidden by a search, would join the next change unnoticed.
    set_props(SAMPLES.id, {"selectedRows": []})
    notify(f"Changed {count(len(chosen), 'sample')}.")


def register(app: Dash) -> None:
    follow_cohort(app, [SAMPLES], lambda cohort: {SAMPLES: samples_table(cohort)})
    menu = [Output("data-label-column", name) for name in ("options", "value", "placeholder", "disabled")]
    app.callback(menu, Input("query", "data"))(_offer_columns)
    on(app, Input("data-label-column", "value"))(_choose_column)
    on(app, Input(SAMPLES.id, "cellValueChanged"))(_edit_cells)
    buttons = [Input(id, "n_clicks") for id in ("data-set-label", *_CHANGES)]
    chosen = State(SAMPLES.id, "selectedRows"), State("lasso", "data")
    on(app, *buttons, State("data-label", "value"), *chosen)(_change_chosen)
