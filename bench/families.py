"""Graphs that are like real ones, drawn without Orrery's own generators. Each has about the edges that were asked for."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from scoring import Array


@dataclass
class Drawn:
    ends: Array  # a row for each edge
    labels: Array  # each vertex's planted group, or its region
    weights: Array | None = None
    directed: bool = False


def networkit_ends(graph: object) -> Array:
    import networkit
    import scipy.sparse as sp

    return np.column_stack(sp.triu(networkit.algebraic.adjacencyMatrix(graph)).nonzero())


def lfr(edges: int, _: np.random.Generator) -> Drawn:
    """Lancichinetti, Fortunato and Radicchi's benchmark: mean degree 20, groups of 20 to 1,000, mixing 0.3."""
    import networkit

    networkit.setSeed(1, False)
    generator = networkit.generators.LFRGenerator(edges // 10)
    generator.generatePowerlawDegreeSequence(20, 200, -2)
    generator.generatePowerlawCommunitySizeSequence(20, 1000, -1)
    generator.setMu(0.3)
    generator.run()
    return Drawn(networkit_ends(generator.getGraph()), np.array(generator.getPartition().getVector()))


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
