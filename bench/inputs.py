"""The graphs that the benchmarks run on, as files that Orrery and every peer read alike."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from client import Client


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


def real(source: Path, folder: Path) -> Input:
    """A labelled graph in the layout that scoring.py reads, without its weights and directions."""
    import numpy as np
    import scipy.sparse as sp

    from scoring import load, simple

    _, adjacency, labels = load(source)
    ends = np.column_stack(sp.triu(simple(adjacency)).nonzero())
    np.savetxt(folder / "edges.txt", np.random.default_rng(0).permutation(ends), fmt="%d")
    (folder / "labels.txt").write_text("".join(";".join(own) + "\n" for own in labels))
    return Input(source.name, "real", folder, len(labels), len(ends))
