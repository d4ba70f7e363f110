"""A daemon, and the graphs and jobs that it has."""

import os
from typing import Any

import pandas as pd

from ._description import Description
from ._graph import Graph
from ._http import Http, path_of
from ._ids import TYPE_ATTRIBUTE
from ._job import Job
from ._stored import StoredGraph

DEFAULT_SERVER = "http://localhost:7447"
PATIENCE_SECONDS = 120.0


class Client:
    """Comes from `connect` or `local`."""

    def __init__(self, http: Http) -> None:
        self.url = http.url
        self._http = http
        self._description = Description(http.json("GET", "openapi.json", patience=0))

    def upload(self, name: str, data: Any, /, **options: Any) -> Graph:
        """Stores a path, a DataFrame of edges, a networkx or igraph graph, a scipy sparse matrix or a Parquet file.

        The options are those of the daemon's uploads, such as replace=True, directed=False or weight="km".
        """
        if options.get("dry_run"):
            raise ValueError("upload gives a stored graph, so it cannot be a dry run")
        stored = self._stored(name)
        stored.upload(data, options)
        return Graph(stored)

    def graph(self, name: str) -> Graph:
        stored = self._stored(name)
        stored.describe()
        return Graph(stored)

    def job(self, id: int) -> Job:
        info = self._http.json("GET", path_of("jobs", id))
        return Job(self._stored(info["graph"]), info)

    def graphs(self) -> pd.DataFrame:
        """A row for each graph, by name."""
        graphs = self._listing("graphs", "name", {})
        graphs["attributes"] = [[name for name in names if name != TYPE_ATTRIBUTE] for names in graphs["attributes"]]
        return graphs

    def jobs(self, *, graph: str | None = None, type: str | None = None, status: str | None = None) -> pd.DataFrame:
        """A row for each job, oldest first."""
        return self._listing("jobs", "id", {"graph": graph, "type": type, "status": status})

    def close(self) -> None:
        """Lets go of its connections. Later calls no longer wait for the daemon to come back."""
        self._http.patience = 0
        self._http.session.close()

    def _listing(self, name: str, key: str, query: dict[str, Any]) -> pd.DataFrame:
        columns = list(self._description.operation("/v1", name).columns)
        return pd.DataFrame(self._http.json("GET", name, query)["items"], columns=columns).set_index(key)

    def _stored(self, name: str) -> StoredGraph:
        return StoredGraph(self._http, self._description, name)

    def __repr__(self) -> str:
        return f"<orrery.Client: {self.url}>"


def connect(url: str | None = None, api_key: str | None = None, *, patience: float = PATIENCE_SECONDS) -> Client:
    """The defaults are ORRERY_SERVER, or else this machine, and ORRERY_API_KEY.

    Once connected, each call waits up to `patience` seconds for a daemon that is restarting or busy.
    """
    key = os.environ.get("ORRERY_API_KEY") if api_key is None else api_key
    return Client(Http(url or os.environ.get("ORRERY_SERVER") or DEFAULT_SERVER, key, patience))
