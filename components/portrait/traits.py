"""A group in words and tables: who is in it, and the sheet's variables that set it apart."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import urlencode

from dash import html

from renalmap.analysis.clinical.table import SIGNIFICANT
from renalmap.analysis.cohort.labels import UNLABELLED
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.consensus.naming import AMBIGUOUS, Members, given_names
from renalmap.analysis.portrait.subject import Subject
from renalmap.analysis.portrait.traits import LEAST_AUC, LEAST_PHI, MOST_P, TraitsResult
from renalmap.analysis.wording import count, listing
from renalmap.components.colouring import dbu_colours, group_colours
from renalmap.components.outputs import KeyFigures, Table
from renalmap.components.theme import NO_CATEGORY

HEADERS = {"in_group": "In the group", "in_rest": "In the rest", "p": "p", "p_adj": "Adjusted p"}
FOLLOWING = (
    f"A group follows study or sex at a phi coefficient of {LEAST_PHI} or more, and sequencing depth at an AUC of "
    f"{LEAST_AUC} or more, with p < {MOST_P}, within its class or against all other samples."
)


def title_of(subject: Subject) -> str:
    if subject.group == AMBIGUOUS:
        return "Ambiguous samples"
    return subject.name + f" ({subject.group})" * (subject.name != subject.group)


def makeup(cohort: Cohort, samples: Sequence[str], column: str, most: int = 4) -> str:
    """'55 chRCC and 1 ccRCC', or the same of studies."""
    sizes = cohort.samples[column][list(samples)].replace("", UNLABELLED).value_counts()
    joint = " from " if column == "study" else " "
    named = sizes if len(sizes) <= most else sizes[: most - 1]
    others = [count(sizes.sum() - named.sum(), "other")] * (len(named) < len(sizes))
    return listing([*(f"{size:,}{joint}{name}" for name, size in named.items()), *others])


def key_figures(result: TraitsResult, cohort: Cohort) -> KeyFigures:
    members = result.subject.members
    figures = [(count(len(members), "sample"), makeup(cohort, members, "label"))]
    if len(cohort.studies) > 1:
        studies = cohort.samples["study"][list(members)].nunique()
        figures.append((count(studies, "study", "studies"), makeup(cohort, members, "study")))
    figures += [(f"Follows {name}", evidence) for name, evidence in result.follows.items()]
    if result.checked and not result.follows:
        figures.append(("Does not follow", listing(result.checked).replace(" and ", " or ")))
    return figures


def following_caveats(result: TraitsResult) -> list[str]:
    names = listing(result.follows)
    return [f"{title_of(result.subject)}: this group follows {names}, so it may be no subtype."] * bool(names)


def set_apart_by(result: TraitsResult) -> str:
    return listing((f"{row.variable}: {row.level}" for row in result.differing.itertuples()), 5)


def variables_table(result: TraitsResult) -> Table | str:
    if result.variables.empty:
        return (
            "The sheet has no variable to compare this group on. Add age, stage or the like on the Data page."
        )
    if result.differing.empty:
        tested = listing(sorted(result.variables["variable"]), 12)
        return f"No variable sets this group apart at adjusted p < {SIGNIFICANT}. Tested: {tested}."
    return Table(
        result.differing.drop(columns="p"),
        f"{title_of(result.subject)}: variables that differ from the rest",
        f"{len(result.differing)} of {count(len(result.variables), 'variable')} at adjusted p < {SIGNIFICANT}, each "
        "with the level that the group is richest in. Each patient counts once.",
        headers=HEADERS,
    )


def samples_table(subject: Subject, cohort: Cohort) -> Table:
    sheet = cohort.samples.loc[list(subject.members)].drop(
        columns=["duplicate_of", "sample"], errors="ignore"
    )
    return Table(sheet.reset_index(), "Its samples", headers={"label": "Class"})


def part_colours(parts: Members, cohort: Cohort, dbu_groups: Members) -> dict[str, str]:
    return group_colours(list(parts), cohort) | dbu_colours(dbu_groups, cohort) | {AMBIGUOUS: NO_CATEGORY}


def group_links(groups: Members, cohort: Cohort, current: str = "") -> html.Nav:
    """A link to the portrait of each DBU group, of the ambiguous samples if `groups` has them, and of each lasso."""
    clustered = {name: members for name, members in groups.items() if name != AMBIGUOUS}
    names = given_names(clustered, cohort)
    shown = {**groups} | {name: held for name, held in cohort.lassos.items() if name not in names.values()}
    colours, links = part_colours(shown, cohort, clustered), []
    for group, members in shown.items():
        name = names.get(group, group)
        chosen: dict[str, Any] = (
            {"aria-current": "true"} if current.casefold() in (group.casefold(), name.casefold()) else {}
        )
        parts = [html.Strong(name), html.Span(makeup(cohort, members, "label", 2))]
        address = f"/portrait?{urlencode({'cohort': cohort.name, 'group': group})}"
        links.append(html.A(parts, href=address, style={"borderLeftColor": colours[group]}, **chosen))
    named: dict[str, Any] = {"aria-label": "Groups"}
    return html.Nav(links, className="group-links", **named)
