"""Two ways to draw a graph before and after 1% of its vertices move, one group splits and two merge."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from itertools import permutations

import numpy as np
import scipy.sparse as sp

from planted import Recipe, role_graph
from scoring import Array, Sparse

MOVED = 0.01
# Of the planted groups, the first two are one before the change, and the next two are one after it.
SPLIT, MERGED, FIRST_PLAIN = (0, 1), (2, 3), 4


@dataclass
class Change:
    graphs: list[Sparse]  # before and after
    before: Array  # each vertex's planted group at first
    movers: Array  # a mask of those that change group on their own
    parts: dict[str, tuple[Array, Array]]  # by event: a mask of either part


def draw(rates: Array, group: Array, activity: Array, rng: np.random.Generator) -> Array:
    members = [np.flatnonzero(group == g) for g in range(len(rates))]
    mass = np.bincount(group, activity, len(rates))
    counts = rng.poisson(rates * np.outer(mass, mass))
    ends = [
        [rng.choice(members[g], count, p=activity[members[g]] / mass[g]) for g in pair]
        for pair, count in np.ndenumerate(counts)
        if count
    ]
    return np.concatenate(ends, axis=1)


def as_graph(ends: Array, recipe: Recipe) -> Sparse:
    size = recipe.vertices
    ends = ends[:, ends[0] != ends[1]]
    graph = sp.csr_matrix((np.ones(ends.shape[1]), tuple(ends)), (size, size))
    return ((graph + graph.T if "undirected" in recipe.options else graph) > 0).astype(float)


def first_groups(recipe: Recipe, rng: np.random.Generator) -> Array:
    share = rng.permutation(np.geomspace(1, 4 if "unequal" in recipe.options else 1, recipe.roles))
    return rng.choice(recipe.roles, recipe.vertices, p=share / share.sum())


def activities(recipe: Recipe, rng: np.random.Generator) -> Array:
    size = recipe.vertices
    return np.minimum(1 + rng.pareto(1.5, size), 100) if "heavy" in recipe.options else np.ones(size)


def pooled(rates: Array, mass: Array, pair: tuple[int, int]) -> Array:
    """The rates at which two groups link as one, with as many edges as before."""
    mixing = np.eye(len(mass))
    mixing[np.ix_(pair, pair)] = mass[list(pair)] / mass[list(pair)].sum()
    return np.asarray(mixing @ rates @ mixing.T)


def remodelled(recipe: Recipe, seed: int, redraw: bool) -> Change:
    """Both graphs are draws of a block model. They share every edge that they can, or with `redraw` none."""
    rng = np.random.default_rng(seed)
    size = recipe.vertices
    before = first_groups(recipe, rng)
    after, plain = before.copy(), recipe.roles - FIRST_PLAIN
    movers = rng.choice(np.flatnonzero(before >= FIRST_PLAIN), int(MOVED * size), replace=False)
    after[movers] = FIRST_PLAIN + (before[movers] - FIRST_PLAIN + rng.integers(1, plain, len(movers))) % plain
    activity = activities(recipe, rng)
    mass = np.bincount(before, activity)
    order = rng.permutation(recipe.roles)
    links = role_graph(recipe.pattern, recipe.roles, rng)[order][:, order]
    if recipe.pattern == "community":  # small groups keep as many of their edges as large ones
        links = links / mass
    rates = size * recipe.degree * ((1 - recipe.noise) * links / (mass @ links @ mass) + recipe.noise / mass.sum() ** 2)
    old_rates, new_rates = pooled(rates, mass, SPLIT), pooled(rates, mass, MERGED)
    old, new = draw(old_rates, before, activity, rng), draw(new_rates, after, activity, rng)

    def growth(ends: Array) -> Array:
        return np.asarray(new_rates[tuple(after[ends])] / old_rates[tuple(before[ends])])

    if not redraw:
        kept, added = rng.random(old.shape[1]) < growth(old), rng.random(new.shape[1]) > 1 / growth(new)
        new = np.hstack([old[:, kept], new[:, added]])
    parts = {event: (before == a, before == b) for event, (a, b) in (("split", SPLIT), ("merged", MERGED))}
    return Change([as_graph(ends, recipe) for ends in (old, new)], before, before != after, parts)


def with_new_pattern(links: Array, partners: list[int], directed: bool, rng: np.random.Generator) -> Array:
    """Links the last group to one partner and from another, as no other group is."""
    for target, source in rng.permutation(list(permutations(partners, 2))):
        trial = links.copy()
        trial[-1, target] = trial[source, -1] = 1
        pattern = np.hstack([trial[:, :-1], trial[:-1].T]) if directed else (trial + trial.T)[:, :-1] > 0
        if (pattern[:-1] != pattern[-1]).sum(1).min() > 1:
            return trial
    raise ValueError("there are too few groups for a new pattern")


def rewired(recipe: Recipe, seed: int, kinds: Collection[str]) -> Change:
    """A vertex that changes group gets new edges, and all other edges stay. In a split, half of a group takes a new
    pattern; in a merge, one group takes another's."""
    rng = np.random.default_rng(seed)
    size, count = recipe.vertices, recipe.roles
    before, activity = first_groups(recipe, rng), activities(recipe, rng)
    mass = np.bincount(before, activity)
    links = np.pad(role_graph(recipe.pattern, count, rng), (0, 1))
    parent, host, guest, *plain = rng.permutation(count)
    if recipe.pattern == "community":
        links[:count, :count] /= mass
        links[count, count] = 2 / mass[parent]
    else:
        links = with_new_pattern(links, plain, "undirected" not in recipe.options, rng)
    signal = links / (mass @ links[:count, :count] @ mass)
    rates = size * recipe.degree * ((1 - recipe.noise) * signal + recipe.noise / mass.sum() ** 2)
    after, movers, parts = before.copy(), np.zeros(size, bool), {}
    if "move" in kinds:
        for vertex in rng.choice(np.flatnonzero(np.isin(before, plain)), int(MOVED * size), replace=False):
            after[vertex], movers[vertex] = rng.choice([g for g in plain if g != before[vertex]]), True
    if "split" in kinds:
        after[(before == parent) & (rng.random(size) < 0.5)] = count
        parts["split"] = after == parent, after == count
    if "merge" in kinds:
        after[before == guest] = host
        parts["merged"] = before == host, before == guest
    old, new = draw(rates, before, activity, rng), draw(rates, after, activity, rng)
    changed = before != after
    new = np.hstack([old[:, ~changed[old].any(0)], new[:, changed[new].any(0)]])
    return Change([as_graph(ends, recipe) for ends in (old, new)], before, movers, parts)
