#include "server/types/roles/parts.h"

#include "server/data/graph_bundle.h"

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
    FlowParams as_flow = roles_flow_params(job->params);
    SimilarityParams solving = roles_similarity_params(job->params);
    RolesParams clustering = roles_clustering_params(job->params);
    Graph graph;
    Flow flow = {0};
    Similarity similarity = {0};
    Roles roles = {0};
    bool ok = false;

    job_phase(job, PHASE_LOAD, 0.04);
    if (!graph_load(job_input(job->inputs, "graph"), &graph) || !flow_build(job->run, &graph, &as_flow, &flow)) {
        goto cleanup;
    }
    job_phase(job, "similarity", 0.55);
    if (!similarity_compute(job->run, &flow, &solving, &similarity)) {
        goto cleanup;
    }
    job_needs_at_most(job, roles_clustering_memory(job, (uint32_t)similarity.factors.columns));
    job_phase(job, "clustering", 0.99);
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
    FlowParams flow = roles_flow_params(job->params);
    Roles roles;
    return roles_verify(result, job->shape.edges, &roles) &&
           verify_that(result, roles.tree.symmetric == flow_is_symmetric(job->shape.direction, &flow), "facts") &&
           verify_that(result, summary_agrees(job->summary, &roles.tree), "summary") &&
           factors_verify(result, (size_t)json_get_integer(job->summary, "rank"));
}

const JobType ROLES_JOB = {
    .name = "roles",
    .params = ROLES_PARAMS,
    .costliest = "rank",
    .phases = PHASES("similarity", "clustering"),
    .check_params = roles_check_params,
    .memory = roles_job_memory,
    .execute = execute,
    .verify = verify,
    .results = CHOICES("roles", "factors", "role-graph", "role-links", "plot.svg", "graph.gexf"),
};
