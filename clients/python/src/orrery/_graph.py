"""A stored graph: its edges and attributes, and the jobs on it."""

import contextlib
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import pandas as pd

from ._errors import OrreryError
from ._http import json_body, path_of
from ._ids import TYPE_ATTRIBUTE
from ._job import Job, with_job_ids
from ._results import Result
from ._stored import StoredGraph
from ._text import check_distinct
from ._uploads import ATTRIBUTE_FORM, attribute_table, opened


class Graph:
    """Comes from `Client.upload` or `Client.graph`, and always stands for the newest version."""

    def __init__(self, stored: StoredGraph) -> None:
        self.name = stored.name
        self._stored = stored
        self._http = stored.http

    @property
    def info(self) -> dict[str, Any]:
        """The graph as the daemon describes it now. `reading` says how the upload was understood."""
        info = self._stored.describe()
        return info | {"attributes": [name for name in info["attributes"] if name != TYPE_ATTRIBUTE]}

    @property
    def url(self) -> str:
        """Its address in the explorer."""
        return f"{self._http.url}/#{urlencode({'graph': self.name, 'view': 'data'})}"

    def run(self, type: str, *, progress: bool = True, keep: int | None = None, **params: Any) -> Job:
        """Submits a job and waits for it to succeed. Ctrl-C cancels it."""
        key, job = uuid.uuid4().hex, None
        try:
            job = self._submit(type, params, keep, key)
            return job.wait(progress=progress)
        except KeyboardInterrupt:
            with contextlib.suppress(OrreryError):
                # The key finds a job that was accepted just before its reply could be read.
                job = job or self._submit(type, params, keep, key, patience=0)
                self._http.json("POST", f"jobs/{job.id}/cancel", patience=0)
            raise

    def submit(self, type: str, *, keep: int | None = None, **params: Any) -> Job:
        """Does not wait. Once the job succeeds, only the newest `keep` of its type stay, if that is given."""
        return self._submit(type, params, keep, uuid.uuid4().hex)

    def _submit(
        self, type: str, params: dict[str, Any], keep: int | None, key: str, patience: float | None = None
    ) -> Job:
        body = json_body({"graph": self.name, "type": type, "params": with_job_ids(params)})
        info = self._http.json("POST", "jobs", {"keep": keep}, body, idempotency_key=key, patience=patience)
        return Job(self._stored, info)

    def latest(self, type: str) -> Job:
        """The newest successful job of that type."""
        jobs = self._http.json("GET", "jobs", {"graph": self.name, "type": type, "status": "succeeded"})["items"]
        if not jobs:
            raise OrreryError({"code": "not_found", "detail": f"{self.name!r} has no successful {type} job; run one"})
        return Job(self._stored, jobs[-1])

    def table(self, name: str, /, **query: Any) -> pd.DataFrame:
        """One of the graph's own tables, such as "vertices", "edges" or "neighbors"."""
        return Result(self._stored, "/v1/graphs/{name}", self._stored.path, name, query.get("version")).table(query)

    def append(self, data: Any, /, **options: Any) -> dict[str, Any]:
        """Adds the edges of anything that `upload` takes. Tells how many more `vertices` and `edges` there are."""
        return self._stored.amend(data, options)

    def remove(self, data: Any, /, **options: Any) -> dict[str, Any]:
        """Deletes these pairs, whatever their weight. Their vertices stay."""
        return self._stored.amend(data, {**options, "remove": True})

    def set_attributes(self, data: Any, /, *, patch: bool = False, **options: Any) -> dict[str, Any]:
        """Adds or replaces columns, from a path, a named Series, a DataFrame or `{name: {vertex: value}}`.

        The vertices are in a column `id`, or else in the index. With `patch`, the others keep their values.
        Tells how many rows were `matched`, and how many had `unknown_ids`.
        """
        if isinstance(data, pd.Series) and data.name is None:
            raise ValueError("give the Series a name, which the attribute will have")
        body = opened(data)
        if not isinstance(body, Path):
            body, options = self._attribute_table(body), options | ATTRIBUTE_FORM
        return dict(self._http.json("PATCH" if patch else "PUT", f"{self._stored.path}/attributes", options, body))

    def _attribute_table(self, source: pd.DataFrame | Mapping[Any, Mapping[Any, Any]]) -> bytes:
        columns: Mapping[Any, Any]
        if isinstance(source, pd.DataFrame):
            if not source.columns.is_unique:
                raise ValueError("two columns have one name; rename one of them")
            by_column = "id" in source and source.index.name != "id"
            vertices = (source["id"] if by_column else source.index).tolist()
            columns = {name: column for name, column in source.items() if not (by_column and name == "id")}
        else:
            vertices = list(dict.fromkeys(vertex for values in source.values() for vertex in values.keys()))  # noqa: SIM118 (a Series)
            columns = {name: [values.get(vertex) for vertex in vertices] for name, values in source.items()}
        texts = list(map(self._stored.ids(self._stored.describe()).text, vertices))
        check_distinct(zip(texts, vertices, strict=True))
        return attribute_table(texts, columns)

    def delete_attribute(self, name: str) -> None:
        self._http.delete(path_of("graphs", self.name, "attributes", name))

    def delete(self, *, cascade: bool = False) -> None:
        """A graph that has jobs needs `cascade`, which deletes those too."""
        self._http.delete(self._stored.path, {"cascade": cascade})

    def __repr__(self) -> str:
        return f"<orrery.Graph {self.name!r}: {self.url}>"
