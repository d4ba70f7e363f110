// Making graphs, from a file or a generator.
#include "server/api/handlers.h"

#include "core/base/util.h"
#include "server/api/models.h"
#include "server/data/read_options.h"

#include <malloc.h>

enum { LONGEST_NAME = 128, TRIM_AFTER_EDGES = 1000000, FIRST_EDGES = 10 };

// A name goes into addresses, headers and file names, so it keeps to characters that need no escaping in any.
bool check_upload(Request *request) {
    const char *name = request_path(request, "name");
    size_t plain = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-");
    if (name[plain] || plain > LONGEST_NAME || name[0] == '.') {
        return run_fail(&request->run, ERROR_INVALID,
                        "a graph's name has up to %d of A-Z, a-z, 0-9, '.', '_' and '-', and does not start with '.'",
                        LONGEST_NAME);
    }
    return true;
}

// Frees `made`.
static bool store_and_respond(Request *request, ReadGraph *made) {
    Store *store = request->app->store;
    const char *name = request_path(request, "name");
    bool created = false;
    json_t *graph =
        store_put_graph(store, &request->run, name, &made->graph, &made->attributes, made->reading, &created);
    bool large = csr_entries(&made->graph.edges) > TRIM_AFTER_EDGES;
    read_graph_free(made);
    if (large) {
        malloc_trim(0);
    }
    if (graph) {
        respond_header(request, "Location", "/v1/graphs/%s", name);
    }
    return graph && respond_json(request, created ? 201 : 200, graph);
}

static json_t *first_edges(const Graph *graph) {
    json_t *edges = json_array();
    for (uint64_t entry = 0; entry < MIN(csr_entries(&graph->edges), FIRST_EDGES); entry++) {
        Text source = strings_at(&graph->ids.names, csr_row_of(&graph->edges, entry)),
             target = strings_at(&graph->ids.names, graph->edges.columns[entry]);
        json_array_append_new(edges, json_pack("{ss% ss% sf}", "source", source.data, source.size, "target",
                                               target.data, target.size, "weight", csr_weight(&graph->edges, entry)));
    }
    return edges;
}

// Frees `made`.
static bool respond_dry_run(Request *request, ReadGraph *made, const json_t *question) {
    json_t *graph = store_try_graph(request->app->store, &request->run, request_path(request, "name"), &made->graph,
                                    &made->attributes, made->reading);
    json_object_set_new(graph, "first_edges", first_edges(&made->graph));
    json_object_set(graph, "preview", json_object_get(question, "preview"));
    read_graph_free(made);
    return graph && respond_json(request, 200, graph);
}

ReadOptions request_read_options(Request *request) {
    return read_options_of(request->query, request->app->config->max_upload,
                           owner_keep(&request->owner, json_object()));
}

bool request_ask(Request *request, const ReadOptions *options) {
    request->particulars = json_has(options->question, "choices") ? options->question : NULL;
    return false;
}

bool put_graph(Request *request) {
    ReadOptions options = request_read_options(request);
    ReadGraph made;
    bool ok = read_graph(&request->run, request->file, &options, &made) || request_ask(request, &options);
    request_close_file(request);
    return ok && (json_get_boolean(request->query, "dry_run") ? respond_dry_run(request, &made, options.question)
                                                              : store_and_respond(request, &made));
}

bool generate_graph(Request *request) {
    ReadGraph made;
    return model_generate(&request->run, request->json, &made) && store_and_respond(request, &made);
}
