"""Checks that a default `gne` job finds no communities in noise, and the right ones where there are some.

    python bench/communities_quality.py [FOLDER] [--draws N] [--first-seed S] [--only noise|planted|real]

FOLDER holds graphs as scoring.py describes them.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.metrics import adjusted_rand_score

from client import Client, Daemon
from scoring import Array, Sparse, edge_list, load, print_table

Rng = np.random.Generator

# The test's constants were chosen without these.
HELD_OUT = {"amherst", "dblp", "drosophila-mb-left", "email-eu", "georgetown", "polbooks", "serengeti", "wiki"}

PLANTED_DRAWS = 5
PLANTED: list[dict[str, Any]] = [
    {"vertices": 2000, "branching": [5, 4]},
    {"vertices": 5000, "branching": [5, 5]},
    {"vertices": 5000, "branching": [5, 5], "heavy_tails": True},
    {"vertices": 5000, "branching": [5, 5], "degree": 10},
    {"vertices": 5000, "branching": [5, 5], "mixing": 0.4},
    {"vertices": 4000, "branching": [2, 2, 2]},
    {"vertices": 4000, "branching": [2, 2, 2], "degree": 10},
    {"vertices": 20000, "branching": [4, 4, 4]},
    {"vertices": 100000, "branching": [8, 5]},
]


def from_ends(vertices: int, ends: Array) -> Sparse:
    """The upper triangle of a simple graph."""
    pairs = sp.coo_matrix((np.ones(len(ends)), (ends.min(1), ends.max(1))), shape=(vertices, vertices))
    return (sp.triu(pairs, 1).tocsr() > 0).astype(float)


def sizes(rng: Rng) -> tuple[int, int]:
    """From 100 to 5,000 vertices, and from 4 to 15 edges for each."""
    return int(100 * 50 ** rng.random()), int(rng.integers(4, 16))


def uniform(rng: Rng) -> Sparse:
    vertices, each = sizes(rng)
    return from_ends(vertices, rng.integers(0, vertices, (each * vertices, 2)))


def heavy_tailed(rng: Rng) -> Sparse:
    """Chung and Lu's model, with an exponent from 2.1 to 3."""
    vertices, each = sizes(rng)
    odds = np.arange(1.0, vertices + 1) ** (-1 / rng.uniform(1.1, 2))
    return from_ends(vertices, rng.choice(vertices, (each * vertices, 2), p=odds / odds.sum()))


def preferential(rng: Rng) -> Sparse:
    vertices, each = sizes(rng)
    ends = [0, 1]
    for vertex in range(2, vertices):
        for earlier in rng.integers(0, len(ends), each):
            ends += [vertex, ends[earlier]]
    return from_ends(vertices, np.reshape(ends, (-1, 2)))


def dense(rng: Rng) -> Sparse:
    vertices = rng.integers(50, 400)
    return sp.triu(rng.random((vertices, vertices)) < rng.uniform(0.2, 0.9), 1).astype(float)


def weighted(rng: Rng, graph: Sparse, deviation: float) -> Sparse:
    graph.data = rng.lognormal(0, deviation, graph.nnz)
    return graph


def noisy_complete(rng: Rng) -> Sparse:
    vertices = rng.integers(40, 300)
    return weighted(rng, sp.triu(np.ones((vertices, vertices)), 1), rng.uniform(0.1, 1.5))


NOISE: dict[str, Callable[[Rng], Sparse]] = {
    "uniform": uniform,
    "dense": dense,
    "heavy-tailed": heavy_tailed,
    "preferential attachment": preferential,
    "complete, noisy weights": noisy_complete,
    "uniform, log-normal weights, σ = 1": lambda rng: weighted(rng, uniform(rng), 1),
    "the same, σ = 2": lambda rng: weighted(rng, uniform(rng), 2),
}


def tree_of(orrery: Client, **params: Any) -> tuple[Any, list[Any]]:
    """The summary and the communities of a job on the graph `scored`."""
    job = orrery.job("scored", "gne", outputs=[], **params)
    return job["summary"], orrery.items(job, "communities")


def leaves(communities: list[Any]) -> list[Any]:
    parents = {community["parent"] for community in communities}
    return [community for community in communities if community["id"] not in parents]


def is_left_whole(orrery: Client, graph: Sparse, seed: int) -> bool:
    components = orrery.upload("scored", edge_list(graph, directed=False), directed=False)["components"]
    summary, communities = tree_of(orrery, seed=seed)
    orrery.delete_graph("scored")
    return bool(len(leaves(communities)) == components and summary["note"])


def print_noise(orrery: Client, seeds: range) -> None:
    rows = []
    for name, draw in NOISE.items():
        whole = sum(is_left_whole(orrery, draw(np.random.default_rng(seed)), seed) for seed in seeds)
        rows.append([name, f"{whole} of {len(seeds)}"])
    print_table(["random graph", "left whole"], rows)


def match_leaves(orrery: Client, model: dict[str, Any], seed: int) -> tuple[int, float]:
    """The leaves of more than one vertex, and their agreement with the planted ones."""
    orrery.generate("scored", "hierarchical", seed=seed, **model)
    finest = f"level{len(model['branching'])}"
    rows = orrery.items(orrery.job("scored", "gne", outputs=[], seed=seed), "membership", attributes=finest)
    truth, found = [row["attributes"][finest] for row in rows], [row["path"][-1] for row in rows]
    orrery.delete_graph("scored")
    return int((np.bincount(found) > 1).sum()), adjusted_rand_score(truth, found)


def print_planted(orrery: Client, first_seed: int) -> None:
    rows = []
    for model in PLANTED:
        counts, scores = np.transpose([match_leaves(orrery, model, first_seed + i) for i in range(PLANTED_DRAWS)])
        shape = " × ".join(map(str, model["branching"]))
        options = "".join(f", `{name}` {str(value).lower()}" for name, value in list(model.items())[2:])
        figures = f"{counts.mean():.0f}", f"{scores.mean():.3f}", f"{scores.min():.3f}"
        rows.append([shape + options, f"{model['vertices']:,}", *figures])
    print_table(["planted tree", "vertices", "leaves", "ARI", "worst"], rows)


def print_real(orrery: Client, folder: Path, seed: int) -> None:
    rows = []
    for path in sorted(folder.iterdir(), key=lambda path: (path.name in HELD_OUT, path.name)):
        orrery.upload("scored", edge_list(load(path)[1], directed=True), directed=True)
        summary, communities = tree_of(orrery, seed=seed)
        everything = tree_of(orrery, seed=seed, splits="all")[0]
        orrery.delete_graph("scored")
        depths = [leaf["level"] for leaf in leaves(communities) for _ in range(leaf["size"])]
        root = communities[0]
        figures = root["modularity"], everything["levels"][0]["modularity"], root["chance"]
        rows.append(
            [
                path.name + (" (held out)" if path.name in HELD_OUT else ""),
                *(f"{figure:z.3f}" for figure in figures),
                "0" if summary["note"] else f"{np.median(depths):.0f}",
                f"{summary['communities']:,}",
                f"{everything['communities']:,}",
            ]
        )
    print_table(["graph", "modularity", "with all splits", "chance", "levels", "communities", "with all splits"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--draws", type=int, default=100, help="of each kind of random graph")
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--only", choices=["noise", "planted", "real"])
    arguments = parser.parse_args()
    with Daemon() as orrery:
        if arguments.only in (None, "noise"):
            print_noise(orrery, range(arguments.first_seed, arguments.first_seed + arguments.draws))
        if arguments.only in (None, "planted"):
            print_planted(orrery, arguments.first_seed)
        if arguments.only in (None, "real") and arguments.folder:
            print_real(orrery, arguments.folder, arguments.first_seed)


if __name__ == "__main__":
    main()
