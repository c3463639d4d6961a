"""Numba's `njit`, with a cache that only saves time: a full, read-only or damaged one means compiling again.

Numba has no setting for that. Importing this module changes it for umap-learn's kernels too.
"""

from contextlib import suppress
from typing import Any

from numba import njit
from numba.core import caching, dispatcher
from numba.np.ufunc import ufuncbuilder

__all__ = ["njit"]


class _Cache(caching.FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(Exception):  # a damaged pickle can raise anything
            return super().load_overload(sig, target_context)
        with suppress(OSError):
            self.flush()
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


def _cache_if_possible(function: Any) -> Any:
    try:
        return _Cache(function)
    except RuntimeError:  # no folder can be written
        return caching.NullCache()


for _module in (dispatcher, ufuncbuilder):
    vars(_module)["FunctionCache"] = _cache_if_possible
