#include "core/labels/walks.h"

#include "core/base/parallel.h"
#include "core/base/scope.h"
#include "core/base/simd.h"
#include "core/base/util.h"
#include "core/linalg/sparse.h"

#include <math.h>

enum { STEP_ENTRIES = 1 << 12, STEP_ROWS = 64, ROW_GRAIN = 512, FEWEST_HOPS = 4, MOST_HOPS = 10 };
// A spread ends once the mean degree to the power of its hops is REACH, unless it has not yet read CHEAP_ENTRIES.
static const double REACH = 1e6, CHEAP_ENTRIES = 5e7;
static const float RESTART = 0.1F, ROUNDING = 1e-4F;
static const double LEAST_WEIGHT = 1e-6; // keeps the products of a few within a float's range

// Weights become log(1 + w / their geometric mean): their unit does not matter, and no one edge drowns the rest.
static bool copy_without_loops(Run *run, const Csr *a, bool weighted, Csr *out) {
    if (!csr_new(run, a->rows, csr_entries(a), weighted, out)) {
        return false;
    }
    double mean_log = 0;
    uint64_t kept = out->offsets[0] = 0;
    for (uint32_t row = 0; row < a->rows && run_ok(run); row++) {
        for (uint64_t entry = a->offsets[row]; entry < a->offsets[row + 1]; entry++) {
            if (a->columns[entry] != row && weighted) {
                mean_log += out->weights[kept] = log(a->weights[entry]);
            }
            out->columns[kept] = a->columns[entry];
            kept += a->columns[entry] != row;
        }
        out->offsets[row + 1] = kept;
    }
    for (uint64_t entry = 0; weighted && entry < kept && run_ok(run); entry++) {
        double above = out->weights[entry] - mean_log / (double)kept;
        out->weights[entry] = fmax((fmax(above, 0) + log1p(exp(-fabs(above)))) / M_LN2, LEAST_WEIGHT);
    }
    return run_ok(run);
}

static bool measure_way(Run *run, Way *way) {
    way->inverse_degree = memory_alloc(run, way->edges.rows, sizeof(float));
    double *degrees = memory_alloc(run, way->edges.rows, sizeof(double));
    bool ok = run_ok(run) && csr_row_sums(run, &way->edges, degrees);
    for (size_t vertex = 0; ok && vertex < way->edges.rows; vertex++) {
        way->inverse_degree[vertex] = degrees[vertex] > 0 ? (float)(1 / degrees[vertex]) : 0;
    }
    memory_free(degrees);
    return ok;
}

static void measure_returns(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Walks *walks = context;
    const Way *both = &walks->both;
    for (size_t vertex = begin; vertex < end; vertex++) {
        double sum = 0;
        for (uint64_t entry = both->edges.offsets[vertex]; entry < both->edges.offsets[vertex + 1]; entry++) {
            double weight = csr_weight(&both->edges, entry);
            sum += weight * weight * both->inverse_degree[both->edges.columns[entry]];
        }
        walks->returns[vertex] = (float)sum * both->inverse_degree[vertex];
        walks->damped[vertex] = 1 / (way_degree(both, vertex) + 1);
    }
}

bool walks_build(Run *run, const Csr *edges, bool directed, bool weighted, Walks *out) {
    *out = (Walks){.way_count = directed ? 2 : 1};
    weighted &= edges->weights != NULL;
    Csr *onward = &out->ways[0].edges;
    if (!copy_without_loops(run, edges, weighted, onward) || !csr_symmetrize(run, onward, weighted, &out->both.edges) ||
        !measure_way(run, &out->both)) {
        return false;
    }
    if (!directed) {
        csr_free(onward);
        out->ways[0] = out->both;
    } else if (!csr_transpose(run, onward, &out->ways[1].edges) || !measure_way(run, &out->ways[0]) ||
               !measure_way(run, &out->ways[1])) {
        return false;
    }
    double entries = (double)csr_entries(&out->both.edges) + 1;
    double hops = fmax(log(REACH) / log(fmax(entries / edges->rows, 2)), CHEAP_ENTRIES / entries);
    out->hops = (unsigned)fmin(fmax(2 * round(hops / 2), FEWEST_HOPS), MOST_HOPS);
    out->damped = memory_alloc(run, edges->rows, sizeof(float));
    out->returns = memory_alloc(run, edges->rows, sizeof(float));
    return run_ok(run) &&
           parallel_for(run, edges->rows, csr_grain(&out->both.edges, STEP_ENTRIES), measure_returns, out);
}

static void way_free(Way *way) {
    csr_free(&way->edges);
    memory_free(way->inverse_degree);
}

void walks_free(Walks *walks) {
    if (walks->ways[0].edges.offsets != walks->both.edges.offsets) {
        way_free(&walks->ways[0]);
    }
    way_free(&walks->ways[1]);
    way_free(&walks->both);
    memory_free(walks->damped);
    memory_free(walks->returns);
    *walks = (Walks){0};
}

Walks walks_rehearse(Scratch *holder, CsrShape edges, bool directed) {
    SCOPED(scratch_free) Scratch passing = {.run = holder->run};
    csr_rehearse(directed ? holder : &passing, edges);
    csr_rehearse_symmetrize(holder, edges, edges.weighted);
    if (directed) {
        csr_rehearse_transpose(holder, edges);
    }
    scratch_alloc(holder, edges.rows, (directed ? 5 : 3) * sizeof(float));
    scratch_alloc(&passing, edges.rows, sizeof(double));
    return (Walks){.way_count = directed ? 2 : 1};
}

static size_t padded(size_t columns) {
    return columns <= 2 ? columns : roundup(columns, columns <= 4 ? 4 : 8);
}

MatrixF walks_field(Scratch *scratch, size_t vertices, size_t columns) {
    size_t stride = padded(columns);
    return (MatrixF){scratch_zeroed(scratch, vertices, stride * sizeof(float)), vertices, columns, stride};
}

KERNEL static void step_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Step *step = context;
    for (size_t first = begin; first < end; first += STEP_ROWS) {
        size_t last = MIN(first + STEP_ROWS, end);
        sparse_multiply_rowsf(step->edges, first, step->x, matrixf_rows(step->y, first, last));
        for (size_t vertex = first; vertex < last; vertex++) {
            const float *own = matrixf_row(step->x, vertex), *source = matrixf_row(step->source, vertex);
            float *y = matrixf_row(step->y, vertex), scale = step->onward * step->scale[vertex];
            float loop = step->loop, back = step->back;
#pragma omp simd
            for (size_t j = 0; j < step->y.columns; j++) {
                y[j] = scale * (y[j] + loop * own[j]) + back * source[j];
            }
        }
    }
}

bool walks_step(Run *run, Step step) {
    size_t width = padded(step.y.columns);
    if (step.x.stride == width && step.source.stride == width && step.y.stride == width) {
        step.x.columns = step.y.columns = width;
    }
    return parallel_for(run, step.y.columns ? step.y.rows : 0, csr_grain(step.edges, STEP_ENTRIES), step_block, &step);
}

bool walks_mean(Run *run, const Way *way, MatrixF x, MatrixF y) {
    return walks_step(run, (Step){&way->edges, way->inverse_degree, 1, .x = x, .source = x, .y = y});
}

typedef struct {
    const Walks *walks;
    MatrixF x, one_step, y;
    Wanted rows;
} SecondStep;

KERNEL static void second_step_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const SecondStep *step = context;
    const Way *both = &step->walks->both;
    for (size_t vertex = begin; vertex < end; vertex++) {
        if (step->rows.marks && step->rows.marks[vertex] != step->rows.mark) {
            continue;
        }
        sparse_multiply_rowsf(&both->edges, vertex, step->one_step, matrixf_rows(step->y, vertex, vertex + 1));
        const float *own = matrixf_row(step->x, vertex);
        float *y = matrixf_row(step->y, vertex);
        for (size_t j = 0; j < step->x.columns; j++) {
            float mean = both->inverse_degree[vertex] * y[j], rest = mean - step->walks->returns[vertex] * own[j];
            y[j] = fabsf(rest) > ROUNDING * fabsf(mean) ? rest : 0; // or the rounding would give the label away
        }
    }
}

bool walks_second_mean(Run *run, const Walks *walks, MatrixF x, MatrixF one_step, Wanted rows, MatrixF y) {
    one_step.columns = y.columns = y.stride;
    return parallel_for(run, y.rows, csr_grain(&walks->both.edges, STEP_ENTRIES), second_step_block,
                        &(SecondStep){walks, x, one_step, y, rows});
}

bool walks_spread(Run *run, const Walks *walks, MatrixF x, unsigned hops, MatrixF spare, MatrixF y) {
    Step step = {&walks->both.edges, walks->damped, 1 - RESTART, 1, RESTART, .source = x, .y = x};
    for (unsigned hop = 0; hop < hops && run_ok(run); hop++) {
        step.x = step.y;
        step.y = hop % 2 ? y : spare;
        walks_step(run, step);
    }
    return run_ok(run);
}

typedef struct {
    const float *factors;
    MatrixF from, to;
} RowPass;

// By the root of its factor, or without factors, to length 1. Far from every label, squares are too small for a float.
KERNEL static void scale_rows(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const RowPass *pass = context;
    for (size_t vertex = begin; vertex < end; vertex++) {
        const float *from = matrixf_row(pass->from, vertex);
        float *to = matrixf_row(pass->to, vertex);
        double squares = 0;
#pragma omp simd reduction(+ : squares)
        for (size_t j = 0; j < pass->from.columns; j++) {
            squares += (double)from[j] * from[j];
        }
        double factor = sqrt(pass->factors ? pass->factors[vertex] : squares > 0 ? 1 / squares : 0);
#pragma omp simd
        for (size_t j = 0; j < pass->from.columns; j++) {
            to[j] = (float)(factor * from[j]);
        }
    }
}

bool walks_damp_hubs(Run *run, const Walks *walks, MatrixF from, MatrixF to) {
    return parallel_for(run, from.rows, ROW_GRAIN, scale_rows, &(RowPass){walks->damped, from, to});
}

bool rows_to_unit(Run *run, MatrixF from, MatrixF to) {
    return parallel_for(run, from.rows, ROW_GRAIN, scale_rows, &(RowPass){NULL, from, to});
}
