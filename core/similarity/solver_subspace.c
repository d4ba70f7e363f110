// Galerkin's method. X is Q Z for an orthonormal basis Q that begins as X₁'s span. Each iteration solves the small
// problem for Z, with Qᵀ A Q in place of A and no sparse product, and then adds the gradient to the basis.
#include "core/similarity/solver.h"

#include "core/linalg/small.h"
#include "core/linalg/vector.h"

#include <math.h>

enum { INNER_MAX_ITERATIONS = 200, SUBSPACE_PANELS = 4 };

// The small problem is solved until its gradient is this share of the last whole one, or of the target.
static const double SHARE_OF_GRADIENT = 1e-3;
static const double SHARE_OF_TARGET = 0.25;

enum { BASIS, FORWARD, BACKWARD, KINDS };

typedef struct {
    Solve *solve;
    size_t rank, used;
    Panel panels[KINDS][SUBSPACE_PANELS]; // Q, A Q and Aᵀ Q
    Matrix projection;                    // Qᵀ A Q
    Matrix first, z;                      // X₁ and X in the basis
    Matrix forward, weights;              // Qᵀ A Q Z, and workspace
    Objective f;
} Subspace;

static size_t kinds(const Subspace *s) {
    return s->solve->symmetric ? BACKWARD : KINDS;
}

static Matrix in_use(const Subspace *s, Matrix m) {
    return matrix_rows(m, 0, s->used * s->rank);
}

static bool apply_projection(const Subspace *s, Product form, Panel x, Panel y) {
    dense_multiply(form, 1, small_block(s->projection, 0, 0, x.rows, x.rows), panel_doubles(x), 0, panel_doubles(y));
    return true;
}

static bool apply_forward(Run *run, void *context, Panel x, Panel y) {
    return run_ok(run) && apply_projection(context, PRODUCT_AB, x, y);
}

static bool apply_backward(Run *run, void *context, Panel x, Panel y) {
    return run_ok(run) && apply_projection(context, PRODUCT_AT_B, x, y);
}

// Fills the newest panel's row and column of the projection.
static bool project_newest(Run *run, Subspace *s) {
    size_t newest = s->used - 1, size = s->used * s->rank, at = newest * s->rank;
    Panels basis = {s->panels[BASIS], s->used};
    Matrix cross = in_use(s, s->weights);
    if (!panels_cross(run, basis, s->panels[FORWARD][newest], cross)) {
        return false;
    }
    small_copy(1, cross, small_block(s->projection, 0, at, size, s->rank));
    if (!s->solve->symmetric && !panels_cross(run, basis, s->panels[BACKWARD][newest], cross)) {
        return false;
    }
    small_transpose(1, cross, small_block(s->projection, at, 0, s->rank, size));
    return true;
}

// Adds `directions` to the basis.
static bool extend(Run *run, Subspace *s, Panel directions) {
    size_t newest = s->used++;
    Panel *basis = s->panels[BASIS];
    Matrix coefficients = newest == 0 ? in_use(s, s->first) : in_use(s, s->weights);
    return vector_copy(run, 1, directions, basis[newest]) &&
           panels_orthonormalize(run, (Panels){basis, s->used}, 0, coefficients) &&
           solve_forward(run, s->solve, basis[newest], s->panels[FORWARD][newest]) &&
           solve_backward(run, s->solve, basis[newest], s->panels[BACKWARD][newest]) && project_newest(run, s);
}

// Shrinks the basis to the span of X₁ and X.
static bool restart(Run *run, Subspace *s) {
    Matrix beyond = matrix_rows(s->z, s->rank, s->z.rows), coefficients = objective_part(s->weights, 0);
    Panel directions = panel_of(beyond);
    bool ok = panels_orthonormalize(run, (Panels){&directions, 1}, 0, coefficients);
    for (size_t kind = 0; kind < kinds(s); kind++) {
        Panel *later = s->panels[kind] + 1;
        ok = ok && panels_combine_into(run, (Panels){later, SUBSPACE_PANELS - 1}, beyond, later[0]);
    }
    small_set_diagonal(beyond, 0);
    small_copy(1, coefficients, objective_part(beyond, 0));
    s->used = 2;
    return ok && project_newest(run, s);
}

static bool solve_small(Run *run, Subspace *s) {
    Solve inner = {
        .forward = {apply_forward, s},
        .backward = {apply_backward, s},
        .symmetric = s->solve->symmetric,
        .first = panel_of(in_use(s, s->first)),
        .beta = s->solve->beta,
        .target = fmax(SHARE_OF_GRADIENT * s->solve->latest.gradient_norm, SHARE_OF_TARGET * s->solve->target),
        .max_iterations = INNER_MAX_ITERATIONS,
    };
    return solve_lrbfgs(run, &inner, panel_of(in_use(s, s->z)));
}

// False on failure, or if X has lost rank.
static bool find_gradient(Run *run, Subspace *s, Panel out, double *norm) {
    Matrix z = in_use(s, s->z), first = in_use(s, s->first);
    Panel terms[TERMS] = {panel_of(z), panel_of(first), panel_of(in_use(s, s->forward))};
    if (!apply_forward(run, s, terms[TERM_X], terms[TERM_FORWARD]) || !objective_measure(run, &s->f, terms) ||
        !objective_prepare(&s->f)) {
        return false;
    }
    static const size_t TERM_OF[KINDS] = {TERM_X, TERM_FORWARD, TERM_BACKWARD};
    Panel all[KINDS * SUBSPACE_PANELS];
    size_t count = 0;
    for (size_t kind = 0; kind < kinds(s); kind++) {
        dense_multiply(PRODUCT_AB, 1, z, objective_part(s->f.gradient, TERM_OF[kind]), 0,
                       matrix_rows(s->weights, kind * z.rows, (kind + 1) * z.rows));
        for (size_t p = 0; p < s->used; p++) {
            all[count++] = s->panels[kind][p];
        }
    }
    dense_multiply(PRODUCT_AB, 1, first, objective_part(s->f.gradient, TERM_FIRST), 1, in_use(s, s->weights));
    return solve_combine_norm(run, (Panels){all, count}, matrix_rows(s->weights, 0, count * s->rank), out, norm);
}

bool solve_subspace(Run *run, Solve *solve, Panel x) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    size_t rank = x.columns, most = SUBSPACE_PANELS * rank;
    Subspace s = {
        .solve = solve,
        .rank = rank,
        .projection = matrix_new(&scratch, most, most),
        .first = small_zeroed(&scratch, most, rank),
        .z = small_zeroed(&scratch, most, rank),
        .forward = matrix_new(&scratch, most, rank),
        .weights = matrix_new(&scratch, KINDS * most, rank),
        .f = objective_new(&scratch, rank, solve->beta, solve->symmetric),
    };
    for (size_t i = 0; i < kinds(&s) * SUBSPACE_PANELS; i++) {
        s.panels[i / SUBSPACE_PANELS][i % SUBSPACE_PANELS] = panel_like(&scratch, x);
    }
    if (run->rehearsal) {
        s.used = SUBSPACE_PANELS;
        panels_rehearse(run, s.weights.rows, x);
        solve_small(run, &s);
    }
    // `x` holds the gradient until the end.
    bool going = run_ok(run) && extend(run, &s, x);
    if (going) {
        small_copy(1, s.first, s.z);
    }
    double norm = 0;
    while (going && find_gradient(run, &s, x, &norm) && solve_continues(run, solve, &s.f, norm)) {
        // X₁'s own span has much to give before it needs widening.
        bool widen = solve->points > 1;
        going =
            (!widen || ((s.used < SUBSPACE_PANELS || restart(run, &s)) && extend(run, &s, x))) && solve_small(run, &s);
    }
    return run_ok(run) && panels_combine_into(run, (Panels){s.panels[BASIS], s.used}, in_use(&s, s.z), x);
}
