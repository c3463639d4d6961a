"""Settings of the signature's funnel, whose defaults are the 2022 paper's, and of its validation."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from renalmap.analysis.consensus.settings import DbuSettings, NestedDbu
from renalmap.analysis.markers.settings import ContrastSettings
from renalmap.analysis.settings import External, Folds, Selection, Settings, Tracks

LARGEST_SIGNATURE = 200


class SignatureSettings(Settings):
    PAPER: ClassVar[dict[str, Any]] = {
        "max_p_adj": 0.05,
        "min_fold_change": 2,
        "min_auc": 0.9,
        "min_sensitivity": 0.91,
        "min_accuracy": 0.92,
        "size": 30,
    }

    contrast: ContrastSettings
    max_p_adj: float = Field(
        0.05, ge=0, le=1, title="Adjusted p", description="The most that a gene may have."
    )
    min_fold_change: float = Field(2, ge=1, le=16, title="Fold change", description="The least, up or down.")
    min_auc: float = Field(0.9, ge=0.5, le=1, title="AUC", description="The least area under the ROC curve.")
    min_sensitivity: float = Field(
        0.91,
        ge=0,
        le=1,
        title="Sensitivity and specificity",
        description="The least share right in each group.",
    )
    min_accuracy: float = Field(
        0.92,
        ge=0,
        le=1,
        title="Accuracy and AUC",
        description="A gene needs this much of both.",
    )
    size: int = Field(
        30,
        ge=1,
        le=LARGEST_SIGNATURE,
        title="Signature size",
        description="The best separated, up and down in turn.",
    )
    pin: tuple[str, ...] = Field((), title="Pinned genes", description="Always include these genes.")
    drop: tuple[str, ...] = Field((), title="Dropped genes", description="Never include these genes.")
    folds: Folds = 10


class ValidationSettings(Settings):
    funnel: SignatureSettings
    external: External = ()
    validation_genes: Literal["auto", "funnel", "gene-set"] = Field(
        "auto",
        title="Genes to validate",
        description="The funnel's, or the whole gene set. Auto takes a set that fits the signature size.",
    )


class SizeSettings(Settings):
    funnel: SignatureSettings
    dbu: DbuSettings


class BatchSettings(Settings):
    """How the studies of a validation cohort are corrected."""

    selection: Selection
    external: External = ()


class SignatureOptions(Settings):
    validation: ValidationSettings
    tracks: Tracks = ()
    dbu: NestedDbu
