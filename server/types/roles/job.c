#include "server/types/roles/earlier.h"

#include "core/base/scope.h"
#include "core/base/util.h"
#include "server/data/graph_bundle.h"

const Field ROLES_SUMMARY[] = {
    {"roles", FIELD_INTEGER, .help = "Isolated vertices are not counted as one."},
    {"max_count", FIELD_INTEGER, .help = "The largest `count` that the results can be read at."},
    {"isolated", .kind = FIELD_INTEGER},
    {"rank", .kind = FIELD_INTEGER},
    {"beta", FIELD_NUMBER, .help = "Absolute."},
    {"objective", .kind = FIELD_NUMBER},
    {"iterations", .kind = FIELD_INTEGER},
    {"products", FIELD_INTEGER, .help = "Sparse products in the solve."},
    {"converged", .kind = FIELD_BOOLEAN},
    {"noise_level", FIELD_NUMBER, .help = "The largest eigenvalue of the same graph with its structure erased."},
    {"spectrum", FIELD_NUMBER, "The leading eigenvalues.", .list_up_to = ANY_LENGTH},
    {"history", FIELD_OBJECT, .list_up_to = ANY_LENGTH,
     .members = FIELDS({"objective", .kind = FIELD_NUMBER}, {"gradient_norm", .kind = FIELD_NUMBER})},
    CHANGES_SUMMARY,
    {0},
};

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
    uint32_t *row_after; // by vertex; 0 for one that is isolated
    double *chunk;
} Factors;

static const void *factors_in_id_order(void *context, const Array *array, size_t chunk) {
    const Factors *factors = context;
    Matrix found = factors->similarity->factors;
    const uint32_t *row_after = factors->row_after + chunk * array_chunk_rows(array);
    memset(factors->chunk, 0, array_chunk_bytes(array, chunk));
    for (size_t i = 0; i < array_chunk_bytes(array, chunk) / array->row_bytes; i++) {
        if (row_after[i]) {
            memcpy(factors->chunk + i * found.columns, matrix_row(found, row_after[i] - 1), array->row_bytes);
        }
    }
    return factors->chunk;
}

static void store_factors(void *context) {
    Factors *factors = context;
    SCOPED(scratch_free) Scratch scratch = {.run = factors->sink->run};
    Matrix found = factors->similarity->factors;
    factors->row_after = scratch_zeroed(&scratch, factors->vertices, sizeof(uint32_t));
    factors->chunk = scratch_alloc(&scratch, 1, MIN(CHUNK_BYTES, factors->vertices * found.columns * sizeof(double)));
    for (uint32_t row = 0; factors->row_after && row < found.rows; row++) {
        factors->row_after[factors->flow->vertex[row]] = row + 1;
    }
    transfer_factors(&(Transfer){.sink = factors->sink}, matrix_of(NULL, factors->vertices, found.columns),
                     &(RowSource){NULL, factors_in_id_order, factors});
}

bool roles_execute(Job *job) {
    FlowParams as_flow = roles_flow_params(job->params);
    SimilarityParams solving = roles_similarity_params(job->params);
    RolesParams clustering = roles_clustering_params(job->params);
    Graph graph;
    Flow flow = {0};
    Similarity similarity = {0};
    Roles roles = {0};
    Earlier earlier = {0};
    bool ok = false;

    job_phase(job, PHASE_LOAD, 0.04);
    if (!graph_load(job_input(job->inputs, "graph"), &graph) || !flow_build(job->run, &graph, &as_flow, &flow) ||
        !earlier_load(job, &graph, &flow, &solving, &clustering, &earlier)) {
        goto cleanup;
    }
    job_phase(job, "similarity", 0.55);
    if (!similarity_compute(job->run, &flow, &solving, &similarity)) {
        goto cleanup;
    }
    earlier_drop_factors(&earlier);
    job_needs_at_most(job, roles_clustering_memory(job, (uint32_t)similarity.factors.columns));
    job_phase(job, "clustering", 0.99);
    Factors factors = {job->sink, &similarity, &flow, .vertices = graph.edges.rows};
    job_store_meanwhile(job, store_factors, &factors);
    roles_compute(job->run, &graph, &flow, similarity.factors, &clustering, &roles);
    job_await_storing(job);
    if (!run_ok(job->run)) {
        goto cleanup;
    }
    job_phase(job, PHASE_STORE, 1);
    job->summary = summarize(&similarity, &roles.tree);
    RolesOrigin origin = roles_origin(job->params, similarity.noise_level);
    Transfer writing = {.sink = job->sink};
    ok = transfer_roles(&writing, &roles, &job->shape) && transfer_roles_origin(&writing, &(RolesOrigin *){&origin}) &&
         earlier_compare(job, &earlier, &roles);
cleanup:
    earlier_free(&earlier);
    roles_free(&roles);
    similarity_free(&similarity);
    flow_free(&flow);
    return ok;
}
