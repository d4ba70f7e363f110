"""Moves 1% of a generated graph's vertices, splits one group and merges two, and scores what `changes` then lists.

    python bench/planted_changes.py [--types roles gne] [--seeds N]

The second graph keeps every edge of the first that the new groups allow. With --redraw it keeps none.
"""

from __future__ import annotations

import argparse
from typing import Any

import numpy as np
import scipy.sparse as sp

from client import Client, Daemon
from planted import Recipe, role_graph
from replay import groups_of
from scoring import Array, Sparse, edge_list, print_table

MOVED = 0.01
# Of the planted groups, the first two are one before the change, and the next two are one after it.
SPLIT, MERGED, FIRST_PLAIN = (0, 1), (2, 3), 4

TUNING = {
    "community-8-undirected": Recipe("community", 8, 4000, 10, 0.2, "undirected"),
    "cycle-7": Recipe("cycle", 7, 4000, 10, 0.2),
    "mixed-8": Recipe("mixed", 8, 4000, 15, 0.2),
}
SET_ASIDE = {
    "community-20-heavy": Recipe("community", 20, 10000, 15, 0.3, "undirected heavy unequal"),
    "community-10-directed": Recipe("community", 10, 5000, 8, 0.3),
    "layers-8": Recipe("layers", 8, 5000, 12, 0.2),
    "mixed-12-heavy": Recipe("mixed", 12, 8000, 20, 0.2, "heavy unequal"),
}


def pooled(rates: Array, mass: Array, pair: tuple[int, int]) -> Array:
    """The rates at which two groups link as one, with as many edges as before."""
    mixing = np.eye(len(mass))
    mixing[np.ix_(pair, pair)] = mass[list(pair)] / mass[list(pair)].sum()
    return np.asarray(mixing @ rates @ mixing.T)


def draw(rates: Array, group: Array, activity: Array, rng: np.random.Generator) -> Array:
    members = [np.flatnonzero(group == g) for g in range(len(rates))]
    mass = np.bincount(group, activity)
    counts = rng.poisson(rates * np.outer(mass, mass))
    ends = [
        [rng.choice(members[g], count, p=activity[members[g]] / mass[g]) for g in pair]
        for pair, count in np.ndenumerate(counts)
    ]
    return np.concatenate(ends, axis=1)


def as_graph(ends: Array, size: int, directed: bool) -> Sparse:
    ends = ends[:, ends[0] != ends[1]]
    graph = sp.csr_matrix((np.ones(ends.shape[1]), tuple(ends)), (size, size))
    return ((graph if directed else graph + graph.T) > 0).astype(float)


def planted_change(recipe: Recipe, seed: int, redraw: bool) -> tuple[list[Sparse], Array, Array]:
    """The graph before and after, and each vertex's planted group before and after."""
    rng = np.random.default_rng(seed)
    size, options = recipe.vertices, recipe.options.split()
    share = rng.permutation(np.geomspace(1, 4 if "unequal" in options else 1, recipe.roles))
    before = rng.choice(recipe.roles, size, p=share / share.sum())
    after, plain = before.copy(), recipe.roles - FIRST_PLAIN
    movers = rng.choice(np.flatnonzero(before >= FIRST_PLAIN), int(MOVED * size), replace=False)
    after[movers] = FIRST_PLAIN + (before[movers] - FIRST_PLAIN + rng.integers(1, plain, len(movers))) % plain
    activity = np.minimum(1 + rng.pareto(1.5, size), 100) if "heavy" in options else np.ones(size)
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
    return [as_graph(ends, size, "undirected" not in options) for ends in (old, new)], before, after


def precision_and_recall(listed: Array, truth: Array) -> list[float]:
    right = (listed & truth).sum()
    return [right / max(listed.sum(), 1), right / truth.sum()]


def misplaced(orrery: Client, job: Any, planted: Array) -> float:
    """The share of vertices that are not with most of their planted group."""
    found = np.full(len(planted), -1)
    for name, group in groups_of(orrery, job).items():
        found[int(name)] = int(group)
    largest = [np.unique(found[planted == group], return_counts=True)[1].max() for group in np.unique(planted)]
    return float(1 - sum(largest) / len(planted))


def score(orrery: Client, kind: str, recipe: Recipe, seed: int, redraw: bool) -> list[float]:
    graphs, before, after = planted_change(recipe, seed, redraw)
    directed = "undirected" not in recipe.options
    params: dict[str, Any] = {"outputs": []} if kind == "gne" else {}
    jobs: list[Any] = []
    for graph in graphs:
        orrery.upload("g", edge_list(graph, directed), directed=directed, replace=True)
        jobs.append(orrery.job("g", kind, align_to="latest", **params))
    job, errors = jobs[1], misplaced(orrery, jobs[0], before)
    alone, along = np.zeros((2, recipe.vertices), bool)
    for row in orrery.items(job, "changes", change="moved"):
        (along if row["event"] else alone)[int(row["id"])] = True
    orrery.delete_graph("g")
    # Either of two parts may keep the lineage, and the other's members have then moved.
    leavers = [max(pair, key=lambda part: along[before == part].mean()) for pair in (SPLIT, MERGED)]
    events = [len(job["summary"]["changes"][event]) for event in ("born", "ended", "split", "merged")]
    return [
        *precision_and_recall(alone, before != after),
        *precision_and_recall(along, np.isin(before, leavers)),
        events == [0, 0, 1, 1],
        errors,
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--types", nargs="+", default=["roles", "gne"], choices=["roles", "gne"])
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--tuning-only", action="store_true")
    parser.add_argument("--redraw", action="store_true")
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.seeds)
    rows = []
    with Daemon() as orrery:
        for kind in args.types:
            for name, recipe in (TUNING if args.tuning_only else TUNING | SET_ASIDE).items():
                if kind == "roles" or recipe.pattern == "community":
                    s = np.mean([score(orrery, kind, recipe, seed, args.redraw) for seed in seeds], axis=0)
                    graph = name + (", set aside" if name in SET_ASIDE else "")
                    rows.append(
                        [
                            f"`{kind}`",
                            graph,
                            f"{s[0]:.2f}, {s[1]:.2f}",
                            f"{s[2]:.2f}, {s[3]:.2f}",
                            f"{s[4]:.0%}",
                            f"{s[5]:.1%}",
                        ]
                    )
    print_table(["job", "graph", "moved alone", "split or merged", "events right", "misplaced at first"], rows)


if __name__ == "__main__":
    main()
