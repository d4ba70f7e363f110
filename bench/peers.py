"""Runs one peer on one graph, in a process of its own: `peers.py NAME FOLDER`.

FOLDER holds rows.npy, with the ends and any weights, and task.json. The peer's answer goes to answer.npy, and its
seconds and peak memory to standard output. Imports and, except for the readers, building the peer's own graph are not
timed.
"""

import json
import os
import random
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from client import enough_runs, status_bytes

Timed = Callable[[], Any]
DIMENSIONS = 64


@dataclass
class Task:
    folder: Path
    file: str
    threads: int
    vertices: int
    directed: bool
    weighted: bool
    roles: int
    once_above: float

    def rows(self) -> Any:
        return np.load(self.folder / "rows.npy")

    def matrix_of(self, rows: Any) -> Any:
        weights = rows[:, 2].astype(float) if self.weighted else np.ones(len(rows))
        return sp.csr_matrix((weights, rows[:, :2].T), shape=(self.vertices, self.vertices))

    def matrix(self, symmetric: bool) -> Any:
        listed = self.matrix_of(self.rows())
        return (listed + listed.T).tocsr() if symmetric else listed

    def undirected(self) -> Any:
        """Each pair once, with the sum of its two ways."""
        return sp.triu(self.matrix(symmetric=True)).tocoo()


def pandas_reader(task: Task) -> Timed:
    import pandas

    return lambda: task.matrix_of(pandas.read_csv(task.file, sep=" ", header=None).to_numpy()).nnz


def networkit_reader(task: Task) -> Timed:
    import networkit

    networkit.setNumberOfThreads(task.threads)
    reader = networkit.graphio.EdgeListReader(" ", 0, directed=task.directed)
    return lambda: reader.read(task.file).numberOfEdges()


def igraph_reader(task: Task) -> Timed:
    import igraph

    read = igraph.Graph.Read_Ncol if task.weighted else igraph.Graph.Read_Edgelist
    return lambda: read(task.file, directed=task.directed).ecount()


def networkit_partition(task: Task, method: str) -> Timed:
    import networkit

    networkit.setNumberOfThreads(task.threads)
    pairs = task.undirected()
    graph = networkit.Graph(task.vertices, weighted=task.weighted)
    graph.addEdges((pairs.data, (pairs.row.astype(np.uint64), pairs.col.astype(np.uint64))))
    return lambda: getattr(networkit.community, method)(graph).run().getPartition().getVector()


def igraph_leiden(task: Task) -> Timed:
    import igraph

    pairs = task.undirected()
    graph = igraph.Graph(task.vertices, np.column_stack([pairs.row, pairs.col]))
    weights = pairs.data.tolist() if task.weighted else None
    return lambda: graph.community_leiden("modularity", weights).membership


def prone_vectors(adjacency: Any) -> Any:
    """Written from the paper (Zhang et al., IJCAI 2019), with its default settings."""
    from scipy.special import iv
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    steps, centre, width = 10, 0.2, 0.5
    shifted = normalize(adjacency, "l1")
    popularity = np.ravel(shifted.sum(0)) ** 0.75
    shifted.data = np.log(shifted.data) - np.log(popularity[shifted.indices] / popularity.sum())
    left, values, _ = randomized_svd(shifted, DIMENSIONS, n_iter=5, random_state=0)
    start = normalize(left * np.sqrt(values))

    looped = adjacency + sp.eye(adjacency.shape[0])
    laplacian = (1 - centre) * sp.eye(adjacency.shape[0]) - normalize(looped, "l1")
    older, newer = start, 0.5 * (laplacian @ (laplacian @ start)) - start
    filtered = iv(0, width) * older - 2 * iv(1, width) * newer
    for order in range(2, steps):
        older, newer = newer, laplacian @ (laplacian @ newer) - 2 * newer - older
        filtered += (-1) ** order * 2 * iv(order, width) * newer
    left, values, _ = np.linalg.svd(looped @ (start - filtered), full_matrices=False)
    return normalize(left * np.sqrt(values))


def prone(task: Task) -> Timed:
    adjacency = task.matrix(symmetric=True)
    return lambda: prone_vectors(adjacency)


def spectral(task: Task) -> Timed:
    from sknetwork.embedding import Spectral

    adjacency = task.matrix(symmetric=True)
    return lambda: Spectral(DIMENSIONS).fit_transform(adjacency)


def deepwalk(task: Task) -> Timed:
    """Ten walks of 80 steps from each vertex, and gensim's skip-gram with a window of 10."""
    from gensim.models import Word2Vec

    adjacency = task.matrix(symmetric=True)
    adjacency = (adjacency + sp.diags((adjacency.getnnz(1) == 0) * 1.0)).tocsr()
    adjacency.eliminate_zeros()

    def embed() -> Any:
        draw, total = np.random.default_rng(0), np.append(0, np.cumsum(adjacency.data))
        starts = total[adjacency.indptr].astype(np.int64)  # the weights are whole numbers
        strengths = np.diff(starts)
        steps = [np.tile(np.arange(task.vertices, dtype=np.int32), 10)]
        for _ in range(79):
            place = starts[steps[-1]] + draw.integers(strengths[steps[-1]])
            steps.append(adjacency.indices[np.searchsorted(total, place, "right") - 1 if task.weighted else place])
        corpus = task.folder / "walks.txt"
        np.savetxt(corpus, draw.permutation(np.column_stack(steps)), fmt="%d")
        model = Word2Vec(
            corpus_file=str(corpus),
            vector_size=DIMENSIONS,
            window=10,
            min_count=0,
            sg=1,
            epochs=1,
            workers=task.threads,
        )
        return model.wv[[str(vertex) for vertex in range(task.vertices)]]

    return embed


def svds_kmeans(task: Task) -> Timed:
    """Is told the rank and the number of roles."""
    from scipy.sparse.linalg import svds
    from sklearn.cluster import KMeans

    adjacency = task.matrix(symmetric=not task.directed)

    def find() -> Any:
        left, values, right = svds(adjacency, task.roles, random_state=0)
        rows = np.hstack([left, right.T]) * np.tile(np.sqrt(values), 2)
        return KMeans(task.roles, n_init=4, random_state=0).fit_predict(rows)

    return find


def graspologic_mixture(task: Task) -> Timed:
    """Chooses both for itself."""
    from graspologic.cluster import GaussianCluster
    from graspologic.embed import LaplacianSpectralEmbed

    adjacency = sp.csr_array(task.matrix(symmetric=not task.directed))

    def find() -> Any:
        rows = LaplacianSpectralEmbed(form="R-DAD", check_lcc=False, concat=True).fit_transform(adjacency)
        return GaussianCluster(1, max(10, task.roles + 2), covariance_type="full", random_state=0).fit_predict(rows)

    return find


def graph_tool_blocks(task: Task) -> Timed:
    import graph_tool.all as graph_tool

    graph_tool.openmp_set_num_threads(task.threads)
    graph = graph_tool.Graph(task.vertices, directed=task.directed)
    rows = task.rows()
    graph.add_edge_list(np.repeat(rows[:, :2], rows[:, 2], axis=0) if task.weighted else rows)  # weights are counts
    return lambda: np.array(graph_tool.minimize_blockmodel_dl(graph).get_blocks().a)


PEERS: dict[str, Callable[[Task], Timed]] = {
    "pandas + scipy": pandas_reader,
    "NetworKit reader": networkit_reader,
    "igraph reader": igraph_reader,
    "NetworKit PLM": lambda task: networkit_partition(task, "PLM"),
    "NetworKit ParallelLeiden": lambda task: networkit_partition(task, "ParallelLeiden"),
    "igraph Leiden": igraph_leiden,
    "ProNE": prone,
    "scikit-network Spectral": spectral,
    "DeepWalk": deepwalk,
    "svds + KMeans": svds_kmeans,
    "graspologic": graspologic_mixture,
    "graph-tool": graph_tool_blocks,
}


def main() -> None:
    folder = Path(sys.argv[2])
    random.seed(0)
    task = Task(folder, **json.loads((folder / "task.json").read_text()))
    timed = PEERS[sys.argv[1]](task)
    print("ready", flush=True)
    times: list[float] = []
    while not enough_runs(times, task.once_above):
        start = time.perf_counter()
        answer = timed()
        times.append(time.perf_counter() - start)
    peak = status_bytes(os.getpid(), "VmHWM")
    np.save(folder / "answer.npy", 0 if answer is None else answer)
    print(json.dumps({"seconds": min(times), "peak": peak}))


if __name__ == "__main__":
    main()
