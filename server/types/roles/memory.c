#include "server/types/roles/earlier.h"

// With a `rank`, the factors are made already.
static size_t rehearse(const Job *job, uint32_t rank) {
    FlowParams as_flow = roles_flow_params(job->params);
    SimilarityParams solving = roles_similarity_params(job->params);
    RolesParams clustering = roles_clustering_params(job->params);
    Run dry = rehearsal_of(job->run);
    Scratch held = {.run = &dry};
    scratch_alloc(&held, 1, bundle_bytes(job_input(job->inputs, "graph")));
    Flow flow = flow_rehearse(&held, &job->shape, &as_flow);
    Earlier earlier = {0};
    earlier_rehearse(job, &dry, &flow, &solving, &clustering, &earlier);
    Similarity similarity;
    if (rank) {
        dry.peak = 0; // the flow is built too
        similarity.factors = matrix_new(&held, flow.out.rows, rank);
    } else {
        similarity_compute(&dry, &flow, &solving, &similarity);
    }
    scratch_free(&earlier.scratch);
    scratch_alloc(&held, 1, job->shape.vertices * sizeof(uint32_t) + CHUNK_BYTES); // the factors are stored meanwhile
    roles_rehearse(&dry, job->shape.vertices, &flow, similarity.factors, &clustering);
    earlier_rehearse_compare(job, &dry);
    return rehearsal_peak(&dry);
}

size_t roles_clustering_memory(const Job *job, uint32_t rank) {
    return rehearse(job, rank);
}

size_t roles_job_memory(const Job *job) {
    return rehearse(job, 0);
}
