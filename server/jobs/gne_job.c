#include "server/jobs/job.h"

#include "core/base/parallel.h"
#include "core/base/util.h"
#include "core/gne/features.h"
#include "server/data/gne_bundle.h"
#include "server/data/graph_bundle.h"

#define QUOTED(text) #text
#define AS_TEXT(macro) QUOTED(macro)
#define OUTPUTS "embedding", "features", "map"

enum { LONGEST_HIERARCHY = 1000 }; // hierarchy_check explains the real limit

static const Param PARAMS[] = {
    {"dimensions", PARAM_INTEGER, "64", .low = 2, .high = 1024},
    {"hierarchy", PARAM_ATTRIBUTE, NULL, .list_up_to = LONGEST_HIERARCHY},
    {"refine", PARAM_BOOLEAN, .fallback = "false"},
    {"leaf_size", PARAM_INTEGER, "32", .low = 1, .high = GRAPH_MAX_VERTICES},
    {"resolution", PARAM_NUMBER, "1.0", .low = 0, .above_low = true, .high = 1e6},
    {"solver", PARAM_CHOICE, "\"direct\"",
     .choices = CHOICES([EMBEDDING_DIRECT] = "direct", [EMBEDDING_ADAM] = "adam")},
    {"eta", PARAM_NUMBER, "0.14285714285714285", .low = 0, .above_low = true, .high = 1.0 / 6, .below_high = true},
    {"mu", PARAM_NUMBER, AS_TEXT(EMBEDDING_DEFAULT_MU), .low = 0, .high = 1e6},
    {"gamma", PARAM_NUMBER, AS_TEXT(EMBEDDING_DEFAULT_GAMMA), .low = 0, .high = 1e6},
    {"weights", PARAM_BOOLEAN, .fallback = "true"},
    {"align_to", PARAM_JOB, .fallback = NULL},
    {"outputs", PARAM_CHOICE, "[\"embedding\", \"features\", \"map\"]", .choices = CHOICES(OUTPUTS), .list_up_to = 3},
    PARAM_SEED,
    {0},
};

static bool has_result(const json_t *params, const char *result) {
    result = strcmp(result, "plot.svg") == 0 ? "map" : result;
    const json_t *outputs = json_object_get(params, "outputs");
    bool chosen = false;
    for (size_t i = 0; i < json_array_size(outputs); i++) {
        chosen |= strcmp(json_string_value(json_array_get(outputs, i)), result) == 0;
    }
    return chosen || choice_index(CHOICES(OUTPUTS), result) < 0;
}

static HierarchyParams hierarchy_params(const json_t *params) {
    return (HierarchyParams){.given_count = json_array_size(json_object_get(params, "hierarchy")),
                             .refine = json_get_boolean(params, "refine"),
                             .leaf_size = (uint32_t)json_get_integer(params, "leaf_size"),
                             .resolution = json_get_number(params, "resolution"),
                             .eta = json_get_number(params, "eta"),
                             .seed = (uint64_t)json_get_integer(params, "seed")};
}

static EmbeddingParams embedding_params(const json_t *params) {
    return (EmbeddingParams){.dimensions = (uint32_t)json_get_integer(params, "dimensions"),
                             .solver = params_choice(PARAMS, params, "solver"),
                             .eta = json_get_number(params, "eta"),
                             .mu = json_get_number(params, "mu"),
                             .gamma = json_get_number(params, "gamma"),
                             .seed = (uint64_t)json_get_integer(params, "seed")};
}

static bool check_params(Run *run, json_t *params, Direction direction) {
    (void)direction;
    if (json_has(params, "align_to") && !has_result(params, "features")) {
        return run_fail(run, ERROR_INVALID, "\"align_to\" rotates the features, so \"outputs\" must include them");
    }
    HierarchyParams hierarchy = hierarchy_params(params);
    return hierarchy_check(run, &hierarchy);
}

// Each vertex's row in the earlier job, or NO_VERTEX. Refuses graphs with no vertex in common.
static uint32_t *match_vertices(Run *run, JobInputs *inputs, size_t *shared) {
    Ids now;
    Ids before;
    bool ok = graph_load_ids(job_input(inputs, "graph"), &now) &&
              graph_load_ids(job_input(inputs, "align_to.graph"), &before);
    uint32_t *rows = ok ? memory_alloc(run, now.names.count, sizeof *rows) : NULL;
    *shared = 0;
    for (uint32_t vertex = 0, next = 0; rows && vertex < now.names.count; vertex++) {
        Text id = strings_at(&now.names, vertex);
        bool follows = next < before.names.count && text_equal(id, strings_at(&before.names, next));
        rows[vertex] = follows ? next : ids_find(&before, id);
        next = rows[vertex] == NO_VERTEX ? next : rows[vertex] + 1;
        *shared += rows[vertex] != NO_VERTEX;
    }
    if (rows && *shared == 0) {
        run_record(run, ERROR_INVALID, 0, "the job in \"align_to\" has no vertex id in common with this graph");
    }
    return rows;
}

static bool check_inputs(Run *run, const json_t *params, JobInputs *inputs) {
    const Bundle *earlier = job_input(inputs, "align_to");
    if (!earlier) {
        return true;
    }
    const Array *features = bundle_find(earlier, "features");
    if (!features) {
        return run_fail(run, ERROR_INVALID, "the job in \"align_to\" has no features; its \"outputs\" left them out");
    }
    size_t dimensions = features->row_bytes / sizeof(float);
    if (dimensions != embedding_params(params).dimensions) {
        return run_fail(run, ERROR_INVALID, "the job in \"align_to\" has %zu dimensions; set \"dimensions\" to match",
                        dimensions);
    }
    memory_free(match_vertices(run, inputs, &(size_t){0}));
    return run_ok(run);
}

static size_t adjacency_bytes(const Job *job) {
    // A directed graph without weights gets them from the pairs that it lists both ways.
    bool weighted = json_get_boolean(job->params, "weights") &&
                    (job->shape.weighted || job->shape.direction != DIRECTION_UNDIRECTED);
    return csr_bytes(job->shape.vertices, 2 * job->shape.edges, weighted);
}

static size_t given_bytes(const Job *job) {
    size_t bytes = 0;
    for (size_t i = 0; i < hierarchy_params(job->params).given_count; i++) {
        bytes += bundle_bytes(job_input(job->inputs, "hierarchy.%zu", i));
    }
    return bytes;
}

static size_t tree_bytes(const Job *job, size_t communities) {
    return communities * (sizeof(Community) + sizeof(uint64_t)) + job->shape.vertices * 2 * sizeof(uint32_t) +
           given_bytes(job);
}

static size_t alignment_bytes(const Job *job, size_t dimensions) {
    const Bundle *earlier = job_input(job->inputs, "align_to");
    if (!earlier) {
        return 0;
    }

    return bundle_bytes(job_input(job->inputs, "graph")) + bundle_bytes(job_input(job->inputs, "align_to.graph")) +
           (bundle_find(earlier, "features")->rows * dimensions + job->shape.vertices) * sizeof(float);
}

// What the job needs from the moment that it has its tree.
static size_t outputs_memory(const Job *job, size_t communities) {
    EmbeddingParams params = embedding_params(job->params);
    unsigned threads = parallel_slots(job->run);
    const GraphShape *shape = &job->shape;
    size_t row_bytes = params.dimensions * sizeof(float);
    size_t stage = adjacency_bytes(job) + shape->vertices * sizeof(uint32_t); // reordering it
    size_t being_stored = 0;                                                  // the output before
    if (has_result(job->params, "features")) {
        stage =
            MAX(stage, features_memory(shape, params.dimensions, threads) + alignment_bytes(job, params.dimensions));
        being_stored = shape->vertices * row_bytes;
    }
    if (has_result(job->params, "embedding")) {
        stage = MAX(stage, being_stored + embedding_memory(shape, communities, &params, threads));
        being_stored = (shape->vertices + communities) * row_bytes + communities * sizeof(double);
    }
    if (has_result(job->params, "map")) {
        stage = MAX(stage, being_stored + map_memory(shape, communities, threads));
    }
    return adjacency_bytes(job) + tree_bytes(job, communities) + stage;
}

static size_t memory(const Job *job) {
    HierarchyParams params = hierarchy_params(job->params);
    size_t loading = bundle_bytes(job_input(job->inputs, "graph")) + 2 * adjacency_bytes(job);
    size_t columns_and_labels = 2 * given_bytes(job);
    size_t finding =
        adjacency_bytes(job) + columns_and_labels + hierarchy_memory(&job->shape, &params, parallel_slots(job->run));
    size_t outputs = outputs_memory(job, hierarchy_max_communities(&job->shape, &params));
    return MAX(MAX(loading, finding), outputs);
}

// Finds the tree, and puts the adjacency matrix in its order.
static bool build_tree(Job *job, Hierarchy *tree, Csr *ordered) {
    Graph graph;
    Csr adjacency = {0};
    job_phase(job, PHASE_LOAD, 0.03);
    bool ok = graph_load(job_input(job->inputs, "graph"), &graph) &&
              hierarchy_adjacency(job->run, &graph, json_get_boolean(job->params, "weights"), &adjacency);
    job_inputs_unload(job->inputs);

    Strings given[HIERARCHY_MAX_DEPTH];
    HierarchyParams params = hierarchy_params(job->params);
    params.given = given;
    for (size_t i = 0; ok && i < params.given_count; i++) {
        ok = attribute_load(job_input(job->inputs, "hierarchy.%zu", i), &given[i]);
    }
    job_phase(job, PHASE_HIERARCHY, 0.35);
    ok = ok && hierarchy_build(job->run, &adjacency, &params, tree);
    job_inputs_unload(job->inputs);
    if (ok && json_array_size(json_object_get(job->params, "outputs")) > 0) {
        ok = csr_permute(job->run, &adjacency, tree->order, tree->vertex_count, ordered);
    }
    csr_free(&adjacency);
    return ok;
}

static json_t *summarize_tree(const Hierarchy *tree) {
    json_t *levels = json_array();
    for (uint32_t i = 0; i < tree->depth; i++) {
        json_array_append_new(levels, json_pack("{sI sI so}", "level", (json_int_t)i + 1, "communities",
                                                (json_int_t)tree->levels[i].communities, "modularity",
                                                json_finite(tree->levels[i].modularity)));
    }
    return json_pack("{sI sI so sn sn sn}", "depth", (json_int_t)tree->depth, "communities",
                     (json_int_t)tree->community_count, "levels", levels, "stress", "smallest_radius", "alignment");
}

static void align(Job *job, MatrixF features) {
    size_t shared = 0;
    size_t earlier_rows = 0;
    double cosine = 0;
    uint32_t *rows = match_vertices(job->run, job->inputs, &shared);
    float *earlier =
        run_ok(job->run) ? bundle_load(job_input(job->inputs, "align_to"), "features", &earlier_rows) : NULL;
    if (earlier) {
        features_align(job->run, features, matrixf_of(earlier, earlier_rows, features.columns), rows, &cosine);
    }
    json_object_set_new(job->summary, "alignment",
                        json_pack("{sI so}", "vertices", (json_int_t)shared, "mean_cosine", json_finite(cosine)));
    memory_free(rows);
    job_inputs_unload(job->inputs);
}

// Each output is stored, and freed, while the next is computed.
typedef struct {
    Job *job;
    EmbeddingParams params;
    Hierarchy tree;
    Csr ordered;
    float *features;
    Embedding embedding;
    Map map;
} Outputs;

static void store_tree(void *context) {
    Outputs *outputs = context;
    hierarchy_write(outputs->job->sink, &outputs->tree);
}

static void store_features(void *context) {
    Outputs *outputs = context;
    features_write(outputs->job->sink, outputs->features, outputs->tree.vertex_count, outputs->params.dimensions);
    memory_free(outputs->features);
}

static void store_embedding(void *context) {
    Outputs *outputs = context;
    embedding_write(outputs->job->sink, &outputs->tree, &outputs->embedding, outputs->params.dimensions);
    embedding_free(&outputs->embedding);
}

static void store_map(void *context) {
    Outputs *outputs = context;
    map_write(outputs->job->sink, &outputs->tree, &outputs->map);
    map_free(&outputs->map);
}

static void make_features(Job *job, Outputs *outputs) {
    const EmbeddingParams *params = &outputs->params;
    job_phase(job, PHASE_FEATURES, 0.72);
    if (features_compute(job->run, &outputs->ordered, &outputs->tree, params->dimensions, params->seed,
                         &outputs->features)) {
        if (job_input(job->inputs, "align_to")) {
            align(job, matrixf_of(outputs->features, outputs->tree.vertex_count, params->dimensions));
        }
        job_store_meanwhile(job, store_features, outputs);
    }
}

static void make_embedding(Job *job, Outputs *outputs) {
    job_phase(job, PHASE_EMBEDDING, 0.9);
    if (embedding_compute(job->run, &outputs->ordered, &outputs->tree, &outputs->params, &outputs->embedding)) {
        json_object_set_new(job->summary, "stress", json_finite(outputs->embedding.stress));
        json_object_set_new(job->summary, "smallest_radius", json_finite(outputs->embedding.smallest_radius));
        job_store_meanwhile(job, store_embedding, outputs);
    }
}

static void make_map(Job *job, Outputs *outputs) {
    job_phase(job, PHASE_MAP, 0.97);
    if (map_compute(job->run, &outputs->ordered, &outputs->tree, outputs->params.seed, &outputs->map)) {
        job_store_meanwhile(job, store_map, outputs);
    }
}

static bool execute(Job *job) {
    Outputs outputs = {.job = job, .params = embedding_params(job->params)};
    if (build_tree(job, &outputs.tree, &outputs.ordered)) {
        job_needs_at_most(job, outputs_memory(job, outputs.tree.community_count));
        job->summary = summarize_tree(&outputs.tree);
        job_store_meanwhile(job, store_tree, &outputs);
    }
    if (run_ok(job->run) && has_result(job->params, "features")) {
        make_features(job, &outputs);
    }
    if (run_ok(job->run) && has_result(job->params, "embedding")) {
        make_embedding(job, &outputs);
    }
    if (run_ok(job->run) && has_result(job->params, "map")) {
        make_map(job, &outputs);
    }
    job_await_storing(job);
    csr_free(&outputs.ordered);
    hierarchy_free(&outputs.tree);
    return run_ok(job->run);
}

static bool summary_agrees(const json_t *summary, const Hierarchy *tree) {
    const json_t *levels = json_object_get(summary, "levels");
    json_int_t counts[HIERARCHY_MAX_DEPTH + 1] = {0};
    for (uint32_t i = 0; i < tree->community_count; i++) {
        counts[tree->communities[i].level]++;
    }
    bool agrees = json_get_integer(summary, "depth") == tree->depth && json_array_size(levels) == tree->depth &&
                  json_get_integer(summary, "communities") == tree->community_count;
    for (uint32_t level = 1; agrees && level <= tree->depth; level++) {
        const json_t *row = json_array_get(levels, level - 1);
        agrees = json_get_integer(row, "level") == level && json_get_integer(row, "communities") == counts[level];
    }
    return agrees;
}

static bool verify(const Job *job, Verifier *result) {
    HierarchyParams params = hierarchy_params(job->params);
    size_t dimensions = embedding_params(job->params).dimensions;
    Hierarchy tree;
    return hierarchy_verify(result, hierarchy_max_communities(&job->shape, &params), given_bytes(job), &tree) &&
           verify_that(result, summary_agrees(job->summary, &tree), "summary") &&
           (!has_result(job->params, "embedding") || embedding_verify(result, &tree, dimensions)) &&
           (!has_result(job->params, "features") || features_verify(result, dimensions)) &&
           (!has_result(job->params, "map") || map_verify(result, &tree));
}

const JobType GNE_JOB = {
    .name = "gne",
    .params = PARAMS,
    .check_params = check_params,
    .check_inputs = check_inputs,
    .memory = memory,
    .execute = execute,
    .verify = verify,
    .results = CHOICES(OUTPUTS, "communities", "membership", "ties", "plot.svg", "graph.gexf"),
    .has_result = has_result,
};
