"""`local()` leaves nothing behind."""

import os
import select
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest

import orrery
from conftest import PROGRAM, ROOT

KERNEL = """
import orrery, os, sys
with orrery.local(sys.argv[1]) as client:
    if os.fork() == 0:  # a worker that outlives the kernel, with all its descriptors
        os._exit(len(sys.stdin.read()))
    print(client.url, flush=True)
    sys.stdin.read()
"""


def processes_in(folder: Path) -> list[int]:
    """Those that have a file open there."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if any(os.readlink(file).startswith(str(folder)) for file in (process / "fd").iterdir()):
                found.append(int(process.name))
        except OSError:  # it has ended, or is another user's
            continue
    return found


def test_an_exception_leaves_no_process_or_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with pytest.raises(ZeroDivisionError), orrery.local(PROGRAM):
        running = processes_in(tmp_path)
        raise ZeroDivisionError
    assert len(running) == 2 and not any(Path(f"/proc/{process}").exists() for process in running)
    assert list(tmp_path.iterdir()) == []


def test_a_killed_kernel_leaves_no_process_or_folder(tmp_path: Path) -> None:
    environment = os.environ | {"TMPDIR": str(tmp_path), "PYTHONPATH": str(ROOT / "clients/python/src")}
    command = [sys.executable, "-B", "-c", KERNEL, str(PROGRAM)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as kernel:
        assert kernel.stdout and kernel.stdout.readline().startswith(b"http://")
        running = processes_in(tmp_path)
        assert len(running) == 2
        kernel.kill()
        for _ in range(6000):
            if not processes_in(tmp_path) and not any(tmp_path.iterdir()):
                break
            select.select([], [], [], 0.02)
        assert (processes_in(tmp_path), list(tmp_path.iterdir())) == ([], [])


def test_the_environment_plays_no_part(client: orrery.Client, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    (tmp_path / "netrc").write_text("default login me password wrong\n")
    settings = {
        "DATA": str(tmp_path / "theirs"),
        "API_KEY": "theirs",
        "DEMO": "true",
        "MEMORY": "1",
        "SERVER": client.url,
    }
    for name, value in settings.items():
        monkeypatch.setenv(f"ORRERY_{name}", value)
    for name in "http_proxy", "HTTP_PROXY", "all_proxy":
        monkeypatch.setenv(name, client.url)  # which is no proxy
    for name, other in {"no_proxy": "", "NO_PROXY": "", "NETRC": tmp_path / "netrc", "PATH": PROGRAM.parent}.items():
        monkeypatch.setenv(name, str(other))
    with orrery.local(api_key="mine") as own:
        own.upload("only", nx.path_graph(2))
        assert list(own.graphs().index) == ["only"]
    assert not (tmp_path / "theirs").exists()


def test_a_folder_of_ones_own_is_kept(tmp_path: Path) -> None:
    with orrery.local(PROGRAM, data=tmp_path, demo=False) as first:
        first.upload("kept", nx.path_graph(2))
    with orrery.local(PROGRAM, data=tmp_path) as second:
        assert list(second.graphs().index) == ["kept"]


def test_a_failed_start_says_why(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with pytest.raises(orrery.UnreachableError, match="thraeds"), orrery.local(PROGRAM, thraeds=2):
        pass
    with pytest.raises(FileNotFoundError, match="install Orrery"), orrery.local(tmp_path / "absent"):
        pass
    assert list(tmp_path.iterdir()) == []
