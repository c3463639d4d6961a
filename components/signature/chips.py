"""The signature's genes as chips that pin and drop them."""

import json
from typing import Any

from dash import html

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.signature.selection import SignatureResult
from renalmap.components.markers.groups import group_colours


def gene_chips(result: SignatureResult, cohort: Cohort) -> html.Div:
    pin, drop = result.settings.pin, result.settings.drop
    colours = group_colours(result.groups, cohort)

    def chip(gene: str) -> html.Span:
        others = [name for name in pin if name != gene]
        action, pinned = ("Unpin", others) if gene in pin else ("Pin", [*pin, gene])
        buttons = [
            _button(gene, f"{action} {gene}", pin=pinned),
            _button("×", f"Drop {gene}", pin=others, drop=[*drop, gene]),
        ]
        return html.Span(buttons, className="chip pinned" if gene in pin else "chip")

    rows = []
    for group in (*result.groups, ""):
        genes = result.table.index[result.table["higher_in"] == group]
        title = f"Higher in {group}" if group else "No direction"
        rows += _row(title, [chip(gene) for gene in genes], colours.get(group))
    restore = (
        _button(gene, f"Restore {gene}", drop=[name for name in drop if name != gene]) for gene in drop
    )
    rows += _row("Dropped", [html.Span(button, className="chip dropped") for button in restore], None)
    return html.Div(rows, className="chip-rows")


def _row(title: str, chips: list[html.Span], colour: str | None) -> list[Any]:
    return [html.Strong(title, style={"borderColor": colour}), html.Div(chips)] if chips else []


def _button(text: str, action: str, **changes: list[str]) -> html.Button:
    wiring: dict[str, Any] = {"data-changes": json.dumps(changes), "aria-label": action}
    return html.Button(text, title=action, **wiring)
