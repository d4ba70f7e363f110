"""Every result of every type of job, found through the daemon's description."""

import io
import pickle
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import requests

import orrery
from conftest import Upload

MARKUP = '<script>alert("x")</script> & </text>'
PARAMS: dict[str, dict[str, Any]] = {
    "gne": {"dimensions": 4, "leaf_size": 4},
    "roles": {},
    "labels": {"target": "club"},
    "links": {},
}


@pytest.fixture(scope="module")
def club() -> nx.Graph:
    """No text but an id's can have a parenthesis and a mark."""
    source = nx.relabel_nodes(nx.karate_club_graph(), lambda member: ("§", member))
    for vertex, own in source.nodes(data=True):
        own.update(name=f"member {vertex[1]}", level1="007", note=MARKUP if vertex[1] % 2 else "=1+1")
        if vertex[1] % 5 == 0:
            del own["club"]
    return source


@pytest.fixture(scope="module")
def graph(client: orrery.Client, club: nx.Graph) -> orrery.Graph:
    return client.upload("club", club)


@pytest.fixture(scope="module")
def jobs(graph: orrery.Graph) -> dict[str, orrery.Job]:
    return {kind: graph.run(kind, **params) for kind, params in PARAMS.items()}


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, pd.DataFrame):
        value = [list(value.index), value.to_dict("list")]
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from texts_in(part)
    elif isinstance(value, str):
        yield value


def test_no_result_leaves_a_vertex_as_text(client: orrery.Client, jobs: dict[str, orrery.Job]) -> None:
    description = requests.get(f"{client.url}/v1/openapi.json").json()
    assert set(description["components"]["schemas"]["Job"]["discriminator"]["mapping"]) == set(jobs)
    asked = {"id": ("§", 0), "a": ("§", 0), "b": ("§", 1), "community": 0, "parent": 0, "attribute": "club"}
    served = set()
    for path, routes in description["paths"].items():
        under, _, name = path.rpartition("/")
        if under != "/v1/jobs/{id}" or "." in name or name in ("events", "cancel"):
            continue
        shared = description["components"]["parameters"]
        parameters = [shared[one["$ref"].split("/")[-1]] for route in routes.values() for one in route["parameters"]]
        query = {one["name"]: asked[one["name"]] for one in parameters if one["required"] and one["in"] == "query"}
        query |= {"neighbors": {("§", 0), ("§", 1)}} if name == "infer" else {}
        for job in jobs.values():
            try:
                document = job.get(name, **query)
            except orrery.OrreryError as error:
                assert error.code == "not_found", error
                continue
            served.add(name)
            table = job.table(name, **query) if f"{path}.csv" in description["paths"] else None
            assert [text for text in texts_in([document, table]) if "§" in text] == [], (job.type, name)
            if table is not None:
                assert len(table) == document["total"]
                assert_agree(table, document["items"])
    assert {"membership", "roles", "makeup", "role-graph", "vertex", "infer"} <= served


def assert_agree(table: pd.DataFrame, rows: list[dict[str, Any]]) -> None:
    for name in rows[0] if rows else ():
        column = table.index if name == "id" else table.get(name)
        if column is not None:
            assert [None if cell is pd.NA or cell != cell else cell for cell in column] == [row[name] for row in rows]


def test_vectors_are_the_daemons_own_numbers(
    client: orrery.Client, club: nx.Graph, jobs: dict[str, orrery.Job]
) -> None:
    job = jobs["gne"]
    features = job.table("features")
    stored = np.load(io.BytesIO(requests.get(f"{client.url}/v1/jobs/{job.id}/features.npy").content))
    assert (features.to_numpy() == stored).all() and set(features.dtypes) == {np.dtype("float32")}
    assert set(features.index) == set(club) and list(features.columns) == ["v0", "v1", "v2", "v3"]
    assert (features.loc[[("§", 7)]] == np.array(job.get("vertex", id=("§", 7))["features"], np.float32)).all(axis=None)
    pd.testing.assert_frame_equal(job.table("features", offset=3, limit=2), features[3:5], check_index_type=False)
    assert job.table("features", limit=0).shape == (0, 4)
    features.iloc[0, 0], features.index.names = 99, ["mine", "too"]
    assert job.table("features").index.names == [None, None]


def test_columns_beside_the_results_own(jobs: dict[str, orrery.Job]) -> None:
    points = jobs["gne"].table("map", by=jobs["roles"], attributes=["club", "level1"], community=1)
    assert list(points.columns) == ["x", "y", "role", "club", "level1"]
    assert points["role"].to_dict().items() <= jobs["roles"].table("roles")["role"].to_dict().items()
    membership = jobs["gne"].table("membership", attributes=["level1", "note"])
    assert membership["level1"].dtype == "Int64" and set(membership["attributes_level1"]) == {"007"}
    assert set(membership["note"]) == {MARKUP, "=1+1"}
    assert list(jobs["roles"].table("roles", fields=["role"]).columns) == ["role"]


def test_both_ends_of_a_suggested_link(club: nx.Graph, jobs: dict[str, orrery.Job]) -> None:
    links = jobs["links"].table("links", id=("§", 5), attributes=["level1", "name"])
    assert set(links.index) == {("§", 5)} and set(links["other"]) <= set(nx.non_neighbors(club, ("§", 5)))
    assert list(links["other_attributes_name"]) == [club.nodes[other]["name"] for other in links["other"]]
    assert set(links["other_attributes_level1"]) == {"007"} and links["rank"].dtype == "int64"
    reasons = [reason for link in jobs["links"].get("vertex", id=("§", 5))["links"] for reason in link["reasons"]]
    assert reasons and all(vertex in club for reason in reasons for vertex in reason["via"])


def test_classes_stay_text_and_their_chances_numbers(jobs: dict[str, orrery.Job]) -> None:
    chances = jobs["labels"].table("probabilities", attributes=["level1"])
    assert set(chances.pop("level1")) == {"007"} and set(chances) == {"probability_Mr. Hi", "probability_Officer"}
    assert np.allclose(chances.sum(axis=1), 1)
    assert jobs["labels"].table("labels")["known"].sum() == 27


def test_a_list_of_vertices_in_a_query(graph: orrery.Graph) -> None:
    assert list(graph.table("table", ids=[("§", 1), ("§", 2)]).index) == [("§", 1), ("§", 2)]


def test_a_plot_keeps_text_as_text(graph: orrery.Graph, jobs: dict[str, orrery.Job], tmp_path: Path) -> None:
    job = jobs["gne"]
    assert job._repr_svg_() == job.plot()._repr_svg_()
    job.plot(label="note").save(tmp_path / "plot.svg")
    figure = ElementTree.parse(tmp_path / "plot.svg").getroot()
    assert any(text.startswith("<script>") for text in figure.itertext())
    assert not [element for element in figure.iter() if element.tag.endswith("script")]
    assert graph.run("gne", outputs=["features"])._repr_svg_() is None
    assert job.url.endswith(f"/#graph=club&job={job.id}") and job.url in repr(job)


def test_listing_and_deleting(client: orrery.Client, upload: Upload) -> None:
    graph = upload(nx.path_graph(["1", "2"]))
    assert client.jobs(graph=graph.name).empty
    first = graph.run("gne")
    second = graph.submit("gne", align_to=first, seed=np.int64(3)).wait()
    assert list(client.jobs(graph=graph.name, status="succeeded").index) == [first.id, second.id]
    assert graph.latest("gne").id == second.id and second.info["params"]["seed"] == 3
    assert [client.graphs()[column][graph.name] for column in ("vertices", "attributes")] == [2, []]
    second.delete()
    third = graph.run("gne", keep=1)
    assert list(client.jobs(graph=graph.name).index) == [third.id]
    with pytest.raises(orrery.OrreryError, match="cascade"):
        graph.delete()
    graph.delete(cascade=True)
    assert graph.name not in client.graphs().index


def test_mistakes_are_named(client: orrery.Client, graph: orrery.Graph, jobs: dict[str, orrery.Job]) -> None:
    with pytest.raises(orrery.OrreryError) as caught:
        graph.run("gne", dimensons=3)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.code, error.status, error.choices) == ("invalid_parameter", 422, []) and "dimensons" in error.detail
    with pytest.raises(ValueError, match="it has .*membership"):
        jobs["gne"].table("members")
    with pytest.raises(ValueError, match="no table"):
        jobs["gne"].table("vertex")
    with pytest.raises(orrery.OrreryError, match="conflict"):
        client.upload("club", nx.path_graph(2))
    with pytest.raises(orrery.OrreryError, match="not_found"):
        client.graph("club/vertices")
