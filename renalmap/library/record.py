"""`run.json`: everything needed to make a run's tables again, and the migration of earlier formats."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import orjson

from renalmap.analysis.cohort.combat import ConfoundedError
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.errors import UserError
from renalmap.analysis.genes.signature import Signature
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.selection.subset import included, without_values
from renalmap.analysis.settings import Selection
from renalmap.analysis.work import Work
from renalmap.library.store.catalogue import name_of_data
from renalmap.library.store.cohorts import load_whole
from renalmap.library.versions import environment

FORMAT_VERSION = 2
FILE_NAME = "run.json"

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


def run_record(command: str, **content: Any) -> bytes:
    created = datetime.now(UTC).isoformat(timespec="seconds")
    record = {
        "format_version": FORMAT_VERSION,
        "command": command,
        "created": created,
        **environment(),
        **content,
    }
    return json_bytes(record)


def json_bytes(content: object) -> bytes:
    return orjson.dumps(
        content, option=orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
    )


def read_run_record(path: Path) -> tuple[dict[str, Any], Path]:
    """From the file or its folder."""
    path = path / FILE_NAME if path.is_dir() else path
    try:
        record = json.loads(path.read_bytes())
        is_newer = record["format_version"] > FORMAT_VERSION
        record["command"] = str(record["command"])
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{path} is not a run.json written by RenalMap, or it is cut short.") from None
    if is_newer:
        raise UserError(f"{path} was written by a newer RenalMap. Upgrade to rerun it.")
    return record, path


@contextmanager
def unless_incomplete(path: Path) -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError):
        raise UserError(f"{path} is incomplete. Use the file as RenalMap wrote it.") from None


def snapshot(inputs: Inputs) -> dict[str, Any]:
    """All that a user can change later is copied. The values are too large, so they are named by hash."""
    cohorts = (inputs.cohort, *inputs.external)
    return {
        "cohorts": [
            {
                "name": cohort.name,
                "data_hash": cohort.data_hash,
                "colours": cohort.colours,
                **cohort.annotations(),
            }
            for cohort in cohorts
        ],
        "signature": inputs.signature and without_values(inputs.signature, cohorts).model_dump(),
        "gene_sets": {name: "\t".join(genes) for name, genes in inputs.gene_sets.items()},
        "scored": {name: without_values(each, cohorts).model_dump() for name, each in inputs.scored.items()},
        "measured": "\t".join(inputs.measured),
    }


def restore(saved: dict[str, Any], at_hand: Sequence[Cohort] = ()) -> Inputs:
    cohort, *external = (_restore_cohort(each, at_hand) for each in saved["cohorts"])
    signature = saved["signature"] and Signature(**saved["signature"])
    gene_sets = {name: tuple(genes.split("\t")) for name, genes in saved["gene_sets"].items()}
    scored = {name: Signature(**each) for name, each in saved.get("scored", {}).items()}
    measured = tuple(filter(None, saved.get("measured", "").split("\t")))
    return Inputs(cohort, signature, tuple(external), gene_sets, measured=measured, scored=scored)


def _restore_cohort(saved: dict[str, Any], at_hand: Sequence[Cohort]) -> Cohort:
    same = [cohort for cohort in at_hand if cohort.data_hash == saved["data_hash"]]
    names, studies = saved["samples"]["names"], saved["samples"]["columns"]["study"]
    try:
        stored = same[0] if same else load_whole(name_of_data(saved["data_hash"], otherwise=saved["name"]))
    except UserError as obstacle:
        raise UserError(f"{obstacle} To rerun, import the original files again, under any name.") from None
    if stored.batches and set(names) < set(stored.sample_names):
        from renalmap.analysis.importing.growing import before_growing

        stored = before_growing(stored, names)
    called = set(zip(studies, stored.sample_studies, strict=False))  # then and now
    if stored.samples.index.tolist() != names or not len(called) == len(set(studies)) == len(stored.studies):
        raise UserError(
            f"The data differ: '{stored.name}' now holds other samples or studies than this run used. "
            "Import the original files again, under any name."
        )
    return replace(
        stored.with_annotations(saved),
        name=saved["name"],
        studies={then: stored.studies[now] for then, now in sorted(called)},
        colours=dict(saved["colours"]),
    )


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
    from renalmap.analysis.consensus.negative_control import labels_invent_groups

    selection = Selection(reference_study=reference_study)
    try:
        return (
            "blind" if len(cohort.classes) < 2 or labels_invent_groups(cohort, selection, work) else "labels"
        )
    except ConfoundedError:
        return "blind"
