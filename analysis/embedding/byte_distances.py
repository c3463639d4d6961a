"""A large cohort's Manhattan distances, on values cut to a byte, and each sample's nearest by them."""

import numpy as np

from renalmap.analysis.arrays import Floats, Integers, Mask
from renalmap.analysis.embedding.lanes import (
    WIDTH,
    Lanes,
    add_to_bits,
    any_less,
    floor,
    inlined,
    keep_rolled,
    kernel,
    load,
    number_as_bits,
    padded,
    spread,
    store,
    sums_as_numbers,
    table_of_zeros,
    total,
)
from renalmap.analysis.embedding.lanes import add_byte_differences as add

SCALED_GENES = 100  # of a draw, which set the size of a byte's step
HEADROOM = 1.5
MOST_WIDTHS = 8  # a gene is cut to this many typical widths, lest it leave the others few steps

# A key is a distance and then a sample's number in the bits of one float, so that sorting keys sorts both.
KEY_BITS = 30
LEAST_KEY = 2**23  # the smallest normal float


@inlined
def _middle_and_width(values: Floats, gene: int) -> tuple[float, float]:
    """Of a gene's range, averaged over the lanes, so that one wild value counts for a sixteenth."""
    low = high = load(values, gene, 0)
    for at in range(WIDTH, values.shape[1] - WIDTH + 1, WIDTH):
        low, high = min(low, load(values, gene, at)), max(high, load(values, gene, at))
    return total(low + high) / (2 * WIDTH), total(high - low) / WIDTH


@inlined
def _byte_scale(values: Floats, genes: Integers) -> float:
    """Steps to a unit, such that the widest gene fits. One step for all genes keeps the distances."""
    widest, logs, varying = 0.0, 0.0, 0
    for gene in genes[:: len(genes) // SCALED_GENES + 1]:
        width = _middle_and_width(values, gene)[1]
        if width > 0:
            widest, logs, varying = max(widest, width), logs + np.log(width), varying + 1
    return 255 / (HEADROOM * min(widest, MOST_WIDTHS * np.exp(logs / varying))) if varying else 1.0


@inlined
def _as_bytes(values: Floats, genes: Integers, order: Integers) -> Integers:
    """A panel for each block of samples. Each of its words holds eight genes of one sample."""
    n, scale, groups = values.shape[1], np.float32(_byte_scale(values, genes)), (len(genes) + 7) // 8
    panels = table_of_zeros(padded(n) // WIDTH, 2 * groups * WIDTH).view(np.uint64)
    halves = np.zeros((2, padded(n)), np.uint32)
    for group in range(groups):
        halves[:] = 0
        for place, gene in enumerate(genes[8 * group : 8 * group + 8]):
            row, half, shift = values[gene], halves[place // 4], np.uint32(8 * (place % 4))
            middle = np.float32(_middle_and_width(values, gene)[0])
            for i in range(n):
                level = min(max((row[i] - middle) * scale + np.float32(128), np.float32(0)), np.float32(255))
                half[i] |= np.uint32(np.int32(level)) << shift
        for block in range(len(panels)):
            for lane in range(min(WIDTH, n - block * WIDTH)):
                i, at = order[np.uintp(block * WIDTH + lane)], np.uintp(group * WIDTH + lane)
                panels[block, at] = halves[0, i] | np.uint64(halves[1, i]) << np.uint64(32)
    return panels


@inlined
def _byte_tile(panels: Integers, first: int, second: int, unit: float, tile: Floats) -> None:
    """A row of distances to the second block for each sample of the first. Two at a time fit AVX2's registers."""
    for i in range(0, WIDTH, 2):
        own = panels[first, i:]
        a = b = c = d = spread(0)
        for group in range(panels.shape[1] // WIDTH):
            keep_rolled()
            at = np.uintp(group * WIDTH)
            later, p, q = at + np.uintp(8), own[at], own[at + np.uintp(1)]
            a, b = add(a, panels, second, at, p), add(b, panels, second, later, p)
            c, d = add(c, panels, second, at, q), add(d, panels, second, later, q)
        store(tile, i, 0, floor(sums_as_numbers(a, b) * unit))
        store(tile, i + 1, 0, floor(sums_as_numbers(c, d) * unit))


@inlined
def _key_layout(n: int, gene_count: int) -> tuple[int, float]:
    """The room that numbers take in a key, and what a distance is multiplied by so that the longest fits the rest."""
    room, unit = 1, 1.0
    while room < n:
        room *= 2
    while 255 * gene_count * unit * room >= 2**KEY_BITS:
        unit /= 2
    return room, unit


@inlined
def _offer(key: Lanes, start: int, keys: Floats) -> None:
    """One step of an insertion sort for a block of samples at once."""
    if any_less(key, load(keys, len(keys) - 1, start)):
        for rank in range(len(keys)):
            held = load(keys, rank, start)
            store(keys, rank, start, min(key, held))
            key = max(key, held)


@kernel
def nearest_by_bytes(
    values: Floats, draws: Integers, order: Integers, searched: Mask, neighbours: Floats, reaches: Floats
) -> None:
    """Among the `searched` pairs of blocks. It holds no matrix of all pairs.

    Samples are numbered by their places in `order`.
    """
    n = values.shape[1]
    room, unit = _key_layout(n, draws.shape[1])
    tile, turned = table_of_zeros(WIDTH, WIDTH), table_of_zeros(WIDTH, WIDTH)
    keys = table_of_zeros(reaches.shape[1], reaches.shape[2])
    bits = keys.view(np.int32)
    for draw in range(len(draws)):
        panels = _as_bytes(values, draws[draw], order)
        keys[:] = np.inf
        for second in range(len(panels)):
            start = second * WIDTH
            for first in range(second, -1, -1):  # the likeliest first, after which few others get in
                if not searched[second, first]:
                    continue
                _byte_tile(panels, first, second, unit, tile)
                other, wanted = first * WIDTH, False
                for i in range(min(WIDTH, n - other)):
                    if first == second:
                        tile[i, i] = 2**KEY_BITS / room
                    distances = number_as_bits(load(tile, i, 0) * room)
                    store(tile, i, 0, distances)
                    _offer(add_to_bits(distances, LEAST_KEY + other + i), start, keys)
                    wanted |= any_less(add_to_bits(distances, LEAST_KEY), spread(keys[-1, other + i]))
                if wanted and first < second:
                    for i in range(WIDTH):
                        for j in range(WIDTH):
                            turned[j, i] = tile[i, j]
                    for j in range(min(WIDTH, n - start)):
                        _offer(add_to_bits(load(turned, j, 0), LEAST_KEY + start + j), other, keys)
        for rank in range(len(keys)):
            for i in range(keys.shape[1]):
                key = bits[rank, i] - LEAST_KEY
                number = key & room - 1
                neighbours[draw, rank, i], reaches[draw, rank, i] = number, (key - number) * (1 / room)


@kernel
def byte_distance_matrix(values: Floats, genes: Integers) -> Floats:
    """As `distance_matrix`, with the distances that `nearest_by_bytes` goes by."""
    n = values.shape[1]
    panels, unit = _as_bytes(values, genes, np.arange(n).astype(np.uint32)), _key_layout(n, len(genes))[1]
    distances, tile = table_of_zeros(padded(n), padded(n)), table_of_zeros(WIDTH, WIDTH)
    for second in range(len(panels)):
        for first in range(second + 1):
            _byte_tile(panels, first, second, unit, tile)
            for i in range(WIDTH):
                store(distances, first * WIDTH + i, second * WIDTH, load(tile, i, 0))
                for j in range(WIDTH):
                    distances[second * WIDTH + i, first * WIDTH + j] = tile[j, i]
    for i in range(n):
        distances[i, i] = np.inf
    return distances
