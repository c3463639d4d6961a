"""Settings of a reference. They are frozen into it, so that classifying a sample has none."""

from pydantic import Field

from renalmap.analysis.settings import Duplicates, Selection, Settings


class ReferenceSettings(Settings):
    selection: Selection  # its correction is of the map alone; no call depends on it
    repeats: Duplicates = "once"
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
