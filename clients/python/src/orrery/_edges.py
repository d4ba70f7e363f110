"""A graph in memory, and the .npz with a list of nodes that carries it to the daemon."""

import io
import json
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._ids import SIDES
from ._text import check_distinct, id_text, value_text

Array = NDArray[Any]


@dataclass
class Edges:
    vertices: list[Any]
    sources: Array  # positions in `vertices`
    targets: Array  # the same, but counted from `first_side` if there is one
    weights: Array | None = None
    directed: bool | None = None
    attributes: Sequence[Mapping[Any, Any]] = ()  # of each vertex
    first_side: int | None = None  # this many vertices are sources, and the rest targets with ids of their own
    names: dict[str, str] = field(default_factory=dict)  # of the source, target and weight, which appends will follow

    @cached_property
    def types(self) -> set[type]:
        return set(map(type, self.vertices))

    @cached_property
    def texts(self) -> list[str]:
        return list(map(str if self.types <= {int, str} else id_text, self.vertices))

    def spelt(self, prefixed: bool) -> Iterator[tuple[str, Any]]:
        """Each vertex, after the text that the daemon knows it by."""
        if not prefixed or self.first_side is None:
            return zip(self.texts, self.vertices, strict=True)
        texts = [f"{SIDES[place >= self.first_side]}:{text}" for place, text in enumerate(self.texts)]
        return zip(texts, self.vertices, strict=True)

    def archive(self) -> bytes:
        if self.types != {int} and not (self.types == {str} and all(map(str.isascii, self.vertices))):
            check_distinct(self.spelt(prefixed=True))
        nodes: list[Any] = self.vertices if self.types <= {int, str} else self.texts
        if any(self.attributes):
            nodes = [{"id": node, "data": _texts_of(own)} for node, own in zip(nodes, self.attributes, strict=True)]
        count, rows = len(nodes), self.first_side
        shape = (count, count) if rows is None else (rows, count - rows)
        document = json.dumps({**self.names, "nodes": nodes}, ensure_ascii=False, separators=(",", ":"))
        return npz(shape, self.sources, self.targets, self.weights, document)


def _texts_of(attributes: Mapping[Any, Any]) -> dict[str, str]:
    texts = {str(name): value_text(value) for name, value in attributes.items()}
    if len(texts) < len(attributes):
        raise ValueError(f"two of the attributes {list(attributes)} would have one name; rename one of them")
    return texts


def npz(shape: tuple[int, int], rows: Array, columns: Array, weights: Array | None, nodes: str | None = None) -> bytes:
    arrays = {
        "format": np.array(b"coo"),
        "shape": np.array(shape),
        "row": rows.astype(np.min_scalar_type(shape[0]), copy=False),
        "col": columns.astype(np.min_scalar_type(shape[1]), copy=False),
        "data": np.ones(len(rows), bool) if weights is None else weights,
    }
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as part:
                np.save(part, array)
        if nodes:
            archive.writestr("nodes.json", nodes.encode())
    return file.getvalue()


def _weigh(edges: Edges, values: Iterable[Any], name: str | None, must_exist: bool) -> Edges:
    """An edge without the attribute counts 1, as it does in a file."""
    weights = list(values) if name else []
    if any(weight is not None for weight in weights):
        edges.weights = np.array([1 if weight is None else weight for weight in weights], np.float64)
        edges.names["weight"] = str(name)
    elif must_exist and weights:
        raise ValueError(f"no edge has the attribute {name!r}")
    return edges


def from_networkx(graph: Any, weight: str | None, must_exist: bool) -> Edges:
    place = {vertex: position for position, vertex in enumerate(graph)}
    listed = list(graph.edges(data=weight or "weight"))
    sources, targets = (np.fromiter((place[edge[end]] for edge in listed), np.int64, len(listed)) for end in (0, 1))
    attributes = [own for _, own in graph.nodes(data=True)]
    edges = Edges(list(place), sources, targets, directed=graph.is_directed(), attributes=attributes)
    return _weigh(edges, (edge[2] for edge in listed), weight, must_exist)


def from_igraph(graph: Any, weight: str | None, must_exist: bool) -> Edges:
    columns = {name: graph.vs[name] for name in graph.vs.attributes()}
    vertices = columns.pop("name", list(range(graph.vcount())))
    sources, targets = np.array(graph.get_edgelist(), np.int64).reshape(-1, 2).T
    attributes = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    edges = Edges(vertices, sources, targets, directed=graph.is_directed(), attributes=attributes)
    values = graph.es[weight] if weight in graph.es.attributes() else [None] * graph.ecount()
    return _weigh(edges, values, weight, must_exist)
