"""From the daemon's ids back to the user's objects.

Ids are integers if all of them are spelt as plain integers, and text otherwise. Where that would be wrong, an attribute
of the graph holds each id's type, so that any process can read it.
"""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ._text import id_text, read_id

Index: TypeAlias = "pd.Index[Any]"

TYPE_ATTRIBUTE = "_python_type"
SIDES = ("a", "b")
PREFIX_LENGTH = len("a:")
INTEGER = re.compile(r"0|-?[1-9][0-9]*")


def has_prefixes(graph: dict[str, Any]) -> bool:
    """Whether an id was on both sides of a two-mode graph, so that all got a: or b:."""
    return str(graph["reading"].get("ids", "")).startswith("prefixed")


def natural_numbers(lines: bytes, ascending: bool = False) -> Index | None:
    """The usual ids, without an object for each. None unless every line has plain digits that fit 64 bits."""
    if not lines or lines.translate(None, b"0123456789\n") or re.search(rb"\n0[0-9]", b"\n" + lines):
        return None
    if ascending:  # and distinct, so the ends tell whether they are a plain range
        first, last = int(lines[: lines.index(b"\n")]), int(lines[lines.rfind(b"\n", 0, -1) + 1 :])
        if last - first + 1 == lines.count(b"\n") and last < np.iinfo(np.int64).max:
            return pd.Index(np.arange(first, last + 1), name="id")
    numbers = np.fromstring(lines, np.int64, sep="\n")
    return pd.Index(numbers, name="id") if numbers.max() < np.iinfo(np.int64).max else None


def index_of(vertices: Sequence[Any], prefixed: bool) -> Index:
    """Tuples make levels, as they do elsewhere in pandas, unless that would pad them or convert their parts."""
    types = set(map(type, vertices))
    if types == {tuple} and len(set(map(len, vertices))) == 1 and len(vertices[0]) > 1:
        levels = [index_of(parts, False) for parts in zip(*vertices, strict=True)]
        if all(set(map(type, level)) <= {int, str} for level in levels):
            return pd.MultiIndex.from_arrays(levels, names=["side", "id"] if prefixed else [None] * len(levels))
    uniform = len(types) == 1 and types != {tuple}
    dtype: Any = None if uniform else object
    index: Index = pd.Index(list(vertices), dtype=dtype, name="id", tupleize_cols=False)
    return index


class Ids:
    """Those of one version of a graph. With prefixes, a vertex is the pair of its side and the user's id."""

    def __init__(self, table: bytes, prefixed: bool, objects: dict[str, Any]) -> None:
        """`table` is CSV of the ids and any types; `objects` are the ones that this process sent, by their text."""
        self.prefixed = prefixed
        header, _, self._lines = table.partition(b"\n")
        self._has_types = header == f"id,{TYPE_ATTRIBUTE}".encode()
        self._objects = objects
        self.numbers = natural_numbers(self._lines, ascending=True)

    @cached_property
    def _recorded(self) -> dict[str, str]:
        rows = csv.reader(io.StringIO(self._lines.decode(), newline=""))
        return {row[0]: row[1] if self._has_types else "" for row in rows}

    @cached_property
    def _usual_types(self) -> dict[str, str]:
        """For each prefix, the type of an id that has none recorded: one from a file, or one that is gone."""
        if self.numbers is not None:
            return {"": "int"}
        usual = {}
        for prefix in [f"{side}:" for side in SIDES] if self.prefixed else [""]:
            own = {text: name for text, name in self._recorded.items() if text.startswith(prefix)}
            integers = all(INTEGER.fullmatch(text, len(prefix)) for text in own)
            commonest = Counter(filter(None, own.values())).most_common(1)
            usual[prefix] = commonest[0][0] if commonest else "int" if integers else "str"
        return usual

    @property
    def texts(self) -> list[str]:
        return list(self._recorded)

    @cached_property
    def index(self) -> Index:
        """Every vertex, in the daemon's order."""
        return self.restore(self.texts) if self.numbers is None else self.numbers

    def type_of(self, text: str) -> str:
        recorded = self._recorded.get(text) if self.numbers is None else None
        return recorded or self._usual_types[text[:PREFIX_LENGTH] if self.prefixed else ""]

    def own_object(self, text: str) -> Any:
        if text in self._objects:
            return self._objects[text]
        return read_id(text[PREFIX_LENGTH:] if self.prefixed else text, self.type_of(text))

    def vertex(self, text: str) -> Any:
        return (text[0], self.own_object(text)) if self.prefixed else self.own_object(text)

    def restore(self, texts: list[str]) -> Index:
        numbers = None if self.numbers is None else natural_numbers("\n".join(texts).encode())
        if numbers is not None and len(numbers) == len(texts):
            return numbers
        if not self._has_types and self._usual_types == {"": "str"}:
            return pd.Index(texts, name="id")
        return index_of(list(map(cache(self.vertex), texts)), self.prefixed)

    def text(self, vertex: Any) -> str:
        if self.prefixed and isinstance(vertex, tuple) and len(vertex) == 2 and vertex[0] in SIDES:
            return f"{vertex[0]}:{id_text(vertex[1])}"
        return id_text(vertex)
