#include "core/similarity/similarity.h"

#include "core/linalg/small.h"
#include "core/similarity/solver.h"
#include "core/similarity/spectrum.h"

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
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    Matrix axes = matrix_new(&scratch, x.columns, x.columns), weights = matrix_new(&scratch, x.columns, x.columns);
    double *values = scratch_alloc(&scratch, x.columns, sizeof(double));
    if (!run_ok(run) || !panels_cross(run, (Panels){&x, 1}, x, axes) || !dense_eigen(run, axes, values)) {
        return false;
    }
    small_transpose(scale, axes, weights);
    return panels_combine_into(run, (Panels){&x, 1}, weights, x);
}

static void restore_units(Similarity *s, const double *spectrum, double unit) {
    double square = unit * unit;
    s->beta /= unit;
    s->noise_level *= square;
    for (uint32_t i = 0; i < s->spectrum_count; i++) {
        s->spectrum[i] = spectrum[i] * square;
    }
    for (uint32_t i = 0; i <= s->iterations; i++) {
        s->history[i].objective *= square * square;
        s->history[i].gradient_norm *= square;
    }
    s->objective = s->history[s->iterations].objective;
}

// Keeps the factors' shape, for a rehearsal.
static bool discard(Similarity *similarity) {
    Matrix shape = matrix_of(NULL, similarity->factors.rows, similarity->factors.columns);
    similarity_free(similarity);
    similarity->factors = shape;
    return false;
}

bool similarity_compute(Run *run, const Flow *flow, const SimilarityParams *params, Similarity *out) {
    if (flow->out.rows == 0) {
        return compute_empty(run, out) || discard(out);
    }
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    Operator op;
    Spectrum spectrum;
    operator_init(&scratch, flow, params->normalize, &op);
    spectrum_compute(&scratch, &op, params, &spectrum);
    Solve solve = solve_from_spectrum(&spectrum, params);
    solve.history = memory_alloc(run, (size_t)params->max_iterations + 1, sizeof(SimilarityStep));
    size_t rank = solve.first.columns;
    Matrix x = matrix_of(memory_alloc(run, op.rows, rank * sizeof(double)), op.rows, rank);
    double *values = memory_alloc(run, spectrum.count, sizeof *values);
    bool ok = solve_operator(run, &op, params->solver, &solve, panel_of(x)) &&
              (solve.points > 0 || run_fail(run, ERROR_NUMERIC, "the similarity's start lost rank; lower the rank")) &&
              turn_to_principal_axes(run, panel_of(x), op.unit);
    *out = (Similarity){
        .factors = x,
        .beta = solve.beta,
        .iterations = solve.points - 1,
        .products = solve.products,
        .converged = spectrum.converged && solve.converged,
        .spectrum = values,
        .spectrum_count = spectrum.count,
        .noise_level = spectrum.noise_level,
        .history = solve.history,
    };
    if (ok) {
        restore_units(out, spectrum.values, op.unit);
    }
    return ok || discard(out);
}

void similarity_free(Similarity *similarity) {
    memory_free(similarity->factors.data);
    memory_free(similarity->spectrum);
    memory_free(similarity->history);
    *similarity = (Similarity){0};
}
