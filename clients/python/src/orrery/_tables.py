"""From the daemon's CSV and NPY to pandas. The description gives the types, so no text becomes a number or a gap."""

import csv
import io
import json
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import requests
import urllib3

from ._description import Schema, map_vertices, members, names_vertex
from ._edges import Array
from ._ids import TYPE_ATTRIBUTE, Ids

PIECE_BYTES = 1 << 18  # urllib3 copies what it reads, which costs little while a piece fits the processor's cache
DTYPES = {"integer": "int64", "number": "float64", "boolean": "bool"}
DTYPES_WITH_GAPS = {"integer": "Int64", "number": "float64", "boolean": "boolean"}


def read_npy(response: requests.Response) -> Array:
    body = response.raw
    np.lib.format.read_magic(body)
    shape, _, dtype = np.lib.format.read_array_header_1_0(body)
    matrix = np.empty(shape, dtype)
    left = matrix.reshape(-1).view(np.uint8).data
    while left:
        piece = body.read(min(len(left), PIECE_BYTES))
        if not piece:
            raise urllib3.exceptions.ProtocolError("the matrix is cut short")
        left[: len(piece)] = piece
        left = left[len(piece) :]
    return matrix


def column_names(table: bytes) -> list[str]:
    return next(csv.reader(io.TextIOWrapper(io.BytesIO(table), "utf-8", newline="")))


def _types(schema: Schema) -> list[str]:
    named = schema.get("type", [])
    return [named] if isinstance(named, str) else list(named)


def _spread_type(schema: Schema) -> str | None:
    """Of the numbers in a list or an object, which CSV spreads over several columns."""
    parts = [schema.get("items"), schema.get("additionalProperties"), *members(schema).values()]
    types = {name for part in parts if isinstance(part, dict) for name in _types(part)} - {"null"}
    if not types or not types <= {"integer", "number"}:
        return None
    return "number" if "number" in types else "integer"


def column_schemas(names: list[str], own: list[str], described: dict[str, Schema]) -> dict[str, Schema]:
    """A column is one that is described, or one of the numbers that such a one is spread over, or an attribute."""
    spread = {_spread_type(schema) for name, schema in described.items() if name not in own} - {None}
    number = {"type": ["integer" if spread == {"integer"} else "number", "null"]}
    attribute = described.get("attributes", {}).get("additionalProperties", {"type": "string"})

    def schema_of(name: str) -> Schema:
        if name in own and name in described and name != "attributes":
            return described[name]
        return number if name in own and spread else attribute

    return {name: schema_of(name) for name in names}


def _dtype(schema: Schema) -> Any:
    types = _types(schema)
    return (DTYPES_WITH_GAPS if "null" in types else DTYPES).get(types[0] if types else "", str)


def read_csv(table: bytes, schemas: dict[str, Schema], ids: Callable[[], Ids]) -> pd.DataFrame:
    """`ids` is called only if the table has vertices. A column `id` becomes the index."""
    frame = pd.read_csv(
        io.BytesIO(table),
        header=0,
        names=list(schemas),
        dtype={name: _dtype(schema) for name, schema in schemas.items()},
        keep_default_na=False,
        na_values=[""],
        float_precision="round_trip",
    )
    index = pd.Index(frame["id"]) if "id" in frame else frame.index
    for name, schema in schemas.items():
        if names_vertex(schema):
            vertices = ids().restore(frame[name].tolist())
            if name == "id":
                index = vertices
            else:
                frame[name] = pd.Series(vertices.to_numpy(), dtype=vertices.dtype)
        elif {"array", "object"} & set(_types(schema)):
            cells = (json.loads(cell) if isinstance(cell, str) else None for cell in frame[name])
            frame[name] = pd.Series([map_vertices(cell, schema, ids().vertex) for cell in cells], dtype=object)
    frame.index = index
    return frame.drop(columns=["id", TYPE_ATTRIBUTE], errors="ignore")
