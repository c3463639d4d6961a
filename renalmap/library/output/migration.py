"""From an earlier `run.json` to the settings that ask for the same analysis today."""

from typing import Any

from renalmap.analysis.cohort.combat import ConfoundedError
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.selection.subset import included
from renalmap.analysis.settings import Selection
from renalmap.analysis.work import Work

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
    elif command == "report" and (requested["preset"], requested["correction"]) == ("paper", "labels"):
        del requested["correction"]  # it stood for each paper's own
    return requested


def _combat_of_format_1(cohort: Cohort, reference_study: str, work: Work) -> str:
    """There, `auto` was ComBat with labels wherever they passed the negative control."""
    from renalmap.analysis.consensus.negative_control import labels_invent_groups  # loads Numba

    selection = Selection(reference_study=reference_study)
    try:
        return (
            "blind" if len(cohort.classes) < 2 or labels_invent_groups(cohort, selection, work) else "labels"
        )
    except ConfoundedError:
        return "blind"
