"""Times both jobs on one thread and on two, and finds the longest stretch in which the second core does little."""

import argparse
import ctypes
import itertools
import time
from concurrent.futures import ThreadPoolExecutor

import inputs
from client import Daemon
from inputs import Input

SAMPLE_SECONDS = 0.02
SERIAL_BELOW = 1.25  # busy cores
PLANTED = {"gne": "hierarchical", "roles": "roles"}


def busy_cores(daemon: Daemon, kind: str) -> tuple[float, list[float]]:
    """A job's seconds, and how many cores were busy in each sample of it."""
    clock = ctypes.c_int()
    ctypes.CDLL(None).clock_getcpuclockid(daemon.process.pid, ctypes.byref(clock))
    marks = []
    with ThreadPoolExecutor() as pool:
        job = pool.submit(daemon.job, "g", kind)
        while True:
            marks.append((time.perf_counter(), time.clock_gettime(clock.value)))
            if job.done():
                break
            time.sleep(SAMPLE_SECONDS)
    daemon.call("DELETE", job.result()["links"]["self"])
    loads = [(after[1] - before[1]) / (after[0] - before[0]) for before, after in itertools.pairwise(marks)]
    return marks[-1][0] - marks[0][0], loads


def best_run(kind: str, threads: int, graph: Input, repeats: int) -> tuple[float, list[float]]:
    with Daemon("--threads", str(threads)) as daemon:
        daemon.upload("g", graph.file, directed=graph.directed)
        return min(busy_cores(daemon, kind) for _ in range(repeats))


def compare(kind: str, graph: Input, repeats: int) -> None:
    one, _ = best_run(kind, 1, graph, repeats)
    two, loads = best_run(kind, 2, graph, repeats)
    runs = [len(list(run)) for serial, run in itertools.groupby(load < SERIAL_BELOW for load in loads) if serial]
    longest, total = max(runs, default=0) / len(loads), sum(runs) / len(loads)
    times = f"{one:.2f} | {two:.2f} | {one / two:.2f}"
    print(f"| {graph.name} | `{kind}` | {times} | {longest:.1%} | {total:.1%} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, default=10_000_000)
    parser.add_argument("--families", nargs="+", choices=inputs.DRAWN + inputs.GENERATED, help="else each job's own")
    parser.add_argument("--types", nargs="+", choices=list(PLANTED), default=list(PLANTED))
    parser.add_argument("--repeats", type=int, default=3)
    inputs.add_keep_option(parser)
    options = parser.parse_args()
    print("| graph | job | one thread | two | ratio | longest serial stretch | all of them |\n" + "|---" * 7 + "|")
    for kind in options.types:
        for family in options.families or [PLANTED[kind]]:
            with inputs.of_family(family, options.edges, options.keep) as graph:
                compare(kind, graph, options.repeats)


if __name__ == "__main__":
    main()
