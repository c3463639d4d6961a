"""How the two groups of a contrast are coloured and described wherever they appear."""

from collections.abc import Sequence

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.markers.groups import DBU_GROUP
from renalmap.analysis.markers.settings import REST, ContrastSettings
from renalmap.analysis.wording import listing
from renalmap.components.captions import corrected
from renalmap.components.theme import CATEGORY_COLOURS, INK, category_colours, class_colours


def group_colours(groups: Sequence[str], cohort: Cohort) -> dict[str, str]:
    """A class or a DBU group has the colour that it has on every other page."""
    numbered = {name: int(name[3:]) - 1 for name in groups if DBU_GROUP.fullmatch(name)}
    colours = {name: CATEGORY_COLOURS[number % len(CATEGORY_COLOURS)] for name, number in numbered.items()}
    colours |= {REST: INK} | category_colours(cohort.lassos, CATEGORY_COLOURS[::-1]) | class_colours(cohort)
    return {name: colours[name] for name in groups}


def contrast_method(settings: ContrastSettings, cohort: Cohort) -> str:
    several_studies = len(cohort.studies) > 1 and len(settings.selection.studies) != 1
    terms = ["study"] * (several_studies and settings.selection.correction == "auto") + list(
        settings.covariates
    )
    trend = " with a variance trend" if settings.trend == "on" else ""
    allowing = f", allowing for {listing(terms)}" if terms else ""
    return f"moderated t-test{trend}{corrected(settings.selection) if several_studies else ''}{allowing}"
