#include "core/graph/id_table.h"

#include "core/base/memory.h"
#include "core/base/random.h"
#include "core/base/util.h"
#include "core/graph/graph.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FIRST_SLOTS = 64, OFFSET_BITS = 40, GROUP = 64 };

static const uint64_t OFFSET_MASK = ((uint64_t)1 << OFFSET_BITS) - 1;
static const uint64_t OCCUPIED = (uint64_t)1 << 63;

typedef struct {
    uint32_t number, size;
} Record;

static inline uint64_t hash_of(const IdTable *table, Text text) {
    return XXH3_64bits_withSeed(text.data, text.size, table->seed) | OCCUPIED;
}

static inline Text record_at(const IdTable *table, uint64_t offset, uint32_t *number) {
    Record record;
    memcpy(&record, table->records.data + offset, sizeof record);
    *number = record.number;
    return (Text){table->records.data + offset + sizeof record, record.size};
}

// The next slot from `at` that is empty or carries the hash's tag.
static inline size_t next_candidate(const IdTable *table, uint64_t hash, size_t at) {
    at &= table->mask;
    while (table->slots[at] && (table->slots[at] ^ hash) > OFFSET_MASK) {
        at = (at + 1) & table->mask;
    }
    return at;
}

// Most ids are too short to be worth a call to memcmp.
static inline bool same_text(Text a, Text b) {
    if (a.size != b.size || a.size < sizeof(uint64_t)) {
        return text_equal(a, b);
    }
    uint64_t x, y, difference = 0;
    for (size_t at = 0; at < a.size; at += sizeof x) {
        memcpy(&x, a.data + MIN(at, a.size - sizeof x), sizeof x);
        memcpy(&y, b.data + MIN(at, a.size - sizeof y), sizeof y);
        difference |= x ^ y;
    }
    return difference == 0;
}

// Leaves `at` on the text's slot, or on the empty one where it belongs.
static inline uint32_t probe(const IdTable *table, Text text, uint64_t hash, size_t *at) {
    for (;; ++*at) {
        *at = next_candidate(table, hash, *at);
        if (!table->slots[*at]) {
            return ID_ABSENT;
        }
        uint32_t number;
        if (same_text(record_at(table, table->slots[*at] & OFFSET_MASK, &number), text)) {
            return number;
        }
    }
}

static uint64_t offset_of(const IdTable *table, uint32_t number) {
    return ((const uint64_t *)table->offsets.data)[number];
}

Text id_table_text(const IdTable *table, uint32_t number) {
    return record_at(table, offset_of(table, number), &number);
}

static void refill_slots(IdTable *table) {
    for (uint32_t first = 0; first < table->count && run_ok(table->run); first += GROUP) {
        uint32_t count = MIN(GROUP, table->count - first);
        uint64_t hashes[GROUP];
        for (uint32_t i = 0; i < count; i++) {
            hashes[i] = hash_of(table, id_table_text(table, first + i));
            __builtin_prefetch(&table->slots[hashes[i] & table->mask]);
        }
        for (uint32_t i = 0; i < count; i++) {
            size_t at = hashes[i] & table->mask;
            while (table->slots[at]) {
                at = (at + 1) & table->mask;
            }
            table->slots[at] = (hashes[i] & ~OFFSET_MASK) | offset_of(table, first + i);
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
    uint64_t *slots = memory_zeroed(table->run, size, sizeof *slots);
    if (!slots) {
        return false;
    }
    if (!table->slots) {
        // No result depends on the seed. An address varies from run to run, so no file collides every time.
        table->seed = random_mix((uintptr_t)slots);
        table->records.run = table->offsets.run = table->run;
    }
    memory_free(table->slots);
    table->slots = slots;
    table->mask = size - 1;
    refill_slots(table);
    return run_ok(table->run);
}

static bool insert(IdTable *table, IdQuery *query) {
    size_t at = query->hash;
    query->number = probe(table, query->text, query->hash, &at);
    if (query->number != ID_ABSENT) {
        return true;
    }
    uint64_t offset = table->records.size;
    Record record = {table->count, (uint32_t)query->text.size};
    if (!buffer_append(&table->records, &record, sizeof record) ||
        !buffer_append(&table->records, query->text.data, query->text.size) ||
        !buffer_append(&table->offsets, &offset, sizeof offset)) {
        return false;
    }
    table->slots[at] = (query->hash & ~OFFSET_MASK) | offset;
    query->number = table->count++;
    return true;
}

static inline void hash_group(const IdTable *table, IdQuery *queries, size_t count) {
    for (size_t i = 0; i < count; i++) {
        queries[i].hash = hash_of(table, queries[i].text);
        __builtin_prefetch(&table->slots[queries[i].hash & table->mask]);
    }
}

void id_table_find_all(const IdTable *table, IdQuery *queries, size_t count) {
    if (!table->count) {
        for (size_t i = 0; i < count; i++) {
            queries[i].number = ID_ABSENT;
        }
        return;
    }
    for (size_t first = 0; first < count; first += GROUP) {
        IdQuery *group = queries + first;
        size_t size = MIN(GROUP, count - first), at[GROUP];
        hash_group(table, group, size);
        for (size_t i = 0; i < size; i++) {
            at[i] = next_candidate(table, group[i].hash, group[i].hash);
            const char *record = table->records.data + (table->slots[at[i]] & OFFSET_MASK);
            __builtin_prefetch(record);
            __builtin_prefetch(record + sizeof(Record) + group[i].text.size - 1);
        }
        for (size_t i = 0; i < size; i++) {
            group[i].number = probe(table, group[i].text, group[i].hash, &at[i]);
        }
    }
}

bool id_table_add_all(IdTable *table, IdQuery *queries, size_t count) {
    for (size_t first = 0; first < count; first += GROUP) {
        size_t size = MIN(GROUP, count - first);
        if (!make_room(table, size)) {
            return false;
        }
        hash_group(table, queries + first, size);
        for (size_t i = first; i < first + size; i++) {
            if (!insert(table, &queries[i])) {
                return false;
            }
        }
    }
    return true;
}

uint32_t id_table_find(const IdTable *table, Text text) {
    if (!table->count) {
        return ID_ABSENT;
    }
    uint64_t hash = hash_of(table, text);
    size_t at = hash;
    return probe(table, text, hash, &at);
}

bool id_table_add(IdTable *table, Text text, uint32_t *number) {
    IdQuery query = {.text = text};
    bool ok = id_table_add_all(table, &query, 1);
    *number = query.number;
    return ok;
}

void id_table_free(IdTable *table) {
    memory_free(table->slots);
    buffer_free(&table->records);
    buffer_free(&table->offsets);
    *table = (IdTable){.run = table->run};
}
