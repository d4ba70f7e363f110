"""Writes a small database of the current format, and what it serves, for every later release to open.

Usage: make_fixture.py tests/fixtures/format-N
"""

import gzip
import json
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from client import Daemon

EDGES = "source,target,weight\na,b,2.5\nb,c,1\nc,a,1\nc,007,0.125\n007,y z,1\ny z,é,3\né,007,1\nb,b,1\nq,a,0\n".encode()
ATTRIBUTES = b"id,side\na,left\nb,left\nc,left\n007,right\ny z,right\n"
PATHS = [
    "/v1/graphs",
    *(f"/v1/graphs/{graph}/{table}" for graph in ["named", "numbered", "sided"] for table in ["vertices", "edges"]),
    *(f"/v1/jobs/{job}" for job in [1, 2, 3, 5, 6, 7, 8]),
    *(f"/v1/jobs/1/{table}" for table in ["embedding", "features", "map", "communities", "membership"]),
    *(f"/v1/jobs/2/{table}" for table in ["roles", "factors", "role-graph", "role-graph?count=1"]),
    "/v1/jobs/3/communities",
    "/v1/graphs/numbered/edges?version=1",
    *(f"/v1/jobs/5/{table}" for table in ["labels", "probabilities", "vertex?id=007"]),
    *(f"/v1/jobs/6/{table}" for table in ["links", "nearest", "vertex?id=a"]),
    *(f"/v1/jobs/7/{table}" for table in ["changes", "communities"]),
    *(f"/v1/jobs/8/{table}" for table in ["changes", "roles"]),
]


def main() -> None:
    with Daemon() as orrery:
        orrery.upload("named", EDGES, directed=True)
        orrery.upload("named/attributes", ATTRIBUTES)
        orrery.upload("numbered", b"10 9 0.1\n9 10 0.2\n9 -1 1\n", directed=False)
        orrery.upload("sided", b"user,item\n1,1\n2,1\n3,2\n4,3\n5,4\n")
        orrery.upload("sided/attributes", b"id,title\n2,rare\n", side="b")
        orrery.job("named", "gne", hierarchy=["side"], dimensions=3)
        orrery.job("named", "roles", roles=2)
        orrery.job("numbered", "gne", outputs=[])
        orrery.job("named", "gne", dimensions=2)
        orrery.call("POST", "/v1/graphs/numbered/edges", b"11 9 2\n", key="once")
        orrery.job("named", "labels", target="side")
        orrery.job("named", "links", k=2)
        orrery.job("numbered", "gne", outputs=[], align_to=3)
        orrery.job("sided", "roles", directed=True, align_to=2)
        served = {path: orrery.get(path) for path in PATHS}
        copy = orrery.folder / "copy.db"
        copy.write_bytes(orrery.call("GET", "/v1/backup"))
        with closing(sqlite3.connect(copy)) as database:  # the fourth job becomes one that has yet to run
            database.executescript(
                "UPDATE jobs SET status = 'queued', started_at = NULL, finished_at = NULL, timings = NULL,"
                " summary = NULL WHERE id = 4; DELETE FROM job_bundles WHERE job = 4;"
                " INSERT INTO job_bundles SELECT 4, 'graph', bundle FROM graphs WHERE name = 'named';"
            )
        Path(f"{sys.argv[1]}.db.gz").write_bytes(gzip.compress(copy.read_bytes(), mtime=0))
    lines = (f"{json.dumps(path)}: {json.dumps(reply)}" for path, reply in served.items())
    Path(f"{sys.argv[1]}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
