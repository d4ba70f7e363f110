#include "server/types/gne/parts.h"

#include "server/data/graph_bundle.h"
#include "server/results/alignment.h"
#include "server/types/gne/past.h"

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
    CHANGES_SUMMARY,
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
    Past past;
    Csr ordered;
    Galaxy galaxy;
    Transfer writing;
    bool overlaps; // as for gne_outputs_memory
} Outputs;

static void store_tree(void *context) {
    Outputs *outputs = context;
    transfer_tree(&outputs->writing, &outputs->galaxy);
    transfer_evidence(&outputs->writing, &outputs->galaxy);
    transfer_origin(&outputs->writing, &outputs->galaxy);
    if (outputs->galaxy.tree.wear) {
        transfer_wear(&outputs->writing, &outputs->galaxy);
    }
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

static bool find_tree(Job *job, Outputs *outputs, Csr *adjacency) {
    Graph graph;
    job_phase(job, PHASE_LOAD, 0.03);
    bool ok = graph_load(job_input(job->inputs, "graph"), &graph) &&
              hierarchy_adjacency(job->run, &graph, json_get_boolean(job->params, "weights"), adjacency) &&
              past_compare(job, &graph, &outputs->past);
    job_inputs_unload(job->inputs);

    Attribute given[HIERARCHY_MAX_DEPTH];
    HierarchyParams params = gne_hierarchy_params(job->params);
    params.given = given;
    params.earlier = ok ? past_tree(job, &outputs->past) : NULL;
    for (size_t i = 0; run_ok(job->run) && i < params.given_count; i++) {
        attribute_load(job_input(job->inputs, "hierarchy.%zu", i), &given[i]);
    }
    job_phase(job, "hierarchy", 0.35);
    return run_ok(job->run) && hierarchy_build(job->run, adjacency, &params, &outputs->galaxy.tree);
}

// Also puts the adjacency matrix in the tree's order.
static void make_tree(Job *job, Outputs *outputs) {
    Galaxy *galaxy = &outputs->galaxy;
    const Hierarchy *tree = &galaxy->tree;
    Csr adjacency = {0};
    if (find_tree(job, outputs, &adjacency)) {
        job->summary = summarize_tree(job, tree);
        past_store_changes(job, &outputs->past, &adjacency, tree);
    }
    job_inputs_unload(job->inputs);
    if (run_ok(job->run) && json_array_size(json_object_get(job->params, "outputs")) > 0) {
        csr_permute(job->run, &adjacency, tree->order, tree->vertex_count, &outputs->ordered);
    }
    csr_free(&adjacency);
    if (run_ok(job->run)) {
        job_needs_at_most(job, gne_outputs_memory(job, tree->community_count, &outputs->overlaps));
        galaxy->label_bytes = tree->labels.count ? tree->labels.offsets[tree->labels.count] : 0;
        galaxy->dimensions = outputs->params.dimensions;
        job_store_meanwhile(job, store_tree, outputs);
    }
}

static void make_features(Job *job, Outputs *outputs) {
    job_phase(job, "features", 0.72);
    if (gne_make_features(job, &outputs->ordered, &outputs->galaxy, &outputs->past.match, outputs->past.change)) {
        job_store_meanwhile(job, store_features, outputs);
    }
}

static void make_embedding(Job *job, Outputs *outputs) {
    Embedding *embedding = &outputs->galaxy.embedding;
    if (!outputs->overlaps) {
        job_await_storing(job);
    }
    job_phase(job, "embedding", 0.9);
    outputs->params.earlier = past_embedding(job, &outputs->past);
    bool ok = run_ok(job->run) &&
              embedding_compute(job->run, &outputs->ordered, &outputs->galaxy.tree, &outputs->params, embedding);
    job_inputs_unload(job->inputs);
    if (ok) {
        json_object_set_new(job->summary, "stress", json_finite(embedding->stress));
        json_object_set_new(job->summary, "smallest_radius", json_finite(embedding->smallest_radius));
        job_store_meanwhile(job, store_embedding, outputs);
    }
}

static void make_map(Job *job, Outputs *outputs) {
    Galaxy *galaxy = &outputs->galaxy;
    job_phase(job, "map", 0.97);
    const EarlierMap *earlier = past_map(job, &outputs->past);
    if (run_ok(job->run) &&
        map_compute(job->run, &outputs->ordered, &galaxy->tree, outputs->params.seed, earlier, &galaxy->map)) {
        job_store_meanwhile(job, store_map, outputs);
    }
}

bool gne_execute(Job *job) {
    Outputs outputs = {job, gne_embedding_params(job->params), .past.scratch.run = job->run,
                       .galaxy.rules = gne_rules(job->params), .writing.sink = job->sink};
    make_tree(job, &outputs);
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
    past_free(&outputs.past);
    csr_free(&outputs.ordered);
    hierarchy_free(&outputs.galaxy.tree);
    return run_ok(job->run);
}
