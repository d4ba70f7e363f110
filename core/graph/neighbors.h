// One vertex's edges in both directions, from a graph that lists each only at its source.
#pragma once

#include "core/base/memory.h"
#include "core/graph/graph.h"

typedef struct {
    size_t count;
    uint32_t *vertices; // rising
    double *out, *in;   // the weight from the vertex and to it, or 0; for an undirected edge, both
} Neighbors;

// Lasts as long as the Scratch. Takes one pass over the edges.
bool neighbors_find(Scratch *scratch, const Graph *graph, uint32_t vertex, Neighbors *out);
