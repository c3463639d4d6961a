"""All that a user can set for each analysis: its steps' settings, and what only changes the drawing."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from renalmap.analysis.clinical.settings import CLASS, SurvivalSettings, VariableSettings
from renalmap.analysis.consensus.settings import DbuSettings, NestedDbu
from renalmap.analysis.embedding.settings import GridSettings, GridSheet, UmapSettings
from renalmap.analysis.markers.settings import PAPER_GROUPS, ContrastSettings, GeneSettings, HeatmapSettings
from renalmap.analysis.panel.settings import PanelOptions
from renalmap.analysis.pathways.settings import GeneListSettings, SideBySideSettings
from renalmap.analysis.portrait.settings import MOST_MARKERS, PortraitPathwaySettings
from renalmap.analysis.review.settings import SampleOptions
from renalmap.analysis.scores.settings import ScoreSettings
from renalmap.analysis.settings import LARGE_COHORT, External, Selection, Settings, Tracks
from renalmap.analysis.signature.settings import SignatureOptions
from renalmap.analysis.subtypes.settings import SubtypesSettings, SubtypesView

ScoredSets = Annotated[
    str,
    Field(title="Gene sets", description="A GMT file with the set to score, if that is not a stored one."),
]


class CheckOptions(Settings):
    selection: Selection
    projection: Literal["PCA", "MDS"] = Field(
        "PCA", title="Projection", description="PCA keeps variance; MDS keeps correlation between samples."
    )


class UmapOptions(Settings):
    umap: UmapSettings
    colour_by: str = Field(
        "class",
        title="Colour",
        description="class, study, dbu, dbu-vote, dbu-status, a column, a saved lasso, or a gene set for its score.",
    )
    colour_gene: str = Field("", title="or gene", description="Colour by this gene's expression instead.")
    gene_sets: ScoredSets = ""
    consensus: DbuSettings


class GridOptions(Settings):
    grid: GridSettings
    sheet: GridSheet


class DbuOptions(Settings):
    consensus: DbuSettings
    tracks: Tracks = ()


class PortraitOptions(Settings):
    portrait: PortraitPathwaySettings
    top_markers: int = Field(
        6, ge=1, le=MOST_MARKERS, title="Genes", description="How many markers of each direction to plot."
    )
    dbu: NestedDbu


class ClinicalOptions(Settings):
    survival: SurvivalSettings
    one: VariableSettings
    gene_sets: ScoredSets = ""
    dbu: NestedDbu


class ScoresOptions(Settings):
    scores: ScoreSettings
    tracks: Tracks = ()


class MarkersOptions(Settings):
    gene: GeneSettings
    heatmap: HeatmapSettings
    tracks: Tracks = ()
    dbu: NestedDbu


class PathwaysOptions(Settings):
    both: SideBySideSettings
    listed: GeneListSettings
    pathway: str = Field(
        "", title="Pathway", description="The pathway whose running score is drawn; part of its name will do."
    )
    min_overlap: float = Field(
        0.3,
        ge=0.05,
        le=1,
        title="Shared genes",
        description="Link two pathways that share this much of the smaller leading edge.",
    )
    dbu: NestedDbu


class SubtypesOptions(Settings):
    tree: SubtypesSettings
    view: SubtypesView


class ReportOptions(Settings):
    """Those of every analysis, so that the report shows what each page shows."""

    contrast: ContrastSettings
    check: CheckOptions
    map: UmapOptions
    grid: GridOptions
    dbu: NestedDbu
    portrait: PortraitOptions
    markers: MarkersOptions
    signature: SignatureOptions
    panel: PanelOptions
    clinical: ClinicalOptions
    scores: ScoresOptions
    pathways: PathwaysOptions
    subtypes: SubtypesOptions
    external: External = ()
    paper: Literal["cogs", "subtypes"] | None = Field(
        None,
        title="Paper",
        description="Run one paper's analyses with its settings, and set its numbers beside ours.",
    )
    kegg: bool = Field(
        False, title="KEGG", description="Test KEGG against normal kidney, downloading it if need be."
    )
    ensembles: bool = Field(
        False,
        title="Grid and DBU on large cohorts",
        description=f"Run them even above {LARGE_COHORT} samples, where they can take minutes.",
    )

    @model_validator(mode="before")
    @classmethod
    def _follow_the_paper(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        given = {"gene_sets": "reactome"} | given  # the analyses' own defaults differ
        if not given.get("paper"):
            return given
        given |= {"by": CLASS}
        if given.get("preset", "paper") != "paper":
            raise ValueError(
                "A paper's report starts from its settings. Leave out the preset, and change single ones."
            )
        if given["paper"] == "subtypes":
            return {**given, "preset": "paper"}
        pair, collection = tuple(given.get("groups") or PAPER_GROUPS), given["gene_sets"]
        if pair != PAPER_GROUPS or collection.casefold() != "reactome":
            raise ValueError(
                "The 2022 paper compares chRCC with RO on Reactome. Choose no other groups or gene sets."
            )
        return {**given, "preset": "paper", "groups": pair}


# Each has a module of that name in `analyses`, with its `outputs`.
OPTIONS: dict[str, type[Settings]] = {
    "check": CheckOptions,
    "umap": UmapOptions,
    "grid": GridOptions,
    "dbu": DbuOptions,
    "sample": SampleOptions,
    "portrait": PortraitOptions,
    "markers": MarkersOptions,
    "signature": SignatureOptions,
    "pathways": PathwaysOptions,
    "clinical": ClinicalOptions,
    "scores": ScoresOptions,
    "subtypes": SubtypesOptions,
    "report": ReportOptions,
}
