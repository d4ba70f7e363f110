"""What to send for each kind of thing that holds a graph, or attributes."""

import csv
import io
import os
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ._columns import as_csv, numbered
from ._edges import Edges, from_igraph, from_networkx, npz
from ._frames import SAMPLE_FORM, Ask, from_adjacency, is_adjacency, pick_columns
from ._ids import INTEGER
from ._text import value_text

ATTRIBUTE_FORM = {"header": True, "delimiter": "comma", "merge_ids": False}


@dataclass
class Upload:
    body: bytes | Path
    query: dict[str, Any]
    edges: Edges | None = None  # if the ids are the user's objects, and not a file's text or a matrix's positions
    digits_are_text: bool = False  # the ids are strings that may all look like integers


def opened(source: Any) -> Any:
    """A path as the file that the daemon will read, or as a DataFrame if it is Parquet. Anything else as it is."""
    if not isinstance(source, str | os.PathLike):
        return source.to_frame() if isinstance(source, pd.Series) else source
    path = Path(source).expanduser()
    return pd.read_parquet(path) if path.suffix.lower() in (".parquet", ".pq") else path


def _is_a(value: Any, module: str, name: str) -> bool:
    """Imports nothing: there can be no such object unless its module is loaded."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def graph_upload(source: Any, options: dict[str, Any], ask: Ask, onto: dict[str, Any] | None = None) -> Upload:
    """`onto` describes the graph that the edges are added to, or removed from."""
    source, query = opened(source), dict(options)
    if "weight" in query and query["weight"] is None:
        query["weight"] = "none"
    if isinstance(source, Path):
        return Upload(source, query)
    if isinstance(source, pd.DataFrame):
        return _of_frame(source, query, ask, may_be_csv=onto is None)
    if _is_a(source, "scipy.sparse", "spmatrix") or _is_a(source, "scipy.sparse", "sparray"):
        entries = source.tocoo()
        weights = entries.data.astype(np.float64, casting="same_kind")
        return Upload(npz(entries.shape, entries.row, entries.col, weights), query)
    if _is_a(source, "networkx", "Graph") or _is_a(source, "igraph", "Graph"):
        convert = from_igraph if _is_a(source, "igraph", "Graph") else from_networkx
        usual = onto["reading"].get("weight", "weight") if onto else "weight"
        weight = None if query.get("weight") == "none" else query.pop("weight", usual)
        return _of_edges(convert(source, weight, must_exist="weight" in options), query)
    raise TypeError(
        "a graph is a path, a DataFrame, a networkx or igraph graph, or a scipy sparse matrix, "
        f"not {type(source).__name__}"
    )


def _directed(query: dict[str, Any], directed: bool | None) -> dict[str, Any]:
    return query if query.get("directed") is not None else {**query, "directed": directed}


def _of_edges(edges: Edges, query: dict[str, Any]) -> Upload:
    return Upload(edges.archive(), {**_directed(query, edges.directed), "merge_ids": False}, edges)


def _of_frame(frame: pd.DataFrame, query: dict[str, Any], ask: Ask, may_be_csv: bool) -> Upload:
    """An append is never CSV, since its vertices must be compared with the graph's."""
    if len(frame) == 0:
        return _of_edges(Edges([], np.empty(0), np.empty(0)), query)
    if is_adjacency(frame):
        return _of_edges(from_adjacency(frame), query)
    columns = pick_columns(frame, query, ask)
    table = as_csv(columns) if may_be_csv and not columns.rearranged else None
    if table is None:
        return _of_edges(numbered(columns), query)
    form = {**SAMPLE_FORM, **columns.names, "header": True, "two_mode": columns.two_mode}
    digits = any(INTEGER.fullmatch(end.iloc[0]) for end in (columns.source, columns.target))
    return Upload(table, _directed(query, columns.directed) | form, digits_are_text=digits)


def attribute_table(texts: Iterable[str], columns: Mapping[Any, Iterable[Any]] | pd.DataFrame) -> bytes:
    """CSV, to be sent with ATTRIBUTE_FORM."""
    file = io.StringIO()
    writer = csv.writer(file, quoting=csv.QUOTE_ALL)
    writer.writerow(["id", *columns])
    writer.writerows(zip(texts, *(map(value_text, values) for _, values in columns.items()), strict=True))
    return file.getvalue().encode()
