"""Which cohorts exist. This reads only their small JSON records, so listing is instant."""

import json
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

from renalmap.analysis.errors import Advice, UserError
from renalmap.analysis.wording import listing
from renalmap.library.store.home import data_folder, stored_name, unless_damaged

DEMO = "demo"
FORMAT_VERSION = 2
RESET_DEMO = Advice("Reset the demo.", "renalmap delete demo")


def record_path(name: str) -> Path:
    """A cohort exists from the moment that this file does."""
    return data_folder("cohorts") / stored_name(name) / "cohort.json"


def cohort_exists(name: str) -> bool:
    return stored_name(name) == DEMO or record_path(name).exists()


def read_record(name: str) -> dict[str, Any]:
    path = record_path(name)
    if not path.exists():
        raise UserError(f"There is no cohort called '{name}'. Choose from {listing(cohort_names(), 20)}.")
    with reading_record(name):
        record = json.loads(path.read_bytes())
        if record["format_version"] > FORMAT_VERSION:
            raise UserError(f"'{name}' was stored by a newer RenalMap. Upgrade to open it.")
    return record


def reading_record(name: str) -> AbstractContextManager[None]:
    remedy = Advice(f"Delete '{name}' and import it again.", "renalmap delete")
    return unless_damaged(record_path(name), RESET_DEMO if stored_name(name) == DEMO else remedy)


def cohort_names() -> list[str]:
    """Users' cohorts by name, then the demo."""
    folders = sorted(path.parent.name for path in data_folder("cohorts").glob("*/cohort.json"))
    return [*(_name_as_typed(folder) for folder in folders if folder != DEMO), DEMO]


def _name_as_typed(folder: str) -> str:
    with suppress(UserError), reading_record(folder):
        if stored_name(name := read_record(folder)["name"]) == folder:
            return name
    return folder  # a damaged cohort stays listed, so that it can be deleted


def name_of_data(data_hash: str, *, otherwise: str) -> str:
    """The cohort that holds these values, which finds one that was renamed or imported again."""
    holders = sorted(path.parent.name for path in data_folder("cohorts").glob(f"*/*-{data_hash}.parquet"))
    return holders[0] if holders and otherwise.casefold() not in holders else otherwise
