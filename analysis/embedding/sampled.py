"""The layout of a large cohort: edges attract one by one, and a sample of the points repels.

The forces are those of layout.py in expectation, at a cost that grows with the samples and not with their pairs.
Beside the chance in that sample, a rough power does as well as an exact one.
"""

from typing import NamedTuple

import numpy as np

from renalmap.analysis.arrays import Floats, Integers
from renalmap.analysis.embedding.lanes import (
    WIDTH,
    clip,
    gather,
    inlined,
    keep_rolled,
    kernel,
    load,
    power_offset,
    rough_power,
    scatter_add,
    spread,
    stage,
    store,
    table_of_zeros,
)
from renalmap.analysis.embedding.layout import (
    CLIP,
    EPOCHS,
    NEGATIVE_SAMPLES,
    SOFTENING,
    adam_step,
    first_modes,
    memberships_of,
    orthonormalise,
    points_from,
)

# The nearest neighbours hold most of the weight, and pull in every epoch. The others take turns.
ALWAYS, TURNS = 4, 3
REPELLING = 64  # points, for each block in each epoch
WALK_STEPS = 45
GOLDEN = 0x9E3779B9  # the ratio, of 2**32: its multiples spread evenly over samples in any order


class Edges(NamedTuple):
    """Ranks × samples. Two samples that are each other's neighbours share their weight between two edges."""

    partners: Integers
    weights: Floats  # times TURNS for an edge that takes turns
    degrees: Floats  # 1 × samples


@inlined
def _is_on(rank: int, step: int) -> bool:
    return rank < ALWAYS or (rank - step) % TURNS == 0


@stage
def fuzzy_edges(neighbours: Floats, reaches: Floats, count: int, n: int) -> Edges:
    memberships, size = memberships_of(reaches, count), reaches.shape[1]
    partners, by_sample = np.zeros((count, size), np.uint32), np.zeros((n, count), np.uint32)
    for rank in range(count):
        for i in range(n):
            partners[rank, i] = by_sample[i, rank] = neighbours[rank, i]
    # The share of its weight that an edge keeps, by the rank of the edge back: from 1, or 0 if there is none.
    kept = np.ones((count + 1, size), np.float32)
    for rank in range(count):
        for i in range(n):
            kept[rank + 1, i] -= memberships[rank, i] / np.float32(2)
    weights, degrees = table_of_zeros(count, size), table_of_zeros(1, size)
    for rank in range(count):
        for i in range(n):
            j, back = partners[rank, i], np.uint32(0)
            for other in range(count):
                back |= np.uint32(other + 1) * np.uint32(by_sample[j, other] == np.uint32(i))
            weight = memberships[rank, i] * kept[back, j]
            weights[rank, i] = weight if rank < ALWAYS else TURNS * weight
            degrees[0, i] += weight
            degrees[0, j] += weight
    return Edges(partners, weights, degrees)


@inlined
def _pair_up(axes: Floats, pairs: Floats) -> None:
    """An edge reaches its far end at random, and so reads and writes there in tables of samples × 2."""
    flat = pairs.reshape(-1)
    for i in range(axes.shape[1]):
        flat[2 * i], flat[2 * i + 1] = axes[0, i], axes[1, i]


@inlined
def _drain(pairs: Floats, axes: Floats) -> None:
    flat = pairs.reshape(-1)
    for i in range(axes.shape[1]):
        axes[0, i] += flat[2 * i]
        axes[1, i] += flat[2 * i + 1]
    flat[:] = 0


@stage
def walked_start(edges: Edges, noise: Floats) -> Floats:
    """As `spectral_start`, with the edges of each step's turn."""
    partners, weights, degrees = edges
    n, size = noise.shape[1], degrees.shape[1]
    modes, sums, of_turns = first_modes(noise), table_of_zeros(2, size), table_of_zeros(TURNS, size)
    for turn in range(TURNS):
        for rank in range(len(partners)):
            if _is_on(rank, turn):
                for i in range(n):
                    of_turns[turn, i] += weights[rank, i]
                    of_turns[turn, partners[rank, i]] += weights[rank, i]
    pairs, far_sums = table_of_zeros(size, 2), table_of_zeros(size, 2)
    for step in range(WALK_STEPS):
        _pair_up(modes[1:], pairs)
        for rank in range(len(partners)):
            if _is_on(rank, step):
                ends = partners[rank]
                for at in range(0, n, WIDTH):
                    weight, (x, y) = load(weights, rank, at), gather(pairs, ends, at)
                    store(sums, 0, at, load(sums, 0, at) + weight * x)
                    store(sums, 1, at, load(sums, 1, at) + weight * y)
                    scatter_add(far_sums, ends, at, weight * load(modes, 1, at), weight * load(modes, 2, at))
        _drain(far_sums, sums)
        for at in range(0, size, WIDTH):
            moving = 0.75 / max(load(of_turns, step % TURNS, at), 1e-6)
            for axis in range(2):
                store(modes, axis + 1, at, load(sums, axis, at) * moving + 0.25 * load(modes, axis + 1, at))
                store(sums, axis, at, spread(0))
        if step % 5 == 4:
            orthonormalise(modes, degrees)
    return points_from(modes, noise)


@inlined
def _repel(edges: Edges, points: Floats, n: int, curve: Floats, place: int, forces: Floats) -> int:
    """Sets the forces. `place` is where the choice of repelling points goes on from, out of 2**32."""
    b, offset = np.float32(curve[1]), power_offset(curve[0], curve[1])
    pushes, others = table_of_zeros(REPELLING, WIDTH), table_of_zeros(2, REPELLING)
    for start in range(0, n, WIDTH):
        x, y = load(points, 0, start), load(points, 1, start)
        for k in range(REPELLING):
            place = (place + GOLDEN) & 0xFFFFFFFF
            j = np.uintp(place * n >> 32)
            others[0, k], others[1, k] = points[0, j], points[1, j]
        for k in range(REPELLING):
            keep_rolled()
            dx, dy = x - others[0, k], y - others[1, k]
            squared = dx * dx + (dy * dy + SOFTENING)
            store(pushes, k, 0, (b + b) / (squared * rough_power(squared, b, offset) + squared))
        force_x = force_y = spread(0)
        for k in range(REPELLING):
            keep_rolled()
            push = load(pushes, k, 0)
            force_x += clip(push * (x - others[0, k]), CLIP)
            force_y += clip(push * (y - others[1, k]), CLIP)
        exposure = load(edges.degrees, 0, start) * (NEGATIVE_SAMPLES / (2 * REPELLING))
        store(forces, 0, start, exposure * force_x)
        store(forces, 1, start, exposure * force_y)
    return place


@inlined
def _attract(edges: Edges, epoch: int, points: Floats, curve: Floats, forces: Floats) -> None:
    b, offset, size = np.float32(curve[1]), power_offset(curve[0], curve[1]), points.shape[1]
    pairs, recoils, pulls = table_of_zeros(size, 2), table_of_zeros(size, 2), table_of_zeros(2, size)
    _pair_up(points, pairs)
    for rank in range(len(edges.partners)):
        if not _is_on(rank, epoch):
            continue
        ends = edges.partners[rank]
        for at in range(0, size, WIDTH):
            x, y = gather(pairs, ends, at)
            store(pulls, 0, at, load(points, 0, at) - x)
            store(pulls, 1, at, load(points, 1, at) - y)
        for at in range(0, size, WIDTH):
            dx, dy = load(pulls, 0, at), load(pulls, 1, at)
            squared = dx * dx + (dy * dy + SOFTENING)
            power = rough_power(squared, b, offset)
            pull = (b + b) * power * load(edges.weights, rank, at) / (squared * power + squared)
            store(pulls, 0, at, pull * dx)
            store(pulls, 1, at, pull * dy)
            store(forces, 0, at, load(forces, 0, at) - pull * dx)
            store(forces, 1, at, load(forces, 1, at) - pull * dy)
        for at in range(0, size, WIDTH):
            scatter_add(recoils, ends, at, load(pulls, 0, at), load(pulls, 1, at))
    _drain(recoils, forces)


@stage
def optimise_sampled(edges: Edges, points: Floats, n: int, curve: Floats, place: int) -> None:
    size = points.shape[1]
    forces, means, squares = table_of_zeros(2, size), table_of_zeros(2, size), table_of_zeros(2, size)
    for epoch in range(EPOCHS):
        place = _repel(edges, points, n, curve, place, forces)
        _attract(edges, epoch, points, curve, forces)
        adam_step(epoch, forces, means, squares, points)


@kernel
def lay_out_sampled(
    neighbours: Floats, reaches: Floats, n_neighbors: int, noise: Floats, curves: Floats
) -> Floats:
    """As `lay_out`."""
    draws, _, n = noise.shape
    layouts = np.empty((draws, len(curves), n, 2), np.float32)
    for draw in range(draws):
        edges = fuzzy_edges(neighbours[draw], reaches[draw], n_neighbors - 1, n)
        start = walked_start(edges, noise[draw])
        for curve in range(len(curves)):
            points = start.copy()
            optimise_sampled(edges, points, n, curves[curve], int(abs(noise[draw, 0, 0]) * 2.0**42) % 2**32)
            for i in range(n):
                layouts[draw, curve, i, 0], layouts[draw, curve, i, 1] = points[0, i], points[1, i]
    return layouts
