// Tells a vertex that has moved from one that the earlier job had only misplaced.
//
// It takes strong evidence to believe in a move, and that holds for both of its ends. So a change of role is a
// correction if the earlier job was not sure of the vertex, and its earlier edges would have suited today's role too.
#pragma once

#include "core/roles/level.h"
#include "core/roles/partition.h"

// Rows are the earlier graph's vertices.
typedef struct {
    const RoleLevel *earlier;
    Partition was, is; // the last label of `was` stands for a vertex that lacks a role then or now
    Matrix homes;
    uint32_t *rival; // the next earlier role to weigh against a suspect's own, or NO_GROUP
    uint32_t suspects;
    bool *misplaced;
} Corrections;

// Finds the suspects. `earlier_vertex` has an item for each of today's `vertices`, which may be NO_VERTEX. Check
// run_ok.
Corrections corrections_suspect(Scratch *scratch, const RoleLevel *earlier, uint32_t earlier_vertices,
                                const RoleLevel *now, const uint32_t *earlier_vertex, uint32_t vertices);

// Fills in `misplaced`. It is all false before, so without suspects the earlier graph is not needed.
bool corrections_confirm(Run *run, const Csr *earlier_edges, Corrections *corrections);

void corrections_rehearse(Run *run, uint32_t earlier_vertices);
