// Making graphs and attributes, from a file or a generator.
#include "server/api/handlers.h"

#include "server/api/models.h"
#include "server/api/results.h"
#include "server/data/read_options.h"

#include <malloc.h>

enum { LONGEST_NAME = 128, TRIM_AFTER_EDGES = 1000000 };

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

bool put_graph(Request *request) {
    ReadOptions options = read_options_of(request->query, request->app->config->max_upload);
    ReadGraph made;
    bool ok = read_graph(&request->run, request->file, &options, &made);
    request_close_file(request);
    return ok && store_and_respond(request, &made);
}

bool generate_graph(Request *request) {
    ReadGraph made;
    return model_generate(&request->run, request->json, &made) && store_and_respond(request, &made);
}

bool check_attributes(Request *request) {
    return store_find_graph(request->app->store, &request->run, request_path(request, "name"), &(StoredGraph){0});
}

bool put_attributes(Request *request) {
    Subject subject;
    ReadOptions options = read_options_of(request->query, request->app->config->max_upload);
    ReadAttributes read;
    if (!request_graph(request, &subject) ||
        !read_attributes(&request->run, request->file, &options, &subject.ids, &read)) {
        return false;
    }
    json_t *graph = store_put_attributes(request->app->store, &request->run, subject.graph_id, &read.attributes);
    json_t *reply = graph ? json_pack("{sO sO sI sI sO}", "name", json_object_get(graph, "name"), "attributes",
                                      json_object_get(graph, "attributes"), "matched", (json_int_t)read.matched,
                                      "unknown_ids", (json_int_t)read.unknown, "reading", read.reading)
                          : NULL;
    json_decref(graph);
    read_attributes_free(&read);
    return reply && respond_json(request, 200, reply);
}
