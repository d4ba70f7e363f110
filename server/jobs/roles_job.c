#include "server/jobs/job.h"

#include "core/base/parallel.h"
#include "core/base/util.h"
#include "core/roles/similarity.h"
#include "server/data/graph_bundle.h"
#include "server/data/roles_bundle.h"

static const Param PARAMS[] = {
    {"directed", PARAM_BOOLEAN, .fallback = NULL},
    {"roles", PARAM_INTEGER, NULL, .low = 1, .high = ROLES_MAX},
    {"rank", PARAM_INTEGER, NULL, .low = 1, .high = SIMILARITY_MAX_RANK},
    {"solver", PARAM_CHOICE, "\"lrbfgs\"",
     .choices = CHOICES([SOLVER_LRBFGS] = "lrbfgs", [SOLVER_RSD] = "rsd", [SOLVER_BROWET] = "browet",
                        [SOLVER_SUBSPACE] = "subspace")},
    {"weights", PARAM_BOOLEAN, .fallback = "true"},
    {"beta", PARAM_NUMBER, "0.5", .low = 0, .high = 1, .below_high = true},
    {"normalize", PARAM_BOOLEAN, .fallback = "true"},
    {"tolerance", PARAM_NUMBER, "0.001", .low = 0, .above_low = true, .high = 1},
    {"max_iterations", PARAM_INTEGER, "2000", .low = 1, .high = 10000},
    {"clustering", PARAM_CHOICE, "\"blockmodel\"",
     .choices = CHOICES([CLUSTERING_BLOCKMODEL] = "blockmodel", [CLUSTERING_MODULARITY] = "modularity",
                        [CLUSTERING_KMEANS] = "kmeans")},
    PARAM_SEED,
    {0},
};

static FlowParams flow_params(const json_t *params) {
    return (FlowParams){.directed = json_get_boolean(params, "directed"),
                        .weights = json_get_boolean(params, "weights"),
                        .normalize = json_get_boolean(params, "normalize")};
}

static SimilarityParams similarity_params(const json_t *params) {
    return (SimilarityParams){.rank = (uint32_t)json_get_integer(params, "rank"),
                              .solver = params_choice(PARAMS, params, "solver"),
                              .beta = json_get_number(params, "beta"),
                              .normalize = json_get_boolean(params, "normalize"),
                              .tolerance = json_get_number(params, "tolerance"),
                              .max_iterations = (uint32_t)json_get_integer(params, "max_iterations"),
                              .seed = (uint64_t)json_get_integer(params, "seed")};
}

static RolesParams roles_params(const json_t *params) {
    return (RolesParams){.roles = (uint32_t)json_get_integer(params, "roles"),
                         .clustering = params_choice(PARAMS, params, "clustering"),
                         .seed = (uint64_t)json_get_integer(params, "seed")};
}

static bool check_params(Run *run, json_t *params, Direction direction) {
    if (!json_has(params, "directed")) {
        if (direction == DIRECTION_UNKNOWN) {
            return run_fail(run, ERROR_INVALID,
                            "the file did not say whether its edges have a direction, and roles depend on it; set "
                            "params.directed to true or false");
        }
        json_object_set_new(params, "directed", json_boolean(direction == DIRECTION_DIRECTED));
    }
    RolesParams roles = roles_params(params);
    return roles.clustering != CLUSTERING_KMEANS || roles.roles ||
           run_fail(run, ERROR_INVALID, "\"kmeans\" clustering cannot choose the number of roles; set \"roles\"");
}

static size_t held_throughout(const Job *job) {
    FlowParams flow = flow_params(job->params);
    return bundle_bytes(job_input(job->inputs, "graph")) + flow_memory(&job->shape, &flow);
}

// What the job needs from the moment that it has its factors.
static size_t clustering_memory(const Job *job, uint32_t rank) {
    FlowParams flow = flow_params(job->params);
    RolesParams roles = roles_params(job->params);
    size_t factors = job->shape.vertices * rank * sizeof(double);
    size_t clustering = roles_memory(&job->shape, &flow, rank, &roles, parallel_slots(job->run));
    return held_throughout(job) + 2 * factors + clustering; // a copy in id order is stored meanwhile
}

static size_t memory(const Job *job) {
    FlowParams flow = flow_params(job->params);
    SimilarityParams similarity = similarity_params(job->params);
    size_t loading = bundle_bytes(job_input(job->inputs, "graph")) + flow_build_memory(&job->shape, &flow);
    size_t solving =
        held_throughout(job) + similarity_memory(&job->shape, &flow, &similarity, parallel_slots(job->run));
    size_t clustering = clustering_memory(job, similarity.rank ? similarity.rank : SIMILARITY_MAX_AUTOMATIC_RANK);
    return MAX(MAX(loading, solving), clustering);
}

static json_t *summarize(const Similarity *similarity, const RoleTree *tree) {
    json_t *spectrum = json_array();
    for (uint32_t i = 0; i < similarity->spectrum_count; i++) {
        json_array_append_new(spectrum, json_finite(similarity->spectrum[i]));
    }
    json_t *history = json_array();
    for (uint32_t i = 0; similarity->history && i <= similarity->iterations; i++) {
        json_array_append_new(history, json_pack("{so so}", "objective", json_finite(similarity->history[i].objective),
                                                 "gradient_norm", json_finite(similarity->history[i].gradient_norm)));
    }
    return json_pack("{si si si si so so si si sb so so so}", "roles", (int)tree->count, "max_count", (int)tree->groups,
                     "isolated", (int)tree->isolated, "rank", (int)similarity->factors.columns, "beta",
                     json_finite(similarity->beta), "objective", json_finite(similarity->objective), "iterations",
                     (int)similarity->iterations, "products", (int)similarity->products, "converged",
                     similarity->converged, "noise_level", json_finite(similarity->noise_level), "spectrum", spectrum,
                     "history", history);
}

typedef struct {
    Sink *sink;
    const Similarity *similarity;
    const Flow *flow;
    size_t vertices;
} Factors;

static void store_factors(void *context) {
    const Factors *factors = context;
    factors_write(factors->sink, factors->similarity->factors, factors->flow->vertex, factors->vertices);
}

static bool execute(Job *job) {
    FlowParams as_flow = flow_params(job->params);
    SimilarityParams solving = similarity_params(job->params);
    RolesParams clustering = roles_params(job->params);
    Graph graph;
    Flow flow = {0};
    Similarity similarity = {0};
    Roles roles = {0};
    bool ok = false;

    job_phase(job, PHASE_LOAD, 0.04);
    if (!graph_load(job_input(job->inputs, "graph"), &graph) || !flow_build(job->run, &graph, &as_flow, &flow)) {
        goto cleanup;
    }
    job_phase(job, PHASE_SIMILARITY, 0.55);
    if (!similarity_compute(job->run, &flow, &solving, &similarity)) {
        goto cleanup;
    }
    job_needs_at_most(job, clustering_memory(job, (uint32_t)similarity.factors.columns));
    job_phase(job, PHASE_CLUSTERING, 0.99);
    Factors factors = {job->sink, &similarity, &flow, graph.edges.rows};
    job_store_meanwhile(job, store_factors, &factors);
    roles_compute(job->run, &graph, &flow, similarity.factors, &clustering, &roles);
    job_await_storing(job);
    if (!run_ok(job->run)) {
        goto cleanup;
    }
    job_phase(job, PHASE_STORE, 1);
    job->summary = summarize(&similarity, &roles.tree);
    ok = roles_write(job->sink, &roles, graph.edges.rows);
cleanup:
    roles_free(&roles);
    similarity_free(&similarity);
    flow_free(&flow);
    job_inputs_unload(job->inputs);
    return ok;
}

static bool summary_agrees(const json_t *summary, const RoleTree *tree) {
    json_int_t rank = json_get_integer(summary, "rank");
    return json_get_integer(summary, "roles") == tree->count &&
           json_get_integer(summary, "max_count") == tree->groups &&
           json_get_integer(summary, "isolated") == tree->isolated && rank >= 1 && rank <= SIMILARITY_MAX_RANK &&
           json_is_array(json_object_get(summary, "spectrum")) && json_is_array(json_object_get(summary, "history"));
}

static bool verify(const Job *job, Verifier *result) {
    FlowParams flow = flow_params(job->params);
    Roles roles;
    return roles_verify(result, job->shape.edges, &roles) &&
           verify_that(result, roles.tree.symmetric == flow_is_symmetric(job->shape.direction, &flow), "facts") &&
           verify_that(result, summary_agrees(job->summary, &roles.tree), "summary") &&
           factors_verify(result, (size_t)json_get_integer(job->summary, "rank"));
}

const JobType ROLES_JOB = {
    .name = "roles",
    .params = PARAMS,
    .check_params = check_params,
    .memory = memory,
    .execute = execute,
    .verify = verify,
    .results = CHOICES("roles", "factors", "role-graph", "role-links", "plot.svg", "graph.gexf"),
};
