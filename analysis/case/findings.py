"""What is measured on one sample before anything is decided."""

from dataclasses import dataclass

from renalmap.analysis.arrays import Floats
from renalmap.analysis.case.mixture import Blend
from renalmap.analysis.case.tissues import Origin

FEWEST_GENES = 20
PANEL_GENES = 200


@dataclass(frozen=True, eq=False)
class Findings:
    file_genes: int
    shared_genes: int
    centred: bool  # many of its values lie on each side of zero
    origin: Origin | None  # None when its rows are not known genes
    blend: Blend
    probabilities: Floats
    remoteness: float  # from the nearest reference sample: at most 1 for nine in ten of the reference's own

    @property
    def kidney_share(self) -> float:
        return self.origin.kidney_share if self.origin else 0.0

    @property
    def broad_origin(self) -> Origin | None:
        return self.origin if self.origin and self.origin.is_broad else None
