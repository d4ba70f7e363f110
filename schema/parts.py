"""Shorthands for writing JSON Schema and OpenAPI objects."""

from typing import Any

Json = dict[str, Any]


def typed(kind: str, description: str = "", **more: Any) -> Json:
    return {"type": kind, **({"description": description} if description else {}), **more}


def text(description: str = "", **more: Any) -> Json:
    return typed("string", description, **more)


def integer(description: str = "", **more: Any) -> Json:
    return typed("integer", description, **more)


def number(description: str = "", **more: Any) -> Json:
    return typed("number", description, **more)


def boolean(description: str = "", **more: Any) -> Json:
    return typed("boolean", description, **more)


def array(items: Json, description: str = "", **more: Any) -> Json:
    return typed("array", description, items=items, **more)


def mapping(values: Json, description: str = "") -> Json:
    return typed("object", description, additionalProperties=values)


def nullable(schema: Json) -> Json:
    if "$ref" in schema or "anyOf" in schema:
        return {"anyOf": [*schema.get("anyOf", [schema]), {"type": "null"}]}
    return {**schema, "type": [schema["type"], "null"]}


def record(required: Json, optional: Json | None = None) -> Json:
    """An object with exactly these members."""
    properties = {**required, **(optional or {})}
    return {"type": "object", "properties": properties, "required": list(required), "additionalProperties": False}


def ref(name: str) -> Json:
    return {"$ref": f"#/components/schemas/{name}"}


def table(columns: Json, of_vertices: bool = False) -> Json:
    """No column is required, since `fields` can leave any out."""
    if of_vertices:
        columns = {"id": text(), **columns, "attributes": ref("Attributes")}
    return record({"total": integer("Rows before `limit` and `offset`."), "items": array(record({}, columns))})


def query(name: str, schema: Json, required: bool = False) -> Json:
    described = {"description": schema["description"]} if "description" in schema else {}
    bare = {key: value for key, value in schema.items() if key != "description"}
    return {"name": name, "in": "query", **described, "required": required, "schema": bare}


def shared(*names: str) -> list[Json]:
    return [{"$ref": f"#/components/parameters/{name}"} for name in names]


def reply(description: str, schema: Json | None = None, media_type: str = "application/json") -> Json:
    return {"description": description, **({"content": {media_type: {"schema": schema}}} if schema else {})}


def json_body(schema: Json) -> Json:
    return {"required": True, "content": {"application/json": {"schema": schema}}}
