"""A panel's genes and rule as tables, and its held-out accuracy as figures."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from renalmap.analysis.panel.design import PanelResult
from renalmap.analysis.panel.model import Panel
from renalmap.analysis.panel.rule import FLOOR, LEAST_SCORE, MOST_DISTANCE, MOST_STRAY
from renalmap.analysis.wording import count, not_among
from renalmap.components.confusion import confusion_chart
from renalmap.components.outputs import Chart, KeyFigures, Table
from renalmap.components.theme import ACCENT, FAINT, INK, LINE_KEYS, MUTED, UNCLICKABLE, WARNING, legend_keys

STAND_IN = "normal kidney (no call)"
NO_CALL = "No call"
HEIGHT = 260


def steps(panel: Panel) -> list[str]:
    """The rule in words."""
    return [
        "Take log2 of each gene's value, unless the values are logs already.",
        "Subtract the mean of the housekeepers to get each gene's level, and raise that to the gene's floor.",
        f"There is no call if a gene is missing, that mean is under {panel.rule.least_depth:g}, or a housekeeper "
        f"is more than {MOST_STRAY} from its usual level.",
        "The distance to a class is the mean, over the markers, of weight × (level − the class's level)².",
        "The score is the second smallest distance less the smallest, over the distance between those two classes.",
        f"The call is the nearest class, if its distance is at most {MOST_DISTANCE} and the score at least "
        f"{LEAST_SCORE}." + " If normal kidney is nearest, there is none." * panel.rule.has_stand_in,
    ]


def centroid_names(panel: Panel) -> list[str]:
    return [*panel.classes, *[STAND_IN] * panel.rule.has_stand_in]


def gene_table(panel: Panel) -> pd.DataFrame:
    rule, others = panel.rule, len(panel.rule.housekeepers)
    # A gene that is chosen for being high in normal kidney alone marks no class.
    highest = np.array([*panel.classes, "normal"], object)[rule.centroids.argmax(axis=1)]
    roles = ["marker"] * len(rule.markers) + ["housekeeper"] * others
    return pd.DataFrame({"gene": rule.genes, "role": roles, "highest_in": [*highest, *[""] * others]})


def rule_table(panel: Panel) -> pd.DataFrame:
    rule = panel.rule
    levels = pd.DataFrame(rule.usual_levels, columns=[f"level in {name}" for name in centroid_names(panel)])
    others = np.zeros(len(rule.housekeepers))
    weights, floors = np.r_[rule.weights, others], np.r_[rule.floors, others + FLOOR]
    return gene_table(panel)[["gene", "role"]].assign(weight=weights, floor=floors).join(levels)


def rule_listing(panel: Panel) -> Table:
    table = rule_table(panel)
    headers = dict(zip(table.columns[4:], centroid_names(panel), strict=True))
    return Table(table, "The locked rule", " ".join(steps(panel)), headers)


def key_figures(result: PanelResult) -> KeyFigures:
    record = result.panel.record
    tested, called, correct = record.overall
    if record.unmeasurable:
        return [("No accuracy", f"can be measured: {record.unmeasurable}")]
    if record.guesses:
        return [("No calls", f"are made, since only {correct:,} of {tested:,} held-out samples were right")]
    here = result.by_size.set_index("size").loc[len(result.panel.rule.markers)]
    interval = f"95% interval {here['accuracy_low']:.0%} to {here['accuracy_high']:.0%}"
    return [
        (f"{correct / called:.1%}", f"of held-out calls are right ({correct:,} of {called:,}; {interval})"),
        (f"{called / tested:.0%}", f"of the {tested:,} samples get a call"),
    ]


def size_chart(result: PanelResult) -> Chart | None:
    curve, size = result.by_size, len(result.panel.rule.markers)
    if curve.empty:
        return None
    sizes = curve["size"].to_numpy()
    lines = [
        go.Scatter(
            x=sizes,
            y=curve[column].to_numpy(),
            name=name,
            customdata=sizes.tolist(),
            meta={"sets": ["panel_size"]},
            mode="lines" if len(sizes) > 1 else "markers",
            line={"color": colour, "width": 2, "dash": dash},
            hovertemplate="%{x} genes: %{y:.1%}",
        )
        for column, name, colour, dash in (
            ("accuracy", "Calls that are right", ACCENT, "solid"),
            ("call_rate", "Samples called", INK, "dot"),
            ("shuffled", "Shuffled labels", MUTED, "dash"),
        )
    ]
    chosen = go.Scatter(
        x=[size],
        y=curve.loc[sizes == size, "accuracy"].to_numpy(),
        marker={"color": WARNING, "size": 9},
        hoverinfo="skip",
        showlegend=False,
    )
    layout = {
        "legend": LINE_KEYS,
        "xaxis": {"title": {"text": "Panel size"}, "range": [0, sizes[-1] + 1]},
        "yaxis": {"title": {"text": "Held-out samples"}, "tickformat": ".0%", "range": [0, 1.04]},
    }
    caption = (
        f"Genes and housekeepers are chosen afresh in each of {count(result.fold_count, 'fold')}. The control "
        "shuffles labels within studies, and gives every sample its nearest class. The dot is the size chosen."
    )
    return Chart(go.Figure([*lines, chosen], layout), "The panel's accuracy by size", caption, curve, HEIGHT)


def share_chart(result: PanelResult) -> Chart | str | None:
    table = result.by_tumour_share
    if table.empty:
        return None if result.by_size.empty else "Accuracy by tumour share needs a class of normal tissue."
    outcomes = (
        ("Right", table["correct"], ACCENT),
        (NO_CALL, table["n"] - table["called"], FAINT),
        ("Wrong", table["called"] - table["correct"], WARNING),
    )
    bars = [
        go.Bar(
            x=table["tumour_share"].to_numpy(),
            y=(number / table["n"]).to_numpy(),
            name=name,
            marker={"color": colour},
            showlegend=False,
            hovertemplate="%{x:.0%} tumour: %{y:.1%}",
        )
        for name, number, colour in outcomes
    ]
    layout = {
        "barmode": "stack",
        "legend": UNCLICKABLE | {"traceorder": "normal"},
        "xaxis": {"title": {"text": "Tumour share"}, "tickformat": ".0%", "autorange": "reversed"},
        "yaxis": {"title": {"text": "Held-out tumours"}, "tickformat": ".0%", "range": [0, 1.04]},
    }
    normal = (
        "the cohort's typical normal tissue" if result.panel.normal else "a bundled profile of normal kidney"
    )
    caption = (
        f"Each tumour's RNA is mixed, by calculation, with {normal}. 100% is the specimen as it was measured."
    )
    keys = legend_keys({name: colour for name, _, colour in outcomes}, "square")
    return Chart(
        go.Figure([*bars, *keys], layout), "The panel's calls by tumour share", caption, table, HEIGHT
    )


def calls_chart(result: PanelResult) -> Chart | None:
    counted, classes = result.held_out[result.held_out["counted"]], list(result.panel.classes)
    if counted.empty:
        return None
    counts = pd.crosstab(counted["label"], counted["call"]).reindex(
        index=classes, columns=[*classes, ""], fill_value=0
    )
    return confusion_chart(
        counts.rename(columns={"": not_among(classes, NO_CALL, "No call made")}),
        "The panel's held-out calls",
        result.panel.accuracy,
    )
