"""The Python client beside curl: fetching the features of 1M vertices, and storing a DataFrame of 10M edges."""

import argparse
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from client import Daemon

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "clients" / "python" / "src"))
import orrery  # noqa: E402

EDGES_TO_A_VERTEX = 10


def report(daemon: Daemon, calls: dict[str, Callable[[], Any]], repeats: int) -> None:
    """The least of each figure, from calls that take turns."""

    def clocks() -> Any:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        caller = time.process_time() + children.ru_utime + children.ru_stime
        return np.array([time.perf_counter(), caller, daemon.cpu_seconds()])

    best = {name: np.full(3, np.inf) for name in calls}
    for _ in range(repeats):
        for name, call in calls.items():
            before = clocks()
            kept = call()
            best[name] = np.minimum(best[name], clocks() - before)
            del kept
    for name, figures in best.items():
        print(f"| {name} | {' | '.join(f'{seconds:.2f}' for seconds in figures)} |", flush=True)


def fetch(daemon: Daemon, client: Any, vertices: int, repeats: int) -> None:
    daemon.generate("planted", "hierarchical", vertices=vertices, degree=4)
    job = client.graph("planted").run("gne", outputs=["features"], leaf_size=vertices // 8, progress=False)
    address = f"{client.url}/v1/jobs/{job.id}/features"

    def curl(output: str, *endings: str) -> None:
        words = [word for ending in endings for word in ("-o", output, address + ending)]
        subprocess.run(["curl", "-fs", "--noproxy", "*", *words], check=True)

    calls: dict[str, Callable[[], Any]] = {
        "curl: `features.npy`, thrown away": lambda: curl("/dev/null", ".npy"),
        "curl: that and the ids, thrown away": lambda: curl("/dev/null", ".npy", ".csv?fields=id"),
        "curl: `features.npy` into a file": lambda: curl(str(daemon.folder / "features.npy"), ".npy"),
        '`table("features")`, with the ids': lambda: client.job(job.id).table("features"),
        '`table("features")`, once the ids are known': lambda: job.table("features"),
    }
    report(daemon, calls, repeats)


def store(daemon: Daemon, client: Any, vertices: int, repeats: int) -> None:
    random = np.random.default_rng(0)
    ends = random.integers(0, vertices, (2, EDGES_TO_A_VERTEX * vertices))
    numbers = pd.DataFrame({"source": ends[0], "target": ends[1]})
    names = np.array([f"user{vertex}" for vertex in range(vertices)], object)
    frames = {
        "integer ids": numbers,
        "integer ids and weights": numbers.assign(weight=random.random(len(numbers))),
        "text ids": pd.DataFrame({"source": names[ends[0]], "target": names[ends[1]]}),
    }
    for kind, frame in frames.items():
        graphs: list[Any] = []

        def upload(frame: Any = frame, graphs: list[Any] = graphs) -> None:
            graphs.append(client.upload(f"edges{len(graphs)}", frame))

        report(daemon, {f"`upload`: {kind}": upload}, repeats)
        for graph in graphs:
            graph.delete()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vertices", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", choices=["fetch", "store"])
    arguments = parser.parse_args()
    print("| call | seconds | the caller's CPU | the daemon's CPU |\n|---|---|---|---|")
    with Daemon() as daemon:
        client = orrery.connect(daemon.address, "")
        if arguments.only != "store":
            fetch(daemon, client, arguments.vertices, 3 * arguments.repeats)
        if arguments.only != "fetch":
            store(daemon, client, arguments.vertices, arguments.repeats)


if __name__ == "__main__":
    main()
