"""Names for array types, blocks of rows, and content hashes for cache keys and for telling whether data changed."""

import hashlib
import json
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from renalmap.analysis.work import threaded_map

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Texts = NDArray[Any]

VALUES_AT_ONCE = 2**17


def row_blocks(rows: int, columns: int) -> Iterator[slice]:
    """So few rows at a time that they and their working copies stay in the processor's cache."""
    step = max(1, VALUES_AT_ONCE // columns)
    return (slice(start, start + step) for start in range(0, rows, step))


def fill_by_blocks(fill: Callable[[slice], None], rows: int, columns: int) -> None:
    """`fill` writes the results of its own rows. The blocks are shared between threads."""
    list(threaded_map(fill, row_blocks(rows, columns)))


def digest(*parts: object) -> str:
    """Hash arrays, pydantic models and anything that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=_as_json).encode()).hexdigest()[:32]


def _as_json(part: Any) -> Any:
    if isinstance(part, BaseModel):
        return part.model_dump(mode="json")
    if isinstance(part, np.ndarray) and part.dtype != object:
        return [part.dtype.str, part.shape, hashlib.sha256(np.ascontiguousarray(part).data).hexdigest()]
    return part.tolist()
