"""Times adding 1,000 edges to a large graph beside its upload, and watches the disk during a burst of small appends."""

import argparse
import random
import subprocess
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

from client import Daemon

ADDED = 1000
# How each file is made from the generator's sorted rows, and whether it is uploaded as directed.
FILES = {
    "directed, sorted": ("cat", True),
    "directed, shuffled": ("shuf --random-source={rows}", True),
    "undirected, shuffled": ("shuf --random-source={rows}", False),
    "undirected, listed both ways": ("awk -F, '{{print; print $2 \",\" $1}}'", None),
}


def timed(orrery: Daemon, call: Callable[[], object]) -> tuple[float, float]:
    """Seconds until the reply, and the daemon's processor seconds until it has also freed what was replaced."""
    processor, start = orrery.cpu_seconds(), time.perf_counter()
    call()
    seconds = time.perf_counter() - start
    time.sleep(0.5)
    return seconds, orrery.cpu_seconds() - processor


def random_rows(draw: random.Random, count: int, vertices: int) -> bytes:
    """One end in a hundred is a new vertex."""
    ids = vertices + vertices // 100
    return b"".join(b"%d,%d\n" % (draw.randrange(ids), draw.randrange(ids)) for _ in range(count))


def compare_with_upload(edges: int, repeats: int) -> None:
    draw = random.Random(0)
    print(f"| {edges:,} edges | upload | adding {ADDED:,} | removing them |\n|---|---|---|---|")
    with Daemon() as orrery:
        rows, file = orrery.folder / "rows.csv", orrery.folder / "file.csv"
        orrery.generate("source", "roles", vertices=edges // 10, degree=10)
        rows.write_bytes(orrery.call("GET", "/v1/graphs/source/edges.csv", fields="source,target").partition(b"\n")[2])
        orrery.delete_graph("source")
        for name, (command, directed) in FILES.items():
            subprocess.run(f"{command.format(rows=rows)} <{rows} >{file}", shell=True, check=True)
            options = {"two_mode": False} | ({} if directed is None else {"directed": directed})
            runs = []
            for _ in range(repeats):
                change = partial(orrery.call, "POST", "/v1/graphs/g/edges", random_rows(draw, ADDED, edges // 10))
                steps = [partial(orrery.upload, "g", file, **options), change, partial(change, remove=True)]
                runs.append([timed(orrery, step) for step in steps])
                orrery.delete_graph("g")
            cells = (
                f"{min(s for s, _ in step):.2f} ({min(p for _, p in step):.2f})" for step in zip(*runs, strict=True)
            )
            print(f"| {name} |", " | ".join(cells), "|", flush=True)


def disk_bytes(folder: Path) -> int:
    total = 0
    for file in folder.glob("orrery.db*"):
        with suppress(FileNotFoundError):
            total += file.stat().st_size
    return total


def watch_disk(folder: Path, done: threading.Event) -> int:
    peak = 0
    while not done.wait(0.002):
        peak = max(peak, disk_bytes(folder))
    return peak


def burst(edges: int, appends: int) -> None:
    draw = random.Random(0)
    with Daemon() as orrery, ThreadPoolExecutor(1) as threads:
        data, done = orrery.folder / "data", threading.Event()
        orrery.generate("g", "roles", vertices=edges // 10, degree=10)
        orrery.stop()
        before = disk_bytes(data)
        orrery.start()
        watching, start = threads.submit(watch_disk, data, done), time.perf_counter()
        try:
            for _ in range(appends):
                orrery.call("POST", "/v1/graphs/g/edges", random_rows(draw, 10, edges // 10))
        finally:
            done.set()
        seconds = time.perf_counter() - start
        time.sleep(1)
        orrery.stop()
        after = disk_bytes(data)
        orrery.start()
    print(f"{appends:,} appends of 10 rows to {edges:,} edges take {seconds:.1f} s.", end=" ")
    print(f"The database has {before / 1e6:.0f} MB before, {watching.result() / 1e6:.0f} MB at its peak", end=" ")
    print(f"with its log, and {after / 1e6:.0f} MB after.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, default=10_000_000)
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--burst-edges", type=int, default=100_000)
    parser.add_argument("--appends", type=int, default=1000)
    options = parser.parse_args()
    if options.edges:
        compare_with_upload(options.edges, options.repeats)
    if options.appends:
        burst(options.burst_edges, options.appends)


if __name__ == "__main__":
    main()
