// The data folder and its SQLite database. Every call is thread-safe.
//
// What a call here has stored is on disk when it returns. Large things are written as bundles, in short transactions,
// and one last transaction makes them visible, so they are whole or absent. A bundle that is open stays readable even
// if its graph or job is deleted; a janitor thread removes it afterwards.
#pragma once

#include "core/graph/graph.h"
#include "server/data/bundle.h"

#include <jansson.h>

typedef struct Store Store;

// Makes the folder, locks it against a second daemon, and migrates the database. Refuses a database that is damaged or
// from a newer release, and leaves it as it is.
Store *store_open(Run *run, const char *folder, Cache *cache);
void store_close(Store *store);

// A nameless temporary file, or -1.
int store_spool(Store *store, Run *run);

// A consistent copy of the database in such a file, checked from end to end, or -1.
int store_backup(Store *store, Run *run);

// The database and its write-ahead log.
uint64_t store_bytes(const Store *store);

// What is free on the disk for graphs and results.
uint64_t store_room(const Store *store);
// The room that storing this many bytes takes, since they pass through the log.
uint64_t store_room_for(uint64_t bytes);

// With `shared`, arrays go through the cache. ERROR_GONE if the bundle has been swept away.
bool store_open_bundle(Store *store, Run *run, int64_t id, bool shared, Bundle *out);

// After ERROR_GONE, unless that has come too often, recovers the run for the caller to look again. `tries` starts at 0.
bool store_look_again(Run *run, unsigned *tries);
bool store_report_gone(Run *run);

typedef struct {
    Sink sink;
    Store *store;
    int64_t bundle; // 0 until an array has been written
    size_t written;
    uint64_t offered; // the bytes that it has been given, whether or not they were stored
    Buffer held;      // small arrays, each an Array and its bytes
    size_t hold_limit;
} StoreSink;

StoreSink store_sink(Store *store, Run *run);
// Call after the transaction that uses the bundle. If there was none, the bundle is removed.
void store_sink_close(StoreSink *sink);

// Gives the janitor a second to return the space of what was just deleted; it finishes the rest in the background.
void store_await_sweep(Store *store);

// Whether a thing that is done only once has been, and the record that it has.
bool store_is_marked(Store *store, Run *run, const char *name);
bool store_mark(Store *store, Run *run, const char *name);
