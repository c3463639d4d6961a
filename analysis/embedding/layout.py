"""UMAP from nearest neighbours: the fuzzy graph, a spectral start and the optimised layout.

umap-learn samples edges and repelling pairs at random. Here each epoch takes the expectation of that gradient
over all pairs, which needs no random access and so runs in vector lanes. Points are 2 × n tables, padded to
whole blocks of `WIDTH` samples.
"""

from typing import NamedTuple

import numpy as np

from renalmap.analysis.arrays import Floats, Integers
from renalmap.analysis.embedding.lanes import (
    WIDTH,
    clip,
    exp2,
    inlined,
    kernel,
    load,
    log2,
    padded,
    spread,
    sqrt,
    stage,
    store,
    table_of_zeros,
    total,
    where_less,
)

# UMAP's own constants.
NEGATIVE_SAMPLES = 5
CLIP = 4
SOFTENING = 0.001
NARROWEST_BANDWIDTH = 0.001

# Ours, set by comparison with umap-learn (benchmarks/fidelity.py). It starts from a span of 10, and then
# separate clusters drift apart for 500 epochs; a wider start makes up for our fewer.
START_SPAN = 13
EPOCHS = 60
FIRST_RATE, MEAN_MEMORY, SQUARE_MEMORY = 1.25, 0.75, 0.9
NEWTON_STEPS = 10
WALK_STEPS = 60
JITTER = 0.01  # parts samples that have the same neighbours

STRIP = 128  # the strengths of this many samples against a block fit the first-level cache
FAR_AWAY = 1e4  # where the padding sits, too far to push anything


class Graph(NamedTuple):
    """A row of `weights` joins one sample, its partner, to a block. The empty row 0 serves other pairs."""

    weights: Floats
    row_of: Integers  # block × sample
    partners: Integers
    block_ends: Integers  # a block's rows lie together
    degrees: Floats  # 1 × samples


@inlined
def memberships_of(reaches: Floats, count: int) -> Floats:
    """Weights that decay beyond the nearest neighbour, at the rate that sums them to log2(n_neighbors)."""
    memberships = table_of_zeros(count, reaches.shape[1])
    for start in range(0, reaches.shape[1], WIDTH):
        nearest = summed = spread(0)
        for rank in range(count - 1, -1, -1):
            reach = load(reaches, rank, start)
            nearest, summed = where_less(0, reach, reach, nearest), summed + reach
        fastest = (count + 1) / (NARROWEST_BANDWIDTH * np.log(2) * summed + 1e-30)
        rate = spread(0)
        for _ in range(NEWTON_STEPS):
            mass = slope = spread(0)
            for rank in range(count):
                excess = max(load(reaches, rank, start) - nearest, 0)
                membership = exp2(max(0 - excess * rate, -40))
                store(memberships, rank, start, membership)
                mass, slope = mass + membership, slope + excess * membership
            step = log2(mass / np.log2(count + 1)) * mass / (slope + 1e-30)
            rate = min(max(rate + step, 0), fastest)
    return memberships


@kernel
def fuzzy_graph(neighbours: Floats, reaches: Floats, count: int, n: int) -> Graph:
    """The fuzzy union of each sample's memberships in its `count` nearest others."""
    size = padded(n)
    row_of = np.zeros((size // WIDTH, n), np.uint32)
    for rank in range(count):
        for i in range(n):
            j = int(neighbours[rank, i])
            row_of[i // WIDTH, j] = row_of[j // WIDTH, i] = 1

    partners = np.zeros(min(row_of.size, 2 * count * n) + 2, np.uint32)
    block_ends = np.zeros(len(row_of), np.uint32)
    rows = 1
    for block in range(len(row_of)):
        for i in range(n):
            used = row_of[block, i]
            partners[rows], row_of[block, i] = i, rows * used
            rows += used
        block_ends[block] = rows

    memberships = memberships_of(reaches, count)
    weights, degrees = table_of_zeros(rows, WIDTH), table_of_zeros(1, size)
    for rank in range(count):
        for i in range(n):
            j = int(neighbours[rank, i])
            gain = memberships[rank, i] * (np.float32(1) - weights[row_of[i // WIDTH, j], i % WIDTH])
            weights[row_of[i // WIDTH, j], i % WIDTH] += gain
            weights[row_of[j // WIDTH, i], j % WIDTH] += gain
            degrees[0, i] += gain
            degrees[0, j] += gain
    return Graph(weights, row_of, partners, block_ends, degrees)


@inlined
def orthonormalise(vectors: Floats, degrees: Floats) -> None:
    """Gram-Schmidt, weighted by degree, of rows 1 and 2 against the constant row 0."""
    for row in range(3):
        for earlier in range(row + 1):
            products = spread(0)
            for at in range(0, vectors.shape[1], WIDTH):
                products += load(vectors, row, at) * load(vectors, earlier, at) * load(degrees, 0, at)
            product = total(products)
            share = product if earlier < row else np.float32(1 - 1 / np.sqrt(product + 1e-30))
            for at in range(0, vectors.shape[1], WIDTH):
                store(vectors, row, at, load(vectors, row, at) - share * load(vectors, earlier, at))


@inlined
def first_modes(noise: Floats) -> Floats:
    modes = table_of_zeros(3, padded(noise.shape[1]))
    for i in range(noise.shape[1]):
        modes[0, i], modes[1, i], modes[2, i] = 1, noise[0, i], noise[1, i]
    return modes


@stage
def spectral_start(graph: Graph, noise: Floats) -> Floats:
    """The two slowest modes of a random walk on the graph, by power iteration from noise."""
    weights, _, partners, block_ends, degrees = graph
    modes, walked = first_modes(noise), first_modes(noise)
    for step in range(WALK_STEPS):
        first = 1
        for block in range(len(block_ends)):
            x = y = spread(0)
            for row in range(first, block_ends[block]):
                x += load(weights, row, 0) * modes[1, partners[row]]
                y += load(weights, row, 0) * modes[2, partners[row]]
            first, at = block_ends[block], block * WIDTH
            # Staying put now and then damps the modes that alternate in sign.
            moving = 0.75 / max(load(degrees, 0, at), 1e-6)
            store(walked, 1, at, x * moving + 0.25 * load(modes, 1, at))
            store(walked, 2, at, y * moving + 0.25 * load(modes, 2, at))
        modes, walked = walked, modes
        if step % 5 == 4:
            orthonormalise(modes, degrees)
    return points_from(modes, noise)


@inlined
def points_from(modes: Floats, noise: Floats) -> Floats:
    n, size = noise.shape[1], modes.shape[1]
    points = table_of_zeros(2, size)
    for axis in range(2):
        low, high = np.inf, -np.inf
        for i in range(n):
            low, high = min(low, modes[axis + 1, i]), max(high, modes[axis + 1, i])
        for i in range(n):
            scaled = (modes[axis + 1, i] - low) / (high - low + 1e-30)
            points[axis, i] = START_SPAN * scaled + JITTER * noise[axis, i]
        for i in range(n, size):
            points[axis, i] = FAR_AWAY
    return points


@inlined
def _pair_strengths(points: Floats, start: int, strip: range, curve: Floats, strengths: Floats) -> None:
    """Push and pull per unit of distance, between a block and each sample of a strip.

    The processor overlaps the turns of a short loop far better than those of a long one, hence two of them.
    """
    log_a, b = np.float32(np.log2(curve[0])), np.float32(curve[1])
    x, y = load(points, 0, start), load(points, 1, start)
    for i in strip:
        dx, dy = x - points[0, i], y - points[1, i]
        squared = dx * dx + (dy * dy + SOFTENING)
        store(strengths, i % STRIP, 0, squared)
        store(strengths, i % STRIP, WIDTH, b * log2(squared) + log_a)
    for row in range(len(strip)):
        squared, power = load(strengths, row, 0), exp2(load(strengths, row, WIDTH))
        push = (b + b) / (squared * power + squared)
        store(strengths, row, 0, push)
        store(strengths, row, WIDTH, power * push)


@inlined
def _sum_forces(
    graph: Graph, points: Floats, curve: Floats, forces: Floats, recoils: Floats, strengths: Floats
) -> None:
    """Each pair is visited once. The force on a block stays in lanes, and its recoil is summed at the end."""
    weights, row_of, _, _, degrees = graph
    n = row_of.shape[1]
    # An edge pulls from both of its ends, and so counts twice against the samples that repel.
    repulsion = np.float32(NEGATIVE_SAMPLES / (2 * n))
    for block in range(len(row_of)):
        start, end = block * WIDTH, min((block + 1) * WIDTH, n)
        x, y, exposure = load(points, 0, start), load(points, 1, start), load(degrees, 0, start) * repulsion
        force_x = force_y = spread(0)
        for first in range(0, end, STRIP):
            # Unsigned, which spares Numba's test for a negative index.
            strip = range(np.uintp(first), np.uintp(min(first + STRIP, end)))
            _pair_strengths(points, start, strip, curve, strengths)
            for i in strip:
                dx, dy = x - points[0, i], y - points[1, i]
                push = load(strengths, i % STRIP, 0)
                pull = load(strengths, i % STRIP, WIDTH) * load(weights, row_of[block, i], 0)
                push_x, push_y = clip(push * dx, CLIP), clip(push * dy, CLIP)
                pull_x, pull_y = pull * dx, pull * dy
                force_x += exposure * push_x - pull_x
                force_y += exposure * push_y - pull_y
                if i < np.uintp(start):
                    own = degrees[0, i] * repulsion
                    store(recoils, i, 0, load(recoils, i, 0) + pull_x - own * push_x)
                    store(recoils, i, WIDTH, load(recoils, i, WIDTH) + pull_y - own * push_y)
        store(forces, 0, start, force_x)
        store(forces, 1, start, force_y)
    for i in range(points.shape[1] - WIDTH):
        for axis in range(2):
            forces[axis, i] += total(load(recoils, i, axis * WIDTH))
            store(recoils, i, axis * WIDTH, spread(0))


@inlined
def adam_step(epoch: int, forces: Floats, means: Floats, squares: Floats, points: Floats) -> None:
    """At a rate that falls to nothing."""
    unbias = np.sqrt(1 - SQUARE_MEMORY ** (epoch + 1)) / (1 - MEAN_MEMORY ** (epoch + 1))
    rate = FIRST_RATE * (1 - epoch / EPOCHS) * unbias
    for axis in range(2):
        for at in range(0, points.shape[1], WIDTH):
            force = load(forces, axis, at)
            mean = MEAN_MEMORY * load(means, axis, at) + (1 - MEAN_MEMORY) * force
            square = SQUARE_MEMORY * load(squares, axis, at) + (1 - SQUARE_MEMORY) * force * force
            store(means, axis, at, mean)
            store(squares, axis, at, square)
            store(points, axis, at, load(points, axis, at) + rate * mean / (sqrt(square) + 1e-4))


@stage
def optimise(graph: Graph, points: Floats, curve: Floats) -> None:
    size = points.shape[1]
    forces, means, squares = table_of_zeros(2, size), table_of_zeros(2, size), table_of_zeros(2, size)
    recoils, strengths = table_of_zeros(size, 2 * WIDTH), table_of_zeros(STRIP, 2 * WIDTH)
    for epoch in range(EPOCHS):
        _sum_forces(graph, points, curve, forces, recoils, strengths)
        adam_step(epoch, forces, means, squares, points)


@kernel
def lay_out(neighbours: Floats, reaches: Floats, n_neighbors: int, noise: Floats, curves: Floats) -> Floats:
    """Draws × curves × samples × 2. A curve is UMAP's (a, b); all of them share a draw's graph and start."""
    draws, _, n = noise.shape
    layouts = np.empty((draws, len(curves), n, 2), np.float32)
    for draw in range(draws):
        graph = fuzzy_graph(neighbours[draw], reaches[draw], n_neighbors - 1, n)
        start = spectral_start(graph, noise[draw])
        points = table_of_zeros(2, start.shape[1])
        for curve in range(len(curves)):
            for i in range(start.shape[1]):
                points[0, i], points[1, i] = start[0, i], start[1, i]
            optimise(graph, points, curves[curve])
            for i in range(n):
                layouts[draw, curve, i, 0], layouts[draw, curve, i, 1] = points[0, i], points[1, i]
    return layouts
