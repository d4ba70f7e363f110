#include "core/similarity/operator.h"

#include "core/base/parallel.h"
#include "core/base/simd.h"
#include "core/base/util.h"
#include "core/linalg/sparse.h"

#include <math.h>

enum { BLOCK_ENTRIES = 1 << 14, BLOCK_NUMBERS = 1 << 15, BUFFER_NUMBERS = 1 << 12, LINE_DOUBLES = 8 };

// Wider floats go through a cache line of columns at a time, which fetches no more lines, in less room.
enum { STRIP_FLOATS = 16 };

// The objective is a fourth power of the weights, and has to fit in a double.
static const double MAX_RAW_WEIGHT = 1e60;

static bool scale_by_degrees(Run *run, const Csr *a, double *scale) {
    if (!csr_row_sums(run, a, scale)) {
        return false;
    }
    double mean = 0;
    for (uint32_t row = 0; row < a->rows; row++) {
        mean += scale[row];
    }
    mean /= a->rows;
    for (uint32_t row = 0; row < a->rows; row++) {
        scale[row] = 1 / sqrt(scale[row] + mean);
    }
    return true;
}

// By a power of two, which rounds nothing.
static bool scale_by_heaviest(Run *run, const Csr *a, double *scale, double *unit) {
    double heaviest = a->weights ? 0 : 1;
    for (uint64_t e = 0; a->weights && e < csr_entries(a); e++) {
        heaviest = MAX(heaviest, a->weights[e]);
    }
    if (heaviest > MAX_RAW_WEIGHT || heaviest < 1 / MAX_RAW_WEIGHT) {
        return run_fail(run, ERROR_LIMIT,
                        "the heaviest weight is %g, and without normalize it must be from %g to %g; "
                        "set normalize to true or rescale the weights",
                        heaviest, 1 / MAX_RAW_WEIGHT, MAX_RAW_WEIGHT);
    }
    double root = ldexp(1, ilogb(heaviest) / 2);
    *unit = root * root;
    for (uint32_t row = 0; row < a->rows; row++) {
        scale[row] = 1 / root;
    }
    return true;
}

bool operator_init(Scratch *scratch, const Flow *flow, bool normalize, Operator *out) {
    Run *run = scratch->run;
    size_t rows = flow->out.rows;
    bool two_scales = normalize && !flow->symmetric;
    double *left = scratch_alloc(scratch, rows, sizeof *left);
    double *right = two_scales ? scratch_alloc(scratch, rows, sizeof *right) : left;
    *out = (Operator){{&flow->out, right, left}, {&flow->in, left, right}, rows, flow->entries, flow->symmetric, 1};
    return run_ok(run) &&
           (normalize ? scale_by_degrees(run, &flow->out, left)
                      : scale_by_heaviest(run, &flow->out, left, &out->unit)) &&
           (!two_scales || scale_by_degrees(run, &flow->in, right));
}

// The sparse product takes one sweep over these widths, and two over those between.
static size_t work_columns(size_t columns) {
    if (columns <= LINE_DOUBLES / 2) {
        return columns == 3 ? 4 : columns;
    }
    return parallel_blocks(columns, LINE_DOUBLES) * LINE_DOUBLES;
}

OperatorWork operator_work(Scratch *scratch, const Operator *op, size_t columns, bool single, bool two_steps) {
    size_t rows = op->rows, padded = work_columns(single ? MIN(columns, STRIP_FLOATS) : columns);
    OperatorWork work = {op, .scaled = panel_new(scratch, rows, padded, single)};
    work.middle = panel_new(scratch, two_steps ? rows : 0, padded, single);
    return work;
}

// Row i of the result is `factor` times scale[i], or its square, times row i of the source.
typedef struct {
    const double *scale;
    bool squared;
    double factor;
    bool add; // to what the result holds
} RowScaling;

// Some columns of a panel.
typedef struct {
    void *data;
    size_t columns, stride;
} Strip;

static Strip strip_of(Panel panel, size_t row, size_t column, size_t most) {
    char *first = panel_rows(panel, row, row).data;
    return (Strip){first + column * panel_number_size(panel.single), MIN(most, panel.columns - column), panel.columns};
}

// Columns that `from` lacks become 0.
#define DEFINE_SCALE_ROWS(name, Real)                                                                    \
    KERNEL_INLINE void name(RowScaling s, Strip source, Strip result, size_t shared, size_t rows) {      \
        for (size_t i = 0; i < rows; i++) {                                                              \
            const Real *from = (const Real *)source.data + i * source.stride;                            \
            Real *to = (Real *)result.data + i * result.stride; /* NOLINT(bugprone-macro-parentheses) */ \
            Real factor = (Real)(s.factor * s.scale[i] * (s.squared ? s.scale[i] : 1));                  \
            _Pragma("omp simd") for (size_t j = 0; j < shared; j++) {                                    \
                to[j] = s.add ? to[j] + factor * from[j] : factor * from[j];                             \
            }                                                                                            \
            for (size_t j = shared; j < result.columns; j++) {                                           \
                to[j] = 0;                                                                               \
            }                                                                                            \
        }                                                                                                \
    }
DEFINE_SCALE_ROWS(scale_floats, float)
DEFINE_SCALE_ROWS(scale_doubles, double)

KERNEL_INLINE void scale_at_width(RowScaling s, bool single, Strip from, Strip to, size_t shared, size_t rows) {
    if (single) {
        scale_floats(s, from, to, shared, rows);
    } else {
        scale_doubles(s, from, to, shared, rows);
    }
}

// The strips begin at row `first`. The eigensolvers' widths get loops of their own.
KERNEL static void scale_rows(RowScaling s, bool single, Strip from, Strip to, size_t first, size_t rows) {
    s.scale += first;
    size_t shared = MIN(from.columns, to.columns);
    switch (shared) {
    case 1:
        scale_at_width(s, single, from, to, 1, rows);
        break;
    case 8:
        scale_at_width(s, single, from, to, 8, rows);
        break;
    case 16:
        scale_at_width(s, single, from, to, 16, rows);
        break;
    default:
        scale_at_width(s, single, from, to, shared, rows);
    }
}

typedef struct {
    const Csr *weights;
    RowScaling scaling;
    Panel x, y;
    size_t column; // at which the strip begins, in the panel that is not workspace
} Sweep;

static void scale_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Sweep *sweep = context;
    size_t width = sweep->y.columns;
    scale_rows(sweep->scaling, sweep->y.single, strip_of(sweep->x, begin, sweep->column, width),
               strip_of(sweep->y, begin, 0, width), begin, end - begin);
}

static void multiply_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Sweep *sweep = context;
    _Alignas(64) union {
        float floats[BUFFER_NUMBERS];
        double doubles[BUFFER_NUMBERS];
    } buffer;
    Panel x = sweep->x;
    for (size_t first = begin, step = BUFFER_NUMBERS / x.columns; first < end; first += step) {
        Panel sums = {&buffer, MIN(step, end - first), x.columns, x.single};
        if (x.single) {
            sparse_multiply_rowsf(sweep->weights, first, panel_floats(x), panel_floats(sums));
        } else {
            sparse_multiply_rows(sweep->weights, first, panel_doubles(x), panel_doubles(sums));
        }
        scale_rows(sweep->scaling, x.single, strip_of(sums, 0, 0, x.columns),
                   strip_of(sweep->y, first, sweep->column, x.columns), first, sums.rows);
    }
}

static bool multiply(Run *run, Sweep sweep) {
    return parallel_for(run, sweep.x.rows, csr_grain(sweep.weights, BLOCK_ENTRIES), multiply_block, &sweep);
}

// y = factor M x, or y += that. Given M's transposed weights, the same with Mᵀ M.
static bool apply(Run *run, const OperatorWork *work, ScaledCsr m, const Csr *transposed, double factor, bool add,
                  Panel x, Panel y) {
    Panel scaled = work->scaled;
    bool ok = true;
    for (size_t column = 0; ok && column < x.columns; column += scaled.columns) {
        ok = parallel_for(run, x.rows, BLOCK_NUMBERS / scaled.columns, scale_block,
                          &(Sweep){NULL, {m.before, .factor = 1}, x, scaled, column});
        if (transposed) {
            ok = ok && multiply(run, (Sweep){m.weights, {m.after, true, 1, false}, scaled, work->middle, 0}) &&
                 multiply(run, (Sweep){transposed, {m.before, false, factor, add}, work->middle, y, column});
        } else {
            ok = ok && multiply(run, (Sweep){m.weights, {m.after, false, factor, add}, scaled, y, column});
        }
    }
    return ok;
}

bool operator_apply(Run *run, void *work, Panel x, Panel y) {
    const Operator *op = ((const OperatorWork *)work)->op;
    return apply(run, work, op->forward, NULL, 1, false, x, y);
}

bool operator_apply_transposed(Run *run, void *work, Panel x, Panel y) {
    const Operator *op = ((const OperatorWork *)work)->op;
    return apply(run, work, op->backward, NULL, 1, false, x, y);
}

bool operator_apply_sum(Run *run, void *work, Panel x, Panel y) {
    const Operator *op = ((const OperatorWork *)work)->op;
    return apply(run, work, op->forward, NULL, op->symmetric ? 2 : 1, false, x, y) &&
           (op->symmetric || apply(run, work, op->backward, NULL, 1, true, x, y));
}

bool operator_apply_s1(Run *run, void *work, Panel x, Panel y) {
    const Operator *op = ((const OperatorWork *)work)->op;
    return apply(run, work, op->forward, op->backward.weights, op->symmetric ? 2 : 1, false, x, y) &&
           (op->symmetric || apply(run, work, op->backward, op->forward.weights, 1, true, x, y));
}
