#include "core/similarity/flow.h"

#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/base/sort.h"
#include "core/base/util.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { WEIGHT_GRAIN = 1 << 15, DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

// One digit of a radix selection. Positive doubles sort as their bits do.
typedef struct {
    const double *weights;
    uint64_t prefix, mask; // the bits settled so far
    int shift;
    atomic_size_t counts[DIGITS];
} Selection;

static void count_digits(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    Selection *selection = context;
    uint32_t counts[DIGITS] = {0};
    for (size_t e = begin; e < end; e++) {
        uint64_t bits;
        memcpy(&bits, &selection->weights[e], sizeof bits);
        if ((bits & selection->mask) == selection->prefix) {
            counts[(bits >> selection->shift) % DIGITS]++;
        }
    }
    for (size_t digit = 0; digit < DIGITS; digit++) {
        atomic_fetch_add(&selection->counts[digit], counts[digit]);
    }
}

// The weight that sorting would put at `position`, and whether the next is the same.
static bool select_weight(Run *run, const Csr *a, size_t position, double *weight, bool *repeats) {
    uint64_t prefix = 0, mask = 0;
    for (int shift = 64 - DIGIT_BITS; shift >= 0; shift -= DIGIT_BITS) {
        Selection selection = {.weights = a->weights, .prefix = prefix, .mask = mask, .shift = shift};
        if (!parallel_for(run, csr_entries(a), WEIGHT_GRAIN, count_digits, &selection)) {
            return false;
        }
        uint64_t digit = 0;
        while (position >= selection.counts[digit]) {
            position -= selection.counts[digit++];
        }
        *repeats = position + 1 < selection.counts[digit];
        prefix |= digit << shift;
        mask |= (uint64_t)(DIGITS - 1) << shift;
    }
    memcpy(weight, &prefix, sizeof prefix);
    return true;
}

typedef struct {
    double *weights;
    double median;
} Damping;

static void damp_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Damping *damping = context;
    for (size_t e = begin; e < end; e++) {
        double ratio = fmin(fmax(damping->weights[e] / damping->median, DBL_MIN), DBL_MAX);
        damping->weights[e] = log1p(ratio) / M_LN2;
    }
}

static bool damp_weights(Run *run, Csr *a) {
    size_t count = csr_entries(a);
    double low = 0;
    bool repeats = false, ok = select_weight(run, a, (count - 1) / 2, &low, &repeats);
    double high = low;
    if (!ok || (!repeats && !select_weight(run, a, count / 2, &high, &repeats))) {
        return false;
    }
    Damping damping = {a->weights, fmin(low / 2 + high / 2, DBL_MAX)};
    damping.median = fmax(damping.median, low); // halving the smallest double gives 0
    return parallel_for(run, count, WEIGHT_GRAIN, damp_block, &damping);
}

static bool all_weights_are_one(const Csr *a) {
    for (uint64_t e = 0; a->weights && e < csr_entries(a); e++) {
        if (a->weights[e] != 1) {
            return false;
        }
    }
    return true;
}

// A product with a matrix whose rows are short, and whose operand fits in the cache, spends half its time on
// mispredicted ends of rows. Putting rows of equal length together removes that.
enum { SORTED_VERTEX_BITS = 16, SORTED_DEGREE_BITS = 8, SORTED_MAX_MEAN_DEGREE = 48 };

static uint32_t degree_key(uint32_t sent, uint32_t taken) {
    uint32_t most = (1U << SORTED_DEGREE_BITS) - 1;
    return (MIN(sent, most) << SORTED_DEGREE_BITS | MIN(taken, most)) << SORTED_VERTEX_BITS;
}

// The vertices that have an edge, in the order of the Flow's rows.
static uint32_t *linked_vertices(Run *run, const Csr *a, bool symmetric, uint32_t *count) {
    uint32_t *vertex = memory_zeroed(run, a->rows, sizeof *vertex);
    if (!vertex) {
        return NULL;
    }
    uint32_t *taken = vertex; // each is read before its place is written
    for (uint32_t v = 0; !symmetric && v < a->rows && run_ok(run); v++) {
        for (uint64_t e = a->offsets[v]; e < a->offsets[v + 1]; e++) {
            taken[a->columns[e]]++;
        }
    }
    bool sorted = a->rows <= 1U << SORTED_VERTEX_BITS && csr_entries(a) <= (uint64_t)SORTED_MAX_MEAN_DEGREE * a->rows;
    *count = 0;
    for (uint32_t v = 0; v < a->rows; v++) {
        if (taken[v] > 0 || csr_degree(a, v) > 0) {
            vertex[(*count)++] = v | (sorted ? degree_key(csr_degree(a, v), taken[v]) : 0);
        }
    }
    if (sorted) {
        sort_u32(vertex, *count);
        for (uint32_t row = 0; row < *count; row++) {
            vertex[row] %= 1U << SORTED_VERTEX_BITS;
        }
    }
    return vertex;
}

// Opposite arcs add, as they do in a file that is read as undirected.
static bool adds_arcs(Direction direction, const FlowParams *params) {
    return params->weights && direction != DIRECTION_UNDIRECTED;
}

bool flow_build(Run *run, const Graph *graph, const FlowParams *params, Flow *out) {
    *out = (Flow){.symmetric = flow_is_symmetric(graph->direction, params)};
    Csr whole = graph->edges, both_ways = {0};
    if (!params->weights) {
        whole.weights = NULL;
    }
    if (out->symmetric) {
        if (!csr_symmetrize(run, &whole, whole.weights || adds_arcs(graph->direction, params), &both_ways)) {
            return false;
        }
        whole = both_ways;
    }
    if (all_weights_are_one(&whole)) {
        whole.weights = NULL;
    }
    uint32_t count = 0;
    out->vertex = linked_vertices(run, &whole, out->symmetric, &count);
    bool ok = out->vertex && csr_permute(run, &whole, out->vertex, count, &out->out);
    csr_free(&both_ways);
    out->entries = ok ? csr_entries(&out->out) : 0;
    out->raw_weights = out->out.weights && !params->normalize;
    ok = ok && (!params->normalize || !out->out.weights || damp_weights(run, &out->out));
    if (out->symmetric) {
        out->in = out->out;
    } else {
        ok = ok && csr_transpose(run, &out->out, &out->in);
    }
    if (!ok) {
        flow_free(out);
    }
    return ok;
}

void flow_free(Flow *flow) {
    if (!flow->symmetric) {
        csr_free(&flow->in);
    }
    csr_free(&flow->out);
    memory_free(flow->vertex);
    *flow = (Flow){0};
}

Flow flow_rehearse(Scratch *holder, const GraphShape *shape, const FlowParams *params) {
    Scratch both_ways = {.run = holder->run};
    bool symmetric = flow_is_symmetric(shape->direction, params);
    CsrShape a = {shape->vertices, shape->edges, params->weights && shape->weighted};
    if (symmetric) {
        a = csr_rehearse_symmetrize(&both_ways, a, a.weighted || adds_arcs(shape->direction, params));
    }
    scratch_alloc(holder, a.rows, sizeof(uint32_t));
    csr_rehearse_permute(holder, a);
    scratch_free(&both_ways);
    if (!symmetric) {
        csr_rehearse_transpose(holder, a);
    }
    Csr rows = {.rows = shape->vertices - shape->isolated};
    return (Flow){rows, rows, a.entries, symmetric, .raw_weights = a.weighted && !params->normalize};
}
