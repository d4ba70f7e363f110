"""The graphs that the benchmarks run on, as files that Orrery and every peer read alike."""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from client import Client, Daemon

GENERATED = ["hierarchical", "heavy-tailed", "roles"]  # by the daemon
DRAWN = ["lfr", "hyperbolic", "road", "weighted", "two-mode"]  # by families.py, which needs numpy and scipy
MOST_ROLES = 16  # that a peer is told to find
LINES_AT_ONCE = 100_000


@dataclass
class Input:
    """`folder` has edges.txt, with ids from 0 and shuffled lines, and labels.txt, with a line for each vertex."""

    name: str
    family: str
    folder: Path
    vertices: int
    edges: int
    directed: bool = False
    roles: int = 0
    weighted: bool = False  # by a third column

    @property
    def file(self) -> Path:
        return self.folder / "edges.txt"

    def labels(self) -> list[list[str]]:
        return [line.split(";") if line else [] for line in (self.folder / "labels.txt").read_text().splitlines()]


def shell(command: str, folder: Path) -> None:
    subprocess.run(["bash", "-o", "pipefail", "-c", command], cwd=folder, check=True)


def generated(orrery: Client, family: str, edges: int, folder: Path) -> Input:
    """Ten edges to a vertex. The daemon makes the graph, and its planted truth becomes the labels."""
    vertices, roles = edges // 10, 8
    if family == "roles":
        graph = orrery.generate("made", "roles", vertices=vertices, role_graph="mixed", roles=roles, noise=0.2)
    else:
        branching = [8, 6] + [5] * max(0, len(str(vertices)) - 5)
        heavy = family == "heavy-tailed"
        graph = orrery.generate("made", "hierarchical", vertices=vertices, branching=branching, heavy_tails=heavy)
    made = f"curl -sf --noproxy '*' {orrery.address}/v1/graphs/made"
    shell(
        f"{made}/edges.csv?fields=source,target | tail -n +2 | tr , ' ' | shuf --random-source=<(yes) >edges.txt",
        folder,
    )
    shell(f"{made}/vertices.csv?fields={'role' if family == 'roles' else 'level2'} | tail -n +2 >labels.txt", folder)
    orrery.delete_graph("made")
    return Input(f"{family} {edges:,}", family, folder, vertices, graph["edges"], graph["directed"], roles)


def write_rows(file: Path, rows: Any) -> None:
    """Whole numbers, several times as fast as numpy's savetxt."""
    line = " ".join(["%d"] * rows.shape[1]) + "\n"
    with file.open("w") as out:
        for first in range(0, len(rows), LINES_AT_ONCE):
            part = rows[first : first + LINES_AT_ONCE]
            out.write(line * len(part) % tuple(part.ravel().tolist()))


def drawn(family: str, edges: int, folder: Path) -> Input:
    import numpy as np

    from families import draw

    graph = draw(family, edges)
    rows = graph.ends if graph.weights is None else np.column_stack([graph.ends, graph.weights.astype(np.int32)])
    write_rows(folder / "edges.txt", rows)
    write_rows(folder / "labels.txt", graph.labels[:, None])
    roles, weighted = min(len(np.unique(graph.labels)), MOST_ROLES), graph.weights is not None
    return Input(f"{family} {edges:,}", family, folder, len(graph.labels), len(rows), graph.directed, roles, weighted)


def add_keep_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--keep", type=Path, help="a folder in which the families' graphs are kept and found again")


@contextmanager
def of_family(family: str, edges: int, keep: Path | None) -> Iterator[Input]:
    with tempfile.TemporaryDirectory(prefix="orrery-bench-") as temporary:
        folder = (keep or Path(temporary)) / f"{family}-{edges}"
        facts = folder / "input.json"  # written last, so that a graph cut short is made again
        if not facts.exists():
            folder.mkdir(parents=True, exist_ok=True)
            if family in DRAWN:
                graph = drawn(family, edges, folder)
            else:
                with Daemon() as daemon:
                    graph = generated(daemon, family, edges, folder)
            facts.write_text(json.dumps(asdict(graph) | {"folder": None}))
        yield Input(**json.loads(facts.read_text()) | {"folder": folder})


def real(source: Path, folder: Path) -> Input:
    """A labelled graph in the layout that scoring.py reads, without its weights and directions."""
    import numpy as np
    import scipy.sparse as sp

    from scoring import load, simple

    _, adjacency, labels = load(source)
    ends = np.column_stack(sp.triu(simple(adjacency)).nonzero())
    write_rows(folder / "edges.txt", np.random.default_rng(0).permutation(ends))
    (folder / "labels.txt").write_text("".join(";".join(own) + "\n" for own in labels))
    return Input(source.name, "real", folder, len(labels), len(ends))
