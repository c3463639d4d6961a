"""Importing this makes Numba's cache one that only saves time: a full, read-only or damaged one means compiling again.

Numba has no setting for that. It holds for umap-learn's kernels too.
"""

from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from numba.core import caching, dispatcher
from numba.np.ufunc import ufuncbuilder

# Kernels in other files take in this code, and Numba watches only a kernel's own file.
_SHARED = ("embedding/intrinsics.py", "embedding/lanes.py", "embedding/layout.py")
_SHARED_STAMP = sha256(b"".join((Path(__file__).parent / name).read_bytes() for name in _SHARED)).digest()


class _Cache(caching.FunctionCache):
    def __init__(self, function: Any) -> None:
        super().__init__(function)
        if str(function.__module__).startswith("renalmap."):
            self._cache_file._source_stamp = self._cache_file._source_stamp, _SHARED_STAMP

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
