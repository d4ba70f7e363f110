"""The daemon's OpenAPI description, which tells each result's columns, and which of its values are vertices."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Schema = dict[str, Any]


@dataclass(frozen=True)
class Operation:
    """One result's route. Its schemas have no references left."""

    method: str
    query: dict[str, Schema]
    body: Schema
    reply: Schema  # empty unless it is JSON
    forms: set[str]  # such as "csv" and "npy"

    @property
    def columns(self) -> dict[str, Schema]:
        return members(members(self.reply)["items"]["items"])


def names_vertex(schema: Schema) -> bool:
    return any(option.get("x-names") == "vertex" for option in options_of(schema))


def options_of(schema: Schema) -> list[Schema]:
    return [schema, *schema.get("anyOf", [])]


def members(schema: Schema) -> dict[str, Schema]:
    """Those of a record. One that several alternatives have is any of theirs."""
    found: dict[str, Schema] = {}
    for option in options_of(schema):
        for name, member in option.get("properties", {}).items():
            found[name] = {"anyOf": options_of(found[name]) + options_of(member)} if name in found else member
    return found


def map_vertices(value: Any, schema: Schema, change: Callable[[Any], Any]) -> Any:
    """A copy of the value in which `change` has been applied to every vertex."""
    if value is None or not schema:
        return value
    if names_vertex(schema):
        return change(value)
    if isinstance(value, dict):
        known = members(schema)
        return {name: map_vertices(member, known.get(name, {}), change) for name, member in value.items()}
    items = [option["items"] for option in options_of(schema) if "items" in option]
    if not items or isinstance(value, str | int | float):
        return value
    return [map_vertices(item, {"anyOf": items}, change) for item in value]


class Description:
    def __init__(self, document: dict[str, Any]) -> None:
        self._document = document

    def operation(self, under: str, name: str) -> Operation:
        """`under` is a path's template, such as /v1/jobs/{id}."""
        paths, path = self._document["paths"], f"{under}/{name}"
        routes = paths.get(path, {})
        method = "get" if "get" in routes else "post"
        if method not in routes:
            raise ValueError(
                f"the daemon has no result named {name!r}; it has {', '.join(self.tables(under))} and more"
            )
        route = self._resolved(routes[method])
        return Operation(
            method.upper(),
            {parameter["name"]: parameter["schema"] for parameter in route["parameters"]},
            _json_schema(route.get("requestBody", {})),
            _json_schema(route["responses"]["200"]),
            {form for form in ("csv", "npy") if f"{path}.{form}" in paths},
        )

    def tables(self, under: str) -> list[str]:
        paths = [path.rpartition("/") for path in self._document["paths"] if path.endswith(".csv")]
        return [name.removesuffix(".csv") for start, _, name in paths if start == under]

    def _resolved(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self._resolved(item) for item in node]
        if not isinstance(node, dict):
            return node
        if "$ref" not in node:
            return {key: self._resolved(value) for key, value in node.items()}
        *_, kind, name = node["$ref"].split("/")
        return self._resolved(self._document["components"][kind][name])


def _json_schema(message: dict[str, Any]) -> Schema:
    return dict(message.get("content", {}).get("application/json", {}).get("schema", {}))
