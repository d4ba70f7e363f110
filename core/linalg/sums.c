#include "core/linalg/sums.h"

#include "core/base/util.h"
#include "core/linalg/small.h"

typedef struct {
    SumBody *body;
    void *context;
    size_t grain, rows;
    Matrix tables; // `rows` for each block
} Summing;

static Matrix table_of(const Summing *summing, size_t begin) {
    size_t first = begin / summing->grain * summing->rows;
    return matrix_rows(summing->tables, first, first + summing->rows);
}

static void sum_block(void *context, size_t begin, size_t end, unsigned slot) {
    const Summing *summing = context;
    summing->body(summing->context, begin, end, slot, table_of(summing, begin));
}

bool sums_by_block(Run *run, size_t count, size_t grain, SumBody *body, void *context, Matrix out) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    Matrix tables = small_zeroed(&scratch, parallel_blocks(count, grain) * out.rows, out.columns);
    Summing summing = {body, context, grain, out.rows, tables};
    bool ok = parallel_for(run, count, grain, sum_block, &summing);
    if (ok) {
        small_set_diagonal(out, 0);
        for (size_t begin = 0; begin < count; begin += grain) {
            small_add(1, table_of(&summing, begin), out);
        }
    }
    return ok;
}

size_t sums_blocks(size_t most, size_t all_bytes, size_t table_bytes) {
    return MAX(2, MIN(most, all_bytes / MAX(table_bytes, 1)));
}
