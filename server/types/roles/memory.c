#include "server/types/roles/parts.h"

#include "core/base/parallel.h"
#include "core/base/util.h"

static size_t held_throughout(const Job *job) {
    FlowParams flow = roles_flow_params(job->params);
    return bundle_bytes(job_input(job->inputs, "graph")) + flow_memory(&job->shape, &flow);
}

size_t roles_clustering_memory(const Job *job, uint32_t rank) {
    FlowParams flow = roles_flow_params(job->params);
    RolesParams roles = roles_clustering_params(job->params);
    size_t factors = job->shape.vertices * rank * sizeof(double);
    size_t clustering = roles_memory(&job->shape, &flow, rank, &roles, parallel_slots(job->run));
    return held_throughout(job) + 2 * factors + clustering; // a copy in id order is stored meanwhile
}

size_t roles_job_memory(const Job *job) {
    FlowParams flow = roles_flow_params(job->params);
    SimilarityParams similarity = roles_similarity_params(job->params);
    size_t loading = bundle_bytes(job_input(job->inputs, "graph")) + flow_build_memory(&job->shape, &flow);
    size_t solving =
        held_throughout(job) + similarity_memory(&job->shape, &flow, &similarity, parallel_slots(job->run));
    size_t clustering = roles_clustering_memory(job, similarity.rank ? similarity.rank : SIMILARITY_MAX_AUTOMATIC_RANK);
    return MAX(MAX(loading, solving), clustering);
}
