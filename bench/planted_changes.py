"""Moves 1% of a generated graph's vertices, splits one group and merges two, and scores what `changes` then lists.

    python bench/planted_changes.py [--types roles gne] [--seeds N] [--redraw | --rewire move split merge]

The second graph keeps every edge of the first that the new groups allow. With --redraw it keeps none. With --rewire it
has only the changes that are named, and new edges for just the vertices that change group.
"""

from __future__ import annotations

import argparse
from typing import Any

import numpy as np

from client import Client, Daemon
from planted import Recipe
from planted_pairs import Change, remodelled, rewired
from replay import groups_of
from scoring import Array, edge_list, print_table

COMMUNITIES = {"community-8-undirected": Recipe("community", 8, 4000, 10, 0.2, "undirected")}
MORE_COMMUNITIES = {
    "community-20-heavy": Recipe("community", 20, 10000, 15, 0.3, "undirected heavy unequal"),
    "community-10-directed": Recipe("community", 10, 5000, 8, 0.3),
}
TUNING = {
    "gne": COMMUNITIES,
    "roles": {
        **COMMUNITIES,
        **MORE_COMMUNITIES,
        "community-6-sparse": Recipe("community", 6, 3000, 6, 0.35, "undirected"),
        "cycle-7": Recipe("cycle", 7, 4000, 10, 0.2),
        "layers-8": Recipe("layers", 8, 5000, 12, 0.2),
        "mixed-8": Recipe("mixed", 8, 4000, 15, 0.2),
        "mixed-8-undirected": Recipe("mixed", 8, 4000, 12, 0.2, "undirected"),
        "mixed-12-heavy": Recipe("mixed", 12, 8000, 20, 0.2, "heavy unequal"),
    },
}
SET_ASIDE = {
    "gne": MORE_COMMUNITIES,
    "roles": {
        "community-12-heavy": Recipe("community", 12, 5000, 10, 0.25, "heavy"),
        "cycle-9-undirected": Recipe("cycle", 9, 4000, 12, 0.2, "undirected"),
        "layers-10-unequal": Recipe("layers", 10, 5000, 10, 0.25, "unequal"),
        "mixed-10": Recipe("mixed", 10, 5000, 14, 0.25),
    },
}
EVENTS = ("born", "ended", "split", "merged")


def precision_and_recall(listed: Array, truth: Array) -> list[float]:
    """Each is 1 if there is nothing to get wrong."""
    return [truth[listed].mean() if listed.any() else 1, listed[truth].mean() if truth.any() else 1]


def misplaced(orrery: Client, job: Any, planted: Array) -> float:
    """The share of vertices that are not with most of their planted group."""
    found = np.full(len(planted), -1)
    for name, group in groups_of(orrery, job).items():
        found[int(name)] = int(group)
    largest = [np.unique(found[planted == group], return_counts=True)[1].max() for group in np.unique(planted)]
    return float(1 - sum(largest) / len(planted))


def score(orrery: Client, kind: str, change: Change, directed: bool) -> list[float]:
    params: dict[str, Any] = {"outputs": []} if kind == "gne" else {}
    jobs: list[Any] = []
    for graph in change.graphs:
        orrery.upload("g", edge_list(graph, directed), directed=directed, replace=True)
        jobs.append(orrery.job("g", kind, align_to="latest", **params))
    job, errors = jobs[1], misplaced(orrery, jobs[0], change.before)
    alone, corrected, along, leavers = np.zeros((4, len(change.before)), bool)
    for row in orrery.items(job, "changes", change="moved"):
        {None: alone, "correction": corrected}.get(row["event"], along)[int(row["id"])] = True
    orrery.delete_graph("g")
    # Either of two parts may keep the lineage, and the other's members have then moved.
    for parts in change.parts.values():
        leavers |= max(parts, key=lambda part: along[part].mean())
    return [
        *precision_and_recall(alone, change.movers),
        *precision_and_recall(alone | corrected, change.movers),
        *precision_and_recall(along, leavers),
        *precision_and_recall(alone | corrected | along, change.movers | leavers),
        all(len(job["summary"]["changes"][event]) == (event in change.parts) for event in EVENTS),
        errors,
    ]


def mean_scores(orrery: Client, kind: str, recipe: Recipe, args: argparse.Namespace) -> list[str]:
    changes = (
        rewired(recipe, seed, args.rewire) if args.rewire else remodelled(recipe, seed, args.redraw)
        for seed in range(args.first_seed, args.first_seed + args.seeds)
    )
    directed = "undirected" not in recipe.options
    *pairs, events, errors = np.mean([score(orrery, kind, change, directed) for change in changes], axis=0)
    cells = [f"{precision:.2f}, {recall:.2f}" for precision, recall in np.reshape(pairs, (-1, 2))]
    return [*cells, f"{events:.0%}", f"{errors:.1%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--types", nargs="+", default=["roles", "gne"], choices=["roles", "gne"])
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--tuning-only", action="store_true")
    way = parser.add_mutually_exclusive_group()
    way.add_argument("--redraw", action="store_true")
    way.add_argument("--rewire", nargs="+", choices=["move", "split", "merge"])
    args = parser.parse_args()
    with Daemon() as orrery:
        rows = [
            [f"`{kind}`", name + ", set aside" * (name in SET_ASIDE[kind]), *mean_scores(orrery, kind, recipe, args)]
            for kind in args.types
            for name, recipe in (TUNING[kind] | ({} if args.tuning_only else SET_ASIDE[kind])).items()
        ]
    scores = ["moved alone", "with corrections", "split or merged", "all rows", "events right", "misplaced at first"]
    print_table(["job", "graph", *scores], rows)


if __name__ == "__main__":
    main()
