"""Settings of density-based UMAP (DBU)."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field

from renalmap.analysis.embedding.settings import UmapSettings
from renalmap.analysis.settings import Correction, Settings

MOST_GROUPS = 12


class DbuSettings(Settings):
    PAPER: ClassVar[dict[str, Any]] = {
        "iterations": 1000,
        "eps": 2.0,
        "min_points": 5,
        "vote_threshold": 0.7,
        "group_count": "auto",
    }

    umap: UmapSettings
    iterations: int = Field(
        1000, ge=1, le=10_000, title="Iterations", description="How many gene draws are mapped and clustered."
    )
    eps: Annotated[float, Field(ge=0.1, le=3)] | Literal["auto"] = Field(
        "auto",
        title="Cluster radius (eps)",
        description="Samples this close on a map join one cluster. Auto chooses it without labels.",
    )
    min_points: int = Field(
        5, ge=2, le=50, title="Minimum points", description="Samples within the radius that start a cluster."
    )
    vote_threshold: float = Field(
        0.7,
        ge=0.5,
        le=1,
        title="Vote threshold",
        description="A sample with a smaller share of the votes is ambiguous.",
    )
    group_count: Annotated[int, Field(ge=2, le=MOST_GROUPS)] | Literal["auto"] = Field(
        "auto",
        title="Number of groups",
        description="A coarser or finer cut of the same iterations.",
    )

    @property
    def uncut(self) -> Self:
        """What the iterations depend on."""
        return self.changed(group_count="auto")


class NestedDbu(Settings):
    """DBU within another analysis, where DBU1 must mean the same samples as on the Consensus page."""

    asked: DbuSettings
    dbu_correction: Correction | Literal["same"] = Field(
        "same",
        title="Batch correction for DBU",
        description="The correction behind DBU groups and maps, if it is not the test's.",
    )

    @property
    def settings(self) -> DbuSettings:
        return (
            self.asked
            if self.dbu_correction == "same"
            else self.asked.changed(correction=self.dbu_correction)
        )
