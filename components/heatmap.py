"""Expression as a heatmap, with clustered samples under their tree and bars, and clustered genes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy.cluster import hierarchy

from renalmap.analysis.arrays import Floats
from renalmap.analysis.markers.clustering import cluster_genes, z_scores
from renalmap.components.chart import Chart
from renalmap.components.colouring import Colouring
from renalmap.components.dendrogram import BAR_PIXELS, TREE_PIXELS, bin_edges, binning_note, dendrogram_figure
from renalmap.components.legend import legend_height
from renalmap.components.theme import DIVERGING, escape

Z_LIMIT, STEPS_PER_Z = 3, 40  # z-scores travel as single bytes
MOST_NAMED_GENES, GENE_PIXELS, MARGIN_PIXELS, NARROWEST = 60, 14, 30, 400


def heatmap_chart(
    values: pd.DataFrame, tree: Floats, bars: Sequence[Colouring], title: str, caption: str
) -> Chart:
    """`values` is genes × samples, and `tree` the linkage of its columns. The caption gains the method."""
    matrix = values.to_numpy()
    genes = hierarchy.leaves_list(cluster_genes(matrix)) if len(matrix) > 1 else np.arange(len(matrix))
    scores = pd.DataFrame(z_scores(matrix), values.index, values.columns).iloc[
        genes, hierarchy.leaves_list(tree)
    ]
    named = len(scores) <= MOST_NAMED_GENES
    pixels = GENE_PIXELS * max(len(scores), 10) if named else 520

    figure = dendrogram_figure(tree, values.columns, bars, tree_pixels=TREE_PIXELS, below=pixels)
    figure.add_trace(_cells(scores))
    figure.update_layout(
        yaxis={"type": "category", "dtick": 1, "ticks": "", "showline": False, "showticklabels": named}
        | {"ticklabelstandoff": 3}
    )
    method = " Colours are each gene's z-scores. Clustering is by uncentred correlation with average linkage."
    return Chart(
        figure,
        title,
        caption + method + binning_note(scores.shape[1]),
        scores.reset_index(names="gene", allow_duplicates=True),
        pixels + TREE_PIXELS + BAR_PIXELS * len(bars) + legend_height(figure.data, NARROWEST) + MARGIN_PIXELS,
    )


def _cells(scores: pd.DataFrame) -> go.Heatmap:
    edges = bin_edges(scores.shape[1])
    pooled = np.add.reduceat(scores.to_numpy(), edges[:-1], axis=1) / np.diff(edges)
    ticks = np.arange(-Z_LIMIT, Z_LIMIT + 1, Z_LIMIT)
    return go.Heatmap(
        z=np.rint(pooled.clip(-Z_LIMIT, Z_LIMIT) * STEPS_PER_Z).astype(np.int8),
        x=edges,
        y=[escape(gene) for gene in scores.index],
        zmin=-Z_LIMIT * STEPS_PER_Z,
        zmax=Z_LIMIT * STEPS_PER_Z,
        colorscale=DIVERGING,
        colorbar={
            "title": {"text": "z-score"},
            "tickvals": ticks * STEPS_PER_Z,
            "ticktext": [str(tick).replace("-", "−") for tick in ticks],
            "y": 0,
            "yanchor": "bottom",
            "len": 0.35,
        },
        hovertemplate="%{y}<extra></extra>",
    )
