// What split.c, split_follow.c and bundling.c share.
#pragma once

#include "core/community/division.h"
#include "core/community/split.h"

// A graph has no structure if a component without any has this share of its volume.
#define NEARLY_ALL 0.9

enum { TOO_FEW_TO_TEST = 32 }; // vertices in a graph; chance divides so few about as well as anything

typedef struct {
    double share; // of the volume
    uint32_t size, child;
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
    uint32_t *former;  // as in a Following; NULL unless Leiden's parts follow earlier ones
    uint32_t part_count;
    Part *parts;
    double volume; // 0 unless the parts' shares and the outcome's cut are known
    SplitOutcome outcome;
} Split;

// Makes `parts`, with their sizes.
bool split_measure_parts(Split *split);

// Gives the outcome the modularity and the cut of the children, which are not always the parts that were tested.
bool split_score(Split *split, uint32_t children);

// Sorts the members by child and then by part, keeping their order otherwise, and describes the children.
bool split_arrange(Split *split, uint32_t children, CommunityKind usual);

// Finds the precedent, and whether the community is steady. Returns true if the earlier tree settles its split.
bool split_follow_precedent(Split *split, SplitMethod method, uint32_t above);

// division_find, from the precedent's parts if it has any.
bool split_follow_division(Split *split, const Subgraph *subgraph, const PartitionParams *search, PartsStatus status,
                           Division *out);

// Notes which earlier child held each part, if they may be bundled. A steady split keeps what only a search could tell.
void split_follow_parts(Split *split);

// Makes a child of each part that is tied or large, and deals the others out to bundles. `ranked` has the parts'
// numbers, largest first. Returns the number of children.
uint32_t bundling_assign(Split *split, const double *ranked, bool may_bundle);
