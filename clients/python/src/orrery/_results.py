"""Any result of a graph or a job, read by what the daemon's description says of it."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pandas as pd

from ._description import map_vertices
from ._http import json_body, path_of
from ._ids import TYPE_ATTRIBUTE, Ids
from ._stored import StoredGraph
from ._tables import column_names, column_schemas, read_csv, read_npy


class Result:
    """`under` is the template of the path that the result's name is added to, and `path` that path itself."""

    def __init__(self, stored: StoredGraph, under: str, path: str, name: str, version: int | None) -> None:
        self.stored = stored
        self.http = stored.http
        self.name = name
        self.operation = stored.description.operation(under, name)
        self.path = f"{path}/{path_of(name)}"
        self.graph = stored.describe(version)

    @property
    def ids(self) -> Ids:
        return self.stored.ids(self.graph)

    def document(self, query: dict[str, Any]) -> Any:
        operation = self.operation
        if not operation.reply:
            return self.http.get(self.path, self._spelt(query))
        if operation.body:
            body = json_body(map_vertices(query, operation.body, self.ids.text))
            reply = self.http.json(operation.method, self.path, body=body)
        else:
            reply = self.http.json(operation.method, self.path, self._spelt(query))
        for record in reply.get("items", [reply]):
            record.get("attributes", {}).pop(TYPE_ATTRIBUTE, None)
        return map_vertices(reply, operation.reply, self.ids.vertex)

    def table(self, query: dict[str, Any]) -> pd.DataFrame:
        if "csv" not in self.operation.forms:
            raise ValueError(f"{self.name!r} is no table; get({self.name!r}) fetches it")
        spelt = {**self._spelt(query), "raw": True}
        if "npy" in self.operation.forms and "fields" not in query:
            return self._with_vectors(spelt, whole=not query)
        return self._from_csv(spelt)

    def _spelt(self, query: dict[str, Any]) -> dict[str, Any]:
        """Vertices become text, and lists JSON, since an item may have a comma. The version is that of the ids."""
        described = self.operation.query
        spelt = {"version": self.graph["version"]} if "version" in described else {}
        for name, given in query.items():
            schema = described.get(name, {})
            value = map_vertices(given, schema, lambda vertex: self.ids.text(vertex))
            spelt[name] = json_body(value).decode() if isinstance(value, list) and "items" in schema else value
        return spelt

    def _own_columns(self, query: dict[str, Any]) -> list[str]:
        return column_names(self.http.get(f"{self.path}.csv", {**query, "attributes": None, "limit": 0}))

    def _from_csv(self, query: dict[str, Any]) -> pd.DataFrame:
        table = self.http.get(f"{self.path}.csv", query)
        names = column_names(table)
        own = self._own_columns(query) if query.get("attributes") else names
        return read_csv(table, column_schemas(names, own, self.operation.columns), lambda: self.ids)

    def _with_vectors(self, query: dict[str, Any], whole: bool) -> pd.DataFrame:
        """A whole table has a row for each vertex, so its index is the graph's ids, which can come meanwhile."""
        with ThreadPoolExecutor(1) as pool:
            every_vertex = pool.submit(lambda: self.ids.index if whole else None)
            names = self._own_columns(query)
            matrix = self.http.send("GET", f"{self.path}.npy", {**query, "attributes": None}, read=read_npy)
        others = [name for name in names if name in self.operation.columns]
        index = every_vertex.result()
        if index is not None and others == ["id"]:
            rest = pd.DataFrame(index=index.copy())
        else:
            rest = self._from_csv({**query, "fields": others})
        frame = pd.DataFrame(matrix, rest.index, [name for name in names if name not in others], copy=False)
        for name, column in rest.items():
            frame[f"attributes_{name}" if name in frame else name] = column.array
        return frame
