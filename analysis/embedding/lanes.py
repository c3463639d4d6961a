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
MEAN_BULGE = 0.0573  # of log2(1 + x) over x, between 0 and 1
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

load, store, spread, total = map(_instruction, ("load", "store", "spread", "total"))
sqrt, floor, where_less, any_less = map(_instruction, ("sqrt", "floor", "where_less", "any_less"))
add_byte_differences, sums_as_numbers = map(_instruction, ("add_byte_differences", "sums_as_numbers"))
gather, scatter_add, clip, keep_rolled = map(_instruction, ("gather", "scatter_add", "clip", "keep_rolled"))
bits_as_number, number_as_bits, add_to_bits = map(
    _instruction, ("bits_as_number", "number_as_bits", "add_to_bits")
)


@inlined
def log2(x: Lanes) -> Lanes:
    """Within 0.008. A float's bits, read as an integer, are its logarithm but for a small bulge."""
    rough = bits_as_number(x) * 2.0**-23 - 127
    part = rough - floor(rough)
    return rough + part * (0.3466 - 0.3466 * part)


@inlined
def exp2(x: Lanes) -> Lanes:
    """Within 0.02%, for x between -126 and 127."""
    part = x - floor(x)
    bulge = part * (0.3046 + part * (-0.2263 - 0.0783 * part))
    return number_as_bits((x - bulge) * 2.0**23 + 127 * 2.0**23)


@inlined
def rough_power(x: Lanes, exponent: float, offset: np.float32) -> Lanes:
    """`factor * x**exponent`, right on average and within 12%, given `power_offset(factor, exponent)`.

    It leaves both bulges in, and takes a fifth of the instructions.
    """
    return number_as_bits(bits_as_number(x) * exponent + offset)


@inlined
def power_offset(factor: float, exponent: float) -> np.float32:
    return np.float32((np.log2(factor) + (1 - exponent) * (127 - MEAN_BULGE)) * 2**23)


@inlined
def padded(count: int) -> int:
    return (count + WIDTH - 1) // WIDTH * WIDTH


@njit(**_KERNELS_ONLY)
def table_of_zeros(rows: int, columns: int) -> Floats:
    """Starts on a cache line, so that no load straddles two."""
    room = np.zeros(rows * columns + WIDTH, np.float32)
    skip = -np.intp(room.ctypes.data // 4) % WIDTH
    return room[skip : skip + rows * columns].reshape(rows, columns)
