// The proximity of siblings (Eq. 1). A child's profile is the mean of its members' rows, each over the root of its
// degree; two children's proximity is the product of their profiles.
#pragma once

#include "core/gne/embedding/workspace.h"
#include "core/graph/csr.h"

// A stretch of the tree's order.
typedef struct {
    uint32_t begin, size;
} Span;

typedef struct {
    uint32_t start;
    uint16_t count;
    uint16_t last; // the latest child to reach it, from 1
} ProfileColumn;

// The profiles of up to MAX_LANDMARKS children, by column: for each vertex, the children next to it.
typedef struct {
    const Csr *ordered;
    ProfileColumn *columns; // by vertex; all zero between uses
    uint32_t *touched;      // the vertices with a column
    uint32_t touched_count, child_count;
    float *values;
    uint8_t *children;
    Span spread;  // these columns are also in `whole`
    float *whole; // TILE_LANES numbers to a column
} Profiles;

enum { PROFILES_ENTRY_BYTES = sizeof(float) + sizeof(uint8_t) }; // what profiles_gather allocates
enum { PROFILES_SPREAD_BYTES = TILE_LANES * sizeof(float) };     // and profiles_spread, for each vertex

// Check run_ok afterwards.
Profiles profiles_new(Scratch *scratch, const Csr *ordered);

// Costs two passes over the children's rows. Call profiles_release afterwards, even on failure.
bool profiles_gather(Run *run, Profiles *profiles, const Span *children, uint32_t count);
void profiles_release(Profiles *profiles);

// For at most TILE_LANES children. Makes profiles_compare quicker on the edges that end in `span`.
bool profiles_spread(Run *run, Profiles *profiles, Span span);

// Fills the square tile with S. Returns whether any two children have a neighbour in common.
bool profiles_proximity(Run *run, const Profiles *profiles, MatrixF proximity);

// The proximity of any other child to each of these.
void profiles_compare(const Profiles *profiles, Span child, float *proximity);
