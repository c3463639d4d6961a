"""A group's markers as a dot plot and a table."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from renalmap.analysis.case.evidence import STAINS
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.consensus.naming import AMBIGUOUS, Members, given_names
from renalmap.analysis.pathways.enrichment import SIGNIFICANT
from renalmap.analysis.portrait.markers import LEAST_LOG_FC, GroupMarkers
from renalmap.analysis.portrait.subject import main_class
from renalmap.analysis.review.samples import NEPHRON
from renalmap.analysis.wording import count, listing
from renalmap.components.markers.contrast import HEADERS
from renalmap.components.outputs import Chart, KeyFigures, Table
from renalmap.components.portrait.traits import part_colours, title_of
from renalmap.components.theme import (
    DIVERGING,
    MUTED,
    RULE,
    UNCLICKABLE,
    escape,
    legend_key,
    shortened,
    text_pixels,
)

ROW_PIXELS, FRAME_PIXELS, Z_LIMIT = 18, 70, 2
NAMED = 3
SIDES = {"down": "Lower", "up": "Higher"}
RULE_OF_MARKERS = (
    f"A marker differs at least {2**LEAST_LOG_FC}-fold, at adjusted p < {SIGNIFICANT} by the larger of two: the "
    "moderated t-test's and Wilcoxon's."
)
DESCRIPTIVE = "P-values are descriptive: these expression values made the group."
KEY = (
    "Colour is the mean, in standard deviations from that of all samples; size is the share of samples above the "
    "gene's best cut."
)


def why_none(result: GroupMarkers) -> str:
    if not result.compared:
        return " ".join(result.caveats[-1:])
    return f"No gene sets this group apart from {' or '.join(result.compared)}. {RULE_OF_MARKERS}"


def key_figures(result: GroupMarkers) -> KeyFigures:
    """The strongest markers, and any others that a pathologist knows."""
    figures, table = [], result.telling
    for side, verb in (("up", "Has"), ("down", "Lacks")):
        if genes := table["gene"][table["direction"] == side].tolist():
            known = listing([gene for gene in genes[NAMED:] if gene in STAINS | NEPHRON][:NAMED])
            meaning = f"{count(len(genes), 'gene')} {SIDES[side].lower()} than in {table['against'].iloc[0]}"
            figures.append(
                (f"{verb} {', '.join(genes[:NAMED])}", meaning + f", among them {known}" * bool(known))
            )
    return figures


def markers_table(result: GroupMarkers) -> Table | None:
    if result.table.empty:
        return None
    return Table(
        result.table.drop(columns=["p", "cutpoint"]),
        f"{title_of(result.subject)}: every marker",
        f"{RULE_OF_MARKERS} {DESCRIPTIVE} They are ranked by fold change, weighted by AUC.",
        headers=HEADERS,
    ).descriptive()


def markers_chart(result: GroupMarkers, cohort: Cohort, dbu_groups: Members, most: int) -> Chart | str:
    if result.table.empty:
        return why_none(result)
    dots = result.dots[result.dots["place"] < most]
    blocks = {
        f"{SIDES[side]} than {against}": dots[(dots["against"] == against) & (dots["direction"] == side)]
        for against in result.compared
        for side in ("up", "down")
    }
    title = f"{title_of(result.subject)}: markers"
    lead = f"The strongest markers, up to {most} in each direction."
    return _dot_plot(blocks, result.subject.parts, cohort, dbu_groups, title, lead)


def overview_chart(
    results: Sequence[GroupMarkers], cohort: Cohort, dbu_groups: Members, most: int
) -> Chart | str:
    """Of the groups that share the samples out between them."""
    results = [each for each in results if each.subject.group in (*dbu_groups, AMBIGUOUS)]
    each_side = max(1, 3 * most // max(6, len(results)))  # so that the figure fits a page
    blocks = {
        f"{each.subject.name} against {against}": each.dots[
            (each.dots["against"] == against) & (each.dots["place"] < each_side)
        ].sort_values("direction", ascending=False, kind="stable")
        for each in results
        for against in each.table["against"][:1]
    }
    if not blocks:
        return f"No gene sets any group apart. {RULE_OF_MARKERS}"
    parts = {each.subject.group: each.subject.members for each in results}
    lead = f"The genes that each group has most plainly, and then those that it lacks: up to {each_side} of each."
    return _dot_plot(blocks, parts, cohort, dbu_groups, "Markers of each group", lead)


def _dot_plot(
    blocks: Mapping[str, pd.DataFrame],
    parts: Members,
    cohort: Cohort,
    dbu_groups: Members,
    title: str,
    lead: str,
) -> Chart:
    """A row for each gene, under its block's heading, and a column for each part."""
    rows, headings, bottom = [], [], 0.0
    for heading, block in blocks.items():
        if len(block):
            headings.append((heading, bottom + 1.3))
            rows.append(block.assign(block=heading, y=bottom + 2.3 + pd.factorize(block["gene"])[0]))
            bottom = rows[-1]["y"].max()
    data, labels = pd.concat(rows), _column_labels(parts, cohort, dbu_groups)
    genes, colours = data.drop_duplicates("y"), part_colours(parts, cohort, dbu_groups)
    dots = go.Scatter(
        x=pd.Index(list(parts)).get_indexer(data["part"]),
        y=data["y"].to_numpy(),
        mode="markers",
        marker={
            "size": _dot_size(data["above_cut"].to_numpy(float)),
            "color": data["z"].to_numpy(float),
            "colorscale": DIVERGING,
            "cmin": -Z_LIMIT,
            "cmax": Z_LIMIT,
            "opacity": 1,
            "line": {"color": RULE, "width": 0.5},
            "colorbar": {"title": {"text": "Mean (z)"}, "lenmode": "pixels", "len": 110, "dtick": Z_LIMIT},
        },
        hovertext=[
            f"<b>{escape(row.gene)}</b> in {escape(labels[row.part])}<br>mean log2 {row.mean:.1f}, "
            f"{row.above_cut:.0%} above the cut"
            for row in data.itertuples()
        ],
        hoverinfo="text",
        showlegend=False,
    )
    heads = [
        go.Scatter(
            x=[place],
            y=[0],
            mode="markers",
            marker={"symbol": "square", "size": 13, "color": colours[name]},
            meta={"members": list(members)},
            hovertext=f"{escape(labels[name])}: {count(len(members), 'sample')}",
            hoverinfo="text",
            showlegend=False,
        )
        for place, (name, members) in enumerate(parts.items())
    ]
    keys = [legend_key(f"{share:.0%}", MUTED, size=_dot_size(share)) for share in (0, 0.5, 1)]
    still = {"showline": False, "ticks": "", "fixedrange": True}
    layout = {
        "xaxis": still
        | {"tickvals": list(range(len(parts))), "ticktext": [escape(label) for label in labels.values()]}
        | {"side": "top", "tickangle": -45, "range": [-0.6, len(parts) - 0.4]},
        "yaxis": still
        | {
            "tickvals": genes["y"].tolist(),
            "ticktext": [f"<i>{escape(shortened(gene))}</i>" for gene in genes["gene"]],
        }
        | {"range": [bottom + 0.7, -0.6], "showgrid": True},
        "annotations": [
            {
                "xref": "paper",
                "x": 0,
                "xanchor": "left",
                "y": y,
                "text": f"<b>{escape(shortened(heading, 38))}</b>",
            }
            for heading, y in headings
        ],
        "legend": {"yref": "container", "y": 0, "itemsizing": "trace", "title": {"text": "Above the cut"}}
        | UNCLICKABLE,
    }
    height = round(ROW_PIXELS * (bottom + 1.3) + 0.7 * max(map(text_pixels, labels.values())) + FRAME_PIXELS)
    data = data[["block", "gene", "part", "mean", "z", "above_cut"]].rename(columns={"part": "group"})
    return Chart(
        go.Figure([dots, *heads, *keys], layout),
        title,
        f"{lead} {KEY}",
        data,
        height,
        method=f"{RULE_OF_MARKERS} {DESCRIPTIVE}",
    )


def _dot_size(share: Any) -> Any:
    """A gene that a group lacks still needs a dot large enough to show its colour."""
    return np.sqrt(7**2 + share * (16**2 - 7**2))


def _column_labels(parts: Members, cohort: Cohort, dbu_groups: Members) -> dict[str, str]:
    """A DBU group is known by its class, and a class that the group is taken from is the rest of it."""
    names, (first, *_) = given_names(dbu_groups, cohort), parts
    within = set(cohort.samples["label"][list(parts[first])])
    labels = {}
    for part, members in parts.items():
        label = shortened(names.get(part, part), 18)
        if part in dbu_groups and names[part] == part and (main := main_class(cohort, members)):
            label += f" {shortened(main, 12)}"
        labels[part] = f"{'other ' * (part != first and part in within)}{label} ({len(members):,})"
    return labels
