"""What is known about a group besides its genes, and whether it only follows study, sex or depth."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from renalmap.analysis.clinical.comparison import compare_groups, counts
from renalmap.analysis.clinical.groups import OTHERS, is_normal, sheet_variable
from renalmap.analysis.clinical.settings import CLASS, SurvivalSettings, TableSettings
from renalmap.analysis.clinical.survival import run_survival
from renalmap.analysis.clinical.table import SIGNIFICANT, run_table
from renalmap.analysis.clinical.variables import Variable
from renalmap.analysis.errors import UserError
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.portrait.settings import PortraitSettings
from renalmap.analysis.portrait.subject import THE_REST, Samples, Subject, find_subject
from renalmap.analysis.portrait.technical import DETECTED, depth_of, sex_of
from renalmap.analysis.selection.subset import selection_caveats
from renalmap.analysis.statistics.intervals import benjamini_hochberg
from renalmap.analysis.wording import listing
from renalmap.analysis.work import Work

COLUMNS = ["variable", "level", "in_group", "in_rest", "test", "p"]
INSIDE = "in the group"
# To follow something is nearly to coincide with it: by the phi coefficient, or for a number by the AUC.
LEAST_PHI, LEAST_AUC, MOST_P = 0.6, 0.85, 0.01

Row = tuple[str, str, str, str, str, float]


@dataclass(frozen=True)
class TraitsResult:
    subject: Subject
    variables: pd.DataFrame  # COLUMNS and p_adj, smallest p first
    follows: dict[str, str]  # study, sex or sequencing depth, to the evidence in words
    checked: tuple[str, ...]  # those of the three that are known and vary
    caveats: tuple[str, ...]

    @property
    def differing(self) -> pd.DataFrame:
        return self.variables[self.variables["p_adj"] < SIGNIFICANT]


def run_traits(inputs: Inputs, settings: PortraitSettings, work: Work) -> TraitsResult:
    cohort, subject = inputs.cohort, find_subject(inputs, settings)
    key = "sex and depth", cohort.without_lassos.fingerprint
    sex, depth = work.remember(key, lambda: (sex_of(cohort), depth_of(cohort)), on_disk=False)
    everyone = pd.Index([sample for part in subject.parts.values() for sample in part])
    technical = {
        name: variable
        for name, variable in {
            "study": sheet_variable(cohort, "study"),
            "sex": sex,
            "sequencing depth": depth,
        }.items()
        if isinstance(variable, Variable) and variable.values[everyone].nunique() > 1
    }
    follows = {
        name: why for name, each in technical.items() if (why := _following(each, subject, settings.seed))
    }
    table = pd.DataFrame(_sheet_rows(inputs, subject, settings, work), columns=COLUMNS).astype({"p": float})
    table = table.dropna(subset="p").sort_values("p", kind="stable", ignore_index=True)
    table["p_adj"] = benjamini_hochberg(table["p"].to_numpy())
    return TraitsResult(subject, table, follows, tuple(technical), selection_caveats(cohort, None))


def _sheet_rows(inputs: Inputs, subject: Subject, settings: PortraitSettings, work: Work) -> Iterator[Row]:
    """As the Clinical page tests them, each patient once. Normal tissue is compared with normal tissue."""
    cohort = inputs.cohort.marked(lassos={INSIDE: subject.members})
    normal = pd.Series(is_normal(cohort), cohort.samples.index)
    if is_tissue := normal[list(subject.members)].mean() > 0.5:
        cohort = cohort.marked(excluded=(*cohort.excluded, *normal.index[~normal]))
    inputs, options = (
        replace(inputs, cohort=cohort, dbu_groups={}),
        settings.selection.flat() | {"by": INSIDE},
    )
    table = run_table(inputs, TableSettings.of(**options), work)
    for variable, (test, p) in zip(
        table.variables, table.associations[["test", "p"]].to_numpy(), strict=True
    ):
        if variable.name not in (CLASS, "study") and not np.isnan(p):
            yield variable.name, *_contrasted(variable, table.patients.groups), test, p
    if is_tissue:
        return
    with suppress(UserError):  # the Clinical page asks what an unclear coding means
        survival = run_survival(inputs, SurvivalSettings.of(**options), work, with_cox=False)
        if survival and (logrank := survival.logrank):
            inside, outside = (survival.groups.loc[name] for name in (INSIDE, OTHERS))
            level = "shorter" if inside["events"] > inside["expected"] else "longer"
            events = [f"events in {_share(side['events'], side['patients'])}" for side in (inside, outside)]
            test = "log-rank" + " (Monte Carlo)" * bool(logrank.permutation_p)
            name = f"survival ({survival.endpoint.event})"
            yield name, level, events[0], events[1], test, logrank.permutation_p or logrank.p


def _contrasted(variable: Variable, groups: Variable) -> tuple[str, str, str]:
    """The level that the group is richest in, or the direction of a number; and both sides in words."""
    if not variable.levels:
        inside, outside = (variable.values[groups.values == name].median() for name in (INSIDE, OTHERS))
        texts = [
            f"median {value:,.0f}" if abs(value) >= 100 else f"median {value:.3g}"
            for value in (inside, outside)
        ]
        return "higher" if _auc(variable, groups) > 0.5 else "lower", texts[0], texts[1]
    table = counts(variable, groups)
    level = _phi(table, table.sum()).idxmax()
    held, sizes = table.loc[level], table.sum()
    return str(level), _share(held[INSIDE], sizes[INSIDE]), _share(held[OTHERS], sizes[OTHERS])


def _share(part: float, whole: float) -> str:
    return f"{part:,.0f} of {whole:,.0f} ({part / whole:.0%})"


def _phi(held: pd.DataFrame, sizes: pd.Series) -> pd.Series:
    """For each row of counts, the correlation of being in that row with being in the group."""
    both = held.sum(axis=1)
    excess = held[INSIDE] * sizes[OTHERS] - held[OTHERS] * sizes[INSIDE]
    return (excess / np.sqrt(float(sizes.prod()) * both * (sizes.sum() - both))).fillna(0)


def _auc(variable: Variable, groups: Variable) -> float:
    ranks = variable.values.rank().dropna()
    inside = groups.values[ranks.index] == INSIDE
    return 0.5 + (ranks[inside].mean() - ranks[~inside].mean()) / len(ranks)


def _following(variable: Variable, subject: Subject, seed: int) -> str:
    """The evidence, within the group's class or against everyone; "" if there is none."""
    for name, sides in subject.comparisons.items():
        # Tissues differ in how many genes they express, so that proxy counts only within a class if it can.
        if name == THE_REST and variable.name == DETECTED and len(subject.comparisons) > 1:
            break
        if evidence := _coinciding(variable, *sides, seed):
            return f"{evidence} in {name}"
    return ""


def _coinciding(variable: Variable, members: Samples, others: Samples, seed: int) -> str:
    sides = pd.Series(dict.fromkeys(members, INSIDE) | dict.fromkeys(others, OTHERS), dtype=object)
    known = variable.values.dropna().index.intersection(sides.index)
    variable, groups = variable.among(known), Variable("group", "category", sides[known], (OTHERS, INSIDE))
    if sides[known].nunique() < 2:
        return ""
    if variable.levels:
        # A group may be several studies together. The test is of all levels, so choosing them costs nothing.
        table = counts(variable, groups)
        sizes = table.sum()
        rich = table[table[INSIDE] / sizes[INSIDE] > table[OTHERS] / sizes[OTHERS]]
        held = rich.sum()
        close = _phi(held.to_frame().T, sizes).item() >= LEAST_PHI
        what = f"{variable.name} is {listing(rich.index, 3)} for"
        inside, outside = (_share(held[side], sizes[side]) for side in (INSIDE, OTHERS))
    else:
        close = abs(_auc(variable, groups) - 0.5) >= LEAST_AUC - 0.5
        what, (_, inside, outside) = f"{variable.name}:", _contrasted(variable, groups)
    passes = close and compare_groups(variable, groups, seed)[1] < MOST_P
    return f"{what} {inside}, against {outside}" if passes else ""
