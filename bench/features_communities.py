"""How many of a vertex's ten nearest by `features` share its community, on LFR graphs of many small communities."""

from __future__ import annotations

import argparse
from typing import NamedTuple

import networkit
import numpy as np
import scipy.sparse as sp

import scoring
from client import Daemon
from features_quality import features
from scoring import Array, Sparse

NEAREST = 10
QUERIES = 1000


class Setting(NamedTuple):
    vertices: int
    degree: int
    largest_degree: int
    sizes: tuple[int, int]
    mixing: float


TUNED_ON = [
    Setting(100_000, 10, 50, (20, 100), 0.5),
    Setting(100_000, 15, 200, (10, 200), 0.5),
    Setting(100_000, 20, 100, (20, 100), 0.6),
]
KEPT_ASIDE = [
    Setting(30_000, 12, 40, (12, 50), 0.5),
    Setting(60_000, 7, 30, (10, 60), 0.35),
    Setting(200_000, 14, 150, (25, 250), 0.45),
]


def lfr(setting: Setting) -> tuple[Sparse, Array]:
    """The graph of Lancichinetti, Fortunato and Radicchi, and each vertex's community."""
    networkit.setNumberOfThreads(1)
    networkit.setSeed(1, False)
    generator = networkit.generators.LFRGenerator(setting.vertices)
    generator.generatePowerlawDegreeSequence(setting.degree, setting.largest_degree, -2)
    generator.generatePowerlawCommunitySizeSequence(*setting.sizes, -1)
    generator.setMu(setting.mixing)
    generator.run()
    ends = np.array(list(generator.getGraph().iterEdges())).T
    graph = sp.csr_matrix((np.ones(ends.shape[1]), ends), shape=(setting.vertices, setting.vertices))
    return scoring.simple(graph), np.array(generator.getPartition().getVector())


def purity(vectors: Array, community: Array) -> float:
    """In percent, over a sample of the vertices whose communities have enough other members."""
    eligible = np.flatnonzero(np.bincount(community)[community] > NEAREST)
    asked = np.random.default_rng(0).choice(eligible, QUERIES, replace=False)
    return 100 * float((community[scoring.nearest(vectors, asked, NEAREST)] == community[asked, None]).mean())


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    rows = []
    with Daemon() as orrery:
        for setting in TUNED_ON + KEPT_ASIDE:
            graph, community = lfr(setting)
            shape = [f"{setting.vertices:,}", str(setting.degree), str(setting.mixing), f"{community.max() + 1:,}"]
            score = purity(features(orrery, graph, seed=0), community)
            rows.append([*shape, "yes" if setting in KEPT_ASIDE else "no", f"{score:.1f}"])
    scoring.print_table(["vertices", "mean degree", "mixing", "communities", "kept aside", "same community, %"], rows)


if __name__ == "__main__":
    main()
