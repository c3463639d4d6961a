"""The map."""

import plotly.graph_objects as go

from renalmap.analysis.embedding.map import MapResult
from renalmap.components.captions import umap_method
from renalmap.components.chart import Chart
from renalmap.components.colouring import Colouring
from renalmap.components.scatter import plane_layout, sample_traces


def map_caption(result: MapResult) -> str:
    settings = result.settings
    if settings.gene_count == result.gene_total:
        settings = settings.changed(gene_count="all")
    return f"UMAP of {len(result.samples):,} samples on {umap_method(settings)}"


def map_chart(result: MapResult, colouring: Colouring, *, title: str = "Map") -> Chart:
    points = result.samples
    data = points if colouring.name in ("class", "study") else points.assign(colour=colouring.values)
    return Chart(
        go.Figure(sample_traces(points, colouring), plane_layout()),
        title,
        f"{map_caption(result)}, coloured by {colouring.name}.",
        data.reset_index(),
    )
