// Whether a split beats chance: the modularity that the same search finds in the network once it is rewired.
//
// A formula gives that to within about the margin that a split must lead by. So the network is rewired and searched
// only if the split lies near the threshold. The test needs nothing but the split, however that was found.
#pragma once

#include "core/community/partition.h"

typedef struct {
    double modularity, chance; // at the search's resolution
    bool stands;
    double cut; // the weight of the entries that join two parts
} Verdict;

// How much the caller needs to know.
typedef enum {
    CHANCE_HINT,    // whether it may stand; never rewires
    CHANCE_FIGURES, // the two numbers
    CHANCE_VERDICT,
} ChanceNeed;

// `part` labels the nodes from 0 to `count`. Unless the need is a hint, the network may be left rewired.
bool chance_judge(Run *run, Network *network, const uint32_t *part, uint32_t count, const PartitionParams *search,
                  ChanceNeed need, Verdict *out);

// For a network that has sizes and no arrays.
void chance_rehearse(Run *run, Network *network);
