#include "core/graph/csr.h"

#include "core/base/parallel.h"
#include "core/base/simd.h"
#include "core/base/sort.h"
#include "core/base/util.h"

#include <string.h>

enum { BLOCK_ENTRIES = 1 << 15 };

size_t csr_grain(const Csr *a, size_t entries) {
    size_t per_row = 1 + csr_entries(a) / MAX(a->rows, 1);
    return MAX(entries / per_row, 1);
}

static bool allocate_entries(Run *run, uint64_t entries, bool weighted, Csr *a) {
    a->columns = memory_alloc(run, entries, sizeof *a->columns);
    a->weights = weighted ? memory_alloc(run, entries, sizeof *a->weights) : NULL;
    return run_ok(run);
}

static bool allocate_offsets(Run *run, uint32_t rows, Csr *a) {
    *a = (Csr){.rows = rows, .offsets = memory_alloc(run, (size_t)rows + 1, sizeof *a->offsets)};
    return a->offsets != NULL;
}

void csr_free(Csr *a) {
    memory_free(a->offsets);
    memory_free(a->columns);
    memory_free(a->weights);
    *a = (Csr){0};
}

bool csr_keep_if(bool ok, Csr *a) {
    if (!ok) {
        csr_free(a);
    }
    return ok;
}

bool csr_new(Run *run, uint32_t rows, uint64_t entries, bool weighted, Csr *out) {
    allocate_offsets(run, rows, out);
    return csr_keep_if(allocate_entries(run, entries, weighted, out), out);
}

void csr_rehearse(Scratch *holder, CsrShape shape) {
    Run alone = rehearsal_of(holder->run);
    csr_new(&alone, shape.rows, shape.entries, shape.weighted, &(Csr){0});
    scratch_alloc(holder, 1, alone.held);
}

// offsets[row + 1] holds each row's length. Turns those into offsets and makes room for the entries.
static bool lay_out(Run *run, bool weighted, Csr *a) {
    a->offsets[0] = 0;
    for (size_t row = 0; row < a->rows; row++) {
        a->offsets[row + 1] += a->offsets[row];
    }
    return allocate_entries(run, csr_entries(a), weighted, a);
}

typedef struct {
    const Csr *a, *transposed;
    Csr *out;
} Sum;

// Copies the entries of one term from `begin` to `end`, unless only counting. Returns the place after them.
KERNEL_INLINE uint64_t append(const Csr *term, uint64_t begin, uint64_t end, const Csr *out, uint64_t at) {
    if (out->columns) {
        memcpy(out->columns + at, term->columns + begin, (end - begin) * sizeof *out->columns);
    }
    for (uint64_t entry = begin; out->weights && entry < end; entry++) {
        out->weights[at + entry - begin] = csr_weight(term, entry);
    }
    return at + end - begin;
}

// Merges one row of both terms and returns its length. Only counts until `out` has room for entries.
KERNEL_INLINE uint64_t merge_row(const Csr *a, const Csr *b, const Csr *out, uint32_t row) {
    uint64_t i = a->offsets[row], a_end = a->offsets[row + 1], j = b->offsets[row], b_end = b->offsets[row + 1];
    uint64_t first = out->columns ? out->offsets[row] : 0, at = first;
    bool apart = i == a_end || j == b_end || b->columns[b_end - 1] < a->columns[i]; // as in a triangular matrix
    for (; !apart && i < a_end && j < b_end; at++) { // without a branch, since none could be predicted
        uint32_t left = a->columns[i], right = b->columns[j];
        if (out->columns) {
            out->columns[at] = MIN(left, right);
        }
        if (out->weights) {
            double of_a[] = {0, csr_weight(a, i)}, of_b[] = {0, csr_weight(b, j)};
            out->weights[at] = of_a[left <= right] + of_b[(right <= left) & (right != row)];
        }
        i += left <= right;
        j += right <= left;
    }
    return append(a, i, a_end, out, append(b, j, b_end, out, at)) - first;
}

static void merge_rows(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Sum *sum = context;
    const Csr a = *sum->a, transposed = *sum->transposed, out = *sum->out;
    for (size_t row = begin; row < end; row++) {
        uint64_t length = merge_row(&a, &transposed, &out, (uint32_t)row);
        if (!sum->out->columns) {
            sum->out->offsets[row + 1] = length;
        }
    }
}

// Whether some pair off the diagonal is in both terms, which gives even a matrix without weights a sum of 2.
static bool terms_overlap(const Sum *sum) {
    uint64_t diagonal = 0;
    uint64_t merged = 0;
    for (uint32_t row = 0; row < sum->a->rows; row++) {
        diagonal += csr_find(sum->a, row, row) != NO_ENTRY;
        merged += sum->out->offsets[row + 1];
    }
    return merged + diagonal < 2 * csr_entries(sum->a);
}

bool csr_symmetrize(Run *run, const Csr *a, bool weighted, Csr *out) {
    Csr terms = *a;
    terms.weights = weighted ? a->weights : NULL;
    SCOPED(csr_free) Csr transposed = {0};
    Sum sum = {&terms, &transposed, out};
    size_t grain = csr_grain(a, BLOCK_ENTRIES);
    *out = (Csr){0};
    bool ok = csr_transpose(run, &terms, &transposed) && allocate_offsets(run, a->rows, out) &&
              parallel_for(run, a->rows, grain, merge_rows, &sum) &&
              lay_out(run, weighted && (a->weights || terms_overlap(&sum)), out) &&
              parallel_for(run, a->rows, grain, merge_rows, &sum);
    return csr_keep_if(ok, out);
}

CsrShape csr_rehearse_symmetrize(Scratch *holder, CsrShape a, bool weighted) {
    SCOPED(scratch_free) Scratch transposed = {.run = holder->run};
    csr_rehearse_transpose(&transposed, (CsrShape){a.rows, a.entries, a.weighted && weighted});
    CsrShape sum = {a.rows, 2 * a.entries, weighted};
    csr_rehearse(holder, sum);
    return sum;
}

uint32_t csr_row_of(const Csr *a, uint64_t entry) {
    return (uint32_t)last_at_most(a->offsets, a->rows, entry);
}

typedef struct {
    const Csr *a;
    const uint32_t *order, *position;
    Csr *out;
} Permutation;

static void permute_rows(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    enum { AHEAD = 8 };
    const Permutation *permutation = context;
    const Csr *a = permutation->a;
    Csr *out = permutation->out;
    for (size_t row = begin; row < end; row++) {
        __builtin_prefetch(&a->offsets[permutation->order[MIN(row + 2 * (size_t)AHEAD, end - 1)]]);
        csr_prefetch_row(a, permutation->order[MIN(row + AHEAD, end - 1)]);
        uint64_t from = a->offsets[permutation->order[row]];
        uint32_t *columns = out->columns + out->offsets[row];
        size_t length = csr_degree(out, (uint32_t)row);
        for (size_t i = 0; i < length; i++) {
            columns[i] = permutation->position[a->columns[from + i]];
        }
        if (a->weights) {
            memcpy(out->weights + out->offsets[row], a->weights + from, length * sizeof(double));
            sort_weighted(columns, out->weights + out->offsets[row], length);
        } else {
            sort_u32(columns, length);
        }
    }
}

bool csr_permute(Run *run, const Csr *a, const uint32_t *order, uint32_t count, Csr *out) {
    *out = (Csr){0};
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    uint32_t *position = scratch_alloc(&scratch, a->rows, sizeof *position);
    bool ok = position && allocate_offsets(run, count, out);
    for (uint32_t row = 0; ok && row < count; row++) {
        position[order[row]] = row;
        out->offsets[row + 1] = csr_degree(a, order[row]);
    }
    ok = ok && lay_out(run, a->weights != NULL, out) &&
         parallel_for(run, count, csr_grain(out, BLOCK_ENTRIES), permute_rows, &(Permutation){a, order, position, out});
    return csr_keep_if(ok, out);
}

void csr_rehearse_permute(Scratch *holder, CsrShape a) {
    csr_rehearse(holder, a);
    csr_permute(holder->run, &(Csr){.rows = a.rows}, NULL, 0, &(Csr){0});
}

typedef struct {
    const Csr *a;
    double *sums;
} RowSums;

static void sum_rows(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const RowSums *task = context;
    const Csr *a = task->a;
    for (size_t row = begin; row < end; row++) {
        double sum = a->weights ? 0 : csr_degree(a, (uint32_t)row);
        for (uint64_t entry = a->offsets[row]; a->weights && entry < a->offsets[row + 1]; entry++) {
            sum += a->weights[entry];
        }
        task->sums[row] = sum;
    }
}

bool csr_row_sums(Run *run, const Csr *a, double *sums) {
    return parallel_for(run, a->rows, csr_grain(a, (size_t)8 * BLOCK_ENTRIES), sum_rows, &(RowSums){a, sums});
}
