"""Graphs with some labels known, for the benchmarks of the `labels` job.

An attributed graph is a folder with `edges.tsv.gz`, whose ids are row numbers, and `nodes.csv.gz`, whose columns are
`id`, `label`, `split` (`train`, `test` or empty) and any attributes. Other graphs are as scoring.py reads them.
"""

from __future__ import annotations

import csv
import gzip
import io
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

import scoring
from client import Client
from scoring import Array, Sparse


@dataclass
class Case:
    name: str
    graph: Sparse  # simple
    columns: dict[str, list[str]]
    classes: Array  # from 0, or -1 if a vertex has none
    known: Array
    scored: Array

    def drawn(self, count: int, seed: int) -> Case:
        """With so many of the known and scored vertices known, at random, and the rest scored."""
        usable = np.random.default_rng(seed).permutation(np.union1d(self.known, self.scored))
        return replace(self, known=usable[:count], scored=usable[count:])


def attributed(folder: Path, split: str) -> Case:
    """Scores the rows whose split is `split`."""
    with gzip.open(folder / "nodes.csv.gz", "rt") as file:
        columns = {name: cells for name, *cells in zip(*csv.reader(file), strict=True)}
    ids, labels, splits = (np.array(columns.pop(name)) for name in ("id", "label", "split"))
    ends = np.loadtxt(folder / "edges.tsv.gz", int).T
    graph = scoring.simple(sp.csr_matrix((np.ones(ends.shape[1]), ends), shape=(len(ids), len(ids))))
    classes = np.unique(labels, return_inverse=True)[1]
    return Case(
        folder.name, graph, columns, classes, np.flatnonzero(splits == "train"), np.flatnonzero(splits == split)
    )


def thinned(case: Case) -> Case:
    """With 40% of the edges and of the words gone, which leaves short texts and many small components."""
    random, upper = np.random.default_rng(0), sp.triu(case.graph).tocoo()
    upper.data *= random.random(upper.nnz) < 0.6
    columns = {
        name: [" ".join(word for word in cell.split() if random.random() < 0.6) for cell in cells]
        for name, cells in case.columns.items()
    }
    return replace(case, name=f"{case.name}, thinned", graph=scoring.simple(upper), columns=columns)


def plain(folder: Path) -> Case:
    """Without attributes, and with nothing known yet."""
    _, adjacency, labels = scoring.load(folder)
    names = sorted({own[0] for own in labels if own})
    classes = np.array([names.index(own[0]) if own else -1 for own in labels])
    return Case(folder.name, scoring.simple(adjacency), {}, classes, np.zeros(0, int), np.flatnonzero(classes >= 0))


def upload(orrery: Client, case: Case) -> None:
    """As the graph `case`, with the target `label`."""
    labels = np.full(len(case.classes), "", object)
    labels[case.known] = [f"c{k}" for k in case.classes[case.known]]
    table = io.StringIO()
    csv.writer(table).writerow(["id", "label", *case.columns])
    csv.writer(table).writerows(zip(range(1, len(labels) + 1), labels, *case.columns.values(), strict=True))
    orrery.upload("case", scoring.matrix_market(case.graph))
    orrery.upload("case/attributes", table.getvalue().encode())


def probabilities(orrery: Client, case: Case, job: Any) -> Array:
    """With a column for each class of the case."""
    header, _, rows = orrery.call("GET", f"/v1/jobs/{job['id']}/probabilities.csv").decode().partition("\n")
    chances = np.zeros((len(case.classes), case.classes.max() + 1))
    classes = [int(name.removeprefix("probability_c")) for name in header.split(",")[1:]]
    chances[:, classes] = np.loadtxt(io.StringIO(rows), delimiter=",")[:, 1:]
    return chances


def accuracy(case: Case, chances: Array) -> float:
    return 100 * float(np.mean(chances[case.scored].argmax(1) == case.classes[case.scored]))


def calibration_error(case: Case, chances: Array) -> float:
    """The mean gap between confidence and accuracy, over ten equal bands of confidence."""
    sure, right = chances[case.scored].max(1), chances[case.scored].argmax(1) == case.classes[case.scored]
    return 100 * float(abs(np.bincount(np.minimum(10 * sure, 9).astype(int), sure - right)).sum() / len(sure))
