"""Recall and time of the links job, beside heuristics, NetworKit's link predictors, EASE and ALS.

    python bench/links_quality.py DATA [GROUP ...]    the tables of docs/links.md; links_splits.py names the groups
    python bench/links_quality.py --large             time and memory at 1M vertices and 10M edges

DATA has the folders that links_splits.py reads.
"""

from __future__ import annotations

import argparse
import io
import json
import time
from pathlib import Path
from typing import Any

import networkit as nk
import numpy as np
import pandas as pd
import scipy.sparse as sp

import scoring
from client import Daemon
from links_splits import GROUPS, Split
from scoring import Array

# Vertices up to which each is run. NetworKit's predictors score one pair at a time, and EASE inverts a dense matrix.
NETWORKIT_UP_TO, EASE_UP_TO, HEURISTICS_UP_TO = 4000, 11000, 60000
NETWORKIT = "CommonNeighborsIndex JaccardIndex AdamicAdarIndex ResourceAllocationIndex PreferentialAttachmentIndex"


def heuristics(split: Split) -> dict[str, float]:
    """They ignore weights and directions, except that popularity counts arcs in."""
    graph = scoring.simple(split.rest).astype(np.float32)
    degree = np.maximum(graph.getnnz(1), 1).astype(np.float32)
    own = graph[split.asked].toarray()

    def step(rows: Array, divisor: Array | float) -> Array:
        return np.asarray((graph @ (rows / divisor).T).T)

    def recall(scores: Array) -> float:
        return split.recall(split.best(scores))

    walk = step(own / degree[split.asked, None], degree)
    found = {
        "popularity": recall(np.broadcast_to(split.rest.getnnz(0), own.shape)),
        "common neighbours": recall(step(own, 1)),
        "Adamic-Adar": recall(step(own, np.log(degree + 1))),
        "resource allocation": recall(walk),
        "L3": recall(step(step(own, degree**0.5), degree**0.5)),
    }
    pagerank = 0.85 * walk
    for length in range(2, 7):
        walk = step(walk, degree)
        pagerank += 0.85**length * walk
        if length == 2:
            found |= {"P3": recall(walk), "RP3": recall(walk / degree**0.5)}
    return found | {"PageRank": recall(pagerank)}


def networkit(split: Split) -> float:
    """The best of five predictors, over the pairs with a common neighbour."""
    simple = scoring.simple(split.rest)
    graph = nk.Graph(simple.shape[0])
    for u, v in zip(*sp.triu(simple).nonzero(), strict=True):
        graph.addEdge(u, v)
    rows, columns = (simple[split.asked] @ simple).nonzero()
    pairs = list(zip(split.asked[rows].tolist(), columns.tolist(), strict=True))
    recalls = []
    for name in NETWORKIT.split():
        predict = getattr(nk.linkprediction, name)(graph).run
        scores = np.zeros((len(split.asked), simple.shape[0]))
        scores[rows, columns] = [predict(u, v) for u, v in pairs]
        recalls.append(split.recall(split.best(scores)))
    return max(recalls)


def feedback(split: Split) -> Any:
    """Users by items; on a one-mode graph every vertex is both."""
    return (split.rest[: split.users or None, split.users :] > 0).astype(np.float32)


def recall_of_items(split: Split, scores: Array) -> float:
    return split.recall(split.best(np.pad(scores, ((0, 0), (split.users, 0)))))


def ease(split: Split) -> float:
    """Steck (2019), with the penalty that does best on the hidden edges themselves."""
    x = feedback(split)
    gram = (x.T @ x).toarray()
    inverses = (np.linalg.inv(gram + ridge * np.eye(len(gram), dtype=np.float32)) for ridge in (30, 100, 300, 1000))
    return max(recall_of_items(split, x[split.asked] @ (-p / np.diag(p))) for p in inverses)


def als(split: Split, factors: int = 32, sweeps: int = 8) -> float:
    """Hu, Koren and Volinsky (2008), written here from the paper, at the better of two settings."""
    x = feedback(split)

    def solve(rows: Any, fixed: Array, confidence: float, ridge: float) -> Array:
        outer = (fixed[:, :, None] * fixed[:, None, :]).reshape(len(fixed), -1)
        systems = confidence * (rows @ outer).reshape(-1, factors, factors) + fixed.T @ fixed + ridge * np.eye(factors)
        return np.asarray(np.linalg.solve(systems, (1 + confidence) * (rows @ fixed)[:, :, None])[:, :, 0])

    recalls = []
    for confidence, ridge in (1, 10), (5, 30):
        items = np.random.default_rng(0).normal(0, 0.1, (x.shape[1], factors))
        for _ in range(sweeps):
            users = solve(x, items, confidence, ridge)
            items = solve(x.T.tocsr(), users, confidence, ridge)
        recalls.append(recall_of_items(split, users[split.asked] @ items.T))
    return max(recalls)


def peers(split: Split) -> dict[str, Any]:
    vertices = split.rest.shape[0]
    found = heuristics(split) if vertices <= HEURISTICS_UP_TO else {}
    best = max(found, key=found.__getitem__, default=None)
    two_mode = split.users and vertices <= EASE_UP_TO
    return {
        "heuristic": best,
        "best": found[best] if best else None,
        "networkit": networkit(split) if not split.users and vertices <= NETWORKIT_UP_TO else None,
        "ease": ease(split) if two_mode else None,
        "als": als(split) if two_mode else None,
    }


def suggest(orrery: Daemon, split: Split) -> tuple[float, float, float]:
    """Returns the recall, and the job's seconds on the clock and on the processors."""
    edges = split.rest if split.directed else sp.triu(split.rest)
    kind = {"two_mode": True} if split.users else {"directed": split.directed}
    orrery.upload("graph", scoring.edge_list(edges, directed=True), **kind)
    began, cpu = time.perf_counter(), orrery.cpu_seconds()
    job = orrery.job("graph", "links", k=split.k)
    seconds, cpu = time.perf_counter() - began, orrery.cpu_seconds() - cpu
    table = pd.read_csv(io.BytesIO(orrery.call("GET", f"/v1/jobs/{job['id']}/links.csv", fields="id,rank,other")))
    orrery.delete_graph("graph")
    suggested = np.repeat(np.arange(split.rest.shape[0])[:, None], split.k, 1)  # a loop is never a hidden edge
    suggested[table["id"], table["rank"] - 1] = table["other"]
    return split.recall(suggested[split.asked]), seconds, cpu


def print_quality(orrery: Daemon, data: Path, groups: list[str], cache: Path | None) -> None:
    known = json.loads(cache.read_text()) if cache and cache.exists() else {}
    print("| graph | Orrery | best heuristic | ratio | NetworKit | EASE | ALS | seconds | CPU seconds |")
    for group in groups:
        ratios = []
        for name, make in GROUPS[group].items():
            split = make(data)
            other = known[name] = known.get(name) or peers(split)
            if cache:
                cache.write_text(json.dumps(known))
            recall, seconds, cpu = suggest(orrery, split)
            cells = [name, f"{recall:.2f}", "", ""]
            if other["best"]:
                ratios.append(recall / other["best"])
                cells[2:] = f"{other['best']:.1f}, {other['heuristic']}", f"{ratios[-1]:.2f}"
            cells += [f"{x:.1f}" if x else "" for x in (other["networkit"], other["ease"], other["als"], seconds, cpu)]
            print("|", " | ".join(cells), "|", flush=True)
        if len(ratios) > 1:
            print(f"| mean of {group} | | | {np.mean(ratios):.3f} | | | | | |", flush=True)


def print_large(orrery: Daemon, heavy_tails: bool) -> None:
    orrery.generate("large", "hierarchical", vertices=10**6, branching=[40, 25, 10], heavy_tails=heavy_tails)
    orrery.reset_peak()
    began, cpu = time.perf_counter(), orrery.cpu_seconds()
    job = orrery.job("large", "links")
    print(
        f"{time.perf_counter() - began:.1f} s, {orrery.cpu_seconds() - cpu:.1f} CPU-s, "
        f"{orrery.status_bytes('VmHWM') / 1e9:.2f} GB resident",
        job["timings"],
        job["summary"],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("groups", nargs="*", default=list(GROUPS))
    parser.add_argument("--cache", type=Path, help="a file that keeps the peers' scores between runs")
    parser.add_argument("--large", action="store_true")
    parser.add_argument("--heavy-tails", action="store_true", help="with --large: degrees that follow a power law")
    args = parser.parse_args()
    if not args.large and not args.data:
        parser.error("give DATA or --large")
    with Daemon() as orrery:
        if args.large:
            print_large(orrery, args.heavy_tails)
        else:
            print_quality(orrery, args.data, args.groups, args.cache)


if __name__ == "__main__":
    main()
