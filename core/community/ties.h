// The edges inside one community: summed between its children, or one by one.
#pragma once

#include "core/base/memory.h"
#include "core/community/paths.h"

typedef struct {
    uint32_t from, to; // communities; from < to
    double weight;     // as uploaded, both directions added
} ChildTie;

typedef struct {
    ChildTie *items;
    uint32_t *order; // of the items: heaviest first, then by their ends
    size_t count;
} ChildTies;

// Lasts as long as the Scratch. Takes one pass over the members' edges.
bool ties_find(Scratch *scratch, const Csr *edges, const Hierarchy *tree, uint32_t parent, ChildTies *out);

// The entries of `edges` between a community's members, rising. Lasts as long as the Scratch.
const uint32_t *inner_edges_find(Scratch *scratch, const Csr *edges, const Hierarchy *tree, uint32_t community,
                                 size_t *count);
