"""Compute each thing once: memory first, then disk, and equal requests wait for one computation."""

import dataclasses
import logging
import os
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd
from cachetools import LRUCache

from renalmap.analysis.arrays import digest
from renalmap.library.codec import decode, encode
from renalmap.library.store.home import made, remove_folder, replacing
from renalmap.library.versions import algorithm_version, library_versions

DISK_LIMIT = 2 * 2**30
MEMORY_LIMIT = 2**30
_LEAST_SIZE = 2**20  # that an entry counts for, which keeps the folder quick to list

Result = TypeVar("Result")
log = logging.getLogger(__name__)


class DiskCache:
    """A file for each result. It only saves time, so a damaged entry or a full or read-only disk is just a miss."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._room = 0  # bytes that may be written before the folder is measured again

    def __getitem__(self, key: str) -> Any:
        try:
            return decode((self._folder / key).read_bytes())
        except OSError:
            raise KeyError(key) from None
        except Exception as error:
            log.warning("A cached result was unreadable and will be computed again (%s).", error)
            raise KeyError(key) from error

    def __setitem__(self, key: str, value: object) -> None:
        packed = encode(value)
        with suppress(OSError):
            with replacing(made(self._folder) / key, durable=False) as partial:
                partial.write_bytes(packed)
            self._room -= max(len(packed), _LEAST_SIZE)
            if self._room < 0:
                self._drop_oldest()

    def clear(self) -> None:
        remove_folder(self._folder)

    def _drop_oldest(self) -> None:
        self._room = DISK_LIMIT // 20  # other processes write too
        paths = (Path(folder, name) for folder, _, names in os.walk(self._folder) for name in names)
        total = self._room
        for path, state in sorted(
            ((path, path.stat()) for path in paths), key=lambda pair: -pair[1].st_mtime_ns
        ):
            total += max(state.st_size, _LEAST_SIZE)
            if total > DISK_LIMIT:
                path.unlink(missing_ok=True)


class ResultCache:
    def __init__(self, folder: Path | None) -> None:
        """With no folder, nothing reaches the disk."""
        self._disk = DiskCache(folder) if folder else None
        self._memory: LRUCache[str, Any] = LRUCache(MEMORY_LIMIT, getsizeof=_size)
        self._lock = threading.Lock()
        self._computing: WeakValueDictionary[str, threading.RLock] = WeakValueDictionary()

    def __call__(self, key: Sequence[object], compute: Callable[[], Result], *, on_disk: bool) -> Result:
        name = _entry_name(key)
        with self._lock:
            turn = self._computing.setdefault(name, threading.RLock())
        with turn:
            with suppress(KeyError):
                return self._find(name, on_disk)
            result = compute()
            self._keep(name, result)
            if on_disk and self._disk:
                self._disk[name] = result
            return result

    def holds(self, key: Sequence[object]) -> bool:
        with suppress(KeyError):
            self._find(_entry_name(key), on_disk=True)
            return True
        return False

    def clear(self) -> None:
        with self._lock:
            self._memory.clear()
        if self._disk:
            self._disk.clear()

    def _find(self, name: str, on_disk: bool) -> Any:
        with self._lock:
            if name in self._memory or not (on_disk and self._disk):
                return self._memory[name]
        result = self._disk[name]
        self._keep(name, result)
        return result

    def _keep(self, name: str, result: object) -> None:
        with self._lock, suppress(ValueError):  # raised for a result larger than the whole cache
            self._memory[name] = result


def _entry_name(key: Sequence[object]) -> str:
    return digest(algorithm_version(), library_versions(), *key)


def _size(value: Any) -> int:
    match value:
        case np.ndarray() | pd.Series() | pd.Index():
            return value.nbytes
        case pd.DataFrame():
            return 8 * value.size
        case dict():
            return _size(list(value.values()))
        case list() | tuple():
            return sys.getsizeof(value) + sum(map(_size, value))
    return _size(vars(value)) if dataclasses.is_dataclass(value) else sys.getsizeof(value)
