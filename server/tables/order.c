#include "server/tables/order.h"

#include "core/base/sort.h"

bool table_order(Table *table, uint32_t (*key)(const void *context, size_t index), const void *context, bool falling) {
    Run *run = table->scratch.run;
    uint32_t *indices = scratch_alloc(&table->scratch, table->total, sizeof *indices);
    uint32_t *keys = memory_alloc(run, table->total, sizeof *keys);
    for (size_t i = 0; indices && keys && i < table->total; i++) {
        indices[i] = table->selection ? table->selection[i] : (uint32_t)i;
        keys[i] = key(context, indices[i]);
        keys[i] = falling && keys[i] != UINT32_MAX ? UINT32_MAX - 1 - keys[i] : keys[i];
    }
    bool ok = indices && keys && order_by_keys(run, keys, indices, table->total);
    table->selection = indices;
    memory_free(keys);
    return ok;
}

uint32_t number_at(const void *numbers, size_t index) {
    return ((const uint32_t *)numbers)[index];
}

// A positive float's bits rise with it.
static uint32_t bits_at(const void *values, size_t index) {
    uint32_t bits = 0;
    memcpy(&bits, (const float *)values + index, sizeof bits);
    return bits;
}

bool table_order_by(Table *table, const float *values, bool falling) {
    return table_order(table, bits_at, values, falling);
}
