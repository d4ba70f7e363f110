#include "core/graph/id_table.h"

#include "core/base/memory.h"
#include "core/base/random.h"
#include "core/base/simd.h"
#include "core/base/util.h"
#include "core/graph/graph.h"

#include <endian.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

// A short text's bytes fill `head` and the low three bytes of `tail`, whose top byte is its size plus 1. A long one has
// LONG_MARK there and part of its hash below; its `head` is its offset, above its size.
enum {
    FIRST_SLOTS = 64,
    LINE_SLOTS = 4,
    GROUP = 128,
    LONGEST_SHORT = 11,
    SIZE_BITS = 26,
    TOP_BYTE = 24,
    LONG_MARK = 0x7f
};

KERNEL_INLINE uint32_t four_bytes(const char *at) {
    uint32_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

// The pieces overlap unless the size happens to fit, so no byte outside the text is read.
KERNEL_INLINE IdProbe seek(Text text) {
    // No result depends on the seed. An address varies from run to run, so no file collides every time.
    uint64_t seed = (uintptr_t)id_table_find * 0x9e3779b97f4a7c15U;
    const uint8_t *bytes = (const uint8_t *)text.data;
    size_t size = text.size;
    IdProbe sought = {.tail = (uint32_t)(size + 1) << TOP_BYTE};
    if (size > LONGEST_SHORT) {
        sought.hash = XXH3_64bits_withSeed(text.data, size, seed);
        sought.tail = LONG_MARK << TOP_BYTE | (uint32_t)(sought.hash >> (64 - TOP_BYTE));
        return sought;
    }
    if (size >= 4) {
        sought.head = four_bytes(text.data) | (uint64_t)four_bytes(text.data + MIN(size - 4, 4)) << 32;
        sought.tail |= le32toh(four_bytes(text.data + size - 4)) >> 8;
    } else if (size > 0) {
        sought.head = bytes[0] | bytes[size / 2] << 8 | bytes[size - 1] << 16;
    }
    sought.hash = random_mix(sought.head + sought.tail * seed);
    return sought;
}

KERNEL_INLINE Text long_text(const IdTable *table, const IdSlot *slot) {
    return (Text){table->bytes.data + (slot->head >> SIZE_BITS), slot->head % (1U << SIZE_BITS)};
}

KERNEL_INLINE IdSlot *line_at(const IdTable *table, size_t line) {
    return &table->slots[line * LINE_SLOTS & table->mask];
}

// A bit for each slot of the cache line that is empty or may hold the text.
KERNEL_INLINE unsigned candidates_in(const IdSlot *line, Text text, const IdProbe *sought) {
    uint64_t compared = text.size > LONGEST_SHORT ? 0 : UINT64_MAX;
    unsigned hits = 0;
    for (unsigned i = 0; i < LINE_SLOTS; i++) {
        bool alike = (((line[i].head ^ sought->head) & compared) | (line[i].tail ^ sought->tail)) == 0;
        hits |= (unsigned)(alike | (line[i].tail == 0)) << i;
    }
    return hits;
}

KERNEL_INLINE bool ends_search(const IdTable *table, Text text, const IdSlot *candidate) {
    return text.size <= LONGEST_SHORT || !candidate->tail || text_equal(long_text(table, candidate), text);
}

// The text's slot, or the empty one where it belongs.
KERNEL_INLINE IdSlot *locate(const IdTable *table, Text text, const IdProbe *sought) {
    for (size_t at = sought->hash;; at++) {
        IdSlot *line = line_at(table, at);
        for (unsigned hits = candidates_in(line, text, sought); hits; hits &= hits - 1) {
            if (ends_search(table, text, line + __builtin_ctz(hits))) {
                return line + __builtin_ctz(hits);
            }
        }
    }
}

KERNEL_INLINE uint32_t number_in(const IdSlot *slot) {
    return slot->tail ? slot->number : ID_ABSENT;
}

Text id_table_text(const IdTable *table, uint32_t number) {
    const uint64_t *ends = (const uint64_t *)table->ends.data;
    uint64_t begin = number ? ends[number - 1] : 0;
    return (Text){ends[number] ? table->bytes.data + begin : "", ends[number] - begin};
}

static void fill_slot(const IdTable *table, IdSlot *slot, const IdProbe *sought, uint32_t number) {
    Text text = id_table_text(table, number);
    *slot = (IdSlot){sought->head, sought->tail, number};
    if (text.size > LONGEST_SHORT) {
        slot->head = (uint64_t)(text.data - table->bytes.data) << SIZE_BITS | text.size;
    }
}

KERNEL_INLINE IdProbe seek_ahead(const IdTable *table, Text text) {
    IdProbe sought = seek(text);
    if (table->slots) {
        __builtin_prefetch(line_at(table, sought.hash));
    }
    return sought;
}

static void refill_slots(IdTable *table) {
    for (uint32_t first = 0; first < table->count && run_ok(table->run); first += GROUP) {
        uint32_t count = MIN(GROUP, table->count - first);
        IdProbe sought[GROUP];
        for (uint32_t i = 0; i < count; i++) {
            sought[i] = seek_ahead(table, id_table_text(table, first + i));
        }
        for (uint32_t i = 0; i < count; i++) {
            fill_slot(table, locate(table, id_table_text(table, first + i), &sought[i]), &sought[i], first + i);
        }
    }
}

// Keeps the slots at most half full after `extra` more texts.
static bool make_room(IdTable *table, size_t extra) {
    size_t needed = 2 * (table->count + extra);
    if (table->slots && needed <= table->mask + 1) {
        return true;
    }
    if (table->count + extra > GRAPH_MAX_VERTICES) {
        return run_fail(table->run, ERROR_LIMIT, "the file has more ids than the limit of %u", GRAPH_MAX_VERTICES);
    }
    size_t size = FIRST_SLOTS;
    while (size < needed) {
        size *= 2;
    }
    IdSlot *slots = memory_zeroed(table->run, size, sizeof *slots);
    if (!slots) {
        return false;
    }
    table->bytes.run = table->ends.run = table->run;
    memory_free(table->slots);
    table->slots = slots;
    table->mask = size - 1;
    refill_slots(table);
    return run_ok(table->run);
}

static bool insert(IdTable *table, IdQuery *query, const IdProbe *sought) {
    IdSlot *slot = locate(table, query->text, sought);
    if (!slot->tail) {
        uint64_t end = table->bytes.size + query->text.size;
        if (query->text.size >> SIZE_BITS || end >> (64 - SIZE_BITS)) {
            return run_fail(table->run, ERROR_LIMIT, "a name has over 64 MiB, or all have over 256 GiB");
        }
        if (!buffer_append(&table->bytes, query->text.data, query->text.size) ||
            !buffer_append(&table->ends, &end, sizeof end)) {
            return false;
        }
        fill_slot(table, slot, sought, table->count++);
    }
    query->number = slot->number;
    return true;
}

void id_table_prepare(const IdTable *table, IdQuery *query) {
    query->probe = seek_ahead(table, query->text);
}

// Answers the query if its first cache line can. Otherwise fetches what a whole search will need next.
KERNEL_INLINE bool answer_at_once(const IdTable *table, IdQuery *query) {
    const IdSlot *line = line_at(table, query->probe.hash);
    unsigned hits = candidates_in(line, query->text, &query->probe);
    const IdSlot *slot = line + __builtin_ctz(hits | 1U << (LINE_SLOTS - 1));
    query->number = number_in(slot);
    if (query->text.size > LONGEST_SHORT && hits && slot->tail) {
        Text known = long_text(table, slot);
        __builtin_prefetch(known.data);
        __builtin_prefetch(known.data + known.size - 1);
        return false;
    }
    if (!hits) {
        __builtin_prefetch(line_at(table, query->probe.hash + 1));
    }
    return hits;
}

KERNEL void id_table_find_all(const IdTable *table, IdQuery *queries, size_t count) {
    if (!table->count) {
        for (size_t i = 0; i < count; i++) {
            queries[i].number = ID_ABSENT;
        }
        return;
    }
    for (size_t first = 0; first < count; first += GROUP) {
        IdQuery *open[GROUP];
        size_t open_count = 0;
        for (size_t i = first; i < MIN(first + GROUP, count); i++) {
            open[open_count] = &queries[i];
            open_count += !answer_at_once(table, &queries[i]);
        }
        for (size_t i = 0; i < open_count; i++) {
            open[i]->number = number_in(locate(table, open[i]->text, &open[i]->probe));
        }
    }
}

bool id_table_add_all(IdTable *table, IdQuery *queries, size_t count) {
    for (size_t first = 0; first < count; first += GROUP) {
        size_t size = MIN(GROUP, count - first);
        IdProbe sought[GROUP];
        if (!make_room(table, size)) {
            return false;
        }
        for (size_t i = 0; i < size; i++) {
            sought[i] = seek_ahead(table, queries[first + i].text);
        }
        for (size_t i = 0; i < size; i++) {
            if (!insert(table, &queries[first + i], &sought[i])) {
                return false;
            }
        }
    }
    return true;
}

uint32_t id_table_find(const IdTable *table, Text text) {
    IdProbe sought = seek(text);
    return table->count ? number_in(locate(table, text, &sought)) : ID_ABSENT;
}

bool id_table_add(IdTable *table, Text text, uint32_t *number) {
    IdQuery query = {.text = text};
    bool ok = id_table_add_all(table, &query, 1);
    *number = query.number;
    return ok;
}

void id_table_free(IdTable *table) {
    memory_free(table->slots);
    buffer_free(&table->bytes);
    buffer_free(&table->ends);
    *table = (IdTable){.run = table->run};
}
