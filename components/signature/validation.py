"""The paper's clustering on a signature, as figures and as sentences."""

from dataclasses import replace
from functools import partial

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.signature.validation import ClusterValidation, DbuValidation, PanRenal
from renalmap.analysis.wording import count
from renalmap.components.captions import circularity
from renalmap.components.chart import Chart
from renalmap.components.colouring import by_class
from renalmap.components.consensus.alluvial import alluvial_chart
from renalmap.components.embedding.map import map_chart
from renalmap.components.markers.clusters import clusters_chart
from renalmap.components.outputs import Figures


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


def cluster_charts(result: ClusterValidation, cohort: Cohort) -> Figures:
    name, classes = result.signature.name, by_class(cohort)
    title = f"{cohort.name} clustered on {name}"
    return {
        "map": lambda: _marked(map_chart(result.map, classes, title=f"Map on {name}"), result.circular),
        "heatmap": lambda: clusters_chart(result.clusters, classes, cohort, title, circular=result.circular),
    }


def dbu_charts(result: DbuValidation, cohort: Cohort) -> Figures:
    def among_others(pan: PanRenal) -> Chart:
        chart = map_chart(pan.map, by_class(cohort), title=f"{pan.label} among the other classes")
        caption = f"{pan.together:,} of {pan.total:,} {_together(pan)}. {chart.caption}"
        return _marked(replace(chart, caption=caption), result.circular)

    pan_renal = {"pan_renal": partial(among_others, result.pan_renal)} if result.pan_renal else {}
    return {"dbu": partial(alluvial_chart, result.dbu, cohort), **pan_renal}


def _together(pan: PanRenal) -> str:
    return f"{pan.label} in one DBU group, with {count(pan.others, 'sample')} of other classes"


def _mark(circular: bool) -> str:
    return " (circular)" if circular else ""


def _marked(chart: Chart, circular: bool) -> Chart:
    return replace(chart, caption=chart.caption + circularity(circular))
