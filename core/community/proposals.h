// Where each of many nodes would best move, judged against clusters that stand still meanwhile.
#pragma once

#include "core/community/choice.h"

// Completes moves of which only `node` is set. A move depends on nothing but its node and the clustering.
void proposals_make(const Clustering *clustering, Tally tally, Move *moves, size_t count);
