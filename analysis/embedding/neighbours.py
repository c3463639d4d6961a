"""Distances between samples over a draw of genes, and each sample's nearest neighbours."""

import numpy as np

from renalmap.analysis.arrays import Floats, Integers
from renalmap.analysis.embedding.lanes import (
    WIDTH,
    Lanes,
    any_less,
    inlined,
    keep_rolled,
    kernel,
    load,
    padded,
    spread,
    sqrt,
    store,
    table_of_zeros,
    where_less,
)

COSINE, MANHATTAN, EUCLIDEAN = range(3)
METRIC_CODES = {"cosine": COSINE, "manhattan": MANHATTAN, "euclidean": EUCLIDEAN}
STRIP = 256  # samples whose neighbours are sorted together, so that the distances are read along their rows
GENES_AT_ONCE = 256  # two panels of this many genes fit the first-level cache


@inlined
def _cosine_scales(values: Floats, genes: Integers) -> Floats:
    """Between samples of length √½, the squared distance is the cosine distance, with no cancellation."""
    scales = np.zeros(values.shape[1])
    for gene in genes:
        for sample in range(len(scales)):
            scales[sample] += values[gene, sample] * values[gene, sample]
    for sample in range(len(scales)):
        scales[sample] = 1 / np.sqrt(2 * scales[sample] + 1e-30)
    return scales


@inlined
def _gather(values: Floats, genes: Integers, panels: Floats) -> None:
    """Copy the genes into one panel for each block of samples, so that a block's values lie together."""
    n = values.shape[1]
    whole = n // WIDTH
    for row in range(len(genes)):
        gene = genes[row]
        for block in range(whole):
            store(panels, block, row * WIDTH, load(values, gene, block * WIDTH))
        for lane in range(n - whole * WIDTH):
            panels[whole, row * WIDTH + lane] = values[gene, whole * WIDTH + lane]


@inlined
def _add(sums: Lanes, difference: Lanes, squared: bool) -> Lanes:
    """Summing quarters changes no digit, and moves the sums to the multipliers, which would be idle."""
    return sums + difference * difference if squared else sums + abs(difference) * 0.25


@inlined
def _add_differences(panels: Floats, gene_count: int, squared: bool, sums: Floats) -> None:
    """Four samples against a block at a time, on and above the diagonal."""
    one, whole = np.uintp(1), 1 if squared else 4
    for block in range(len(panels)):
        start = block * WIDTH
        for i in range(0, start + WIDTH, 4):
            own = panels[i // WIDTH, i % WIDTH :]
            a = b = c = d = spread(0)
            for gene in range(gene_count):
                at = np.uintp(gene * WIDTH)
                others = load(panels, block, at)
                a, b = _add(a, others - own[at], squared), _add(b, others - own[at + one], squared)
                keep_rolled()
                at += one + one
                c, d = _add(c, others - own[at], squared), _add(d, others - own[at + one], squared)
            store(sums, i, start, load(sums, i, start) + a * whole)
            store(sums, i + 1, start, load(sums, i + 1, start) + b * whole)
            store(sums, i + 2, start, load(sums, i + 2, start) + c * whole)
            store(sums, i + 3, start, load(sums, i + 3, start) + d * whole)


@kernel
def distance_matrix(values: Floats, genes: Integers, metric: int) -> Floats:
    """Padded to whole blocks, and infinite on the diagonal: no sample is its own neighbour."""
    n = values.shape[1]
    size = padded(n)
    distances = table_of_zeros(size, size)
    panels = table_of_zeros(size // WIDTH, GENES_AT_ONCE * WIDTH)
    scales = table_of_zeros(1, size)
    if metric == COSINE:
        for sample, scale in enumerate(_cosine_scales(values, genes)):
            scales[0, sample] = scale
    for first in range(0, len(genes), GENES_AT_ONCE):
        some = genes[first : first + GENES_AT_ONCE]
        _gather(values, some, panels)
        if metric == COSINE:
            for block in range(len(panels)):
                for at in range(0, len(some) * WIDTH, WIDTH):
                    store(panels, block, at, load(panels, block, at) * load(scales, 0, block * WIDTH))
        if metric == MANHATTAN:  # a constant gives each its own loop
            _add_differences(panels, len(some), False, distances)
        else:
            _add_differences(panels, len(some), True, distances)
    for start in range(0, size, WIDTH):
        for i in range(start + WIDTH):
            if metric == EUCLIDEAN:
                store(distances, i, start, sqrt(load(distances, i, start)))
            if i < start:
                for j in range(start, start + WIDTH):
                    distances[j, i] = distances[i, j]
    for i in range(n):
        distances[i, i] = np.inf
    return distances


def distances_by_products(values: Floats, genes: Integers, metric: int) -> Floats:
    """As `distance_matrix`, but for Manhattan. In a large cohort one matrix product is three times as quick."""
    n = values.shape[1]
    drawn = np.zeros((len(genes), n + -n % WIDTH), np.float32)
    own = drawn[:, :n]
    own[:] = values[genes]
    if metric == COSINE:
        own /= np.sqrt(2 * np.einsum("ij,ij->j", own, own, dtype=float) + 1e-30)
    own -= own.mean(axis=1, keepdims=True)  # or the products would drown their differences
    distances = drawn.T @ drawn
    _from_products(distances, metric == EUCLIDEAN)
    return distances


@kernel
def _from_products(products: Floats, take_root: bool) -> None:
    squares = table_of_zeros(1, len(products))
    for i in range(len(products)):
        squares[0, i] = products[i, i]
    for i in range(len(products)):
        for at in range(0, len(products), WIDTH):
            squared = max(load(squares, 0, at) + squares[0, i] - 2 * load(products, i, at), 0)
            store(products, i, at, sqrt(squared) if take_root else squared)
        products[i, i] = np.inf


@inlined
def _offer(reach: Lanes, candidate: int, start: int, neighbours: Floats, reaches: Floats) -> None:
    """One step of an insertion sort for a block of samples at once. Candidates must come in order.

    The neighbours' numbers are floats, so that they can travel in lanes beside their distances.
    """
    last, neighbour = len(reaches) - 1, spread(candidate)
    if any_less(reach, load(reaches, last, start)):
        offered = reach  # by which equals keep their order
        for rank in range(min(candidate, last) + 1):
            held_reach, held = load(reaches, rank, start), load(neighbours, rank, start)
            store(reaches, rank, start, min(reach, held_reach))
            store(neighbours, rank, start, where_less(offered, held_reach, neighbour, held))
            neighbour = where_less(offered, held_reach, held, neighbour)
            reach = max(reach, held_reach)


@kernel
def find_nearest(distances: Floats, n: int, neighbours: Floats, reaches: Floats) -> None:
    """Fill two tables from `neighbour_tables`, nearest first."""
    for first in range(0, n, STRIP):
        for candidate in range(n):
            for start in range(first, min(first + STRIP, n), WIDTH):
                _offer(load(distances, candidate, start), candidate, start, neighbours, reaches)


@kernel
def nearest_in_draws(
    values: Floats, draws: Integers, metric: int, neighbours: Floats, reaches: Floats
) -> None:
    for draw in range(len(draws)):
        distances = distance_matrix(values, draws[draw], metric)
        find_nearest(distances, values.shape[1], neighbours[draw], reaches[draw])


def neighbour_tables(draw_count: int, n_neighbors: int, n: int) -> tuple[Floats, Floats]:
    """Room for the neighbours and their distances. UMAP counts a sample among its own `n_neighbors`."""
    shape = (draw_count, n_neighbors - 1, n + -n % WIDTH)
    return np.zeros(shape, np.float32), np.full(shape, np.inf, np.float32)


def read_only(values: Floats) -> Floats:
    """Numba would compile once for writeable arrays and again for read-only ones."""
    view = np.ascontiguousarray(values, np.float32).view()
    view.flags.writeable = False
    return view
