// A graph with its attributes and a job's result as GEXF 1.2, a piece at a time.
#pragma once

#include "server/tables/census.h"
#include "server/tables/table.h"

// In Gephi's units: a node's usual radius, and a good distance between nodes.
enum { GEXF_RADIUS = 10, GEXF_SPACING = 18 };

typedef struct {
    char title[16];
    const char *type; // in GEXF's words
} GexfColumn;

typedef struct {
    uint32_t color;
    double x, y;
    double room; // the largest radius that fits, or 0 for no position
} GexfLook;

// What a job says of the nodes.
typedef struct {
    const GexfColumn *columns;
    size_t column_count;
    // Called for each vertex once, in order. `values` has a null cell for each column.
    GexfLook (*describe)(void *context, uint32_t vertex, Cell *values);
    void *context;
} GexfResult;

// All of it must outlast the Gexf.
typedef struct {
    Bundle *graph;
    const Categories *names; // the nodes' labels; NULL uses the ids
    const uint32_t *degrees;
    Attributes attributes;
    GexfResult result;
} GexfSource;

typedef struct Gexf Gexf;

// Makes the table that of the graph's edges, and lasts as long as it. Refuses ids that XML cannot keep apart.
Gexf *gexf_start(Table *table, const GexfSource *source);

// Its context is a Gexf.
Producer gexf_produce;
