// Graphs and attributes as bundles. What is loaded belongs to the bundle: do not free it.
#pragma once

#include "core/graph/ledger.h"
#include "server/base/json.h"
#include "server/data/bundle.h"

#include <jansson.h>

bool graph_write(Sink *sink, const Graph *graph);
bool graph_load(Bundle *bundle, Graph *out);
// Only the ids, which is all that most tables need.
bool graph_load_ids(Bundle *bundle, Ids *out);
Direction graph_load_direction(Bundle *bundle);

// More arrays for a graph's bundle, which only a change of its edges reads.
bool ledger_write(Sink *sink, const Graph *graph, const Ledger *ledger);
bool ledger_load(Bundle *bundle, Ledger *out);

// A sink that keeps only a digest of its arrays' bytes, which it prints in hexadecimal.
enum { GRAPH_DIGEST_SIZE = 33 };
typedef struct {
    Sink sink;
    uint64_t hash[2];
} DigestSink;
DigestSink digest_sink(Run *run);
void digest_print(const DigestSink *sink, char digest[GRAPH_DIGEST_SIZE]);

// Equal for equal graphs.
void ledger_digest(Run *run, const Graph *graph, const Ledger *ledger, char digest[GRAPH_DIGEST_SIZE]);
void graph_digest(Run *run, const Graph *graph, char digest[GRAPH_DIGEST_SIZE]);

// With the names that users see in a graph.
json_t *shape_json(const GraphShape *shape);
GraphShape shape_from_json(const json_t *json);

bool attribute_write(Sink *sink, const Attribute *column);
// Leaves the name as it is.
bool attribute_load(Bundle *bundle, Attribute *out);

// In an object from each attribute's name to its bundle; ERROR_INVALID and 0 if there is none.
int64_t attribute_find(Run *run, const json_t *attributes, const char *name);
