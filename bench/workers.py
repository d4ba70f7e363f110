"""What a job costs on a worker beyond what it costs in the daemon, and the largest graphs that fit some machines."""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from client import PROGRAM, Daemon

DEGREE = 20
CASES = (("gne", 100, 200), ("gne", 10_000, 10), ("gne", 100_000, 5), ("roles", 100_000, 2))  # type, vertices, jobs
IDLE_SECONDS = 20
MACHINES_GB = (16, 64, 512)
DEFAULT_SHARE = 0.75  # of a machine's memory, for --memory


@contextmanager
def running(log: Path, *command: str) -> Iterator[None]:
    with log.open("wb") as file:
        process = subprocess.Popen(command, stderr=file)
    try:
        yield
    finally:
        process.terminate()
        process.wait()


@contextmanager
def daemon_with_worker() -> Iterator[Daemon]:
    broker = shutil.which("nats-server", path=os.environ["PATH"] + ":/usr/sbin") or "nats-server"
    with tempfile.TemporaryDirectory(prefix="orrery-") as folder:
        log = Path(folder) / "broker.log"
        with running(log, broker, "-js", "-a", "127.0.0.1", "-p", "-1", "-sd", folder):
            while not (found := re.search(r"client connections on (\S+)\n", log.read_text())):
                time.sleep(0.01)
            queue = f"nats://{found[1]}"
            with Daemon("--queue", queue) as orrery:
                flags = ["--queue", queue, "--server", f"http://{orrery.address}", "--data", folder]
                with running(Path(folder) / "worker.log", str(PROGRAM), "worker", *flags):
                    yield orrery


def generate(orrery: Daemon, vertices: int) -> str:
    name = f"g{vertices}"
    orrery.generate(name, "hierarchical", vertices=vertices, branching=[2 if vertices < 1000 else 8, 2], degree=DEGREE)
    return name


def time_jobs(orrery: Daemon, graph: str, kind: str, count: int) -> tuple[float, float, float]:
    """The median seconds of a job and of its part outside computing, and the daemon's mean processor seconds."""
    orrery.job(graph, kind)
    whole, outside = [], []
    before = orrery.cpu_seconds()
    for seed in range(count):
        started = time.perf_counter()
        timings = orrery.job(graph, kind, seed=seed)["timings"]
        whole.append(time.perf_counter() - started)
        outside.append(whole[-1] - sum(seconds for phase, seconds in timings.items() if phase not in ("load", "store")))
    return statistics.median(whole), statistics.median(outside), (orrery.cpu_seconds() - before) / count


def measure_overhead() -> None:
    print("type\tvertices\twhere\tjob ms\tnot computing ms\tdaemon's processor ms")
    with Daemon() as local, daemon_with_worker() as remote:
        for kind, vertices, count in CASES:
            for where, orrery in (("local", local), ("worker", remote)):
                figures = time_jobs(orrery, generate(orrery, vertices), kind, count)
                print(kind, vertices, where, *(f"{seconds * 1000:.1f}" for seconds in figures), sep="\t", flush=True)
        before = remote.cpu_seconds()
        time.sleep(IDLE_SECONDS)
        print(f"with one idle worker the daemon uses {(remote.cpu_seconds() - before) / IDLE_SECONDS:.2%} of a core")


def measure_capacity() -> None:
    """The estimates are linear in the size of a large graph, so two sizes give the line."""
    small, large = 400_000, 800_000  # both past the size at which links takes its lighter form
    print("job\tbytes a vertex", *(f"vertices in {size} GB" for size in MACHINES_GB), sep="\t")
    with Daemon("--threads", "16") as orrery:
        graphs = [generate(orrery, vertices) for vertices in (small, large)]
        for kind, params in (("gne", {}), ("roles", {"directed": True}), ("links", {})):
            low, high = (
                orrery.post("/v1/jobs/estimate", {"graph": graph, "type": kind, "params": params})["memory_bytes"]
                for graph in graphs
            )
            slope = (high - low) / (large - small)
            most = (small + (size * 2**30 * DEFAULT_SHARE - low) / slope for size in MACHINES_GB)
            print(kind, f"{slope:.0f}", *(f"{vertices / 1e6:.1f}M" for vertices in most), sep="\t")
        edges = orrery.call("GET", f"/v1/graphs/{graphs[-1]}/edges.csv", fields="source,target")
    with Daemon() as orrery:
        count = orrery.upload("read", edges)["edges"]
        print(f"an upload's peak: {orrery.status_bytes('VmHWM') / count:.0f} bytes an edge")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["overhead", "capacity"])
    (measure_overhead if parser.parse_args().what == "overhead" else measure_capacity)()
