#include "core/similarity/noise.h"

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/base/util.h"
#include "core/linalg/lanczos.h"
#include "core/linalg/sparse.h"
#include "core/linalg/vector.h"

enum { BLOCK_ENTRIES = 1 << 14 };

static const LargestLimits LIMITS = {.max_steps = 12, .tolerance = 3e-3};

// At the edge of a dense band of eigenvalues, Lanczos falls short by about this share of its residual.
static const double SHORTFALL = 0.6;

typedef struct {
    ScaledCsr source;
    uint64_t seed;
    double *weights;
} Flipping;

static void flip_rows(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Flipping *f = context;
    const Csr *a = f->source.weights;
    for (size_t row = begin; row < end; row++) {
        for (uint64_t e = a->offsets[row]; e < a->offsets[row + 1]; e++) {
            uint64_t column = a->columns[e], pair = MIN(row, column) << 32 | MAX(row, column);
            double sign = 1 - 2 * (double)(random_mix(f->seed + pair) >> 63);
            f->weights[e] = sign * f->source.after[row] * csr_weight(a, e) * f->source.before[column];
        }
    }
}

static Csr flip(Scratch *scratch, ScaledCsr source, size_t entries, uint64_t seed) {
    Csr flipped = *source.weights;
    flipped.weights = scratch_alloc(scratch, entries, sizeof(double));
    if (flipped.weights) {
        parallel_for(scratch->run, flipped.rows, csr_grain(&flipped, BLOCK_ENTRIES), flip_rows,
                     &(Flipping){source, seed, flipped.weights});
    }
    return flipped;
}

typedef struct {
    Csr forward, backward;
    bool symmetric;
    Matrix middle, half;
} Flipped;

static bool apply_flipped_s1(Run *run, void *context, Panel x, Panel y) {
    const Flipped *f = context;
    return sparse_multiply(run, &f->forward, panel_doubles(x), f->middle) &&
           sparse_multiply(run, &f->backward, f->middle, panel_doubles(y)) &&
           (f->symmetric || (sparse_multiply(run, &f->backward, panel_doubles(x), f->middle) &&
                             sparse_multiply(run, &f->forward, f->middle, f->half))) &&
           vector_sum(run, (VectorSum){1, y, 1, f->symmetric ? y : panel_of(f->half), y});
}

bool noise_measure(Run *run, const Operator *op, uint64_t seed, Noise *out) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    size_t rows = op->rows;
    Flipped f = {.symmetric = op->symmetric, matrix_new(&scratch, rows, 1), matrix_new(&scratch, rows, 1)};
    Panel start = panel_new(&scratch, rows, 1, false);
    uint64_t signs = random_hash(seed, 0);
    f.forward = flip(&scratch, op->forward, op->entries, signs);
    f.backward = op->symmetric ? f.forward : flip(&scratch, op->backward, op->entries, signs);
    Largest largest = {0};
    double square = 0;
    Panel weights = {f.forward.weights, op->entries, 1, false};
    vector_dot(run, weights, weights, &square);
    panel_fill_random(run, start, random_hash(seed, 1));
    bool ok = lanczos_largest(run, (LinearMap){apply_flipped_s1, &f}, start, LIMITS, &largest);
    *out = (Noise){.largest = largest.value + SHORTFALL * largest.residual, .trace = 2 * square};
    return ok;
}
