#include "core/roles/partition.h"

#include "core/base/parallel.h"
#include "core/base/simd.h"
#include "core/base/util.h"

#include <string.h>

// Each block of rows keeps a whole table of sums, so large tables get fewer blocks.
enum { MOST_BLOCKS = 32, TABLES_BYTES = 4 << 20, FEWEST_ROWS = 2048, ROWS_BETWEEN_CHECKS = 1024 };

Partition partition_new(Scratch *scratch, uint32_t rows, bool confidence) {
    return (Partition){.rows = rows,
                       .label = scratch_alloc(scratch, rows, sizeof(uint32_t)),
                       .confidence = confidence ? scratch_alloc(scratch, rows, sizeof(float)) : NULL};
}

void partition_copy(const Partition *from, Partition *to) {
    to->count = from->count;
    memcpy(to->label, from->label, from->rows * sizeof(uint32_t));
    if (from->confidence && to->confidence) {
        memcpy(to->confidence, from->confidence, from->rows * sizeof(float));
    }
}

bool partition_relabel(Run *run, Partition *partition, const uint32_t *map, uint32_t bound) {
    uint32_t *number = memory_zeroed(run, bound, sizeof *number);
    if (!number) {
        return false;
    }
    uint32_t count = 0;
    for (uint32_t row = 0; row < partition->rows; row++) {
        uint32_t label = map ? map[partition->label[row]] : partition->label[row];
        if (number[label] == 0) {
            number[label] = ++count;
        }
        partition->label[row] = number[label] - 1;
    }
    partition->count = count;
    memory_free(number);
    return true;
}

typedef struct {
    Run *run;
    const uint32_t *label;
    MatrixF values;
    const Csr *a;
    bool upper;
    Matrix sums;
    double *tables;
    size_t grain;
} Summing;

static size_t most_blocks(size_t cells) {
    return MAX(2, MIN(MOST_BLOCKS, TABLES_BYTES / sizeof(double) / MAX(cells, 1)));
}

static Matrix table_of(const Summing *summing, size_t begin) {
    size_t rows = summing->sums.rows, columns = summing->sums.columns;
    return matrix_of(summing->tables + begin / summing->grain * rows * columns, rows, columns);
}

static bool sum_by_blocks(Summing *summing, size_t rows, ParallelBody *body) {
    size_t cells = summing->sums.rows * summing->sums.columns;
    summing->grain = MAX(FEWEST_ROWS, parallel_blocks(rows, most_blocks(cells)));
    summing->tables = memory_zeroed(summing->run, parallel_blocks(rows, summing->grain), cells * sizeof(double));
    bool ok = summing->tables && parallel_for(summing->run, rows, summing->grain, body, summing);
    for (size_t r = 0; ok && r < summing->sums.rows; r++) {
        double *sum = matrix_row(summing->sums, r);
        memset(sum, 0, summing->sums.columns * sizeof(double));
        for (size_t begin = 0; begin < rows; begin += summing->grain) {
            const double *part = matrix_row(table_of(summing, begin), r);
            for (size_t c = 0; c < summing->sums.columns; c++) {
                sum[c] += part[c];
            }
        }
    }
    memory_free(summing->tables);
    return ok;
}

KERNEL static void sum_rows(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Summing *summing = context;
    Matrix table = table_of(summing, begin);
    for (size_t row = begin; row < end; row++) {
        double *sum = matrix_row(table, summing->label[row]);
        const float *values = matrixf_row(summing->values, row);
        for (size_t c = 0; c < table.columns; c++) {
            sum[c] += values[c];
        }
    }
}

bool partition_sum_rows(Run *run, const Partition *partition, MatrixF values, Matrix sums) {
    Summing summing = {.run = run, .label = partition->label, .values = values, .sums = sums};
    return sum_by_blocks(&summing, partition->rows, sum_rows);
}

static void sum_entries(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Summing *summing = context;
    const Csr *a = summing->a;
    Matrix table = table_of(summing, begin);
    for (size_t row = begin; row < end && (row % ROWS_BETWEEN_CHECKS || run_ok(summing->run)); row++) {
        uint64_t entry = a->offsets[row], last = a->offsets[row + 1];
        while (summing->upper && entry < last && a->columns[entry] < row) {
            entry++;
        }
        for (; entry < last; entry++) {
            matrix_row(table, summing->label[row])[summing->label[a->columns[entry]]] += csr_weight(a, entry);
        }
    }
}

bool partition_sum_entries(Run *run, const Csr *a, const uint32_t *label, bool upper, Matrix sums) {
    Summing summing = {.run = run, .label = label, .a = a, .upper = upper, .sums = sums};
    return sum_by_blocks(&summing, a->rows, sum_entries);
}

size_t partition_memory(uint32_t count, size_t columns) {
    size_t table = count * columns * sizeof(double);
    return MAX(2 * table, MIN(MOST_BLOCKS * table, (size_t)TABLES_BYTES));
}
