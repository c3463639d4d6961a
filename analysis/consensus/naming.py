"""The names that users give groups. A name is a saved lasso, so it stays with its samples under any settings."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.errors import UserError

AMBIGUOUS = "ambiguous"
DBU_GROUP = re.compile(r"DBU\d+", re.IGNORECASE)
LEAST_OVERLAP = 0.75  # Jaccard's index; Hennig (2007) counts a cluster as found again above it

Members = Mapping[str, Sequence[str]]  # each group's samples


def with_lasso(cohort: Cohort, name: str, samples: Sequence[str]) -> Cohort:
    if not name:
        raise UserError("Type a name for these samples first.")
    taken = [*cohort.classes, *cohort.lassos, AMBIGUOUS]
    if name.casefold() in map(str.casefold, taken) or DBU_GROUP.fullmatch(name):
        raise UserError(f"'{name}' already names a group in {cohort.name}. Choose another name.")
    members = tuple(cohort.samples.index.intersection(list(samples)))
    if not members:
        raise UserError(f"None of the selected samples belongs to {cohort.name}.")
    return replace(cohort, lassos=cohort.lassos | {name: members})


def given_names(groups: Members, cohort: Cohort) -> dict[str, str]:
    """For each group, the lasso that holds nearly the same samples, or else the group's own name."""
    grouped = {sample for members in groups.values() for sample in members}
    lassos = {
        name: grouped.intersection(members)
        for name, members in cohort.lassos.items()
        if name != AMBIGUOUS and not DBU_GROUP.fullmatch(name)
    }
    names = {}
    for group, members in groups.items():
        overlaps = {name: len(held & {*members}) / len(held | {*members}) for name, held in lassos.items()}
        best = max(overlaps, key=overlaps.__getitem__, default=group)
        names[group] = best if overlaps.get(best, 0) >= LEAST_OVERLAP else group
    return names
