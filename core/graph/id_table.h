// Numbers distinct texts from 0, in order of arrival. Many threads may look up at once while none adds.
#pragma once

#include "core/base/text.h"

enum { ID_MAX_BYTES = 4096 };

#define ID_ABSENT UINT32_MAX

// A short text is here in full, so that a hit costs one cache miss. Of a longer one there is a hash, and its place.
typedef struct {
    uint64_t head;
    uint32_t tail; // 0 in an empty slot
    uint32_t number;
} IdSlot;

// Starts as {.run = run}.
typedef struct {
    Run *run;
    uint32_t count;
    IdSlot *slots;
    size_t mask;
    Buffer bytes;
    Buffer ends; // of each text in `bytes`
} IdTable;

// The slot that a text would have, as far as the text alone tells.
typedef struct {
    uint64_t head, hash;
    uint32_t tail;
} IdProbe;

typedef struct {
    Text text;
    IdProbe probe;

    uint32_t number; // the answer
    uint32_t place;  // the caller's
} IdQuery;

void id_table_free(IdTable *table);
Text id_table_text(const IdTable *table, uint32_t number);

// The text's number, or ID_ABSENT.
uint32_t id_table_find(const IdTable *table, Text text);
// The text's number, new if need be.
bool id_table_add(IdTable *table, Text text, uint32_t *number);

// The same for many texts, several times faster because their cache misses overlap. Finding needs each query prepared;
// work done in between hides the miss.
void id_table_prepare(const IdTable *table, IdQuery *query);
void id_table_find_all(const IdTable *table, IdQuery *queries, size_t count);
bool id_table_add_all(IdTable *table, IdQuery *queries, size_t count);
