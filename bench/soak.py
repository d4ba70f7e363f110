"""Kills, crowds, starves and cancels the real daemon, and fails if anything acknowledged is lost or anything leaks."""

import argparse
import gzip
import hashlib
import http.client
import json
import os
import random
import shutil
import signal
import socket
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from client import PROGRAM, ApiError, Client, Daemon

TABLES = {"gne": "features.npy", "roles": "roles.csv"}
GRAPH_SIZES = [30, 100, 300, 1000, 3000, 10000]
FIRST_FORMAT = Path(__file__).resolve().parent.parent / "tests" / "fixtures" / "format-1"
CONNECTION_LOST = (ConnectionError, http.client.HTTPException)


def check(condition: bool, message: str) -> None:
    if not condition:
        raise SystemExit(f"soak failed: {message}")


@cache
def graph_file(vertices: int) -> bytes:
    """A seeded graph, written as the daemon's edges.csv must give it back."""
    draw = random.Random(vertices)
    pairs = {(v, (v + draw.randint(1, 20)) % vertices) for v in range(vertices) for _ in range(5)}
    return b"source,target,weight\n" + b"".join(b"%d,%d,1\n" % pair for pair in sorted(pairs))


def grown_file(steps: int) -> bytes:
    """A graph that has gained one vertex and one edge at each step after its first."""
    return graph_file(1000) + b"".join(b"%d,0,1\n" % (1000 + step) for step in range(1, steps))


def graph_names(orrery: Client) -> set[str]:
    return {graph["name"] for graph in orrery.get("/v1/graphs", fields="name")["items"]}


@dataclass
class User:
    """One client, and all that the daemon has acknowledged to it."""

    number: int
    sizes: list[int]
    digests: dict[tuple[int, str], str]  # by graph size and job type, shared: equal jobs must give equal bytes
    excused: str = "crashed"  # the one code that its jobs may fail with
    graphs: dict[str, int] = field(default_factory=dict)
    jobs: dict[int, tuple[str, str]] = field(default_factory=dict)
    succeeded: set[int] = field(default_factory=set)
    deleted: list[str] = field(default_factory=list)
    in_doubt: str = ""  # a graph whose upload or deletion got no answer
    steps: int = 0  # acknowledged changes of its growing graph
    counts: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self.draw = random.Random(self.number)

    def act(self, orrery: Client) -> None:
        actions: list[Callable[[Client], None]] = [self.upload if len(self.graphs) < 2 else self.delete]
        actions.append(self.change)
        if self.graphs:
            actions += [self.submit] * 2
        if self.jobs:
            actions += [self.read, self.read, self.read, self.cancel]
        action = self.draw.choice(actions)
        action(orrery)
        self.counts[action.__name__] += 1

    def upload(self, orrery: Client) -> None:
        size = self.draw.choice(self.sizes)
        self.in_doubt = f"g{self.number}-{size}-{self.draw.getrandbits(48)}"
        orrery.upload(self.in_doubt, graph_file(size), directed=True)
        self.graphs[self.in_doubt], self.in_doubt = size, ""

    def delete(self, orrery: Client) -> None:
        self.in_doubt = self.draw.choice(sorted(self.graphs))
        del self.graphs[self.in_doubt]
        self.jobs = {job: about for job, about in self.jobs.items() if about[0] != self.in_doubt}
        orrery.delete_graph(self.in_doubt)
        self.deleted.append(self.in_doubt)
        self.in_doubt = ""

    @property
    def growing(self) -> str:
        return f"growing{self.number}"

    def change(self, orrery: Client) -> None:
        """Replaces and appends by turns. A step that got no answer is simply taken again."""
        rows = grown_file(self.steps + 1)
        if self.steps % 2:
            orrery.call("POST", f"/v1/graphs/{self.growing}/edges", rows.splitlines()[-1], key=str(self.steps))
        else:
            orrery.upload(self.growing, rows, directed=True, replace=True)
        self.steps += 1
        # Clients are faster than jobs, and a queue that grew for ever would hold ever more versions.
        if not orrery.get("/v1/jobs", graph=self.growing, status="queued", limit=0)["total"]:
            orrery.post("/v1/jobs", {"graph": self.growing, "type": "gne", "params": {"align_to": "latest"}}, keep=2)

    def submit(self, orrery: Client) -> None:
        graph, kind = self.draw.choice(sorted(self.graphs)), self.draw.choice(sorted(TABLES))
        self.jobs[orrery.post("/v1/jobs", {"graph": graph, "type": kind})["id"]] = graph, kind

    def cancel(self, orrery: Client) -> None:
        orrery.call("POST", f"/v1/jobs/{self.draw.choice(sorted(self.jobs))}/cancel")

    def read(self, orrery: Client) -> None:
        self.verify_job(orrery, self.draw.choice(sorted(self.jobs)), wait=0.5)

    def verify_job(self, orrery: Client, number: int, wait: float) -> None:
        job = orrery.get(f"/v1/jobs/{number}", wait=wait)
        graph, kind = self.jobs[number]
        check((job["graph"], job["type"]) == (graph, kind), f"job {number} changed")
        check(not job["error"] or job["error"]["code"] == self.excused, f"job {number}: {job['error']}")
        check(job["status"] == "succeeded" or number not in self.succeeded, f"job {number} lost its result")
        if job["status"] == "succeeded":
            self.succeeded.add(number)
            digest = hashlib.sha256(orrery.call("GET", f"/v1/jobs/{number}/{TABLES[kind]}")).hexdigest()
            check(
                self.digests.setdefault((self.graphs[graph], kind), digest) == digest, f"job {number}'s result differs"
            )

    def verify(self, orrery: Client) -> None:
        present = graph_names(orrery)
        if self.in_doubt in present:
            self.graphs[self.in_doubt] = int(self.in_doubt.split("-")[1])
        self.in_doubt = ""
        check(present.isdisjoint(self.deleted), "a deleted graph came back")
        for name, size in self.graphs.items():
            check(orrery.call("GET", f"/v1/graphs/{name}/edges.csv") == graph_file(size), f"graph {name} changed")
        if self.steps:
            version = orrery.get(f"/v1/graphs/{self.growing}")["version"]
            check(version - self.steps in (0, 1), f"{self.growing} has version {version} after {self.steps} changes")
            edges = orrery.call("GET", f"/v1/graphs/{self.growing}/edges.csv")
            check(edges == grown_file(version), f"{self.growing} is not what its changes made it")
        for number in self.jobs:
            self.verify_job(orrery, number, wait=0)


def tally(users: list[User]) -> str:
    return ", ".join(f"{count} {name}s" for name, count in sorted(sum((u.counts for u in users), Counter()).items()))


def check_database(daemon: Daemon) -> None:
    """On a copy, so that the daemon still has to recover the original."""
    copy = shutil.copytree(daemon.folder / "data", daemon.folder / "copy")
    with closing(sqlite3.connect(copy / "orrery.db")) as database:
        check(database.execute("PRAGMA integrity_check").fetchall() == [("ok",)], "integrity_check")
        check(not database.execute("PRAGMA foreign_key_check").fetchall(), "foreign_key_check")
    shutil.rmtree(copy)


def act_until_killed(user: User, address: str) -> None:
    orrery = Client(address)
    try:
        while True:
            user.act(orrery)
    except CONNECTION_LOST:
        orrery.connection.close()


def soak_kills(kills: int) -> None:
    digests: dict[tuple[int, str], str] = {}
    users = [User(number, GRAPH_SIZES, digests) for number in range(6)]
    moments = random.Random(0)
    with Daemon() as daemon, ThreadPoolExecutor(len(users)) as threads:
        for _ in range(kills):
            acting = [threads.submit(act_until_killed, user, daemon.address) for user in users]
            time.sleep(moments.uniform(0, 0.5))
            daemon.stop(signal.SIGKILL)
            for future in acting:
                future.result()
            check_database(daemon)
            daemon.start()
            for user in users:
                user.verify(daemon)
    results = sum(len(user.succeeded) for user in users)
    print(f"{kills} kills: nothing lost or changed in {tally(users)} and {results} results; the database is intact")


def restore_first_format(daemon: Daemon) -> None:
    """Stops the daemon, and gives it a database of format 1 with enough jobs for the migration to take a while."""
    daemon.stop()
    for file in (daemon.folder / "data").glob("orrery.[dr]*"):
        file.unlink()
    path = daemon.folder / "data" / "orrery.db"
    path.write_bytes(gzip.decompress(FIRST_FORMAT.with_suffix(".db.gz").read_bytes()))
    with closing(sqlite3.connect(path)) as database:
        database.executescript(
            "PRAGMA journal_mode = WAL; WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 50000)"
            " INSERT INTO jobs (id, graph, type, status, params) SELECT -i, 2, 'gne', 'succeeded', '{}' FROM n"
        )


def check_first_format(daemon: Daemon) -> None:
    check_database(daemon)
    daemon.start()
    served = json.loads(FIRST_FORMAT.with_suffix(".json").read_text())
    for path in ["/v1/graphs/named/vertices", "/v1/graphs/named/edges", "/v1/jobs/1/features"]:
        check(daemon.get(path) == served[path], f"{path} changed in the migration")
    check(daemon.get("/v1/jobs", limit=0)["total"] == 50004, "the migration lost jobs")


def soak_migration_kills(kills: int) -> None:
    moments, unfinished = random.Random(0), 0
    with Daemon() as daemon:
        data = daemon.folder / "data"
        for _ in range(kills):
            restore_first_format(daemon)
            command = [str(PROGRAM), "serve", "--listen", "127.0.0.1:0", "--data", str(data)]
            with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
                while process.poll() is None and not any(file.stat().st_size for file in data.glob("*-wal")):
                    time.sleep(0.001)
                time.sleep(moments.uniform(0, 0.03))
                process.kill()
                unfinished += not process.communicate()[0]
            check_first_format(daemon)
    print(f"{kills} kills of a daemon that had begun to migrate, {unfinished} before it listened: nothing lost")


def act_until(user: User, address: str, deadline: float) -> None:
    orrery = Client(address)
    while time.monotonic() < deadline:
        user.act(orrery)
    user.verify(orrery)
    orrery.connection.close()


def gauge(orrery: Client, name: str) -> float:
    lines = orrery.call("GET", "/metrics").decode().splitlines()
    return next(float(line.split()[1]) for line in lines if line.startswith(f"{name} "))


def soak_crowd(seconds: float, clients: int) -> None:
    digests: dict[tuple[int, str], str] = {}
    users = [User(number, GRAPH_SIZES[:5], digests) for number in range(clients)]
    resident: list[float] = []
    descriptors: list[int] = []
    with Daemon() as daemon, ThreadPoolExecutor(clients) as threads:
        deadline = time.monotonic() + seconds
        acting = [threads.submit(act_until, user, daemon.address, deadline) for user in users]
        while time.monotonic() < deadline or len(resident) < 5:
            time.sleep(seconds / 100)
            resident.append(daemon.status_bytes("VmRSS") / 1e6)
            descriptors.append(len(list(Path(f"/proc/{daemon.process.pid}/fd").iterdir())))
        for future in acting:
            future.result()
        for user in users:
            for name in graph_names(daemon) & {*user.graphs, user.growing}:
                daemon.delete_graph(name)
        for _ in range(600):
            if gauge(daemon, "orrery_memory_used_bytes") == 0:
                break
            time.sleep(0.1)
        check(gauge(daemon, "orrery_memory_used_bytes") == 0, "memory is still charged after everything was deleted")
        with (daemon.folder / "log").open() as log:
            check(all(json.loads(line)["level"] == "info" for line in log), "the log has warnings or errors")
    fifth = len(resident) // 5
    memory = [statistics.median(resident[i * fifth : (i + 1) * fifth]) for i in range(5)]
    files = [statistics.median(descriptors[i * fifth : (i + 1) * fifth]) for i in range(5)]
    print(f"{clients} clients for {seconds:.0f} s: no error in {tally(users)}")
    print("  by fifths, resident MB:", *(f"{x:.0f}" for x in memory), " descriptors:", *(f"{x:.0f}" for x in files))
    check(files[4] <= files[1] + clients / 2, "descriptors grow")
    if seconds >= 60:  # a shorter run is still warming up
        check(memory[4] <= 1.2 * memory[1], "memory grows")


class UnheardDaemon(Daemon):
    """Its log is a pipe that is open but never read."""

    def start(self) -> None:
        if not (self.folder / "log").exists():
            os.mkfifo(self.folder / "log")
            self.log = os.open(self.folder / "log", os.O_RDONLY | os.O_NONBLOCK)
        super().start()


def act_through_hardship(user: User, address: str, done: threading.Event) -> None:
    orrery = Client(address)
    while not done.is_set():
        try:
            user.act(orrery)
        except ApiError as error:
            check(error.status == 507, str(error))
            user.counts["refusal"] += 1
            if user.in_doubt:  # a refused upload leaves nothing, and deleting is never refused
                check(user.in_doubt not in graph_names(orrery), f"{user.in_doubt} is there after {error}")
                user.in_doubt = ""
            time.sleep(0.02)
    orrery.connection.close()


def read_slowly(address: str, path: str, pause: float, done: threading.Event) -> str:
    """Sips at a download until the trial is done, then takes the rest. Returns the digest of it all."""
    with closing(http.client.HTTPConnection(address)) as connection:
        connection.request("GET", path)
        reply, digest = connection.getresponse(), hashlib.sha256()
        while not done.wait(pause):
            digest.update(reply.read(1000))
        digest.update(reply.read())
        return digest.hexdigest()


def fill(filler: Path, room: int = 0) -> None:
    with filler.open("wb", buffering=0) as file, suppress(OSError):
        while True:
            file.write(bytes(1 << 20))
    os.truncate(filler, filler.stat().st_size - room)


def fill_disk(daemon: Daemon) -> None:
    """At a stroke, as the daemon sees it: a writer that went on would take the room that it keeps for deleting."""
    daemon.upload("last", b"a b\n", directed=True)  # a write makes sure of that room
    daemon.process.send_signal(signal.SIGSTOP)
    os.waitpid(daemon.process.pid, os.WUNTRACED)
    fill(daemon.folder / "filler")
    daemon.process.send_signal(signal.SIGCONT)


def probe(daemon: Daemon, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        daemon.get("/livez")
        daemon.get("/readyz")
        daemon.get("/v1/jobs/1/vertex", id=0)
        time.sleep(0.02)


def soak_hardship(seconds: float) -> None:
    """Needs the temporary folder to be a small disk of its own."""
    socket.setdefaulttimeout(120)  # a frozen daemon fails the trial
    digests: dict[tuple[int, str], str] = {}
    users = [User(number, GRAPH_SIZES[:5], digests, excused="disk_full") for number in range(6)]
    fills, table = max(2, round(seconds / 10)), "/v1/jobs/1/features.csv"
    users_done, readers_done = threading.Event(), threading.Event()
    with UnheardDaemon("--memory", "256M", "--idle-timeout", "86400") as daemon, ThreadPoolExecutor(16) as threads:
        try:
            daemon.upload("wide", graph_file(10000), directed=True)
            daemon.job("wide", "gne", dimensions=128)  # a table far larger than the sockets' buffers
            expected = hashlib.sha256(daemon.call("GET", table)).hexdigest()
            for _ in range(300):  # more log than the pipe and the daemon hold
                with suppress(ApiError):
                    daemon.get("/" + "x" * 10000)
            readers = [threads.submit(read_slowly, daemon.address, table, p, readers_done) for p in [0.05, 86400] * 2]
            acting = [threads.submit(act_through_hardship, user, daemon.address, users_done) for user in users]
            for _ in range(fills):
                probe(daemon, seconds / fills / 2)
                fill_disk(daemon)
                probe(daemon, seconds / fills / 2)
                (daemon.folder / "filler").unlink()
                daemon.delete_graph("last")
            users_done.set()
            for future in acting:
                future.result()
            for user in users:
                for number in user.jobs:
                    check(daemon.get(f"/v1/jobs/{number}", wait=100)["finished_at"], f"job {number} did not resume")
                user.verify(daemon)
            daemon.job("wide", "roles")
        finally:
            users_done.set()
            readers_done.set()
        check(all(reader.result() == expected for reader in readers), "a slow reader got other bytes")
        dropped = gauge(daemon, "orrery_log_lines_dropped_total")
        check(dropped > 0, "the log never filled")
        check(daemon.stop() == 0, "the daemon did not stop cleanly")
        check_database(daemon)
        daemon.start()
        for user in users:
            user.verify(daemon)
    print(f"{len(readers)} slow readers, {dropped:.0f} log lines dropped, {fills} full disks:", end=" ")
    print(f"nothing lost or stuck in {tally(users)}")


def soak_migration_without_room() -> None:
    """Needs the same disk."""
    with Daemon() as daemon:
        for room in [0, 1 << 19, 1 << 21, 1 << 22]:
            restore_first_format(daemon)
            fill(daemon.folder / "filler", room)
            with suppress(RuntimeError):
                daemon.start()
            daemon.stop()
            (daemon.folder / "filler").unlink()
            check_first_format(daemon)
    print("migrating on a full disk: nothing lost")


def soak_on_small_disk(seconds: float) -> None:
    """Runs soak_hardship in a process with mounts of its own."""
    unshare = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*unshare, "true"], check=False).returncode:
        print("the trial of hardship is skipped: this system does not allow user namespaces")
        return
    with tempfile.TemporaryDirectory() as disk:
        mount = ["sh", "-c", 'mount -t tmpfs -o size=400m tmpfs "$TMPDIR" && exec "$@"', "sh"]
        again = [sys.executable, "-B", __file__, "--on-small-disk", "--hardship", str(seconds)]
        status = subprocess.run([*unshare, *mount, *again], env=os.environ | {"TMPDIR": disk}, check=False).returncode
    check(status == 0, "in the trial of hardship")


def time_cancel(daemon: Daemon, kind: str, phase: str, delay: float) -> float:
    """Seconds from the request until the job's threads have let go, `delay` into the phase."""
    address = daemon.post("/v1/jobs", {"graph": "large", "type": kind})["links"]["self"]
    while (job := daemon.get(address))["progress"]["phase"] != phase:
        check(not job["finished_at"], f"the phase {phase} was not seen")
        time.sleep(0.002)
    time.sleep(delay)
    start = time.monotonic()
    daemon.call("POST", f"{address}/cancel")
    while gauge(daemon, "orrery_jobs_running"):
        time.sleep(0.002)
    taken = time.monotonic() - start
    daemon.call("DELETE", address)
    return taken


def poll_status(address: str, done: threading.Event) -> list[float]:
    orrery, waits = Client(address), []
    while not done.wait(0.005):
        start = time.monotonic()
        orrery.call("GET", "/v1/jobs/1")
        waits.append(time.monotonic() - start)
    return waits


def soak_latency(vertices: int) -> None:
    with Daemon() as daemon, ThreadPoolExecutor(1) as threads:
        graph = daemon.generate("large", "hierarchical", vertices=vertices, branching=[10, 10, 10], degree=20)
        daemon.post("/v1/jobs", {"graph": "large", "type": "gne"})
        done = threading.Event()
        polling = threads.submit(poll_status, daemon.address, done)
        jobs = [daemon.job("large", "roles"), daemon.get("/v1/jobs/1", wait=3600)]
        done.set()
        waits = polling.result()
        slow = statistics.quantiles(waits, n=100)[98]
        print(f"status during two jobs on {graph['edges']} edges: {slow * 1000:.1f} ms at the 99th percentile")
        cancels = {
            f"{job['type']} {phase}": time_cancel(daemon, job["type"], phase, min(seconds / 8, 1))
            for job in jobs
            for phase, seconds in job["timings"].items()
        }
    print("cancelling, in ms:", ", ".join(f"{name} {seconds * 1000:.0f}" for name, seconds in cancels.items()))
    check(slow <= 0.02, "status calls are slow")
    check(max(cancels.values()) < 1, "cancelling is slow")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=600, help="of the crowd")
    parser.add_argument("--clients", type=int, default=64)
    parser.add_argument("--vertices", type=int, default=1_000_000, help="of the graph that is timed")
    parser.add_argument(
        "--hardship", type=float, default=120, help="seconds of slow readers, full disks and unread log"
    )
    parser.add_argument("--on-small-disk", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    try:
        if options.on_small_disk:
            soak_hardship(options.hardship)
            soak_migration_without_room()
            return
        if options.kills:
            soak_kills(options.kills)
            soak_migration_kills(max(1, options.kills // 10))
        if options.seconds:
            soak_crowd(options.seconds, options.clients)
        if options.hardship:
            soak_on_small_disk(options.hardship)
        if options.vertices:
            soak_latency(options.vertices)
    except ApiError as error:
        check(False, str(error))


if __name__ == "__main__":
    main()
