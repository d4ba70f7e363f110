// The null model of a split: the same nodes and degrees, with edges rewired and weights dealt out afresh.
#pragma once

#include "core/community/network.h"

// Works in place. Loops stay where they are. A node whose edges are all heavy keeps that trait, as it keeps its degree.
bool network_rewire(Run *run, Network *network, uint64_t seed);
