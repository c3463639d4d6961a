"""Turn the names of two groups into samples."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from renalmap.analysis.arrays import Mask
from renalmap.analysis.clinical.groups import column_called, lasso_variables, sample_groups
from renalmap.analysis.clinical.settings import CLASS
from renalmap.analysis.clinical.variables import Variable
from renalmap.analysis.cohort.labels import canonical_label
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.consensus.naming import DBU_GROUP
from renalmap.analysis.errors import UserError
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.markers.settings import PAPER_GROUPS, REST, ContrastSettings
from renalmap.analysis.selection.subset import match_names
from renalmap.analysis.wording import count, listing, not_among

SMALLEST_GROUP = 3


@dataclass(frozen=True)
class Group:
    name: str
    # A value is one of a sheet's column, and a group is of high or low expression.
    kind: Literal["class", "lasso", "DBU group", "value", "group", "rest"]
    members: Mask  # over the cohort's samples

    @property
    def from_expression(self) -> bool:
        return self.kind in ("lasso", "DBU group", "group")


def rest_name(groups: Iterable[str]) -> str:
    return not_among(groups, REST, "all the rest")


def defining_variable(inputs: Inputs, settings: ContrastSettings) -> Variable | None:
    """None where the groups are classes."""
    grouping = settings.grouping
    return None if column_called(inputs.cohort, grouping.by) == CLASS else sample_groups(inputs, grouping)


def default_groups(cohort: Cohort, chosen: Mask, by: Variable | None) -> Sequence[tuple[str, ...]]:
    """Pairs of classes, likeliest first: the paper's, then those compared on the most samples of a study.

    Of a variable, the highest level against the lowest, or the two largest categories.
    """
    if by and by.name in lasso_variables(cohort):
        return [(lasso_variables(cohort)[by.name],)]
    if by:
        if len(by.levels) < 2:
            raise UserError(
                f"The samples within the filter do not differ in {by.name}. Widen it or group by another."
            )
        members = by.values.value_counts()
        if by.kind == "ordered":
            usable = [level for level in by.levels if members[level] >= SMALLEST_GROUP]
            low, *_, high = usable if len(usable) > 1 else by.levels
            return [(high, low)]
        return sorted(combinations(by.levels, 2), key=lambda pair: -members[list(pair)].min())
    sizes = Counter(cohort.labels[chosen])
    cells = Counter(zip(cohort.labels[chosen], cohort.sample_studies[chosen], strict=True))
    classes = [name for name in cohort.classes if sizes[name]]
    if len(classes) < 2:
        raise UserError(
            f"A comparison needs two classes, and these samples have {len(classes) or 'none'}. Widen the "
            "filter, label the samples on the Data page, or compare DBU groups or a saved lasso."
        )

    def merit(pair: tuple[str, str]) -> tuple[bool, bool, int]:
        side_by_side = sum(min(cells[name, study] for name in pair) for study in cohort.studies)
        return min(sizes[name] for name in pair) >= SMALLEST_GROUP, pair == PAPER_GROUPS, side_by_side

    return sorted(combinations(classes, 2), key=merit, reverse=True)


def find_groups(
    inputs: Inputs, settings: ContrastSettings, chosen: Mask
) -> tuple[Group, Group, tuple[str, ...]]:
    """Two groups with no sample in common, and what has to be said about them."""
    cohort = inputs.cohort
    known, everyone = dict[str, Group](), chosen
    for name, members in inputs.dbu_groups.items():
        known[name] = Group(name, "DBU group", cohort.samples.index.isin(members))
    for name, members in cohort.lassos.items():
        known[name] = Group(name, "lasso", chosen & cohort.samples.index.isin(members))
    for name in cohort.classes:
        known[name] = Group(name, "class", chosen & (cohort.labels == name))

    asked, by = settings.groups, defining_variable(inputs, settings)
    if by and by.source != "map":
        kind: Literal["group", "value"] = "group" if by.from_expression else "value"
        known = {name: Group(name, kind, (by.values == name).to_numpy(bool)) for name in by.levels}
        everyone = by.values.notna().to_numpy()
        asked = tuple(_spelt_out(name, by.levels) for name in asked)
    rest = rest_name(known)
    known[rest] = Group(rest, "rest", everyone)

    names = match_names(asked, list(known), "group", canonical_label)
    names += [rest] * (len(names) == 1)
    if len(names) != 2 or names[0] == names[1]:
        raise UserError(f"Choose two different groups to compare, or one group and {rest}.")
    a, b = (known[name] for name in names)
    return _without(a, b, cohort), _without(b, a, cohort), (*(by.notes if by else ()), *_caveats(a, b))


def _spelt_out(name: str, levels: tuple[str, ...]) -> str:
    """The one level that starts or ends so, as m does for MALE and IV for Stage IV; else the name itself."""
    typed = name.strip().casefold().removesuffix(".0")
    for fits in (str.__eq__, lambda level, word: level.split()[-1] == word, str.startswith):
        if len(found := [level for level in levels if fits(level.casefold(), typed)]) == 1 and typed != REST:
            return found[0]
    return name


def names_dbu_group(names: Iterable[str], cohort: Cohort) -> bool:
    return any(DBU_GROUP.search(name) and name not in cohort.classes for name in names)


def _without(group: Group, other: Group, cohort: Cohort) -> Group:
    """A shared sample goes to the group that was picked out more deliberately, or else to neither."""
    members = group.members
    if group.kind == "rest" and other.kind == "class":
        members = members & (cohort.labels != "")  # an unlabelled sample may be of that very class
    if other.kind != "rest" and (other.from_expression or not group.from_expression):
        members = members & ~other.members
    return Group(group.name, group.kind, members)


def _caveats(a: Group, b: Group) -> tuple[str, ...]:
    made = [group for group in (a, b) if group.from_expression]
    caveats = []
    if made:
        caveats.append(
            f"Circular: {listing(f'the {group.kind} {group.name}' for group in made)} came from these expression "
            "values, so the groups differ by construction. The p-values and accuracies are no test of that."
        )
    if "rest" not in (a.kind, b.kind) and (shared := int(np.sum(a.members & b.members))):
        fate = f"counted in {made[0].name} only" if len(made) == 1 else "counted in neither"
        caveats.append(f"{a.name} and {b.name} share {count(shared, 'sample')}, {fate}.")
    return tuple(caveats)
