// Reading and deleting graphs.
#include "server/api/handlers.h"

#include "server/api/table_reply.h"

const Field GRAPH_COLUMNS[] = {
    {"name", .kind = FIELD_TEXT},
    {"vertices", .kind = FIELD_INTEGER},
    {"edges", FIELD_INTEGER, .help = "Distinct edges, loops included."},
    {"directed", FIELD_BOOLEAN, "`null` if the file did not say.", .nullable = true},
    {"weighted", .kind = FIELD_BOOLEAN},
    {"components", FIELD_INTEGER, .help = "Ignoring direction."},
    {"isolated", .kind = FIELD_INTEGER},
    {"self_loops", .kind = FIELD_INTEGER},
    {"attributes", FIELD_TEXT, "Their names.", .list_up_to = ANY_LENGTH},
    {"created_at", FIELD_TEXT, .title = "Time"},
    {"reading", FIELD_OBJECT,
     .help = "How the file was understood: its `format`, the columns used as `source`, `target` and "
             "`weight`, the reason for its `direction`, and counts such as `rows`, `merged_rows` and `dropped_rows`."},
    {"version", FIELD_INTEGER, .help = "From 1; each change of its edges makes the next."},
    {"updated_at", FIELD_TEXT, "When this version was made.", .title = "Time"},
    {0},
};

bool check_graph(Request *request) {
    return store_find_graph(request->app->store, &request->run, request_path(request, "name"), &(StoredGraph){0});
}

static bool list(Request *request, Listing *listing) {
    return store_list_graphs(request->app->store, &request->run, listing);
}

bool list_graphs(Request *request) {
    return respond_listing(request, list, GRAPH_COLUMNS, NULL);
}

bool get_graph(Request *request) {
    json_t *graph = store_describe_graph(request->app->store, &request->run, request_path(request, "name"),
                                         json_get_integer(request->query, "version"));
    return graph && respond_json(request, 200, graph);
}

static bool delete_in_turn(Request *request, StoredGraph *graph) {
    Store *store = request->app->store;
    const char *name = request_path(request, "name");
    CHANGING_GRAPH(store, name);
    return store_find_graph(store, &request->run, name, graph) &&
           store_delete_graph(store, &request->run, graph->id, json_get_boolean(request->query, "cascade"));
}

bool delete_graph(Request *request) {
    App *app = request->app;
    StoredGraph graph;
    if (!delete_in_turn(request, &graph)) {
        return false;
    }
    queue_drop_graph(app->queue, graph.id);
    store_await_sweep(app->store);
    return respond_empty(request, 204);
}
