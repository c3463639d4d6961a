"""Settings of a comparison between two groups of samples."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from analysis.consensus.settings import DbuSettings
from analysis.settings import Correction, narrowed

REST = "rest"
PAPER_GROUPS = ("chRCC", "RO")


class ContrastSettings(DbuSettings):
    """The settings of DBU are here so that DBU1 means the same samples as on the Consensus page."""

    PAPER: ClassVar[dict[str, Any]] = {
        **DbuSettings.PAPER,
        "trend": "off",
        "repeats": "all",
        "other_classes": "all",
    }

    groups: tuple[str, ...] = Field(
        (),
        title="Groups",
        description="The two groups to compare: classes, DBU groups, saved lassos, or one of them and rest.",
    )
    covariates: tuple[str, ...] = Field(
        (), title="Covariates", description="Sample columns to allow for besides study, such as patient."
    )
    trend: Literal["auto", "on", "off"] = Field(
        "auto",
        title="Variance trend",
        description="Let the expected variance follow a gene's mean. Auto does so for counts.",
    )
    repeats: Literal["once", "all"] = Field(
        "once",
        title="Repeated specimens",
        description="Count twins, and one patient's samples of one class, once or all of them.",
    )
    other_classes: Literal["linking", "all"] = Field(
        "linking",
        title="Other classes in the model",
        description="Only those that must link studies, or all, which lend the groups their variance.",
    )
    dbu_correction: Correction | Literal["same"] = Field(
        "same",
        title="Batch correction for DBU",
        description="The correction behind DBU groups and maps, if it is not the test's.",
    )

    @property
    def dbu(self) -> DbuSettings:
        correction = self.correction if self.dbu_correction == "same" else self.dbu_correction
        return narrowed(self, DbuSettings).model_copy(update={"correction": correction})


class GeneSettings(ContrastSettings):
    marker: str = Field("", title="Gene", description="The gene to plot; by default the strongest marker.")


class HeatmapSettings(ContrastSettings):
    heatmap_genes: int = Field(
        40,
        ge=4,
        le=200,
        title="Heatmap genes",
        description="How many of the strongest markers to cluster on. A gene set is used whole.",
    )


class MarkersSettings(GeneSettings, HeatmapSettings):
    pass
