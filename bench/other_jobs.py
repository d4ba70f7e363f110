"""Times `labels`, `links`, an append and aligned jobs on the families. Each runs once, and each job in a new daemon."""

import argparse
import os
import random
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import inputs
from client import Daemon
from inputs import Input

STEPS = ["labels", "links", "append", "gne", "roles"]
CLASSES, KNOWN_SHARE = 10, 0.1
APPENDED = 1000
NEW_SHARE = 0.001  # of the edges, before an aligned job


def timed(daemon: Daemon, graph: Input, step: str, work: Callable[[], Any], beside: float = 0) -> float:
    start, used = time.perf_counter(), daemon.cpu_seconds()
    reply = work()
    seconds, cpu = time.perf_counter() - start, daemon.cpu_seconds() - used
    phases = ", ".join(f"{phase} {taken:.2f}" for phase, taken in reply.get("timings", {}).items())
    figures = [f"{seconds:.3f}", f"{cpu:.2f}", f"{daemon.status_bytes('VmHWM') / 1e6:.0f}"]
    print("|", " | ".join([graph.name, step, *figures, f"{beside / seconds:.1f}" if beside else "", phases]), "|")
    daemon.restart()
    return seconds


def known_classes(graph: Input, draw: random.Random) -> bytes:
    """The planted groups, folded into a few classes."""
    labels, known = graph.labels(), draw.sample(range(graph.vertices), int(KNOWN_SHARE * graph.vertices))
    classes: dict[str, int] = {}
    rows = (f"{vertex},c{classes.setdefault(labels[vertex][0], len(classes)) % CLASSES}\n" for vertex in known)
    return ("id,class\n" + "".join(rows)).encode()


def adding(daemon: Daemon, graph: Input, count: int, draw: random.Random) -> Callable[[], Any]:
    end = " 1\n" if graph.weighted else "\n"
    rows = "".join(f"{draw.randrange(graph.vertices)} {draw.randrange(graph.vertices)}{end}" for _ in range(count))
    return lambda: {"reply": daemon.call("POST", "/v1/graphs/g/edges", rows.encode())}


def run_graph(graph: Input, steps: list[str], threads: int) -> None:
    draw = random.Random(0)
    with Daemon("--threads", str(threads)) as daemon:
        run, job = partial(timed, daemon, graph), partial(daemon.job, "g")
        upload = run("upload", partial(daemon.upload, "g", graph.file, directed=graph.directed))
        if "labels" in steps:
            daemon.upload("g/attributes", known_classes(graph, draw))
            daemon.restart()
            run("`labels`", partial(job, "labels", target="class"))
        if "links" in steps:
            run("`links`", partial(job, "links"))
        if "append" in steps:
            run(f"adding {APPENDED:,} edges", adding(daemon, graph, APPENDED, draw), upload)
        fresh = {kind: run(f"`{kind}`", partial(job, kind)) for kind in ["gne", "roles"] if kind in steps}
        if fresh:
            adding(daemon, graph, int(NEW_SHARE * graph.edges), draw)()
            daemon.restart()
        for kind, seconds in fresh.items():
            run(f"`{kind}`, aligned", partial(job, kind, align_to="latest"), seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, nargs="+", default=[1_000_000])
    parser.add_argument("--families", nargs="+", choices=inputs.DRAWN + inputs.GENERATED, default=inputs.DRAWN)
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    inputs.add_keep_option(parser)
    options = parser.parse_args()
    print("| graph | step | seconds | CPU | peak MB | times as fast as afresh | phases |\n" + "|---" * 7 + "|")
    for edges in options.edges:
        for family in options.families:
            with inputs.of_family(family, edges, options.keep) as graph:
                run_graph(graph, options.steps, options.threads)


if __name__ == "__main__":
    main()
