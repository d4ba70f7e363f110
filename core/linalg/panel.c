#include "core/linalg/panel.h"

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/base/simd.h"
#include "core/base/util.h"
#include "core/linalg/narrow.h"
#include "core/linalg/product.h"
#include "core/linalg/sums.h"

#include <string.h>

enum {
    CHUNK = 128,       // rows at a time: they stay in the cache, and a float sum stays accurate
    MIN_STRIPE = 1024, // rows to one block of the parallel loop
    MAX_STRIPES = 64,  // of a cross product, each of which keeps its own sum
};

static void store(Panel panel, size_t index, double value) {
    if (panel.single) {
        ((float *)panel.data)[index] = (float)value;
    } else {
        ((double *)panel.data)[index] = value;
    }
}

typedef struct {
    Panel panel;
    uint64_t seed;
} Filling;

KERNEL static void fill_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    Filling f = *(const Filling *)context;
    for (size_t i = begin * f.panel.columns; i < end * f.panel.columns; i++) {
        store(f.panel, i, (int32_t)(random_hash(f.seed, i) >> 32) * 0x1p-31);
    }
}

bool panel_fill_random(Run *run, Panel panel, uint64_t seed) {
    return parallel_for(run, panel.rows, MIN_STRIPE, fill_block, &(Filling){panel, seed});
}

typedef struct {
    Run *run;
    Panels left;
    Panel right;
    float *work; // for a chunk's sums, by slot
} Crossing;

KERNEL static void cross_stripe(void *context, size_t begin, size_t end, unsigned slot, Matrix sums) {
    const Crossing *c = context;
    MatrixF work = matrixf_of(c->work + slot * sums.rows * sums.columns * c->right.single, sums.rows, sums.columns);
    for (size_t first = begin; first < end && run_ok(c->run); first += CHUNK) {
        Panel b = panel_rows(c->right, first, MIN(first + CHUNK, end));
        for (size_t p = 0, at = 0; p < c->left.count; at += c->left.at[p++].columns) {
            Panel a = panel_rows(c->left.at[p], first, first + b.rows);
            if (b.single) {
                product_cross(panel_floats(a), panel_floats(b), false, matrixf_rows(work, at, at + a.columns));
            } else {
                product_cross_doubles(panel_doubles(a), panel_doubles(b), matrix_rows(sums, at, at + a.columns));
            }
        }
        for (size_t i = 0; b.single && i < sums.rows * sums.columns; i++) {
            sums.data[i] += work.data[i];
        }
    }
}

static void cross_narrow_stripe(void *context, size_t begin, size_t end, unsigned slot, Matrix sums) {
    (void)slot;
    const Crossing *c = context;
    for (size_t first = begin; first < end && run_ok(c->run); first += CHUNK) {
        narrow_cross(c->left, c->right, first, MIN(first + CHUNK, end), sums);
    }
}

bool panels_cross(Run *run, Panels left, Panel right, Matrix out) {
    size_t grain = MAX(MIN_STRIPE, parallel_blocks(right.rows, (size_t)MAX_STRIPES * CHUNK) * CHUNK);
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    float *work =
        scratch_alloc(&scratch, right.single ? parallel_slots(run) : 0, out.rows * out.columns * sizeof *work);
    bool narrow = narrow_applies(left) && narrow_applies((Panels){&right, 1});
    return sums_by_block(run, right.rows, grain, narrow ? cross_narrow_stripe : cross_stripe,
                         &(Crossing){run, left, right, work}, out);
}

typedef struct {
    Panels in, out;
    Panel weights; // in the precision of `in`
    Panel results; // CHUNK rows for each slot
} Combining;

// Fills `to` from as many columns of `from`, beginning at `column`.
KERNEL static void convert(Panel from, size_t column, Panel to) {
    if (from.single == to.single && from.columns == to.columns) {
        memcpy(to.data, from.data, panel_size(to) * panel_number_size(to.single));
        return;
    }
    for (size_t i = 0; i < to.rows; i++) {
        for (size_t j = 0; j < to.columns; j++) {
            store(to, i * to.columns + j, panel_at(from, i * from.columns + column + j));
        }
    }
}

void panel_convert(Panel from, Panel to) {
    convert(from, 0, to);
}

static void combine_stripe(void *context, size_t begin, size_t end, unsigned slot) {
    const Combining *c = context;
    for (size_t first = begin; first < end; first += CHUNK) {
        size_t last = MIN(first + CHUNK, end), own = (size_t)slot * CHUNK;
        Panel result = panel_rows(c->results, own, own + last - first);
        for (size_t p = 0, at = 0; p < c->in.count; at += c->in.at[p++].columns) {
            Panel part = panel_rows(c->in.at[p], first, last);
            product_panels(part, panel_rows(c->weights, at, at + part.columns), p > 0, result);
        }
        for (size_t q = 0, at = 0; q < c->out.count; at += c->out.at[q++].columns) {
            convert(result, at, panel_rows(c->out.at[q], first, last));
        }
    }
}

// Here `weights` has those of each panel of `out` in turn, and so has a slot's share of `results`.
static void combine_narrow_stripe(void *context, size_t begin, size_t end, unsigned slot) {
    const Combining *c = context;
    float *results = panel_rows(c->results, (size_t)slot * CHUNK, c->results.rows).data;
    for (size_t first = begin; first < end; first += CHUNK) {
        size_t last = MIN(first + CHUNK, end);
        for (size_t q = 0; q < c->out.count; q++) {
            const float *weights = (const float *)c->weights.data + q * 2 * NARROW_SQUARE * c->in.count;
            narrow_combine(c->in, first, last, weights, results + q * CHUNK * NARROW);
        }
        for (size_t q = 0; q < c->out.count; q++) {
            panel_convert((Panel){results + q * CHUNK * NARROW, last - first, NARROW, true},
                          panel_rows(c->out.at[q], first, last));
        }
    }
}

bool panels_combine(Run *run, Panels in, Matrix weights, Panels out) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    bool narrow = narrow_applies(in) && narrow_applies(out);
    Combining c = {in, out, panel_new(&scratch, (1 + narrow) * weights.rows, weights.columns, in.at[0].single),
                   panel_new(&scratch, (size_t)parallel_slots(run) * CHUNK, weights.columns, in.at[0].single)};
    for (size_t q = 0; narrow && run_ok(run) && q < out.count; q++) {
        narrow_arrange(matrix_columns(weights, q * NARROW, (q + 1) * NARROW),
                       (float *)c.weights.data + q * 2 * NARROW_SQUARE * in.count);
    }
    if (!narrow && run_ok(run)) {
        convert((Panel){weights.data, weights.rows, weights.stride, false}, 0, c.weights);
    }
    return parallel_for(run, in.at[0].rows, MIN_STRIPE, narrow ? combine_narrow_stripe : combine_stripe, &c);
}
