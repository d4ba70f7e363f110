// A pruned walk from one vertex. From its neighbours it takes three more steps, or two on a two-mode graph, where a
// third would end on the wrong side. Each step reads a fixed number of list entries, from the vertices with most mass
// for their size, and carries several differently weighted sums over the paths so far.
//
// The last step reaches most vertices, of which few matter. So it carries mass alone, and once the caller has chosen
// the candidates, it is taken again to bring them their sums.
#pragma once

#include "core/links/effort.h"
#include "core/links/view.h"

enum { MAX_STEPS = 3, TYPED_STEPS = 2 };

// The first sums of every step. Mass is that of a plain random walk; after one step, it is resource allocation.
enum { SUM_MASS, SUM_SOFT, SUM_SHARP, SUM_COUNT };

typedef struct {
    const View *view;
    uint32_t steps, allowed; // entries for each step
    uint32_t plenty;         // with this many vertices reached, the last step need not look for more
    bool hurried;            // and then it is left out
    bool typed;              // the graph has directions or weights
    uint32_t start;
    uint64_t *linked; // a bit for the start, and for each vertex that it has an edge to

    // Each vertex that is reached gets a place, and each candidate a row. Both count from 1.
    uint32_t *place_of, *reached, count;
    uint16_t *row_of;
    float *masses;                  // by place, of the steps that end on the right side
    Lanes *sums[MAX_STEPS];         // by place; the last step's by row
    Lanes *typed_sums[TYPED_STEPS]; // over paths of certain directions, or weighted by strength
    uint32_t reached_by[MAX_STEPS]; // later places have no sums for that step
    uint32_t *beam, beam_count;     // the places that a step starts from

    float *keys; // these two are room for a number at each place, which the caller may use too
    uint32_t *spare;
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

// For one thread. It has places for walk_reach to add twice the effort's candidates.
Walk walk_new(Scratch *scratch, const View *view, Effort effort);

// Each walk is these three in turn. The first gives the masses, and the second the rows and the last step's sums.
void walk_from(Walk *walk, uint32_t start);
void walk_to(Walk *walk, const uint32_t *candidates, uint32_t count);
void walk_clear(Walk *walk, const uint32_t *candidates, uint32_t count);
