"""A program: runs the daemon in a temporary folder, and clears both away on SIGTERM or once its own parent has gone.

A notebook's kernel is often killed outright, and could then do neither. The arguments are the parent's process id, the
daemon's path and its flags.
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LOOK_SECONDS = 0.05


def keep(parent: int, program: str, flags: list[str]) -> None:
    told_to_stop: list[int] = []
    signal.signal(signal.SIGTERM, lambda number, _: told_to_stop.append(number))
    with tempfile.TemporaryDirectory(prefix="orrery-") as folder, Path(folder, "log").open("w+") as log:
        environment = os.environ | {"ORRERY_LISTEN": "127.0.0.1:0", "ORRERY_DATA": f"{folder}/data"}  # flags come first
        with subprocess.Popen([program, "serve", *flags], stderr=log, env=environment) as daemon:
            while daemon.poll() is None and os.getppid() == parent and not told_to_stop:
                time.sleep(LOOK_SECONDS)
            daemon.terminate()
        if daemon.returncode > 0:
            log.seek(0)
            print(log.read()[-2000:])


if __name__ == "__main__":
    keep(int(sys.argv[1]), sys.argv[2], sys.argv[3:])
