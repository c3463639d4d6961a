"""Settings of the subtype tree. The defaults are the 2011 paper's, but for duplicates and which studies filter."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from renalmap.analysis.settings import Duplicates, External, Folds, Selection, Settings

PAPER_SIZES = (50, 24, 10)
Predictor = Literal["centroid", "bccp"]
PREDICTOR_NAMES: dict[Predictor, str] = {
    "centroid": "Nearest centroid",
    "bccp": "Bayesian compound covariate",
}


class SubtypesSettings(Settings):
    PAPER: ClassVar[dict[str, Any]] = {
        "correction": "none",
        "filter_studies": "all",
        "repeats": "all",
        "node_genes": 50,
        "folds": 10,
        "filter_fold": 1.5,
        "filter_share": 0.2,
        "min_integrative": 0.5,
        "max_pfp": 0.001,
        "min_posterior": 0.8,
    }

    selection: Selection
    external: External = ()
    node_genes: int = Field(
        50,
        ge=2,
        le=200,
        multiple_of=2,
        title="Genes per node",
        description="The size of the signatures shown. 50, 24 and 10 are always validated too.",
    )
    folds: Folds = 10
    repeats: Duplicates = "once"
    filter_fold: float = Field(
        1.5,
        ge=1,
        le=8,
        title="Fold from the median",
        description="A value varies if it lies this far from the gene's median in its study.",
    )
    filter_share: float = Field(
        0.2,
        ge=0,
        le=1,
        title="Share of values that vary",
        description="Drop a gene if fewer of a study's values than this vary.",
    )
    filter_studies: Literal["relevant", "all"] = Field(
        "relevant",
        title="Studies that filter",
        description="Those that hold both sides of a node, or all of them at every node.",
    )
    min_integrative: float = Field(
        0.5,
        ge=-1,
        le=1,
        title="Integrative correlation",
        description="Drop a gene whose ties to other genes agree less than this between studies.",
    )
    max_pfp: float = Field(
        0.001,
        ge=0,
        le=1,
        title="Rank-product p and pfp",
        description="Keep a gene if its p and its share of false predictions are both below this.",
    )
    min_posterior: float = Field(
        0.8,
        ge=0.5,
        le=1,
        title="Posterior for a call",
        description="The Bayesian predictor leaves a sample unclassified below this.",
    )
    max_training: int = Field(
        1000,
        ge=100,
        le=20_000,
        title="Most training samples",
        description="Larger cohorts train on an even draw from each study and class. All are tested.",
    )

    @property
    def sizes(self) -> list[int]:
        return sorted({*PAPER_SIZES, self.node_genes}, reverse=True)


class SubtypesView(Settings):
    """With no node or study named, the page shows the first and the command writes them all."""

    predictor: Predictor = Field(
        "centroid", title="Predictor", description="The one that the figures show. Both are always validated."
    )
    node: int = Field(0, ge=0, title="Node", description="Draw and save only this node; the root is 1.")
    dendrogram_study: str = Field("", title="Study", description="Draw only this study's dendrogram.")
