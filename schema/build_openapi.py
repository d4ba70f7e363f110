"""Prints openapi.json. Each result has two addresses and up to four forms, which this spells out."""

import json
import re
import sys
from collections.abc import Sequence

from parts import (
    Json,
    array,
    boolean,
    integer,
    json_body,
    mapping,
    nullable,
    number,
    query,
    record,
    ref,
    reply,
    shared,
    table,
    text,
    typed,
)
from shapes import GRAPH, JOB, JOB_TYPE, PATH, ROLE_LINK, ROLE_OF_VERTEX, SCHEMAS, STATUSES, VECTOR

BYTES = text(format="binary")
FORMS = {
    ".csv": ("CSV", "text/csv"),
    ".npy": ("a NumPy array", "application/octet-stream"),
    ".txt": ("word2vec's text", "text/plain"),
}
CSV = [".csv"]
MATRIX = list(FORMS)

QUERIES = [
    query("limit", integer("At most this many rows; all by default.", minimum=0)),
    query("offset", integer("Rows to skip.", minimum=0)),
    query("fields", text("The columns to keep, separated by commas.")),
    query("raw", boolean("In CSV, leave cells that a spreadsheet would evaluate as they are.")),
    query("attributes", text("Attributes of the graph to add, separated by commas.")),
    query("wait", number("Seconds to wait for the job to end. `Prefer: wait=N` works too.", minimum=0, maximum=86400)),
    query("community", integer("Only this community's members.")),
    query("count", integer("Read the roles at this count, up to the summary's `max_count`.", minimum=1)),
    query("by", integer("A roles job on the same graph, whose roles to add; `count` applies to it.")),
    query("header", boolean("Whether the first row names the columns.")),
    query("delimiter", text("The separator of cells.")),
    query("encoding", text("A name that iconv knows; UTF-8 by default.")),
    query("member", text("The file to read in an archive.")),
]
PARAMETERS = {
    "bundle": {"name": "bundle", "in": "path", "required": True, "schema": integer()},
    **{parameter["name"]: parameter for parameter in QUERIES},
    "vertex": query("id", text("A vertex's id."), required=True),
    "name": {"name": "name", "in": "path", "required": True, "schema": text(pattern="^[A-Za-z0-9_-][A-Za-z0-9._-]*$")},
    "id": {"name": "id", "in": "path", "required": True, "description": "A job's id.", "schema": integer()},
    "type": {"name": "type", "in": "path", "required": True, "schema": JOB_TYPE},
    "folder": {"name": "folder", "in": "path", "required": True, "schema": text()},
    "file": {"name": "file", "in": "path", "required": True, "schema": text()},
}
PAGE = shared("limit", "offset", "fields", "raw")
VERTEX_PAGE = PAGE + shared("attributes")
TEXT_OPTIONS = shared("header", "delimiter", "encoding", "member")
FILE_BODY = {
    "required": True,
    "content": {"*/*": {"schema": BYTES}, "multipart/form-data": {"schema": record({"file": BYTES})}},
}
UNCHANGED = {304: reply("It still has the ETag in `If-None-Match`.")}

paths: Json = {}
schemas = dict(SCHEMAS)


def add(
    call: str, tag: str, summary: str, replies: dict[int, Json], parameters: Sequence[Json] = (), **more: object
) -> None:
    method, path = call.split()
    operation = {
        "tags": [tag],
        "summary": summary,
        "parameters": [*shared(*re.findall(r"{(\w+)}", path)), *parameters],
        **more,
        "responses": {
            **{str(status): value for status, value in replies.items()},
            "default": {"$ref": "#/components/responses/Problem"},
        },
    }
    paths.setdefault(path, {})[method.lower()] = operation


def add_forms(
    call: str, tag: str, summary: str, replies: dict[int, Json], parameters: Sequence[Json], forms: Sequence[str]
) -> None:
    add(call, tag, summary, replies, parameters)
    for suffix in forms:
        name, media_type = FORMS[suffix]
        other = {**replies, 200: reply("The table.", BYTES, media_type)}
        add(call + suffix, tag, f"The same as {name}", other, parameters, **{"x-form-of": call.split()[1]})


def named(name: str, schema: Json) -> Json:
    schemas[name] = schema
    return ref(name)


def result_addresses(path: str) -> list[str]:
    return [f"/v1/jobs/{{id}}/{path}", f"/v1/graphs/{{name}}/{{type}}/{path}"]


def add_result(
    path: str,
    tag: str,
    summary: str,
    schema: Json,
    parameters: Sequence[Json] = (),
    forms: Sequence[str] = (),
    media_type: str = "application/json",
) -> None:
    for address in result_addresses(path):
        replies = {200: reply("The result.", schema, media_type), **UNCHANGED}
        add_forms(f"GET {address}", tag, summary, replies, parameters, forms)


def add_graph_table(path: str, summary: str, schema: Json, parameters: Sequence[Json]) -> None:
    replies = {200: reply("The table.", schema), **UNCHANGED}
    add_forms(f"GET /v1/graphs/{{name}}/{path}", "Graphs", summary, replies, parameters, CSV)


def describe_graphs() -> None:
    graph = ref("Graph")
    stored = {201: reply("Stored.", graph), 200: reply("This very graph was there already.", graph)}
    options = [
        query("format", text("Overrides the format that the content shows; see docs/input.md.")),
        query("directed", boolean("Overrides what the file says.")),
        query("source", text("A column's name or number.")),
        query("target", text("A column's name or number.")),
        query("weight", text("A column's name or number, or `none`.")),
        query("negative", text("What to do with negative weights.", enum=["drop", "abs"])),
    ]
    add("PUT /v1/graphs/{name}", "Graphs", "Upload a graph", stored, options + TEXT_OPTIONS, requestBody=FILE_BODY)
    counts = {"matched": integer("Rows whose id is a vertex."), "unknown_ids": integer("Rows left out.")}
    added = record({"name": text(), "attributes": GRAPH["attributes"], **counts, "reading": typed("object")})
    add(
        "PUT /v1/graphs/{name}/attributes",
        "Graphs",
        "Add or replace attributes, from a table whose first column is the id",
        {200: reply("Stored.", added)},
        TEXT_OPTIONS,
        requestBody=FILE_BODY,
    )
    model = json_body({"anyOf": [ref("HierarchicalModel"), ref("RolesModel")]})
    add("POST /v1/graphs/{name}/generate", "Graphs", "Make a graph with a planted truth", stored, requestBody=model)
    add_forms("GET /v1/graphs", "Graphs", "List the graphs, by name", {200: reply("A table.", table(GRAPH))}, PAGE, CSV)
    add("GET /v1/graphs/{name}", "Graphs", "Describe a graph", {200: reply("The graph.", graph)})
    cascade = query("cascade", boolean("Delete its jobs too."))
    add("DELETE /v1/graphs/{name}", "Graphs", "Delete a graph", {204: reply("Deleted.")}, [cascade])
    add_graph_table("vertices", "The vertices and their attributes", table({}, of_vertices=True), VERTEX_PAGE)
    add_graph_table("edges", "The edges", table({"source": text(), "target": text(), "weight": number()}), PAGE)
    weights = {"out": number("The weight to this neighbour, or 0."), "in": number("The weight from it, or 0.")}
    add_graph_table(
        "neighbors", "A vertex's neighbours", table(weights, of_vertices=True), shared("vertex") + VERTEX_PAGE
    )


def describe_jobs() -> None:
    job = {200: reply("The job.", ref("Job"))}
    request = json_body(ref("JobRequest"))
    key = {"name": "Idempotency-Key", "in": "header", "description": "A repeat gives the same job.", "schema": text()}
    submitted = {202: reply("Accepted.", ref("Job")), 200: reply("It ended within `wait`.", ref("Job"))}
    add("POST /v1/jobs", "Jobs", "Submit a job", submitted, [*shared("wait"), key], requestBody=request)
    estimate = record(
        {"memory_bytes": integer(), "budget_bytes": integer(), "fits": boolean(), "params": JOB["params"]}
    )
    add(
        "POST /v1/jobs/estimate", "Jobs", "Estimate its memory", {200: reply("A bound.", estimate)}, requestBody=request
    )
    filters = [query("graph", text()), query("type", JOB_TYPE), query("status", text(enum=STATUSES))]
    listed = {200: reply("A table.", table(JOB))}
    add_forms("GET /v1/jobs", "Jobs", "List the jobs, oldest first", listed, filters + PAGE, CSV)
    add("GET /v1/jobs/{id}", "Jobs", "Describe a job, or wait for it", job, shared("wait"))
    events = {200: reply("The job at each change, until it ends.", text(), "text/event-stream")}
    events[204] = reply("`Last-Event-ID` is `end`, the id of the last event.")
    add("GET /v1/jobs/{id}/events", "Jobs", "Follow a job", events)
    add("POST /v1/jobs/{id}/cancel", "Jobs", "Cancel a job, unless it has ended", job)
    add("DELETE /v1/jobs/{id}", "Jobs", "Delete a job and its result", {204: reply("Deleted.")})


def describe_gne() -> None:
    members = shared("community") + VERTEX_PAGE
    vectors = named("Vectors", table({"vector": VECTOR}, of_vertices=True))
    add_result("embedding", "gne", "Coordinates that keep the hierarchy at every scale", vectors, members, MATRIX)
    add_result("features", "gne", "Vectors for classifiers, link prediction and search", vectors, members, MATRIX)
    points = named("Points", table({"vector": VECTOR, "role": integer("With `by`.")}, of_vertices=True))
    add_result("map", "gne", "Points in nested discs, for drawing", points, members + shared("by", "count"), MATRIX)
    community = {
        "id": integer(),
        "parent": nullable(integer()),
        "level": integer("The root has 0."),
        "size": integer("Its vertices."),
        "children": integer("How many communities it splits into; 0 if it holds its vertices directly."),
        "label": nullable(text("Its attribute value, in a given hierarchy.")),
        "radius": nullable(number()),
        "center": nullable(VECTOR),
        "disc": nullable(record({"x": number(), "y": number(), "r": number()})),
    }
    filters = [query("level", integer()), query("parent", integer())]
    add_result("communities", "gne", "The tree", named("Communities", table(community)), filters + PAGE, CSV)
    membership = named("Membership", table({"path": PATH}, of_vertices=True))
    add_result("membership", "gne", "Each vertex's place in the tree", membership, members, CSV)
    placed = {200: reply("Nothing is stored.", record({"features": VECTOR, "path": PATH}))}
    neighbors = json_body(record({"neighbors": array(text())}))
    for address in result_addresses("infer"):
        add(f"POST {address}", "gne", "Place a new vertex from its neighbours", placed, requestBody=neighbors)


def describe_roles() -> None:
    count = shared("count")
    roles = named("Roles", table(ROLE_OF_VERTEX, of_vertices=True))
    filters = [query("role", integer()), query("order", text("The least certain first.", enum=["confidence"]))]
    add_result("roles", "roles", "Each vertex's role", roles, count + filters + VERTEX_PAGE, CSV)
    add_result("factors", "roles", "The rows of X, where the similarity is X Xᵀ", ref("Vectors"), VERTEX_PAGE, MATRIX)
    role = record({"id": integer(), "size": integer(), "isolated": boolean(), "typical": array(text())})
    role_graph = named(
        "RoleGraph", record({"directed": boolean(), "roles": array(role), "links": array(record(ROLE_LINK))})
    )
    add_result("role-graph", "roles", "The roles and the flow between them", role_graph, count)
    links = named("RoleLinks", table(ROLE_LINK))
    add_result("role-links", "roles", "That flow, for each ordered pair of roles", links, count + PAGE, CSV)


def describe_both() -> None:
    known = {"path": PATH, "embedding": VECTOR, "features": VECTOR, "map": VECTOR, **ROLE_OF_VERTEX, "factors": VECTOR}
    vertex = named("Vertex", record({"id": text(), "attributes": ref("Attributes")}, known))
    add_result("vertex", "Either job", "All that the job knows about a vertex", vertex, shared("vertex"))
    options = [
        query("k", integer(default=10, minimum=1, maximum=1000000)),
        query("exclude", text("Leave out those already linked.", enum=["neighbors"])),
    ]
    similar = named("Similar", table({"score": number("The cosine of features or factors.")}, of_vertices=True))
    add_result("similar", "Either job", "The nearest vertices", similar, shared("vertex") + options + VERTEX_PAGE, CSV)
    pair = [query(end, text("A vertex's id."), required=True) for end in "ab"]
    score = record({"score": number()}, {"s": number("For a roles job, the entry of X Xᵀ.")})
    add_result("similarity", "Either job", "The cosine of two vertices", score, pair)


def describe_makeup() -> None:
    def census(value: Json, optional: Json | None = None) -> Json:
        top = array(record({"value": value, "count": integer()}), "Up to 8 values, commonest first.")
        return record({"distinct": integer(), "missing": integer("Members without a value."), "top": top}, optional)

    numbers = record({"min": number(), "max": number(), "mean": number()})
    hub = record({"id": text(), "label": text(), "degree": integer("Edges in and out; a loop counts twice.")})
    columns = {
        "id": integer("Of the community or role."),
        "size": integer(),
        "label": nullable(text("The attribute that names the hubs.")),
        "hubs": array(hub, "Up to 3 members, best connected first."),
        "roles": census(integer("A role of the job that `by` names.")),
        "attributes": mapping(census(text(), {"numbers": numbers}), "With `numbers` if the members' values all are."),
    }
    options = [
        query("community", integer("gne: a row for this community.")),
        query("parent", integer("gne: a row for each of its children; the root's by default.")),
        query("role", integer("roles: only this role.")),
        query("attributes", text("The attributes to count, separated by commas; all by default.")),
        query("label", text("The attribute that names the hubs; by default `label`, `name` or `title`, or the id.")),
        *shared("by", "count"),
    ]
    makeup = named("Makeup", table(columns))
    add_result("makeup", "Either job", "What each community or role is made of", makeup, options + PAGE, CSV)


def describe_views() -> None:
    match = {"attribute": nullable(text("`null` if the id matched.")), "value": text()}
    wanted = query("q", text("Part of an id or attribute value, in any case.", minLength=1), required=True)
    summary = "Find up to 1000 vertices: whole values first, then beginnings, then the rest"
    add_graph_table("search", summary, table(match, of_vertices=True), [wanted, *VERTEX_PAGE])
    tie = {"from": integer(), "to": integer(), "weight": nullable(number("As uploaded, both directions added."))}
    parent = query("parent", integer(default=0))
    ties = named("Ties", table(tie))
    add_result("ties", "gne", "The weight between a community's children, heaviest first", ties, [parent, *PAGE], CSV)
    edges = named("Edges", table({"source": text(), "target": text(), "weight": number()}))
    add_result("edges", "gne", "The edges inside a community", edges, shared("community") + PAGE, CSV)
    density = {
        "size": integer("The vertex at position p is in row and column floor(p * size / vertices)."),
        "bounds": array(integer(), "The position at which each role starts, then the number of vertices."),
        "cells": array(VECTOR, "From row to column: the share of the pairs that have an edge."),
    }
    size = query("size", integer("Never more than the vertices.", default=128, minimum=1, maximum=512))
    summary = "The adjacency matrix by role and falling degree, shrunk"
    add_result("density", "roles", summary, named("Density", record(density)), [size, *shared("count")])


def describe_pictures() -> None:
    count = shared("count")
    label = query("label", text("An attribute to colour by, or to name vertices by if its values are names."))
    options = [label, query("community", integer("gne: draw only this one.")), *count]
    add_result("plot.svg", "Either job", "A figure for a report", text(), options, media_type="image/svg+xml")
    options = [query("label", text("The attribute that labels the nodes.")), *count]
    summary = "The graph with its attributes and the result, for Gephi"
    add_result("graph.gexf", "Either job", summary, text(), options, media_type="application/gexf+xml")


def describe_workers() -> None:
    """The routes that `orrery worker` calls. They need the full key, and may change with any release."""
    anything = typed("object")
    worker = {"version": text("Must be the daemon's."), "memory": integer("Its `--memory`, in bytes.")}
    at_work = {"job": integer(), "attempt": integer(), "phase": text(), "fraction": number()}
    pulse = json_body(record({"worker": text(), **worker}, at_work))
    channel = nullable(record({"stream": text(), "consumer": text()}))
    heard = {200: reply("Whether to go on, and where jobs are.", record({"wanted": boolean(), "channel": channel}))}
    add("POST /v1/worker/pulse", "Workers", "Report a worker and its progress", heard, requestBody=pulse)
    claimed = {200: reply("The job is the worker's.", record({"attempt": integer(), "order": anything}))}
    claim = json_body(record(worker))
    add("POST /v1/worker/jobs/{id}/claim", "Workers", "Start an attempt", claimed, requestBody=claim)
    arrays = {200: reply("Its arrays.", BYTES, "application/octet-stream")}
    token = query("token", text("From the order."), required=True)
    add("GET /v1/worker/bundles/{bundle}", "Workers", "Fetch one of a job's inputs", arrays, [token])
    attempt = [query("attempt", integer("From the claim."), required=True)]
    result = {"required": True, "content": {"application/octet-stream": {"schema": BYTES}}}
    stored = {204: reply("Checked and published.")}
    add("PUT /v1/worker/jobs/{id}/result", "Workers", "Deliver a result", stored, attempt, requestBody=result)
    outcome = {"outcome": text(enum=["failed", "interrupted", "lost"])}
    end = json_body(record(outcome, {"error": anything, "timings": anything}))
    ended = {204: reply("Recorded.")}
    add("POST /v1/worker/jobs/{id}/end", "Workers", "End an attempt without a result", ended, attempt, requestBody=end)


def describe_operations() -> None:
    fine = {200: reply("It is.", mapping(text()))}
    add("GET /livez", "Operations", "Whether the daemon is alive", fine, security=[])
    add("GET /readyz", "Operations", "Whether it can serve", fine, security=[])
    add("GET /metrics", "Operations", "Metrics for Prometheus", {200: reply("The metrics.", text(), "text/plain")})
    backup = {200: reply("The database at one moment.", BYTES, "application/vnd.sqlite3")}
    add("GET /v1/backup", "Operations", "Back up everything; needs the full key", backup)
    add("GET /v1/openapi.json", "Operations", "This description", {200: reply("It.", typed("object"))}, security=[])
    page = {200: reply("A page.", text(), "text/html"), **UNCHANGED}
    add("GET /", "Operations", "The explorer", page, security=[])
    add("GET /docs", "Operations", "This description, as a page", page, security=[])
    asset = {200: reply("The file.", BYTES, "*/*"), **UNCHANGED}
    add("GET /assets/{folder}/{file}", "Operations", "A file that those pages load", asset, security=[])


def main() -> None:
    describe_graphs()
    describe_jobs()
    describe_gne()
    describe_roles()
    describe_both()
    describe_makeup()
    describe_views()
    describe_pictures()
    describe_workers()
    describe_operations()
    document = {
        "openapi": "3.1.0",
        "info": {
            "title": "Orrery",
            "version": sys.argv[1],
            "description": "Upload a graph, ask for a job, read its results. Each result is under its job, and under "
            "/v1/graphs/{name}/{type}/ for the graph's newest successful job of that type.",
        },
        "security": [{}, {"key": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
            "parameters": PARAMETERS,
            "responses": {"Problem": reply("What went wrong.", ref("Problem"), "application/problem+json")},
            "schemas": schemas,
        },
    }
    print(json.dumps(document, indent=1, ensure_ascii=False))


if __name__ == "__main__":
    main()
