"""Some samples' genes, a row for each, beside the usual range of other samples."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from renalmap.analysis.case.evidence import STAINS
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.review.departures import FEWEST_PEERS, USUAL, quantiles
from renalmap.analysis.review.samples import MOST_CASES, NEPHRON, NORMAL, Review
from renalmap.analysis.wording import count
from renalmap.components.case.style import row_axis, stripes
from renalmap.components.outputs import Chart, Table
from renalmap.components.theme import (
    ACROSS_THE_TOP,
    INK,
    RULE,
    UNCLICKABLE,
    class_colours,
    escape,
    legend_key,
    legend_keys,
    shortened,
)

ROWS, FEWEST_EACH_WAY, MOST_CLASSES = 12, 4, 5
ROW_PIXELS, FRAME_PIXELS = 17, 72
BAR_PIXELS = 8  # in an export, which need not fit the panel under the page
OTHERS = "all others"


def subject(review: Review) -> str:
    names = review.sheet.index
    return names[0] if len(names) == 1 else f"these {len(names):,} samples"


def peers_text(review: Review) -> str:
    if review.own_class:
        return f"the other {len(review.peers):,} {review.own_class}"
    return f"the {count(len(review.peers), 'other sample')}"


def no_departures(review: Review) -> str:
    if review.genes is None:
        return f"With fewer than {FEWEST_PEERS} other samples, there is no usual range to depart from."
    whose = "" if len(review.sheet) == 1 else " in most of them"
    return f"No gene lies twofold outside the range of {peers_text(review)}{whose}."


def departures_chart(review: Review, cohort: Cohort) -> Chart | str:
    if (genes := review.genes) is None or genes.empty:
        return no_departures(review)
    is_first = genes.groupby("direction").cumcount() < FEWEST_EACH_WAY
    shown = pd.concat([genes[is_first], genes[~is_first]]).head(ROWS).sort_index()
    names = shown.sort_values("direction", ascending=False, kind="stable")["gene"]
    groups = {review.own_class or OTHERS: review.peers}
    groups |= _classes(review, cohort, [NORMAL] * (review.own_class not in ("", NORMAL)))
    title = f"Where {'it departs' if len(review.sheet) == 1 else 'they depart'} from {review.own_class or 'the rest'}"
    return _rows_chart(review, cohort, {gene: gene for gene in names}, groups, title)


def markers_chart(review: Review, cohort: Cohort) -> Chart | str:
    notes = {gene: note for gene, note in (NEPHRON | STAINS).items() if gene in review.levels.index}
    if not notes:
        return f"{cohort.name} has no gene by the name of a usual stain or of a marker of the nephron."
    labels = {gene: f"{gene} ({note})" if note else gene for gene, note in notes.items()}
    # With many classes, the samples' own and normal kidney come first.
    first = {*review.sheet["label"], NORMAL}
    drawn = sorted(cohort.classes, key=lambda name: name not in first)[:MOST_CLASSES]
    groups = _classes(review, cohort, [name for name in cohort.classes if name in drawn])
    return _rows_chart(review, cohort, labels, groups or {OTHERS: review.peers}, "Nephron markers and stains")


def _classes(review: Review, cohort: Cohort, classes: Sequence[str]) -> dict[str, pd.Index]:
    labels = cohort.samples["label"][review.levels.columns].drop(review.sheet.index)
    return {name: members for name in classes if len(members := labels.index[labels == name]) >= FEWEST_PEERS}


def _rows_chart(
    review: Review, cohort: Cohort, labels: Mapping[str, str], groups: Mapping[str, pd.Index], title: str
) -> Chart:
    levels, names, rows = review.levels.loc[list(labels)], review.sheet.index, np.arange(len(labels))
    own, known = shortened(subject(review), 30), {OTHERS: RULE} | class_colours(cohort)
    groups = {name: members for name, members in groups.items() if len(members)}
    spans = [(name, members, known[name]) for name, members in groups.items()]
    data, traces = levels[names].reset_index(allow_duplicates=True), []
    if len(names) > MOST_CASES:
        spans.append((own, names, INK))
    slot = 0.8 / max(len(spans), 2)
    for place, (name, members, colour) in enumerate(spans):
        low, _, high = quantiles(levels[members].to_numpy(), USUAL)
        data = data.assign(**{f"{name} from": low, f"{name} to": high})
        traces.append(
            go.Bar(
                y=rows + (place - (len(spans) - 1) / 2) * slot,
                base=low,
                x=np.maximum(high - low, np.ptp(levels.to_numpy()) / 100),
                width=slot,
                orientation="h",
                marker={"color": colour, "line": {"width": 0}},
                name=escape(name),
                hoverinfo="name",
                showlegend=False,
            )
        )
    keys = legend_keys({name: colour for name, _, colour in spans}, "square")
    if len(names) <= MOST_CASES:
        keys.append(legend_key(own, INK))
        traces.append(
            go.Scatter(
                x=levels[names].to_numpy().ravel(),
                y=rows.repeat(len(names)),
                text=list(map(escape, names)) * len(rows),
                mode="markers",
                marker={"color": INK, "size": 8, "line": {"color": "white", "width": 0.8}},
                hovertemplate="%{text}: %{x:.1f}<extra></extra>",
                showlegend=False,
            )
        )
    are_ratios = all(study.scale == "ratio" for study in cohort.studies.values())
    layout = {
        "xaxis": {"title": {"text": "log2 ratio" if are_ratios else "log2 expression"}},
        "yaxis": row_axis([escape(shortened(label)) for label in labels.values()]),
        "shapes": stripes(len(rows)),
        "barmode": "overlay",
        "legend": ACROSS_THE_TOP | UNCLICKABLE,
        "margin": {"t": 2},
    }
    aligned = " Studies are aligned without labels." * (len(cohort.studies) > 1)
    return Chart(
        go.Figure([*traces, *keys], layout),
        title,
        "Each bar spans eight samples in ten.",
        data,
        FRAME_PIXELS + ROW_PIXELS * max(len(rows), 6),
        method=f"Black is {subject(review)}, and the other colours are the rest of {cohort.name}.{aligned}",
        in_print={"height": FRAME_PIXELS + max(ROW_PIXELS, BAR_PIXELS * len(spans)) * max(len(rows), 6)},
    )


def genes_table(review: Review) -> Table | None:
    if review.genes is None or review.genes.empty:
        return None
    return Table(
        review.genes[["gene", "direction", "log2_difference", "log2_beyond_range"]],
        count(len(review.genes), "departing gene"),
        f"At least twofold outside the range of eight in ten of {peers_text(review)}"
        f"{', in three quarters of these samples' * (len(review.sheet) > 1)}. This describes, and is no test.",
        headers={"log2_difference": "log2 from median", "log2_beyond_range": "log2 beyond range"},
    )
