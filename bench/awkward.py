"""Times both jobs on awkward graphs, against an ordinary graph's time for as many vertices and edges."""

import argparse
import random
from collections.abc import Iterable, Iterator
from typing import Any

from client import Daemon

Shape = tuple[str, bytes, bytes]  # its name, its file, and an attribute table that gives its hierarchy


def lines(rows: Iterable[tuple[object, ...]]) -> bytes:
    return "".join(" ".join(map(str, row)) + "\n" for row in rows).encode()


def table(levels: int, rows: Iterable[tuple[object, ...]]) -> bytes:
    return lines([("id", *(f"level{level}" for level in range(levels))), *rows])


def shapes(n: int, ordinary: bytes) -> Iterator[Shape]:
    draw = random.Random(0)
    clique, side = round(2 * n**0.5), round(n**0.5)
    yield f"a star of {n:,} leaves", lines((0, v + 1) for v in range(n)), b""
    yield f"a path of {n:,}", lines((v, v + 1) for v in range(n - 1)), b""
    yield f"{n * 3 // 10:,} separate edges", lines((2 * v, 2 * v + 1) for v in range(n * 3 // 10)), b""
    yield f"a clique of {clique:,}", lines((u, v) for u in range(clique) for v in range(u)), b""
    yield f"complete bipartite, {side:,} a side", lines((u, side + v) for u in range(side) for v in range(side)), b""
    yield "one vertex", b"*Vertices 1\n", b""
    yield f"{n:,} vertices, no edges", b"*Vertices %d\n" % n, b""
    extreme = ((v // 10, draw.randrange(n // 10), f"1e{draw.randint(-30, 30)}") for v in range(n))
    yield "weights from 1e-30 to 1e30", b"source target weight\n" + lines(extreme), b""
    yield f"given: one group of {n // 2:,}", ordinary, table(1, ((v, 0 if v % 2 else v % 100 + 1) for v in range(n)))
    yield "given: 12 levels", ordinary, table(12, ((v, *f"{v % 4096:012b}") for v in range(n)))


def seconds(daemon: Daemon, kind: str, **params: Any) -> float:
    return float(sum(daemon.job("g", kind, **params)["timings"].values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vertices", type=int, default=1_000_000)
    vertices = parser.parse_args().vertices
    print("| graph | `gne` seconds | times the ordinary rate | `roles` seconds |\n|---|---|---|---|")
    with Daemon() as daemon:
        graph = daemon.generate("g", "hierarchical", vertices=vertices, branching=[8, 6, 5, 5])
        taken = seconds(daemon, "gne")
        rate = taken / (graph["vertices"] + graph["edges"])
        print(
            f"| ordinary, {graph['edges']:,} edges | {taken:.2f} | 1.0 | {seconds(daemon, 'roles'):.2f} |", flush=True
        )
        ordinary = daemon.call("GET", "/v1/graphs/g/edges.csv")
        for name, file, hierarchy in shapes(vertices, ordinary):
            daemon.delete_graph("g")
            graph = daemon.upload("g", file, directed=False)
            given = daemon.upload("g/attributes", hierarchy)["attributes"] if hierarchy else None
            taken = seconds(daemon, "gne", hierarchy=given)
            ratio = max(taken - 0.05, 0) / (rate * (graph["vertices"] + graph["edges"]))  # any job may take 50 ms
            roles = "" if given else f"{seconds(daemon, 'roles'):.2f}"
            print(f"| {name} | {taken:.2f} | {ratio:.1f} | {roles} |", flush=True)


if __name__ == "__main__":
    main()
