"""The bounded cache on disk. It only saves time, so a damaged entry or a full disk is just a miss."""

import logging
import shutil
import sqlite3
from pathlib import Path
from typing import Any

import diskcache

from renalmap.library.cache.codec import decode, encode

SIZE_LIMIT = 2 * 2**30
log = logging.getLogger(__name__)


class _NoPickle(diskcache.Disk):
    """diskcache would unpickle whatever a row holds."""

    def fetch(self, mode: int, filename: str, value: Any, read: bool) -> Any:
        if mode == diskcache.core.MODE_PICKLE:
            raise ValueError("refused a pickled cache entry")
        return super().fetch(mode, filename, value, read)


class DiskCache:
    def __init__(self, folder: Path) -> None:
        try:
            self._entries = self._open(folder)
        except sqlite3.DatabaseError:
            shutil.rmtree(folder)
            self._entries = self._open(folder)

    @staticmethod
    def _open(folder: Path) -> diskcache.Cache:
        return diskcache.Cache(folder, disk=_NoPickle, size_limit=SIZE_LIMIT, sqlite_secure_delete=1)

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
