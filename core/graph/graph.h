// A graph as users gave it, in canonical form: two files that describe one graph give equal bytes here.
#pragma once

#include "core/base/text.h"
#include "core/graph/attributes.h"
#include "core/graph/csr.h"

#define NO_VERTEX UINT32_MAX
#define GRAPH_MAX_VERTICES (UINT32_MAX / 2)

typedef enum { DIRECTION_UNKNOWN, DIRECTION_UNDIRECTED, DIRECTION_DIRECTED } Direction;

// The two kinds of vertex in a two-mode graph. If an id is on both sides, each id begins with its side's name and ':'.
enum { SIDE_A, SIDE_B, SIDE_PREFIX_BYTES = 2 };
extern const char *const SIDE_NAMES[2], *const SIDE_PREFIXES[2];
#define SIDE_ATTRIBUTE "side"

// A vertex is its position here.
typedef struct {
    Strings names;
    bool numeric;   // all are plain integers, in numeric order; otherwise the order is by bytes
    uint8_t *sides; // NULL unless the graph is two-mode
} Ids;

// Binary search. NO_VERTEX if there is none.
uint32_t ids_find(const Ids *ids, Text id);

// Whether `id` is 0 or matches -?[1-9][0-9]*, at any length.
bool id_is_integer(Text id);

// Orders two plain integers by value.
int id_compare_integers(Text a, Text b);

typedef struct {
    Ids ids;
    Direction direction;
    Csr edges; // weights are positive and finite; an undirected edge is held once, with source <= target
} Graph;

void graph_free(Graph *graph);

// What a memory estimate may know before the graph is loaded.
typedef struct {
    size_t vertices, edges, components, isolated, self_loops;
    bool weighted;
    Direction direction;
} GraphShape;

bool graph_measure(Run *run, const Graph *graph, GraphShape *out);
