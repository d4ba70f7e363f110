"""No id is merged, trimmed or changed without a word."""

import dataclasses
import datetime
import uuid
from pathlib import Path
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import orrery
from conftest import Upload, edges_of, reopened, typed

COMPOSED, DECOMPOSED = "caf\u00e9", "cafe\u0301"
AWKWARD_TEXT = [
    *("007", "7", "7.0", "1e+05", "NA", "nan", "null", "None", "True", "(1, 2)", "id", "source", "target", "a:1"),
    *(
        " a",
        "a ",
        "a",
        "A",
        " ",
        "\t",
        "a b",
        '"',
        '"a"',
        "'a",
        "a,b",
        "a;b",
        "a\nb",
        "a\r\nb",
        "\r",
        "\n",
        "\\",
        "\x1a",
    ),
    *(
        "=1+1",
        "'=1+1",
        "+x",
        "-x",
        "@a b",
        "#tag",
        "%20",
        "a&b=c",
        "<b>",
        "\ufeffa",
        "\u2028",
        "😀",
        DECOMPOSED,
        "x" * 4096,
    ),
]
IDS: dict[str, list[Any]] = {
    "integers": [10, 2, 0, 33],
    "a range": [6, 4, 5],
    "a range beyond 64 bits": [2**64, 2**64 + 1],
    "negative": [-5, 0, 7],
    "huge": [2**63 - 1, 2**63, 2**53 + 1],
    "huge and negative": [-1, 2**63 + 1, 5],
    "beyond 64 bits": [10**30, 10**30 + 1, 1],
    "floats": [0.1, 2.0, -1e-9, 1e22, float("inf")],
    "whole floats": [1.0, 2.0, 3.0],
    "booleans": [True, False],
    "digits as text": ["1", "2", "30"],
    "awkward text": AWKWARD_TEXT,
    "awkward text that can go as CSV": [
        text for text in AWKWARD_TEXT if '"' not in text and text not in (DECOMPOSED, "source")
    ],
    "the names of the columns": ["a", "source", "target"],
    "pairs": [(0, 0), (0, 1), ("x", 1)],
    "other tuples": [(), (1,), (1, 2.5), (1, 2), (None, ("a", "b\n"))],
    "pairs of floats and integers": [(1, 2.5), (1, 2)],
    "mixed": [1, "2", 3.5, (4, 5), "six", False, b"7", uuid.UUID(int=8), datetime.date(2024, 1, 9)],
    "times": [pd.Timestamp("2024-01-31"), pd.Timestamp("2024-01-31 08:15:00.5")],
}


class Point(NamedTuple):
    x: int
    y: int


def path_frame(ids: list[Any]) -> pd.DataFrame:
    return pd.DataFrame({"source": pd.Series(ids[:-1], dtype=object), "target": pd.Series(ids[1:], dtype=object)})


@pytest.mark.parametrize("form", ["networkx", "frame"])
@pytest.mark.parametrize("ids", IDS.values(), ids=IDS)
def test_ids_come_back_as_they_went(client: orrery.Client, upload: Upload, ids: list[Any], form: str) -> None:
    graph = upload(nx.path_graph(ids, nx.DiGraph) if form == "networkx" else path_frame(ids), directed=True)
    for handle in graph, reopened(client, graph):
        vertices = handle.table("vertices")
        assert typed(vertices.index) == typed(ids)
        assert list(vertices.columns) == handle.info["attributes"] == []
        assert typed(edges_of(handle)) == typed(zip(ids, ids[1:], strict=False))
    assert graph.set_attributes({"place": {vertex: place for place, vertex in enumerate(ids)}})["matched"] == len(ids)
    assert graph.table("vertices")["place"].to_dict() == {vertex: str(place) for place, vertex in enumerate(ids)}


def test_each_awkward_id_can_be_asked_about(upload: Upload) -> None:
    graph = upload(nx.Graph([(vertex, f"after {place}") for place, vertex in enumerate(AWKWARD_TEXT)]))
    for place, vertex in enumerate(AWKWARD_TEXT):
        assert list(graph.table("neighbors", id=vertex).index) == [f"after {place}"]


@pytest.mark.parametrize(
    ("ids", "complaint"),
    [
        ([1, "1"], "would become one"),
        ([2.0, "2"], "would become one"),
        ([(1, 2), "(1, 2)"], "would become one"),
        ([True, "True"], "would become one"),
        ([COMPOSED, DECOMPOSED], "would become one"),
        (["a", float("nan")], "cannot be an id|has no"),
        (["a", ""], "empty|has no"),
        (["a", "a\0b"], "NUL|binary"),
        (["a", "x" * 4097], "4096"),
        (["a", "\ud800"], "surrogates"),
    ],
)
def test_ids_that_cannot_be_kept_are_refused(client: orrery.Client, ids: list[Any], complaint: str) -> None:
    late = path_frame([f"v{i}" for i in range(1100)] + ids)  # past the rows that the daemon is asked about
    for source in nx.path_graph(ids), late:
        with pytest.raises((ValueError, orrery.OrreryError), match=complaint):
            client.upload("refused", source)
    assert "refused" not in client.graphs().index


def test_numpy_scalars_come_back_equal(client: orrery.Client, upload: Upload) -> None:
    ids = [
        np.int64(3),
        np.uint8(4),
        np.float32(0.1),
        np.str_("s"),
        (np.int32(1), np.int64(2)),
        np.datetime64(10**9, "ns"),
    ]
    graph = upload(nx.path_graph(ids))
    assert typed(graph.table("vertices").index) == typed(ids)
    again = reopened(client, graph).table("vertices").index
    assert typed(again) == typed([3, 4, float(np.float32(0.1)), "s", (1, 2), pd.Timestamp(10**9)])


def test_other_objects_come_back_themselves_here_and_as_text_elsewhere(client: orrery.Client, upload: Upload) -> None:
    person = dataclasses.make_dataclass("Person", ["name"], frozen=True)
    ids = [person("Ann"), object(), frozenset({1}), Point(1, 2)]
    graph = upload(nx.path_graph(ids))
    assert set(map(id, graph.run("gne").table("features").index)) == set(map(id, ids))
    assert set(reopened(client, graph).table("vertices").index) == {*map(str, ids[:3]), (1, 2)}


def test_a_tuple_finds_its_row(upload: Upload) -> None:
    grid = nx.grid_2d_graph(3, 3)
    features = upload(grid).run("gne", dimensions=4).table("features")
    assert isinstance(features.loc[(1, 2)], pd.Series)
    assert features.join(pd.Series(dict(grid.degree), name="degree"), how="left")["degree"].sum() == 24


def test_a_file_has_integers_only_if_all_its_ids_are(upload: Upload, tmp_path: Path) -> None:
    file = tmp_path / "edges.csv"
    for rows, ids in ("1,2\n2,-3", [1, 2, -3]), ("7,007\n7,8", ["7", "007", "8"]), ("1,NA\n1,2", ["1", "2", "NA"]):
        file.write_text(f"source,target\n{rows}\n")
        assert typed(upload(file).table("vertices").index) == typed(ids)


def test_appends_keep_every_type(client: orrery.Client, upload: Upload, tmp_path: Path) -> None:
    graph = upload(nx.path_graph([1, 2, 3]))
    first = graph.run("gne")
    (tmp_path / "more.csv").write_text("source,target\n3,bob\nbob,4\n")
    assert reopened(client, graph).append(tmp_path / "more.csv")["vertices"] == 2
    reopened(client, graph).append(nx.Graph([("5", (6, 7)), (1.0, 8)]))
    assert typed(graph.table("vertices").index) == typed([1, 2, 3, "bob", 4, "5", (6, 7), 8])
    assert list(client.job(first.id).table("membership").index) == [1, 2, 3]
    for twin in "1", 5, "(6, 7)":
        with pytest.raises(ValueError, match="would become one"):
            graph.append(nx.Graph([(twin, "bob")]))
    assert graph.info["version"] == 3


def test_an_append_cannot_respell_an_id(upload: Upload) -> None:
    graph = upload(nx.Graph([(COMPOSED, "tea")]))
    with pytest.raises(ValueError, match="would become one"):
        graph.append(nx.Graph([(DECOMPOSED, "milk")]))


def test_a_replacement_brings_its_own_types(client: orrery.Client) -> None:
    for ids in ["1", "2"], [1, 2], [1.0, 2.0, 3.0], [1, 2, 3, 4], ["1", "x"]:
        client.upload("retyped", nx.path_graph(ids), replace=True)
        assert typed(client.graph("retyped").table("vertices").index) == typed(ids)


def test_the_same_graph_can_be_uploaded_again(client: orrery.Client) -> None:
    for _ in range(2):
        assert set(client.upload("again", nx.grid_2d_graph(1, 2)).table("vertices").index) == {(0, 0), (0, 1)}


def test_a_vertex_that_is_gone_keeps_its_type(client: orrery.Client) -> None:
    for ids in [1, 2, 3, 4], [(0, 1), (0, 2), (0, 3), (0, 4)]:
        client.upload("shrinking", nx.path_graph(ids), replace=True).run("gne")
        job = client.upload("shrinking", nx.path_graph(ids[1:]), replace=True).run("gne", align_to="latest")
        assert list(client.job(job.id).changes(change="gone").index) == ids[:1]
