"""Runs Orrery through HTTP, then each peer on the same graph with as many threads, and prints times and ratios.

With a Python that lacks the peers, it prints Orrery's own times on the generated graphs. Each step starts in a new
daemon, so a job's first run also loads the graph.
"""

import argparse
import importlib.util
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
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
PEER_MODULES = ["pandas", "sklearn", "networkit", "igraph", "sknetwork", "gensim", "graspologic"]
HAS_PEERS = all(importlib.util.find_spec(module) for module in PEER_MODULES)
SCORED_VERTICES = 20_000
SCORED_GROUPS = 100
OURS, OTHER, FASTEST_PEER = "**Orrery**", "the other build", "the fastest peer"


@dataclass
class Measure:
    seconds: float
    peak: int
    reply: Any


def measure(daemon: Daemon, work: Callable[[], Any], undo: Callable[[Any], object], once_above: float) -> Measure:
    """The best time of the runs, and the peak of the first. The last one's result stays."""
    times: list[float] = []
    peak = 0
    while True:
        start = time.perf_counter()
        reply = work()
        times.append(time.perf_counter() - start)
        peak = peak or daemon.status_bytes("VmHWM")
        if enough_runs(times, once_above):
            return Measure(min(times), peak, reply)
        undo(reply)


def quality(step: str, graph: Input, answer: Any, rows: Any) -> str:
    """Modularity of a partition, micro-F1 of vectors with 10% for training, or ARI of roles."""
    import numpy as np
    from sklearn.metrics import adjusted_rand_score

    from scoring import classification

    if step == "hierarchy":
        ends, weights = answer[rows[:, :2]], rows[:, 2] if graph.weighted else np.ones(len(rows))
        shares = np.bincount(ends.ravel(), np.repeat(weights, 2)) / (2 * weights.sum())
        return f"Q {np.average(ends[:, 0] == ends[:, 1], weights=weights) - shares @ shares:.4f}"
    labels = graph.labels()
    if not any(labels):
        return ""
    if step == "roles":
        return f"ARI {adjusted_rand_score([own[0] for own in labels], answer):.3f}"
    # Of thousands of small groups, a sample of vertices would hold too few of each to learn from.
    names, group = np.unique([own[0] if own else "" for own in labels], return_inverse=True)
    draw = np.random.default_rng(0)
    scored = draw.permutation(np.flatnonzero(draw.permutation(len(names))[group] < SCORED_GROUPS))[:SCORED_VERTICES]
    return f"F1 {classification(answer[scored], [labels[row] for row in scored], repeats=1):.1f}"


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
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options = options
        self.folder = folder  # shared with the peers
        self.rows: Any = None  # of the present graph's file
        self.gave_up: set[tuple[str, str]] = set()  # a peer that ran out of time is not tried on larger graphs
        # By whose figure it is, over Orrery's, then by size and step: one for each family.
        self.ratios: dict[str, dict[tuple[int, str], list[float]]] = defaultdict(lambda: defaultdict(list))

    def row(self, graph: Input, step: str, who: str, *cells: str) -> None:
        print("| " + " | ".join([graph.name, step, who, *cells]) + " |", flush=True)

    def run_peer(self, name: str) -> Any:
        """Its seconds and peak, or None if it ran out of time."""
        python = self.options.graph_tool if name == "graph-tool" else sys.executable
        # Settings that steer an older OpenBLAS would slow the peers' own.
        environment = {key: value for key, value in os.environ.items() if not key.startswith("OPENBLAS_")}
        environment["OMP_NUM_THREADS"] = str(self.options.threads)
        command = [python, "-W", "ignore", str(Path(__file__).with_name("peers.py")), name, str(self.folder)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, bufsize=0, env=environment) as peer:
            assert peer.stdout
            peer.stdout.readline()
            try:
                return json.loads(peer.communicate(timeout=self.options.patience)[0])
            except subprocess.TimeoutExpired:
                peer.kill()
                return None

    def run_peers(self, step: str, graph: Input, ours: float) -> float:
        """The seconds of the fastest that finished."""
        import numpy as np

        fastest, patience = math.inf, self.options.patience
        for name in PEERS[step]:
            absent = name == "graph-tool" and not self.options.graph_tool
            unwanted = name in self.options.without or name not in self.options.peers
            if absent or unwanted or (name, graph.family) in self.gave_up:
                continue
            result = self.run_peer(name)
            if result:
                score = (
                    quality(step, graph, np.load(self.folder / "answer.npy"), self.rows) if self.scores(step) else ""
                )
                seconds, megabytes = result["seconds"], result["peak"] / 1e6
                self.row(graph, step, name, f"{seconds:.4f}", f"{megabytes:.0f}", score, f"{seconds / ours:.1f}")
                fastest = min(fastest, seconds)
            else:
                self.row(graph, step, name, f"> {patience:.0f}", "", "", f"> {patience / ours:.0f}")
                self.gave_up |= {(name, graph.family)} if graph.family != "real" else set()
        return fastest

    def scores(self, step: str) -> bool:
        return self.rows is not None and step != "upload" and not self.options.no_scores

    def run_step(self, who: str, daemon: Daemon, step: str, graph: Input) -> Measure:
        by_step: dict[str, dict[str, Any]] = {"hierarchy": {"outputs": []}, "roles": {"rank": self.options.rank}}

        def work() -> Any:
            if step == "upload":
                return daemon.upload("timed", graph.file, directed=graph.directed)
            return daemon.job("g", "roles" if step == "roles" else "gne", **by_step.get(step, {}))

        def undo(job: Any) -> None:
            daemon.call("DELETE", "/v1/graphs/timed" if step == "upload" else job["links"]["self"])

        daemon.restart()
        own = measure(daemon, work, undo, self.options.once_above)
        score = quality(step, graph, answer_of(daemon, step, graph, own.reply), self.rows) if self.scores(step) else ""
        phases = ", ".join(f"{phase} {seconds:.3f}" for phase, seconds in own.reply.get("timings", {}).items())
        self.row(graph, step, who, f"{own.seconds:.4f}", f"{own.peak / 1e6:.0f}", score, phases)
        daemon.restart()  # so that no work of its own goes on beside the next program's
        return own

    def brief_peers(self, graph: Input) -> None:
        import numpy as np

        self.rows = np.fromfile(graph.file, np.int32, sep=" ").reshape(-1, 3 if graph.weighted else 2)
        np.save(self.folder / "rows.npy", self.rows)
        task = {name: getattr(graph, name) for name in ["vertices", "directed", "weighted", "roles"]}
        task |= {"file": str(graph.file), "threads": self.options.threads, "once_above": self.options.once_above}
        (self.folder / "task.json").write_text(json.dumps(task))

    def run_graph(self, graph: Input, size: int) -> None:
        options, self.rows = self.options, None
        wanted = HAS_PEERS and (options.peers or not options.no_scores)
        if with_peers := wanted and graph.edges <= options.peers_up_to:
            self.brief_peers(graph)
        with ExitStack() as stack:
            programs = {OURS: None} | ({OTHER: options.beside} if options.beside else {})
            flags = "--threads", str(options.threads)
            daemons = {who: stack.enter_context(Daemon(*flags, program=path)) for who, path in programs.items()}
            for daemon in daemons.values() if options.steps != ["upload"] else []:
                daemon.upload("g", graph.file, directed=graph.directed)
            for step in options.steps:
                suits = (
                    step == "upload" or graph.family in inputs.DRAWN or (step == "roles") == (graph.family == "roles")
                )
                if with_peers and not suits:
                    continue
                own = {who: self.run_step(who, daemon, step, graph) for who, daemon in daemons.items()}
                ours, ratios = own[OURS], {}
                if OTHER in own:
                    ratios[f"time of {OTHER}"] = own[OTHER].seconds / ours.seconds
                    ratios[f"peak of {OTHER}"] = own[OTHER].peak / ours.peak
                if with_peers and (fastest := self.run_peers(step, graph, ours.seconds)) < math.inf:
                    ratios[f"time of {FASTEST_PEER}"] = fastest / ours.seconds
                for figure, ratio in ratios.items() if size else []:
                    self.ratios[figure][size, step].append(ratio)

    def print_means(self) -> None:
        steps = self.options.steps
        for figure, ratios in self.ratios.items():
            print(f"\nThe {figure} over Orrery's: the geometric mean (the least to the most, of how many families)\n")
            print("| edges | " + " | ".join(steps) + " |\n" + "|---" * (1 + len(steps)) + "|")
            for size in self.options.edges:
                cells = [
                    f"{geometric_mean(own):.2f} ({min(own):.2f} to {max(own):.2f}, of {len(own)})" if own else ""
                    for own in (ratios[size, step] for step in steps)
                ]
                print(f"| {size:,} | " + " | ".join(cells) + " |")


def each_input(options: argparse.Namespace, folder: Path) -> Iterator[tuple[Input, int]]:
    """With the size that was asked for, which is 0 for a real graph."""
    for source in sorted(options.graphs.glob(options.names)) if options.graphs and HAS_PEERS else []:
        graph = inputs.real(source, folder)
        if graph.edges >= options.least_edges:
            yield graph, 0
    for edges in options.edges:
        for family in options.families:
            with inputs.of_family(family, edges, options.keep) as graph:
                yield graph, edges


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graphs", type=Path, help="a folder of labelled graphs")
    parser.add_argument("--names", default="*", help="a pattern for those to use")
    parser.add_argument("--least-edges", type=int, default=90_000, help="of those")
    parser.add_argument("--edges", type=int, nargs="*", default=[100_000, 1_000_000, 10_000_000])
    families = inputs.DRAWN if HAS_PEERS else inputs.GENERATED
    parser.add_argument("--families", nargs="*", choices=inputs.DRAWN + inputs.GENERATED, default=families)
    inputs.add_keep_option(parser)
    parser.add_argument("--beside", type=Path, metavar="PROGRAM", help="another build to run on each graph")
    parser.add_argument("--once-above", type=float, default=20, help="seconds; a longer run is not repeated")
    parser.add_argument("--no-scores", action="store_true", help="leave out the scores of quality")
    parser.add_argument("--steps", nargs="*", choices=list(PEERS), default=list(PEERS))
    parser.add_argument("--rank", type=int, help="of the roles jobs; automatic by default")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--patience", type=float, default=300, help="seconds that a peer gets")
    parser.add_argument("--peers-up-to", type=int, default=20_000_000, help="edges")
    peers = [name for names in PEERS.values() for name in names]
    parser.add_argument("--peers", nargs="*", choices=peers, default=peers, metavar="PEER", help="those to run, if any")
    parser.add_argument("--without", nargs="*", default=[], help="peers to leave out")
    parser.add_argument("--graph-tool", help="a Python that has graph-tool")
    options = parser.parse_args()
    print(
        "| graph | step | program | seconds | peak MB | quality | times Orrery's, or its phases |\n" + "|---" * 7 + "|"
    )
    with tempfile.TemporaryDirectory(prefix="orrery-bench-") as folder:
        comparison = Comparison(options, Path(folder))
        for graph, size in each_input(options, Path(folder)):
            comparison.run_graph(graph, size)
    comparison.print_means()


if __name__ == "__main__":
    main()
