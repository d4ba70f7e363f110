#include "core/similarity/similarity.h"

#include "core/base/util.h"
#include "core/linalg/small.h"
#include "core/similarity/solver.h"
#include "core/similarity/spectrum.h"

// Covers the allocator's headers, the spectrum and the scalar Lanczos runs.
enum { SLACK = 1 << 16 };

static bool compute_empty(Run *run, Similarity *out) {
    *out = (Similarity){
        .factors = matrix_of(memory_alloc(run, 0, sizeof(double)), 0, 1),
        .converged = true,
        .spectrum = memory_alloc(run, 0, sizeof(double)),
        .history = memory_zeroed(run, 1, sizeof(SimilarityStep)),
    };
    return run_ok(run);
}

// Any rotation of X gives the same similarity. This one makes the columns orthogonal, longest first.
static bool turn_to_principal_axes(Run *run, Panel x, double scale) {
    Scratch scratch = {.run = run};
    Matrix axes = matrix_new(&scratch, x.columns, x.columns), weights = matrix_new(&scratch, x.columns, x.columns);
    double *values = scratch_alloc(&scratch, x.columns, sizeof(double));
    bool ok = run_ok(run) && panels_cross(run, (Panels){&x, 1}, x, axes) && dense_eigen(run, axes, values);
    if (ok) {
        small_transpose(scale, axes, weights);
        ok = panels_combine_into(run, (Panels){&x, 1}, weights, x);
    }
    scratch_free(&scratch);
    return ok;
}

static void restore_units(Similarity *s, double unit) {
    double square = unit * unit;
    s->beta /= unit;
    s->noise_level *= square;
    for (uint32_t i = 0; i < s->spectrum_count; i++) {
        s->spectrum[i] *= square;
    }
    for (uint32_t i = 0; i <= s->iterations; i++) {
        s->history[i].objective *= square * square;
        s->history[i].gradient_norm *= square;
    }
    s->objective = s->history[s->iterations].objective;
}

static bool solve_from(Run *run, const Operator *op, Spectrum *spectrum, const SimilarityParams *params,
                       Similarity *out) {
    Buffer history = {.run = run};
    Solve solve = solve_from_spectrum(spectrum, params);
    solve.history = &history;
    size_t rows = solve.first.rows, rank = solve.first.columns;
    Matrix x = matrix_of(memory_alloc(run, rows, rank * sizeof(double)), rows, rank);
    bool ok = x.data && solve_operator(run, op, params->solver, &solve, panel_of(x)) &&
              (solve.points > 0 || run_fail(run, ERROR_NUMERIC, "the similarity's start lost rank; lower the rank")) &&
              turn_to_principal_axes(run, panel_of(x), op->unit);
    *out = (Similarity){
        .factors = x,
        .beta = solve.beta,
        .iterations = solve.points - 1,
        .products = solve.products,
        .converged = spectrum->converged && solve.converged,
        .spectrum = spectrum->values,
        .spectrum_count = spectrum->count,
        .noise_level = spectrum->noise_level,
        .history = (SimilarityStep *)history.data,
    };
    spectrum->values = NULL;
    if (ok) {
        restore_units(out, op->unit);
    }
    return ok;
}

bool similarity_compute(Run *run, const Flow *flow, const SimilarityParams *params, Similarity *out) {
    *out = (Similarity){0};
    Operator op = {0};
    Spectrum spectrum = {0};
    bool ok = flow->out.rows == 0
                  ? compute_empty(run, out)
                  : operator_init(run, flow, params->normalize, &op) && spectrum_compute(run, &op, params, &spectrum) &&
                        solve_from(run, &op, &spectrum, params, out);
    spectrum_free(&spectrum);
    operator_free(&op);
    if (!ok) {
        similarity_free(out);
    }
    return ok;
}

void similarity_free(Similarity *similarity) {
    memory_free(similarity->factors.data);
    memory_free(similarity->spectrum);
    memory_free(similarity->history);
    *similarity = (Similarity){0};
}

size_t similarity_memory(const GraphShape *shape, const FlowParams *flow, const SimilarityParams *params,
                         unsigned threads) {
    size_t rows = shape->vertices - shape->isolated, rank = spectrum_most_rank(rows, params);
    size_t scales = 2 * rows * sizeof(double), factors = 2 * rows * rank * sizeof(double);
    size_t history = 2 * ((size_t)params->max_iterations + 1) * sizeof(SimilarityStep);
    bool symmetric = flow_is_symmetric(shape->direction, flow);
    size_t solving = factors + history + solve_memory(params, rows, rank, symmetric, threads);
    return scales + MAX(spectrum_memory(shape, params, threads), solving) + SLACK;
}
