"""How well `roles` jobs repeat: each run has its own seed, and the graph's vertices renamed at random."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix

from client import Client
from scoring import Array, Sparse, edge_list, print_table

RUNS = 4
DROPPED = 0.01
SURE = 0.9
NO_ROLE = -1


@dataclass
class Run:
    role: Array  # by the vertex's original number; NO_ROLE if it has no edge
    confidence: Array
    count: int
    foreseen: float  # the job's own figure for its stability


def run(orrery: Client, graph: Sparse, directed: bool, seed: int, dropped: float, **params: Any) -> Run:
    rng = np.random.default_rng(seed)
    name = rng.permutation(graph.shape[0])
    edges = (graph if directed else sp.triu(graph)).tocoo()
    kept = rng.random(edges.nnz) >= dropped
    ends = np.array([name[edges.row[kept]], name[edges.col[kept]]])
    renamed = sp.csr_matrix((edges.data[kept], tuple(ends if directed else np.sort(ends, axis=0))), graph.shape)
    orrery.upload("repeated", edge_list(renamed, directed), directed=directed)
    job = orrery.job("repeated", "roles", seed=seed, **params)
    role, confidence = np.full(len(name), NO_ROLE), np.zeros(len(name))
    for item in orrery.items(job, "roles"):
        role[int(item["id"])], confidence[int(item["id"])] = item["role"], item["confidence"]
    foreseen = next(row["stability"] for row in orrery.items(job, "role-counts") if row["chosen"])
    orrery.delete_graph("repeated")
    return Run(role[name], confidence[name], job["summary"]["roles"], foreseen)


def agreement(runs: list[Run]) -> float:
    shared = np.all([one.role != NO_ROLE for one in runs], axis=0)
    pairs = itertools.combinations(runs, 2)
    return float(np.mean([adjusted_rand_score(a.role[shared], b.role[shared]) for a, b in pairs]))


def sure_and_kept(first: Run, second: Run) -> float:
    """Of the vertices that the first run is sure of, the share that keep their role, with roles matched one to one."""
    linked = first.role != NO_ROLE
    own, other = first.role[linked], second.role[linked]
    match = np.full(first.count, NO_ROLE)
    rows, columns = linear_sum_assignment(contingency_matrix(own, other), maximize=True)
    match[rows] = columns
    sure = first.confidence[linked] > SURE
    return float(np.mean(match[own[sure]] == other[sure])) if sure.any() else 1.0


@dataclass
class Stability:
    counts: list[int]
    scores: list[float]  # as in COLUMNS


COLUMNS = ["ARI", "foreseen", "1% dropped", "count given", f"confidence over {SURE}", "of those, kept"]


def measure(orrery: Client, graph: Sparse, directed: bool, given: int, first_seed: int, **params: Any) -> Stability:
    def runs(dropped: float = 0, **count: int) -> list[Run]:
        return [run(orrery, graph, directed, first_seed + i, dropped, **params, **count) for i in range(RUNS)]

    plain = runs()
    scores = [
        agreement(plain),
        np.mean([one.foreseen for one in plain]),
        agreement(runs(DROPPED)),
        agreement(runs(roles=given)),
        np.mean([one.confidence[one.role != NO_ROLE] > SURE for one in plain]),
        min(sure_and_kept(a, b) for a, b in itertools.permutations(plain, 2)),
    ]
    return Stability([one.count for one in plain], [float(score) for score in scores])


def report(title: str, results: dict[str, Stability]) -> None:
    def cells(scores: Array | list[float]) -> list[str]:
        return [f"{score:.3f}" for score in scores]

    if results:
        rows = [[name, f"{min(s.counts)} to {max(s.counts)}", *cells(s.scores)] for name, s in results.items()]
        rows.append(["mean", "", *cells(np.mean([s.scores for s in results.values()], axis=0))])
        print_table([title, "roles", *COLUMNS], rows)
