"""Starts a daemon and talks to it, with the standard library alone (and numpy for `matrix`)."""

from __future__ import annotations

import http.client
import io
import json
import os
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

if TYPE_CHECKING:
    from numpy.typing import NDArray

PROGRAM = Path(os.environ.get("ORRERY_PROGRAM", Path(__file__).resolve().parent.parent / "build" / "orrery"))
LONGEST_WAIT = 86400


def status_bytes(pid: int, field: str) -> int:
    """A size from the kernel's account of a process, such as VmRSS or VmHWM."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) * 1024 for line in lines if line.startswith(f"{field}:"))


def enough_runs(times: list[float], once_above: float) -> bool:
    """Orrery and each peer get up to ten runs: as many as start within a second, and three if those are not slow."""
    return len(times) == 10 or sum(times) >= (20 if len(times) < 3 else 1) or min(times, default=0) > once_above


class ApiError(Exception):
    """A reply with a status of 400 or more."""

    def __init__(self, status: int, body: bytes) -> None:
        super().__init__(f"{status}: {body.decode(errors='replace')}")
        self.status = status


class Client:
    """One keep-alive connection, for one thread."""

    def __init__(self, address: str) -> None:
        self.address = address
        self.connection = http.client.HTTPConnection(address, blocksize=1 << 20)

    def call(self, method: str, path: str, body: bytes | Path | None = None, key: str = "", **query: Any) -> bytes:
        """Sends a request, with `key` as its Idempotency-Key; booleans in the query are written as true and false."""
        values = {name: str(value).lower() if isinstance(value, bool) else value for name, value in query.items()}
        target = f"{path}?{urlencode(values)}" if values else path
        headers = {"Idempotency-Key": key} if key else {}
        try:
            reply = self._send(method, target, body, headers)
        except ConnectionError:  # the daemon closes idle connections
            self.connection.close()
            reply = self._send(method, target, body, headers)
        data = reply.read()
        if reply.status >= 400:
            raise ApiError(reply.status, data)
        return data

    def _send(
        self, method: str, target: str, body: bytes | Path | None, headers: dict[str, str]
    ) -> http.client.HTTPResponse:
        if isinstance(body, Path):
            with body.open("rb") as file:
                self.connection.request(method, target, file, headers | {"Content-Length": str(body.stat().st_size)})
        else:
            self.connection.request(method, target, body, headers)
        return self.connection.getresponse()

    def get(self, path: str, **query: Any) -> Any:
        return json.loads(self.call("GET", path, **query))

    def post(self, path: str, body: Any, **query: Any) -> Any:
        return json.loads(self.call("POST", path, json.dumps(body).encode(), **query))

    def upload(self, name: str, file: bytes | Path, **options: Any) -> Any:
        """Uploads a graph, or with the name `graph/attributes` its attributes."""
        return json.loads(self.call("PUT", f"/v1/graphs/{name}", file, **options))

    def generate(self, name: str, model: str, **params: Any) -> Any:
        return self.post(f"/v1/graphs/{name}/generate", {"model": model, **params})

    def delete_graph(self, name: str) -> None:
        self.call("DELETE", f"/v1/graphs/{name}", cascade=True)

    def job(self, graph: str, kind: str, **params: Any) -> Any:
        """Runs a job to its end and returns it; raises unless it succeeded."""
        job = self.post("/v1/jobs", {"graph": graph, "type": kind, "params": params}, wait=LONGEST_WAIT)
        if job["status"] != "succeeded":
            raise RuntimeError(f"job {job['id']} is {job['status']}: {job['error']}")
        return job

    def items(self, job: Any, table: str, **query: Any) -> list[Any]:
        return list(self.get(f"/v1/jobs/{job['id']}/{table}", **query)["items"])

    def matrix(self, job: Any, table: str) -> NDArray[Any]:
        """The rows of a result, in the order of `items(job, table, fields="id")`."""
        import numpy as np

        return np.asarray(np.load(io.BytesIO(self.call("GET", f"/v1/jobs/{job['id']}/{table}.npy"))))


class Daemon(Client):
    """A daemon of our own, on a free port and in a temporary folder: `with Daemon("--threads", "1") as orrery:`."""

    def __init__(self, *flags: str, program: Path | None = None) -> None:
        self.flags = flags
        self.program = program or PROGRAM
        self.temporary = tempfile.TemporaryDirectory(prefix="orrery-")
        self.folder = Path(self.temporary.name)
        self.start()

    def start(self) -> None:
        command = [str(self.program), "serve", "--listen", "127.0.0.1:0", "--data", str(self.folder / "data")]
        command += self.flags
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True)
        assert self.process.stdout
        with self.process.stdout as output:
            line = output.readline()
        if not line:
            raise RuntimeError((self.folder / "log").read_text()[-2000:])
        super().__init__(line.strip().rpartition("/")[2])

    def stop(self, how: signal.Signals = signal.SIGTERM) -> int:
        """Returns the exit status."""
        self.connection.close()
        self.process.send_signal(how)
        return self.process.wait()

    def restart(self) -> None:
        """Leaves nothing in memory of earlier work, which would count in the peak of the next."""
        self.stop()
        self.start()

    def status_bytes(self, field: str) -> int:
        return status_bytes(self.process.pid, field)

    def reset_peak(self) -> None:
        """Makes VmHWM start again from the present resident size."""
        Path(f"/proc/{self.process.pid}/clear_refs").write_text("5")

    def cpu_seconds(self) -> float:
        """The processor time of all the daemon's threads, past and present."""
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def __enter__(self) -> Daemon:
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()
        self.temporary.cleanup()
