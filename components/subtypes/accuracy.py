"""How the held-out samples were called."""

import pandas as pd
import plotly.graph_objects as go

from renalmap.analysis.cohort.labels import in_class_order
from renalmap.analysis.subtypes.result import SubtypesResult
from renalmap.analysis.subtypes.settings import Predictor
from renalmap.analysis.subtypes.validation import (
    CORRECT,
    EXTERNAL,
    K_FOLD,
    STUDY_OUT,
    confusion,
    per_class,
    scored,
    total_name,
)
from renalmap.components.case.style import row_axis, stripes
from renalmap.components.confusion import confusion_chart
from renalmap.components.outputs import Chart, Table
from renalmap.components.subtypes.summary import (
    NO_SCORE,
    SCHEME_NAMES,
    doubts,
    fraction,
    interval,
    method,
    scheme_phrase,
    shown_calls,
    shown_external,
    shown_scores,
)
from renalmap.components.theme import CATEGORY_COLOURS, escape, legend_key, shortened

MOST_MISTAKES = 2000  # rows sent to a page
WHY_NONE = {
    K_FOLD: "No fold could be scored.",
    STUDY_OUT: "No study can be left out: the others must hold two classes, one of them in that study.",
    EXTERNAL: "No external cohort is chosen to test the tree on.",
}
TITLES = {K_FOLD: "Cross-validation", STUDY_OUT: "One study left out", EXTERNAL: "External validation"}
SYMBOLS = ("circle", "square", "diamond")


def scheme_confusion(result: SubtypesResult, scheme: str, predictor: Predictor) -> Chart | str:
    calls = scored(shown_calls(result, predictor), scheme=scheme)
    if calls.empty:
        if why := shown_scores(result, predictor)["withheld"].get(scheme):
            return f"{TITLES[scheme]} has no score: {why}."
        if (result.calls["scheme"] == scheme).any():
            return "No sample could be scored: each is unlabelled, of another class, or already in training."
        if scheme == EXTERNAL and len(result.external):
            return "No external cohort could be used."
        return WHY_NONE[scheme]
    caption = f"{method(result, predictor)}, {scheme_phrase(result, scheme)}.{doubts(result, [scheme])}"
    counts = confusion(calls, result.samples["label"])
    return confusion_chart(counts[counts.any(axis=1)], TITLES[scheme], caption)


def accuracy_chart(result: SubtypesResult, predictor: Predictor) -> Chart | str:
    calls = shown_calls(result, predictor)
    if calls.empty:
        return NO_SCORE
    tables = {
        scheme: per_class(part, total_name(calls)) for scheme, part in calls.groupby("scheme", sort=False)
    }
    rows = [*in_class_order(calls["label"]), total_name(calls)]
    traces = []
    for turn, (scheme, table) in enumerate(tables.items()):
        style = list(SCHEME_NAMES).index(scheme)
        traces.append(
            go.Scatter(
                x=table["accuracy"],
                y=table["label"].map(rows.index) + 0.24 * (turn - (len(tables) - 1) / 2),
                error_x={
                    "array": table["high"] - table["accuracy"],
                    "arrayminus": table["accuracy"] - table["low"],
                    "width": 0,
                    "thickness": 1.5,
                },
                mode="markers",
                marker={"color": CATEGORY_COLOURS[style], "symbol": SYMBOLS[style], "size": 8},
                name=SCHEME_NAMES[scheme],
                legendgroup=SCHEME_NAMES[scheme],
                showlegend=False,
                customdata=table[[CORRECT, "n"]].to_numpy().tolist(),
                hovertemplate="%{x:.1%}: %{customdata[0]} of %{customdata[1]}",
            )
        )
        traces.append(legend_key(SCHEME_NAMES[scheme], CATEGORY_COLOURS[style], SYMBOLS[style]))
    layout = {
        "xaxis": {
            "title": {"text": "Called correctly"},
            "tickformat": ".0%",
            "showgrid": True,
            "maxallowed": 1.02,
        },
        "yaxis": row_axis([escape(shortened(name)) for name in rows]) | {"fixedrange": True},
        "shapes": stripes(len(rows)),
    }
    outside = f" External validation is {scheme_phrase(result, EXTERNAL)}." * (EXTERNAL in tables)
    caption = f"{method(result, predictor)}.{outside} Lines are 95% Wilson intervals.{doubts(result, tables)}"
    data = pd.concat(tables, names=["scheme"]).reset_index("scheme")
    return Chart(go.Figure(traces, layout), "Accuracy by class", caption, data, 90 + 44 * len(rows))


def external_table(result: SubtypesResult, predictor: Predictor) -> Table | None:
    rows = shown_external(result, predictor)
    if rows.empty:
        return None
    table = rows[["cohort"]].assign(
        correct=list(map(fraction, rows["correct"], rows["n"])),
        interval=list(map(interval, rows["accuracy_low"], rows["accuracy_high"])),
        classes=rows["classes"].fillna(""),
    )
    # Why a cohort could not be used is too long for a cell, and is among the caveats.
    notes = rows["doubt"].str.capitalize().mask(rows["n"] == 0, "No score; see the notes")
    return Table(
        table.assign(note=notes) if notes.any() else table,
        "External cohorts",
        f"{method(result, predictor)}. Each sample is called alone, by a tree that never saw its cohort.",
        headers={"interval": "95% interval", "classes": "Classes scored"},
    )


def mistakes_table(result: SubtypesResult, predictor: Predictor) -> Table | str:
    calls = shown_calls(result, predictor)
    if calls.empty:
        return NO_SCORE
    missed = calls[calls["outcome"] != CORRECT]
    if missed.empty:
        return "Every scored sample was called correctly."
    table = missed.assign(
        call=missed["call"].mask(missed["narrowed_to"] != "", missed["narrowed_to"]),
        scheme=missed["scheme"].map(SCHEME_NAMES).mask(missed["scheme"] == EXTERNAL, missed["held_out"]),
    ).sort_values("sample", kind="stable")
    columns = ["sample", "label", "call", "scheme", "posterior", "study"]
    cut = f" These are the first {MOST_MISTAKES:,} of {len(table):,}." * (len(table) > MOST_MISTAKES)
    return Table(
        table[columns].dropna(axis=1).head(MOST_MISTAKES),
        "Samples with a wrong call or none",
        f"{method(result, predictor)}. A sample that every scheme misses may be mislabelled.{cut}",
        headers={"scheme": "Validation"},
    )
