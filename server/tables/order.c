#include "server/tables/order.h"

#include "core/base/sort.h"

bool table_order_by(Table *table, const float *values, bool falling) {
    Run *run = table->scratch.run;
    uint32_t *indices = scratch_alloc(&table->scratch, table->total, sizeof *indices);
    uint32_t *keys = memory_alloc(run, table->total, sizeof *keys);
    for (size_t i = 0; indices && keys && i < table->total; i++) {
        indices[i] = table->selection ? table->selection[i] : (uint32_t)i;
        memcpy(&keys[i], &values[indices[i]], sizeof *keys); // a positive float's bits rise with it
        keys[i] = falling ? ~keys[i] : keys[i];
    }
    bool ok = indices && keys && order_by_keys(run, keys, indices, table->total);
    table->selection = indices;
    memory_free(keys);
    return ok;
}
