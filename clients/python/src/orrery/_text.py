"""The daemon's ids and attribute values are text. This is how Python's objects are spelt, and read back."""

import ast
import contextlib
import datetime
import json
import unicodedata
import uuid
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

# By the name of a type. An id of any other type can come back only as its text.
READERS: dict[str, Callable[[str], Any]] = {
    "int": int,
    "float": float,
    "bool": ast.literal_eval,
    "bytes": ast.literal_eval,
    "tuple": ast.literal_eval,
    "date": datetime.date.fromisoformat,
    "datetime": datetime.datetime.fromisoformat,
    "Timestamp": pd.Timestamp,
    "UUID": uuid.UUID,
}


def plain(value: Any) -> Any:
    """An equal object of Python's own types, in place of a NumPy scalar or a named tuple."""
    if isinstance(value, tuple):
        return tuple(map(plain, value))
    if isinstance(value, np.datetime64):
        return pd.Timestamp(value)
    return value.item() if isinstance(value, np.generic) else value


def is_missing(value: Any) -> bool:
    return pd.isna(value) is True


def text_of(value: Any) -> str:
    """3.0 is spelt as 3, which it equals: one gap makes pandas turn a column of integers into floats."""
    value = plain(value)
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def id_text(vertex: Any) -> str:
    if is_missing(plain(vertex)):
        raise ValueError(f"{vertex!r} cannot be an id; drop the rows that lack one")
    return text_of(vertex)


def type_name(vertex: Any) -> str:
    return type(plain(vertex)).__name__


def read_id(text: str, type_name: str) -> Any:
    """The object of that type that is spelt so, or else the text."""
    if type_name in READERS:
        with contextlib.suppress(ValueError, SyntaxError, TypeError):
            vertex = READERS[type_name](text)
            if text_of(vertex) == text:
                return vertex
    return text


def value_text(value: Any) -> str:
    """An attribute's value; empty if there is none."""
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    if isinstance(value, list | dict | np.ndarray):
        return json.dumps(value, ensure_ascii=False, default=lambda item: getattr(item, "tolist", item.__str__)())
    return "" if is_missing(plain(value)) else text_of(value)


def check_distinct(vertices: Iterable[tuple[str, Any]]) -> None:
    """Takes texts and their objects. The daemon joins spellings that Unicode defines as equal."""
    seen: dict[str, Any] = {}
    for text, vertex in vertices:
        other = seen.setdefault(unicodedata.normalize("NFC", text), vertex)
        if other is not vertex and other != vertex:
            raise ValueError(f"the ids {other!a} and {vertex!a} would become one vertex, {text!r}; rename one of them")
