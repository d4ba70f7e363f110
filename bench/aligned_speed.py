"""Adds 0.1% new edges at random to generated graphs, and times an aligned job beside a fresh one.

python bench/aligned_speed.py [--edges N] [--types roles gne] [--families roles hierarchical]
"""

from __future__ import annotations

import argparse
import random
import time
from typing import Any

from client import Daemon
from scoring import print_table

EDGES_A_VERTEX = 10
NEW_SHARE = 0.001
FAMILIES: dict[str, dict[str, Any]] = {
    "roles": {"role_graph": "mixed", "roles": 8, "noise": 0.2},
    "hierarchical": {"branching": [10, 10, 10]},
}


def timed(orrery: Daemon, graph: str, kind: str, **params: Any) -> tuple[Any, float, float]:
    """The job, its seconds and its processor seconds."""
    started, used = time.perf_counter(), orrery.cpu_seconds()
    job = orrery.job(graph, kind, **params)
    return job, time.perf_counter() - started, orrery.cpu_seconds() - used


def compare(family: str, kinds: list[str], edges: int) -> list[list[str]]:
    vertices, rng, rows = edges // EDGES_A_VERTEX, random.Random(0), []
    with Daemon() as orrery:
        orrery.generate("g", family, vertices=vertices, **FAMILIES[family])
        fresh = {kind: timed(orrery, "g", kind) for kind in kinds}
        new = "".join(f"{rng.randrange(vertices)},{rng.randrange(vertices)}\n" for _ in range(int(NEW_SHARE * edges)))
        orrery.call("POST", "/v1/graphs/g/edges", f"source,target\n{new}".encode())
        for kind, (_, seconds, cpu) in fresh.items():
            job, own_seconds, own_cpu = timed(orrery, "g", kind, align_to="latest")
            times = [f"{seconds:.1f} ({cpu:.1f})", f"{own_seconds:.1f} ({own_cpu:.1f})"]
            gain = f"{seconds / own_seconds:.1f} ({cpu / own_cpu:.1f})"
            rows.append([f"`{kind}`", family, *times, gain, str(job["summary"]["changes"]["moved"])])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--edges", type=int, default=10_000_000)
    parser.add_argument("--types", nargs="+", default=["roles", "gne"], choices=["roles", "gne"])
    parser.add_argument("--families", nargs="+", default=list(FAMILIES), choices=list(FAMILIES))
    args = parser.parse_args()
    rows = [row for family in args.families for row in compare(family, args.types, args.edges)]
    print_table(["job", "graph", "fresh, s (CPU)", "aligned", "times as fast", "vertices moved"], rows)


if __name__ == "__main__":
    main()
