from dataclasses import replace

import numpy as np
import pandas as pd
from plotly.io.json import to_json_plotly

from renalmap.analysis.inputs import Inputs
from renalmap.analysis.markers.clustering import cluster_samples
from renalmap.analysis.markers.settings import ContrastSettings, GeneSettings, HeatmapSettings
from renalmap.analysis.markers.table import run_gene, run_heatmap, run_markers
from renalmap.analysis.work import Work
from renalmap.components.colouring import by_class
from renalmap.components.heatmap import heatmap_chart
from renalmap.components.markers.contrast import marker_heatmap, volcano_chart
from renalmap.components.markers.gene import dot_chart
from tests.markers.cohorts import relabelled, simulate


def heatmap_of(cohort):
    values = pd.DataFrame(cohort.values, cohort.genes, cohort.samples.index)
    return heatmap_chart(values, cluster_samples(cohort.values), [by_class(cohort)], "Title", "Caption.")


def test_each_heatmap_column_stands_under_its_own_samples_bar():
    chart = heatmap_of(simulate({("A", "x"): 6, ("B", "x"): 5}, genes=8, markers=8))
    _, a, b, *_, cells = chart.figure.data
    marker_of_a = cells.z[cells.y.index("g000")]
    assert (marker_of_a[a.x.astype(int)] > 0).all()
    assert (marker_of_a[b.x.astype(int)] < 0).all()
    assert list(chart.data.columns[1:][a.x.astype(int)]) == list(a.ids)


def test_a_heatmap_of_many_samples_is_pooled_and_small_but_exports_them_all():
    chart = heatmap_of(simulate({("A", "x"): 900, ("B", "x"): 600}, genes=50, markers=20))
    assert chart.figure.data[-1].z.shape == (50, 500)
    assert [len(bar.x) for bar in chart.figure.data[1:3]] == [300, 200]
    assert len(to_json_plotly(chart.as_plotly())) < 200_000
    assert chart.data.shape == (50, 1501)
    assert "pools about 3" in chart.caption


def test_the_volcano_thins_its_crowd_and_keeps_its_outliers():
    cohort = simulate({("A", "x"): 8, ("B", "x"): 8}, genes=20_000, markers=2)
    chart = volcano_chart(run_markers(Inputs(cohort), ContrastSettings(), Work()), cohort)
    assert sum(len(trace.x) for trace in chart.figure.data) < 2000
    assert {label.text for label in chart.figure.layout.annotations} >= {"g000", "g001"}
    assert len(chart.data) == 20_000


def test_names_that_look_like_tags_stay_text():
    cohort = simulate({("A", "x"): 5, ("B", "x"): 5}, genes=10, markers=4)
    cohort = relabelled(cohort, np.where(cohort.labels == "A", "<i>A</i>", "B"))
    inputs = Inputs(replace(cohort, genes="<i>" + cohort.genes))
    for chart in (
        volcano_chart(run_markers(inputs, ContrastSettings(), Work()), cohort),
        dot_chart(run_gene(inputs, GeneSettings(), Work()), cohort),
        marker_heatmap(run_heatmap(inputs, HeatmapSettings(), Work()), cohort),
    ):
        figure = chart.figure.update_traces(customdata=None, legendgroup=None)  # never drawn
        assert "<i>" not in repr(figure.to_dict())
        assert "&lt;i&gt;" in repr(figure.to_dict())
