// A square sparse matrix in compressed rows. Within a row the columns rise and do not repeat.
// Every function here is parallel, linear in its input, and leaves `out` empty when it fails.
#pragma once

#include "core/base/memory.h"
#include "core/base/simd.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint32_t rows;
    uint64_t *offsets; // rows + 1 of them
    uint32_t *columns;
    double *weights; // NULL if every entry is 1
} Csr;

typedef struct {
    uint32_t source, target;
} Arc;

// A stretch of arcs, such as one thread's share of a file.
typedef struct {
    const Arc *arcs;
    const double *weights; // NULL if all are 1
    size_t count;
} ArcList;

typedef enum {
    REPEATS_ADD,  // in rising order of weight, so that the order of the input leaves no trace
    REPEATS_ONCE, // the result has no weights
    REPEATS_KEEP, // as entries of their own, in rising order of weight, for a caller that folds them itself
} Repeats;

static inline uint64_t csr_entries(const Csr *a) {
    return a->offsets[a->rows];
}

static inline uint32_t csr_degree(const Csr *a, uint32_t row) {
    return (uint32_t)(a->offsets[row + 1] - a->offsets[row]);
}

static inline double csr_weight(const Csr *a, uint64_t entry) {
    return a->weights ? a->weights[entry] : 1;
}

// For loops over entries that read a table by column: the column to prefetch for, `distance` entries further on.
static inline uint32_t csr_column_ahead(const Csr *a, uint64_t entry, uint64_t distance) {
    return a->columns[entry + distance < csr_entries(a) ? entry + distance : entry];
}

// For loops that take the rows out of order.
KERNEL_INLINE void csr_prefetch_row(const Csr *a, uint32_t vertex) {
    uint64_t first = a->offsets[vertex], last = a->offsets[vertex + 1];
    __builtin_prefetch(a->columns + first);
    __builtin_prefetch(a->columns + last);
    if (a->weights) {
        __builtin_prefetch(a->weights + first);
        __builtin_prefetch(a->weights + (first + last) / 2);
        __builtin_prefetch(a->weights + last);
    }
}

// What a rehearsal knows of a matrix: upper bounds.
typedef struct {
    size_t rows, entries;
    bool weighted;
} CsrShape;

#define NO_ENTRY UINT64_MAX

// The entry at a row and column, or NO_ENTRY. Logarithmic, like the next.
static inline uint64_t csr_find(const Csr *a, uint32_t row, uint32_t column) {
    uint64_t low = a->offsets[row], count = csr_degree(a, row);
    for (; count > 1; count -= count / 2) {
        low += a->columns[low + count / 2] <= column ? count / 2 : 0;
    }
    return count > 0 && a->columns[low] == column ? low : NO_ENTRY;
}

uint32_t csr_row_of(const Csr *a, uint64_t entry);

// Rows to a block of parallel_for, so that a block holds about `entries` entries.
size_t csr_grain(const Csr *a, size_t entries);

// Allocates the arrays and fills nothing.
bool csr_new(Run *run, uint32_t rows, uint64_t entries, bool weighted, Csr *out);
void csr_free(Csr *a);
// Frees `a` unless `ok`, which it returns.
bool csr_keep_if(bool ok, Csr *a);

// Gives back the room after the last entry. On failure `a` stays whole.
bool csr_trim(Run *run, Csr *a);

// Besides the result, needs 8 bytes an arc, or 16 with weights.
bool csr_from_arcs(Run *run, uint32_t rows, const ArcList *lists, size_t list_count, Repeats repeats, Csr *out);

// Besides the result, needs 8 bytes an entry, or 16 with weights.
bool csr_transpose(Run *run, const Csr *a, Csr *out);

// A + Aᵀ with A's own diagonal. Without `weighted`, every entry is 1. With it, a pair listed both ways adds up even
// if A has no weights. Besides the result, needs a copy of A.
bool csr_symmetrize(Run *run, const Csr *a, bool weighted, Csr *out);

// Row and column i of the result are order[i] of `a`. `order` may leave out vertices that have no entry in any row
// or column.
bool csr_permute(Run *run, const Csr *a, const uint32_t *order, uint32_t count, Csr *out);

// Each row's sum of weights.
bool csr_row_sums(Run *run, const Csr *a, double *sums);

// Labels the weakly connected components from 0, in order of their smallest vertex.
bool csr_components(Run *run, const Csr *a, uint32_t *component, uint32_t *count);

// Rehearsals of csr_new, csr_transpose, csr_symmetrize and csr_permute. The result counts until `holder` is freed.
void csr_rehearse(Scratch *holder, CsrShape shape);
void csr_rehearse_transpose(Scratch *holder, CsrShape a);
CsrShape csr_rehearse_symmetrize(Scratch *holder, CsrShape a, bool weighted);
void csr_rehearse_permute(Scratch *holder, CsrShape a);
