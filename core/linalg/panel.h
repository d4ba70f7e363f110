// Tall matrices held as a list of narrow panels, so that each part is contiguous for the sparse product and a basis
// grows without moving. A panel holds floats or doubles, which lets one algorithm serve both; the small matrices
// beside it are always double. Each call is one parallel pass, with the same result on any thread count.
#pragma once

#include "core/linalg/matrix.h"

#include <float.h>

typedef struct {
    void *data;
    size_t rows, columns;
    bool single;
} Panel;

static inline size_t panel_number_size(bool single) {
    return single ? sizeof(float) : sizeof(double);
}

static inline double panel_epsilon(bool single) {
    return single ? FLT_EPSILON : DBL_EPSILON;
}

// Not filled. `data` is NULL on failure.
static inline Panel panel_new(Scratch *scratch, size_t rows, size_t columns, bool single) {
    return (Panel){scratch_alloc(scratch, rows, columns * panel_number_size(single)), rows, columns, single};
}

static inline Panel panel_like(Scratch *scratch, Panel shape) {
    return panel_new(scratch, shape.rows, shape.columns, shape.single);
}

static inline size_t panel_size(Panel panel) {
    return panel.rows * panel.columns;
}

static inline double panel_at(Panel panel, size_t index) {
    return panel.single ? ((const float *)panel.data)[index] : ((const double *)panel.data)[index];
}

static inline Panel panel_rows(Panel panel, size_t begin, size_t end) {
    char *first = (char *)panel.data + begin * panel.columns * panel_number_size(panel.single);
    return (Panel){first, end - begin, panel.columns, panel.single};
}

static inline void panel_swap(Panel *a, Panel *b) {
    Panel held = *a;
    *a = *b;
    *b = held;
}

// `m` has no gaps between its rows.
static inline Panel panel_of(Matrix m) {
    return (Panel){m.data, m.rows, m.columns, false};
}

static inline Matrix panel_doubles(Panel panel) {
    return matrix_of(panel.data, panel.rows, panel.columns);
}

static inline MatrixF panel_floats(Panel panel) {
    return matrixf_of(panel.data, panel.rows, panel.columns);
}

// Panels side by side, of one height and one precision.
typedef struct {
    const Panel *at;
    size_t count;
} Panels;

// y = M x.
typedef struct {
    bool (*apply)(Run *run, void *context, Panel x, Panel y);
    void *context;
} LinearMap;

// Uniform in [-1, 1).
bool panel_fill_random(Run *run, Panel panel, uint64_t seed);

// Copies a few rows, on the calling thread, into either precision.
void panel_convert(Panel from, Panel to);

// out = leftᵀ right, in one precision.
bool panels_cross(Run *run, Panels left, Panel right, Matrix out);

// out = in × weights. `out` may share panels with `in`, or be of the other precision.
bool panels_combine(Run *run, Panels in, Matrix weights, Panels out);

static inline bool panels_combine_into(Run *run, Panels in, Matrix weights, Panel out) {
    return panels_combine(run, in, weights, (Panels){&out, 1});
}

// Makes the last panel, W, orthonormal and orthogonal to the others, V, which are so already. A direction of W that
// only rounding keeps out of V's span becomes a zero column; V may have such columns too. Afterwards the old W is
// [V W] × coefficients. It saves time to name the first panel that W is far from orthogonal to.
bool panels_orthonormalize(Run *run, Panels all, size_t first_coupled, Matrix coefficients);

// In a rehearsal, stands for any call above on at most `wide` columns in all, where `right`, `out` or W has the shape
// of `narrow`. Otherwise it does nothing.
void panels_rehearse(Run *run, size_t wide, Panel narrow);
