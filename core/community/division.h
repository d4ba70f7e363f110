// A community's parts by modularity, and which of them are no better than chance.
#pragma once

#include "core/community/chance.h"
#include "core/community/follow.h"

#define PART_STANDS UINT32_MAX

typedef struct {
    double share;   // of the volume
    uint32_t whole; // PART_STANDS, or one of the parts that chance alone tells this one from: the same for them all
    bool tied;      // has edges to other parts
    bool splinter;  // chance alone tells it from a large sibling
    bool settled;   // its whole is known to have no structure
} DivisionPart;

// What is known of the parts beforehand.
typedef enum { PARTS_UNTESTED, PARTS_EXEMPT, PARTS_ARBITRARY } PartsStatus;

typedef struct {
    uint32_t *part_of; // by member; the caller's
    uint32_t count;
    DivisionPart *parts;
    double volume, cut; // in the adjacency matrix's units; the cut is NaN once members have left their parts
    double chance;
    double fit;  // the modularity of all the parts as they were found, tied or not
    bool stands; // it has tied parts, and beats chance when they are taken together
} Division;

// The part that stands for this one and those that are joined to it. It is the first of them.
static inline uint32_t division_head(const Division *division, uint32_t part) {
    return division->parts[part].whole == PART_STANDS ? part : division->parts[part].whole;
}

// Each part is connected, and so is each whole. A part that is an entire component always stands.
//
// `following` may be NULL. If its parts have been tested and it does not search, they stand unless the formula for
// chance speaks against them, and none is joined or dissolved.
bool division_find(Scratch *scratch, const Subgraph *subgraph, const PartitionParams *search, PartsStatus status,
                   Following *following, Division *out);

// Leaves on the scratch what division_find does.
void division_rehearse(Scratch *scratch, CsrShape inside, bool follows);
