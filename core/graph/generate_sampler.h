// What the two models share: every pair of vertices becomes an edge independently, in time linear in the edges.
//
// Vertices stand in a line, by position, so that each planted group is a range. A vertex holds tickets in proportion
// to its activity, and a pair with a and b tickets is joined with chance 1 - exp(-rate a b). Drawing the gap to the
// next winning ticket skips the losers.
#pragma once

#include "core/base/memory.h"
#include "core/graph/graph.h"

enum { SAMPLER_ACTIVITY_CLASSES = 16 };

typedef struct {
    Run *run;
    uint32_t vertices;
    uint64_t seed;
    uint32_t *vertex;       // by position
    uint64_t *first_ticket; // by position, and one past the end
    uint32_t *holder;       // ticket -> vertex
    // Vertices of like activity: their share of all, and their mean number of tickets.
    double class_share[SAMPLER_ACTIVITY_CLASSES], class_tickets[SAMPLER_ACTIVITY_CLASSES];
    unsigned classes;
} Sampler;

// The edges of one vertex, while they are drawn.
typedef struct SamplerRow SamplerRow;

// Calls sampler_link for each range of positions that the vertex at `position` may link to.
typedef void SamplerRanges(const void *model, uint32_t position, SamplerRow *row);

// Refuses at once a graph that the budget cannot hold. Lasts as long as the Scratch.
bool sampler_init(Scratch *scratch, uint32_t vertices, double expected_edges, bool heavy_tails, bool shuffle,
                  uint64_t seed, Sampler *sampler);

// The rate at which the share `density` of all pairs is joined.
double sampler_rate(const Sampler *sampler, double density);

// Draws the row's edges to the positions from `begin` up to `end`, which may be none.
void sampler_link(SamplerRow *row, uint32_t begin, uint32_t end, double rate);

bool sampler_draw(const Sampler *sampler, SamplerRanges *ranges, const void *model, double expected_edges,
                  Direction direction, Graph *graph);

// Adds an attribute whose value is g for the positions from starts[g] up to starts[g + 1].
bool sampler_label(const Sampler *sampler, const char *name, const uint32_t *starts, Attributes *truth);
