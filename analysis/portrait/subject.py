"""Whom a portrait is of, and whom they are compared with."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from renalmap.analysis.cohort.labels import UNLABELLED
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.consensus.naming import AMBIGUOUS, given_names
from renalmap.analysis.errors import UserError
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.markers.groups import SMALLEST_GROUP
from renalmap.analysis.portrait.settings import PortraitSettings
from renalmap.analysis.selection.subset import chosen_samples, match_names
from renalmap.analysis.settings import Selection
from renalmap.analysis.wording import not_among

FEWEST_PEERS = 1 / 3  # of the group's size; a class's few strays are nothing to compare its main group with

THE_REST = "the rest"

Samples = tuple[str, ...]


@dataclass(frozen=True)
class Subject:
    group: str  # as the option names it
    name: str  # that it was given, or else `group`
    parts: dict[str, Samples]  # every selected sample: the group first, then the other DBU groups or classes
    # Two sets of samples, by the second's name: within the group's main class, if that is worth it; then all.
    comparisons: dict[str, tuple[Samples, Samples]]

    @property
    def members(self) -> Samples:
        return self.parts[self.group]


def needs_dbu(cohort: Cohort, group: str) -> bool:
    return group.strip().casefold() not in map(str.casefold, cohort.lassos)


def main_class(cohort: Cohort, samples: Sequence[str]) -> str:
    [(label, held)] = Counter(cohort.samples["label"][list(samples)]).most_common(1)
    return label if 2 * held > len(samples) else ""


def dbu_parts(inputs: Inputs, selection: Selection) -> dict[str, Samples]:
    """The ambiguous count as a group: a rare type that has too few samples for a cluster ends among them."""
    chosen = inputs.cohort.samples.index[chosen_samples(inputs.cohort, selection)]
    grouped = [sample for members in inputs.dbu_groups.values() for sample in members]
    return inputs.dbu_groups | ({AMBIGUOUS: left} if (left := tuple(chosen.difference(grouped))) else {})


def every_group(inputs: Inputs, selection: Selection) -> list[str]:
    """Those with some of the selected samples, but not all. A lasso that names a DBU group is that group."""
    cohort, names = inputs.cohort, given_names(inputs.dbu_groups, inputs.cohort).values()
    chosen = cohort.samples.index[chosen_samples(cohort, selection)]
    groups = dbu_parts(inputs, selection) | {
        name: held for name, held in cohort.lassos.items() if name not in names
    }
    return [name for name, members in groups.items() if 0 < chosen.isin(members).mean() < 1]


def find_subject(inputs: Inputs, settings: PortraitSettings) -> Subject:
    cohort = inputs.cohort
    labels = cohort.samples["label"][chosen_samples(cohort, settings.selection)]
    classes = {name or UNLABELLED: tuple(labels.index[labels == name]) for name in [*cohort.classes, ""]}
    parts = dbu_parts(inputs, settings.selection) if needs_dbu(cohort, settings.group) else classes
    known = parts | cohort.lassos
    group = match_names([settings.group or next(iter(parts))], list(known), "group")[0]
    members = labels.index[labels.index.isin(known[group])]
    if members.empty:
        raise UserError(f"No sample within the filter is in {group}. Widen it or choose another group.")
    if (rest := labels.index.difference(members)).empty:
        raise UserError(
            f"Every selected sample is in {group}, so there is no rest to compare it with. Widen the filter, "
            "or ask for a number of groups."
        )
    others = {name: tuple(pd.Index(part).difference(members)) for name, part in parts.items()}
    return Subject(
        group,
        given_names(inputs.dbu_groups, cohort).get(group, group),
        {group: tuple(members)} | {name: part for name, part in others.items() if part and name != group},
        _within_class(cohort, members, rest) | {THE_REST: (tuple(members), tuple(rest))},
    )


def _within_class(cohort: Cohort, members: pd.Index, rest: pd.Index) -> dict[str, tuple[Samples, Samples]]:
    """Members of other classes stay out: they would differ from this one whatever the group."""
    main = main_class(cohort, tuple(members))
    own, peers = (tuple(side[cohort.samples["label"][side] == main]) for side in (members, rest))
    useful = (
        main
        and min(len(own), len(peers)) >= SMALLEST_GROUP
        and FEWEST_PEERS * len(own) <= len(peers) < len(rest)
    )
    return {not_among(cohort.lassos, f"other {main}", f"remaining {main}"): (own, peers)} if useful else {}
