"""Which reference suits a file. Only its gene names count, so that nobody shops for a confident answer."""

from collections.abc import Sequence

import pandas as pd

from renalmap.analysis.case.reference import Reference
from renalmap.analysis.case.samples import is_simulated


def suitable_references(references: Sequence[Reference], genes: pd.Index) -> list[Reference]:
    """Those whose genes match the file's about as well as any, the one that knows most first."""
    simulated = is_simulated(genes)
    usable = [reference for reference in references if reference.simulated == simulated]
    usable = [reference for reference in usable if reference.kidney] or usable
    overlaps = [_overlap(reference.genes, genes) for reference in usable]
    fitting = [
        reference for reference, overlap in zip(usable, overlaps, strict=True) if overlap >= max(overlaps) / 2
    ]
    return sorted(fitting, key=lambda reference: (-len(reference.classes), -len(reference.samples)))


def _overlap(first: pd.Index, second: pd.Index) -> float:
    shared = (first.get_indexer(second) >= 0).sum()
    return shared / (len(first) + len(second) - shared)
