"""One graph as the daemon stores it: its versions' ids, and the uploads that must keep their types."""

import uuid
from itertools import chain
from typing import Any

from ._description import Description
from ._edges import Edges
from ._http import Http, path_of
from ._ids import TYPE_ATTRIBUTE, Ids, has_prefixes
from ._text import check_distinct, type_name
from ._uploads import ATTRIBUTE_FORM, attribute_table, graph_upload


def _check_beside(known: Ids, sent: dict[str, Any]) -> None:
    """Refuses an id that would become a vertex that the graph has for another object."""
    others = (text for text in known.texts if text not in sent or known.type_of(text) != type_name(sent[text]))
    check_distinct(chain(((text, known.own_object(text)) for text in others), sent.items()))


class StoredGraph:
    def __init__(self, http: Http, description: Description, name: str) -> None:
        self.http = http
        self.description = description
        self.name = name
        self.path = path_of("graphs", name)
        self._objects: dict[str, Any] = {}  # by text: the ids sent from here, but for integers and strings
        self._last: tuple[object, Ids] | None = None

    def describe(self, version: int | None = None) -> dict[str, Any]:
        return dict(self.http.json("GET", self.path, {"version": version}))

    def ids(self, graph: dict[str, Any]) -> Ids:
        """Those of the version that `graph` describes."""
        types = TYPE_ATTRIBUTE if TYPE_ATTRIBUTE in graph["attributes"] else None
        identity = (graph["updated_at"], graph["version"], types)
        if not self._last or self._last[0] != identity:
            query = {"version": graph["version"], "fields": "id", "attributes": types, "raw": True}
            table = self.http.get(f"{self.path}/vertices.csv", query)
            self._last = identity, Ids(table, has_prefixes(graph), self._objects)
        return self._last[1]

    def upload(self, source: Any, options: dict[str, Any]) -> None:
        def ask(sample: bytes, query: dict[str, Any]) -> dict[str, Any]:
            # Under another name, since the daemon would compare the sample with the graph that has this one.
            return dict(self.http.json("PUT", f"graphs/{uuid.uuid4()}", {**query, "dry_run": True}, sample)["reading"])

        upload = graph_upload(source, options, ask)
        if upload.edges and not upload.edges.vertices:
            raise ValueError("the graph has no vertices")
        graph = self.http.json("PUT", self.path, upload.query, upload.body)
        if TYPE_ATTRIBUTE in graph["attributes"]:  # it followed the ids from the version before
            self.http.delete(f"{self.path}/attributes/{TYPE_ATTRIBUTE}")
            graph["attributes"].remove(TYPE_ATTRIBUTE)
        if upload.edges and upload.edges.types != {int}:
            self._keep_types(graph, self._take(upload.edges, has_prefixes(graph)))
        elif upload.digits_are_text:
            self._keep_types(graph, dict.fromkeys(self.ids(graph).texts, "str"))

    def amend(self, source: Any, options: dict[str, Any]) -> dict[str, Any]:
        def ask(sample: bytes, query: dict[str, Any]) -> dict[str, Any]:
            reply = self.http.json("POST", f"{self.path}/edges", {**query, "dry_run": True}, sample)
            return dict(reply["change"]["reading"])

        before = self.describe()
        upload = graph_upload(source, options, ask, before)
        edges, known = upload.edges, self.ids(before)
        if edges and not edges.vertices:
            return {"vertices": 0, "edges": 0}
        only_numbers = known.numbers is not None and edges is not None and edges.types == {int}
        if edges and not only_numbers and not options.get("remove"):
            _check_beside(known, dict(edges.spelt(known.prefixed)))
        graph = self.http.json(
            "POST", f"{self.path}/edges", upload.query, upload.body, idempotency_key=uuid.uuid4().hex
        )
        if not (only_numbers or options.get("remove") or options.get("dry_run")):
            added = self._take(edges, known.prefixed) if edges else {}
            self._keep_types(graph, added | {text: known.type_of(text) for text in known.texts})
        return dict(graph["change"])

    def _take(self, edges: Edges, prefixed: bool) -> dict[str, str]:
        """Remembers the user's objects, and gives the name of each one's type by its text."""
        if edges.types == {str}:
            return {text: "str" for text, _ in edges.spelt(prefixed)}
        spelt = dict(edges.spelt(prefixed))
        self._objects.update((text, vertex) for text, vertex in spelt.items() if type(vertex) not in (int, str))
        return {text: type_name(vertex) for text, vertex in spelt.items()}

    def _keep_types(self, graph: dict[str, Any], types: dict[str, str]) -> None:
        """Records the types, if any id would otherwise come back as another."""
        ids = self.ids(graph)
        if any(ids.type_of(text) != name for text, name in types.items()):
            table = attribute_table(types, {TYPE_ATTRIBUTE: types.values()})
            self.http.json("PATCH", f"{self.path}/attributes", ATTRIBUTE_FORM, table)
            self._last = None
