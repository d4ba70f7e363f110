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

static json_t *first_edges(const Graph *graph) {
    json_t *edges = json_array();
    for (uint64_t entry = 0; graph->edges.rows && entry < MIN(csr_entries(&graph->edges), FIRST_EDGES); entry++) {
        Text source = strings_at(&graph->ids.names, csr_row_of(&graph->edges, entry)),
             target = strings_at(&graph->ids.names, graph->edges.columns[entry]);
        json_array_append_new(edges, json_pack("{ss% ss% sf}", "source", source.data, source.size, "target",
                                               target.data, target.size, "weight", csr_weight(&graph->edges, entry)));
    }
    return edges;
}

static void trim_heap(void *unused) {
    (void)unused;
    malloc_trim(0);
}

bool respond_changed_graph(Request *request, GraphChange change, ReadGraph *made, const json_t *question) {
    bool created = false, large = made->graph.edges.rows && csr_entries(&made->graph.edges) > TRIM_AFTER_EDGES;
    if (large) {
        owner_alloc(&request->owner, 1, trim_heap); // once the reply has gone
    }
    change.made = made;
    change.dry_run = json_get_boolean(request->query, "dry_run");
    json_t *graph = store_change_graph(request->app->store, &request->run, &change, &created);
    if (change.dry_run) {
        json_object_set_new(graph, "first_edges", first_edges(&made->graph));
        json_object_set(graph, "preview", json_object_get(question, "preview"));
    } else if (graph && change.kind != GRAPH_AMEND) {
        respond_header(request, "Location", "/v1/graphs/%s", change.name);
    }
    read_graph_free(made);
    return graph && respond_json(request, created && !change.dry_run ? 201 : 200, graph);
}

static bool respond_whole_graph(Request *request, ReadGraph *made, const json_t *question) {
    GraphChange change = {request_path(request, "name"),
                          .kind = json_get_boolean(request->query, "replace") ? GRAPH_REPLACE : GRAPH_CREATE};
    CHANGING_GRAPH(request->app->store, change.name);
    return respond_changed_graph(request, change, made, question);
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
    return ok && respond_whole_graph(request, &made, options.question);
}

bool generate_graph(Request *request) {
    ReadGraph made;
    return model_generate(&request->run, request->json, &made) && respond_whole_graph(request, &made, NULL);
}
