#include "server/data/graph_bundle.h"

#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

enum { FACT_NUMERIC_IDS, FACT_DIRECTION, FACTS };
_Static_assert(DIRECTION_UNKNOWN == 0 && DIRECTION_UNDIRECTED == 1 && DIRECTION_DIRECTED == 2, "these are stored");

bool graph_write(Sink *sink, const Graph *graph) {
    const Csr *edges = &graph->edges;
    uint32_t facts[FACTS] = {[FACT_NUMERIC_IDS] = graph->ids.numeric, [FACT_DIRECTION] = graph->direction};
    return sink_put(sink, "facts", facts, FACTS, sizeof *facts) && sink_put_strings(sink, "ids", &graph->ids.names) &&
           sink_put(sink, "offsets", edges->offsets, (size_t)edges->rows + 1, sizeof *edges->offsets) &&
           sink_put(sink, "targets", edges->columns, csr_entries(edges), sizeof *edges->columns) &&
           (!edges->weights || sink_put(sink, "weights", edges->weights, csr_entries(edges), sizeof *edges->weights));
}

bool graph_load_ids(Bundle *bundle, Ids *out) {
    const uint32_t *facts = bundle_load(bundle, "facts", NULL);
    out->numeric = facts && facts[FACT_NUMERIC_IDS];
    return facts && bundle_load_strings(bundle, "ids", &out->names);
}

Direction graph_load_direction(Bundle *bundle) {
    const uint32_t *facts = bundle_load(bundle, "facts", NULL);
    return facts ? facts[FACT_DIRECTION] : DIRECTION_UNKNOWN;
}

bool graph_load(Bundle *bundle, Graph *out) {
    if (!graph_load_ids(bundle, &out->ids)) {
        return false;
    }
    out->direction = graph_load_direction(bundle);
    out->edges = (Csr){.rows = out->ids.names.count,
                       .offsets = bundle_load(bundle, "offsets", NULL),
                       .columns = bundle_load(bundle, "targets", NULL),
                       .weights = bundle_find(bundle, "weights") ? bundle_load(bundle, "weights", NULL) : NULL};
    return run_ok(bundle->run);
}

typedef struct {
    Sink sink;
    XXH128_hash_t hash;
} DigestSink;

static bool add_to_digest(Sink *sink, const Array *array, const void *data) {
    DigestSink *digest = (DigestSink *)sink;
    XXH128_hash_t chain[2] = {digest->hash, XXH3_128bits(data, array->rows * array->row_bytes)};
    digest->hash = XXH3_128bits(chain, sizeof chain);
    return true;
}

void graph_digest(Run *run, const Graph *graph, char digest[GRAPH_DIGEST_SIZE]) {
    DigestSink sink = {.sink = {run, add_to_digest}};
    graph_write(&sink.sink, graph);
    snprintf(digest, GRAPH_DIGEST_SIZE, "%016" PRIx64 "%016" PRIx64, sink.hash.high64, sink.hash.low64);
}

bool attribute_write(Sink *sink, const Strings *values) {
    return sink_put_strings(sink, "values", values);
}

bool attribute_load(Bundle *bundle, Strings *out) {
    return bundle_load_strings(bundle, "values", out);
}

int64_t attribute_find(Run *run, const json_t *attributes, const char *name) {
    int64_t bundle = json_get_integer(attributes, name);
    if (!bundle) {
        run_record(run, ERROR_INVALID, 0,
                   "the graph has no attribute \"%.200s\"; the graph's \"attributes\" lists those it has, and PUT "
                   "/v1/graphs/{name}/attributes adds more",
                   name);
    }
    return bundle;
}
