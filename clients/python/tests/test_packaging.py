"""Both ways to install the client give one that runs the README's lines. Nothing is downloaded."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import requests

import orrery
from conftest import ROOT, code_in

PIP = (sys.executable, "-m", "pip", "--isolated", "--disable-pip-version-check")
OFFLINE = ("--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir")
SCRIPT = """
import networkx
networkx_graph = networkx.les_miserables_graph()
{lines}
assert set(graph.run("gne").table("membership").index) == set(networkx_graph)
print(orrery.__file__)
"""


def run(*words: object, cwd: Path, **variables: str) -> str:
    done = subprocess.run(list(map(str, words)), cwd=cwd, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_client(client: orrery.Client, tmp_path: Path, way: str) -> None:
    clone, site = tmp_path / "clone", tmp_path / "site"
    shutil.copytree(ROOT / "clients/python", clone / "clients/python")
    if way == "wheel":
        run(*PIP, "wheel", *OFFLINE, clone / "clients/python", cwd=tmp_path)
        package = str(*tmp_path.glob("*.whl"))
    else:
        for words in ["init"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Add it"]:
            run("git", *words, cwd=clone, GIT_CONFIG_GLOBAL=os.devnull)
        package = f"git+{clone.as_uri()}#subdirectory=clients/python"
    run(*PIP, "install", *OFFLINE, "--target", site, package, cwd=tmp_path)
    version = requests.get(f"{client.url}/v1/openapi.json").json()["info"]["version"]
    assert (site / f"orrery-{version}.dist-info").is_dir() and (site / "orrery/py.typed").is_file()
    script = SCRIPT.format(lines=code_in(ROOT / "README.md", client))
    for _ in range(2):
        assert run(sys.executable, "-c", script, cwd=tmp_path, PYTHONPATH=str(site)).startswith(str(site))
