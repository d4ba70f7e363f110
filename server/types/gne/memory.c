#include "server/types/gne/parts.h"

#include "core/base/parallel.h"
#include "core/base/util.h"
#include "core/gne/features/features.h"

static size_t adjacency_bytes(const Job *job) {
    // A directed graph without weights gets them from the pairs that it lists both ways.
    bool weighted = json_get_boolean(job->params, "weights") &&
                    (job->shape.weighted || job->shape.direction != DIRECTION_UNDIRECTED);
    Run dry = rehearsal_of(job->run);
    csr_rehearse(&(Scratch){.run = &dry}, (CsrShape){job->shape.vertices, 2 * job->shape.edges, weighted});
    return dry.held;
}

size_t gne_given_bytes(const Job *job) {
    size_t bytes = 0;
    for (size_t i = 0; i < gne_hierarchy_params(job->params).given_count; i++) {
        bytes += bundle_bytes(job_input(job->inputs, "hierarchy.%zu", i));
    }
    return bytes;
}

static size_t tree_bytes(const Job *job, size_t communities) {
    return communities * (sizeof(Community) + sizeof(uint64_t)) + job->shape.vertices * 2 * sizeof(uint32_t) +
           gne_given_bytes(job);
}

size_t gne_outputs_memory(const Job *job, size_t communities) {
    EmbeddingParams params = gne_embedding_params(job->params);
    unsigned threads = parallel_slots(job->run);
    const GraphShape *shape = &job->shape;
    size_t row_bytes = params.dimensions * sizeof(float);
    size_t stage = adjacency_bytes(job) + shape->vertices * sizeof(uint32_t); // reordering it
    size_t being_stored = 0;                                                  // the output before
    if (gne_has_result(job->params, "features")) {
        stage = MAX(stage,
                    features_memory(shape, params.dimensions, threads) + gne_alignment_bytes(job, params.dimensions));
        being_stored = shape->vertices * row_bytes;
    }
    if (gne_has_result(job->params, "embedding")) {
        stage = MAX(stage, being_stored + embedding_memory(shape, communities, &params, threads));
        being_stored = (shape->vertices + communities) * row_bytes + communities * sizeof(double);
    }
    if (gne_has_result(job->params, "map")) {
        stage = MAX(stage, being_stored + map_memory(shape, communities, threads));
    }
    return adjacency_bytes(job) + tree_bytes(job, communities) + stage;
}

size_t gne_memory(const Job *job) {
    HierarchyParams params = gne_hierarchy_params(job->params);
    size_t loading = bundle_bytes(job_input(job->inputs, "graph")) + 2 * adjacency_bytes(job);
    size_t columns_and_labels = 2 * gne_given_bytes(job);
    size_t finding =
        adjacency_bytes(job) + columns_and_labels + hierarchy_memory(&job->shape, &params, parallel_slots(job->run));
    size_t outputs = gne_outputs_memory(job, hierarchy_max_communities(&job->shape, &params));
    return MAX(MAX(loading, finding), outputs);
}
