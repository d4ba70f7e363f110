#include "server/api/routes.h"

#include "server/api/handlers.h"

#define PAGE "limit offset fields raw "
#define VERTEX_PAGE PAGE "attributes "
#define TEXT_OPTIONS "header delimiter encoding member "
#define CSV ".csv "
#define MATRIX CSV ".npy .txt "

// A result has two addresses: under its job, and under its graph for the newest job of a type.
// clang-format off
#define RESULT(method, type, path, handler, ...) \
    {method, "/v1/jobs/{id}/" path, handler, ACCESS_READ, __VA_ARGS__, .about = (type)}, \
    {method, "/v1/graphs/{name}/{type}/" path, handler, ACCESS_READ, __VA_ARGS__, .about = (type)}
// clang-format on

const Route ROUTES[] = {
    {"POST", "/v1/jobs", submit_job, ACCESS_FULL, "wait ", .body = BODY_JSON},
    {"POST", "/v1/jobs/estimate", estimate_job, ACCESS_READ, .body = BODY_JSON},
    {"GET", "/v1/jobs", list_jobs, ACCESS_READ, PAGE "graph type status ", .suffixes = CSV},
    {"GET", "/v1/jobs/{id}", get_job, ACCESS_READ, .query = "wait "},
    {"DELETE", "/v1/jobs/{id}", delete_job, .access = ACCESS_FULL},
    {"GET", "/v1/jobs/{id}/events", get_job_events, .access = ACCESS_READ},
    {"POST", "/v1/jobs/{id}/cancel", cancel_job, ACCESS_FULL, .vital = true},

    RESULT("GET", NULL, "vertex", get_vertex, .query = "id "),
    RESULT("GET", NULL, "similar", get_similar, VERTEX_PAGE "id k exclude ", CSV),
    RESULT("GET", NULL, "similarity", get_similarity, .query = "a b "),
    RESULT("GET", NULL, "makeup", get_makeup, VERTEX_PAGE "community parent by role count label ", CSV),
    RESULT("GET", NULL, "plot.svg", get_plot, .query = "label community count "),
    RESULT("GET", NULL, "graph.gexf", get_gexf, .query = "label count "),

    RESULT("GET", "gne", "embedding", get_embedding, VERTEX_PAGE "community ", MATRIX),
    RESULT("GET", "gne", "features", get_features, VERTEX_PAGE "community ", MATRIX),
    RESULT("GET", "gne", "map", get_map, VERTEX_PAGE "community by count ", MATRIX),
    RESULT("GET", "gne", "communities", get_communities, PAGE "level parent ", CSV),
    RESULT("GET", "gne", "membership", get_membership, VERTEX_PAGE "community ", CSV),
    RESULT("GET", "gne", "ties", get_ties, PAGE "parent ", CSV),
    RESULT("GET", "gne", "edges", get_inner_edges, PAGE "community ", CSV),
    RESULT("POST", "gne", "infer", infer_vertex, .body = BODY_JSON),

    RESULT("GET", "roles", "roles", get_roles, VERTEX_PAGE "count role order ", CSV),
    RESULT("GET", "roles", "factors", get_factors, VERTEX_PAGE, MATRIX),
    RESULT("GET", "roles", "role-graph", get_role_graph, .query = "count "),
    RESULT("GET", "roles", "role-links", get_role_links, PAGE "count ", CSV),
    RESULT("GET", "roles", "density", get_density, .query = "size count "),

    {"GET", "/v1/graphs", list_graphs, ACCESS_READ, PAGE, .suffixes = CSV},
    {"GET", "/v1/graphs/{name}", get_graph, .access = ACCESS_READ},
    {"PUT", "/v1/graphs/{name}", put_graph, ACCESS_FULL, TEXT_OPTIONS "format directed source target weight negative ",
     .body = BODY_FILE, .check = check_upload},
    {"DELETE", "/v1/graphs/{name}", delete_graph, ACCESS_FULL, .query = "cascade "},
    {"PUT", "/v1/graphs/{name}/attributes", put_attributes, ACCESS_FULL, TEXT_OPTIONS, .body = BODY_FILE,
     .check = check_attributes},
    {"POST", "/v1/graphs/{name}/generate", generate_graph, ACCESS_FULL, .body = BODY_JSON, .check = check_upload},
    {"GET", "/v1/graphs/{name}/vertices", get_vertices, ACCESS_READ, VERTEX_PAGE, .suffixes = CSV},
    {"GET", "/v1/graphs/{name}/edges", get_edges, ACCESS_READ, PAGE, .suffixes = CSV},
    {"GET", "/v1/graphs/{name}/neighbors", get_neighbors, ACCESS_READ, VERTEX_PAGE "id ", .suffixes = CSV},
    {"GET", "/v1/graphs/{name}/search", search_vertices, ACCESS_READ, VERTEX_PAGE "q ", .suffixes = CSV},

    {"POST", "/v1/worker/pulse", take_pulse, ACCESS_FULL, .body = BODY_JSON, .check = check_queue, .vital = true},
    {"POST", "/v1/worker/jobs/{id}/claim", claim_job, ACCESS_FULL, .body = BODY_JSON, .check = check_queue,
     .vital = true},
    {"GET", "/v1/worker/bundles/{bundle}", get_bundle, ACCESS_FULL, "token ", .check = check_queue, .vital = true},
    {"PUT", "/v1/worker/jobs/{id}/result", put_result, ACCESS_FULL, "attempt ", .body = BODY_FILE, .check = check_lease,
     .vital = true},
    {"POST", "/v1/worker/jobs/{id}/end", end_attempt, ACCESS_FULL, "attempt ", .body = BODY_JSON, .check = check_lease,
     .vital = true},

    {"GET", "/livez", get_liveness, ACCESS_OPEN, .vital = true},
    {"GET", "/readyz", get_readiness, ACCESS_OPEN, .vital = true},
    {"GET", "/metrics", get_metrics, ACCESS_READ, .vital = true},
    {"GET", "/v1/backup", get_backup, .access = ACCESS_FULL},
    {"GET", "/v1/openapi.json", get_openapi, .access = ACCESS_OPEN},

    {"GET", "/", get_explorer, .access = ACCESS_OPEN},
    {"GET", "/docs", get_reference, .access = ACCESS_OPEN},
    {"GET", "/assets/{folder}/{file}", get_asset, .access = ACCESS_OPEN},
    {0},
};
