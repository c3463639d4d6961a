"""Settings of a reference. They are frozen into it, so that classifying a sample has none."""

from typing import Literal

from pydantic import Field

from analysis.settings import Selection


class ReferenceSettings(Selection):
    correction: Literal["auto", "labels", "blind", "none"] = Field(
        "auto", title="Batch correction", description="Of the reference's map alone. No call depends on it."
    )
    repeats: Literal["once", "all"] = Field(
        "once",
        title="Repeated specimens",
        description="Count twins, and one patient's samples of one class, once or all of them.",
    )
    call_probability: float = Field(
        0.7, gt=0.5, le=0.99, title="Probability for a call", description="Below this, a sample gets no call."
    )
    high_probability: float = Field(
        0.9,
        ge=0.8,
        le=0.999,
        title="Probability for high confidence",
        description="Below this, a call has low confidence.",
    )
