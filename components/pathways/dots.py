"""Dot plots of pathways: one contrast, two side by side, and a list of genes."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.pathways.enrichment import MIXED, SIGNIFICANT, EnrichmentResult, SideBySideResult
from renalmap.analysis.pathways.over_representation import OverRepresentationResult
from renalmap.components.colouring import group_colours
from renalmap.components.outputs import Chart
from renalmap.components.pathways.tables import (
    OPENS_PATHWAY,
    collection,
    gsea_method,
    hover_texts,
    list_method,
    p_meaning,
    plain_name,
)
from renalmap.components.theme import (
    ACCENT,
    CATEGORY_COLOURS,
    MUTED,
    RULE,
    UNCLICKABLE,
    escape,
    legend_key,
    legend_keys,
    titled_keys,
    wrapped,
)

ROWS, SIDE_BY_SIDE_ROWS = 12, 16
ROW_PIXELS, LINE_PIXELS, FRAME_PIXELS = (
    25,
    13,
    150,
)  # a row, each further line of its name, and the legend and axis
KEY = f"Dot size shows the adjusted p; open dots do not reach {SIGNIFICANT}."
SIZE_KEYS = {"0.01": 1e-2, "10⁻¹⁰": 1e-10}  # a legend draws no larger dot


def nes_chart(result: EnrichmentResult, cohort: Cohort) -> Chart | str:
    table = result.table[result.table["direction"] != MIXED]
    if table.empty:
        return "No set moves in one direction: the mean and the NES of each point opposite ways."
    colours = group_colours(result.groups, cohort)
    sides = [table[table["nes"] * sign > 0].head(ROWS // 2) for sign in (1, -1)]
    shown = pd.concat(sides).sort_values("nes", ascending=False)
    places = _places(shown.index)
    traces = [_nes_dots(side, places, colour) for side, colour in zip(sides, colours.values(), strict=True)]
    if result.significant().empty:
        chosen = "On each side, the sets with the smallest p, none of which passes."
    else:
        by = (
            "the largest NES among those that pass"
            if result.settings.sets.null == "samples"
            else "the smallest p"
        )
        chosen = f"On each side, the sets with {by}."
    caption = (
        f"{chosen} {p_meaning(result.settings, result.descriptive)} {KEY} {gsea_method(result.settings)}."
    )
    title = "{} {} against {}".format(
        "No pathway passes in" if result.significant().empty else "Pathways in", *result.groups
    )
    return _chart(
        traces, {"Higher in": legend_keys(colours)}, places, shown, "Enrichment (NES)", title, caption
    )


def side_by_side_chart(result: SideBySideResult) -> Chart | str:
    if not result.contrasts:
        return "No other pair of classes can be compared here. Choose a second contrast, or widen the filter."
    shown = result.table.loc[list(result.strongest[:SIDE_BY_SIDE_ROWS])].sort_values("nes_1", ascending=False)
    first, second = ("{} against {}".format(*groups) for groups in result.contrasts)
    places = _places(shown.index)
    # One dot a little above the row and one below, so that neither hides the other.
    above, below = (places.assign(y=places["y"] + shift) for shift in (-3, 3))
    joins = go.Scatter(
        x=np.column_stack([shown["nes_1"], shown["nes_2"], np.full(len(shown), np.nan)]).ravel(),
        y=np.column_stack([above["y"], below["y"], below["y"]]).ravel(),
        mode="lines",
        line={"color": RULE, "width": 1},
        hoverinfo="skip",
        showlegend=False,
    )
    dots = [
        _nes_dots(shown.assign(nes=shown["nes_1"], p_adj=shown["p_adj_1"]), above, CATEGORY_COLOURS[0]),
        _nes_dots(shown.assign(nes=shown["nes_2"], p_adj=shown["p_adj_2"]), below, CATEGORY_COLOURS[1]),
    ]
    keys = legend_keys({first: CATEGORY_COLOURS[0], second: CATEGORY_COLOURS[1]})
    caption = (
        f"The strongest sets of {first} and of {second}. Positive means higher in the group named first. "
        f"{p_meaning(result.settings.enrichment, result.descriptive)} {KEY} {gsea_method(result.settings.enrichment)}."
    )
    return _chart(
        [joins, *dots],
        {"Contrast": keys},
        places,
        shown,
        "Enrichment (NES)",
        "Two contrasts side by side",
        caption,
    )


def over_representation_chart(result: OverRepresentationResult, cohort: Cohort) -> Chart | str:
    if result.table.empty:
        if not any(result.list_sizes.values()):
            return f"No gene differs between {' and '.join(result.groups)} at these thresholds."
        return "None of these sets holds a listed gene."
    names = list(result.list_sizes)
    colours = list(group_colours(result.groups, cohort).values()) or [ACCENT]
    lists = [result.table[result.table["list"] == name].head(ROWS // len(names)) for name in names]
    shown = pd.concat(lists)
    places = _places(shown["pathway"]).set_axis(shown.index)
    traces = [_list_dots(rows, places, colour) for rows, colour in zip(lists, colours, strict=True)]
    keys = legend_keys(
        {f"{name} ({result.list_sizes[name]:,})": colour for name, colour in zip(names, colours, strict=True)}
    )
    caption = (
        f"The most over-represented {collection(result.settings.sets)} sets. {list_method(result)} {KEY} The number "
        "of genes in each list is in brackets."
    )
    return _chart(
        traces,
        {"Gene list": keys},
        places,
        shown.set_index("pathway"),
        "Fold enrichment",
        "Over-represented pathways",
        caption,
    )


def _nes_dots(rows: pd.DataFrame, places: pd.DataFrame, colour: str) -> go.Scatter:
    clickable = {"customdata": rows.index.tolist(), "meta": OPENS_PATHWAY}
    return _dots(rows, places, colour, x=rows["nes"], hovertext=hover_texts(rows), **clickable)


def _list_dots(rows: pd.DataFrame, places: pd.DataFrame, colour: str) -> go.Scatter:
    texts = [
        f"<b>{escape(plain_name(row.pathway))}</b><br>{row.overlap} of {row.size} genes, adjusted p {row.p_adj:.2g}"
        for row in rows.itertuples()
    ]
    return _dots(rows, places, colour, x=rows["fold_enrichment"], hovertext=texts)


def _dots(rows: pd.DataFrame, places: pd.DataFrame, colour: str, **trace: object) -> go.Scatter:
    p_adj = rows["p_adj"].to_numpy(float)
    marker = {
        "size": _dot_size(p_adj),
        "color": np.where(p_adj < SIGNIFICANT, colour, "white").tolist(),
        "opacity": 1,
        "line": {"color": colour, "width": 1.2},
    }
    y = places["y"][rows.index]
    return go.Scatter(y=y, mode="markers", marker=marker, hoverinfo="text", showlegend=False, **trace)


def _dot_size(p_adj: Any) -> Any:
    return (5 + 3.5 * np.sqrt(-np.log10(p_adj))).clip(max=20)


def _places(pathways: pd.Index | pd.Series) -> pd.DataFrame:
    """Each row's label, and its middle and bottom in pixels: a name on several lines gets a taller row."""
    labels = pd.Series([wrapped(plain_name(pathway), 36) for pathway in pathways], pathways)
    heights = ROW_PIXELS + LINE_PIXELS * labels.str.count("<br>")
    return pd.DataFrame({"label": labels, "y": heights.cumsum() - heights / 2, "bottom": heights.cumsum()})


def _chart(
    traces: list[go.Scatter],
    keys: dict[str, list[go.Scatter]],
    places: pd.DataFrame,
    shown: pd.DataFrame,
    axis: str,
    title: str,
    caption: str,
) -> Chart:
    bottom = int(places["bottom"].max())
    layout = {
        "xaxis": {"title": {"text": axis}, "rangemode": "tozero", "zeroline": True, "zerolinecolor": RULE},
        "yaxis": {
            "tickvals": places["y"].tolist(),
            "ticktext": places["label"].tolist(),
            "range": [bottom, 0],
            "showgrid": True,
            "showline": False,
            "tickcolor": "white",
            "fixedrange": True,
        },
        "legend": {"xref": "container", "x": 1, "xanchor": "right", "yref": "container", "y": 0}
        | {"itemsizing": "trace", **UNCLICKABLE},
    }
    sizes = [legend_key(name, MUTED, size=_dot_size(p)) for name, p in SIZE_KEYS.items()]
    sizes.insert(0, legend_key(f"≥ {SIGNIFICANT}", MUTED, "circle-open", _dot_size(0.5)))
    traces = [*traces, *titled_keys(keys | {"Adjusted p": sizes})]
    height = max(bottom, 3 * ROW_PIXELS) + FRAME_PIXELS
    return Chart(go.Figure(traces, layout), title, caption, shown.reset_index(), height)
