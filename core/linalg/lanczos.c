#include "core/linalg/lanczos.h"

#include "core/base/parallel.h"
#include "core/base/util.h"
#include "core/linalg/small.h"

#include <math.h>

// A restart keeps the wanted pairs and a spare panel, and leaves room for at least this many steps.
enum { SPARE_PANELS = 1, MIN_CYCLE = 5 };

static size_t panel_capacity(LanczosShape shape) {
    size_t wanted = parallel_blocks(shape.most_wanted, shape.width);
    return wanted + SPARE_PANELS + MAX(MIN_CYCLE, wanted / 2) + 1;
}

bool lanczos_init(Run *run, LinearMap map, LanczosShape shape, Lanczos *out) {
    *out = (Lanczos){.scratch = {.run = run}, .map = map, .capacity = panel_capacity(shape)};
    size_t columns = out->capacity * shape.width;
    out->values = scratch_zeroed(&out->scratch, columns, sizeof(double));
    out->residuals = scratch_zeroed(&out->scratch, columns, sizeof(double));
    out->projection = small_zeroed(&out->scratch, columns, columns);
    out->vectors = matrix_new(&out->scratch, columns, columns);
    out->coefficients = matrix_new(&out->scratch, columns, shape.width);
    out->panels = scratch_alloc(&out->scratch, out->capacity, sizeof(Panel));
    for (size_t p = 0; p < out->capacity; p++) {
        Panel panel = panel_new(&out->scratch, shape.rows, shape.width, shape.single);
        if (out->panels) {
            out->panels[p] = panel;
        }
    }
    if (run->rehearsal) { // a step, its Ritz pairs and a restart
        panels_rehearse(run, columns, (Panel){NULL, shape.rows, shape.width, shape.single});
        dense_eigen(run, out->vectors, out->values);
        panels_rehearse(run, columns, (Panel){.columns = columns});
    }
    return run_ok(run);
}

void lanczos_free(Lanczos *lanczos) {
    scratch_free(&lanczos->scratch);
}

// Shrinks the basis to its first `keep` Ritz vectors, padded with zeros to whole panels.
static bool restart(Run *run, Lanczos *l, size_t keep) {
    size_t width = l->panels[0].columns, kept = parallel_blocks(keep, width);
    Matrix weights = small_block(l->projection, 0, 0, l->count, kept * width);
    small_set_diagonal(weights, 0);
    small_transpose(1, l->vectors, matrix_columns(weights, 0, keep));
    if (kept > 0 && !panels_combine(run, (Panels){l->panels, l->used}, weights, (Panels){l->panels, kept})) {
        return false;
    }
    small_set_diagonal(l->projection, 0);
    for (size_t i = 0; i < keep; i++) {
        matrix_row(l->projection, i)[i] = l->values[i];
    }
    panel_swap(&l->panels[l->used], &l->panels[kept]);
    l->used = kept;
    l->first_coupled = 0;
    return true;
}

static bool orthonormalize_next(Run *run, Lanczos *l) {
    Matrix coefficients = matrix_rows(l->coefficients, 0, (l->used + 1) * l->coefficients.columns);
    return panels_orthonormalize(run, (Panels){l->panels, l->used + 1}, l->first_coupled, coefficients);
}

bool lanczos_probe(Run *run, Lanczos *lanczos, size_t keep, uint64_t seed) {
    return restart(run, lanczos, keep) && panel_fill_random(run, lanczos->panels[lanczos->used], seed) &&
           orthonormalize_next(run, lanczos);
}

static bool find_ritz_pairs(Run *run, Lanczos *l) {
    size_t width = l->coefficients.columns, newest = l->count - width;
    Matrix column = matrix_rows(l->coefficients, 0, l->count);
    small_copy(1, column, small_block(l->projection, 0, newest, l->count, width));
    small_transpose(1, column, small_block(l->projection, newest, 0, width, l->count));
    l->vectors = matrix_of(l->vectors.data, l->count, l->count);
    small_copy(1, l->projection, l->vectors);
    if (!dense_eigen(run, l->vectors, l->values)) {
        return false;
    }
    // Only the newest block's image leaves the basis.
    Matrix leaving = matrix_rows(l->coefficients, l->count, l->count + width);
    l->exhausted = small_dot(leaving, leaving) == 0;
    for (size_t i = 0; i < l->count; i++) {
        Matrix tail = small_block(l->vectors, i, newest, 1, width);
        double square = 0;
        for (size_t k = 0; k < width; k++) {
            double part = small_dot(tail, matrix_rows(leaving, k, k + 1));
            square += part * part;
        }
        l->residuals[i] = sqrt(square);
    }
    return true;
}

bool lanczos_step(Run *run, Lanczos *lanczos, size_t wanted) {
    Lanczos *l = lanczos;
    size_t width = l->coefficients.columns;
    if (l->used + 1 == l->capacity && !restart(run, l, (parallel_blocks(wanted, width) + SPARE_PANELS) * width)) {
        return false;
    }
    l->used++;
    l->count = l->used * width;
    if (!l->map.apply(run, l->map.context, l->panels[l->used - 1], l->panels[l->used]) ||
        !orthonormalize_next(run, l)) {
        return false;
    }
    l->first_coupled = l->used - 1;
    return find_ritz_pairs(run, l);
}

bool lanczos_factor(Run *run, Lanczos *lanczos, Panel out) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    Matrix weights = matrix_new(&scratch, lanczos->vectors.rows, out.columns);
    panels_rehearse(run, weights.rows, (Panel){.columns = out.columns});
    for (size_t j = 0; run_ok(run) && j < out.columns; j++) {
        small_transpose(sqrt(lanczos->values[j]), matrix_rows(lanczos->vectors, j, j + 1),
                        matrix_columns(weights, j, j + 1));
    }
    return run_ok(run) && panels_combine_into(run, (Panels){lanczos->panels, lanczos->used}, weights, out);
}
