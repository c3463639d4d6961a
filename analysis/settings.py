"""What all settings share. Settings modules import nothing heavy, so the command line starts at once."""

from typing import Any, ClassVar, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, model_validator

LARGE_COHORT = 500  # samples; above this an ensemble of maps runs only when asked for

Model = TypeVar("Model", bound=BaseModel)
Correction = Literal["auto", "labels", "blind", "none"]


class Settings(BaseModel):
    """Each field's title, description and range drive its control, its option and its place in the URL."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    PAPER: ClassVar[dict[str, Any]] = {}

    preset: Literal["default", "paper"] = Field(
        "default", title="Paper's settings", description="Start from the values that the paper used."
    )
    seed: int = Field(0, ge=0, lt=2**31, title="Seed", description="The same seed gives the same result.")

    @model_validator(mode="before")
    @classmethod
    def _fill_from_preset(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("preset") == "paper":
            return {**cls.PAPER, **given}
        return given


class Selection(Settings):
    """The part of a cohort that an analysis looks at."""

    PAPER: ClassVar[dict[str, Any]] = {"correction": "labels"}

    classes: tuple[str, ...] = Field((), title="Classes", description="Use only these classes.")
    studies: tuple[str, ...] = Field((), title="Studies", description="Use only these studies.")
    genes: str = Field(
        "all", title="Gene set", description="Use only these genes: cogs, a saved signature, or a file."
    )
    correction: Correction = Field(
        "auto",
        title="Batch correction",
        description="Auto lets no label move a sample. Labels and blind are ComBat, with and without them.",
    )
    reference_study: str = Field(
        "", title="Reference study", description="Correct the other studies towards this one."
    )


def narrowed(settings: BaseModel, model: type[Model]) -> Model:
    """The part of some settings that another model knows, so that equal work has an equal cache key."""
    return model.model_validate(settings.model_dump(include=set(model.model_fields), by_alias=True))
