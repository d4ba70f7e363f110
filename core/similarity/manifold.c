#include "core/similarity/manifold.h"

#include "core/linalg/small.h"

// The first TERMS parts of `work` hold the weights of a combination.
enum { WORK_A = TERMS, WORK_B, WORK_C, WORK_TOP, WORK_PARTS };

Frame frame_new(Scratch *scratch, size_t rank) {
    return (Frame){
        .top = matrix_new(scratch, rank, rank),
        .signs = scratch_alloc(scratch, rank, sizeof(double)),
        .kernel = matrix_new(scratch, rank, rank),
        .work = matrix_new(scratch, WORK_PARTS * rank, rank),
    };
}

// Replaces `a` by (a - diag(signs))⁻¹, by Gauss-Jordan. Each sign is the one that Householder's method takes, which
// keeps its pivot at least 1 in size.
static void invert_choosing_signs(Matrix a, double *signs) {
    for (size_t k = 0; k < a.rows; k++) {
        double *row = matrix_row(a, k);
        signs[k] = row[k] < 0 ? 1 : -1;
        double pivot = row[k] - signs[k];
        row[k] = 1;
        small_copy(1 / pivot, matrix_rows(a, k, k + 1), matrix_rows(a, k, k + 1));
        for (size_t i = 0; i < a.rows; i++) {
            if (i != k) {
                double factor = matrix_row(a, i)[k];
                matrix_row(a, i)[k] = 0;
                small_add(-factor, matrix_rows(a, k, k + 1), matrix_rows(a, i, i + 1));
            }
        }
    }
}

// to += alpha diag(signs) from.
static void add_signed(const Frame *frame, double alpha, Matrix from, Matrix to) {
    for (size_t i = 0; i < to.rows; i++) {
        small_add(alpha * frame->signs[i], matrix_rows(from, i, i + 1), matrix_rows(to, i, i + 1));
    }
}

// A copy in doubles, which lasts until the next.
static Matrix top_of(const Frame *frame, Panel panel) {
    Matrix top = objective_part(frame->work, WORK_TOP);
    panel_convert(panel_rows(panel, 0, panel.columns), panel_of(top));
    return top;
}

static void set_top(Matrix top, Panel panel) {
    panel_convert(panel_of(top), panel_rows(panel, 0, panel.columns));
}

static Panel bottom_of(Panel panel) {
    return panel_rows(panel, panel.columns, panel.rows);
}

void frame_set(Frame *frame, Panel x, Matrix inverse_root) {
    frame->x = x;
    frame->inverse_root = inverse_root;
    dense_multiply(PRODUCT_AB, 1, top_of(frame, x), inverse_root, 0, frame->top);
    // M = (I - topᵀ D)⁻¹ = -D (topᵀ - D)⁻¹, where D is the signs.
    Matrix inverse = objective_part(frame->work, WORK_A);
    small_transpose(1, frame->top, inverse);
    invert_choosing_signs(inverse, frame->signs);
    small_set_diagonal(frame->kernel, 0);
    add_signed(frame, -1, inverse, frame->kernel);
}

bool frame_tangent(Run *run, Frame *frame, Panel coordinates, Panel out) {
    Matrix a = objective_part(frame->work, WORK_A), b = objective_part(frame->work, WORK_B);
    Matrix reflected = objective_part(frame->work, WORK_C), weights = matrix_rows(frame->work, 0, 2 * out.columns);
    Panel lower[] = {bottom_of(frame->x), bottom_of(coordinates)};
    if (!panels_cross(run, (Panels){lower, 1}, lower[1], a)) {
        return false;
    }
    // With P = M Qᵀ [0; K], Q Ω + X⊥ K is Q (Ω - P) + [D P; K].
    dense_multiply(PRODUCT_AT_B, 1, frame->inverse_root, a, 0, b);
    dense_multiply(PRODUCT_AB, 1, frame->kernel, b, 0, reflected);
    small_copy(1, top_of(frame, coordinates), a);
    small_add(-1, reflected, a);

    dense_multiply(PRODUCT_AB, 1, frame->top, a, 0, b);
    add_signed(frame, 1, reflected, b);
    dense_multiply(PRODUCT_A_BT, 1, b, frame->inverse_root, 0, reflected);
    set_top(reflected, out);

    dense_multiply(PRODUCT_AB, 1, frame->inverse_root, a, 0, b);
    dense_multiply(PRODUCT_A_BT, 1, b, frame->inverse_root, 0, objective_part(weights, 0));
    small_transpose(1, frame->inverse_root, objective_part(weights, 1));
    return panels_combine_into(run, (Panels){lower, 2}, weights, bottom_of(out));
}

bool frame_gradient(Run *run, Frame *frame, const Objective *f, const Panel terms[TERMS], Panel out) {
    Matrix a = objective_part(frame->work, WORK_A), b = objective_part(frame->work, WORK_B);
    Matrix weights = matrix_rows(frame->work, 0, f->gradient.rows);
    // With V = terms × gradient, Ω is Qᵀ V, and K is the lower rows of V - Q Mᵀ (Ω - D V's top).
    dense_multiply(PRODUCT_AT_B, 1, matrix_rows(f->cross, 0, weights.rows), f->gradient, 0, a);
    dense_multiply(PRODUCT_AT_B, 1, frame->inverse_root, a, 0, b);
    small_copy(0.5, b, a);
    small_add_transpose(0.5, b, a);
    set_top(a, out);

    Panel lower[TERMS];
    for (size_t term = 0; term < objective_terms(f); term++) {
        dense_multiply(PRODUCT_AB, 1, top_of(frame, terms[term]), objective_part(f->gradient, term), term > 0, a);
        lower[term] = bottom_of(terms[term]);
    }
    add_signed(frame, -1, a, b);
    dense_multiply(PRODUCT_AT_B, 1, frame->kernel, b, 0, a);
    small_copy(1, f->gradient, weights);
    dense_multiply(PRODUCT_AB, -1, frame->inverse_root, a, 1, objective_part(weights, TERM_X));
    return panels_combine_into(run, (Panels){lower, objective_terms(f)}, weights, bottom_of(out));
}
