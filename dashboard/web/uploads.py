"""Uploads and other things held in memory for one viewer, under a token that nobody else can guess."""

import secrets
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Generic, TypeVar

from cachetools import TTLCache
from flask import Flask, request

from renalmap.analysis.errors import UserError

Thing = TypeVar("Thing")

LARGEST_UPLOAD = 200 * 2**20


class HeldInMemory(Generic[Thing]):
    """Nothing reaches the disk."""

    def __init__(
        self, when_gone: str, *, capacity: int, minutes: int, size: Callable[[Thing], int] | None = None
    ) -> None:
        self._when_gone = when_gone
        self._things: TTLCache[str, Thing] = TTLCache(capacity, minutes * 60, getsizeof=size)
        self._lock = threading.Lock()

    def put(self, thing: Thing) -> str:
        token = secrets.token_urlsafe(18)
        with self._lock:
            self._things[token] = thing
        return token

    def get(self, token: str) -> Thing:
        with self._lock:
            if token not in self._things:
                raise UserError(self._when_gone)
            return self._things[token]


# Files from a drop zone. They stay in memory, and their names never enter a URL.
_files: HeldInMemory[bytes] = HeldInMemory(
    "The uploaded file is no longer held in memory. Drop it again.",
    capacity=4 * LARGEST_UPLOAD,
    minutes=60,
    size=len,
)


def uploaded_files(dropped: Sequence[Mapping[str, str]] | None) -> list[tuple[str, bytes]]:
    """Name and content of each file in a drop zone's store."""
    return [(file["name"], _files.get(file["token"])) for file in dropped or ()]


def register(server: Flask) -> None:
    @server.post("/upload")
    def receive() -> str:
        request.max_content_length = LARGEST_UPLOAD
        return _files.put(request.get_data(cache=False))
