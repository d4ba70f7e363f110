#include "core/similarity/similarity.h"

#include "core/base/util.h"
#include "core/linalg/small.h"
#include "core/similarity/solver.h"
#include "core/similarity/tracking.h"

#include <math.h>

// The share by which a search must differ on some eigenvalue to replace the earlier factors.
static const double CLEAR_GAP = 0.05;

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
static bool turn_to_principal_axes(Run *run, Panel x, double scale, Matrix out) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    Matrix axes = matrix_new(&scratch, x.columns, x.columns), weights = matrix_new(&scratch, x.columns, x.columns);
    double *values = scratch_alloc(&scratch, x.columns, sizeof(double));
    if (!run_ok(run) || !panels_cross(run, (Panels){&x, 1}, x, axes) || !dense_eigen(run, axes, values)) {
        return false;
    }
    small_transpose(scale, axes, weights);
    return panels_combine_into(run, (Panels){&x, 1}, weights, panel_of(out));
}

// An axis has no sign of its own, so each points the way that the earlier one in its place did.
static bool keep_signs(Run *run, Matrix earlier, Panel x) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    Panel before = panel_of(earlier);
    Matrix cross = matrix_new(&scratch, before.columns, x.columns),
           signs = small_zeroed(&scratch, x.columns, x.columns);
    if (!run_ok(run) || !panels_cross(run, (Panels){&before, 1}, x, cross)) {
        return false;
    }
    for (size_t i = 0; i < x.columns; i++) {
        matrix_row(signs, i)[i] = i < cross.rows && matrix_row(cross, i)[i] < 0 ? -1 : 1;
    }
    return panels_combine_into(run, (Panels){&x, 1}, signs, x);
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

// Beyond its rank, a spectrum has only noise.
static bool spectra_agree(const Spectrum *followed, const Spectrum *found) {
    bool agree = true;
    for (size_t i = 0; i < MAX(followed->first.columns, found->first.columns); i++) {
        double a = i < followed->first.columns ? followed->values[i] : found->noise_level;
        double b = i < found->first.columns ? found->values[i] : found->noise_level;
        agree &= fabs(a - b) <= CLEAR_GAP * b;
    }
    return agree;
}

// A small graph or a tight tolerance asks for exact eigenpairs, which do not depend on the start.
static bool can_follow(const Operator *op, const SimilarityParams *params) {
    return params->past && spectrum_is_rough(op->rows, params) &&
           (!params->rank || params->rank == params->past->factors.columns);
}

static void find_spectrum(Scratch *scratch, const Operator *op, const SimilarityParams *params, Spectrum *out) {
    Spectrum followed;
    bool follows = can_follow(op, params) && spectrum_track(scratch, op, params, params->past, &followed);
    if (!follows || params->past->review) {
        if (!spectrum_compute(scratch, op, params, out) || !follows || !spectra_agree(&followed, out)) {
            return;
        }
        followed.noise_level = out->noise_level;
    }
    *out = followed;
}

bool similarity_compute(Run *run, const Flow *flow, const SimilarityParams *params, Similarity *out) {
    if (flow->out.rows == 0) {
        return compute_empty(run, out) || discard(out);
    }
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    Operator op;
    Spectrum spectrum;
    operator_init(&scratch, flow, params->normalize, &op);
    find_spectrum(&scratch, &op, params, &spectrum);
    Solve solve = solve_from_spectrum(&spectrum, params);
    solve.history = memory_alloc(run, (size_t)params->max_iterations + 1, sizeof(SimilarityStep));
    size_t rank = solve.first.columns;
    Panel found = panel_like(&scratch, solve.first);
    bool ok = solve_operator(run, &op, params->solver, &solve, found) &&
              (solve.points > 0 || run_fail(run, ERROR_NUMERIC, "the similarity's start lost rank; lower the rank"));
    Matrix x = matrix_of(memory_alloc(run, op.rows, rank * sizeof(double)), op.rows, rank);
    double *values = memory_alloc(run, spectrum.count, sizeof *values);
    ok = ok && run_ok(run) && turn_to_principal_axes(run, found, op.unit, x) &&
         (!params->past || keep_signs(run, params->past->factors, panel_of(x)));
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
