"""PCA and MDS of a cohort, before and after batch correction."""

from functools import partial

import pandas as pd
import plotly.graph_objects as go

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.cohort.projection import Projection
from renalmap.analysis.cohort.quality import QualityResult
from renalmap.analysis.wording import count
from renalmap.components.captions import corrected_for_map
from renalmap.components.chart import Chart
from renalmap.components.colouring import Colouring, by_class, by_study
from renalmap.components.outputs import Figures
from renalmap.components.scatter import plane_layout, sample_traces

_METHODS = {
    "PCA": ("Principal components", "PC"),
    "MDS": ("Classical multidimensional scaling (correlation distance)", "MDS "),
}


def projection_charts(result: QualityResult, cohort: Cohort, method: str) -> Figures:
    """Before and after, by study and by class. One study needs no correction, so it gets both methods."""
    if len(cohort.studies) < 2:
        return {
            name.lower(): partial(_chart, result, name, projection, by_class(cohort), name, "")
            for name, projection in result.before.items()
        }
    stages = [
        ("before", result.before, " before batch correction"),
        ("after", result.after, corrected_for_map(result.settings)),
    ]
    return {
        f"{method.lower()}-{stage}-by-{colouring.name}": partial(
            _chart,
            result,
            method,
            projections[method],
            colouring,
            f"{stage.capitalize()} correction, by {colouring.name}",
            when,
        )
        for stage, projections, when in stages
        if projections
        for colouring in (by_study(cohort), by_class(cohort))
    }


def _chart(
    result: QualityResult, method: str, projection: Projection, colouring: Colouring, title: str, when: str
) -> Chart:
    description, axis = _METHODS[method]
    points = result.samples.join(pd.DataFrame(projection.points, result.samples.index, ["x", "y"]))
    titles = (f"{axis}{number} ({share:.0%})" for number, share in enumerate(projection.shares, 1))
    return Chart(
        go.Figure(sample_traces(points, colouring), plane_layout(*titles)),
        title,
        f"{description} of {count(len(points), 'sample')} on {count(projection.gene_count, 'gene')}{when}, "
        f"coloured by {colouring.name}.",
        points.reset_index(),
        height=290,
    )
