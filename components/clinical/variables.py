"""Clinical variables by group: Table 1, and one variable as dots or as shares."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from renalmap.analysis.clinical.comparison import counts
from renalmap.analysis.clinical.table import DESCRIPTIVE, SIGNIFICANT, TableResult, VariableResult
from renalmap.analysis.clinical.variables import Variable
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.wording import count, listing
from renalmap.components.captions import number_text, p_text
from renalmap.components.colouring import Colouring, level_colours
from renalmap.components.markers.gene import spread
from renalmap.components.outputs import Chart, KeyFigures, Table
from renalmap.components.scatter import marker_size, sample_traces
from renalmap.components.theme import (
    INK,
    ONE_COLUMN,
    UNCLICKABLE,
    escape,
    legend_height,
    legend_keys,
    legend_title,
    shortened,
    text_pixels,
    wrapped,
)

HEIGHT, LETTERS_ACROSS = 320, 54  # the height without a legend or slanting names
NO_VARIABLES = (
    "The sheet has no clinical variable to show. Add a sheet with age, stage or the like on the Data page."
)
TESTS = (
    "Numbers and ordered grades are tested by rank (Wilcoxon, Kruskal–Wallis), and categories by the chi-squared "
    "test or, with small counts, Fisher's. Missing values are left out of each test, and p is adjusted by "
    "Benjamini and Hochberg's method."
)


def key_figures(result: TableResult) -> KeyFigures:
    patients, tested = result.patients, result.associations["p"].count()
    groups = count(len(patients.groups.levels), "group")
    figures = [(count(len(patients.samples), "patient"), f"in {groups} by {patients.grouping}")]
    if tested:
        which = f": {listing(result.differing, 4)}" if result.differing else ""
        figures.append(
            (
                f"{len(result.differing)} of {count(tested, 'variable')}",
                f"at adjusted p < {SIGNIFICANT}{which}",
            )
        )
    return figures


def summaries(variable: Variable, groups: Variable) -> pd.DataFrame:
    """Table 1's rows for one variable, as text: its levels × everyone and each group."""
    parts = [variable.values, *(variable.values[groups.values == name] for name in groups.levels)]
    if variable.levels:
        sizes = counts(variable, groups)
        sizes.insert(0, "", sizes.sum(axis=1), allow_duplicates=True)
        totals = sizes.sum().tolist()
        rows = {
            level: [
                f"{n:,} ({n / total:.0%})" if total else "–" for n, total in zip(row, totals, strict=True)
            ]
            for level, row in zip(variable.levels, sizes.to_numpy().tolist(), strict=True)
        }
    else:
        rows = {"median (IQR)": [_quartiles(part.dropna()) for part in parts]}
    if variable.values.isna().any():
        rows["missing"] = [f"{part.isna().sum():,}" for part in parts]
    return pd.DataFrame.from_dict(rows, "index")


def _quartiles(values: pd.Series) -> str:
    if values.empty:
        return "–"
    middle, low, high = (
        f"{value:,.0f}" if abs(value) >= 100 else number_text(value, ".3g" if abs(value) >= 1 else ".2g")
        for value in np.quantile(values, [0.5, 0.25, 0.75])
    )
    return f"{middle} ({low}{' to ' if values.min() < 0 else '–'}{high})"


def table_one(result: TableResult) -> pd.DataFrame:
    groups = result.patients.groups
    sizes = groups.values.value_counts()
    names = [f"All (n = {sizes.sum():,})", *(f"{name} (n = {sizes[name]:,})" for name in groups.levels)]
    blocks = []
    for variable, (_, tested) in zip(result.variables, result.associations.iterrows(), strict=True):
        block = summaries(variable, groups).set_axis(names, axis=1).reset_index(names="level")
        block.insert(0, "variable", variable.name)
        blocks.append(block.join(pd.DataFrame([tested[["p", "p_adj", "test"]].to_dict()])))
    table = pd.concat(blocks) if blocks else pd.DataFrame(columns=["variable", "level", *names])
    return table if len(groups.levels) > 1 else table[["variable", "level", names[0]]]


def table_one_listing(result: TableResult) -> Table | str:
    if not result.variables:
        return NO_VARIABLES
    table = table_one(result)
    # Sizes get a row of their own, since in the headings they would push the p-values out of view.
    sized = {name: name.removesuffix(")").rsplit(" (n = ", 1) for name in table if " (n = " in name}
    sizes = {"variable": "patients", "level": ""} | {name: size for name, (_, size) in sized.items()}
    names = ["", *table["variable"]]
    table = pd.concat([pd.DataFrame([sizes]), table], ignore_index=True)
    table = table.assign(name=names, variable=table["variable"].mask(pd.Series(names).duplicated(), ""))
    reasons = pd.Series(result.left_out, dtype=object)
    left_out = "; ".join(
        f"{listing(names, 6)} ({reason})" for reason, names in reasons.groupby(reasons).groups.items()
    )
    return Table(
        table,
        f"Patients by {result.patients.grouping}",
        TESTS * ("p" in table) + f" Not shown: {left_out}." * bool(left_out),
        headers={name: group for name, (group, _) in sized.items()} | {"p": "p", "p_adj": "Adjusted p"},
        hidden=("name",),
        click_sets={"variable": "name"},
        hint="Click a row to plot it.",
    )


def associations_listing(result: TableResult) -> Table | None:
    tested = result.associations[result.associations["test"] != ""]
    headers = {"p": "p", "p_adj": "Adjusted p"}
    return Table(tested, "Tests between the groups", headers=headers) if len(tested) else None


def variable_chart(result: VariableResult, cohort: Cohort) -> Chart | str:
    variable, groups = result.variable, result.patients.groups
    if variable is None:
        return NO_VARIABLES
    known = variable.values.dropna().index
    if known.empty:
        return f"No patient within the filter has a value for {variable.name}."
    lacking = len(variable.values) - len(known)
    variable, groups = variable.among(known), groups.among(known)
    if variable.levels:
        figure, caption = (
            share_figure(variable, groups, level_colours(variable, cohort)),
            "Share of each group.",
        )
    else:
        figure = dot_figure(variable, groups, level_colours(groups, cohort))
        caption = "Each patient, with the median and quartiles."
    if result.test == DESCRIPTIVE:
        caption += " There is no p-value: the groups were made from the same data."
    elif result.test:
        caption += f" {result.test[0].upper()}{result.test[1:]} test, {p_text(result.p)}, unadjusted."
    caption += f" Missing for {count(lacking, 'patient')}." * bool(lacking)
    data = pd.DataFrame({"group": groups.values, "value": variable.values}).reset_index()
    title = f"{variable.title} by {result.patients.grouping}"
    names = figure.layout.xaxis
    slant = 0.7 * max(map(text_pixels, names.ticktext)) * bool(names.tickangle)
    height = round(HEIGHT + slant + legend_height(figure.data, ONE_COLUMN))
    return Chart(figure, title, " ".join([caption, *variable.notes]), data, height)


def _group_axis(groups: Variable) -> dict[str, object]:
    sizes, letters = groups.values.value_counts(), LETTERS_ACROSS // len(groups.levels)
    upright = max(len(word) for name in groups.levels for word in name.split()) <= letters and letters > 6
    names = [
        f"{wrapped(name, letters)}<br>({sizes[name]:,})"
        if upright
        else f"{escape(shortened(name))} ({sizes[name]:,})"
        for name in groups.levels
    ]
    places = {"tickvals": list(range(len(names))), "range": [-0.6, len(names) - 0.4]}
    return places | {
        "ticktext": names,
        "tickangle": 0 if upright else -45,
        "ticks": "",
        "ticklabeloverflow": "allow",
    }


def dot_figure(variable: Variable, groups: Variable, colours: dict[str, str]) -> go.Figure:
    """A number in each group. No value may be missing."""
    values, places = variable.values, pd.Index(groups.levels).get_indexer(groups.values)
    points = pd.DataFrame({"x": places + spread(values, groups.values), "y": values})
    low, middle, high = values.groupby(places).quantile(np.array([0.25, 0.5, 0.75])).unstack().to_numpy().T
    line = {"color": INK, "width": 1}
    shapes = [
        {"x0": at - 0.36, "x1": at + 0.36, **shape}
        for at in range(len(groups.levels))
        for shape in (
            {"type": "rect", "y0": low[at], "y1": high[at], "line": line},
            {"type": "line", "y0": middle[at], "y1": middle[at], "line": line | {"width": 2.5}},
        )
    ]
    dots = sample_traces(
        points,
        Colouring(groups.name, groups.values, colours),
        size=0.75 * marker_size(len(points)),
        keys=False,
    )
    layout = {
        "xaxis": _group_axis(groups),
        "yaxis": {"title": {"text": wrapped(variable.title, 44)}},
        "shapes": shapes,
        "dragmode": "lasso",
    }
    return go.Figure(dots, layout)


def share_figure(variable: Variable, groups: Variable, colours: dict[str, str]) -> go.Figure:
    """A category in each group, as stacked bars. No value may be missing."""
    table = counts(variable, groups)
    members = variable.values.groupby([variable.values, groups.values]).groups
    bars = [
        go.Bar(
            y=sizes / table.sum(),
            customdata=sizes,
            meta={"parts": [[*members.get((level, group), ())] for group in table.columns]},
            marker={"color": colours[str(level)], "line": {"color": "white", "width": 1}},
            hovertemplate=f"{escape(level)}: %{{customdata}} (%{{y:.0%}})<extra></extra>",
            showlegend=False,
        )
        for level, sizes in table.iterrows()
    ]
    layout = {
        "xaxis": _group_axis(groups),
        "yaxis": {"title": {"text": "Patients"}, "tickformat": ".0%", "range": [0, 1]},
        "barmode": "stack",
        "bargap": 0.3,
        "legend": UNCLICKABLE | {"traceorder": "normal"} | legend_title(variable.title),
    }
    return go.Figure([*bars, *legend_keys(colours, "square")], layout)
