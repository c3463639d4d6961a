"""How one pathway's genes lie along the ranking."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from renalmap.analysis.arrays import Floats, Integers
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.pathways.enrichment import MIXED, SIGNIFICANT, EnrichmentResult
from renalmap.components.colouring import group_colours
from renalmap.components.outputs import Chart
from renalmap.components.pathways.tables import STATISTICS, gsea_method, p_meaning, plain_name
from renalmap.components.theme import FAINT, INK, RULE, escape, translucent, wrapped

RANKING_POINTS = 400


def running_score_chart(result: EnrichmentResult, cohort: Cohort, asked: str) -> Chart | str:
    pathway = find_pathway(result.table.index, asked)
    if pathway is None:
        return f"No set tested here has '{asked}' in its name. Click one in the table, or clear the box."
    row = result.table.loc[pathway]
    rises = row["es"] > 0
    group = result.groups[0 if rises else 1]
    colour = group_colours(result.groups, cohort)[group]
    positions, scores = result.positions_of(pathway), result.running_score(pathway)
    genes = pd.DataFrame(
        {
            "gene": result.ranking.index[positions],
            "rank": positions + 1,
            result.settings.rank_by: result.ranking.to_numpy()[positions],
            "running_score": scores[:, 1 if rises else 0],
            "leading_edge": np.isin(positions, result.leading_positions(pathway)),
        }
    )
    curve = _area(np.r_[0, positions.repeat(2) + 1, len(result.ranking)], np.r_[0, scores.ravel(), 0])
    curve.update(line={"color": colour, "width": 1.6}, fillcolor=translucent(colour, 0.1))
    caption = (
        f"Running score for {' against '.join(result.groups)}: NES {row['nes']:.2f}, {_verdict(row, result)}. "
        f"{p_meaning(result.settings, result.descriptive)} Each tick is one of the set's {row['size']} measured "
        f"genes; the tall ones ({row['leading']}) are its leading edge, on the side of {group}."
    )
    figure = go.Figure([curve, _ticks(genes, colour), _ranking(result.ranking)], _layout(result))
    return Chart(
        figure,
        plain_name(pathway),
        caption,
        genes,
        400,
        method=f"{gsea_method(result.settings)}.",
        points=genes.set_index("gene").rename(columns={"rank": "x", "running_score": "y"}),
    )


def find_pathway(pathways: Collection[str], asked: str) -> str | None:
    """The pathway of that name, or else the first whose name holds the text."""
    if asked in pathways:
        return asked
    wanted = plain_name(asked.strip()).casefold()
    names = {plain_name(name).casefold(): name for name in pathways}
    return names.get(wanted) or next((name for plain, name in names.items() if wanted in plain), None)


def _verdict(row: pd.Series, result: EnrichmentResult) -> str:
    if row["direction"] == MIXED:
        return "but on average its genes move the other way, so it does not pass"
    if result.provisional:
        return f"adjusted p at most {row['p_adj']:.2g}"
    return f"adjusted p {row['p_adj']:.2g}{'' if row['p_adj'] < SIGNIFICANT else ', which does not pass'}"


def _layout(result: EnrichmentResult) -> dict[str, Any]:
    first, last = result.groups
    statistic = STATISTICS[result.settings.rank_by]
    return {
        "xaxis": {
            "title": {"text": wrapped(f"Rank, from highest in {first} to highest in {last}", 56)},
            "range": [-0.01 * len(result.ranking), 1.01 * len(result.ranking)],
            "anchor": "y3",
            "tickformat": ",",
        },
        "yaxis": {
            "domain": [0.42, 1],
            "title": {"text": "Running score"},
            "zeroline": True,
            "zerolinecolor": RULE,
        },
        "yaxis2": {"domain": [0.3, 0.4], "visible": False, "fixedrange": True},
        "yaxis3": {"domain": [0, 0.27], "title": {"text": statistic.capitalize()}, "nticks": 4},
        "showlegend": False,
    }


def _ticks(genes: pd.DataFrame, colour: str) -> go.Scatter:
    colours = np.where(genes["leading_edge"], colour, RULE).tolist()
    return go.Scatter(
        x=genes["rank"],
        y=np.zeros(len(genes)),
        yaxis="y2",
        mode="markers",
        marker={
            "symbol": "line-ns",
            "size": np.where(genes["leading_edge"], 16, 9),
            "line": {"color": colours, "width": 0.9},
        },
        text=[escape(gene) for gene in genes["gene"]],
        hovertemplate="<b>%{text}</b><br>rank %{x:,}<extra></extra>",
    )


def _ranking(ranking: pd.Series) -> go.Scatter:
    drawn = np.unique(np.linspace(0, len(ranking) - 1, RANKING_POINTS).astype(int))
    area = _area(drawn + 1, ranking.to_numpy()[drawn])
    return area.update(yaxis="y3", line={"color": INK, "width": 0.8}, fillcolor=FAINT)


def _area(ranks: Integers, heights: Floats) -> go.Scatter:
    return go.Scatter(x=ranks, y=heights, mode="lines", fill="tozeroy", hoverinfo="skip")
