"""Graphs that are like real ones, drawn without Orrery's own generators. Each has about the edges asked for."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from scoring import Array

MATCHING_ROUNDS = 10


@dataclass
class Drawn:
    ends: Array  # a row for each edge
    labels: Array  # each vertex's planted group, or its region
    weights: Array | None = None
    directed: bool = False


def matched(stubs: Array, pool: Array, apart: Array, rng: np.random.Generator) -> Array:
    """Pairs stubs at random within each vertex's pool, and again where a pair repeats or is alike in `apart`."""
    taken = [np.array([-1])]
    for _ in range(MATCHING_ROUNDS):
        stubs = stubs[np.argsort(pool[stubs] + rng.random(len(stubs)))][: len(stubs) // 2 * 2]
        one, other = stubs[::2], stubs[1::2]
        keys, first = np.unique(np.minimum(one, other) << 32 | np.maximum(one, other), return_index=True)
        good = ((pool[one] == pool[other]) & (apart[one] != apart[other]))[first]
        for earlier in taken:
            good &= earlier[np.searchsorted(earlier, keys, side="right") - 1] != keys
        taken.append(np.append(-1, keys[good]))
        stubs = np.delete(stubs.reshape(-1, 2), first[good], axis=0).ravel()
    return np.column_stack(np.divmod(np.concatenate([keys[1:] for keys in taken]), 1 << 32))


def lfr(edges: int, rng: np.random.Generator) -> Drawn:
    """Lancichinetti, Fortunato and Radicchi's benchmark, with mixing 0.3.

    Degrees have exponent 2, mean 20 and at most 200, and groups exponent 1 and 20 to 1,000 members. Stubs that find no
    partner are dropped, where the original rewires.
    """
    vertices, least = edges // 10, 5.7  # which gives that mean, after the losses
    degree = np.rint(1 / rng.uniform(1 / 200, 1 / least, vertices)).astype(int)
    inner = np.floor(0.7 * degree + rng.random(vertices)).astype(int)
    sizes = np.rint(20 * 50 ** rng.random(vertices // 20 + 1)).astype(int)
    seats = np.searchsorted(np.cumsum(sizes), np.arange(vertices), side="right")
    room = np.bincount(seats)[seats]
    group, free = np.zeros(vertices, int), np.ones(vertices, bool)
    for need in np.unique(inner)[::-1]:
        seated = np.flatnonzero(inner == need)
        fitting = np.flatnonzero(free & (room > need))
        chosen = rng.choice(fitting if len(fitting) >= len(seated) else np.flatnonzero(free), len(seated), False)
        group[seated], free[chosen] = seats[chosen], False
    each = np.arange(vertices)
    within = matched(np.repeat(each, inner), group, each, rng)
    between = matched(np.repeat(each, degree - inner), np.zeros(vertices), group, rng)
    return Drawn(np.concatenate([within, between]), group)


def hyperbolic(edges: int, rng: np.random.Generator) -> Drawn:
    """Krioukov et al.'s model: mean degree 16, a degree exponent of 2.5 and much clustering. Labels are 16 sectors."""
    from scipy.spatial import KDTree

    vertices, exponent = edges // 8, 2.5
    angle = rng.random(vertices)
    reach = np.minimum((1 - rng.random(vertices)) ** (-1 / (exponent - 1)), vertices**0.6)
    scale = 16 / (2 * vertices * reach.mean() ** 2)
    bands = [np.flatnonzero(np.floor(np.log2(reach)) == band) for band in range(int(np.log2(reach.max())) + 1)]
    trees = [KDTree(angle[band, None], boxsize=1) for band in bands]
    found = []
    for low, (lesser, near) in enumerate(zip(bands, trees, strict=True)):
        for high in range(low, len(bands)):
            pairs = near.sparse_distance_matrix(trees[high], scale * 2 ** (low + high + 2), output_type="ndarray")
            one, other = lesser[pairs["i"]], bands[high][pairs["j"]]
            linked = (pairs["v"] < scale * reach[one] * reach[other]) & ((one < other) | (low < high))
            found.append(np.column_stack([one[linked], other[linked]]))
    return Drawn(np.concatenate(found), (angle * 16).astype(int))


def road(edges: int, rng: np.random.Generator) -> Drawn:
    """A grid with a quarter of its streets missing and a few diagonals: mean degree 3.1. Labels are 16 districts."""
    side = round((edges / 1.55) ** 0.5)
    grid = np.arange(side * side).reshape(side, side)
    streets = [(grid[:, :-1], grid[:, 1:], 0.75), (grid[:-1], grid[1:], 0.75), (grid[:-1, :-1], grid[1:, 1:], 0.05)]
    ends = [np.column_stack([one.ravel(), other.ravel()])[rng.random(one.size) < kept] for one, other, kept in streets]
    row, column = np.divmod(grid.ravel(), side)
    return Drawn(np.concatenate(ends), row * 4 // side * 4 + column * 4 // side)


def members(activity: Array, group: Array, wanted: Array, rng: np.random.Generator) -> Array:
    """For each wanted group one of its members, drawn by activity. `group` is sorted, and no group is empty."""
    total = np.concatenate([[0], np.cumsum(activity)])
    bounds = total[np.searchsorted(group, np.arange(group[-1] + 2))]
    place = bounds[wanted] + rng.random(len(wanted)) * np.diff(bounds)[wanted]
    return np.asarray(np.searchsorted(total, place, side="right") - 1)


def zipf_groups(vertices: int, groups: int) -> Array:
    share = 1 / np.arange(3, groups + 3)
    return np.asarray(np.searchsorted(np.cumsum(share / share.sum())[:-1] * vertices, np.arange(vertices)))


def distinct(ends: Array) -> Array:
    apart = ends[ends[:, 0] != ends[:, 1]].astype(np.int64)
    return np.column_stack(np.divmod(np.unique(apart[:, 0] << 32 | apart[:, 1]), 1 << 32))


def weighted(edges: int, rng: np.random.Generator) -> Drawn:
    """Like messages or payments: directed, with Pareto degrees and counts, in 100 groups that 30% of the arcs leave."""
    vertices = edges // 10
    group = zipf_groups(vertices, 100)
    activity = np.minimum(1 + rng.pareto(1.3, vertices), vertices**0.6)
    source = rng.choice(vertices, int(edges * 1.08), p=activity / activity.sum())
    wanted = np.where(rng.random(len(source)) < 0.3, rng.choice(group, len(source)), group[source])
    ends = distinct(np.column_stack([source, members(activity, group, wanted, rng)]))
    return Drawn(ends, group, np.floor(1 + rng.pareto(1.5, len(ends))), directed=True)


def two_mode(edges: int, rng: np.random.Generator) -> Drawn:
    """Like purchases: eight buyers to an item, in 40 tastes that 35% of the edges leave, with a long tail of items."""
    buyers, items = edges // 12, edges // 96
    taste, kind = zipf_groups(buyers, 40), zipf_groups(items, 40)
    appetite = rng.lognormal(0, 1, buyers)
    buyer = rng.choice(buyers, int(edges * 1.05), p=appetite / appetite.sum())
    wanted = np.where(rng.random(len(buyer)) < 0.35, rng.choice(kind, len(buyer)), taste[buyer])
    item = members(np.minimum(1 + rng.pareto(1.1, items), items**0.6), kind, wanted, rng)
    return Drawn(distinct(np.column_stack([buyer, buyers + item])), np.concatenate([taste, kind]))


FAMILIES: dict[str, Callable[[int, np.random.Generator], Drawn]] = {
    "lfr": lfr,
    "hyperbolic": hyperbolic,
    "road": road,
    "weighted": weighted,
    "two-mode": two_mode,
}


def draw(family: str, edges: int) -> Drawn:
    """With ids and lines shuffled, and without the vertices that have no edge."""
    rng = np.random.default_rng([edges, *family.encode()])
    drawn = FAMILIES[family](edges, rng)
    present = rng.permutation(np.flatnonzero(np.bincount(drawn.ends.ravel())))
    name = np.zeros(len(drawn.labels), np.int32)
    name[present] = np.arange(len(present))
    lines = rng.permutation(len(drawn.ends))
    weights = None if drawn.weights is None else drawn.weights[lines]
    return Drawn(name[drawn.ends[lines]], drawn.labels[present], weights, drawn.directed)
