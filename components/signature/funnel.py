"""The funnel, the accuracy that it can expect, and its genes."""

import json
from typing import Any

import numpy as np
import plotly.graph_objects as go
from dash import html

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.signature.selection import SignatureResult
from renalmap.analysis.wording import count
from renalmap.components.colouring import group_colours
from renalmap.components.markers.contrast import HEADERS, SHOWN
from renalmap.components.markers.gene import SCORES
from renalmap.components.outputs import Chart, Table
from renalmap.components.theme import ACCENT, MUTED, RULE, TITLE_ONLY, WARNING, translucent


def key_figures(result: SignatureResult) -> list[tuple[str, str]]:
    figures = [(f"{len(result.table):,}", "gene chosen" if len(result.table) == 1 else "genes chosen")]
    if result.tests_cogs:
        figures.append((f"{result.table['in_cogs'].sum()}", "also in the published COGS"))
    return figures


def funnel_chart(result: SignatureResult) -> Chart:
    genes = result.funnel["genes"].to_numpy()
    lengths = np.log10(genes + 1)
    bars = go.Bar(
        y=result.funnel["step"].tolist(),
        x=lengths,
        orientation="h",
        marker={"color": [RULE, *[translucent(ACCENT, 0.55)] * (len(genes) - 2), ACCENT]},
        text=[f"{number:,}" for number in genes],
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    layout = {
        "xaxis": TITLE_ONLY | {"title": {"text": "Genes (log scale)"}, "range": [0, 1.25 * lengths[0]]},
        "yaxis": {
            "autorange": "reversed",
            "ticks": "",
            "showline": False,
            "ticklabelstandoff": 6,
            "fixedrange": True,
        },
    }
    a, b = result.groups
    caption = f"Genes left after each threshold for {a} against {b}, on a logarithmic scale."
    return Chart(go.Figure(bars, layout), "Funnel", caption, result.funnel[["step", "genes"]])


def accuracy_chart(result: SignatureResult) -> Chart | str:
    if result.held_out.unmeasured:
        return f"Held-out accuracy cannot be measured. {result.held_out.unmeasured}"
    curve, chance = result.curve, result.chance
    here = curve.loc[min(result.settings.size, len(curve))]
    sizes = curve.index.to_numpy()
    band = go.Scatter(
        x=np.r_[sizes, sizes[::-1]],
        y=np.r_[curve["high"], curve["low"][::-1]],
        mode="none",
        fill="toself",
        fillcolor=translucent(ACCENT, 0.14),
        hoverinfo="skip",
    )
    line = go.Scatter(
        x=sizes,
        y=curve["accuracy"].to_numpy(),
        customdata=sizes.tolist(),
        meta={"sets": ["size"]},
        mode="lines",
        line={"color": ACCENT, "width": 2},
        hovertemplate="%{x} genes: %{y:.1%}<extra></extra>",
    )
    chosen = go.Scatter(
        x=[here.name], y=[here["accuracy"]], marker={"color": WARNING, "size": 9}, hoverinfo="skip"
    )
    floor = {"xref": "paper", "x0": 0, "x1": 1, "y0": chance, "y1": chance}
    label = {"xref": "paper", "x": 1, "xanchor": "right", "y": chance, "yanchor": "top"}
    layout = {
        "xaxis": {"title": {"text": "Signature size"}, "range": [0, max(len(sizes), 5) + 1]},
        "yaxis": {
            "title": {"text": "Held-out accuracy"},
            "tickformat": ".0%",
            "range": [min(curve["low"].min(), chance) - 0.07, 1.02],
        },
        "shapes": [floor | {"type": "line", "line": {"color": MUTED, "width": 1, "dash": "dash"}}],
        "annotations": [label | {"text": "calling each study's larger group", "font": {"color": MUTED}}],
        "showlegend": False,
    }
    caption = (
        f"{' against '.join(result.groups)}, with every step redone in each of {count(result.fold_count, 'fold')}. "
        "A fold takes fewer genes if fewer pass. The dot is the size chosen, and the band Wilson's 95% interval."
    )
    return Chart(
        go.Figure([band, line, chosen], layout), "The funnel's accuracy by size", caption, curve.reset_index()
    )


def signature_table(result: SignatureResult) -> Table:
    columns = [name for name in (*SHOWN, "margin") if name != "t"]
    return Table(
        result.table[columns].reset_index(),
        "The signature's genes",
        "Widest margin first: the higher group's 10th percentile less the other's 90th, in log₂. These scores "
        "come from the samples that chose the genes.",
        headers=HEADERS,
        percent=SCORES,
    )


def cogs_table(result: SignatureResult) -> Table:
    return Table(
        result.cogs[["published_higher_in", "higher_in", "log_fc", "auc", "fate"]].reset_index(),
        "The published COGS in this comparison",
        "Table 2 of Bin Satter et al. 2022. Its directions come from the authors' follow-up and GSE19982, "
        "which disagree on LAMA1 and MSH2. The rule that scores COGS takes them from GSE19982 alone.",
        headers=HEADERS
        | {
            "published_higher_in": "In COGS, higher in",
            "higher_in": "Here, higher in",
            "fate": "In the funnel",
        },
        wide=("fate",),
    )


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
        rows += chip_row(title, [chip(gene) for gene in genes], colours.get(group))
    restore = (
        _button(gene, f"Restore {gene}", drop=[name for name in drop if name != gene]) for gene in drop
    )
    rows += chip_row("Dropped", [html.Span(button, className="chip dropped") for button in restore], None)
    return html.Div(rows, className="chip-rows")


def chip_row(title: str, chips: list[html.Span], colour: str | None) -> list[Any]:
    return [html.Strong(title, style={"borderColor": colour}), html.Div(chips)] if chips else []


def _button(text: str, action: str, **changes: list[str]) -> html.Button:
    wiring: dict[str, Any] = {"data-changes": json.dumps(changes), "aria-label": action}
    return html.Button(text, title=action, **wiring)
