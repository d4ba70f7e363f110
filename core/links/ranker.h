// From a candidate's signals to the chance that it is a hidden edge. The log-odds are a fixed function of the walk's
// mass, plus the mean of a few networks that learn what that misses. With little to learn from, they stay near 0.
#pragma once

#include "core/links/net.h"

typedef struct {
    // A signal x becomes (log(1 + |x| / knee) with x's sign − mean) / spread.
    float over_knee[MAX_SIGNALS], mean[MAX_SIGNALS], over_spread[MAX_SIGNALS];
    float base; // of the log-odds
    size_t net_count;
    Net nets[MAX_NETS];
} Ranker;

// Spoils the lessons' signals.
bool ranker_train(Run *run, Ranker *ranker, const Lessons *lessons, size_t nets, uint64_t seed);

// Fills `best` with the likeliest candidates of a vertex of the scout's view, by their numbers in the whole graph.
void ranker_suggest(const Ranker *ranker, const Scout *scout, unsigned slot, uint32_t vertex, Best *best);
