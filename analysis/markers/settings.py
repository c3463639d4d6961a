"""Settings of a comparison between two groups of samples."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from renalmap.analysis.settings import Duplicates, Selection, Settings

REST = "rest"
PAPER_GROUPS = ("chRCC", "RO")


class ContrastSettings(Settings):
    PAPER: ClassVar[dict[str, Any]] = {"trend": "off", "repeats": "all", "other_classes": "all"}

    selection: Selection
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
    repeats: Duplicates = "once"
    other_classes: Literal["linking", "all"] = Field(
        "linking",
        title="Other classes in the model",
        description="Only those that must link studies, or all, which lend the groups their variance.",
    )


class GeneSettings(Settings):
    contrast: ContrastSettings
    marker: str = Field("", title="Gene", description="The gene to plot; by default the strongest marker.")


class HeatmapSettings(Settings):
    contrast: ContrastSettings
    heatmap_genes: int = Field(
        40,
        ge=4,
        le=200,
        title="Heatmap genes",
        description="How many of the strongest markers to cluster on. A gene set is used whole.",
    )
