// The neighbours that one vertex has in common with others, at a cost that follows the smaller of the two degrees.
#pragma once

#include "core/graph/csr.h"

typedef struct {
    const Csr *lists; // symmetric
    uint32_t *rank;   // of each vertex in the marked list, from 1; otherwise 0
    uint32_t marked;
} Common;

// A neighbour of both, by its entry in each one's list.
typedef struct {
    uint64_t own, other;
} Meeting;

// For one thread. Check run_ok afterwards.
static inline Common common_new(Scratch *scratch, const Csr *lists) {
    return (Common){lists, .rank = scratch_zeroed(scratch, lists->rows, sizeof(uint32_t))};
}

// One for each slot of parallel_for.
Common *commons_new(Scratch *scratch, const Csr *lists);

// Takes the place of the vertex that was marked.
void common_mark(Common *common, uint32_t vertex);

typedef void Meet(void *context, Meeting meeting);

// Calls `meet`, unless it is NULL, for each in rising order. Returns how many there are.
static inline uint32_t common_visit(const Common *common, uint32_t other, Meet *meet, void *context) {
    enum { SEARCH_COST = 16 }; // of one bisection, in entries that could be scanned
    const Csr *lists = common->lists;
    const uint64_t *own = lists->offsets + common->marked;
    uint32_t count = 0;
    if (csr_degree(lists, other) / SEARCH_COST <= own[1] - own[0]) {
        for (uint64_t entry = lists->offsets[other]; entry < lists->offsets[other + 1]; entry++) {
            uint32_t rank = common->rank[lists->columns[entry]];
            count += rank != 0;
            if (meet && rank) {
                meet(context, (Meeting){own[0] + rank - 1, entry});
            }
        }
        return count;
    }
    for (uint64_t entry = own[0]; entry < own[1]; entry++) {
        uint64_t found = csr_find(lists, other, lists->columns[entry]);
        count += found != NO_ENTRY;
        if (meet && found != NO_ENTRY) {
            meet(context, (Meeting){entry, found});
        }
    }
    return count;
}
