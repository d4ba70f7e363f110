#include "server/types/roles/parts.h"

#include "server/results/alignment.h"

#include <xxhash.h>

const Field ROLES_PARAMS[] = {
    {"directed", FIELD_BOOLEAN, .help = "The graph's by default; needed if its file did not say."},
    {"roles", FIELD_INTEGER, "How many; automatic by default.", .low = 1, .high = ROLES_MAX},
    {"rank", FIELD_INTEGER, "Columns of the factor; automatic by default.", .low = 1, .high = SIMILARITY_MAX_RANK},
    {"solver", FIELD_TEXT, "Finds the factor.", "\"lrbfgs\"",
     .choices = CHOICES([SOLVER_LRBFGS] = "lrbfgs", [SOLVER_RSD] = "rsd", [SOLVER_BROWET] = "browet",
                        [SOLVER_SUBSPACE] = "subspace")},
    {"weights", FIELD_BOOLEAN, "`false` counts every edge as 1.", .fallback = "true"},
    {"beta", FIELD_NUMBER, "A fraction of the largest beta that converges.", "0.5", .high = 1, .below_high = true},
    {"normalize", FIELD_BOOLEAN, "`false` uses the weights exactly as given.", .fallback = "true"},
    {"tolerance", FIELD_NUMBER, "Final over first gradient norm.", "0.001", .above_low = true, .high = 1},
    {"max_iterations", FIELD_INTEGER, "Of the solver.", "2000", .low = 1, .high = 10000},
    {"clustering", FIELD_TEXT, "`kmeans` needs `roles`.", "\"blockmodel\"",
     .choices = CHOICES([CLUSTERING_BLOCKMODEL] = "blockmodel", [CLUSTERING_MODULARITY] = "modularity",
                        [CLUSTERING_KMEANS] = "kmeans")},
    {ALIGN_TO, FIELD_JOB, "An earlier job to start from, whose roles change only where the edges give a reason.",
     .choices = CHOICES("roles")},
    SEED_FIELD,
    {0},
};

FlowParams roles_flow_params(const json_t *params) {
    return (FlowParams){.directed = json_get_boolean(params, "directed"),
                        .weights = json_get_boolean(params, "weights"),
                        .normalize = json_get_boolean(params, "normalize")};
}

SimilarityParams roles_similarity_params(const json_t *params) {
    return (SimilarityParams){.rank = (uint32_t)json_get_integer(params, "rank"),
                              .solver = fields_choice(ROLES_PARAMS, params, "solver"),
                              .beta = json_get_number(params, "beta"),
                              .normalize = json_get_boolean(params, "normalize"),
                              .tolerance = json_get_number(params, "tolerance"),
                              .max_iterations = (uint32_t)json_get_integer(params, "max_iterations"),
                              .seed = (uint64_t)json_get_integer(params, "seed")};
}

RolesParams roles_clustering_params(const json_t *params) {
    return (RolesParams){.roles = (uint32_t)json_get_integer(params, "roles"),
                         .clustering = fields_choice(ROLES_PARAMS, params, "clustering"),
                         .seed = (uint64_t)json_get_integer(params, "seed")};
}

RolesOrigin roles_origin(const json_t *params, double noise_level) {
    FlowParams flow = roles_flow_params(params);
    SimilarityParams solving = roles_similarity_params(params);
    RolesParams clustering = roles_clustering_params(params);
    double similarity[] = {flow.directed, flow.weights, flow.normalize, solving.rank, solving.beta};
    uint32_t roles[] = {clustering.clustering, clustering.roles};
    return (RolesOrigin){XXH3_64bits(similarity, sizeof similarity), XXH3_64bits(roles, sizeof roles), noise_level};
}

bool roles_check_params(Run *run, json_t *params, Direction direction) {
    if (!json_has(params, "directed")) {
        if (direction == DIRECTION_UNKNOWN) {
            return run_fail(run, ERROR_INVALID,
                            "the file did not say whether its edges have a direction, and roles depend on it; set "
                            "params.directed to true or false");
        }
        json_object_set_new(params, "directed", json_boolean(direction == DIRECTION_DIRECTED));
    }
    RolesParams roles = roles_clustering_params(params);
    return roles.clustering != CLUSTERING_KMEANS || roles.roles ||
           run_fail(run, ERROR_INVALID, "\"kmeans\" clustering cannot choose the number of roles; set \"roles\"");
}
