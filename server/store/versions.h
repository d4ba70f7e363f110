// Storing a graph's first version, and its later ones.
#pragma once

#include "core/io/read.h"
#include "server/store/graphs.h"

typedef enum {
    GRAPH_CREATE,  // or only add the attributes, if the name has this very graph; any other is ERROR_CONFLICT
    GRAPH_REPLACE, // a column of the new version replaces the one of its name
    GRAPH_AMEND,   // only its values do; the graph keeps its reading
} GraphChangeKind;

// A request that must take effect only once.
typedef struct {
    const char *idempotency_key; // NULL if there is none
    const char *digest;          // of all that it asks
} Receipt;

typedef struct {
    const char *name;
    GraphChangeKind kind;
    const ReadGraph *made; // to amend, it may have no graph, which changes nothing
    Receipt receipt;
    bool dry_run;
} GraphChange;

// Returns the graph as users see it, and after GRAPH_AMEND the `change` too. The attributes of the last version follow
// their ids. A change that leaves all as it was makes no new version.
json_t *store_change_graph(Store *store, Run *run, const GraphChange *change, bool *created);

// What an earlier change with this key returned, or NULL. ERROR_INVALID if it asked for something else.
json_t *store_find_receipt(Store *store, Run *run, int64_t graph, Receipt receipt);

// An object with the version's `reading` and `precedent`.
json_t *store_first_reading(Store *store, Run *run, int64_t version_bundle);
