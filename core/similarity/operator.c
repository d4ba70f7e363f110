#include "core/similarity/operator.h"

#include "core/base/parallel.h"
#include "core/base/simd.h"
#include "core/base/util.h"
#include "core/linalg/sparse.h"

#include <math.h>

enum { BLOCK_ENTRIES = 1 << 14, BLOCK_NUMBERS = 1 << 15, BUFFER_NUMBERS = 1 << 12, LINE_DOUBLES = 8 };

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
    size_t rows = op->rows, padded = work_columns(columns);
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

// Columns that `from` lacks become 0.
#define DEFINE_SCALE_ROWS(name, Real)                                                                           \
    KERNEL_INLINE void name(RowScaling s, const Real from[], size_t from_columns, Real to[], size_t to_columns, \
                            size_t rows) {                                                                      \
        size_t shared = MIN(from_columns, to_columns);                                                          \
        for (size_t i = 0; i < rows; i++, from += from_columns, to += to_columns) {                             \
            Real factor = (Real)(s.factor * s.scale[i] * (s.squared ? s.scale[i] : 1));                         \
            _Pragma("omp simd") for (size_t j = 0; j < shared; j++) {                                           \
                to[j] = s.add ? to[j] + factor * from[j] : factor * from[j];                                    \
            }                                                                                                   \
            for (size_t j = shared; j < to_columns; j++) {                                                      \
                to[j] = 0;                                                                                      \
            }                                                                                                   \
        }                                                                                                       \
    }
DEFINE_SCALE_ROWS(scale_floats, float)
DEFINE_SCALE_ROWS(scale_doubles, double)

KERNEL_INLINE void scale_at_width(RowScaling s, Panel from, size_t from_columns, Panel to, size_t to_columns) {
    if (to.single) {
        scale_floats(s, from.data, from_columns, to.data, to_columns, to.rows);
    } else {
        scale_doubles(s, from.data, from_columns, to.data, to_columns, to.rows);
    }
}

// The panels begin at row `first`. The eigensolvers' widths get loops of their own.
KERNEL static void scale_rows(RowScaling s, size_t first, Panel from, Panel to) {
    s.scale += first;
    switch (from.columns == to.columns ? to.columns : 0) {
    case 1:
        scale_at_width(s, from, 1, to, 1);
        break;
    case 8:
        scale_at_width(s, from, 8, to, 8);
        break;
    case 16:
        scale_at_width(s, from, 16, to, 16);
        break;
    default:
        scale_at_width(s, from, from.columns, to, to.columns);
    }
}

typedef struct {
    const Csr *weights;
    RowScaling scaling;
    Panel x, y;
} Sweep;

static void scale_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Sweep *sweep = context;
    scale_rows(sweep->scaling, begin, panel_rows(sweep->x, begin, end), panel_rows(sweep->y, begin, end));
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
        scale_rows(sweep->scaling, first, sums, panel_rows(sweep->y, first, first + sums.rows));
    }
}

static bool scale(Run *run, const double *by, Panel x, Panel y) {
    return parallel_for(run, x.rows, BLOCK_NUMBERS / y.columns, scale_block, &(Sweep){NULL, {by, .factor = 1}, x, y});
}

static bool multiply(Run *run, const Csr *weights, RowScaling scaling, Panel x, Panel y) {
    return parallel_for(run, x.rows, csr_grain(weights, BLOCK_ENTRIES), multiply_block,
                        &(Sweep){weights, scaling, x, y});
}

// y = factor M x, or y += that.
static bool apply_once(Run *run, const OperatorWork *work, ScaledCsr m, double factor, bool add, Panel x, Panel y) {
    return scale(run, m.before, x, work->scaled) &&
           multiply(run, m.weights, (RowScaling){m.after, false, factor, add}, work->scaled, y);
}

// The same with Mᵀ M.
static bool apply_twice(Run *run, const OperatorWork *work, ScaledCsr m, const Csr *transposed, double factor, bool add,
                        Panel x, Panel y) {
    return scale(run, m.before, x, work->scaled) &&
           multiply(run, m.weights, (RowScaling){m.after, true, 1, false}, work->scaled, work->middle) &&
           multiply(run, transposed, (RowScaling){m.before, false, factor, add}, work->middle, y);
}

bool operator_apply(Run *run, void *work, Panel x, Panel y) {
    const Operator *op = ((const OperatorWork *)work)->op;
    return apply_once(run, work, op->forward, 1, false, x, y);
}

bool operator_apply_transposed(Run *run, void *work, Panel x, Panel y) {
    const Operator *op = ((const OperatorWork *)work)->op;
    return apply_once(run, work, op->backward, 1, false, x, y);
}

bool operator_apply_sum(Run *run, void *work, Panel x, Panel y) {
    const Operator *op = ((const OperatorWork *)work)->op;
    return apply_once(run, work, op->forward, op->symmetric ? 2 : 1, false, x, y) &&
           (op->symmetric || apply_once(run, work, op->backward, 1, true, x, y));
}

bool operator_apply_s1(Run *run, void *work, Panel x, Panel y) {
    const Operator *op = ((const OperatorWork *)work)->op;
    return apply_twice(run, work, op->forward, op->backward.weights, op->symmetric ? 2 : 1, false, x, y) &&
           (op->symmetric || apply_twice(run, work, op->backward, op->forward.weights, 1, true, x, y));
}
