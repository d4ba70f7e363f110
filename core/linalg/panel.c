#include "core/linalg/panel.h"

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/base/simd.h"
#include "core/base/util.h"

#include <string.h>

enum {
    VECTOR_BYTES = 64,
    TILE = 8,
    PREFETCH_ROWS = 32,
    CHUNK = 128,       // rows at a time: they stay in the cache, and a float sum stays accurate
    MIN_STRIPE = 1024, // rows to one block of the parallel loop
    MAX_STRIPES = 64,  // of a cross product, each of which keeps its own sum
};

#define Real double
#define NAME(name) name##_doubles
#include "core/linalg/panel_template.h"

#define Real float
#define NAME(name) name##_floats
#include "core/linalg/panel_template.h"
#include "core/linalg/sums.h"

static void store(Panel panel, size_t index, double value) {
    if (panel.single) {
        ((float *)panel.data)[index] = (float)value;
    } else {
        ((double *)panel.data)[index] = value;
    }
}

static double load(Panel panel, size_t index) {
    return panel.single ? ((const float *)panel.data)[index] : ((const double *)panel.data)[index];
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
} Crossing;

static void cross_stripe(void *context, size_t begin, size_t end, unsigned slot, Matrix sums) {
    (void)slot;
    const Crossing *c = context;
    for (size_t first = begin; first < end && run_ok(c->run); first += CHUNK) {
        (c->right.single ? cross_chunk_floats : cross_chunk_doubles)(c->left, c->right, first, MIN(first + CHUNK, end),
                                                                     sums);
    }
}

bool panels_cross(Run *run, Panels left, Panel right, Matrix out) {
    size_t grain = MAX(MIN_STRIPE, parallel_blocks(right.rows, (size_t)MAX_STRIPES * CHUNK) * CHUNK);
    return sums_by_block(run, right.rows, grain, cross_stripe, &(Crossing){run, left, right}, out);
}

typedef struct {
    Panel weights; // its columns of them, packed
    Panel results; // RESULT_ROWS for each slot
} Output;

typedef struct {
    Panels in, out;
    const Output *outputs; // for each panel of `out`
} Combining;

enum { RESULT_ROWS = CHUNK + VECTOR_BYTES / sizeof(float) };

KERNEL static void convert(Panel from, Panel to) {
    if (from.single == to.single) {
        memcpy(to.data, from.data, panel_size(to) * panel_number_size(to.single));
        return;
    }
    for (size_t i = 0; i < panel_size(to); i++) {
        store(to, i, load(from, i));
    }
}

static void combine_stripe(void *context, size_t begin, size_t end, unsigned slot) {
    const Combining *c = context;
    size_t own = (size_t)slot * RESULT_ROWS;
    for (size_t first = begin; first < end; first += CHUNK) {
        size_t count = MIN(CHUNK, end - first);
        for (size_t q = 0; q < c->out.count; q++) {
            Panel result = panel_rows(c->outputs[q].results, own, own + count);
            (result.single ? combine_chunk_floats : combine_chunk_doubles)(c->in, first, c->outputs[q].weights, result);
        }
        for (size_t q = 0; q < c->out.count; q++) {
            convert(panel_rows(c->outputs[q].results, own, own + count),
                    panel_rows(c->out.at[q], first, first + count));
        }
    }
}

static Panel pack_weights(Scratch *scratch, Matrix weights, bool single) {
    size_t width = VECTOR_BYTES / panel_number_size(single), vectors = parallel_blocks(weights.columns, width), at = 0;
    Panel packed = panel_new(scratch, vectors * weights.rows, width, single);
    for (size_t first = 0; packed.data && first < weights.columns; first += width) {
        for (size_t i = 0; i < weights.rows; i++) {
            for (size_t j = first; j < first + width; j++) {
                store(packed, at++, j < weights.columns ? matrix_row(weights, i)[j] : 0);
            }
        }
    }
    return packed;
}

bool panels_combine(Run *run, Panels in, Matrix weights, Panels out) {
    Scratch scratch = {.run = run};
    Output *outputs = scratch_alloc(&scratch, out.count, sizeof *outputs);
    bool single = in.at[0].single;
    for (size_t q = 0, at = 0; q < out.count; at += out.at[q++].columns) {
        size_t columns = out.at[q].columns;
        Output output = {pack_weights(&scratch, matrix_columns(weights, at, at + columns), single),
                         panel_new(&scratch, (size_t)parallel_slots(run) * RESULT_ROWS, columns, single)};
        if (outputs) {
            outputs[q] = output;
        }
    }
    bool ok = parallel_for(run, in.at[0].rows, MIN_STRIPE, combine_stripe, &(Combining){in, out, outputs});
    scratch_free(&scratch);
    return ok;
}
