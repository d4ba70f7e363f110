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

bool ledger_write(Sink *sink, const Graph *graph, const Ledger *ledger) {
    return (!ledger->ways ||
            sink_put(sink, "ledger.ways", ledger->ways, ledger_way_bytes(csr_entries(&graph->edges)), 1)) &&
           (!ledger->parts || (sink_put(sink, "ledger.arcs", ledger->arcs, ledger->parts, sizeof *ledger->arcs) &&
                               sink_put(sink, "ledger.weights", ledger->weights, ledger->parts, sizeof(double))));
}

bool ledger_load(Bundle *bundle, Ledger *out) {
    *out = (Ledger){.ways = bundle_find(bundle, "ledger.ways") ? bundle_load(bundle, "ledger.ways", NULL) : NULL};
    if (bundle_find(bundle, "ledger.arcs")) {
        out->arcs = bundle_load(bundle, "ledger.arcs", &out->parts);
        out->weights = bundle_load(bundle, "ledger.weights", NULL);
    }
    return run_ok(bundle->run);
}

// A graph's arrays are always whole.
static bool add_to_digest(Sink *sink, const Array *array, RowSource source) {
    uint64_t *hash = ((DigestSink *)sink)->hash;
    XXH128_hash_t chain[2] = {{hash[0], hash[1]}, XXH3_128bits(source.whole, array->rows * array->row_bytes)};
    XXH128_hash_t sum = XXH3_128bits(chain, sizeof chain);
    hash[0] = sum.low64;
    hash[1] = sum.high64;
    return true;
}

DigestSink digest_sink(Run *run) {
    return (DigestSink){.sink = {run, add_to_digest}};
}

void digest_print(const DigestSink *sink, char digest[GRAPH_DIGEST_SIZE]) {
    snprintf(digest, GRAPH_DIGEST_SIZE, "%016" PRIx64 "%016" PRIx64, sink->hash[1], sink->hash[0]);
}

void graph_digest(Run *run, const Graph *graph, char digest[GRAPH_DIGEST_SIZE]) {
    DigestSink sink = digest_sink(run);
    graph_write(&sink.sink, graph);
    digest_print(&sink, digest);
}

void ledger_digest(Run *run, const Graph *graph, const Ledger *ledger, char digest[GRAPH_DIGEST_SIZE]) {
    DigestSink sink = digest_sink(run);
    ledger_write(&sink.sink, graph, ledger);
    digest_print(&sink, digest);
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
