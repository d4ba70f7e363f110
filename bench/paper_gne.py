"""Reproduces Table 1 and Figures 3 and 4 of Du et al., Galaxy Network Embedding (IJCAI 2018)."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.cluster import pair_confusion_matrix

import scoring
from client import Client, Daemon
from scoring import Array, Sparse

TEST_SHARES = 0.1, 0.5, 0.9
RUNS = 10
PUBLISHED = {"amherst": (93.57, 93.33, 92.89), "hamilton": (94.83, 94.11, 93.86), "georgetown": (53.22, 53.55, 51.88)}

# Children at each level, ending with the vertices of a leaf. The sizes are the paper's; it gives no more.
TREES = (3, 4, 5, 30), (4, 4, 4, 40), (5, 5, 5, 30)
# The chance of an edge between vertices that share 0, 1, 2 or 3 communities. The paper's graphs are dense.
CHANCES = {"dense": (0.4, 0.55, 0.7, 0.85), "sparse": (0.002, 0.02, 0.1, 0.5)}

FIGURE = Path(__file__).resolve().parent.parent / "build" / "figure4.png"


def upload_with_tree(orrery: Client, name: str, graph: Sparse, levels: Array) -> list[str]:
    """`levels` has a column for each level. Returns the names of their attributes."""
    columns = [f"level{level + 1}" for level in range(levels.shape[1])]
    rows = [["id", *columns], *([str(v + 1), *map(str, path)] for v, path in enumerate(levels))]
    orrery.upload(name, scoring.matrix_market(graph))
    orrery.upload(f"{name}/attributes", "".join(",".join(row) + "\n" for row in rows).encode())
    return columns


def embedding(orrery: Client, name: str, **params: Any) -> Array:
    return orrery.matrix(orrery.job(name, "gne", outputs=["embedding"], **params), "embedding")


def accuracies(x: Array, truth: Array) -> str:
    def accuracy(fit: Array, test: Array) -> float:
        return float(LogisticRegression(max_iter=1000).fit(x[fit], truth[fit]).score(x[test], truth[test]))

    means = [np.mean([accuracy(*split) for split in scoring.splits(len(x), 1 - share, RUNS)]) for share in TEST_SHARES]
    return ", ".join(f"{100 * mean:.1f}" for mean in means)


def table_1(orrery: Client, graphs: Path) -> None:
    rows = []
    for name, published in PUBLISHED.items():
        ids, adjacency, labels = scoring.load(graphs / name)
        paths = {
            row["id"]: (row["level1"], row["level2"]) for row in scoring.read_table(graphs / name / "hierarchy.csv")
        }
        levels, truth = np.array([paths[vertex] for vertex in ids]), np.array([";".join(own) for own in labels])
        columns = upload_with_tree(orrery, name, scoring.simple(adjacency), levels)
        top_level = (levels[:, :1] == np.unique(levels[:, 0])).astype(float)
        ours = embedding(orrery, name, hierarchy=columns)
        rows.append(
            [name, ", ".join(f"{x:.1f}" for x in published), accuracies(ours, truth), accuracies(top_level, truth)]
        )
    print("Table 1: accuracy with the authors' trees, at 10, 50 and 90% test\n")
    scoring.print_table(["graph", "paper", "Orrery", "top level alone"], rows)


def planted(tree: tuple[int, ...], chances: tuple[float, ...]) -> tuple[Sparse, Array]:
    """A hierarchical random graph in shuffled order, and each vertex's community at each level."""
    rng = np.random.default_rng(0)
    position = rng.permutation(int(np.prod(tree)))
    levels = np.stack([position // np.prod(tree[level:]) for level in range(1, len(tree))], axis=1)
    shared = (levels[:, None] == levels).sum(2)
    return scoring.simple(sp.triu(rng.random(shared.shape) < np.array(chances)[shared], 1).astype(float)), levels


def jaccards(x: Array, levels: Array) -> str:
    """Clusters into each level's number of communities, and compares the pairs that are put together."""
    merges = linkage(x, "ward")
    scores = []
    for truth in levels.T:
        pairs = pair_confusion_matrix(truth, fcluster(merges, len(set(truth)), "maxclust"))
        scores.append(pairs[1, 1] / (pairs.sum() - pairs[0, 0]))
    return ", ".join(f"{score:.2f}" for score in scores)


def figure_3(orrery: Client) -> None:
    rows = []
    for kind, chances in CHANCES.items():
        for tree in TREES:
            graph, levels = planted(tree, chances)
            columns = upload_with_tree(orrery, "planted", graph, levels)
            given, found = embedding(orrery, "planted", hierarchy=columns), embedding(orrery, "planted")
            orrery.delete_graph("planted")
            shape = [f"{kind}, {' × '.join(map(str, tree))}", f"{len(levels):,}", f"{graph.nnz // 2:,}"]
            rows.append([*shape, jaccards(given, levels), jaccards(found, levels)])
    print("Figure 3: Jaccard's coefficient at levels 1, 2 and 3\n")
    scoring.print_table(["graph", "vertices", "edges", "given tree", "found tree"], rows)


def figure_4(orrery: Client) -> None:
    graph, levels = planted((5, 5, 5), (0.004, 0.12, 0.93))  # about the paper's 406 edges
    job = orrery.job("small", "gne", hierarchy=upload_with_tree(orrery, "small", graph, levels), dimensions=2)
    communities = orrery.items(job, "communities")
    circles = {
        "embedding": [(c["center"], c["radius"]) for c in communities],
        "map": [((c["disc"]["x"], c["disc"]["y"]), c["disc"]["r"]) for c in communities],
    }
    figure = Figure(figsize=(12, 6), layout="constrained")
    for axes, result in zip(figure.subplots(1, 2), circles, strict=True):
        for center, radius in circles[result]:
            axes.add_patch(Circle(center, radius, fill=False, color="0.75", linewidth=0.6))
        axes.scatter(*orrery.matrix(job, result).T, c=levels[:, 0], cmap="tab10", vmax=9, s=8, zorder=2)
        axes.set(title=result, aspect="equal")
        axes.set_axis_off()
    FIGURE.parent.mkdir(exist_ok=True)
    figure.savefig(FIGURE, dpi=150)
    print(f"Figure 4: {FIGURE}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", type=Path, nargs="?", help=f"a folder with {', '.join(PUBLISHED)}, for Table 1")
    graphs = parser.parse_args().graphs
    with Daemon() as orrery:
        if graphs:
            table_1(orrery, graphs)
        else:
            print("Table 1 is left out: it needs a folder with the authors' graphs, each with its hierarchy.csv.\n")
        figure_3(orrery)
        figure_4(orrery)


if __name__ == "__main__":
    main()
