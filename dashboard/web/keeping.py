"""Things held in memory for one viewer under a token that nobody else can guess. Nothing reaches the disk."""

import secrets
import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from cachetools import TTLCache

from renalmap.analysis.errors import UserError

Thing = TypeVar("Thing")


class Keeping(Generic[Thing]):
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
