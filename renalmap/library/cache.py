"""Compute each thing once: memory first, then disk, and equal requests wait for one computation."""

import dataclasses
import logging
import shutil
import sqlite3
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import diskcache
import numpy as np
import pandas as pd
from cachetools import LRUCache

from renalmap.analysis.arrays import digest
from renalmap.library.codec import decode, encode
from renalmap.library.versions import algorithm_version, library_versions

DISK_LIMIT = 2 * 2**30
MEMORY_LIMIT = 2**30

Result = TypeVar("Result")
log = logging.getLogger(__name__)


class _NoPickle(diskcache.Disk):
    """diskcache would unpickle whatever a row holds."""

    def fetch(self, mode: int, filename: str, value: Any, read: bool) -> Any:
        if mode == diskcache.core.MODE_PICKLE:
            raise ValueError("refused a pickled cache entry")
        return super().fetch(mode, filename, value, read)


class DiskCache:
    """It only saves time, so a damaged entry or a full disk is just a miss."""

    def __init__(self, folder: Path) -> None:
        try:
            self._entries = self._open(folder)
        except sqlite3.DatabaseError:
            shutil.rmtree(folder)
            self._entries = self._open(folder)

    @staticmethod
    def _open(folder: Path) -> diskcache.Cache:
        return diskcache.Cache(folder, disk=_NoPickle, size_limit=DISK_LIMIT, sqlite_secure_delete=1)

    def __getitem__(self, key: str) -> Any:
        try:
            return decode(self._entries[key])
        except KeyError:
            raise
        except Exception as error:
            log.warning("A cached result was unreadable and will be computed again (%s).", error)
            raise KeyError(key) from error

    def clear(self) -> None:
        self._entries.clear()

    def __setitem__(self, key: str, value: object) -> None:
        packed = encode(value)
        try:
            self._entries[key] = packed
        except (OSError, sqlite3.Error, diskcache.Timeout) as error:
            log.warning("A result could not be cached (%s).", error)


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
