#include "core/io/look_alikes.h"

#include "core/base/excerpt.h"
#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/base/relabel.h"
#include "core/base/util.h"
#include "core/io/reading.h"
#include "core/io/words.h"

#include <utf8proc.h>
#include <xxhash.h>

enum { LONGEST_FOLDED = 256, GRAIN = 1 << 14, AHEAD = 16 };

typedef struct {
    const Ids *ids;
    uint64_t *hashes;
    atomic_bool any_changed;
} Folding;

// Long ids stay as they are.
static Text fold(Text id, utf8proc_int32_t space[LONGEST_FOLDED + 1]) {
    const utf8proc_option_t form =
        UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE;
    if (id.size > LONGEST_FOLDED) {
        return id;
    }
    char *bytes = (char *)space, all = 0;
    for (size_t i = 0; i < id.size; i++) {
        bytes[i] = lower_case(id.data[i]);
        all |= id.data[i];
    }
    utf8proc_ssize_t size = (utf8proc_ssize_t)id.size;
    if (all & 0x80) {
        size = utf8proc_decompose((const uint8_t *)id.data, size, space, LONGEST_FOLDED, form);
        size = size < 0 || size > LONGEST_FOLDED ? -1 : utf8proc_reencode(space, size, form);
    }
    Text folded = size < 0 ? id : text_trim((Text){bytes, size});
    folded.size -= folded.size > 1 && folded.data[folded.size - 1] == '.';
    return folded;
}

static void hash_ids(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    Folding *folding = context;
    utf8proc_int32_t space[LONGEST_FOLDED + 1];
    bool changed = false;
    for (size_t vertex = begin; vertex < end; vertex++) {
        Text id = strings_at(&folding->ids->names, vertex), folded = fold(id, space);
        changed = changed || !text_equal(id, folded);
        folding->hashes[vertex] = XXH3_64bits(folded.data, folded.size);
    }
    if (changed) {
        folding->any_changed = true;
    }
}

// Ids with equal 64-bit hashes are taken to be alike; a rare mistake costs only a needless remark.
static bool same_hash(const void *hashes, uint32_t a, uint32_t b) {
    return ((const uint64_t *)hashes)[a] == ((const uint64_t *)hashes)[b];
}

static uint64_t count_repeats(Run *run, const uint64_t *hashes, uint32_t count, Arc *example) {
    FirstTable seen = {memory_zeroed(run, count, 2 * sizeof(uint32_t)), 2 * (size_t)count};
    uint64_t repeats = 0;
    for (uint32_t vertex = 0; seen.slots && vertex < count && run_ok(run); vertex++) {
        __builtin_prefetch(first_table_slot(seen, hashes[MIN(vertex + AHEAD, count - 1)]));
        uint32_t first = first_table_add(seen, hashes[vertex], vertex, same_hash, hashes);
        if (first < vertex && repeats++ == 0) {
            *example = (Arc){first, vertex};
        }
    }
    memory_free(seen.slots);
    return repeats;
}

bool note_look_alikes(Run *run, const Ids *ids, json_t *reading) {
    if (ids->numeric) {
        return true;
    }
    Folding folding = {.ids = ids, .hashes = memory_alloc(run, ids->names.count, sizeof(uint64_t))};
    Arc example = {0};
    uint64_t count = 0;
    if (folding.hashes && parallel_for(run, ids->names.count, GRAIN, hash_ids, &folding) && folding.any_changed) {
        count = count_repeats(run, folding.hashes, ids->names.count, &example);
    }
    memory_free(folding.hashes);
    return run_ok(run) &&
           (count == 0 || reading_set(run, reading, "warning",
                                      json_sprintf("'%s' and '%s' look alike but are two vertices; ids like that: %llu",
                                                   excerpt(strings_at(&ids->names, example.source)).text,
                                                   excerpt(strings_at(&ids->names, example.target)).text,
                                                   (unsigned long long)count)));
}
