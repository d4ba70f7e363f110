"""The protocol by which suggested links are scored, and the splits that they are scored on."""

from __future__ import annotations

import csv
import gzip
import tarfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import scipy.sparse as sp

import scoring
from scoring import Array, Sparse


@dataclass
class Split:
    """Square matrices, symmetric unless `directed`. On a two-mode graph the first `users` vertices are one side."""

    rest: Sparse
    hidden: Sparse
    asked: Array
    users: int = 0
    directed: bool = False
    k: int = 10

    def recall(self, suggested: Array) -> float:
        """The percentage of a vertex's hidden edges among its row of suggestions, as a mean over those asked."""
        hits = np.asarray(self.hidden[np.repeat(self.asked, self.k), suggested.ravel()]).reshape(-1, self.k)
        return float(100 * np.mean(hits.sum(1) / self.hidden.getnnz(1)[self.asked]))

    def best(self, scores: Array) -> Array:
        """Each asked vertex's k best by a row of scores, among the edges that it could make. Ties fall at random."""
        barred = self.rest[self.asked].toarray() > 0
        barred[np.arange(len(self.asked)), self.asked] = True
        barred[:, : self.users] = True
        keys = np.where(barred, -np.inf, scores + 1e-12 * np.random.default_rng(0).random(scores.shape[1]))
        return np.argpartition(-keys, self.k, 1)[:, : self.k]


def matrix(edges: Array, vertices: int, directed: bool) -> Sparse:
    """From rows of source, target and perhaps weight. An undirected graph loses its weights."""
    weights = edges[:, 2] if edges.shape[1] > 2 else np.ones(len(edges))
    arcs = sp.csr_matrix((weights, edges[:, :2].T.astype(int)), (vertices, vertices))
    return arcs if directed else scoring.simple(arcs)


def divide(edges: Array, hide: Array, rng: np.random.Generator, users: int = 0, directed: bool = False) -> Split:
    """Asks up to 1,000 vertices that have both hidden edges and others; on a two-mode graph, only users."""
    vertices = int(edges[:, :2].max()) + 1
    rest, hidden = matrix(edges[~hide], vertices, directed), matrix(edges[hide], vertices, directed) > 0
    hidden = (hidden > (rest > 0)).tocsr()
    usable = np.flatnonzero(rest.getnnz(1) * hidden.getnnz(1))
    return Split(rest, hidden, rng.permutation(usable[usable < (users or vertices)])[:1000], users, directed)


def at_random(edges: Array, users: int = 0, directed: bool = False) -> Split:
    rng = np.random.default_rng(0)
    return divide(edges, rng.random(len(edges)) < 0.1, rng, users, directed)


def by_time(edges: Array, late: Array, users: int = 0) -> Split:
    """An edge to a vertex that had none before is not asked for."""
    known = np.isin(edges, edges[~late]).all(1) & (edges[:, 0] != edges[:, 1])
    return divide(edges[known], late[known], np.random.default_rng(0), users)


def last_fifth(times: Array) -> Array:
    return np.asarray(times > np.quantile(times, 0.8))


def undirected(name: str, data: Path) -> Split:
    return at_random(np.column_stack(sp.triu(scoring.simple(scoring.load(data / "graphs" / name)[1]), 1).nonzero()))


def directed(name: str, data: Path) -> Split:
    arcs = scoring.load(data / "graphs" / name)[1].tocoo()
    return at_random(np.column_stack([arcs.row, arcs.col, arcs.data]), directed=True)


def words(name: str, data: Path) -> Split:
    with gzip.open(data / "attributed" / name / "nodes.csv.gz", "rt") as file:
        texts = [row["words"].split() for row in csv.DictReader(file)]
    edges = [(i, len(texts) + int(word.lstrip("w"))) for i, text in enumerate(texts) for word in text]
    return at_random(np.array(edges), len(texts))


def gowalla(data: Path) -> Split:
    train, test = (np.loadtxt(data / f"gowalla/{x}.csv.gz", int, delimiter=",", skiprows=1) for x in ("train", "test"))
    users, places = train.max(0) + 1
    rest, hidden = (matrix(edges + np.array([0, users]), users + places, False) for edges in (train, test))
    return Split(rest, hidden, np.unique(test[:, 0]), users, k=20)


def bitcoin(data: Path) -> Split:
    log = np.loadtxt(data / "bitcoin-otc/ratings.csv.gz", delimiter=",", skiprows=1)
    return by_time(log[:, :2], last_fifth(log[:, 3]))


def dnc(data: Path) -> Split:
    with tarfile.open(data / "files/dnc-temporalGraph.tar.bz2") as archive:
        file = archive.extractfile("dnc-temporalGraph/out.dnc-temporalGraph")
        assert file
        log = np.loadtxt(file, comments="%")
    return by_time(log[:, :2], last_fifth(log[:, 3]))


def ratings_log(seed: int, users: int, items: int, tastes: int, choosiness: float) -> Array:
    """Rows of user, item and time, in each user's order. Users rate in three sittings, famous and new items first, by
    tastes that drift and a liking for certain series. The sizes and skew follow those of small public logs."""
    rng = np.random.default_rng(seed)
    kinds = (
        rng.normal(size=(40, tastes))[rng.integers(40, size=items)] + 0.7 * rng.normal(size=(items, tastes))
    ) / 1.22
    fame, series = rng.normal(0, 1.45, items), rng.integers(items // 4, size=items)
    born = np.where(rng.random(items) < 0.85, -rng.exponential(5, items), rng.random(items))
    rows: list[tuple[int, int, float]] = []
    for user in range(users):
        count, start = min(int(20 + rng.lognormal(3.9, 1.1)), items // 3), rng.random()
        taste, seen = rng.normal(size=tastes), np.zeros(items, bool)
        leaning = rng.normal(1, 0.2) * fame + 0.5 * rng.gumbel(size=items // 4)[series]
        novelty, sittings = rng.normal(1.5, 1.2), np.sort(start + (1 - start) * rng.random(3) * [0, 1, 1])
        for when, size in zip(sittings, rng.multinomial(count, rng.dirichlet([3, 0.4, 0.4])), strict=True):
            for stretch in np.array_split(np.arange(size), max(1, size // 25)):
                taste = 0.97 * taste + 0.24 * rng.normal(size=tastes)
                appeal = leaning + choosiness * kinds @ taste / tastes**0.5 + novelty * np.exp(-3 * abs(when - born))
                appeal = np.where(seen | (born > when), -np.inf, appeal + rng.gumbel(size=items))
                chosen = np.argsort(-appeal)[: len(stretch)]
                seen[chosen] = True
                rows += [(user, users + item, when) for item in chosen]
    return np.array(rows)


def ratings(shape: tuple[int, int, int, int, float], each_user: bool, data: Path) -> Split:
    """Hides each user's last tenth, or else the last fifth of the whole log."""
    del data
    log = ratings_log(*shape)
    user = log[:, 0].astype(int)
    counts = np.bincount(user)
    last_tenth = np.arange(len(log)) >= (counts.cumsum() - 0.1 * counts)[user]
    return by_time(log[:, :2], last_tenth if each_user else last_fifth(log[:, 2]), shape[1])


Maker = Callable[[Path], Split]
LOG_A, LOG_B = (0, 943, 1682, 24, 1.9), (1, 1500, 1200, 10, 2.4)

# The groups that end in "aside" played no part in tuning.
GROUPS: dict[str, dict[str, Maker]] = {
    "tuned": {
        x: partial(undirected, x) for x in ("lastfm", "cora", "pubmed", "ppi", "wiki", "blogcatalog", "hamilton")
    },
    "aside": {x: partial(undirected, x) for x in ("amherst", "georgetown", "dblp", "email-enron", "airports-europe")},
    "directed-aside": {x: partial(directed, x) for x in ("email-eu", "polblogs", "drosophila-mb-left", "florida-bay")},
    "two-mode": {"cora, words": partial(words, "cora")},
    "two-mode-aside": {"actor, words": partial(words, "actor")},
    "time": {
        "bitcoin-otc": bitcoin,
        "log A, by user": partial(ratings, LOG_A, True),
        "log A, by date": partial(ratings, LOG_A, False),
    },
    "time-aside": {
        "dnc": dnc,
        "log B, by user": partial(ratings, LOG_B, True),
        "log B, by date": partial(ratings, LOG_B, False),
    },
    "gowalla": {"gowalla": gowalla},
}
