// A short list of other vertices for each vertex, best first.
#pragma once

#include "core/base/memory.h"

#include <stdint.h>
#include <string.h>

enum { LINKS_MAX_K = 100 };

typedef struct {
    uint32_t other;
    float score;
} Pick;

// A key for order_by_keys that puts larger scores first: the bits of a float that is not negative rise with it.
static inline uint32_t key_falling(float score) {
    uint32_t bits;
    memcpy(&bits, &score, sizeof bits);
    return ~bits;
}

// The best so far; the lowest vertex wins a tie.
typedef struct {
    Pick *picks;
    uint32_t count, room;
} Best;

static inline bool pick_beats(Pick a, Pick b) {
    return a.score > b.score || (a.score == b.score && a.other < b.other);
}

static inline bool best_admits(const Best *best, Pick pick) {
    return best->count < best->room || (best->count && pick_beats(pick, best->picks[best->count - 1]));
}

static inline void best_offer(Best *best, Pick pick) {
    if (!best_admits(best, pick)) {
        return;
    }
    best->count += best->count < best->room;
    uint32_t place = best->count - 1;
    for (; place > 0 && pick_beats(pick, best->picks[place - 1]); place--) {
        best->picks[place] = best->picks[place - 1];
    }
    best->picks[place] = pick;
}

typedef struct {
    uint32_t vertices, k;
    uint64_t *offsets; // one more than there are vertices
    Pick *picks;
} Lists;

// They are filled in any order, each in a room of its own, and then packed.
Lists lists_new(Scratch *scratch, size_t vertices, uint32_t k);
void lists_pack(Lists *lists);

static inline Best lists_begin(const Lists *lists, uint32_t vertex) {
    return (Best){lists->picks + (size_t)vertex * lists->k, .room = lists->k};
}

static inline void lists_end(const Lists *lists, uint32_t vertex, Best best) {
    lists->offsets[vertex + 1] = best.count;
}

static inline uint64_t lists_total(const Lists *lists) {
    return lists->offsets[lists->vertices];
}
