"""Runs Orrery through HTTP, then each peer on the same graph with as many threads, and prints times and ratios.

With a Python that lacks the peers, it prints Orrery's own times on the generated graphs.
"""

import argparse
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import inputs
from client import Daemon, enough_runs
from inputs import Input

PEERS = {
    "upload": ["pandas + scipy", "NetworKit reader", "igraph reader"],
    "hierarchy": ["NetworKit PLM", "NetworKit ParallelLeiden", "igraph Leiden"],
    "gne": ["ProNE", "scikit-network Spectral", "DeepWalk"],
    "roles": ["svds + KMeans", "graspologic", "graph-tool"],
}
FAMILIES = ["hierarchical", "heavy-tailed", "roles"]
PEER_MODULES = ["pandas", "sklearn", "networkit", "igraph", "sknetwork", "gensim", "graspologic"]
HAS_PEERS = all(importlib.util.find_spec(module) for module in PEER_MODULES)
SCORED_VERTICES = 20_000


@dataclass
class Measure:
    seconds: float
    peak: int
    reply: Any


def measure(daemon: Daemon, work: Callable[[], Any], undo: Callable[[Any], object]) -> Measure:
    """The best of the runs. The last one's result stays."""
    times: list[float] = []
    daemon.reset_peak()
    while True:
        start = time.perf_counter()
        reply = work()
        times.append(time.perf_counter() - start)
        if enough_runs(times):
            return Measure(min(times), daemon.status_bytes("VmHWM"), reply)
        undo(reply)


def quality(step: str, graph: Input, answer: Any) -> str:
    """Modularity of a partition, micro-F1 of vectors with 10% for training, or ARI of roles."""
    import numpy as np
    from sklearn.metrics import adjusted_rand_score

    from scoring import classification

    if step == "hierarchy":
        ends = answer[np.load(graph.folder / "edges.npy")]
        shares = np.bincount(ends.ravel()) / ends.size
        return f"Q {np.mean(ends[:, 0] == ends[:, 1]) - shares @ shares:.4f}"
    labels = graph.labels()
    if step == "upload" or not any(labels):
        return ""
    if step == "roles":
        return f"ARI {adjusted_rand_score([own[0] for own in labels], answer):.3f}"
    rows = np.random.default_rng(0).permutation(graph.vertices)[:SCORED_VERTICES]
    return f"F1 {classification(answer[rows], [labels[row] for row in rows], repeats=1):.1f}"


def answer_of(daemon: Daemon, step: str, graph: Input, job: Any) -> Any:
    """By the input's own vertex numbers, with zeros for those that have no edge."""
    import numpy as np

    def column(table: str, field: str) -> Any:
        lines = daemon.call("GET", f"/v1/jobs/{job['id']}/{table}.csv", fields=field).splitlines()[1:]
        return np.array([int(line.partition(b",")[0]) for line in lines])

    table, field = ("roles", "role") if step == "roles" else ("membership", "path")
    values = daemon.matrix(job, "features") if step == "gne" else column(table, field)
    answer = np.zeros((graph.vertices, *values.shape[1:]), values.dtype)
    answer[column(table, "id")] = values
    return answer


class Comparison:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.gave_up: set[tuple[str, str]] = set()  # a peer that ran out of time is not tried on larger graphs

    def row(self, graph: Input, step: str, who: str, *cells: str) -> None:
        print("| " + " | ".join([graph.name, step, who, *cells]) + " |", flush=True)

    def run_peer(self, name: str, graph: Input) -> Any:
        """Its seconds and peak, or None if it ran out of time."""
        python = self.options.graph_tool if name == "graph-tool" else sys.executable
        # Settings that steer an older OpenBLAS would slow the peers' own.
        environment = {key: value for key, value in os.environ.items() if not key.startswith("OPENBLAS_")}
        environment["OMP_NUM_THREADS"] = str(self.options.threads)
        command = [python, "-W", "ignore", str(Path(__file__).with_name("peers.py")), name, str(graph.folder)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, bufsize=0, env=environment) as peer:
            assert peer.stdout
            peer.stdout.readline()
            try:
                return json.loads(peer.communicate(timeout=self.options.patience)[0])
            except subprocess.TimeoutExpired:
                peer.kill()
                return None

    def compare(self, step: str, graph: Input, ours: float) -> None:
        import numpy as np

        for name in PEERS[step]:
            absent = name == "graph-tool" and not self.options.graph_tool
            if absent or name in self.options.without or (name, graph.family) in self.gave_up:
                continue
            result = self.run_peer(name, graph)
            if result:
                score = quality(step, graph, np.load(graph.folder / "answer.npy"))
                seconds = result["seconds"]
                self.row(
                    graph, step, name, f"{seconds:.3f}", f"{result['peak'] / 1e6:.0f}", score, f"{seconds / ours:.1f}"
                )
            else:
                self.row(
                    graph, step, name, f"> {self.options.patience:.0f}", "", "", f"> {self.options.patience / ours:.0f}"
                )
                self.gave_up |= {(name, graph.family)} if graph.family != "real" else set()

    def run_job(self, daemon: Daemon, step: str, graph: Input) -> Measure:
        by_step: dict[str, dict[str, Any]] = {"hierarchy": {"outputs": []}, "roles": {"rank": self.options.rank}}
        params = by_step.get(step, {})
        return measure(
            daemon,
            lambda: daemon.job("g", "roles" if step == "roles" else "gne", **params),
            lambda job: daemon.call("DELETE", job["links"]["self"]),
        )

    def run_graph(self, graph: Input) -> None:
        with_peers = HAS_PEERS and graph.edges <= self.options.peers_up_to
        if with_peers:
            import numpy as np

            np.save(graph.folder / "edges.npy", np.fromfile(graph.file, np.int32, sep=" ").reshape(-1, 2))
            task = {"threads": self.options.threads, "vertices": graph.vertices, "directed": graph.directed}
            (graph.folder / "task.json").write_text(json.dumps({**task, "roles": graph.roles}))
        with Daemon("--threads", str(self.options.threads)) as daemon:
            upload = measure(
                daemon,
                lambda: daemon.upload("g", graph.file, directed=graph.directed),
                lambda _: daemon.delete_graph("g"),
            )
            for step in self.options.steps:
                if with_peers and step != "upload" and (step == "roles") != (graph.family == "roles"):
                    continue
                ours = upload if step == "upload" else self.run_job(daemon, step, graph)
                job = ours.reply if step != "upload" else None
                score = quality(step, graph, answer_of(daemon, step, graph, job)) if job and with_peers else ""
                phases = ", ".join(f"{phase} {seconds:.3f}" for phase, seconds in job["timings"].items()) if job else ""
                self.row(graph, step, "**Orrery**", f"{ours.seconds:.3f}", f"{ours.peak / 1e6:.0f}", score, phases)
                if with_peers:
                    self.compare(step, graph, ours.seconds)


def each_input(options: argparse.Namespace, folder: Path) -> Iterator[Input]:
    for source in sorted(options.graphs.glob(options.names)) if options.graphs and HAS_PEERS else []:
        graph = inputs.real(source, folder)
        if graph.edges >= options.least_edges:
            yield graph
    for edges in options.edges:
        for family in options.families:
            with Daemon() as daemon:
                graph = inputs.generated(daemon, family, edges, folder)
            yield graph


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graphs", type=Path, help="a folder of labelled graphs")
    parser.add_argument("--names", default="*", help="a pattern for those to use")
    parser.add_argument("--least-edges", type=int, default=90_000, help="of those")
    parser.add_argument("--edges", type=int, nargs="*", default=[100_000, 1_000_000, 10_000_000])
    parser.add_argument("--families", nargs="*", choices=FAMILIES, default=FAMILIES)
    parser.add_argument("--steps", nargs="*", choices=list(PEERS), default=list(PEERS))
    parser.add_argument("--rank", type=int, help="of the roles jobs; automatic by default")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--patience", type=float, default=300, help="seconds that a peer gets")
    parser.add_argument("--peers-up-to", type=int, default=20_000_000, help="edges")
    parser.add_argument("--without", nargs="*", default=[], help="peers to leave out")
    parser.add_argument("--graph-tool", help="a Python that has graph-tool")
    options = parser.parse_args()
    comparison = Comparison(options)
    print(
        "| graph | step | program | seconds | peak MB | quality | times Orrery's, or its phases |\n" + "|---" * 7 + "|"
    )
    with tempfile.TemporaryDirectory(prefix="orrery-bench-") as folder:
        for graph in each_input(options, Path(folder)):
            comparison.run_graph(graph)


if __name__ == "__main__":
    main()
