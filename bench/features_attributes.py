"""Scores the features of a `gne` job with and without `attributes`, on graphs that have a published split.

A graph is a folder with `edges.tsv.gz` and `nodes.csv.gz`, whose columns are `id` (the row number), `label`,
`split` (`train`, `test` or anything else) and the attributes.
"""

from __future__ import annotations

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import scoring
from client import Client, Daemon
from scoring import Array

NEAREST = 10
QUERIES = 500
SEEDS = 3


def score(vectors: Array, label: Array, split: Array) -> list[float]:
    """A classifier's accuracy, or its AUC for two classes; and the share of the nearest that have a vertex's label."""
    train, test = np.flatnonzero(split == "train"), np.flatnonzero(split == "test")
    model = LogisticRegression(C=3, max_iter=500).fit(vectors[train], label[train])
    if label.max() == 1:
        quality = roc_auc_score(label[test], model.decision_function(vectors[test]))
    else:
        quality = model.score(vectors[test], label[test])
    asked = test[:: max(len(test) // QUERIES, 1)]
    return [100 * quality, 100 * (label[scoring.nearest(vectors, asked, NEAREST)] == label[asked, None]).mean()]


def compare(orrery: Client, folder: Path) -> list[str]:
    table = pd.read_csv(folder / "nodes.csv.gz", dtype=str)
    label, split = pd.factorize(table.pop("label"))[0], table.pop("split").to_numpy()
    orrery.upload(folder.name, folder / "edges.tsv.gz", directed=False)
    orrery.upload(f"{folder.name}/attributes", table.to_csv(index=False).encode())
    means = []
    for attributes in [], list(table.columns[1:]):
        jobs = [
            orrery.job(folder.name, "gne", outputs=["features"], attributes=attributes, seed=seed)
            for seed in range(SEEDS)
        ]
        ids = [int(row["id"]) for row in orrery.items(jobs[0], "features", fields="id")]
        means.append(np.mean([score(orrery.matrix(job, "features"), label[ids], split[ids]) for job in jobs], 0))
    return [folder.name, *(f"{x:.1f}" for x in np.ravel(means, "F"))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("graphs", type=Path, help="a folder of such graphs")
    folders = sorted(parser.parse_args().graphs.iterdir())
    with Daemon() as orrery:
        rows = [compare(orrery, folder) for folder in folders]
    header = ["graph", "classifier, edges alone", "with attributes", "nearest alike, edges alone", "with attributes"]
    scoring.print_table(header, rows)


if __name__ == "__main__":
    main()
