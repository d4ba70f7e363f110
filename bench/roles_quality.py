"""Scores `roles` jobs by the adjusted Rand index (ARI): against known labels, and between runs.

    python bench/roles_quality.py [FOLDER] [--seeds N] [--first-seed S] [--clustering NAME] [--only PART]

It runs the planted suite, and then each graph in FOLDER (see scoring.py) that has one label a vertex, with the count
automatic and with it given. Only labelled vertices that have edges are scored. Last comes the stability of every graph
there (see roles_stability.py). A graph is directed if its SOURCE.txt has the line `directed: yes`.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.metrics import adjusted_rand_score

import roles_stability
from client import Client, Daemon
from planted import SUITE, planted
from scoring import Array, Sparse, edge_list, load, print_table

# The defaults were chosen with these in view, so other graphs are reported apart.
TUNING_GRAPHS = {
    *("adjnoun", "airports-europe", "celegans-chem", "cora", "davis", "drosophila-mb-left", "email-eu", "florida-bay"),
    *("football", "lastfm", "polblogs", "polbooks", "pubmed", "serengeti", "wiki", "world-trade"),
    *("blogcatalog", "ppi"),
}
UNLABELLED_COUNT = 8  # the count given to a graph whose labels suggest none
PARTS = ["planted", "labels", "stability"]


@dataclass
class Trial:
    classes: int
    found: int
    automatic: float
    given: float


def trial(orrery: Client, graph: Sparse, directed: bool, truth: list[str], **params: Any) -> Trial:
    """`truth` is empty for a vertex with no label."""
    orrery.upload("scored", edge_list(graph, directed), directed=directed)

    def labels(**count: int) -> tuple[list[str], list[int], int]:
        job = orrery.job("scored", "roles", **params, **count)
        known = [item for item in orrery.items(job, "roles") if truth[int(item["id"])]]
        return [truth[int(item["id"])] for item in known], [item["role"] for item in known], job["summary"]["roles"]

    expected, automatic, found = labels()
    classes = len(set(expected))
    given = labels(roles=classes)[1]
    orrery.delete_graph("scored")
    return Trial(classes, found, adjusted_rand_score(expected, automatic), adjusted_rand_score(expected, given))


def report(title: str, results: dict[str, list[Trial]]) -> None:
    def row(name: str, trials: list[Trial], *counts: str) -> list[str]:
        scores: Array = np.mean([(t.automatic, t.given) for t in trials], axis=0)
        right = f"{np.mean([t.found == t.classes for t in trials]):.1%}"
        return [name, *counts, right, *(f"{score:.3f}" for score in scores)]

    if results:
        rows = [
            row(name, trials, str(trials[0].classes), f"{np.median([t.found for t in trials]):g}")
            for name, trials in results.items()
        ]
        rows.append(row("mean", [t for trials in results.values() for t in trials], "", ""))
        print_table([title, "classes", "median found", "right count", "ARI", "ARI, count given"], rows)


def real_graphs(folder: Path | None) -> Iterator[tuple[str, Sparse, bool, list[str]]]:
    """The last is each vertex's label, or is empty unless each has at most one."""
    for path in sorted(nodes.parent for nodes in folder.glob("*/nodes.csv")) if folder else []:
        _, graph, labels = load(path)
        directed = "directed: yes" in (path / "SOURCE.txt").read_text().splitlines()
        symmetric = graph + graph.T - sp.diags(graph.diagonal())
        truth = ["".join(own) for own in labels] if max(map(len, labels)) == 1 else []
        yield path.name, graph if directed else symmetric, directed, truth


def score_planted(orrery: Client, seeds: range, clustering: str) -> None:
    suite: dict[str, list[Trial]] = {name: [] for name in SUITE}
    for name, recipe in SUITE.items():
        for seed in seeds:
            graph, role = planted(name, seed)
            directed = "undirected" not in recipe.options
            suite[name].append(trial(orrery, graph, directed, list(map(str, role)), clustering=clustering))
    report("planted", {name: trials for name, trials in suite.items() if SUITE[name].roles > 1})
    report("no structure", {name: trials for name, trials in suite.items() if SUITE[name].roles == 1})


def score_labels(orrery: Client, folder: Path | None, seeds: range, clustering: str) -> None:
    real = {
        name: [trial(orrery, graph, directed, truth, clustering=clustering, seed=seed) for seed in seeds]
        for name, graph, directed, truth in real_graphs(folder)
        if truth
    }
    report("real, used in tuning", {name: trials for name, trials in real.items() if name in TUNING_GRAPHS})
    report("real, others", {name: trials for name, trials in real.items() if name not in TUNING_GRAPHS})


def score_stability(orrery: Client, folder: Path | None, first_seed: int, clustering: str) -> None:
    real = {}
    for name, graph, directed, truth in real_graphs(folder):
        given = len(set(truth) - {""}) or UNLABELLED_COUNT
        real[name] = roles_stability.measure(orrery, graph, directed, given, first_seed, clustering=clustering)
    roles_stability.report("stability, used in tuning", {n: s for n, s in real.items() if n in TUNING_GRAPHS})
    roles_stability.report("stability, others", {n: s for n, s in real.items() if n not in TUNING_GRAPHS})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--clustering", default="blockmodel", choices=["blockmodel", "modularity"])
    parser.add_argument("--only", choices=PARTS)
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.seeds)
    parts = [args.only] if args.only else PARTS
    with Daemon() as orrery:
        if "planted" in parts:
            score_planted(orrery, seeds, args.clustering)
        if "labels" in parts:
            score_labels(orrery, args.folder, seeds, args.clustering)
        if "stability" in parts:
            score_stability(orrery, args.folder, args.first_seed, args.clustering)


if __name__ == "__main__":
    main()
