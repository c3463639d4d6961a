"""Which genes of each set a cohort measures."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Integers
from renalmap.analysis.errors import UserError
from renalmap.analysis.pathways.gene_sets import TITLES, GeneSets
from renalmap.analysis.pathways.settings import GeneSetSettings
from renalmap.analysis.wording import count, listing

POOR_COVERAGE = 0.5
MOST_NAMED = 20


@dataclass(frozen=True)
class MeasuredSets:
    names: list[str]  # in alphabetical order
    members: list[Integers]  # positions among the measured genes
    caveats: tuple[str, ...]


def measured_sets(genes: pd.Index, sets: GeneSets, settings: GeneSetSettings) -> MeasuredSets:
    """The sets whose measured genes are neither too few nor too many."""
    smallest, largest = settings.min_set_size, settings.max_set_size
    if smallest > largest:
        raise UserError(f"The smallest set size, {smallest}, is above the largest, {largest}. Swap them.")
    rows = {gene: row for row, gene in enumerate(genes.tolist())}
    measured = {name: {rows[gene] for gene in sets[name] if gene in rows} for name in sorted(sets)}
    names = [
        name for name, found in measured.items() if smallest <= len(found) <= min(largest, len(rows) - 1)
    ]
    if not names:
        raise UserError(_why_none(genes, sets, [len(found) for found in measured.values()], settings))

    coverage = len(set().union(*measured.values())) / len(set().union(*sets.values()))
    caveats = []
    if coverage < POOR_COVERAGE:
        caveats.append(
            f"The cohort measures only {coverage:.0%} of the genes in these sets, so each set is judged on a part."
        )
    if settings.gene_sets.casefold() not in TITLES and (skipped := sorted(measured.keys() - names)):
        sized = (f"{name} ({len(measured[name]):,})" for name in skipped)
        caveats.append(
            f"Not tested, for having under {smallest} or over {largest} measured genes: "
            f"{listing(sized, MOST_NAMED)}. Change the limits on set size to include them."
        )
    return MeasuredSets(names, [np.array(sorted(measured[name])) for name in names], tuple(caveats))


def _why_none(genes: pd.Index, sets: GeneSets, sizes: list[int], settings: GeneSetSettings) -> str:
    if not any(sizes):
        return (
            f"No gene of these sets is in the cohort. Its rows have names like {listing(genes[:3])}, and the "
            f"sets have {listing(next(iter(sets.values()))[:3])}. Import the cohort with its platform file, or "
            "use sets that name genes in the same way."
        )
    return (
        f"No set has between {settings.min_set_size} and {settings.max_set_size} measured genes: among the "
        f"cohort's {count(len(genes), 'gene')}, the sets have from {min(sizes):,} to {max(sizes):,}. Change "
        "the limits on set size, or use a cohort that measures the whole genome."
    )
