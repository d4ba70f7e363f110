#include "server/types/gne/parts.h"

#include "server/data/graph_bundle.h"

// Finds the tree, and puts the adjacency matrix in its order.
static bool build_tree(Job *job, Hierarchy *tree, Csr *ordered) {
    Graph graph;
    Csr adjacency = {0};
    job_phase(job, PHASE_LOAD, 0.03);
    bool ok = graph_load(job_input(job->inputs, "graph"), &graph) &&
              hierarchy_adjacency(job->run, &graph, json_get_boolean(job->params, "weights"), &adjacency);
    job_inputs_unload(job->inputs);

    Attribute given[HIERARCHY_MAX_DEPTH];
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

const Field GNE_SUMMARY[] = {
    {"depth", .kind = FIELD_INTEGER},
    {"communities", FIELD_INTEGER, .help = "The root included."},
    {"levels", FIELD_OBJECT, .list_up_to = ANY_LENGTH,
     .members = FIELDS({"level", .kind = FIELD_INTEGER}, {"communities", .kind = FIELD_INTEGER},
                       {"modularity", .kind = FIELD_NUMBER})},
    {"note", FIELD_TEXT, "A sentence that says so, if the graph has no community structure.", .nullable = true},
    {"stress", FIELD_NUMBER, "How far the spheres distort proximity, on average.", .nullable = true},
    {"smallest_radius", FIELD_NUMBER, .nullable = true},
    {"alignment", FIELD_OBJECT, .nullable = true,
     .members = FIELDS(
         {"vertices", .kind = FIELD_INTEGER}, {"mean_cosine", .kind = FIELD_NUMBER},
         {"renewal", FIELD_NUMBER, "The weight of fresh features in the result, from 0 to 1.", .optional = true})},
    {0},
};

json_t *gne_note(const Job *job) {
    return json_sprintf("No community structure was found%s: %sthe graph divides no better than chance.",
                        json_get_number(job->params, "resolution") == 1 ? "" : " at this resolution",
                        job->shape.components > 1 ? "apart from its small separate components, " : "");
}

static json_t *summarize_tree(const Job *job, const Hierarchy *tree) {
    json_t *levels = json_array();
    for (uint32_t i = 0; i < tree->depth; i++) {
        json_array_append_new(levels, json_pack("{sI sI so}", "level", (json_int_t)i + 1, "communities",
                                                (json_int_t)tree->levels[i].communities, "modularity",
                                                json_finite(tree->levels[i].modularity)));
    }
    return json_pack("{sI sI so so? sn sn sn}", "depth", (json_int_t)tree->depth, "communities",
                     (json_int_t)tree->community_count, "levels", levels, "note",
                     tree->structureless ? gne_note(job) : NULL, "stress", "smallest_radius", "alignment");
}

// Each output is stored, and freed, while the next is computed.
typedef struct {
    Job *job;
    EmbeddingParams params;
    Csr ordered;
    Galaxy galaxy;
    Transfer writing;
} Outputs;

static void store_tree(void *context) {
    Outputs *outputs = context;
    transfer_tree(&outputs->writing, &outputs->galaxy);
    transfer_evidence(&outputs->writing, &outputs->galaxy);
}

static void store_features(void *context) {
    Outputs *outputs = context;
    transfer_features(&outputs->writing, &outputs->galaxy);
    gne_free_features(&outputs->galaxy);
}

static void store_embedding(void *context) {
    Outputs *outputs = context;
    transfer_embedding(&outputs->writing, &outputs->galaxy);
    embedding_free(&outputs->galaxy.embedding);
}

static void store_map(void *context) {
    Outputs *outputs = context;
    transfer_discs(&outputs->writing, &outputs->galaxy);
    transfer_points(&outputs->writing, &outputs->galaxy);
    map_free(&outputs->galaxy.map);
}

static void make_features(Job *job, Outputs *outputs) {
    VertexMatch match = {0};
    float *shares = NULL;
    job_phase(job, "features", 0.72);
    if (job_input(job->inputs, "align_to") && (shares = memory_alloc(job->run, job->shape.vertices, sizeof *shares))) {
        gne_compare_graphs(job, &match, shares);
    }
    if (run_ok(job->run) && gne_make_features(job, &outputs->ordered, &outputs->galaxy, &match, shares)) {
        job_store_meanwhile(job, store_features, outputs);
    }
    memory_free(shares);
    match_free(&match);
}

static void make_embedding(Job *job, Outputs *outputs) {
    job_phase(job, "embedding", 0.9);
    if (embedding_compute(job->run, &outputs->ordered, &outputs->galaxy.tree, &outputs->params,
                          &outputs->galaxy.embedding)) {
        json_object_set_new(job->summary, "stress", json_finite(outputs->galaxy.embedding.stress));
        json_object_set_new(job->summary, "smallest_radius", json_finite(outputs->galaxy.embedding.smallest_radius));
        job_store_meanwhile(job, store_embedding, outputs);
    }
}

static void make_map(Job *job, Outputs *outputs) {
    job_phase(job, "map", 0.97);
    if (map_compute(job->run, &outputs->ordered, &outputs->galaxy.tree, outputs->params.seed, &outputs->galaxy.map)) {
        job_store_meanwhile(job, store_map, outputs);
    }
}

bool gne_execute(Job *job) {
    Outputs outputs = {job, gne_embedding_params(job->params), .writing.sink = job->sink};
    if (build_tree(job, &outputs.galaxy.tree, &outputs.ordered)) {
        job_needs_at_most(job, gne_outputs_memory(job, outputs.galaxy.tree.community_count));
        const Strings *labels = &outputs.galaxy.tree.labels;
        outputs.galaxy.label_bytes = labels->count ? labels->offsets[labels->count] : 0;
        outputs.galaxy.dimensions = outputs.params.dimensions;
        job->summary = summarize_tree(job, &outputs.galaxy.tree);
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
    hierarchy_free(&outputs.galaxy.tree);
    return run_ok(job->run);
}
