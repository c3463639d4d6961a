"""Settings of the subtype classifier. The defaults are the 2011 paper's, but for repeats and which studies filter."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from analysis.settings import Selection

PAPER_SIZES = (50, 24, 10)
Predictor = Literal["centroid", "bccp"]
PREDICTOR_NAMES: dict[Predictor, str] = {
    "centroid": "Nearest centroid",
    "bccp": "Bayesian compound covariate",
}


class SubtypesSettings(Selection):
    PAPER: ClassVar[dict[str, Any]] = {
        **Selection.PAPER,
        "correction": "none",
        "filter_studies": "all",
        "repeats": "all",
    }

    correction: Literal["auto", "labels", "blind", "none"] = Field(
        "auto",
        title="Batch correction",
        description="ComBat's shift of each study, refitted in every fold. Auto, like the paper, uses none.",
    )
    external: tuple[str, ...] = Field(
        (), alias="validate", title="External cohorts", description="Also test the tree on these cohorts."
    )
    node_genes: int = Field(
        50,
        ge=2,
        le=200,
        multiple_of=2,
        title="Genes per node",
        description="The size of the signatures shown. 50, 24 and 10 are always validated too.",
    )
    folds: int = Field(
        10, ge=2, le=50, title="Folds", description="Each fold is held out once, and every step refitted."
    )
    repeats: Literal["once", "all"] = Field(
        "once",
        title="Repeated specimens",
        description="Count twins, and one patient's samples of one class, once or all of them.",
    )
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
