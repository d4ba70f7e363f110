// Which edges are hidden, as a function of their ends. The edges fall at random into ten folds, an arc apart from its
// reverse, and one fold is hidden at a time.
#pragma once

#include "core/base/random.h"
#include "core/links/graph.h"

enum { FOLDS = 10, EXAM_FOLD = 0, NO_FOLD = FOLDS };

typedef struct {
    uint64_t seed;
    unsigned wanted;   // the fold that suggestions should find
    unsigned withheld; // one that is treated as if the graph never had it
} Hiding;

#define HIDE_NOTHING ((Hiding){0, NO_FOLD, NO_FOLD})

static inline unsigned hiding_fold(Hiding hiding, const LinkGraph *graph, uint32_t source, uint32_t target) {
    bool turned = !graph->shape.directed && source > target;
    uint64_t edge = turned ? (uint64_t)target << 32 | source : (uint64_t)source << 32 | target;
    return (unsigned)(random_hash(hiding.seed, edge) % FOLDS);
}

static inline bool hiding_shows(Hiding hiding, const LinkGraph *graph, uint32_t source, uint32_t target) {
    unsigned fold = hiding_fold(hiding, graph, source, target);
    return fold != hiding.wanted && fold != hiding.withheld;
}

// Whether an entry of this vertex's list is an edge that its suggestions should find. Accepts NO_ENTRY.
static inline bool hiding_wants(Hiding hiding, const LinkGraph *graph, uint32_t vertex, uint64_t entry) {
    return entry != NO_ENTRY && link_points(graph, entry, WAY_OUT) &&
           hiding_fold(hiding, graph, vertex, graph->lists.columns[entry]) == hiding.wanted;
}

// How many of those the vertex has.
static inline uint32_t hiding_count(Hiding hiding, const LinkGraph *graph, uint32_t vertex) {
    uint32_t count = 0;
    for (uint64_t entry = graph->lists.offsets[vertex]; entry < graph->lists.offsets[vertex + 1]; entry++) {
        count += hiding_wants(hiding, graph, vertex, entry);
    }
    return count;
}
