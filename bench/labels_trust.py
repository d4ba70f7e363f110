"""Compares the accuracy that a `labels` job states with its real one. labels_cases.py describes the graphs."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from scipy.sparse.csgraph import dijkstra

import labels_cases as cases
import scoring
from client import Client, Daemon
from labels_cases import Case

GRAPHS = ["cora", "hamilton", "lastfm", "pubmed", "wiki"]


def at_random(case: Case, seed: int) -> Case:
    return case.drawn(1000, seed)


def shuffled(case: Case, seed: int) -> Case:
    usable, classes = np.union1d(case.known, case.scored), case.classes.copy()
    classes[usable] = np.random.default_rng(seed + 1).permutation(classes[usable])
    return at_random(replace(case, classes=classes), seed)


def clustered(centres: int, case: Case, seed: int) -> Case:
    """The tenth of the vertices that are nearest to a few."""
    random, usable = np.random.default_rng(seed), np.union1d(case.known, case.scored)
    starts = random.choice(np.flatnonzero(np.ravel(case.graph.sum(1)) > 2), centres)
    distances = dijkstra(case.graph, indices=starts, min_only=True)[usable] + random.random(len(usable))
    known, scored = np.split(usable[np.argsort(distances)], [len(usable) // 10])
    return replace(case, known=known, scored=scored)


def trial(orrery: Client, case: Case) -> list[float]:
    cases.upload(orrery, case)
    job = orrery.job("case", "labels", target="label")
    chances, said = cases.probabilities(orrery, case, job), job["summary"]
    orrery.delete_graph("case")
    excess, error = 100 * said["accuracy"] - cases.accuracy(case, chances), 100 * said["accuracy_error"]
    return [excess, error, cases.calibration_error(case, chances), said["clustered"], said["beats_guessing"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("attributed", type=Path, help="a folder of attributed graphs; their test rows are not used")
    parser.add_argument("graphs", type=Path, help="a folder of graphs")
    parser.add_argument("--seeds", type=int, nargs="+", default=[400, 401, 402])
    arguments = parser.parse_args()
    loaded = [cases.attributed(folder, "") for folder in sorted(arguments.attributed.iterdir())]
    loaded += [cases.plain(arguments.graphs / name) for name in GRAPHS]
    choices: dict[str, Callable[[Case, int], Case]] = {"1,000 at random": at_random, "the same, shuffled": shuffled}
    choices |= {f"a tenth, around {centres}": partial(clustered, centres) for centres in (1, 10)}
    rows = []
    with Daemon() as orrery:
        for name, choose in choices.items():
            drawn = [choose(case, seed) for case in loaded for seed in arguments.seeds]
            trials = [trial(orrery, case) for case in drawn if len(set(case.classes[case.known])) > 1]
            excess, error, calibration, together, beats = np.transpose(trials)
            means = [f"{excess.mean():+.1f}", f"{error.mean():.1f} ({error.max():.1f})", f"{calibration.mean():.1f}"]
            rows.append([name, *means, *(f"{x.sum():.0f}/{len(x)}" for x in (abs(excess) <= error, together, beats))])
    header = ["known", "stated less real accuracy", "stated error (largest)", "calibration error", "within the error"]
    scoring.print_table([*header, "`clustered`", "`beats_guessing`"], rows)


if __name__ == "__main__":
    main()
