// Where the block model does not hold, many divisions fit about equally well, and a search finds one of them by
// chance. The roles are then what many hasty searches, each from a start of its own, have in common.
#pragma once

#include "core/roles/model.h"
#include "core/roles/stability.h"

typedef struct {
    uint32_t wanted; // roles, or 0
    uint32_t most;   // roles on a ballot, unless more are wanted
    uint32_t groups; // the most that a ballot starts from
    uint64_t seed;
} VoteParams;

// Casts ballots until a third of them gives much the same roles as all do, or the graph's size allows no more. Juries
// of a third or less elect the rivals, and every confidence is 1.
bool vote_roles(Run *run, const Model *model, MatrixF units, const VoteParams *params, Partition *out, Rivals *rivals);

void vote_rehearse(Run *run, const Model *model, MatrixF units, const VoteParams *params);
