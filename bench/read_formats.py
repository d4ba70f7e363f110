"""Times Orrery's readers beside igraph, pandas with scipy, and NetworKit, from a file to a graph in memory.

make build/bench/read_file && python bench/read_formats.py [EDGES ...]
"""

import argparse
import gzip
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import igraph
import networkit
import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse

READER = Path(__file__).resolve().parent.parent / "build/bench/read_file"
EDGES_TO_A_VERTEX = 10
PEERS = ("igraph", "pandas + scipy", "NetworKit")

Peer = Callable[[str], object]


def read_frame(path: str, separator: str, header: int | None) -> object:
    frame = pd.read_csv(path, sep=separator, header=header)
    ends = np.concatenate([frame.iloc[:, 0].to_numpy(), frame.iloc[:, 1].to_numpy()])
    if ends.dtype == object:
        ends = pd.factorize(ends)[0]
    weights = frame.iloc[:, 2].to_numpy() if frame.shape[1] > 2 else np.ones(len(frame))
    size = ends.max() + 1
    return scipy.sparse.csr_array((weights, (ends[: len(frame)], ends[len(frame) :])), shape=(size, size))


def frame(separator: str, header: int | None = None) -> Peer:
    return lambda path: read_frame(path, separator, header)


def kit(name: str) -> Peer:
    return lambda path: networkit.readGraph(path, getattr(networkit.Format, name))


def kit_names(separator: str) -> Peer:
    return lambda path: networkit.graphio.EdgeListReader(separator, 0, continuous=False).read(path)


@dataclass
class Form:
    """A file format as patterns, in which vertices s and t count from 0, and S and T from 1."""

    name: str
    edge: str
    peers: tuple[Peer | None, Peer | None, Peer | None] = (None, None, None)
    head: str = ""
    vertex: str = ""
    middle: str = ""
    tail: str = ""
    joint: str = "\n"
    suffix: str = ".txt"


FORMS = [
    Form("integer ids", "{s} {t}", (igraph.Graph.Read_Edgelist, frame(" "), kit("EdgeListSpaceZero"))),
    Form("text ids", "user_{s} user_{t}", (igraph.Graph.Read_Ncol, frame(" "), kit_names(" "))),
    Form("weighted CSV", "{s},{t},{w}", (None, frame(",", 0), None), head="source,target,weight\n"),
    Form("gzip", "{s} {t}", (None, frame(" "), None), suffix=".gz"),
    Form("SIF", "g{s}\tpp\tg{t}"),
    Form(
        "Matrix Market",
        "{S} {T} {w}",
        (None, lambda path: scipy.io.mmread(path).tocsr(), None),
        head="%%MatrixMarket matrix coordinate real general\n{n} {n} {m}\n",
        suffix=".mtx",
    ),
    Form(
        "node-link JSON",
        '{{"source": {s}, "target": {t}, "weight": {w}}}',
        head='{{"nodes": [',
        vertex='{{"id": {s}}}',
        middle='], "links": [',
        tail="]}",
        joint=",\n",
    ),
    Form(
        "GraphML",
        '<edge source="n{s}" target="n{t}"><data key="w">{w}</data></edge>',
        (igraph.Graph.Read_GraphML, None, None),
        head='<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
        '<key id="w" for="edge" attr.name="weight" attr.type="double"/><graph edgedefault="directed">\n',
        vertex='<node id="n{s}"/>',
        tail="</graph></graphml>",
    ),
    Form(
        "GEXF",
        '<edge source="{s}" target="{t}" weight="{w}"/>',
        head='<gexf><graph defaultedgetype="directed"><nodes>\n',
        vertex='<node id="{s}" label="v{s}"/>',
        middle="</nodes><edges>",
        tail="</edges></graph></gexf>",
    ),
    Form(
        "GML",
        "edge [ source {s} target {t} weight {w} ]",
        (igraph.Graph.Read_GML, None, None),
        head="graph [ directed 1\n",
        vertex='node [ id {s} label "v{s}" ]',
        tail="]",
    ),
    Form(
        "Pajek",
        "{S} {T} {w}",
        (igraph.Graph.Read_Pajek, None, None),
        head="*Vertices {n}\n",
        vertex='{S} "v{s}"',
        middle="*Arcs\n",
    ),
]


def pieces(form: Form, edges: int) -> Iterator[str]:
    vertices = edges // EDGES_TO_A_VERTEX
    random = np.random.default_rng(0)
    yield form.head.format(n=vertices, m=edges)
    if form.vertex:
        yield form.joint.join(form.vertex.format(s=s, S=s + 1) for s in range(vertices)) + "\n" + form.middle
    for part in range(EDGES_TO_A_VERTEX):
        sources, targets = random.permutation(vertices), random.integers(0, vertices, vertices)
        rows = zip(
            sources.tolist(), targets.tolist(), (random.integers(1, 10_000, vertices) / 100).tolist(), strict=True
        )
        yield form.joint if part else ""
        yield form.joint.join(form.edge.format(s=s, t=t, S=s + 1, T=t + 1, w=w) for s, t, w in rows)
    yield "\n" + form.tail


def write(form: Form, edges: int, path: Path) -> None:
    with gzip.open(path, "wt", compresslevel=6) if form.suffix == ".gz" else path.open("w") as out:
        out.writelines(pieces(form, edges))


def time_orrery(path: Path, threads: int, edges: int) -> tuple[float, float]:
    words = subprocess.run([str(READER), str(path), str(threads)], check=True, capture_output=True).stdout.split()
    if int(words[0]) != edges // EDGES_TO_A_VERTEX or not 0.99 * edges < int(words[1]) <= edges:
        raise ValueError(f"{path} was misread: {words}")
    return float(words[2]), float(words[3])


def time_peer(peer: Peer, path: Path) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    graph = peer(str(path))
    taken = time.perf_counter() - wall, time.process_time() - cpu
    del graph
    return taken


def cell(times: list[tuple[float, float]]) -> str:
    return f"{min(wall for wall, _ in times):.3f} ({min(cpu for _, cpu in times):.3f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("edges", type=int, nargs="*", default=[100_000, 1_000_000])
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", action="append", choices=[form.name for form in FORMS])
    options = parser.parse_args()
    networkit.setNumberOfThreads(options.threads)
    print("Best wall seconds (and CPU seconds).\n")
    print("| file | edges | Orrery | " + " | ".join(PEERS) + " |\n" + "|---" * (3 + len(PEERS)) + "|")
    for form in (form for form in FORMS if not options.only or form.name in options.only):
        for edges in options.edges:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder) / f"graph{form.suffix}"
                write(form, edges, path)
                runs = range(options.repeats)
                cells = [cell([time_orrery(path, options.threads, edges) for _ in runs])]
                cells += [cell([time_peer(peer, path) for _ in runs]) if peer else "" for peer in form.peers]
            print(f"| {form.name} | {edges:,} | " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()
