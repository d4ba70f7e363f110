// What split.c and bundling.c share.
#pragma once

#include "core/community/split.h"

typedef struct {
    uint32_t size, child;
    float share;  // of the volume
    bool tied;    // has edges to other parts
    bool settled; // has no structure, so needs no search
    bool arbitrary;
    uint32_t held_by; // the child of the precedent that held one of its members, or 0
} Part;

// A community's members fall into parts, and each child is a part or a bundle of them.
typedef struct {
    const Splitter *splitter;
    const Community *community;
    CommunityKind kind;
    Scratch scratch;
    uint32_t *members;
    uint32_t *part_of; // by member
    uint32_t part_count;
    Part *parts;
    SplitOutcome outcome;
} Split;

// Makes a child of each part that is tied or large, and deals the others out to bundles. `ranked` has the parts'
// numbers, largest first. Returns the number of children.
uint32_t bundling_assign(Split *split, const double *ranked, bool may_bundle);
