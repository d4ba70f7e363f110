#include "core/roles/partition.h"

#include "core/base/parallel.h"
#include "core/base/relabel.h"
#include "core/base/simd.h"
#include "core/base/util.h"
#include "core/linalg/sums.h"

#include <string.h>

// Each block of rows keeps a whole table of sums, so large tables get fewer blocks.
enum { MOST_BLOCKS = 32, TABLES_BYTES = 4 << 20, FEWEST_ROWS = 2048, ROWS_BETWEEN_CHECKS = 1024, STRETCH = 128 };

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

void partition_trust(Partition *partition) {
    for (uint32_t row = 0; row < partition->rows; row++) {
        partition->confidence[row] = 1;
    }
}

bool partition_relabel(Run *run, Partition *partition, const uint32_t *map, uint32_t bound) {
    uint32_t *spare = memory_alloc(run, bound, sizeof *spare);
    if (spare) {
        gather_u32(map, partition->label, map ? partition->rows : 0, partition->label);
        partition->count = relabel_compact(partition->label, partition->rows, bound, spare);
    }
    memory_free(spare);
    return spare != NULL;
}

typedef struct {
    Run *run;
    const uint32_t *label;
    MatrixF values;
    const Csr *a;
    bool upper;
} Summing;

static bool sum_by_blocks(Summing *summing, size_t rows, SumBody *body, Matrix sums) {
    size_t blocks = sums_blocks(MOST_BLOCKS, TABLES_BYTES, sums.rows * sums.columns * sizeof(double));
    return sums_by_block(summing->run, rows, MAX(FEWEST_ROWS, parallel_blocks(rows, blocks)), body, summing, sums);
}

KERNEL static void sum_rows(void *context, size_t begin, size_t end, unsigned slot, Matrix table) {
    (void)slot;
    const Summing *summing = context;
    for (size_t row = begin; row < end; row++) {
        double *sum = matrix_row(table, summing->label[row]);
        const float *values = matrixf_row(summing->values, row);
        for (size_t c = 0; c < table.columns; c++) {
            sum[c] += values[c];
        }
    }
}

bool partition_sum_rows(Run *run, const Partition *partition, MatrixF values, Matrix sums) {
    Summing summing = {.run = run, .label = partition->label, .values = values};
    return sum_by_blocks(&summing, partition->rows, sum_rows, sums);
}

static void sum_entries(void *context, size_t begin, size_t end, unsigned slot, Matrix table) {
    (void)slot;
    const Summing *summing = context;
    const Csr *a = summing->a;
    for (size_t row = begin; row < end && (row % ROWS_BETWEEN_CHECKS || run_ok(summing->run)); row++) {
        uint64_t entry = a->offsets[row], last = a->offsets[row + 1];
        while (summing->upper && entry < last && a->columns[entry] < row) {
            entry++;
        }
        uint32_t own = summing->label[row];
        double *sums = matrix_row(table, own);
        for (; entry < last; entry += STRETCH) {
            // Each addition to one sum waits for the last, so those to the commonest are gathered apart.
            uint32_t labels[STRETCH], others[STRETCH], count = 0, size = (uint32_t)MIN(STRETCH, last - entry);
            double within = 0;
            for (uint32_t i = 0; i < size; i++) {
                uint32_t label = summing->label[a->columns[entry + i]];
                labels[count] = label;
                others[count] = i;
                count += label != own;
                within += a->weights ? a->weights[entry + i] * (label == own) : 0;
            }
            sums[own] += a->weights ? within : size - count;
            for (uint32_t i = 0; i < count; i++) {
                sums[labels[i]] += csr_weight(a, entry + others[i]);
            }
        }
    }
}

bool partition_sum_entries(Run *run, const Csr *a, const uint32_t *label, bool upper, Matrix sums) {
    Summing summing = {.run = run, .label = label, .a = a, .upper = upper};
    return sum_by_blocks(&summing, a->rows, sum_entries, sums);
}
