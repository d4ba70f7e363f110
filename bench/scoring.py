"""Labelled graphs, and the protocol by which Orrery's vectors and every peer's are scored.

A graph is a folder with `nodes.csv` (columns `id` and `label`, where `;` separates several labels) and `edges.tsv` or
`edges.tsv.gz` (source, target and an optional weight).
"""

from __future__ import annotations

import csv
import gzip
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

Array: TypeAlias = NDArray[Any]
Sparse: TypeAlias = Any
Labels: TypeAlias = list[list[str]]


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t" if path.suffix == ".tsv" else ","))


def load(folder: Path) -> tuple[list[str], Sparse, Labels]:
    """Returns the ids, the adjacency matrix as listed (not symmetrised) and each vertex's labels."""
    rows = read_table(folder / "nodes.csv")
    index = {row["id"]: i for i, row in enumerate(rows)}
    plain = folder / "edges.tsv"
    with plain.open() if plain.exists() else gzip.open(folder / "edges.tsv.gz", "rt") as file:
        cells = [line.rstrip("\n").split("\t") for line in file]
    weights = [float(c[2]) if len(c) > 2 else 1.0 for c in cells]
    ends = [index[c[0]] for c in cells], [index[c[1]] for c in cells]
    labels = [[label for label in row["label"].split(";") if label] for row in rows]
    return list(index), sp.csr_matrix((weights, ends), shape=(len(rows), len(rows))), labels


def simple(adjacency: Sparse) -> Sparse:
    """The undirected, unweighted graph without loops."""
    upper = sp.triu((adjacency + adjacency.T) > 0, 1).astype(float)
    return (upper + upper.T).tocsr()


def matrix_market(graph: Sparse) -> bytes:
    """A simple graph as a file to upload. It keeps isolated vertices, and row i gets the id i + 1."""
    rows, columns = sp.tril(graph).nonzero()
    header = f"%%MatrixMarket matrix coordinate pattern symmetric\n{graph.shape[0]} {graph.shape[0]} {len(rows)}\n"
    return (
        header + "".join(f"{i + 1} {j + 1}\n" for i, j in zip(rows.tolist(), columns.tolist(), strict=True))
    ).encode()


def edge_list(graph: Sparse, directed: bool) -> bytes:
    edges = (graph if directed else sp.triu(graph)).tocoo()
    cells = zip(edges.row.tolist(), edges.col.tolist(), edges.data.tolist(), strict=True)
    return ("source,target,weight\n" + "".join(f"{i},{j},{weight!r}\n" for i, j, weight in cells)).encode()


def unit(vectors: Array) -> Array:
    rows = np.asarray(vectors, float)
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-300))


def nearest(vectors: Array, asked: Array, count: int) -> Array:
    """For each row in `asked`, the others with the highest cosines, in no order. Rows have length 1 or 0.

    As in `similar`, the lowest row wins a tie.
    """
    found = []
    for rows in np.array_split(asked, -(-len(asked) // 50)):
        cosines = vectors[rows].astype(float) @ vectors.T - 1e-12 * np.arange(len(vectors)) / len(vectors)
        cosines[np.arange(len(rows)), rows] = -np.inf
        found.append(np.argpartition(cosines, -count)[:, -count:].copy())
    return np.concatenate(found)


def indicators(labels: Labels) -> Array:
    """A row for each vertex and a column for each class."""
    classes = sorted({label for own in labels for label in own})
    return np.array([[label in own for label in classes] for own in labels])


def micro_f1(fit: Array, fit_truth: Array, test: Array, test_truth: Array) -> float:
    """In percent, of one-vs-rest logistic regression that predicts as many labels as each vertex has."""
    odds = np.full(test_truth.shape, -np.inf)
    for column, members in enumerate(fit_truth.T):
        if 0 < members.sum() < len(members):
            model = LogisticRegression(C=3, solver="liblinear", random_state=0).fit(fit, members)
            odds[:, column] = model.decision_function(test)
    chosen = (-odds).argsort(1).argsort(1) < test_truth.sum(1, keepdims=True)
    return float(100 * (chosen & test_truth).sum() / test_truth.sum())


def splits(count: int, train: float, repeats: int) -> list[list[Array]]:
    """Seeded pairs of rows to fit and rows to test."""
    return [np.split(np.random.default_rng(seed).permutation(count), [int(train * count)]) for seed in range(repeats)]


def classification(vectors: Array, labels: Labels, train: float = 0.1, repeats: int = 3) -> float:
    """Mean micro-F1 on the unit rows of the labelled vertices."""
    known = [i for i, own in enumerate(labels) if own]
    x, truth = unit(vectors)[known], indicators(labels)[known]
    scores = [micro_f1(x[fit], truth[fit], x[test], truth[test]) for fit, test in splits(len(known), train, repeats)]
    return float(np.mean(scores))


def hide_edges(graph: Sparse, share: float = 0.2, seed: int = 0) -> tuple[Sparse, Array, Array]:
    """Hides edges outside a random spanning forest. Returns the rest, the hidden pairs and as many non-edges.

    The non-edges join ends of hidden edges, so degree alone cannot tell the two kinds apart.
    """
    rng = np.random.default_rng(seed)
    u, v = sp.triu(graph, 1).nonzero()
    forest = sp.csgraph.minimum_spanning_tree(sp.csr_matrix((1 + rng.random(len(u)), (u, v)), shape=graph.shape))
    spare = np.flatnonzero(np.asarray((forest + forest.T)[u, v]).ravel() == 0)
    hidden = np.zeros(len(u), bool)
    hidden[rng.permutation(spare)[: min(int(share * len(u)), len(spare) // 2)]] = True
    count = int(hidden.sum())
    rest = sp.csr_matrix((np.ones(len(u) - count), (u[~hidden], v[~hidden])), shape=graph.shape)
    a, b = rng.choice(np.r_[u[hidden], v[hidden]], (2, 3 * count))
    absent = (a != b) & (np.asarray(graph[a, b]).ravel() == 0)
    return (rest + rest.T).tocsr(), np.c_[u[hidden], v[hidden]], np.c_[a[absent], b[absent]][:count]


def link_auc(vectors: Array, hidden: Array, absent: Array) -> float:
    """Area under the ROC curve in percent, ranking pairs by cosine."""
    x, pairs = unit(vectors), np.r_[hidden, absent]
    return float(100 * roc_auc_score(np.arange(len(pairs)) < len(hidden), (x[pairs[:, 0]] * x[pairs[:, 1]]).sum(1)))


def print_table(header: list[str], rows: list[list[str]]) -> None:
    """In Markdown."""
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(row) + " |")
    print(flush=True)
