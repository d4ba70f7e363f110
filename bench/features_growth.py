"""Tests whether yesterday's classifier still works once a graph has grown, with `align_to` and with `infer`."""

from __future__ import annotations

import argparse
from pathlib import Path

import numpy as np

import scoring
from client import Client, Daemon
from scoring import Array, Sparse

NEW_SHARE = 0.1
TRIALS = 5


def trial(orrery: Client, graph: Sparse, truth: Array) -> dict[str, float]:
    """The last vertices are new. Scores those that have an old neighbour, as `infer` needs one."""
    old = int((1 - NEW_SHARE) * graph.shape[0])
    orrery.upload("yesterday", scoring.matrix_market(graph[:old, :old]))
    orrery.upload("today", scoring.matrix_market(graph))
    first = orrery.job("yesterday", "gne")
    yesterday = orrery.matrix(first, "features")
    rerun = orrery.matrix(orrery.job("today", "gne"), "features")
    aligned = orrery.matrix(orrery.job("today", "gne", align_to=first["id"]), "features")

    ties = graph[:, :old]
    new = [v for v in range(old, graph.shape[0]) if ties[v].nnz]
    requests = [{"neighbors": [str(u + 1) for u in ties[v].indices]} for v in new]
    inferred = np.array([orrery.post(f"/v1/jobs/{first['id']}/infer", body)["features"] for body in requests])
    orrery.delete_graph("today")
    orrery.delete_graph("yesterday")

    cases = {
        "retrained, on a new job": (rerun[:old], rerun[new]),
        "yesterday's, on a new job": (yesterday, rerun[new]),
        "yesterday's, on a new job with `align_to`": (yesterday, aligned[new]),
        "yesterday's, on `infer`": (yesterday, inferred),
    }
    return {name: scoring.micro_f1(fit, truth[:old], test, truth[new]) for name, (fit, test) in cases.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", type=Path, help="a graph's folder, as scoring.py describes it")
    _, adjacency, labels = scoring.load(parser.parse_args().graph)
    graph, truth = scoring.simple(adjacency), scoring.indicators(labels)
    orders = [np.random.default_rng(seed).permutation(len(labels)) for seed in range(TRIALS)]
    with Daemon() as orrery:
        trials = [trial(orrery, graph[order][:, order], truth[order]) for order in orders]
    rows = [[name, f"{np.mean([scores[name] for scores in trials]):.1f}"] for name in trials[0]]
    scoring.print_table(["classifier", "micro-F1 on the new vertices"], rows)


if __name__ == "__main__":
    main()
