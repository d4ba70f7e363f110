// A pruned walk from one vertex. From its neighbours it takes three more steps, or two on a two-mode graph, where a
// third would end on the wrong side. Each step reads a fixed number of list entries, from the vertices with most mass
// for each edge, and carries several differently weighted sums over the paths so far.
#pragma once

#include "core/links/view.h"

enum { MAX_STEPS = 3, TYPED_STEPS = 2 };

// The sums that others read. Mass is that of a plain random walk; after one step, it is resource allocation.
enum { SUM_MASS, SUM_SOFT, SUM_SHARP, SUM_COUNT };

typedef struct {
    const View *view;
    uint32_t steps, allowed; // entries for each step
    bool typed;              // the graph has directions or weights

    // Each vertex that is reached gets a place, from 1.
    uint32_t *place_of, *reached, count;
    size_t places;                  // the most that there can be
    uint32_t reached_by[MAX_STEPS]; // `count` after each step; later places have no sums for it
    Lanes *sums[MAX_STEPS];
    Lanes *typed_sums[TYPED_STEPS]; // over paths of certain directions, or weighted by strength
    uint64_t *linked;               // a bit for the start, and for each vertex that it has an edge to

    float *keys; // room for a number at each place
    uint32_t *costs, *chosen;
    uint32_t start;
} Walk;

static inline bool walk_linked(const Walk *walk, uint32_t vertex) {
    return walk->linked[vertex / 64] >> vertex % 64 & 1;
}

// The vertex's place, which is new if the walk has not reached it.
static inline uint32_t walk_reach(Walk *walk, uint32_t vertex) {
    if (!walk->place_of[vertex]) {
        walk->place_of[vertex] = walk->count;
        walk->reached[walk->count++] = vertex;
    }
    return walk->place_of[vertex];
}

// For one thread. `work` is the entries that one walk may read, and `spare` the places that walk_reach may add.
Walk walk_new(Scratch *scratch, const View *view, size_t work, size_t spare);

// The sums hold until walk_clear, which must come before the next.
void walk_from(Walk *walk, uint32_t start);
void walk_clear(Walk *walk);
