"""Saved references, one file each. Listing them imports nothing heavy."""

import threading
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from renalmap.analysis.errors import Advice, DiskError, UserError
from renalmap.analysis.wording import listing
from renalmap.library.store.catalogue import DEMO
from renalmap.library.store.home import (
    Damaged,
    changing,
    data_folder,
    store_file,
    stored_name,
    unless_damaged,
)

if TYPE_CHECKING:
    from renalmap.analysis.case.reference import Reference
    from renalmap.analysis.panel.model import Panel

SUFFIX = ".renalref"
BUILT_IN = "built-in"

_lock = threading.RLock()


def reference_path(name: str) -> Path:
    return data_folder("references") / f"{stored_name(name)}{SUFFIX}"


def reference_files() -> list[Path]:
    return sorted(data_folder("references").glob(f"[!.]*{SUFFIX}"))


def check_whole(path: Path) -> None:
    """By its zip's checksums."""
    remedy = Advice("Add a fresh copy, or delete this reference and build it again.", "renalmap delete")
    with unless_damaged(path, remedy), zipfile.ZipFile(path) as archive:
        if archive.testzip():
            raise ValueError


def _is_whole(name: str) -> bool:
    with suppress(Damaged):
        check_whole(reference_path(name))
        return True
    return False


def reference_faults() -> Iterator[str]:
    for path in reference_files():
        try:
            check_whole(path)
        except UserError as fault:
            yield str(fault)


def reference_names() -> list[str]:
    """Users' references by name, in lower case, then the built-in one and the demo's."""
    stored = sorted(path.stem for path in reference_files())
    return list(dict.fromkeys([*(name for name in stored if name != DEMO), BUILT_IN, DEMO]))


def check_reference_name(name: str, *, overwrite: bool = False) -> None:
    if stored_name(name) in (BUILT_IN, DEMO):
        raise UserError(f"'{stored_name(name)}' comes with RenalMap. Choose another name for your reference.")
    if reference_path(name).exists() and not overwrite:
        raise UserError(
            f"A reference called '{name}' exists already. Choose another name, or ask to overwrite it."
        )


def save_reference(reference: "Reference | Panel", *, overwrite: bool = False) -> Path:
    with _lock:
        check_reference_name(reference.name, overwrite=overwrite)
        return _write(reference)


def adopt_reference(content: bytes, file_name: str) -> str:
    """Store a colleague's file and return its name here. It never replaces a different reference."""
    from dataclasses import replace

    from renalmap.analysis.panel.model import read_reference_or_panel

    reference = read_reference_or_panel(content, file_name)
    with _lock:
        for name in (reference.name, f"{reference.name[:55]}-{reference.version}"):
            if stored_name(name) not in (BUILT_IN, DEMO) and not _is_whole(name):
                _write(replace(reference, name=name))
                break
            if load_reference(name).version == reference.version:
                break
    return stored_name(name)


def load_reference(name: str) -> "Reference | Panel":
    path = reference_path(name)
    if path.stem == DEMO and not _is_whole(DEMO):
        with _lock:
            try:
                _write(_demo())
            except DiskError:
                return _demo()
    if path.stem == BUILT_IN and not path.exists():  # a user's own of that name still opens
        from renalmap.analysis.case.built_in import built_in_reference

        return built_in_reference(BUILT_IN)
    if not path.exists():
        raise UserError(
            f"There is no reference called '{name}'. Choose from {listing(reference_names(), 20)}."
        )
    state = path.stat()
    return _read(path, (state.st_mtime_ns, state.st_ino, state.st_size))


def readable_references(*, simulated: bool) -> list["Reference | Panel"]:
    """A damaged file is reported when it is chosen, and does not stand in the way of the others."""
    found = []
    for name in reference_names():
        with suppress(UserError):
            if simulated or name != DEMO:  # which takes seconds to build
                found.append(load_reference(name))
    return found


def delete_reference(name: str) -> None:
    """Deleting the demo's resets it."""
    with changing(reference_path(name)):
        reference_path(name).unlink(missing_ok=True)


@cache
def _demo() -> "Reference":
    from renalmap.analysis.case.freeze import freeze_reference
    from renalmap.analysis.case.settings import ReferenceSettings
    from renalmap.analysis.demo import simulate_demo
    from renalmap.analysis.inputs import Inputs
    from renalmap.analysis.work import Work

    # Not the stored demo, whose labels the user may have edited.
    return freeze_reference(DEMO, Inputs(simulate_demo()), ReferenceSettings.of(), Work())


def _write(reference: "Reference | Panel") -> Path:
    from renalmap.analysis.case.reference import write_reference
    from renalmap.analysis.panel.model import Panel, write_panel

    path = reference_path(reference.name)
    store_file(path, write_panel(reference) if isinstance(reference, Panel) else write_reference(reference))
    return path


@lru_cache(maxsize=8)
def _read(path: Path, file_state: tuple[int, ...]) -> "Reference | Panel":
    from renalmap.analysis.panel.model import read_reference_or_panel

    check_whole(path)
    return read_reference_or_panel(path.read_bytes(), path.name)
