// Numbers the integer keys in use from 0, in rising order.
//
// A bitmap with running counts gives a key's rank. Where the keys are sparse, bitmaps nest: a level has a word only
// for each set bit of the level above, so memory follows the number of keys and never their size.
#pragma once

#include "core/graph/key.h"

enum { KEY_RANKS_MAX_LEVELS = 5 };

typedef struct {
    Key *keys;
    size_t count;
} KeySpan;

typedef struct {
    _Atomic uint64_t bits;
    uint32_t before; // set bits in the level's earlier words
} RankWord;

typedef struct {
    uint32_t count; // of distinct integer keys
    bool any_text;
    unsigned depth;
    size_t sizes[KEY_RANKS_MAX_LEVELS];
    RankWord *levels[KEY_RANKS_MAX_LEVELS]; // the coarsest first
} KeyRanks;

// The caller frees `out` even on failure.
bool key_ranks_build(Run *run, const KeySpan *spans, size_t span_count, KeyRanks *out);
void key_ranks_free(KeyRanks *ranks);

// Replaces each integer key by its rank, and each text key by `count` plus its number.
bool key_ranks_apply(Run *run, const KeyRanks *ranks, const KeySpan *spans, size_t span_count);

// Writes the `count` integers in rising order.
void key_ranks_list(const KeyRanks *ranks, uint32_t *values);
