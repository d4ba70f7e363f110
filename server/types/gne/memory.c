#include "server/types/gne/parts.h"

#include "server/results/alignment.h"
#include "server/types/gne/past.h"

// Beyond this, the room that features take while they are stored is worth more than the seconds.
static const size_t MOST_OVERLAP = 1UL << 30;

size_t gne_given_bytes(const Job *job) {
    size_t bytes = 0;
    for (size_t i = 0; i < gne_hierarchy_params(job->params).given_count; i++) {
        bytes += bundle_bytes(job_input(job->inputs, "hierarchy.%zu", i));
    }
    return bytes;
}

static void rehearse_changes(Run *dry, const Job *job, size_t communities) {
    Scratch scratch = {.run = dry};
    size_t earlier = galaxy_measure(job_input(job->inputs, ALIGN_TO)).tree.community_count;
    scratch_alloc(&scratch, earlier + communities, sizeof(uint32_t)); // their parents
    scratch_alloc(&scratch, 1, alignment_memory(job, earlier, communities));
    scratch_free(&scratch);
}

// Leaves the tree, the ordered matrix and the past on the count.
static CsrShape rehearse_tree(Scratch *held, const Job *job, size_t communities) {
    HierarchyParams params = gne_hierarchy_params(job->params);
    Scratch inputs = {.run = held->run}, unordered = {.run = held->run};
    scratch_alloc(&inputs, 1, bundle_bytes(job_input(job->inputs, "graph")));
    CsrShape adjacency =
        hierarchy_rehearse_adjacency(&unordered, &job->shape, json_get_boolean(job->params, "weights"));
    past_rehearse(held, job);
    scratch_free(&inputs);
    params.earlier = job_input(job->inputs, ALIGN_TO) ? &(EarlierTree){0} : NULL;
    scratch_alloc(&inputs, 1, gne_given_bytes(job) + past_bytes(job, NULL));
    scratch_alloc(held, 1, gne_given_bytes(job)); // the labels
    hierarchy_rehearse(held->run, adjacency, communities, &params);
    if (params.earlier) {
        rehearse_changes(held->run, job, communities);
    }
    scratch_free(&inputs);
    csr_rehearse_permute(held, adjacency);
    scratch_free(&unordered);
    return adjacency;
}

static size_t rehearse(const Job *job, size_t communities, bool has_tree, bool overlaps) {
    EmbeddingParams params = gne_embedding_params(job->params);
    Run dry = rehearsal_of(job->run);
    CsrShape ordered = rehearse_tree(&(Scratch){.run = &dry}, job, communities);
    dry.peak = has_tree ? dry.held : dry.peak;
    size_t before_outputs = dry.held;
    if (gne_has_result(job->params, "features")) {
        gne_rehearse_features(&dry, job);
    }
    Scratch earlier = {.run = &dry};
    if (gne_has_result(job->params, "embedding")) {
        size_t features = overlaps ? dry.held - before_outputs : 0;
        dry.held = before_outputs + features;
        scratch_alloc(&earlier, 1, past_bytes(job, DIRECTIONS_ARRAY));
        embedding_rehearse(&dry, ordered, communities, &params);
        scratch_free(&earlier);
        dry.held -= features; // stored meanwhile, and freed
    }
    if (gne_has_result(job->params, "map")) {
        scratch_alloc(&earlier, 1, past_bytes(job, NULL));
        map_rehearse(&dry, ordered.rows, communities);
    }
    return rehearsal_peak(&dry);
}

// Most trees are far smaller than gne_memory must allow, which leaves room for the overlap.
size_t gne_outputs_memory(const Job *job, size_t communities, bool *overlaps) {
    size_t apart = rehearse(job, communities, true, false), together = rehearse(job, communities, true, true);
    *overlaps = together - apart <= MOST_OVERLAP && together <= gne_memory(job);
    return *overlaps ? together : apart;
}

size_t gne_memory(const Job *job) {
    HierarchyParams params = gne_hierarchy_params(job->params);
    return rehearse(job, hierarchy_max_communities(&job->shape, &params), false, false);
}
