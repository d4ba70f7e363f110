// A leaf that is much smaller than a context shares it with others, and the contexts that its vertices' stray edges
// reach then blur it into those. The mean of the leaf's rows has far less of that noise, so each row is drawn towards
// it.
#include "core/gne/features/stages.h"

#include "core/base/util.h"

// The mean's weight is 1 in the smallest leaves, and falls to 0 at this share of a context. Drawing larger leaves
// together too cost real graphs up to half a point of link AUC.
static const double CROWDED_SHARE = 0.4;

typedef struct {
    const Csr *adjacency;
    const Hierarchy *tree;
    const uint32_t *island;
    double context_mass;
    MatrixF x, sums; // a sum for each slot
} Tightening;

// Islands are left out: their leaf may be a bundle of unrelated ones.
KERNEL_INLINE void tighten_leaf(const Tightening *job, Community leaf, float *sum) {
    size_t width = job->x.columns, end = leaf.begin + leaf.size, members = 0;
    double share = (double)features_mass(job->adjacency, leaf.begin, end) / job->context_mass;
    if (share >= CROWDED_SHARE) {
        return;
    }
    memset(sum, 0, width * sizeof(float));
    for (size_t v = leaf.begin; v < end; v++) {
        if (job->island[v] == NO_VERTEX) {
            floats_add(sum, 1, matrixf_row(job->x, job->tree->order[v]), width);
            members++;
        }
    }
    float weight = (float)(1 - share / CROWDED_SHARE) / (float)MAX(members, 1);
    for (size_t v = leaf.begin; v < end; v++) {
        if (job->island[v] == NO_VERTEX) {
            float *row = matrixf_row(job->x, job->tree->order[v]);
            floats_add(row, weight, sum, width);
            features_make_unit(row, width);
        }
    }
}

KERNEL static void tighten_block(void *context, size_t begin, size_t end, unsigned slot) {
    const Tightening *job = context;
    for (size_t id = begin; id < end; id++) {
        if (job->tree->communities[id].child_count == 0) {
            tighten_leaf(job, job->tree->communities[id], matrixf_row(job->sums, slot));
        }
    }
}

bool features_tighten_leaves(const FeatureWork *work, const Hierarchy *tree, const uint32_t *island, size_t contexts,
                             MatrixF x) {
    Run *run = work->run;
    Scratch scratch = {.run = run};
    Tightening job = {work->adjacency, tree, island, .x = x};
    job.sums = matrixf_new(&scratch, parallel_slots(run), roundup(x.columns, FEATURES_LINE_FLOATS));
    if (run_ok(run)) {
        job.context_mass = (double)features_mass(work->adjacency, 0, x.rows) / (double)contexts;
        parallel_for(run, tree->community_count, hierarchy_grain(tree, tree->community_count), tighten_block, &job);
    }
    scratch_free(&scratch);
    return run_ok(run);
}
