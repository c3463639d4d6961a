"""Where a result is written, and the size and labels that its figures get."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

SINGLE_COLUMN, DOUBLE_COLUMN = 85, 180

FigureFormat = Literal["html", "svg", "pdf", "png"]
Millimetres = Annotated[float, Field(ge=40, le=400)]


class PrintOptions(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    width: Millimetres = Field(
        DOUBLE_COLUMN, description="Figure width in mm: 85 for one column, 180 for two."
    )
    height: Millimetres | None = Field(
        None, description="Figure height in mm; each figure has its own default."
    )
    dpi: int = Field(300, ge=72, le=1200, description="Resolution of a PNG; journals ask for 300 or 600.")
    label_points: tuple[str, ...] = Field((), description="Samples or genes to name in the figures.")


class Output(PrintOptions):
    out: Path = Field(description="The folder to write into.")
    figures: FigureFormat | None = Field(None, description="Also write the figures.")
    tables: Literal["tsv", "xlsx"] = Field("tsv", description="xlsx writes a workbook beside each TSV file.")
