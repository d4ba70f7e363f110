#include "core/gne/features/tables.h"

#include "core/base/scope.h"
#include "core/base/util.h"
#include "core/gne/features/principal.h"
#include "core/gne/features/stages.h"
#include "core/linalg/product.h"
#include "core/linalg/sums.h"
#include "core/linalg/tall.h"

#include <float.h>

enum { CHUNK_ROWS = 48, BLOCK_ROWS = 8 * CHUNK_ROWS, MOST_SUMS = 64, UNPACK_ROWS = 1 << 12 };

// Squared, as a fraction of a row's length.
static const float ROW_ROUNDING = 4 * PACKED_ROUNDING * PACKED_ROUNDING;

// Rows far from every eigenvector's peak have squares too small for a float, so short rows are magnified first.
static const float SHORT = 0x1p-80F, MAGNIFICATION = 0x1p60F;

// `mean` may be NULL.
KERNEL_INLINE void normalize_row(float *row, const float *mean, size_t width, float length) {
    float before = floats_dot(row, row, width), after = before;
    if (mean) {
        floats_add(row, -1, mean, width);
        after = floats_dot(row, row, width);
    }
    if (after < SHORT && before < SHORT) {
        floats_scale(row, MAGNIFICATION, width);
        after = floats_dot(row, row, width);
    }
    floats_scale(row, after > ROW_ROUNDING * before && after > FLT_MIN ? length / sqrtf(after) : 0, width);
}

KERNEL static void normalize_rows(MatrixF rows, const float *mean, float length) {
    for (size_t i = 0; i < rows.rows; i++) {
        normalize_row(matrixf_row(rows, i), mean, rows.columns, length);
    }
}

static size_t view_stride(TableView view) {
    return packed_stride(view.parts[0].table.columns) + packed_stride(view.parts[1].table.columns);
}

static MatrixF read_view(const TableView *view, size_t first, size_t step, size_t count, float *space) {
    MatrixF rows = {space, count, table_view_columns(*view), view_stride(*view)};
    for (size_t p = 0, at = 0; p < COUNT_OF(view->parts) && at < rows.columns; at += view->parts[p++].table.columns) {
        const TablePart *part = &view->parts[p];
        MatrixF own = matrixf_columns(rows, at, at + part->table.columns);
        packed_read(part->table, first, step, part->factor, own);
        if (part->mean) {
            normalize_rows(own, part->mean, part->length);
        }
    }
    return rows;
}

KERNEL static void sum_block(void *context, size_t begin, size_t end, unsigned slot, Matrix sums) {
    (void)slot;
    const Packed *table = context;
    _Alignas(64) float cells[CHUNK_ROWS][PACKED_BLOCK];
    for (size_t column = 0; column < sums.columns; column += PACKED_BLOCK) {
        for (size_t first = begin; first < end; first += CHUNK_ROWS) {
            MatrixF rows = matrixf_of(cells[0], MIN(CHUNK_ROWS, end - first), PACKED_BLOCK);
            packed_read(packed_columns(*table, column, column + PACKED_BLOCK), first, 1, NULL, rows);
            double lanes[PACKED_BLOCK] = {0};
            for (size_t i = 0; i < rows.rows; i++) {
#pragma omp simd
                for (size_t j = 0; j < PACKED_BLOCK; j++) {
                    lanes[j] += cells[i][j];
                }
            }
            for (size_t j = 0; j < PACKED_BLOCK; j++) {
                sums.data[column + j] += lanes[j];
            }
        }
    }
}

TablePart table_centered(Scratch *scratch, Packed table, float length) {
    Matrix sums = matrix_new(scratch, 1, packed_stride(table.columns));
    float *mean = scratch_alloc(scratch, sums.columns, sizeof *mean);
    size_t grain = MAX(FEATURES_ROW_GRAIN, parallel_blocks(table.rows, MOST_SUMS));
    bool ok = sums_by_block(scratch->run, table.columns ? table.rows : 0, grain, sum_block, &table, sums);
    for (size_t j = 0; ok && j < sums.columns; j++) {
        mean[j] = (float)(sums.data[j] / (double)table.rows);
    }
    return (TablePart){table, NULL, mean, length};
}

typedef struct {
    TableView view;
    size_t step;
} Sampling;

static void load_sample(void *context, size_t begin, size_t end, float *space, MatrixF *a, MatrixF *b) {
    const Sampling *sampling = context;
    *a = *b = read_view(&sampling->view, begin * sampling->step, sampling->step, end - begin, space);
}

bool table_gram(Run *run, TableView view, size_t step, Matrix out) {
    TallFactors factors = {parallel_blocks(view.parts[0].table.rows, step), view_stride(view), true, load_sample,
                           &(Sampling){view, step}};
    return tall_cross_loaded(run, factors, out);
}

typedef struct {
    TableView view;
    MatrixF axes;
    bool unit;
    Packed to;
    MatrixF spaces; // a row for each slot
} Projection;

static void project_block(void *context, size_t begin, size_t end, unsigned slot) {
    const Projection *job = context;
    float *space = matrixf_row(job->spaces, slot);
    for (size_t first = begin; first < end; first += CHUNK_ROWS) {
        MatrixF product = {space, MIN(CHUNK_ROWS, end - first), job->to.columns, packed_stride(job->to.columns)};
        product_multiply(read_view(&job->view, first, 1, product.rows, space + CHUNK_ROWS * product.stride), job->axes,
                         product);
        if (job->unit) {
            normalize_rows(product, NULL, 1);
        }
        packed_write(job->to, first, product);
    }
}

bool table_project(Run *run, TableView view, MatrixF axes, bool unit, Packed to) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    size_t floats = CHUNK_ROWS * (view_stride(view) + packed_stride(to.columns));
    Projection job = {view, axes, unit, to, matrixf_new(&scratch, parallel_slots(run), floats)};
    return parallel_for(run, to.columns ? to.rows : 0, BLOCK_ROWS, project_block, &job);
}

typedef struct {
    Packed table;
    const float *factor;
    MatrixF out;
} Unpacking;

static void unpack_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Unpacking *job = context;
    for (size_t first = begin; first < end; first += CHUNK_ROWS) {
        packed_read(job->table, first, 1, job->factor, matrixf_rows(job->out, first, MIN(first + CHUNK_ROWS, end)));
    }
}

bool table_unpack(Run *run, Packed table, const float *factor, MatrixF out) {
    return parallel_for(run, table.rows, UNPACK_ROWS, unpack_block, &(Unpacking){table, factor, out});
}

Packed table_principal(Scratch *scratch, TableView view, size_t limit, double cap) {
    SCOPED(scratch_free) Scratch own = {.run = scratch->run};
    size_t rows = view.parts[0].table.rows, columns = table_view_columns(view);
    Matrix gram = features_gram_new(&own, columns);
    table_gram(own.run, view, features_sample_step(rows), gram);
    MatrixF axes = features_principal_axes(&own, gram, limit, cap);
    Packed components = packed_new(scratch, rows, axes.columns);
    table_project(own.run, view, axes, true, components);
    return components;
}
