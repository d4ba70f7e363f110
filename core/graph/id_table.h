// Numbers distinct texts from 0, in order of arrival. Many threads may look up at once while none adds.
#pragma once

#include "core/base/text.h"

enum { ID_MAX_BYTES = 4096 };

#define ID_ABSENT UINT32_MAX

// Starts as {.run = run}.
typedef struct {
    Run *run;
    uint32_t count;
    uint64_t seed;
    uint64_t *slots; // 0, or the top bits of a hash above a record's offset
    size_t mask;
    Buffer records; // each a number, a size and the text, so that a hit costs two cache misses
    Buffer offsets; // of each record
} IdTable;

typedef struct {
    Text text;
    uint64_t hash;
    uint32_t number; // the answer
    uint32_t place;  // the caller's
} IdQuery;

void id_table_free(IdTable *table);
Text id_table_text(const IdTable *table, uint32_t number);

// The text's number, or ID_ABSENT.
uint32_t id_table_find(const IdTable *table, Text text);
// The text's number, new if need be.
bool id_table_add(IdTable *table, Text text, uint32_t *number);

// The same for many texts, several times faster because their cache misses overlap.
void id_table_find_all(const IdTable *table, IdQuery *queries, size_t count);
bool id_table_add_all(IdTable *table, IdQuery *queries, size_t count);
