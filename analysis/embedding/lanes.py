"""Sixteen float32 values that Numba kernels treat as one number.

LLVM maps the type to whatever the processor has: one AVX-512 register, two of AVX2 or four of NEON. Loops
this short gain little from automatic vectorisation. Arithmetic, `abs`, `min` and `max` work lane by lane, and
a plain number is spread over all lanes.
"""

from types import ModuleType
from typing import Any

import numpy as np

from renalmap.analysis.arrays import Floats
from renalmap.analysis.compiling import Deferred, njit

WIDTH = 16
Lanes = Any  # exists only inside kernels


def _intrinsics() -> ModuleType:
    from renalmap.analysis.embedding import intrinsics

    return intrinsics


def _instruction(name: str) -> Deferred:
    return Deferred(lambda: getattr(_intrinsics(), name))


_KERNELS_ONLY: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}  # quicker to compile

kernel = njit(after=_intrinsics, nogil=True, cache=True, error_model="numpy")
# Cached only inside its caller. A cache's index names the arguments' classes, and fails to load if one has moved.
stage = njit(after=_intrinsics, nogil=True, error_model="numpy")
inlined = njit(forceinline=True, error_model="numpy", **_KERNELS_ONLY)

load, store, spread, total, sqrt = map(_instruction, ("load", "store", "spread", "total", "sqrt"))
where_less, any_less = map(_instruction, ("where_less", "any_less"))
add_byte_differences, sums_as_numbers = map(_instruction, ("add_byte_differences", "sums_as_numbers"))
_floor, _bits_as_number, _number_as_bits = map(_instruction, ("floor", "bits_as_number", "number_as_bits"))


@inlined
def log2(x: Lanes) -> Lanes:
    """Within 0.008. A float's bits, read as an integer, are its logarithm but for a small bulge."""
    rough = _bits_as_number(x) * 2.0**-23 - 127
    part = rough - _floor(rough)
    return rough + part * (0.3466 - 0.3466 * part)


@inlined
def exp2(x: Lanes) -> Lanes:
    """Within 0.02%, for x between -126 and 127."""
    part = x - _floor(x)
    bulge = part * (0.3046 + part * (-0.2263 - 0.0783 * part))
    return _number_as_bits((x - bulge) * 2.0**23 + 127 * 2.0**23)


@inlined
def padded(count: int) -> int:
    return (count + WIDTH - 1) // WIDTH * WIDTH


@njit(**_KERNELS_ONLY)
def table_of_zeros(rows: int, columns: int) -> Floats:
    """Starts on a cache line, so that no load straddles two."""
    room = np.zeros(rows * columns + WIDTH, np.float32)
    skip = -np.intp(room.ctypes.data // 4) % WIDTH
    return room[skip : skip + rows * columns].reshape(rows, columns)
