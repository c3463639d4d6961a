"""Save, load and edit cohorts. Each is a folder holding `cohort.json` and the files that it names."""

import hashlib
import json
import logging
import threading
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import fields, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout

from renalmap.analysis.arrays import Floats, digest
from renalmap.analysis.cohort.edits import Replacement, edits_of, in_words, replacement
from renalmap.analysis.cohort.labels import unify_labels
from renalmap.analysis.cohort.model import Batch, Cohort, Study
from renalmap.analysis.cohort.screening import Screening
from renalmap.analysis.errors import Advice, DiskError, UserError
from renalmap.analysis.work import Work
from renalmap.library.store.catalogue import (
    DEMO,
    FORMAT_VERSION,
    RESET_DEMO,
    cohort_exists,
    read_record,
    reading_record,
    record_path,
)
from renalmap.library.store.home import (
    Damaged,
    cache_folder,
    changing,
    data_folder,
    made,
    remove_folder,
    replacing,
    stored_name,
    unless_damaged,
)

WRITER_WAITS_SECONDS, READER_WAITS_SECONDS = 120, 2

log = logging.getLogger(__name__)
_threads = threading.RLock()  # the file lock alone would make threads poll


@contextmanager
def _alone(*, insist: bool = True) -> Iterator[None]:
    """Keeps other threads and processes out of the store. A process that is killed lets go of it.

    Reading and deleting do not `insist`: they must work where the disk is full or read-only, or a writer hangs.
    """
    lock = data_folder("cohorts") / ".lock"
    wait = WRITER_WAITS_SECONDS if insist else READER_WAITS_SECONDS
    with _threads, ExitStack() as held:
        try:
            made(lock.parent)
            held.enter_context(FileLock(lock, is_singleton=True).acquire(timeout=wait))
        except OSError as error:
            if insist and isinstance(error, Timeout):
                raise UserError(
                    "Another RenalMap is storing a cohort. Let it finish, or stop it, and try again."
                ) from None
            if insist:
                raise DiskError.of(error, lock.parent) from None
        yield


def check_name_is_free(name: str, *, overwrite: bool = False) -> None:
    if stored_name(name) == DEMO:
        raise UserError(f"'{DEMO}' is the built-in cohort. Choose another name.")
    if cohort_exists(name) and not overwrite:
        stored = _replaceable(name)
        edits = in_words(edits_of(stored)) if stored else ""
        stake = f" It has {edits}; replacing it loses the edits to any sample that is gone." if edits else ""
        raise UserError(
            f"A cohort called '{name}' exists already.{stake}",
            Advice("Choose another name, or ask to replace it.", "--overwrite"),
        )


def _replaceable(name: str) -> Cohort | None:
    """Replacing is also how a damaged cohort is mended, and its edits outlive its values."""
    from renalmap.analysis.importing.growing import growable

    with suppress(UserError):
        return growable(load_whole(name))
    with suppress(UserError), reading_record(name):
        return _without_values(read_record(name))
    return None


def as_replacement(cohort: Cohort) -> Replacement:
    """What saving it over the stored cohort of its name would give."""
    stored = cohort_exists(cohort.name) and _replaceable(cohort.name)
    return replacement(stored, cohort) if stored else Replacement(cohort)


def save_cohort(cohort: Cohort, *, overwrite: bool = False) -> Replacement:
    """The edits to a cohort that is replaced stay with the samples that are still there."""
    with _alone():
        check_name_is_free(cohort.name, overwrite=overwrite)
        _sweep_abandoned()
        if (matrix := _matrix_path(cohort)).exists():
            _keep_matrix(matrix, cohort)  # the same values make a damaged cohort whole, to be compared with
        saved = as_replacement(cohort)
        _write(saved.cohort)
        return saved


def _sweep_abandoned() -> None:
    for folder in data_folder("cohorts").glob("*/"):
        _tidy(folder)


def _tidy(folder: Path) -> None:
    """Remove what the record does not name: former values, and what a killed or failed write left."""
    unwanted = [*folder.glob("*.partial")]
    with suppress(OSError, ValueError, KeyError, TypeError):  # a damaged record may name any of them
        named = set()
        if (path := folder / "cohort.json").exists():
            record = json.loads(path.read_bytes())
            named = {record["matrix"], record.get("batches")}
        files = [*folder.glob("expression-*.parquet"), *folder.glob("batches-*.arrow")]
        unwanted += [file for file in files if file.name not in named]
    for file in unwanted:
        with suppress(OSError):
            file.unlink()


def load_cohort(name: str, *, keep_demo: bool = True) -> Cohort:
    """The demo is simulated at first use, and stored unless nothing may or can be."""
    path = record_path(name)
    if not cohort_exists(name):
        read_record(name)
    if not (path.exists() or keep_demo):
        return _simulated()
    with (
        _threads,
        suppress(UserError, FileNotFoundError),
    ):  # only a fault could be due to another process's write
        return _read(name, path, _state(path))
    with _alone(insist=False):
        if stored_name(name) == DEMO and not path.exists():
            try:
                _write(_simulated())
            except DiskError:
                return _simulated()
        if not path.exists():
            read_record(name)
        return _read(name, path, _state(path))


def load_whole(name: str) -> Cohort:
    """With its batches, so that it can grow or be stored again."""
    if not record_path(name).exists():
        return replace(load_cohort(name, keep_demo=False), seen_edits=set())
    with _alone(insist=False):
        cohort, batches = load_cohort(name), _read_batches(name)
    return replace(cohort, batches=batches, seen_edits=set(edits_of(cohort)))


def _state(path: Path) -> tuple[int, ...]:
    state = path.stat()
    return state.st_mtime_ns, state.st_ino, state.st_size


@lru_cache(maxsize=1)
def _simulated() -> Cohort:
    from renalmap.analysis.demo import simulate_demo

    return simulate_demo()


def edit_cohort(name: str, change: Callable[[Cohort], Cohort]) -> Cohort:
    """Apply a change to the latest stored state, so that two viewers' edits never undo each other."""
    with _alone():
        edited = change(load_cohort(name))
        _write(edited, read_record(name) if record_path(name).exists() else {})
        return edited


def grow_cohort(name: str, grow: Callable[[Cohort], Cohort]) -> tuple[Cohort, Cohort]:
    """The cohort before and after. `grow` may be slow, so others wait for it only if one of them got in first."""
    check_name_is_free(name, overwrite=True)
    with _alone():
        before, state = load_whole(name), _state(record_path(name))
    after = grow(before)
    with _alone():
        if not cohort_exists(name) or _state(record_path(name)) != state:
            before = load_whole(name)
            after = grow(before)
        _write(after)
    return before, after


def rename_cohort(name: str, new_name: str) -> None:
    with _alone():
        same_folder = stored_name(name) == stored_name(new_name)
        check_name_is_free(new_name, overwrite=same_folder)
        _write(replace(load_whole(name), name=new_name))
        if not same_folder:
            delete_cohort(name)


def delete_cohort(name: str) -> None:
    """Deleting the demo resets it."""
    with _alone(insist=False):
        path = record_path(name)
        if not cohort_exists(name):
            read_record(name)
        with changing(path):
            path.unlink(missing_ok=True)
        remove_folder(path.parent)


def _write(cohort: Cohort, former: Mapping[str, Any] = {}) -> None:
    """`former` is the record of a cohort that was loaded without its batches, which it keeps."""
    path, matrix = record_path(cohort.name), _matrix_path(cohort)
    made(path.parent)
    batches = {key: former.get(key, "") for key in ("batches", "batches_hash")}
    try:
        _keep_matrix(matrix, cohort)
        if cohort.batches:
            file = path.with_name(f"batches-{uuid.uuid4().hex}.arrow")
            _write_batches(file, cohort.batches)
            batches = {"batches": file.name, "batches_hash": _file_hash(file)}
        with replacing(path) as partial:
            partial.write_text(json.dumps(_record(cohort) | batches), encoding="utf-8")
    finally:
        _tidy(path.parent)


def _record(cohort: Cohort) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "name": cohort.name,
        "matrix": _matrix_path(cohort).name,
        "gene_count": len(cohort.genes),
        "simulated": cohort.simulated,
        "studies": {name: study.model_dump() for name, study in cohort.studies.items()},
        "notes": cohort.notes,
        "colours": cohort.colours,
        "imported_labels": cohort.imported_labels,
        "added_columns": cohort.added_columns,
        "screenings": [screening.model_dump(mode="json") for screening in cohort.screenings],
        **cohort.annotations(),
    }


def _matrix_path(cohort: Cohort) -> Path:
    return record_path(cohort.name).with_name(f"expression-{cohort.data_hash}.parquet")


def _keep_matrix(path: Path, cohort: Cohort) -> None:
    """Write it, unless it is there and whole."""
    with suppress(Damaged):
        _read_values(path, cohort)
        return
    row = pa.list_(pa.field("element", pa.float32(), nullable=False), len(cohort.samples))
    rows = pa.FixedSizeListArray.from_arrays(pa.array(cohort.values.ravel()), type=row)
    table = pa.table({"gene": pa.array(cohort.genes, pa.string()), "log2": rows})
    plainly = {"compression": "none", "use_dictionary": False, "write_statistics": False}
    with replacing(path) as partial:
        pq.write_table(table, partial, row_group_size=1000, write_batch_size=100_000, **plainly)


def _write_batches(path: Path, batches: tuple[Batch, ...]) -> None:
    """A row for each. Arrow's own format reads as fast as the disk."""

    def cell(value: object) -> pa.Array:
        if not isinstance(value, np.ndarray):
            return pa.array([value])
        return pa.ListArray.from_arrays([0, value.size], pa.array(value.ravel()))

    rows = [{field.name: cell(getattr(batch, field.name)) for field in fields(Batch)} for batch in batches]
    table = pa.concat_tables(map(pa.table, rows))
    with (
        replacing(path) as partial,
        pa.OSFile(str(partial), "wb") as file,
        pa.ipc.new_file(file, table.schema) as writer,
    ):
        writer.write_table(table)


def _file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read_batches(name: str) -> tuple[Batch, ...]:
    """Without them a cohort still opens, and grows as one of format 1 does."""

    def value(cell: pa.Scalar) -> Any:
        return cell.values.to_numpy(zero_copy_only=False) if isinstance(cell, pa.ListScalar) else cell.as_py()

    record = read_record(name)
    if not record.get("batches"):
        return ()
    path = record_path(name).with_name(record["batches"])
    try:
        with unless_damaged(path, Advice(f"Import '{name}' again before you add samples to it.")):
            if record.get("batches_hash") and record["batches_hash"] != _file_hash(path):
                raise ValueError
            table = pa.ipc.open_file(path.read_bytes()).read_all()
    except Damaged as damage:
        log.warning("%s", damage)
        return ()
    flat = (
        Batch(**{name: value(table[name][row]) for name in table.column_names}) for row in range(len(table))
    )
    return tuple(replace(batch, values=batch.values.reshape(-1, len(batch.samples))) for batch in flat)


@lru_cache(maxsize=4)
def _read(name: str, path: Path, file_state: tuple[int, ...]) -> Cohort:
    with reading_record(name):
        record = read_record(name)
        if stored_name(record["name"]) != stored_name(
            name
        ):  # a copied folder's edits must not reach the original
            record["name"] = name
        bare = _without_values(record)
        genes, values, data_hash = _read_values(path.with_name(record["matrix"]), bare)
    cohort = replace(bare, genes=genes, values=values)
    vars(cohort)["data_hash"] = data_hash  # every analysis asks for it, so the check costs nothing more
    return cohort


def _without_values(record: dict[str, Any]) -> Cohort:
    cohort = Cohort(
        record["name"],
        pd.Index([], dtype=object),
        pd.DataFrame(),
        np.empty((0, len(record["samples"]["names"])), np.float32),
        {study: Study(**about) for study, about in record["studies"].items()},
        colours=record["colours"],
        notes=tuple(record["notes"]),
        simulated=record["simulated"],
        screenings=tuple(Screening(**fields) for fields in record.get("screenings", ())),
    ).with_annotations(record)
    if record["format_version"] == 1:
        return replace(cohort, imported_labels=_imported_labels_of_format_1(cohort))
    return replace(
        cohort, imported_labels=record["imported_labels"], added_columns=tuple(record["added_columns"])
    )


def _imported_labels_of_format_1(cohort: Cohort) -> dict[str, str]:
    """Its notes name their column. One that was called label has been edited in place, so they are unknown."""
    said = " ".join([*cohort.notes, *(line for study in cohort.studies.values() for line in study.decisions)])
    if "The samples have no labels." in said:
        return dict.fromkeys(cohort.sample_names, "")
    said = said.replace("by RenalMap's rules", "from the column histology")
    for name in cohort.samples.columns.drop("label"):
        if f"from the column {name}." in said or f"from GEO's '{name}'." in said:
            return dict(zip(cohort.sample_names, unify_labels(cohort.samples[name]), strict=True))
    return {}


def _read_values(path: Path, of: Cohort) -> tuple[pd.Index, Floats, str]:
    remedy = Advice(f"Import '{of.name}' again and ask to replace it, which keeps its edits.", "--overwrite")
    with unless_damaged(path, RESET_DEMO if stored_name(of.name) == DEMO else remedy):
        return _read_matrix(path, tuple(of.samples.index), _state(path))


@lru_cache(maxsize=4)
def _read_matrix(
    path: Path, samples: tuple[str, ...], file_state: tuple[int, ...]
) -> tuple[pd.Index, Floats, str]:
    """A file is named after its content, so it can be checked, and kept across edits of the labels."""
    with pq.ParquetFile(path) as stored:
        genes = pd.Index(stored.read(["gene"])["gene"].to_pylist(), name="gene")
        values = np.empty((len(genes), len(samples)), np.float32)
        start = 0
        for batch in stored.iter_batches(1000, columns=["log2"]):
            values[start : start + len(batch)] = batch["log2"].flatten().to_numpy().reshape(len(batch), -1)
            start += len(batch)
    if not path.stem.endswith(data_hash := digest(values, genes, samples)):
        raise ValueError
    return genes, values, data_hash


def ensure_cohort(name: str, work: Work) -> str:
    """A cohort that is stored already stays as it is, with its edits."""
    from renalmap.analysis.download.cohort import download_cohort
    from renalmap.library.store.platforms import StoredPlatforms

    if not cohort_exists(name):
        save_cohort(download_cohort(name, work, cache=cache_folder("downloads"), known=StoredPlatforms()))
    return name
