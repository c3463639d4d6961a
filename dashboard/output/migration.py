"""From an earlier `run.json` to the settings that ask for the same analysis today."""

from typing import Any

from analysis.cohort.combat import ConfoundedError
from analysis.cohort.model import Cohort
from analysis.inputs import Inputs
from analysis.selection.prepare import labels_invent_groups
from analysis.selection.subset import included, match_names
from analysis.work import Work

MAPPING_COMMANDS = ("check", "umap", "grid", "dbu")
CONTRAST_COMMANDS = ("markers", "signature", "pathways", "report")
_CONTRAST, _PATHWAYS = {"other_classes": "all"}, {"other_classes": "all", "null": "genes"}
IMPLICIT_IN_FORMAT_1 = {
    "markers": _CONTRAST,
    "signature": _CONTRAST,
    "pathways": _PATHWAYS,
    "report": _PATHWAYS,
    "subtypes": {"repeats": "all"},
}


def requested_settings(record: dict[str, Any], inputs: Inputs, work: Work) -> dict[str, Any]:
    requested, command = dict(record["requested"]), record["command"]
    if record["format_version"] > 1:
        return requested
    requested = IMPLICIT_IN_FORMAT_1.get(command, {}) | requested
    if requested["correction"] == "auto" and command in MAPPING_COMMANDS:
        requested["correction"] = record["settings"]["correction"]
    elif requested["correction"] == "auto" and command in CONTRAST_COMMANDS:
        cohorts = (included(cohort) for cohort in (inputs.cohort, *inputs.external))
        if merged := next((cohort for cohort in cohorts if len(cohort.studies) > 1), None):
            requested["dbu_correction"] = _combat_of_format_1(merged, requested["reference_study"], work)
    return requested


def _combat_of_format_1(cohort: Cohort, reference_study: str, work: Work) -> str:
    """There, `auto` was ComBat with labels wherever they passed the negative control."""
    reference = match_names([reference_study], list(cohort.studies), "study")[0] if reference_study else None
    try:
        return (
            "blind" if len(cohort.classes) < 2 or labels_invent_groups(cohort, reference, work) else "labels"
        )
    except ConfoundedError:
        return "blind"
