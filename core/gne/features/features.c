// Packed tables with a row for each vertex carry the stages, and each is freed once the next is made:
//     lift of each context -> its principal components -> those and the eigenvectors -> principal components of both
#include "core/gne/features/features.h"

#include "core/base/random.h"
#include "core/base/scope.h"
#include "core/base/simd.h"
#include "core/base/util.h"
#include "core/gne/features/stages.h"
#include "core/gne/features/tables.h"
#include "core/linalg/sparse.h"

enum { FEWEST_COLUMNS = 32, MOST_EXTRA_CONTEXTS = 128, WIDEST_BLOCK = 288, LOOK_AHEAD = 24 };
static const float SPECTRAL_LENGTH = 1.4F; // beside walks of length 1
static const double VARIANCE_CAP = 4.5;
// A vertex takes on its neighbours' mean with this weight, which falls to half at SMOOTHING_DEGREE: the lower its
// degree, the noisier its own row.
static const float SMOOTHING = 1.1F, SMOOTHING_DEGREE = 32;
static const float ISLAND_LENGTH = 1; // of the direction that tells an island from all else

typedef struct {
    size_t contexts, components, block;
} Widths;

static Widths plan_widths(size_t vertices, size_t dimensions) {
    size_t wanted = MAX(dimensions, FEWEST_COLUMNS), extra = MIN(wanted, MOST_EXTRA_CONTEXTS);
    Widths widths = {.contexts = MIN(vertices, wanted + extra), .components = MIN(vertices, wanted + extra / 2)};
    widths.block = MIN(widths.components, WIDEST_BLOCK);
    return widths;
}

static void measure_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const FeatureWork *work = context;
    const Csr *a = work->adjacency;
    for (size_t v = begin; v < end; v++) {
        double sum = 0, squares = 0;
        for (uint64_t e = a->offsets[v]; a->weights && e < a->offsets[v + 1]; e++) {
            sum += a->weights[e];
            squares += a->weights[e] * a->weights[e];
        }
        work->degree[v] = (float)(sum > 0 ? sum * sum / squares : csr_degree(a, v));
        work->edge_weight[v] = (float)(sum > 0 ? squares / sum : 1);
    }
}

bool features_measure_degrees(FeatureWork *work) {
    size_t vertices = work->adjacency->rows, linked = 0;
    if (!parallel_for(work->run, vertices, FEATURES_ROW_GRAIN, measure_block, work)) {
        return false;
    }
    for (size_t v = 0; v < vertices; v++) {
        work->mean_degree += work->degree[v];
        linked += work->degree[v] > 0;
    }
    work->mean_degree /= (double)MAX(linked, 1);
    return true;
}

static Packed walk_components(Scratch *scratch, FeatureWork *work, const uint32_t *context, Widths widths) {
    SCOPED(scratch_free) Scratch own = {.run = work->run};
    Packed lift = packed_new(&own, work->adjacency->rows, widths.contexts);
    features_walks(work, context, lift);
    return table_principal(scratch, (TableView){{table_centered(&own, lift, 1)}}, widths.components, INFINITY);
}

// The principal components of both parts, at most `dimensions`.
static Packed blend(Scratch *scratch, FeatureWork *work, const uint32_t *context, Widths widths, size_t dimensions) {
    SCOPED(scratch_free) Scratch own = {.run = work->run};
    TableView both = table_view(walk_components(&own, work, context, widths), NULL);
    Packed start = both.parts[0].table;
    start.columns = MIN(start.columns, widths.block);
    if (work->run->rehearsal || features_have_paths(work)) {
        both.parts[1] = table_centered(&own, features_spectral(&own, work, start), SPECTRAL_LENGTH);
    }
    return table_principal(scratch, both, dimensions, VARIANCE_CAP);
}

typedef struct {
    const FeatureWork *work;
    const uint32_t *order, *island;
    uint64_t seed;
    Packed table;
    MatrixF from, to;     // `from` is a panel of the table, with each row multiplied by its vertex's influence
    float *influence;     // hubs say less about each of their neighbours
    float *influence_sum; // the sum of the neighbours' influences
} Smoothing;

KERNEL static void smooth_rows(void *context, size_t first_row, MatrixF product) {
    const Smoothing *job = context;
    size_t width = job->to.columns;
    for (size_t row = 0; row < product.rows; row++) {
        size_t v = first_row + row;
        float weight = SMOOTHING * SMOOTHING_DEGREE / (SMOOTHING_DEGREE + job->work->degree[v]);
        float by_own = 1 / job->influence[v],
              by_around = job->influence_sum[v] > 0 ? weight / job->influence_sum[v] : 0;
        const float *around = matrixf_row(product, row), *own = matrixf_row(job->from, v);
        float *to = matrixf_row(job->to, job->order[v]);
        const float *ahead = matrixf_row(job->to, job->order[MIN(v + LOOK_AHEAD, job->to.rows - 1)]);
        __builtin_prefetch(ahead, 1);
        __builtin_prefetch(ahead + FEATURES_LINE_FLOATS, 1);
#pragma omp simd
        for (size_t j = 0; j < width; j++) {
            to[j] = by_own * own[j] + by_around * around[j];
        }
    }
}

KERNEL static void finish_rows(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Smoothing *job = context;
    size_t width = job->to.columns, filled = job->table.columns;
    for (size_t v = begin; v < end; v++) {
        float *row = matrixf_row(job->to, job->order[v]);
        for (size_t j = 0; j < width; j += FEATURES_LINE_FLOATS) {
            __builtin_prefetch(matrixf_row(job->to, job->order[MIN(v + LOOK_AHEAD, end - 1)]) + j, 1);
        }
        memset(row + filled, 0, (width - filled) * sizeof(float));
        bool is_island = job->island[v] != NO_VERTEX;
        if (!features_make_unit(row, width) || is_island) {
            uint64_t key = random_hash(~job->seed, is_island ? job->island[v] : job->order[v]);
            features_add_direction(row, width, key, ISLAND_LENGTH);
            features_make_unit(row, width);
        }
    }
}

// Averages each row with its neighbours' and writes it, at length 1, to its place in id order.
static bool smooth(FeatureWork *work, Smoothing job) {
    Run *run = work->run;
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    size_t vertices = job.to.rows;
    job.influence = scratch_alloc(&scratch, vertices, sizeof(float));
    job.influence_sum = scratch_alloc(&scratch, vertices, sizeof(float));
    job.from = matrixf_new(&scratch, vertices, MIN(packed_stride(job.table.columns), FEATURES_PANEL));
    if (!run_ok(run)) {
        return false;
    }
    for (size_t v = 0; v < vertices; v++) {
        job.influence[v] = 1 / sqrtf(work->degree[v] + 1);
    }
    bool ok = sparse_multiplyf(run, work->adjacency, matrixf_of(job.influence, vertices, 1),
                               matrixf_of(job.influence_sum, vertices, 1));
    for (size_t first = 0; ok && first < job.table.columns; first += FEATURES_PANEL) {
        size_t end = MIN(first + FEATURES_PANEL, job.table.columns);
        Smoothing part = job;
        part.from.columns = packed_stride(end - first);
        part.to = matrixf_columns(job.to, first, end);
        ok = table_unpack(run, packed_columns(job.table, first, end), job.influence, part.from) &&
             features_sweep(work, part.from, smooth_rows, &part);
    }
    return ok && parallel_for(run, vertices, FEATURES_ROW_GRAIN, finish_rows, &job);
}

bool features_compute(Run *run, const Csr *ordered, const Hierarchy *tree, uint32_t dimensions, uint64_t seed,
                      float **out) {
    size_t vertices = ordered->rows;
    Widths widths = plan_widths(vertices, dimensions);
    Scratch scratch = {.run = run};
    FeatureWork work = {.run = run, .adjacency = ordered};
    work.degree = scratch_alloc(&scratch, vertices, sizeof(float));
    work.edge_weight = scratch_alloc(&scratch, vertices, sizeof(float));
    uint32_t *context = scratch_alloc(&scratch, vertices, sizeof(uint32_t));
    uint32_t *island = scratch_alloc(&scratch, vertices, sizeof(uint32_t));
    Smoothing smoothing = {.work = &work, .order = tree->order, .island = island, .seed = seed};
    *out = NULL;
    if (vertices == 0) {
        goto cleanup;
    }
    // Without edges, every row is a seeded direction. A rehearsal has no offsets.
    bool has_edges = !ordered->offsets || csr_entries(ordered) > 0;
    if (features_measure_degrees(&work)) {
        features_contexts(run, ordered, tree, widths.contexts, seed, context, island); // in less room than the table
    }
    work.columns_planned =
        features_walks_columns(&work, widths.contexts) + features_spectral_columns(widths.block) + dimensions;
    if (has_edges) {
        smoothing.table = blend(&scratch, &work, context, widths, dimensions);
    }
    smoothing.to = matrixf_of(memory_alloc(run, vertices, dimensions * sizeof(float)), vertices, dimensions);
    smooth(&work, smoothing);
    if (features_tighten_leaves(&work, tree, island, widths.contexts, smoothing.to)) {
        *out = smoothing.to.data;
    } else {
        memory_free(smoothing.to.data);
    }
cleanup:
    scratch_free(&scratch);
    return run_ok(run);
}

void features_rehearse(Run *run, size_t vertices, uint32_t dimensions) {
    features_compute(run, &(Csr){.rows = vertices}, &(Hierarchy){0}, dimensions, 0, &(float *){0});
}
