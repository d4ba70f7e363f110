#include "server/data/graph_bundle.h"

#include "server/base/json.h"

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
           (!edges->weights || sink_put(sink, "weights", edges->weights, csr_entries(edges), sizeof *edges->weights)) &&
           (!graph->ids.sides || sink_put(sink, "sides", graph->ids.sides, edges->rows, sizeof *graph->ids.sides));
}

bool graph_load_ids(Bundle *bundle, Ids *out) {
    const uint32_t *facts = bundle_load(bundle, "facts", NULL);
    out->numeric = facts && facts[FACT_NUMERIC_IDS];
    out->sides = bundle_find(bundle, "sides") ? bundle_load(bundle, "sides", NULL) : NULL;
    return facts && bundle_load_strings(bundle, "ids", &out->names) && run_ok(bundle->run);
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

json_t *shape_json(const GraphShape *shape) {
    bool known = shape->direction != DIRECTION_UNKNOWN;
    return json_pack("{sI sI so sb sI sI sI}", "vertices", (json_int_t)shape->vertices, "edges",
                     (json_int_t)shape->edges, "directed",
                     known ? json_boolean(shape->direction == DIRECTION_DIRECTED) : json_null(), "weighted",
                     shape->weighted, "components", (json_int_t)shape->components, "isolated",
                     (json_int_t)shape->isolated, "self_loops", (json_int_t)shape->self_loops);
}

GraphShape shape_from_json(const json_t *json) {
    bool directed = json_get_boolean(json, "directed");
    return (GraphShape){.vertices = (size_t)json_get_integer(json, "vertices"),
                        .edges = (size_t)json_get_integer(json, "edges"),
                        .components = (size_t)json_get_integer(json, "components"),
                        .isolated = (size_t)json_get_integer(json, "isolated"),
                        .self_loops = (size_t)json_get_integer(json, "self_loops"),
                        .weighted = json_get_boolean(json, "weighted"),
                        .direction = !json_has(json, "directed") ? DIRECTION_UNKNOWN
                                     : directed                  ? DIRECTION_DIRECTED
                                                                 : DIRECTION_UNDIRECTED};
}

bool attribute_write(Sink *sink, const Attribute *column) {
    return sink_put_strings(sink, "values", &column->values) &&
           (!column->vertices ||
            sink_put(sink, "vertices", column->vertices, column->values.count, sizeof *column->vertices));
}

bool attribute_load(Bundle *bundle, Attribute *out) {
    out->vertices = bundle_find(bundle, "vertices") ? bundle_load(bundle, "vertices", NULL) : NULL;
    return bundle_load_strings(bundle, "values", &out->values) && run_ok(bundle->run);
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
