"""Scores the features of a default `gne` job on labelled graphs, beside the peers."""

from __future__ import annotations

import argparse
from pathlib import Path

import numpy as np

import scoring
from client import Client, Daemon
from scoring import Array, Sparse

MEASURES = {"f1_10": "micro-F1, 10% training", "f1_50": "micro-F1, 50% training", "link_auc": "link AUC"}
PEERS = ["deepwalk", "netmf", "prone", "regularised-spectral", "fastrp"]

Scores = dict[str, dict[str, float]]  # by graph, then by measure


def features(orrery: Client, graph: Sparse, seed: int) -> Array:
    orrery.upload("scored", scoring.matrix_market(graph))
    vectors = orrery.matrix(orrery.job("scored", "gne", outputs=["features"], seed=seed), "features")
    orrery.delete_graph("scored")
    return vectors


def score(orrery: Client, folder: Path, seed: int) -> dict[str, float]:
    _, adjacency, labels = scoring.load(folder)
    graph = scoring.simple(adjacency)
    rest, hidden, absent = scoring.hide_edges(graph)
    vectors = features(orrery, graph, seed)
    return {
        "f1_10": scoring.classification(vectors, labels, 0.1, repeats=3),
        "f1_50": scoring.classification(vectors, labels, 0.5, repeats=1),  # the split that the peers were scored on
        "link_auc": scoring.link_auc(features(orrery, rest, seed), hidden, absent),
    }


def print_comparison(measure: str, ours: Scores, peers: dict[str, Scores]) -> None:
    graphs = [graph for graph in ours if any(graph in scores for scores in peers.values())]
    table = np.array([[by.get(g, {}).get(measure, np.nan) for by in [ours, *peers.values()]] for g in graphs])
    rows = []
    for name, row in [*zip(graphs, table, strict=True), ("mean", table.mean(0))]:
        rows.append([name, *("" if np.isnan(x) else f"{x:.1f}" for x in row), f"{row[0] - np.nanmax(row[1:]):+.1f}"])
    scoring.print_table([MEASURES[measure], "Orrery", *peers, "lead"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", type=Path, help="a folder of graphs, as scoring.py describes them")
    parser.add_argument("peers", type=Path, help=f"a .tsv with the columns graph, method, {', '.join(MEASURES)}")
    parser.add_argument("--also", nargs="+", default=[], metavar="GRAPH", help="graphs that have no peers' scores")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    peers: dict[str, Scores] = {method: {} for method in PEERS}
    for row in scoring.read_table(arguments.peers):
        if row["method"] in peers:
            peers[row["method"]][row["graph"]] = {measure: float(row[measure]) for measure in MEASURES}
    compared = sorted({graph for scores in peers.values() for graph in scores})
    with Daemon() as orrery:
        ours = {graph: score(orrery, arguments.graphs / graph, arguments.seed) for graph in compared + arguments.also}
        for measure in MEASURES:
            print_comparison(measure, ours, peers)
        if arguments.also:
            rows = [[graph, *(f"{x:.1f}" for x in ours[graph].values())] for graph in arguments.also]
            scoring.print_table(["graph", *MEASURES.values()], rows)


if __name__ == "__main__":
    main()
