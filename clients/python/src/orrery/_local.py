"""A daemon of one's own."""

import contextlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ._client import Client, connect
from ._errors import UnreachableError
from ._http import query_text

GREETING = "listening on "


def _flag(name: str, value: Any) -> str:
    return f"--{name.replace('_', '-')}" + ("" if value is True else f"={query_text(value)}")


@contextlib.contextmanager
def local(program: str | os.PathLike[str] = "orrery", *, api_key: str = "", **flags: Any) -> Iterator[Client]:
    """Starts the program on a free port, and stops it afterwards.

    The flags are those of `orrery serve`, such as threads=4 or memory="8G"; ORRERY_* variables play no part.
    What it stores is deleted, unless `data` names a folder.
    """
    found = shutil.which(program)
    if not found:
        raise FileNotFoundError(f"there is no program {os.fspath(program)!r}; install Orrery, or give local() its path")
    words = [_flag(name, value) for name, value in flags.items() if value is not False]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("ORRERY_")}
    command = [sys.executable, "-I", "-S", str(Path(__file__).with_name("_keeper.py")), str(os.getpid()), found, *words]
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        env=environment | ({"ORRERY_API_KEY": api_key} if api_key else {}),
        text=True,
        start_new_session=True,  # out of reach of a Ctrl-C, which is meant for a job
    ) as keeper:
        assert keeper.stdout
        try:
            line = keeper.stdout.readline()
            if not line.startswith(GREETING):
                detail = f"{found} did not start: {(line + keeper.stdout.read()).strip()}"
                raise UnreachableError({"code": "unreachable", "detail": detail})
            client = connect(line.removeprefix(GREETING).strip(), api_key)
            with contextlib.closing(client):
                yield client
        finally:
            keeper.terminate()
