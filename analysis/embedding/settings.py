"""Settings of the map and of the grid."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from renalmap.analysis.settings import Selection, Settings

Metric = Literal["cosine", "manhattan", "euclidean"]
Engine = Annotated[
    Literal["auto", "numba", "umap-learn"],
    Field(
        title="Engine",
        description="RenalMap's fast kernel, or umap-learn for a figure that cites it.",
    ),
]


class UmapSettings(Settings):
    PAPER: ClassVar[dict[str, Any]] = {
        "n_neighbors": 20,
        "min_dist": 0.01,
        "metric": "manhattan",
        "gene_count": 1000,
        "gene_choice": "random",
    }

    selection: Selection
    n_neighbors: Annotated[int, Field(ge=2, le=100)] | Literal["auto"] = Field(
        "auto", title="Neighbours", description="Few show detail; many, the shape."
    )
    min_dist: float = Field(
        0.01, ge=0, le=0.99, title="Minimum distance", description="How tightly similar samples may pack."
    )
    metric: Metric = Field("manhattan", title="Metric", description="How two samples are compared.")
    gene_count: Annotated[int, Field(ge=2, le=100_000)] | Literal["all"] = Field(
        1000, title="Genes", description="How many genes each layout uses."
    )
    gene_choice: Literal["random", "variable"] = Field(
        "random", title="Gene choice", description="A random draw, as in the paper, or the most variable."
    )
    engine: Engine = "auto"


class GridSettings(Settings):
    selection: Selection
    engine: Engine = "auto"


class GridSheet(Settings):
    """Which cells are drawn, and by which score."""

    grid_genes: int = Field(
        1000, ge=25, title="Genes", description="The gene count that the grid's figure shows."
    )
    grid_metric: Metric = Field(
        "manhattan", title="Metric", description="The metric that the grid's figure shows."
    )
    grid_score: Literal["separation", "silhouette", "trustworthiness"] = Field(
        "separation", title="Score", description="The score that the grid's figure shows."
    )
