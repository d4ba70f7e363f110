// The catalogue of graphs, their versions and their attributes. A name that is not there is ERROR_NOT_FOUND.
//
// A version is named by its bundle. It lasts, with its attributes, for as long as that is used or open.
#pragma once

#include "core/base/scope.h"
#include "server/store/store.h"

typedef struct {
    int64_t id, version, bundle;
    int64_t revision; // a hash, which changes with the attributes
    GraphShape shape;
} StoredGraph;

// Its newest version.
bool store_find_graph(Store *store, Run *run, const char *name, StoredGraph *out);
// Here and in the next, version 0 is the newest.
bool store_find_version(Store *store, Run *run, const char *name, int64_t version, StoredGraph *out);

// The graph as users see it.
json_t *store_describe_graph(Store *store, Run *run, const char *name, int64_t version);

// Rows of a listing, as users see them. The visitor borrows each, and returns whether to go on.
typedef struct {
    uint64_t offset;
    json_t *last; // if set, the listing goes on after this row, and counts nothing
    bool (*visit)(void *context, json_t *row);
    void *context;
    uint64_t total; // set before the first visit
} Listing;

// By name.
bool store_list_graphs(Store *store, Run *run, Listing *listing);

// An object from each attribute's name to its bundle, in the order they were added.
json_t *store_attributes(Store *store, Run *run, int64_t version_bundle);

// A change of a graph reads it and writes it back, so changes take turns. Holds the name to the end of the block; all
// the calls that change a graph, here and in versions.h, need that.
#define CHANGING_GRAPH(store, name)                              \
    SCOPED(store_end_turn) GraphTurn turn = {store, name, NULL}; \
    store_await_turn(&turn)

typedef struct GraphTurn {
    Store *store;
    const char *name;
    struct GraphTurn *next;
} GraphTurn;

void store_await_turn(GraphTurn *turn);
void store_end_turn(GraphTurn *turn);

// Adds columns to a version, or replaces them by name, up to the limit. Returns the graph as users see it.
json_t *store_put_attributes(Store *store, Run *run, int64_t version_bundle, const Attributes *attributes);

// From every version that has it.
bool store_delete_attribute(Store *store, Run *run, int64_t graph, const char *name);

// Deletes its jobs too with `cascade`; without it, having any is ERROR_CONFLICT.
bool store_delete_graph(Store *store, Run *run, int64_t graph, bool cascade);
