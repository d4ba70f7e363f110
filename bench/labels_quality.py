"""Scores and times the `labels` job beside its peers. labels_cases.py describes the folders of graphs."""

from __future__ import annotations

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import labels_cases as cases
import scoring
from client import Client, Daemon
from features_quality import features
from labels_cases import Case
from peers import prone_vectors
from scoring import Array, Sparse

Method = Callable[[Case, int], tuple[Array, float]]  # from a seed, to probabilities and seconds
WITHOUT_ATTRIBUTES = ["cora", "hamilton", "lastfm", "pubmed", "wiki"]


def by_orrery(orrery: Client, case: Case, seed: int) -> tuple[Array, float]:
    cases.upload(orrery, case)
    start = time.perf_counter()
    job = orrery.job("case", "labels", target="label", seed=seed)
    seconds = time.perf_counter() - start
    chances = cases.probabilities(orrery, case, job)
    orrery.delete_graph("case")
    return chances, seconds


def inputs_of(case: Case, weighted: bool) -> Sparse:
    """A column of digits as it stands, and a text as its words, which may be weighted by TF-IDF."""
    words = TfidfVectorizer(token_pattern=r"\S+", binary=True, use_idf=weighted, norm="l2" if weighted else None)
    blocks = [
        sp.csr_matrix(np.array(cells, float)[:, None]) if cells[0].isdigit() else words.fit_transform(cells)
        for cells in case.columns.values()
    ]
    return sp.hstack([sp.csr_matrix((len(case.classes), 1)), *blocks]).tocsr()


def regress(case: Case, rows: Sparse) -> Array:
    model = LogisticRegression(C=3, max_iter=300).fit(rows[case.known], case.classes[case.known])
    chances = np.zeros((len(case.classes), case.classes.max() + 1))
    chances[:, model.classes_] = model.predict_proba(rows)
    return chances


def by_prone(case: Case, _: int) -> tuple[Array, float]:
    """Logistic regression on ProNE's vectors and the attributes."""
    start = time.perf_counter()
    chances = regress(case, sp.hstack([prone_vectors(case.graph), inputs_of(case, True)]).tocsr())
    return chances, time.perf_counter() - start


def by_features(orrery: Client, case: Case, seed: int) -> tuple[Array, float]:
    start = time.perf_counter()
    return regress(case, features(orrery, case.graph, seed)), time.perf_counter() - start


def by_propagation(case: Case, _: int) -> tuple[Array, float]:
    """Zhou et al. (2004), with alpha 0.9 and 50 steps."""
    start = time.perf_counter()
    half = sp.diags(np.maximum(np.ravel(case.graph.sum(1)), 1) ** -0.5)
    step, votes = half @ case.graph @ half, np.zeros((len(case.classes), case.classes.max() + 1))
    votes[case.known, case.classes[case.known]] = 1
    spread = votes
    for _ in range(50):
        spread = 0.9 * (step @ spread) + 0.1 * votes
    return spread / np.maximum(spread.sum(1, keepdims=True), 1e-300), time.perf_counter() - start


def by_gcn(python: str, case: Case, seed: int) -> tuple[Array, float]:
    with tempfile.TemporaryDirectory() as name:
        folder, classes = Path(name), np.full(len(case.classes), -1)
        classes[case.known] = case.classes[case.known]
        np.save(folder / "classes.npy", classes)
        sp.save_npz(folder / "graph.npz", case.graph)
        sp.save_npz(folder / "inputs.npz", inputs_of(case, False))
        seconds = subprocess.check_output([python, Path(__file__).with_name("labels_gcn.py"), folder, str(seed)])
        return np.load(folder / "chances.npy"), float(seconds)


def score(case: Case, chances: Array) -> float:
    """AUC for two classes, and otherwise accuracy."""
    if chances.shape[1] > 2:
        return cases.accuracy(case, chances)
    return 100 * float(roc_auc_score(case.classes[case.scored], chances[case.scored, 1]))


def cell(method: Method, trials: list[Case]) -> tuple[str, float]:
    """The mean score with the best time, and the mean calibration error."""
    runs = [(case, *method(case, seed)) for seed, case in enumerate(trials)]
    text = f"{np.mean([score(case, chances) for case, chances, _ in runs]):.1f} ({min(run[2] for run in runs):.2f} s)"
    return text, float(np.mean([cases.calibration_error(case, chances) for case, chances, _ in runs]))


def compare(orrery: Client, graphs: list[list[Case]], peers: dict[str, tuple[Method, int]]) -> None:
    """Each graph is a list of trials, of which a peer gets the number that stands with it."""
    rows = []
    for trials in graphs:
        ours, calibration = cell(partial(by_orrery, orrery), trials)
        theirs = [cell(method, trials[:count])[0] for method, count in peers.values()]
        rows.append([trials[0].name, ours, f"{calibration:.1f}", *theirs])
    scoring.print_table(["graph", "Orrery", "its calibration error", *peers], rows)


def planted(vertices: int) -> Case:
    """Ten edges and twenty words to a vertex, in 1,000 communities of ten classes. A tenth of the labels are known."""
    random = np.random.default_rng(0)
    place = random.permutation(vertices)  # communities are the places with one remainder
    classes = np.where(random.random(vertices) < 0.85, place % 10, random.integers(10, size=vertices))
    sources, targets = random.integers(vertices, size=(2, 10 * vertices))
    targets = np.where(random.random(len(targets)) < 0.6, targets // 1000 * 1000 + sources % 1000, targets)
    ends = np.argsort(place)[[sources, targets]]
    words = (20000 * random.random((vertices, 20)) ** 3).astype(int)
    words = np.where(random.random(words.shape) < 0.15, words // 10 * 10 + classes[:, None], words)
    texts = [" ".join(row) for row in np.array([f"w{i}" for i in range(20000)], object)[words]]
    graph = scoring.simple(sp.csr_matrix((np.ones(len(sources)), ends), shape=(vertices, vertices)))
    case = Case(f"planted, {vertices:,}", graph, {"text": texts}, classes, np.zeros(0, int), np.arange(vertices))
    return case.drawn(vertices // 10, 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--attributed", type=Path, help="a folder of attributed graphs")
    parser.add_argument("--split", default="", help="the rows to score; by default those outside train and test")
    parser.add_argument("--gcn", metavar="PYTHON", help="a Python that has PyTorch")
    parser.add_argument("--graphs", type=Path, help="a folder of graphs, to score without attributes")
    parser.add_argument("--planted", type=int, metavar="VERTICES", help="times a generated graph")
    arguments = parser.parse_args()
    peers: dict[str, tuple[Method, int]]
    with Daemon() as orrery:
        if arguments.attributed:
            loaded = [cases.attributed(folder, arguments.split) for folder in sorted(arguments.attributed.iterdir())]
            loaded += [cases.thinned(case) for case in loaded if case.name == "cora"]
            peers = {"ProNE + scikit-learn": (by_prone, 1), "label propagation": (by_propagation, 1)}
            if arguments.gcn:
                peers["GCN"] = partial(by_gcn, arguments.gcn), 2
            compare(orrery, [[case] * 5 for case in loaded], peers)
        if arguments.graphs:
            loaded = [cases.plain(arguments.graphs / name) for name in WITHOUT_ATTRIBUTES]
            peers = {"`features` + scikit-learn": (partial(by_features, orrery), 5)}
            peers |= {"ProNE + scikit-learn": (by_prone, 5), "label propagation": (by_propagation, 5)}
            compare(
                orrery, [[case.drawn(len(case.scored) // 10, i) for i in range(200, 205)] for case in loaded], peers
            )
        if arguments.planted:
            compare(orrery, [[planted(arguments.planted)]], {"label propagation": (by_propagation, 1)})
            print(f"With its upload and download, Orrery took {orrery.cpu_seconds():.1f} s of processor time.")
            print(f"It peaked at {orrery.status_bytes('VmHWM') / 1e9:.2f} GB.")


if __name__ == "__main__":
    main()
