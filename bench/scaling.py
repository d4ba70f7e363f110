"""Times both jobs on one thread and on two, and finds the longest stretch in which the second core does little."""

import argparse
import ctypes
import itertools
import time
from concurrent.futures import ThreadPoolExecutor

from client import Daemon

SAMPLE_SECONDS = 0.02
SERIAL_BELOW = 1.25  # busy cores
REPEATS = 3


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


def best_run(kind: str, threads: int, vertices: int) -> tuple[float, list[float]]:
    with Daemon("--threads", str(threads)) as daemon:
        if kind == "gne":
            daemon.generate("g", "hierarchical", vertices=vertices, branching=[8, 6, 5])
        else:
            daemon.generate("g", "roles", vertices=vertices, role_graph="mixed", roles=8, noise=0.2)
        return min(busy_cores(daemon, kind) for _ in range(REPEATS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vertices", type=int, default=1_000_000)
    vertices = parser.parse_args().vertices
    print("| job | one thread | two | ratio | longest serial stretch | all serial stretches |\n" + "|---" * 6 + "|")
    for kind in ["gne", "roles"]:
        one, _ = best_run(kind, 1, vertices)
        two, loads = best_run(kind, 2, vertices)
        runs = [len(list(run)) for serial, run in itertools.groupby(load < SERIAL_BELOW for load in loads) if serial]
        longest, total = max(runs, default=0) / len(loads), sum(runs) / len(loads)
        print(f"| `{kind}` | {one:.2f} | {two:.2f} | {one / two:.2f} | {longest:.1%} | {total:.1%} |", flush=True)


if __name__ == "__main__":
    main()
