// The job in "align_to", as the two stages need it.
#pragma once

#include "core/roles/past.h"
#include "server/results/alignment.h"
#include "server/types/roles/parts.h"

// All zero for a job that is not aligned. Borrows from the job's inputs.
typedef struct {
    Scratch scratch;
    VertexMatch match;
    RoleLevel level;
    RolesPast roles;
    SimilarityPast similarity;
} Earlier;

// Loads it, and points both stages' parameters at whatever of it they can follow.
bool earlier_load(Job *job, const Graph *graph, const Flow *flow, SimilarityParams *solving, RolesParams *clustering,
                  Earlier *out);

// Its factors are needed by the first stage alone.
void earlier_drop_factors(Earlier *earlier);

// Stores what has changed since, and adds that to the summary.
bool earlier_compare(Job *job, const Earlier *earlier, const Roles *roles);

void earlier_free(Earlier *earlier);

// Counts what all these hold, and readies the parameters for a rehearsal. The factors count until `scratch` is freed.
void earlier_rehearse(const Job *job, Run *dry, const Flow *flow, SimilarityParams *solving, RolesParams *clustering,
                      Earlier *out);

// Counts what earlier_compare needs beyond that, once the roles are found.
void earlier_rehearse_compare(const Job *job, Run *dry);
