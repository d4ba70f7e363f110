#include "core/graph/key_ranks.h"

#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/base/simd.h"
#include "core/base/util.h"

enum { WORD_SHIFT = 6, WORD_MASK = 63, FREE_WORDS = 1024, KEYS_TO_A_WORD = 32, MOST_LANES = 8 };

typedef struct {
    const KeyRanks *ranks;
    const KeySpan *spans;
    unsigned level;
    Key least;
    _Atomic Key bound; // has every bit that some integer key has
    atomic_bool any, any_text;
} Pass;

KERNEL_INLINE uint64_t bit_at(const KeyRanks *ranks, Key key, unsigned level) {
    return (uint64_t)1 << ((key >> (WORD_SHIFT * (ranks->depth - 1 - level))) & WORD_MASK);
}

// The key's word in `level`; one level past the last, its rank.
KERNEL_INLINE uint32_t descend(const KeyRanks *ranks, Key key, unsigned level) {
    uint32_t index = key >> (WORD_SHIFT * ranks->depth);
    for (unsigned above = 0; above < level; above++) {
        const RankWord *word = &ranks->levels[above][index];
        uint64_t bits = atomic_load_explicit(&word->bits, memory_order_relaxed);
        index = word->before + __builtin_popcountll(bits & (bit_at(ranks, key, above) - 1));
    }
    return index;
}

KERNEL static void bound_span(void *context, size_t begin, size_t end, unsigned slot) {
    (void)end, (void)slot;
    Pass *pass = context;
    KeySpan span = pass->spans[begin];
    Key bound = 0, common = KEY_TEXT, all = 0;
    for (size_t i = 0; i < span.count; i++) {
        bound |= span.keys[i] & KEY_TEXT ? 0 : span.keys[i];
        common &= span.keys[i];
        all |= span.keys[i];
    }
    atomic_fetch_or(&pass->bound, bound);
    if (!common) {
        atomic_store(&pass->any, true);
    }
    if (all & KEY_TEXT) {
        atomic_store(&pass->any_text, true);
    }
}

KERNEL static void mark_span(void *context, size_t begin, size_t end, unsigned slot) {
    (void)end, (void)slot;
    const Pass *pass = context;
    const KeyRanks ranks = *pass->ranks;
    const KeySpan span = pass->spans[begin];
    unsigned level = pass->level;
    for (size_t i = 0; i < span.count; i++) {
        Key key = span.keys[i];
        if (key & KEY_TEXT) {
            continue;
        }
        _Atomic uint64_t *bits = &ranks.levels[level][descend(&ranks, key, level)].bits;
        uint64_t bit = bit_at(&ranks, key, level);
        if (!(atomic_load_explicit(bits, memory_order_relaxed) & bit)) {
            atomic_fetch_or_explicit(bits, bit, memory_order_relaxed);
        }
    }
}

// Most files need a single level. Threads that shared its bitmap would keep taking its cache lines from each other, so
// each lane marks its share of every span in a bitmap of its own.
typedef struct {
    const KeySpan *spans;
    size_t span_count, lanes, words;
    uint64_t *bitmaps;
} Lanes;

KERNEL static void mark_lane(void *context, size_t lane, size_t end, unsigned slot) {
    (void)end, (void)slot;
    const Lanes lanes = *(const Lanes *)context;
    uint64_t *bitmap = lanes.bitmaps + lane * lanes.words;
    for (size_t s = 0; s < lanes.span_count; s++) {
        const KeySpan span = lanes.spans[s];
        for (size_t i = span.count * lane / lanes.lanes, stop = span.count * (lane + 1) / lanes.lanes; i < stop; i++) {
            Key key = span.keys[i];
            if (!(key & KEY_TEXT)) {
                bitmap[key >> WORD_SHIFT] |= (uint64_t)1 << (key & WORD_MASK);
            }
        }
    }
}

static bool mark_only_level(Run *run, const KeySpan *spans, size_t span_count, size_t words, RankWord *level) {
    Lanes lanes = {spans, span_count, MIN(parallel_slots(run), MOST_LANES), .words = words};
    lanes.bitmaps = memory_zeroed(run, lanes.lanes * words, sizeof *lanes.bitmaps);
    bool ok = lanes.bitmaps && parallel_for(run, lanes.lanes, 1, mark_lane, &lanes);
    for (size_t i = 0; ok && i < words; i++) {
        uint64_t bits = 0;
        for (size_t lane = 0; lane < lanes.lanes; lane++) {
            bits |= lanes.bitmaps[lane * words + i];
        }
        atomic_store_explicit(&level[i].bits, bits, memory_order_relaxed);
    }
    memory_free(lanes.bitmaps);
    return ok;
}

// Its loops are much shorter once the compiler knows that there is one level.
KERNEL_INLINE KeyRanks single_level(const KeyRanks *ranks) {
    return (KeyRanks){.depth = 1, .levels = {ranks->levels[0]}, .count = ranks->count};
}

KERNEL_INLINE void rank_keys(KeyRanks ranks, KeySpan span) {
    for (size_t i = 0; i < span.count; i++) {
        Key key = span.keys[i];
        span.keys[i] = key & KEY_TEXT ? ranks.count + (key ^ KEY_TEXT) : descend(&ranks, key, ranks.depth);
    }
}

KERNEL static void rank_span(void *context, size_t begin, size_t end, unsigned slot) {
    (void)end, (void)slot;
    const Pass *pass = context;
    if (pass->ranks->depth == 1) {
        rank_keys(single_level(pass->ranks), pass->spans[begin]);
    } else {
        rank_keys(*pass->ranks, pass->spans[begin]);
    }
}

bool key_ranks_build(Run *run, const KeySpan *spans, size_t span_count, KeyRanks *out) {
    *out = (KeyRanks){.depth = 1};
    Pass pass = {.ranks = out, .spans = spans};
    bool ok = parallel_for(run, span_count, 1, bound_span, &pass);
    out->any_text = pass.any_text;
    if (!ok || !pass.any) {
        return ok;
    }
    size_t keys = 0;
    for (size_t i = 0; i < span_count; i++) {
        keys += spans[i].count;
    }
    size_t words = pass.bound >> WORD_SHIFT;
    for (; words > FREE_WORDS + keys / KEYS_TO_A_WORD; words >>= WORD_SHIFT) {
        out->depth++;
    }
    words++;
    for (pass.level = 0; pass.level < out->depth; pass.level++) {
        RankWord *level = out->levels[pass.level] = memory_zeroed(run, words, sizeof *level);
        if (!level || !(out->depth == 1 ? mark_only_level(run, spans, span_count, words, level)
                                        : parallel_for(run, span_count, 1, mark_span, &pass))) {
            return false;
        }
        out->sizes[pass.level] = words;
        out->count = 0;
        for (size_t i = 0; i < words; i++) {
            level[i].before = out->count;
            out->count += __builtin_popcountll(level[i].bits);
        }
        words = out->count;
    }
    return true;
}

// Whether the keys are all the integers from `least` to some other, as they are in many files.
static bool is_range(const KeyRanks *ranks, Key *least) {
    if (ranks->any_text || ranks->depth > 1 || ranks->count == 0) {
        return false;
    }
    const RankWord *words = ranks->levels[0];
    size_t first = 0, last = ranks->sizes[0] - 1;
    while (!words[first].bits) {
        first++;
    }
    while (!words[last].bits) {
        last--;
    }
    *least = first << WORD_SHIFT | __builtin_ctzll(words[first].bits);
    return (last << WORD_SHIFT | (WORD_MASK - __builtin_clzll(words[last].bits))) - *least + 1 == ranks->count;
}

KERNEL static void lower_span(void *context, size_t begin, size_t end, unsigned slot) {
    (void)end, (void)slot;
    const Pass *pass = context;
    const KeySpan span = pass->spans[begin];
    Key least = pass->least;
    for (size_t i = 0; i < span.count; i++) {
        span.keys[i] -= least;
    }
}

bool key_ranks_apply(Run *run, const KeyRanks *ranks, const KeySpan *spans, size_t span_count) {
    Pass pass = {.ranks = ranks, .spans = spans};
    if (is_range(ranks, &pass.least)) {
        return parallel_for(run, pass.least ? span_count : 0, 1, lower_span, &pass);
    }
    return parallel_for(run, span_count, 1, rank_span, &pass);
}

static void list_word(const KeyRanks *ranks, unsigned level, uint32_t index, uint32_t prefix, uint32_t *values) {
    const RankWord *word = &ranks->levels[level][index];
    uint32_t next = word->before;
    for (uint64_t bits = word->bits; bits; bits &= bits - 1, next++) {
        uint32_t value = prefix << WORD_SHIFT | __builtin_ctzll(bits);
        if (level + 1 >= MIN(ranks->depth, KEY_RANKS_MAX_LEVELS)) {
            values[next] = value;
        } else {
            list_word(ranks, level + 1, next, value, values);
        }
    }
}

void key_ranks_list(const KeyRanks *ranks, uint32_t *values) {
    for (uint32_t i = 0; i < ranks->sizes[0]; i++) {
        list_word(ranks, 0, i, i, values);
    }
}

void key_ranks_free(KeyRanks *ranks) {
    for (size_t level = 0; level < COUNT_OF(ranks->levels); level++) {
        memory_free(ranks->levels[level]);
    }
    *ranks = (KeyRanks){0};
}
