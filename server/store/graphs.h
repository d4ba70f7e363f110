// The catalogue of graphs and their attributes. A name that is not there is ERROR_NOT_FOUND.
#pragma once

#include "server/store/store.h"

typedef struct {
    int64_t id, bundle;
    int64_t revision; // a hash, which changes with the attributes
    GraphShape shape;
} StoredGraph;

bool store_find_graph(Store *store, Run *run, const char *name, StoredGraph *out);

// The graph as users see it.
json_t *store_describe_graph(Store *store, Run *run, const char *name);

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

// Stores a graph with its attributes, or only the attributes if the name has this very graph. Any other graph under the
// name is ERROR_CONFLICT. This and the next return the graph as users see it.
json_t *store_put_graph(Store *store, Run *run, const char *name, const Graph *graph, const Attributes *attributes,
                        const json_t *reading, bool *created);

// What store_put_graph would give, with nothing stored.
json_t *store_try_graph(Store *store, Run *run, const char *name, const Graph *graph, const Attributes *attributes,
                        json_t *reading);

bool store_delete_attribute(Store *store, Run *run, int64_t graph, const char *name);

// Adds columns, or replaces them by name, up to the limit for a graph.
json_t *store_put_attributes(Store *store, Run *run, int64_t graph, const Attributes *attributes);

// An object from each attribute's name to its bundle, in the order they were added.
json_t *store_attributes(Store *store, Run *run, int64_t graph);

// Deletes its jobs too with `cascade`; without it, having any is ERROR_CONFLICT.
bool store_delete_graph(Store *store, Run *run, int64_t graph, bool cascade);
