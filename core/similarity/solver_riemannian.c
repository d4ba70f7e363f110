// Limited-memory BFGS in the manifold's intrinsic coordinates, where past steps need no transport. With no memory it
// is steepest ascent. An iteration costs two sparse products, however long its line search.
#include "core/similarity/solver.h"

#include "core/base/util.h"
#include "core/linalg/vector.h"
#include "core/similarity/manifold.h"

#include <math.h>
#include <string.h>

// Armijo's rule, with the paper's constants.
static const double SUFFICIENT_GAIN = 1e-4;
static const double BACKTRACK = 0.25;
enum { MAX_BACKTRACKS = 40, LRBFGS_MEMORY = 4 };

// A past step of `length` times `direction`, and how much the gradient fell across it.
typedef struct {
    Panel direction, fall;
    double length;
    double curvature;   // direction · fall
    double fall_square; // fall · fall
} Pair;

typedef struct {
    Solve *solve;
    Panel terms[TERMS]; // the last is needed only for the gradient, and is the spare panel otherwise
    Objective f;
    ObjectiveLine line;
    Frame frame;
    Panel gradient;
    double gradient_square;
    Pair pairs[LRBFGS_MEMORY]; // oldest first
    size_t count, memory;
} Ascent;

// The two-loop recursion, into the spare panel, with each inner product taken in the pass before.
static bool choose_direction(Run *run, Ascent *a, double *slope) {
    Panel direction = a->terms[TERM_BACKWARD], gradient = a->gradient;
    double shares[LRBFGS_MEMORY], dot = 0;
    if (a->count == 0) {
        *slope = a->gradient_square;
        return vector_copy(run, 1, gradient, direction);
    }
    const Pair *pairs = a->pairs, *newest = &pairs[a->count - 1];
    bool ok = vector_dot(run, gradient, newest->direction, &dot);
    for (size_t i = a->count; i-- > 0;) {
        shares[i] = dot / pairs[i].curvature;
        double scale = i > 0 ? 1 : newest->length * newest->curvature / newest->fall_square;
        VectorSum sum = {scale, &pairs[i] == newest ? gradient : direction, -scale * shares[i], pairs[i].fall,
                         direction};
        ok = ok && vector_sum_dot(run, sum, i > 0 ? pairs[i - 1].direction : pairs[0].fall, &dot);
    }
    for (size_t i = 0; i < a->count; i++) {
        double share = pairs[i].length * shares[i] - dot / pairs[i].curvature;
        VectorSum sum = {1, direction, share, pairs[i].direction, direction};
        ok = ok && vector_sum_dot(run, sum, &pairs[i] == newest ? gradient : pairs[i + 1].fall, &dot);
    }
    *slope = dot;
    return ok;
}

// The pair that this iteration fills, which is the oldest once all are in use.
static Pair *next_pair(Ascent *a) {
    if (a->count > 0 && a->count == a->memory) {
        Pair oldest = a->pairs[0];
        memmove(a->pairs, a->pairs + 1, --a->count * sizeof(Pair));
        a->pairs[a->count] = oldest;
    }
    return &a->pairs[a->count];
}

// 0 if no step gains.
static double armijo_length(const ObjectiveLine *line, double slope) {
    double length = 1;
    for (int tries = 0; slope > 0 && tries < MAX_BACKTRACKS; tries++) {
        if (objective_line_gain(line, slope, length) >= SUFFICIENT_GAIN * length * slope) {
            return length;
        }
        length *= BACKTRACK;
    }
    return 0;
}

static bool add_scaled(Run *run, double factor, Panel step, Panel to) {
    return vector_sum(run, (VectorSum){1, to, factor, step, to});
}

static bool find_gradient(Run *run, Ascent *a, Panel out) {
    frame_set(&a->frame, a->terms[TERM_X], a->f.inverse_root);
    return frame_gradient(run, &a->frame, &a->f, a->terms, out) && vector_dot(run, out, out, &a->gradient_square);
}

// The new gradient is in pair->fall.
static bool remember(Run *run, Ascent *a, Pair *pair) {
    panel_swap(&a->gradient, &pair->fall);
    if (a->memory == 0) {
        return true;
    }
    VectorSum fall = {1, pair->fall, -1, a->gradient, pair->fall};
    bool ok = vector_sum_dot(run, fall, pair->fall, &pair->fall_square) &&
              vector_dot(run, pair->direction, pair->fall, &pair->curvature);
    // Where the objective bends upwards, as it does on leaving a saddle, older pairs would keep the steps short.
    a->count = pair->curvature > 0 ? a->count + 1 : 0;
    return ok;
}

// False on failure, or if no step is possible.
static bool iterate(Run *run, Ascent *a) {
    double slope = 0;
    if (!choose_direction(run, a, &slope)) {
        return false;
    }
    Pair *pair = next_pair(a);
    panel_swap(&a->terms[TERM_BACKWARD], &pair->direction);
    Panel step = pair->fall, step_forward = a->terms[TERM_BACKWARD];
    if (!frame_tangent(run, &a->frame, pair->direction, step) || !solve_forward(run, a->solve, step, step_forward) ||
        !objective_line_measure(run, &a->f, a->terms, step, step_forward, &a->line)) {
        return false;
    }
    pair->length = armijo_length(&a->line, slope);
    objective_advance(&a->f, &a->line, pair->length);
    return pair->length > 0 && objective_prepare(&a->f) && add_scaled(run, pair->length, step, a->terms[TERM_X]) &&
           add_scaled(run, pair->length, step_forward, a->terms[TERM_FORWARD]) &&
           solve_backward(run, a->solve, a->terms[TERM_X], a->terms[TERM_BACKWARD]) &&
           find_gradient(run, a, pair->fall) && remember(run, a, pair);
}

static bool ascend(Run *run, Solve *solve, size_t memory, Panel x) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    Ascent a = {
        .solve = solve,
        .f = objective_new(&scratch, x.columns, solve->beta, solve->symmetric),
        .line = objective_line_new(&scratch, x.columns),
        .frame = frame_new(&scratch, x.columns),
        .gradient = panel_like(&scratch, x),
        .memory = memory,
    };
    solve_new_terms(&scratch, solve, x, a.terms);
    if (solve->symmetric) {
        a.terms[TERM_BACKWARD] = panel_like(&scratch, x);
    }
    for (size_t i = 0; i < MAX(memory, 1); i++) {
        a.pairs[i].direction = panel_like(&scratch, x);
        a.pairs[i].fall = panel_like(&scratch, x);
    }
    panels_rehearse(run, a.line.cross.rows, x);
    bool going = run_ok(run) && solve_evaluate(run, solve, a.terms, &a.f) && objective_prepare(&a.f) &&
                 find_gradient(run, &a, a.gradient);
    while (going) {
        going = solve_continues(run, solve, &a.f, sqrt(a.gradient_square)) && iterate(run, &a);
    }
    return run_ok(run);
}

// A loose tolerance takes a handful of iterations however many past steps are kept, and each costs two panels.
bool solve_lrbfgs(Run *run, Solve *solve, Panel x) {
    return ascend(run, solve, solve->tolerance >= 1e-4 ? 1 : LRBFGS_MEMORY, x);
}

bool solve_rsd(Run *run, Solve *solve, Panel x) {
    return ascend(run, solve, 0, x);
}
