"""Doubles a labelled graph's edges in many steps, each job aligned to the last, and scores the chain's end."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

import scoring
from client import Client, Daemon
from scoring import Array, Labels

NEAREST = 10
QUERIES = 100
FRESH_SEEDS = 3


class Chain:
    """`vectors` has a row for every vertex, which is zero until the vertex has an edge."""

    def __init__(self, orrery: Client, vertices: int, ends: Array, seed: int = 0) -> None:
        self.orrery, self.seed = orrery, seed
        self.job: Any = None
        self.vectors = np.zeros((vertices, 64), np.float32)
        self.step(ends)

    def step(self, ends: Array) -> None:
        earlier = self.job
        name = f"step{earlier['id'] if earlier else 0}"
        self.orrery.upload(name, "".join(f"{u} {v}\n" for u, v in ends.tolist()).encode(), directed=False)
        self.job = self.orrery.job(
            name, "gne", outputs=["features"], seed=self.seed, align_to=earlier and earlier["id"]
        )
        self.vectors = np.zeros_like(self.vectors)
        self.vectors[np.unique(ends)] = self.orrery.matrix(self.job, "features")
        if earlier:
            self.orrery.delete_graph(earlier["graph"])

    def close(self) -> Array:
        self.orrery.delete_graph(self.job["graph"])
        return self.vectors


def nearest_kept(before: Array, after: Array, rng: np.random.Generator) -> float:
    asked = rng.choice(np.flatnonzero(before.any(1)), QUERIES)
    then, now = scoring.nearest(before, asked, NEAREST), scoring.nearest(after, asked, NEAREST)
    return float((then[:, :, None] == now[:, None, :]).sum() / QUERIES)


def scores(vectors: Array, labels: Labels, hidden: Array, absent: Array) -> list[float]:
    return [scoring.classification(vectors, labels), scoring.link_auc(vectors, hidden, absent)]


def follow(orrery: Client, folder: Path, steps: int) -> list[str]:
    _, adjacency, labels = scoring.load(folder)
    graph, hidden, absent = scoring.hide_edges(scoring.simple(adjacency))
    rng = np.random.default_rng(0)
    ends = rng.permutation(np.column_stack(sp.triu(graph).nonzero()))
    counts = np.linspace(len(ends) // 2, len(ends), steps + 1).astype(int)
    chain, kept = Chain(orrery, len(labels), ends[: counts[0]]), []
    for count in counts[1:]:
        before = chain.vectors
        chain.step(ends[:count])
        if rng.random() < 0.25:
            kept.append(nearest_kept(before, chain.vectors, rng))
    chained = scores(chain.close(), labels, hidden, absent)
    runs = [Chain(orrery, len(labels), ends, seed).close() for seed in range(FRESH_SEEDS)]
    fresh = np.mean([scores(vectors, labels, hidden, absent) for vectors in runs], 0)
    kept_fresh = nearest_kept(Chain(orrery, len(labels), ends[: counts[-2]]).close(), runs[0], rng)
    pairs = zip([np.mean(kept), *chained], [kept_fresh, *fresh], strict=True)
    return [folder.name, *(f"{ours:.1f} ({theirs:.1f})" for ours, theirs in pairs)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", type=Path, nargs="+", help="folders, as scoring.py describes them")
    parser.add_argument("--steps", type=int, default=200)
    arguments = parser.parse_args()
    with Daemon() as orrery:
        rows = [follow(orrery, folder, arguments.steps) for folder in arguments.graphs]
    scoring.print_table(["graph", f"of {NEAREST} nearest, kept in a step", "micro-F1, 10% training", "link AUC"], rows)


if __name__ == "__main__":
    main()
