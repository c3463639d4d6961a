"""Kaplan–Meier curves with the numbers at risk, and hazard ratios as a forest plot."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from renalmap.analysis.clinical.survival import LogRank, SurvivalResult
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.wording import count, listing
from renalmap.components.captions import number_text, p_text
from renalmap.components.colouring import level_colours
from renalmap.components.outputs import Chart, KeyFigures, Table
from renalmap.components.theme import (
    ACCENT,
    INK,
    RULE,
    UNCLICKABLE,
    escape,
    legend_height,
    legend_keys,
    legend_title,
    shortened,
    translucent,
)

CURVE_PIXELS, AXIS_PIXELS, ROW_PIXELS, NARROWEST = 250, 72, 17, 330
MOST_BANDS, MOST_TICKS = 3, 7
IN_A_YEAR = {"days": 365.25, "weeks": 365.25 / 7}
_BARE = {"ticks": "", "showline": False, "fixedrange": True}


def _clock(result: SurvivalResult) -> tuple[float, str]:
    """What to divide the sheet's times by, and their unit then."""
    year = IN_A_YEAR.get(result.unit, np.inf)
    return (year, "years") if result.follow_up["time"].max() >= 2 * year else (1, result.unit)


def logrank_text(test: LogRank) -> tuple[str, str]:
    """The p-value to quote, and its test."""
    if test.permutation_p is None:
        return p_text(test.p), "log-rank test"
    return p_text(test.permutation_p), "permutation log-rank test"


def key_figures(result: SurvivalResult) -> KeyFigures:
    data = result.follow_up
    events = (
        count(data["event"].sum(), "event"),
        f"in {count(len(data), 'patient')} ({result.endpoint.event})",
    )
    if result.logrank is None:
        return [events]
    p, test = logrank_text(result.logrank)
    return [(p, f"{test} between the groups"), events]


def endpoint_sentence(result: SurvivalResult) -> str:
    meaning = " or ".join(result.happened) or "no value"
    return (
        f"Time is {' or '.join(result.endpoint.time)}, and {meaning} in {result.endpoint.event} is an event."
    )


def survival_chart(result: SurvivalResult, cohort: Cohort) -> Chart:
    (scale, unit), data = _clock(result), result.follow_up
    colours = level_colours(result.patients.groups, cohort)
    colours = {name: colours[name] for name in result.groups.index}
    longest, banded = data["time"].max() / scale or 1, len(colours) <= MOST_BANDS
    ticks = _ticks(longest)
    traces = []
    for row, (name, colour) in enumerate(colours.items()):
        own, curve = data[data["group"] == name], result.curves[result.curves["group"] == name]
        traces += _curve(name, curve, own, scale, colour, banded=banded)
        at_risk = [f"{(own['time'] / scale >= tick).sum():,}" for tick in ticks]
        traces.append(
            go.Scatter(x=ticks, y=[row] * len(ticks), text=at_risk, mode="text", yaxis="y2", cliponaxis=False)
        )
    figure = go.Figure(traces).update_traces(showlegend=False)
    figure.update_traces(hoverinfo="skip", selector={"mode": "text"})
    keys = legend_keys(colours, "square")
    table = ROW_PIXELS * len(colours)
    total = CURVE_PIXELS + AXIS_PIXELS + table
    notes = [{"text": "<b>At risk</b>", "y": table / total, "x": 0}]
    if result.logrank:
        corner = _free_corner(result.curves, longest * scale, 1 - CURVE_PIXELS / total)
        notes.append({"text": f"Log-rank {logrank_text(result.logrank)[0]}", **corner})
    figure.add_traces(keys).update_layout(
        xaxis={
            "title": {"text": f"Time ({unit})" if unit else escape(listing(result.endpoint.time))},
            "tickvals": ticks,
            "range": [-0.045 * longest, 1.03 * longest],
        },
        yaxis={
            "title": {"text": f"Survival ({escape(shortened(result.endpoint.event))})"},
            "domain": [1 - CURVE_PIXELS / total, 1],
            "range": [0, 1.03],
            "tickformat": ".0%",
        },
        yaxis2=_BARE
        | _rows([escape(shortened(name, 16)) for name in colours])
        | {"domain": [0, table / total], "ticklabelstandoff": 6},
        annotations=[
            {"xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom"} | note
            for note in notes
        ],
        legend=UNCLICKABLE | {"traceorder": "normal"} | legend_title(result.patients.grouping),
    )
    caption = (
        f"Kaplan–Meier curves{' with 95% bands' * banded}; ticks mark censoring. {endpoint_sentence(result)}"
    )
    if result.logrank and result.logrank.permutation_p is not None:
        caption += " The p-value is by permutation, since a group expects few events."
    height = total + legend_height(keys, NARROWEST) + 40
    return Chart(figure, f"Survival by {result.patients.grouping}", caption, result.curves, height)


def _free_corner(curves: pd.DataFrame, longest: float, floor: float) -> dict[str, Any]:
    """Bottom left, unless a curve falls that far."""
    late = curves["time"][curves["survival"] < 0.12] > longest / 2
    if late.all():
        return {"x": 0.02, "y": floor + 0.02}
    return {"x": 1, "xanchor": "right"} | ({"y": 1, "yanchor": "top"} if late.any() else {"y": floor + 0.02})


def _ticks(longest: float) -> list[float]:
    steps = 10 ** np.floor(np.log10(longest / MOST_TICKS)) * np.array([1, 2, 2.5, 5, 10])
    step = steps[longest / steps < MOST_TICKS + 0.001][0]
    return np.arange(0, longest * 1.0001, step).round(6).tolist()


def _rows(names: list[str]) -> dict[str, Any]:
    return {"tickvals": list(range(len(names))), "ticktext": names, "range": [len(names) - 0.5, -0.5]}


def _curve(
    name: str, curve: pd.DataFrame, patients: pd.DataFrame, scale: float, colour: str, *, banded: bool
) -> list[go.Scatter]:
    time = np.array([0, *curve["time"], patients["time"].max()]) / scale
    survival, low, high = (
        np.pad([1, *curve[column]], (0, 1), "edge") for column in ("survival", "low", "high")
    )
    censored = patients["time"][~patients["event"]].to_numpy() / scale
    line = go.Scatter(
        x=time,
        y=survival,
        mode="lines",
        line={"color": colour, "width": 2, "shape": "hv"},
        meta={"members": patients.index.tolist()},
        hovertemplate=f"<b>{escape(name)}</b><br>%{{y:.0%}} at %{{x:.3g}}<extra></extra>",
    )
    marks = go.Scatter(
        x=censored,
        y=survival[time.searchsorted(censored, "right") - 1],
        mode="markers",
        marker={"symbol": "line-ns", "size": 6, "line": {"color": colour, "width": 1}},
        hoverinfo="skip",
    )
    if not banded:
        return [line, marks]
    known = ~np.isnan(low[:-1])
    across = np.column_stack([time[:-1], time[1:]])[known].ravel()
    band = go.Scatter(
        x=np.append(across, across[::-1]),
        y=np.append(high[:-1][known].repeat(2), low[:-1][known].repeat(2)[::-1]),
        mode="none",
        fill="toself",
        fillcolor=translucent(colour, 0.12),
        hoverinfo="skip",
    )
    return [band, line, marks]


def groups_table(result: SurvivalResult) -> Table:
    (scale, unit), table = _clock(result), result.groups

    def median(row: pd.Series) -> str:
        middle, low, high = ("NR" if np.isnan(value) else f"{value / scale:,.1f}" for value in row)
        return f"{middle} ({low}–{high})" if low != "NR" else "NR"

    return Table(
        table.iloc[:, :3].assign(median=table.filter(like="median").apply(median, axis=1)).reset_index(),
        "Events in each group",
        "Expected is the number of events if the groups did not differ. "
        f"Medians are in {unit or 'the unit of the sheet'}; NR is not reached.",
        headers={"median": "Median (95% CI)"},
    )


def ratio_text(row: Any) -> str:
    ratios = (row.hazard_ratio, row.low, row.high)
    return row.note or "{} ({}–{})".format(
        *(number_text(each, ".2f" if each < 10 else ".3g") for each in ratios)
    )


def cox_method(table: pd.DataFrame) -> str:
    first, *covariates = table["variable"].unique()
    own = table[table["variable"] == first]
    return (
        f"Cox model of {listing([first, *covariates], 20)}{' together' * bool(covariates)}, with Efron's ties, on "
        f"{count(own['patients'].sum(), 'patient')} with {count(own['events'].sum(), 'event')}."
    )


def forest_chart(result: SurvivalResult) -> Chart | str:
    if isinstance(table := result.cox, str):
        return table
    names, texts, places = list[str](), list[str](), []
    for name, rows in table.groupby("variable", sort=False):
        names, texts = [*names, f"<b>{escape(shortened(str(name), 20))}</b>"], [*texts, ""]
        for row in rows.itertuples():
            places.append(len(names))
            names.append(f"{escape(shortened(str(row.level), 16))} ({row.events}/{row.patients})")
            texts.append(ratio_text(row))
    texts[0] = "<b>HR (95% CI)</b>"
    ratio = table["hazard_ratio"]
    dots = go.Scatter(
        x=ratio,
        y=places,
        mode="markers",
        marker={"symbol": "square", "size": 8, "color": ACCENT},
        error_x={
            "array": table["high"] - ratio,
            "arrayminus": ratio - table["low"],
            "width": 0,
            "thickness": 1.5,
        },
        text=["" if np.isnan(p) else p_text(p) for p in table["p"]],
        hoverinfo="text",
    )
    baselines = go.Scatter(
        x=np.where(table["note"] == "baseline", 1, np.nan),
        y=places,
        yaxis="y2",
        mode="markers",
        marker={"symbol": "square-open", "size": 7, "color": INK},
        hoverinfo="skip",
    )
    ends = np.log10(np.clip([np.nanmin([0.5, *table["low"]]), np.nanmax([2, *table["high"]])], 1e-3, 1e3))
    steps = (1, 2, 5) if np.ptp(ends) < 1.6 else (1, 3) if np.ptp(ends) < 2.8 else (1,)
    ticks = np.outer(10.0 ** np.arange(-3, 4), steps).ravel()
    layout = {
        "xaxis": {"type": "log", "title": {"text": "Hazard ratio"}, "range": ends + np.array([-0.08, 0.08])}
        | {"tickvals": ticks, "ticktext": [f"{tick:g}" for tick in ticks], "tickangle": 0},
        "yaxis": _BARE | _rows(names),
        "yaxis2": _BARE | _rows(texts) | {"overlaying": "y", "side": "right"},
        "shapes": [
            {"type": "line", "x0": 1, "x1": 1, "y0": 0, "y1": 1, "yref": "paper", "layer": "below"}
            | {"line": {"color": RULE, "width": 1}}
        ],
        "showlegend": False,
    }
    caption = f"{cox_method(table)} Events and patients are in brackets."
    figure = go.Figure([dots.update(error_x_color=ACCENT), baselines], layout)
    return Chart(
        figure, "Hazard ratios", caption, table, 22 * len(names) + 70, method=endpoint_sentence(result)
    )


def cox_table(result: SurvivalResult) -> Table | None:
    if isinstance(table := result.cox, str):
        return None
    ratios = list(map(ratio_text, table.itertuples()))
    shown = table.assign(term=table["variable"] + ": " + table["level"], hazard_ratio=ratios)
    return Table(
        shown[["term", "hazard_ratio", "p", "ph_p"]],
        "The Cox model",
        "p is Wald's. A small PH p (Grambsch and Therneau) says that the variable's hazard ratio changes with time.",
        headers={"hazard_ratio": "HR (95% CI)", "p": "p", "ph_p": "PH p"},
    )
