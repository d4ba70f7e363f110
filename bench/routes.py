"""Times every kind of call on one generated graph: start-up, uploads, parameters, downloads, queries and deleting."""

import argparse
import importlib.util
import re
import shutil
import subprocess
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import inputs
from client import Daemon

DOWNLOADS = [
    *(f"gne/{table}{form}" for table in ["features", "embedding"] for form in [".npy", ".csv", ""]),
    "gne/features.txt",
    "gne/membership.csv",
    "gne/communities",
    "gne/graph.gexf",
    "roles/roles",
    "edges.csv",
    "edges",
    "vertices",
]
QUERIES = [
    "gne/vertex?id=77",
    "gne/similar?id=77",
    "gne/similar?id=77&k=1000&exclude=neighbors",
    "roles/similar?id=77",
    "gne/embedding?offset={deep}&limit=100",
    "edges?offset={deep}&limit=100",
    "gne/membership?community=1&limit=100",
    "roles/roles?count=2&role=1&limit=100",
    "roles/role-graph",
    "neighbors?id=77",
    "search?q=777",
    "gne/ties",
    "gne/makeup?parent=0",
    "roles/density",
    "gne/plot.svg",
    "roles/plot.svg",
]
VARIATIONS: list[tuple[str, str, dict[str, Any]]] = [
    ("g", "gne", {"dimensions": 2}),
    ("g", "gne", {"dimensions": 256}),
    ("g", "gne", {"solver": "adam"}),
    ("g", "gne", {"hierarchy": ["group"]}),
    ("g", "gne", {"align_to": 1}),
    ("weighted", "gne", {}),
    ("weighted", "roles", {}),
    ("g", "roles", {"rank": 8}),
    ("g", "roles", {"roles": 64}),
    ("g", "roles", {"clustering": "modularity"}),
]


def report(what: str, figure: str) -> None:
    print(f"| {what} | {figure} |", flush=True)


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def best_ms(work: Callable[[], object]) -> float:
    return 1000 * min(seconds_of(work) for _ in range(7))


def time_start() -> None:
    with Daemon() as daemon:
        daemon.stop()
        report("start, until it listens", f"{1000 * seconds_of(daemon.start):.0f} ms")
        daemon.get("/readyz")
        report("resident when idle", f"{daemon.status_bytes('VmRSS') / 1e6:.1f} MB")
        daemon.upload("tiny", b"a b\nb c\nc a\nc d\n", directed=False)
        for kind in ["gne", "roles"]:
            taken = sum(seconds_of(partial(daemon.job, "tiny", kind)) for _ in range(500))
            report(f"a tiny `{kind}` job, mean of 500", f"{2 * taken:.1f} ms")


def time_uploads(daemon: Daemon, edges: int) -> int:
    graph = inputs.generated(daemon, "hierarchical", edges, daemon.folder)
    inputs.shell(
        "awk '{print \"user_\" $1, \"user_\" $2}' edges.txt >text.txt; awk '{print $0, NR % 997 / 8 + 1}' edges.txt"
        ' >weighted.txt; gzip -1 <edges.txt >gzip.txt; awk \'BEGIN {print "id,group"} {print NR - 1 "," $0}\''
        " labels.txt >attributes.txt",
        daemon.folder,
    )
    for name, file in [("g", "edges"), ("text", "text"), ("weighted", "weighted"), ("gzip", "gzip")]:
        taken = seconds_of(partial(daemon.upload, name, daemon.folder / f"{file}.txt", directed=False))
        report(f"upload: {file}", f"{taken:.3f} s")
    taken = seconds_of(partial(daemon.upload, "g/attributes", daemon.folder / "attributes.txt"))
    report("upload: attributes", f"{taken:.3f} s")
    return graph.vertices


def time_job(daemon: Daemon, graph: str, kind: str, params: dict[str, Any]) -> Any:
    estimate = daemon.post("/v1/jobs/estimate", {"graph": graph, "type": kind, "params": params})["memory_bytes"]
    daemon.reset_peak()
    before = daemon.status_bytes("VmRSS")
    job = daemon.job(graph, kind, **params)
    memory = f"{(daemon.status_bytes('VmHWM') - before) / 1e6:.0f} MB of {estimate / 1e6:.0f} estimated"
    about = ", ".join(f"{name} {value}" for name, value in params.items()) or ("defaults" if graph == "g" else graph)
    report(f"`{kind}`: {about}", f"{sum(job['timings'].values()):.2f} s, {memory}")
    return job


def time_reads(daemon: Daemon, vertices: int) -> None:
    base = f"http://{daemon.address}/v1/graphs/g"
    for path in DOWNLOADS:
        command = ["curl", "-sf", "--noproxy", "*", "-o", "/dev/null", "-w", "%{speed_download}", f"{base}/{path}"]
        report(f"download `{path}`", f"{float(subprocess.check_output(command)) / 1e6:.0f} MB/s")
    for query in QUERIES:
        path = query.format(deep=vertices * 9 // 10)
        report(f"`{path}`", f"{best_ms(partial(daemon.call, 'GET', f'/v1/graphs/g/{path}')):.2f} ms")
    for path in ["/v1/jobs/1", "/v1/jobs/2", "/v1/jobs/1/vertex?id=77"] if shutil.which("wrk") else []:
        output = subprocess.check_output(["wrk", "-t1", "-c8", "-d3", f"http://{daemon.address}{path}"], text=True)
        rate = re.search(r"Requests/sec:\s*(\d+)", output)
        assert rate and "Non-2xx" not in output
        report(f"`{path}` under wrk", f"{int(rate[1]):,} a second")


def time_faiss(daemon: Daemon, job: Any) -> None:
    import faiss

    features = daemon.matrix(job, "features")
    index = faiss.IndexFlatIP(features.shape[1])
    index.add(features)
    report("faiss `IndexFlatIP`, one query", f"{best_ms(lambda: index.search(features[77:78], 11)):.2f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, default=1_000_000)
    parser.add_argument("--defaults-only", action="store_true", help="leave out the jobs with other parameters")
    options = parser.parse_args()
    print(f"| at {options.edges:,} edges | measured |\n|---|---|")
    time_start()
    with Daemon() as daemon:
        vertices = time_uploads(daemon, options.edges)
        job = time_job(daemon, "g", "gne", {})
        time_job(daemon, "g", "roles", {})
        time_reads(daemon, vertices)
        if importlib.util.find_spec("faiss"):
            time_faiss(daemon, job)
        for graph, kind, params in [] if options.defaults_only else VARIATIONS:
            daemon.call("DELETE", time_job(daemon, graph, kind, params)["links"]["self"])
        report("backup", f"{seconds_of(partial(daemon.call, 'HEAD', '/v1/backup')):.2f} s")
        report("delete the graph and its jobs", f"{seconds_of(partial(daemon.delete_graph, 'g')):.2f} s")


if __name__ == "__main__":
    main()
