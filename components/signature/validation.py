"""The paper's clustering on a signature, as figures and as sentences."""

from dataclasses import replace

from analysis.cohort.model import Cohort
from analysis.signature.validation import ClusterValidation, DbuValidation, PanRenal
from analysis.wording import count
from components.captions import circularity
from components.chart import Chart
from components.colouring import by_class
from components.consensus.alluvial import alluvial_chart
from components.embedding.map import map_chart
from components.markers.clusters import clusters_chart


def cluster_figures(result: ClusterValidation) -> list[tuple[str, str]]:
    measured, (agreeing, known) = result.genes["measured"], result.directions
    figures = [
        (f"{measured.sum():,} of {len(measured):,}", f"genes of {result.signature.name} in {result.cohort}")
    ]
    if known:
        figures.append(
            (f"{agreeing} of {known}", "differ in the expected direction" + result.directions_mark)
        )
    if found := result.clusters.agreement:
        meaning = "agree with their label by hierarchical clustering" + _mark(result.circular)
        figures.append((f"{found.correct:,} of {found.labelled:,}", meaning))
    return figures


def dbu_figures(result: DbuValidation) -> list[tuple[str, str]]:
    figures = []
    if (found := result.dbu.agreement) and len(result.dbu.groups) > 1:
        meaning = "agree with the commonest label of their DBU group" + _mark(result.circular)
        figures.append((f"{found.pure:,} of {found.labelled:,}", meaning))
    if pan := result.pan_renal:
        figures.append((f"{pan.together:,} of {pan.total:,}", _together(pan) + _mark(result.circular)))
    return figures or [(count(len(result.dbu.groups), "group"), "found by DBU; agreement cannot be measured")]


def cluster_charts(result: ClusterValidation, cohort: Cohort) -> dict[str, Chart]:
    name, classes = result.signature.name, by_class(cohort)
    title = f"{cohort.name} clustered on {name}"
    heatmap = clusters_chart(result.clusters, classes, cohort, title, circular=result.circular)
    layout = map_chart(result.map, classes, title=f"Map on {name}")
    return {"map": _marked(layout, result.circular), "heatmap": heatmap}


def dbu_charts(result: DbuValidation, cohort: Cohort) -> dict[str, Chart]:
    charts = {"dbu": alluvial_chart(result.dbu, cohort)}
    if pan := result.pan_renal:
        chart = map_chart(pan.map, by_class(cohort), title=f"{pan.label} among the other classes")
        caption = f"{pan.together:,} of {pan.total:,} {_together(pan)}. {chart.caption}"
        charts["pan_renal"] = _marked(replace(chart, caption=caption), result.circular)
    return charts


def _together(pan: PanRenal) -> str:
    return f"{pan.label} in one DBU group, with {count(pan.others, 'sample')} of other classes"


def _mark(circular: bool) -> str:
    return " (circular)" if circular else ""


def _marked(chart: Chart, circular: bool) -> Chart:
    return replace(chart, caption=chart.caption + circularity(circular))
