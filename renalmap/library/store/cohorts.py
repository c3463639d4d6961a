"""Save, load and edit cohorts. Each is a folder holding `cohort.json` and the Parquet file that it names."""

import json
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock

from renalmap.analysis.arrays import Floats
from renalmap.analysis.cohort.model import Cohort, Study
from renalmap.analysis.errors import UserError
from renalmap.analysis.work import Work
from renalmap.library.store.catalogue import DEMO, FORMAT_VERSION, cohort_exists, read_record, record_path
from renalmap.library.store.home import cache_folder, data_folder, made, replacing, stored_name

_threads = threading.RLock()  # the file lock alone would make threads poll


@contextmanager
def _alone() -> Iterator[None]:
    """Keeps other threads and processes out of the store. A process that is killed lets go of it."""
    with _threads, FileLock(made(data_folder("cohorts")) / ".lock", is_singleton=True):
        yield


def check_name_is_free(name: str, *, overwrite: bool = False) -> None:
    if stored_name(name) == DEMO:
        raise UserError(f"'{DEMO}' is the built-in cohort. Choose another name.")
    if cohort_exists(name) and not overwrite:
        raise UserError(
            f"A cohort called '{name}' exists already. Choose another name, or ask to overwrite it."
        )


def save_cohort(cohort: Cohort, *, overwrite: bool = False) -> None:
    with _alone():
        check_name_is_free(cohort.name, overwrite=overwrite)
        _sweep_abandoned()
        _write(cohort)


def _sweep_abandoned() -> None:
    """Remove what killed imports left behind."""
    for leftover in list(data_folder("cohorts").glob("*/*")):
        if leftover.suffix == ".partial" or not leftover.with_name("cohort.json").exists():
            with suppress(OSError):
                leftover.unlink()


def load_cohort(name: str, *, keep_demo: bool = True) -> Cohort:
    """The demo is simulated at first use, and stored unless nothing may be."""
    path = record_path(name)
    if not cohort_exists(name):
        read_record(name)
    if not (path.exists() or keep_demo):
        return _simulated()
    with _alone():
        if stored_name(name) == DEMO and not path.exists():
            _write(_simulated())
        if not path.exists():
            read_record(name)
        state = path.stat()
        return _read(name, path, (state.st_mtime_ns, state.st_ino, state.st_size))


def _simulated() -> Cohort:
    from renalmap.analysis.demo import simulate_demo

    return simulate_demo()


def edit_cohort(name: str, change: Callable[[Cohort], Cohort]) -> Cohort:
    """Apply a change to the latest stored state, so that two viewers' edits never undo each other."""
    with _alone():
        edited = change(load_cohort(name))
        _write(edited)
        return edited


def rename_cohort(name: str, new_name: str) -> None:
    with _alone():
        same_folder = stored_name(name) == stored_name(new_name)
        save_cohort(replace(load_cohort(name), name=new_name), overwrite=same_folder)
        if not same_folder:
            delete_cohort(name)


def delete_cohort(name: str) -> None:
    """Deleting the demo resets it."""
    with _alone():
        path = record_path(name)
        if not cohort_exists(name):
            read_record(name)
        path.unlink(missing_ok=True)
        shutil.rmtree(path.parent, ignore_errors=True)


def _write(cohort: Cohort) -> None:
    path = record_path(cohort.name)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    matrix = path.with_name(f"expression-{cohort.data_hash}.parquet")
    if not matrix.exists():
        _write_matrix(matrix, cohort)
    record = {
        "format_version": FORMAT_VERSION,
        "name": cohort.name,
        "matrix": matrix.name,
        "gene_count": len(cohort.genes),
        "simulated": cohort.simulated,
        "studies": {name: study.model_dump() for name, study in cohort.studies.items()},
        "notes": cohort.notes,
        "colours": cohort.colours,
        **cohort.annotations(),
    }
    with replacing(path) as partial:
        partial.write_text(json.dumps(record), encoding="utf-8")
    for superseded in set(path.parent.glob("*.parquet")) - {matrix}:
        superseded.unlink()


def _write_matrix(path: Path, cohort: Cohort) -> None:
    row = pa.list_(pa.field("element", pa.float32(), nullable=False), len(cohort.samples))
    rows = pa.FixedSizeListArray.from_arrays(pa.array(cohort.values.ravel()), type=row)
    table = pa.table({"gene": pa.array(cohort.genes, pa.string()), "log2": rows})
    plainly = {"compression": "none", "use_dictionary": False, "write_statistics": False}
    with replacing(path) as partial:
        pq.write_table(table, partial, row_group_size=1000, write_batch_size=100_000, **plainly)


@lru_cache(maxsize=4)
def _read(name: str, path: Path, file_state: tuple[int, ...]) -> Cohort:
    record = read_record(name)
    try:
        genes, values = _read_matrix(path.with_name(record["matrix"]), len(record["samples"]["names"]))
    except (FileNotFoundError, pa.ArrowInvalid):
        raise UserError(f"The values of '{name}' are missing or damaged. Import it again.") from None
    return Cohort(
        record["name"],
        genes,
        pd.DataFrame(),
        values,
        {study: Study(**fields) for study, fields in record["studies"].items()},
        colours=record["colours"],
        notes=tuple(record["notes"]),
        simulated=record["simulated"],
    ).with_annotations(record)


@lru_cache(maxsize=4)
def _read_matrix(path: Path, sample_count: int) -> tuple[pd.Index, Floats]:
    """A file is named after its content, so it can be kept across edits of the labels."""
    with pq.ParquetFile(path) as stored:
        genes = pd.Index(stored.read(["gene"])["gene"].to_pylist(), name="gene")
        values = np.empty((len(genes), sample_count), np.float32)
        start = 0
        for batch in stored.iter_batches(1000, columns=["log2"]):
            values[start : start + len(batch)] = batch["log2"].flatten().to_numpy().reshape(len(batch), -1)
            start += len(batch)
    return genes, values


def ensure_cohort(name: str, work: Work) -> str:
    """A cohort that is stored already stays as it is, with its edits."""
    from renalmap.analysis.download.cohort import download_cohort

    if not cohort_exists(name):
        save_cohort(download_cohort(name, work, cache=cache_folder("downloads")))
    return name
