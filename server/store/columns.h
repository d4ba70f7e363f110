// Attributes on their way to a version; private to server/store.
#pragma once

#include "server/store/db.h"

// Columns whose values are stored, and which the version does not have yet.
typedef struct {
    Store *store;
    Run *run;
    json_t *bundles;  // from each name, in order, to a bundle that is shared, or to 0 for the next of `sinks`
    StoreSink *sinks; // NULL if only the names are wanted
    size_t count, most;
} NewColumns;

// The caller closes `out` even on failure, after the transaction that attaches it.
bool columns_write(Store *store, Run *run, const Attributes *attributes, NewColumns *out);

// A new version of a graph, beside its last.
typedef struct {
    int64_t last_bundle;
    const Ids *ids;
    const Attributes *attributes; // that came with it
    bool merge;                   // only their values replace the last version's, and not the whole columns
    bool names_only;
} Succession;

// Writes the attributes that came with the version, and those of the last that follow their ids into it.
bool columns_follow(Store *store, Run *run, const Succession *succession, NewColumns *out);

void columns_attach(Db *db, int64_t version_bundle, const NewColumns *columns);
void columns_close(NewColumns *columns);

// The names that the version would have with these added, as the keys of an object; NULL if they are too many.
json_t *columns_names_with(Store *store, Run *run, int64_t version_bundle, const Attributes *attributes);
