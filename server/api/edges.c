// Adding edges to a graph, and removing them.
#include "server/api/handlers.h"

#include "server/data/graph_bundle.h"

#include <stdlib.h>
#include <unistd.h>

bool check_edges(Request *request) {
    return request_idempotency_key(request, &(const char *){0}) && check_graph(request);
}

// Of the options and the file. How the file was sent makes no difference.
static bool digest_request(Request *request, char digest[GRAPH_DIGEST_SIZE]) {
    json_auto_t *asked = json_object();
    for (JsonMember option = {0}; json_next_member(request->query, &option);) {
        if (!json_is_null(option.value) && strcmp(option.name, "dry_run") != 0) {
            json_object_set(asked, option.name, option.value);
        }
    }
    char *options = json_dumps(asked, JSON_COMPACT | JSON_SORT_KEYS);
    DigestSink sum = digest_sink(&request->run);
    char piece[1 << 16];
    ssize_t size = 0;
    (void)(options ? sink_put(&sum.sink, "", options, strlen(options), 1) : run_fail_memory(&request->run));
    free(options);
    for (off_t at = 0; run_ok(&request->run) && (size = pread(request->file, piece, sizeof piece, at)) > 0;
         at += size) {
        sink_put(&sum.sink, "", piece, (size_t)size, 1);
    }
    digest_print(&sum, digest);
    return size < 0 ? run_fail_errno(&request->run, "read the upload") : run_ok(&request->run);
}

static bool read_onto(Request *request, const StoredGraph *graph, const ReadOptions *options, ReadGraph *out) {
    Store *store = request->app->store;
    Run *run = &request->run;
    json_auto_t *first = store_first_reading(store, run, graph->bundle);
    Amendment amendment = {.reading = json_object_get(first, "reading"),
                           .precedent = json_object_get(first, "precedent"),
                           .remove = json_get_boolean(request->query, "remove")};
    amendment.base.both_ways = json_get_boolean(amendment.precedent, "both_ways");
    SCOPED(bundle_close) Bundle bundle = {0};
    return first && store_open_bundle(store, run, graph->bundle, true, &bundle) &&
           graph_load(&bundle, &amendment.base.graph) && ledger_load(&bundle, &amendment.base.ledger) &&
           read_amendment(run, request->file, options, &amendment, out);
}

bool change_edges(Request *request) {
    Store *store = request->app->store;
    char digest[GRAPH_DIGEST_SIZE];
    GraphChange change = {request_path(request, "name"), GRAPH_AMEND, .receipt.digest = digest};
    if (!request_idempotency_key(request, &change.receipt.idempotency_key) ||
        (change.receipt.idempotency_key && !digest_request(request, digest))) {
        return false;
    }
    CHANGING_GRAPH(store, change.name);
    StoredGraph graph;
    json_t *earlier = store_find_graph(store, &request->run, change.name, &graph)
                          ? store_find_receipt(store, &request->run, graph.id, change.receipt)
                          : NULL;
    if (earlier || !run_ok(&request->run)) {
        return earlier && respond_json(request, 200, earlier);
    }
    ReadOptions options = request_read_options(request);
    ReadGraph made;
    bool ok = read_onto(request, &graph, &options, &made) || request_ask(request, &options);
    request_close_file(request);
    return ok && respond_changed_graph(request, change, &made, options.question);
}
