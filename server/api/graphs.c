// Reading and deleting graphs.
#include "server/api/handlers.h"

#include "server/api/listing.h"
#include "server/api/subject.h"
#include "server/tables/graph_tables.h"

static bool list(Request *request, Listing *listing) {
    return store_list_graphs(request->app->store, &request->run, listing);
}

bool list_graphs(Request *request) {
    return respond_listing(request, list,
                           CHOICES("name", "vertices", "edges", "directed", "weighted", "components", "isolated",
                                   "self_loops", "attributes", "created_at", "reading"),
                           NULL);
}

bool get_graph(Request *request) {
    json_t *graph = store_describe_graph(request->app->store, &request->run, request_path(request, "name"));
    return graph && respond_json(request, 200, graph);
}

bool delete_graph(Request *request) {
    App *app = request->app;
    StoredGraph graph;
    bool cascade = false;
    if (!query_boolean(request, "cascade", &cascade) ||
        !store_find_graph(app->store, &request->run, request_path(request, "name"), &graph) ||
        !store_delete_graph(app->store, &request->run, graph.id, cascade)) {
        return false;
    }
    queue_drop_graph(app->queue, graph.id);
    store_await_sweep(app->store);
    return respond_empty(request, 204);
}

bool get_vertices(Request *request) {
    Subject subject;
    return subject_graph(request, &subject) && table_of_vertices(request_table(request), subject.graph) &&
           subject_add_attributes(request, &subject, request_query(request, "attributes")) && respond_table(request);
}

bool get_edges(Request *request) {
    Subject subject;
    return subject_graph(request, &subject) && table_of_edges(request_table(request), subject.graph) &&
           respond_table(request);
}

bool get_neighbors(Request *request) {
    Subject subject;
    uint32_t vertex = 0;
    return subject_graph(request, &subject) && subject_vertex(request, &subject, "id", &vertex) &&
           table_of_neighbors(request_table(request), subject.graph, vertex) && respond_vertices(request, &subject);
}
