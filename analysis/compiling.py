"""Numba's `njit`, put off until a kernel is first used. Numba takes 0.2 s to import, and a cached result needs none."""

import threading
from collections.abc import Callable
from typing import Any

_loading = threading.RLock()


class Deferred:
    """Stands for something of Numba's, in Python and inside other kernels."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self._make = make
        self._made: Any = None

    def made(self) -> Any:
        if self._made is None:
            with _loading:
                self._made = self._made or self._make()
        return self._made

    def __call__(self, *arguments: Any) -> Any:
        return self.made()(*arguments)

    @property
    def _numba_type_(self) -> Any:
        from numba.core.registry import cpu_target

        return cpu_target.typing_context.resolve_value_type(self.made())


def njit(*, after: Callable[[], object] = lambda: None, **options: Any) -> Callable[[Any], Any]:
    """`after` teaches Numba whatever else the kernel needs."""

    def make(function: Any) -> Any:
        import numba

        import renalmap.analysis.kernel_cache  # noqa: F401

        after()
        return numba.njit(**options)(function)

    return lambda function: Deferred(lambda: make(function))
