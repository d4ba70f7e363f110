"""Each kind of source gives the graph that it stands for."""

import datetime
import importlib.util
from pathlib import Path
from typing import Any

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import orrery
from conftest import Upload, edges_of, reopened, typed

ROADS = pd.DataFrame({"from": ["a", "b", "c"], "to": ["b", "c", "d"], "km": [2.5, 7, 0.1 + 0.2]})


def test_networkx_brings_direction_weights_and_isolated_vertices(upload: Upload) -> None:
    source = nx.MultiDiGraph([(1, 2, {"weight": 2}), (1, 2, {"weight": 0.5}), (2, 1), (3, 4, {"weight": 0}), (5, 5)])
    source.add_node(6)
    graph = upload(source)
    assert edges_of(graph) == {(1, 2): 2.5, (2, 1): 1, (5, 5): 1}
    assert (graph.info["directed"], graph.info["vertices"]) == (True, 6)
    assert edges_of(upload(source, weight=None)) == {(1, 2): 2, (2, 1): 1, (3, 4): 1, (5, 5): 1}
    assert edges_of(upload(nx.MultiGraph([(1, 2), (2, 1)]))) == {(1, 2): 2}
    assert upload(nx.DiGraph([(1, 2), (2, 1)])).info["directed"] is True
    assert upload(nx.DiGraph([(1, 2)]), directed=False).info["directed"] is False


def test_a_named_weight_must_exist_and_appends_use_it(client: orrery.Client, upload: Upload) -> None:
    with pytest.raises(ValueError, match="no edge has the attribute 'mk'"):
        upload(nx.Graph([(1, 2, {"km": 3})]), weight="mk")
    graph = upload(nx.Graph([(1, 2, {"km": 3})]), weight="km")
    reopened(client, graph).append(nx.Graph([(2, 3, {"km": 4, "weight": 9})]))
    assert edges_of(graph) == {(1, 2): 3, (2, 3): 4}


def test_bad_weights_are_the_daemons_to_judge(upload: Upload) -> None:
    source = nx.Graph([(1, 2, {"weight": -2}), (2, 3)])
    with pytest.raises(orrery.OrreryError) as caught:
        upload(source)
    answers = [edges_of(upload(source, **choice["options"])) for choice in caught.value.choices]
    assert answers == [{(2, 3): 1}, {(1, 2): 2, (2, 3): 1}, {(1, 2): 1, (2, 3): 1}]
    late_gap = pd.DataFrame({"source": range(1100), "target": 0, "weight": pd.array([2] * 1099 + [None], "Int64")})
    for gap in nx.Graph([(1, 2, {"weight": float("nan")})]), late_gap:
        with pytest.raises(orrery.OrreryError, match="a weight is"):
            upload(gap)


def test_graphs_without_edges(upload: Upload) -> None:
    for source in nx.empty_graph(3), igraph.Graph(3), scipy.sparse.csr_matrix((3, 3)):
        graph = upload(source)
        assert list(graph.table("vertices").index) == [0, 1, 2]
        assert graph.table("edges").shape == (0, 3)
    for nothing in nx.Graph(), ROADS[:0]:
        with pytest.raises(ValueError, match="no vertices"):
            upload(nothing)
        assert graph.append(nothing)["edges"] == 0
    with pytest.raises(TypeError, match="not list"):
        upload([(1, 2)])


def test_igraph(upload: Upload) -> None:
    source = igraph.Graph(4, [(0, 1), (1, 2), (0, 1)], directed=True)
    assert edges_of(upload(source)) == {(0, 1): 2, (1, 2): 1}
    source.vs["name"], source.vs["age"], source.es["weight"] = ["c", "007", "a", "z"], [1, None, 3, 4], [2, None, 0.5]
    graph = upload(source)
    assert edges_of(graph) == {("c", "007"): 2.5, ("007", "a"): 1}
    assert graph.table("vertices")["age"].dropna().to_dict() == {"c": "1", "a": "3", "z": "4"}
    source.vs["name"] = ["a", "b", "a", "c"]
    with pytest.raises(orrery.OrreryError, match="two vertices have the id 'a'"):
        upload(source)


@pytest.mark.parametrize("form", [scipy.sparse.csr_matrix, scipy.sparse.csc_array, scipy.sparse.lil_matrix])
def test_sparse_matrices(upload: Upload, form: Any) -> None:
    asymmetric = upload(form(np.array([[0, 2, 0], [0, 0, 0], [0, 0, 0]])))
    assert (asymmetric.info["directed"], asymmetric.info["vertices"], edges_of(asymmetric)) == (True, 3, {(0, 1): 2})
    symmetric = upload(form(np.array([[False, True], [True, False]])))
    assert (symmetric.info["directed"], edges_of(symmetric)) == (False, {(0, 1): 1})
    wide = upload(form(np.array([[0, 0, 1.5], [1, 0, 0]], np.float32)))
    assert edges_of(wide) == {(("a", 0), ("b", 2)): 1.5, (("a", 1), ("b", 0)): 1}
    assert list(wide.table("vertices").loc["b"].index) == [0, 1, 2]


def test_a_frame_is_read_as_its_file_would_be(upload: Upload, tmp_path: Path) -> None:
    ROADS.to_csv(tmp_path / "roads.csv", index=False)
    for source in ROADS, tmp_path / "roads.csv", str(tmp_path / "roads.csv"):
        with pytest.raises(orrery.OrreryError) as caught:
            upload(source)
        assert caught.value.code == "ambiguous_file"
        weighted, plain = (upload(source, **choice["options"]) for choice in caught.value.choices)
        assert edges_of(weighted) == {("a", "b"): 2.5, ("b", "c"): 7, ("c", "d"): 0.1 + 0.2}
        assert (weighted.info["reading"]["weight"], weighted.info["directed"]) == ("km", None)
        assert plain.info["weighted"] is False


def test_frames_of_other_shapes(upload: Upload) -> None:
    unnamed = pd.DataFrame([("a", "b", 2), ("b", "c", 3)])
    assert edges_of(upload(unnamed)) == {("a", "b"): 2, ("b", "c"): 3}
    assert edges_of(upload(unnamed, source=1, target=0, weight=None)) == {("b", "a"): 1, ("c", "b"): 1}
    counted = pd.DataFrame({"source": ["a", "a", "b"], "target": ["b", "b", "c"]}).value_counts().rename("count")
    assert edges_of(upload(counted)) == {("a", "b"): 2, ("b", "c"): 1}
    assert edges_of(upload(nx.to_pandas_adjacency(nx.DiGraph([(5, 7)])))) == {(5, 7): 1}
    gephi = pd.DataFrame({"Source": ["a", "b"], "Target": ["b", "c"], "Type": "Undirected"})
    assert upload(gephi).info["directed"] is False
    with pytest.raises(ValueError, match="directed and undirected"):
        upload(gephi.assign(Type=["Directed", "Undirected"]))


@pytest.mark.parametrize(
    ("source", "target", "ids"),
    [
        (pd.Categorical(["a", "b"], ["unused", "b", "a"]), pd.Categorical(["b", "c"]), ["a", "b", "c"]),
        (pd.Categorical([1, 2]), [2, 3], [1, 2, 3]),
        (np.array([1, 0], np.int32), [0, 0], [1, 0, 0]),
        (pd.array([1, 2], "Int64"), pd.array([2, 3], "UInt8"), [1, 2, 3]),
        (pd.array(["1", "2"], "string"), pd.array(["2", "NA"], "string"), ["1", "2", "NA"]),
        ([2**53 + 1, 2], [2.0, 3.5], [2**53 + 1, 2, 3.5]),
        (np.array([2**64 - 1, 2], np.uint64), [2, -1], [2**64 - 1, 2, -1]),
    ],
)
def test_dtypes(upload: Upload, source: Any, target: Any, ids: list[Any]) -> None:
    graph = upload(pd.DataFrame({"source": source, "target": target, "weight": pd.array([1.5, 2], "Float64")}))
    assert typed(graph.table("vertices").index) == typed(set(ids))
    assert edges_of(graph) == {(ids[0], ids[1]): 1.5, (ids[1], ids[2]): 2}


def test_two_mode_graphs(client: orrery.Client, upload: Upload) -> None:
    graph = upload(pd.DataFrame({"user": [1, 2, 2], "movie": ["1", "1", "10"], "rating": [5, 3, 4]}))
    graph.append(pd.DataFrame({"user": [3], "movie": ["2"], "rating": [1]}))
    graph.remove(pd.DataFrame({"user": [1], "movie": ["1"]}))
    graph = reopened(client, graph)
    assert edges_of(graph) == {(("a", 2), ("b", "1")): 3, (("a", 2), ("b", "10")): 4, (("a", 3), ("b", "2")): 1}
    assert list(graph.table("neighbors", id=("b", "10")).index) == [("a", 2)]
    graph.set_attributes({"title": {"10": "Up"}}, side="b")
    assert graph.table("vertices")["title"].dropna().to_dict() == {("b", "10"): "Up"}

    apart = upload(pd.DataFrame({"user": [1, 2], "movie": ["Up", "Up"]}))
    assert reopened(client, apart).table("vertices")["side"].to_dict() == {1: "a", 2: "a", "Up": "b"}
    sides = upload(nx.complete_bipartite_graph(1, 2), two_mode=True).table("vertices")["side"]
    assert sides.to_dict() == {0: "a", 1: "b", 2: "b"}


def test_an_appended_frame_is_read_like_the_first(client: orrery.Client, upload: Upload) -> None:
    frame = ROADS.assign(count=9)
    graph = reopened(client, upload(frame[:1], source="to", target="from", weight="km", directed=True))
    assert graph.append(frame[:2]) | {"reading": None} == {"vertices": 1, "edges": 1, "reading": None}
    assert edges_of(graph) == {("b", "a"): 5, ("c", "b"): 7}
    assert graph.remove(frame[:1])["edges"] == -1
    assert edges_of(graph) == {("c", "b"): 7}
    unnamed = pd.DataFrame([("a", "b"), ("b", "c")])
    backwards = upload(unnamed[:1], source=1, target=0)
    backwards.append(unnamed[1:])
    assert set(edges_of(backwards)) == {("b", "a"), ("c", "b")}


@pytest.mark.skipif(not any(map(importlib.util.find_spec, ["pyarrow", "fastparquet"])), reason="Debian has no engine")
def test_parquet(upload: Upload, tmp_path: Path) -> None:
    pd.DataFrame({"source": ["007", "7"], "target": ["7", "8"], "weight": [1.5, 2]}).to_parquet(tmp_path / "e.parquet")
    assert edges_of(upload(tmp_path / "e.parquet")) == {("007", "7"): 1.5, ("7", "8"): 2}


def test_attributes_of_every_kind_become_text(upload: Upload) -> None:
    values = {
        "id": ("007", "007"),
        "name": (' =a,"b"\n', ' =a,"b"\n'),
        "data": ("NA", "NA"),
        "attributes": (True, "True"),
        "whole": (np.float64(3), "3"),
        "list": ([1, "é", np.int8(2)], '[1, "é", 2]'),
        "array": (np.array([0.5, 1]), "[0.5, 1.0]"),
        "set": ({"b", "a"}, '["a", "b"]'),
        "position": ({"x": 1}, '{"x": 1}'),
        "date": (datetime.date(2024, 1, 31), "2024-01-31"),
    }
    gaps = dict(zip(values, [None, float("nan"), pd.NA, pd.NaT], strict=False))
    source = nx.path_graph(3)
    nx.set_node_attributes(source, {0: {name: value for name, (value, _) in values.items()}, 1: gaps})
    later = upload(nx.path_graph(3))
    later.set_attributes({name: {0: value, 1: gaps.get(name)} for name, (value, _) in values.items()})
    for graph in upload(source), later:
        table = graph.table("vertices").rename(columns={"attributes_id": "id"})
        assert table.loc[0].to_dict() == {name: text for name, (_, text) in values.items()}
        assert table.loc[[1, 2]].isna().all(axis=None)


def test_changing_attributes(upload: Upload, tmp_path: Path) -> None:
    graph = upload(nx.path_graph(3))
    people = pd.DataFrame(
        {"id": [0, 1, 9], "age": pd.array([30, None, 1], "Int64"), "team": pd.Categorical(list("xyx"))}
    )
    assert graph.set_attributes(people)["unknown_ids"] == 1
    graph.set_attributes(pd.Series({2: "z"}, name="team"), patch=True)
    assert graph.table("vertices").fillna("").to_dict("list") == {"age": ["30", "", ""], "team": ["x", "y", "z"]}
    (tmp_path / "more.csv").write_text("id,a/b?\n0,yes\n")
    graph.set_attributes(tmp_path / "more.csv")
    graph.delete_attribute("a/b?")
    assert sorted(graph.info["attributes"]) == ["age", "team"]
    with pytest.raises(ValueError, match="a name"):
        graph.set_attributes(pd.Series({2: "z"}))
