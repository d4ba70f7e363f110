// Two vertices link at most once, so hubs have fewer edges to each other than the block model expects, and it gives
// them small roles of their own beside the ones that they belong to.
// Without this, none of four dense heavy-tailed graphs of three communities gets that count.
#pragma once

#include "core/roles/model.h"

// Returns each such role to the one that it differs from only slightly.
bool hubs_return(Run *run, const Model *model, Partition *roles);
