"""Interrupts, restarts, busy daemons and lost replies, with a relay of the test's own before the real daemon."""

import http.client
import http.server
import signal
import subprocess
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import orrery
from conftest import PROGRAM, edges_of

SLOW: dict[str, Any] = {"solver": "adam", "dimensions": 1024, "leaf_size": 250}  # minutes on LARGE
LARGE = pd.DataFrame(np.random.default_rng(0).integers(0, 40_000, (80_000, 2)), columns=["source", "target"])


class Relay(http.server.ThreadingHTTPServer):
    """`faults` maps the start of a request's line to what befalls the next such requests."""

    def __init__(self, daemon: str) -> None:
        super().__init__(("127.0.0.1", 0), Forwarder)
        self.behind = daemon.removeprefix("http://")
        self.faults: dict[str, list[Any]] = {}
        self.url = f"http://127.0.0.1:{self.server_port}"


class Forwarder(http.server.BaseHTTPRequestHandler):
    server: Relay

    def forward(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        waiting = [
            faults for start, faults in self.server.faults.items() if self.requestline.startswith(start) and faults
        ]
        fault = waiting[0].pop(0) if waiting else None
        if isinstance(fault, int):
            return self.reply(fault, {"Retry-After": "7"} if fault != 502 else {}, b"busy", 4)
        daemon = http.client.HTTPConnection(self.server.behind)
        daemon.request(self.command, self.path, body, dict(self.headers))
        response = daemon.getresponse()
        content = response.read()
        daemon.close()
        if callable(fault):
            fault()
        elif fault != "lost":
            headers = {"Content-Type": response.headers.get("Content-Type", "")}
            self.reply(response.status, headers, content[:-3] if fault == "cut" else content, len(content))

    def reply(self, status: int, headers: dict[str, str], content: bytes, length: int) -> None:
        self.send_response(status)
        for name, value in {**headers, "Content-Length": str(length)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_PUT = do_POST = do_DELETE = forward


@pytest.fixture
def relay(client: orrery.Client) -> Iterator[Relay]:
    with Relay(client.url) as relay:
        threading.Thread(target=relay.serve_forever, args=[0.01]).start()
        yield relay
        relay.shutdown()


@pytest.fixture
def pauses(monkeypatch: pytest.MonkeyPatch) -> list[float]:
    taken: list[float] = []
    monkeypatch.setattr(time, "sleep", taken.append)
    return taken


def test_a_busy_daemon_is_given_the_time_that_it_asks_for(relay: Relay, pauses: list[float], tmp_path: Path) -> None:
    client = orrery.connect(relay.url, patience=20)
    (tmp_path / "edges.txt").write_text("a b\nb c\n")
    relay.faults = {"PUT": [429, 503], "POST": [502, 502], "GET /v1/jobs ": [429] * 3}
    graph = client.upload("busy", tmp_path / "edges.txt")
    assert len(graph.run("gne").table("membership")) == 3
    assert pauses == [7, 7, 0.1, 0.2]
    with pytest.raises(orrery.OrreryError) as caught:
        client.jobs()
    assert caught.value.status == 429 and pauses[4:] == [7, 7]


def test_a_call_whose_reply_is_lost_counts_once(relay: Relay, pauses: list[float]) -> None:
    client = orrery.connect(relay.url)
    relay.faults = {start: ["lost", "cut"] for start in ("PUT", "POST /v1/graphs", "POST /v1/jobs")}
    graph = client.upload("lost", nx.path_graph(3))
    graph.append(nx.path_graph(2))
    assert edges_of(graph) == {(0, 1): 2, (1, 2): 1}
    job = graph.run("gne", dimensions=2)
    assert list(client.jobs(graph="lost").index) == [job.id]
    whole = job.table("features"), job.table("membership")
    relay.faults = {f"GET /v1/jobs/{job.id}/{name}": ["cut"] for name in ("features.npy", "membership")} | {
        "DEL": ["lost"]
    }
    assert job.table("features").equals(whole[0]) and job.table("membership").equals(whole[1])
    graph.delete(cascade=True)
    assert len(pauses) == 9


@pytest.mark.parametrize("during", ["POST /v1/jobs", "GET /v1/jobs/"])
def test_ctrl_c_cancels_the_job(relay: Relay, during: str) -> None:
    client = orrery.connect(relay.url)
    graph = client.upload(during[:3], LARGE)
    interrupted = threading.Event()

    def interrupt() -> None:
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
        interrupted.wait()

    relay.faults = {during: [interrupt]}
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background inherits SIG_IGN
    with pytest.raises(KeyboardInterrupt):
        graph.run("gne", **SLOW)
    interrupted.set()
    signal.signal(signal.SIGINT, before)
    jobs = client.jobs(graph=graph.name)
    assert list(jobs["status"]) == ["cancelled"]
    with pytest.raises(orrery.JobError, match="cancelled"):
        client.job(jobs.index[0]).wait()


def test_a_bar_shows_unless_it_is_turned_off(client: orrery.Client, capsys: pytest.CaptureFixture[str]) -> None:
    graph = client.upload("barred", nx.path_graph(3))
    graph.run("gne", progress=False)
    assert capsys.readouterr().err == ""
    graph.run("gne")
    assert "gne:" in capsys.readouterr().err


def test_waiting_outlasts_a_crash(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    daemons: list[subprocess.Popen[str]] = []

    def start(address: str) -> str:
        command = [str(PROGRAM), "serve", "--listen", address, "--data", str(tmp_path), "--workers", "1"]
        daemons.append(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, env={}))
        assert daemons[-1].stdout
        return str(daemons[-1].stdout.readline()).strip().rpartition("/")[2]

    def restart(_: float) -> None:
        start(address)
        blocker.cancel()

    try:
        address = start("127.0.0.1:0")
        client = orrery.connect(address)
        blocker = client.upload("large", LARGE).submit("gne", **SLOW)
        job = client.upload("small", nx.karate_club_graph()).submit("gne")
        daemons[0].kill()
        daemons[0].wait()
        with pytest.raises(orrery.UnreachableError):  # at once, since there may never have been a daemon
            orrery.connect(address)
        monkeypatch.setattr(time, "sleep", restart)
        assert len(job.wait().table("membership")) == 34
    finally:
        for daemon in daemons:
            daemon.kill()
            daemon.communicate()


def told(call: Callable[[], object]) -> str:
    with pytest.raises((orrery.OrreryError, ValueError)) as caught:
        call()
    assert caught.value.__context__ is None
    return "".join(traceback.format_exception(caught.value)) + repr(vars(caught.value))


def test_a_key_is_sent_and_never_shown(monkeypatch: pytest.MonkeyPatch) -> None:
    key = "open-sesame"
    with orrery.local(PROGRAM, api_key=key) as client:
        graph = client.upload("g", nx.path_graph(3))
        job = graph.run("gne")
        shown = [repr(client), repr(graph), repr(job), repr(vars(client._http)), job.url]
        shown.append(told(lambda: orrery.connect(client.url, key + "!").graphs()))
        assert "unauthorized" in shown[-1]
        shown.append(told(lambda: orrery.connect(client.url, f"{key}\nX: y")))
        shown.append(told(lambda: orrery.connect(client.url.replace("//", f"//me:{key}@"))))
        monkeypatch.setenv("ORRERY_SERVER", client.url)
        monkeypatch.setenv("ORRERY_API_KEY", f"{key}\n")
        assert list(orrery.connect().graphs().index) == ["g"]
    shown.append(told(client.graphs))
    assert key not in "".join(shown)


def test_a_refusal_is_heard_in_the_middle_of_a_large_upload(tmp_path: Path) -> None:
    with (tmp_path / "large.csv").open("wb") as file:
        file.truncate(1 << 30)
    with orrery.local(PROGRAM, max_upload="1M") as own, pytest.raises(orrery.OrreryError, match="too_large"):
        orrery.connect(own.url, patience=0).upload("g", tmp_path / "large.csv")
