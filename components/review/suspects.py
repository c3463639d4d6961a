"""The suspected misdiagnoses, as a sentence, a list and a figure."""

import plotly.graph_objects as go

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.review.departures import FEWEST_PEERS
from renalmap.analysis.review.suspects import LEAST_FIT, LEAST_WAY, SuspectsResult
from renalmap.analysis.wording import count, listing
from renalmap.components.colouring import by_class
from renalmap.components.outputs import AUTOMATIC_LABEL, Chart, Table
from renalmap.components.point_labels import label_points
from renalmap.components.review.facts import AS_NEW, HEADERS
from renalmap.components.scatter import marker_size, sample_traces
from renalmap.components.theme import INK, ONE_COLUMN, RULE, legend_key

MOST_LABELLED = 8
HEIGHT = 340


def suspects_sentence(result: SuspectsResult) -> str:
    if not result.is_judged:
        why = "expression does not tell these classes apart, or they are too small to show it"
        return f"Misdiagnoses cannot be sought: {why if len(result.not_judged) > 1 else 'that takes two classes'}."
    named = [f"{row.sample} ({row.label}, like {row.resembles})" for row in result.table.itertuples()]
    found = (
        count(len(named), "suspected misdiagnosis", "suspected misdiagnoses")
        if named
        else "No suspected misdiagnosis"
    )
    among = count(len(result.samples), "sample")
    return f"{found} among {among}{': ' * bool(named)}{listing(named)}.{_not_judged(result)}"


def _not_judged(result: SuspectsResult) -> str:
    return f" Too small or too scattered to judge: {listing(result.not_judged)}." * bool(result.not_judged)


def suspects_method(result: SuspectsResult) -> str:
    return (
        f"Samples were correlated on the {result.genes:,} most variable genes, with no label in any correction. "
        f"One is suspected if most of its {result.neighbours} nearest neighbours are of one other class, it lies "
        f"{LEAST_WAY:.0%} of the way to that class, and its correlation with that class's median profile is "
        f"{LEAST_FIT:.0%} of a typical member's. A class is judged if it has {FEWEST_PEERS} specimens and "
        "their neighbours tell it from the rest."
    )


def suspects_table(result: SuspectsResult) -> Table | str:
    if result.table.empty:
        return suspects_sentence(result)
    data = result.table.drop(columns=["study", "own_correlation", "other_correlation"])
    return Table(
        data.dropna(axis="columns", how="all"),
        f"Suspected misdiagnoses: {len(data):,} of {len(result.samples):,}",
        f"Most of the {result.neighbours} nearest neighbours of each are of another class, and it fits that class "
        f"nearly as well as they do. That is a reason to review the slides, not a diagnosis."
        f"{f' {AS_NEW}' if data['call'].notna().any() else ''}{_not_judged(result)}",
        headers=HEADERS,
        percent=("tumour_share",),
        hint="Click a row for the evidence.",
    )


def suspects_chart(result: SuspectsResult, cohort: Cohort) -> Chart | None:
    if not result.is_judged:
        return None
    points = result.samples.rename(columns={"own_correlation": "x", "other_correlation": "y"})
    suspects = points.loc[result.table["sample"]]
    size = 0.8 * marker_size(len(points))
    ring = {"symbol": "circle-open", "size": size + 5, "color": INK}
    rings = go.Scatter(x=suspects["x"], y=suspects["y"], mode="markers", marker=ring, hoverinfo="skip")
    marks = [
        rings.update(showlegend=False, legendgroup="suspected"),
        legend_key("suspected", INK, "circle-open"),
    ]
    span = {"range": [min(points[["x", "y"]].min().min(), 0) - 0.1, 1.05]}
    layout = {
        "xaxis": {"title": {"text": "Correlation with its own class"}} | span,
        "yaxis": {"title": {"text": "With the likeliest other class"}} | span,
        "shapes": [
            {"type": "line", "x0": -1, "y0": -1, "x1": 1, "y1": 1, "line": {"color": RULE, "width": 1}}
        ],
        "dragmode": "lasso",
    }
    chart = Chart(
        go.Figure(
            [*sample_traces(points, by_class(cohort), size=size), *marks * bool(len(suspects))], layout
        ),
        "Each sample against its label",
        "A sample above the line is more like another class than its own.",
        result.samples.assign(suspected=points.index.isin(suspects.index)).reset_index(),
        HEIGHT,
        method=suspects_method(result),
    )
    labels = label_points(chart, suspects.head(MOST_LABELLED), ONE_COLUMN, HEIGHT).annotations
    chart.figure.update_layout(
        annotations=[label | {"name": AUTOMATIC_LABEL, "arrowhead": 0, "standoff": 5} for label in labels]
    )
    return chart
