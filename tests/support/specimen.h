// Small graphs of every awkward shape, each with its tree.
#pragma once

#include "tests/support/check.h"
#include "tests/support/galaxy.h"

typedef enum {
    SPECIMEN_PLANTED, // 4 groups of 4 groups of 25, in id order
    SPECIMEN_STAR,
    SPECIMEN_PATH,
    SPECIMEN_PAIRS,
    SPECIMEN_CLIQUE,
    SPECIMEN_BIPARTITE,
    SPECIMEN_ONE_VERTEX,
    SPECIMEN_NO_EDGES,
    SPECIMEN_WILD_WEIGHTS, // from 1e-30 to 1e30, with loops
    SPECIMEN_NOISE,        // uniformly random, and a few isolated vertices
    // The rest have given hierarchies.
    SPECIMEN_ONE_GROUP,
    SPECIMEN_TWIN_GROUPS, // all with the same neighbours
    SPECIMEN_MANY_GROUPS, // over a thousand siblings
    SPECIMEN_TWELVE_LEVELS,
    SPECIMEN_DEEPEST,     // 18 levels
    SPECIMEN_CATERPILLAR, // 12 levels, on each of which one group splits in ten
    SPECIMEN_COUNT,
} SpecimenKind;

typedef struct {
    Graph graph;
    GraphShape shape;
    Attribute columns[HIERARCHY_MAX_DEPTH];
    HierarchyParams params;
    Csr adjacency;
    // Set by specimen_grow.
    Hierarchy tree;
    Csr ordered;
    TreeView view;
} Specimen;

// Makes the graph and default parameters. The second takes over a graph instead.
void specimen_init(Run *run, SpecimenKind kind, Specimen *out);
void specimen_adopt(Run *run, Graph graph, Specimen *out);

// Builds the tree from `params`.
void specimen_grow(Run *run, Specimen *specimen);

void specimen_free(Specimen *specimen);

// Group fixtures that make each test's state a Run of one thread.
int specimen_open_run(void **state);
int specimen_close_run(void **state);
