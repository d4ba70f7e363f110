#include "server/types/gne/parts.h"

#include "core/gne/features/features.h"
#include "server/data/gne_bundle.h"
#include "server/data/graph_bundle.h"

// Finds the tree, and puts the adjacency matrix in its order.
static bool build_tree(Job *job, Hierarchy *tree, Csr *ordered) {
    Graph graph;
    Csr adjacency = {0};
    job_phase(job, PHASE_LOAD, 0.03);
    bool ok = graph_load(job_input(job->inputs, "graph"), &graph) &&
              hierarchy_adjacency(job->run, &graph, json_get_boolean(job->params, "weights"), &adjacency);
    job_inputs_unload(job->inputs);

    Strings given[HIERARCHY_MAX_DEPTH];
    HierarchyParams params = gne_hierarchy_params(job->params);
    params.given = given;
    for (size_t i = 0; ok && i < params.given_count; i++) {
        ok = attribute_load(job_input(job->inputs, "hierarchy.%zu", i), &given[i]);
    }
    job_phase(job, "hierarchy", 0.35);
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
    job_phase(job, "features", 0.72);
    if (features_compute(job->run, &outputs->ordered, &outputs->tree, params->dimensions, params->seed,
                         &outputs->features)) {
        if (job_input(job->inputs, "align_to")) {
            gne_align(job, matrixf_of(outputs->features, outputs->tree.vertex_count, params->dimensions));
        }
        job_store_meanwhile(job, store_features, outputs);
    }
}

static void make_embedding(Job *job, Outputs *outputs) {
    job_phase(job, "embedding", 0.9);
    if (embedding_compute(job->run, &outputs->ordered, &outputs->tree, &outputs->params, &outputs->embedding)) {
        json_object_set_new(job->summary, "stress", json_finite(outputs->embedding.stress));
        json_object_set_new(job->summary, "smallest_radius", json_finite(outputs->embedding.smallest_radius));
        job_store_meanwhile(job, store_embedding, outputs);
    }
}

static void make_map(Job *job, Outputs *outputs) {
    job_phase(job, "map", 0.97);
    if (map_compute(job->run, &outputs->ordered, &outputs->tree, outputs->params.seed, &outputs->map)) {
        job_store_meanwhile(job, store_map, outputs);
    }
}

static bool execute(Job *job) {
    Outputs outputs = {.job = job, .params = gne_embedding_params(job->params)};
    if (build_tree(job, &outputs.tree, &outputs.ordered)) {
        job_needs_at_most(job, gne_outputs_memory(job, outputs.tree.community_count));
        job->summary = summarize_tree(&outputs.tree);
        job_store_meanwhile(job, store_tree, &outputs);
    }
    if (run_ok(job->run) && gne_has_result(job->params, "features")) {
        make_features(job, &outputs);
    }
    if (run_ok(job->run) && gne_has_result(job->params, "embedding")) {
        make_embedding(job, &outputs);
    }
    if (run_ok(job->run) && gne_has_result(job->params, "map")) {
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
    HierarchyParams params = gne_hierarchy_params(job->params);
    size_t dimensions = gne_embedding_params(job->params).dimensions;
    Hierarchy tree;
    return hierarchy_verify(result, hierarchy_max_communities(&job->shape, &params), gne_given_bytes(job), &tree) &&
           verify_that(result, summary_agrees(job->summary, &tree), "summary") &&
           (!gne_has_result(job->params, "embedding") || embedding_verify(result, &tree, dimensions)) &&
           (!gne_has_result(job->params, "features") || features_verify(result, dimensions)) &&
           (!gne_has_result(job->params, "map") || map_verify(result, &tree));
}

const JobType GNE_JOB = {
    .name = "gne",
    .params = GNE_PARAMS,
    .costliest = "dimensions",
    .phases = PHASES("hierarchy", "embedding", "features", "map"),
    .check_params = gne_check_params,
    .check_inputs = gne_check_inputs,
    .memory = gne_memory,
    .execute = execute,
    .verify = verify,
    .results = CHOICES(GNE_OUTPUTS, "communities", "membership", "ties", "plot.svg", "graph.gexf"),
    .has_result = gne_has_result,
};
