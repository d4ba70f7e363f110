#include "core/community/hierarchy.h"

#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/base/util.h"

#include <float.h>
#include <math.h>

enum { GRAIN = 1 << 16 };

// How far a weight may lie from the typical one, as a factor.
static const double WEIGHT_RANGE = 1e30;

typedef struct {
    double log_sum;
    bool varied;
} WeightSummary;

typedef struct {
    double *weights;
    WeightSummary *blocks;
    double typical;
} Rescaling;

static void summarize_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Rescaling *job = context;
    WeightSummary summary = {0};
    double product = 1;
    int64_t exponents = 0;
    for (size_t e = begin; e < end; e++) { // a running product saves a logarithm for each weight
        int exponent = 0;
        product *= frexp(MIN(job->weights[e], DBL_MAX), &exponent);
        exponents += exponent;
        if (product < 0x1p-512) {
            product *= 0x1p512;
            exponents -= 512;
        }
        summary.varied |= job->weights[e] != job->weights[0];
    }
    summary.log_sum = log2(product) + (double)exponents;
    job->blocks[begin / GRAIN] = summary;
}

// Rounding to float makes the result the same, nearly always to the bit, whatever unit the weights came in.
static void rescale_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Rescaling *job = context;
    for (size_t e = begin; e < end; e++) {
        double ratio = job->weights[e] / job->typical;
        job->weights[e] = (float)MAX(MIN(ratio, WEIGHT_RANGE), 1 / WEIGHT_RANGE);
    }
}

// Divides the weights by their geometric mean, or drops them if all are equal.
static bool normalize_weights(Run *run, Csr *a) {
    size_t entries = csr_entries(a);
    size_t blocks = parallel_blocks(entries, GRAIN);
    Rescaling job = {.weights = a->weights, .blocks = memory_alloc(run, blocks, sizeof(WeightSummary))};
    if (job.blocks && parallel_for(run, entries, GRAIN, summarize_block, &job)) {
        WeightSummary all = {0};
        for (size_t block = 0; block < blocks; block++) {
            all.log_sum += job.blocks[block].log_sum;
            all.varied |= job.blocks[block].varied;
        }
        if (all.varied) {
            job.typical = MIN(exp2(all.log_sum / (double)entries), DBL_MAX);
            parallel_for(run, entries, GRAIN, rescale_block, &job);
        } else {
            memory_free(a->weights);
            a->weights = NULL;
        }
    }
    memory_free(job.blocks);
    return run_ok(run);
}

// A graph without weights gets them from the pairs that it lists both ways.
static bool may_be_weighted(bool weighted, Direction direction, bool use_weights) {
    return use_weights && (weighted || direction != DIRECTION_UNDIRECTED);
}

CsrShape hierarchy_rehearse_adjacency(Scratch *holder, const GraphShape *shape, bool use_weights) {
    return csr_rehearse_symmetrize(holder, (CsrShape){shape->vertices, shape->edges, shape->weighted},
                                   may_be_weighted(shape->weighted, shape->direction, use_weights));
}

bool hierarchy_adjacency(Run *run, const Graph *graph, bool use_weights, Csr *out) {
    bool weighted = may_be_weighted(graph->edges.weights != NULL, graph->direction, use_weights);
    if (!csr_symmetrize(run, &graph->edges, weighted, out)) {
        return false;
    }
    if (out->weights && !normalize_weights(run, out)) {
        csr_free(out);
        return false;
    }
    return true;
}
