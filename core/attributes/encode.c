#include "core/attributes/encode.h"

#include "core/base/parallel.h"
#include "core/base/scope.h"
#include "core/base/simd.h"
#include "core/base/util.h"
#include "core/linalg/floats.h"
#include "core/linalg/moments.h"
#include "core/linalg/tile.h"

enum {
    SAMPLE_ROWS = 1 << 16,
    MOST_TERMS = 2 * TERMS_MAX, // of all columns; any more share rows of the axes
    ROUNDS = 3,
    ROW_GRAIN = 256,
    STRIP = 64, // columns that one thread sums over the whole sample
};

typedef struct {
    const Terms *columns;
    const float *weights;
    size_t count;
    size_t *first_term; // of each column
    MatrixF axes;       // a row for each term
    MatrixF rows;       // row i is that of vertex i × step
    size_t step;
    float *mean;
    bool centred;
    Matrix moments;
} Encoding;

// The cells of one column among some of the rows.
typedef struct {
    const Terms *terms;
    size_t first_term, step;
    float weight;
    uint32_t position, end;
} Cells;

static Cells cells_of(const Encoding *encoding, size_t column, size_t begin, size_t end) {
    const Terms *terms = &encoding->columns[column];
    uint32_t after_last = (uint32_t)((end - 1) * encoding->step + 1);
    return (Cells){terms,
                   encoding->first_term[column],
                   encoding->step,
                   encoding->weights ? encoding->weights[column] : 1,
                   attribute_lower_bound(terms->column, (uint32_t)(begin * encoding->step)),
                   attribute_lower_bound(terms->column, after_last)};
}

KERNEL_INLINE bool next_cell(Cells *cells, size_t *row, TermRow *terms) {
    while (cells->position < cells->end) {
        uint32_t position = cells->position, vertex = attribute_vertex(cells->terms->column, position);
        cells->position += cells->terms->column->vertices ? 1 : cells->step;
        if (vertex % cells->step == 0) {
            *row = vertex / cells->step;
            *terms = terms_row(cells->terms, position);
            return true;
        }
    }
    return false;
}

KERNEL_INLINE float *axis_row(MatrixF axes, const Cells *cells, const Term *term) {
    return matrixf_row(axes, (cells->first_term + term->index) % MOST_TERMS);
}

// rows = terms × axes, less the mean if it is `centred`.
KERNEL static void project_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Encoding *encoding = context;
    size_t width = encoding->axes.columns, row = 0;
    bool has_terms[ROW_GRAIN] = {0};
    for (row = begin; row < end; row++) {
        memset(matrixf_row(encoding->rows, row), 0, encoding->rows.columns * sizeof(float));
    }
    for (size_t column = 0; column < encoding->count; column++) {
        Cells cells = cells_of(encoding, column, begin, end);
        for (TermRow terms; next_cell(&cells, &row, &terms);) {
            for (const Term *term = terms.begin; term < terms.end; term++) {
                floats_add(matrixf_row(encoding->rows, row), cells.weight * term->weight,
                           axis_row(encoding->axes, &cells, term), width);
            }
            has_terms[row - begin] |= terms.begin < terms.end;
        }
    }
    for (row = begin; encoding->centred && row < end; row++) {
        floats_add(matrixf_row(encoding->rows, row), has_terms[row - begin] ? -1 : 0, encoding->mean, width);
    }
}

// Columns `begin` to `end` of axes = termsᵀ × rows.
KERNEL static void collect_strip(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Encoding *encoding = context;
    MatrixF axes = matrixf_columns(encoding->axes, begin, end), rows = matrixf_columns(encoding->rows, begin, end);
    for (size_t term = 0; term < axes.rows; term++) {
        memset(matrixf_row(axes, term), 0, axes.columns * sizeof(float));
    }
    for (size_t column = 0, row = 0; column < encoding->count; column++) {
        Cells cells = cells_of(encoding, column, 0, rows.rows);
        for (TermRow terms; next_cell(&cells, &row, &terms);) {
            for (const Term *term = terms.begin; term < terms.end; term++) {
                floats_add(axis_row(axes, &cells, term), cells.weight * term->weight, matrixf_row(rows, row),
                           axes.columns);
            }
        }
    }
}

static bool project_sample(Run *run, Encoding *encoding) {
    encoding->rows.columns = encoding->moments.columns = encoding->moments.stride = encoding->axes.columns;
    return parallel_for(run, encoding->rows.rows, ROW_GRAIN, project_block, encoding);
}

// Both sides are made orthonormal in turn. One step for both would square the range of the variances, past what floats
// can hold when one column outweighs the others.
static bool find_axes(Run *run, Encoding *encoding, uint64_t seed) {
    MatrixF *axes = &encoding->axes, *rows = &encoding->rows;
    noise_add(axes->data, axes->rows * axes->stride, 1, seed);
    for (unsigned round = 0; round < ROUNDS; round++) {
        if (!project_sample(run, encoding) || !moments_whiten(run, rows, true)) {
            return false;
        }
        axes->columns = rows->columns;
        if (!parallel_for(run, axes->columns, STRIP, collect_strip, encoding) || !moments_whiten(run, axes, false)) {
            return false;
        }
    }
    if (!project_sample(run, encoding) || !moments_measure(run, *rows, encoding->moments)) {
        return false;
    }
    for (size_t j = 0; j < axes->columns; j++) {
        encoding->mean[j] = (float)matrix_row(encoding->moments, MOMENT_MEAN)[j];
    }
    return true;
}

static Encoding encoding_new(Scratch *scratch, size_t terms, size_t count, MatrixF out) {
    terms = MIN(terms, MOST_TERMS);
    size_t width = MIN(out.columns, terms), step = MAX(out.rows / SAMPLE_ROWS, 1);
    step += step % 2 == 0; // an odd step sees both sides of a graph whose vertices alternate
    return (Encoding){.count = count,
                      .first_term = scratch_alloc(scratch, count, sizeof(size_t)),
                      .axes = matrixf_of(scratch_zeroed(scratch, terms, width * sizeof(float)), terms, width),
                      .rows = matrixf_rows(out, 0, parallel_blocks(out.rows, step)),
                      .step = step,
                      .mean = scratch_alloc(scratch, width, sizeof(float)),
                      .moments = matrix_new(scratch, MOMENTS, width)};
}

bool terms_encode(Run *run, const Terms *columns, const float *weights, size_t count, uint64_t seed, MatrixF *out) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    size_t terms = 0;
    for (size_t i = 0; i < count; i++) {
        terms += columns[i].count;
    }
    Encoding encoding = encoding_new(&scratch, terms, count, *out);
    encoding.columns = columns;
    encoding.weights = weights;
    for (size_t i = 0; encoding.first_term && i < count; i++) {
        encoding.first_term[i] = i ? encoding.first_term[i - 1] + columns[i - 1].count : 0;
    }
    if (!run_ok(run) || (out->rows && !find_axes(run, &encoding, seed))) {
        return false;
    }
    encoding.rows = *out;
    encoding.step = 1;
    encoding.centred = true;
    out->columns = encoding.axes.columns;
    return parallel_for(run, out->rows, ROW_GRAIN, project_block, &encoding);
}

void terms_rehearse_encode(Run *dry, size_t terms, size_t count, MatrixF out) {
    SCOPED(scratch_free) Scratch scratch = {.run = dry};
    Encoding encoding = encoding_new(&scratch, terms, count, out);
    moments_whiten(dry, &encoding.axes, false);
    encoding.rows.columns = encoding.axes.columns;
    moments_whiten(dry, &encoding.rows, true);
}

bool attributes_encode(Run *run, const Attribute *columns, size_t count, uint64_t seed, MatrixF out) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    const Terms *terms = terms_read(&scratch, columns, count, (uint32_t)out.rows);
    return terms && terms_encode(run, terms, NULL, count, seed, &out);
}

void attributes_rehearse_encode(Run *dry, const ColumnShape *shapes, size_t count, MatrixF out) {
    SCOPED(scratch_free) Scratch scratch = {.run = dry};
    terms_rehearse_encode(dry, terms_rehearse(&scratch, shapes, count), count, out);
}
