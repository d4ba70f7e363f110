#include "server/types/roles/earlier.h"

#include "core/base/scope.h"
#include "core/lineage/difference.h"
#include "core/roles/corrections.h"
#include "server/data/graph_bundle.h"

static size_t rank_of(const Bundle *result) {
    return bundle_find(result, FACTORS_ARRAY)->row_bytes / sizeof(double);
}

// Leaves the earlier graph unloaded.
static const float *compare_graphs(Job *job, const Graph *graph, Earlier *earlier) {
    Bundle *bundle = job_input(job->inputs, ALIGN_TO ".graph");
    float *changed = scratch_alloc(&earlier->scratch, graph->edges.rows, sizeof *changed);
    Graph before;
    bool ok =
        changed && alignment_match(job->run, job->inputs, &earlier->match) && graph_load(bundle, &before) &&
        difference_shares(job->run, graph, &before, &earlier->match, json_get_boolean(job->params, "weights"), changed);
    bundle_unload(bundle);
    return ok ? changed : NULL;
}

static bool load_roles(Bundle *result, Earlier *earlier) {
    RoleLevel *level = &earlier->level;
    const RoleTree *tree = &level->roles.tree;
    if (!transfer_roles(&(Transfer){.bundle = result}, &level->roles, &(GraphShape){0}) ||
        !role_graph_cut(result->run, tree, tree->count, &level->graph)) {
        return false;
    }
    uint32_t *role_of_group = scratch_alloc(&earlier->scratch, tree->groups, sizeof *role_of_group);
    for (uint32_t group = 0; role_of_group && group < tree->groups; group++) {
        role_of_group[group] = level->graph.role_of_group[group];
    }
    earlier->roles.roles = level->roles;
    earlier->roles.role_of_group = role_of_group;
    earlier->roles.earlier = earlier->match.earlier;
    return role_of_group != NULL;
}

// In today's order of ids the earlier rows may come in any order, so they are read in theirs.
static bool load_factors(const Bundle *result, const Flow *flow, Earlier *earlier) {
    const VertexMatch *match = &earlier->match;
    size_t rank = rank_of(result);
    SCOPED(scratch_free) Scratch scratch = {.run = result->run};
    SCOPED(cursor_close) Cursor cursor = {result, .array = bundle_find(result, FACTORS_ARRAY)};
    uint32_t *row_after = scratch_zeroed(&scratch, match->earlier_count, sizeof *row_after); // 0 for none
    Matrix factors = matrix_of(memory_zeroed(result->run, flow->out.rows, rank * sizeof(double)), flow->out.rows, rank);
    earlier->similarity.factors = factors;
    for (uint32_t row = 0; row < factors.rows && run_ok(result->run); row++) {
        if (match->earlier[flow->vertex[row]] != NO_VERTEX) {
            row_after[match->earlier[flow->vertex[row]]] = row + 1;
        }
    }
    for (uint32_t vertex = 0; vertex < match->earlier_count && run_ok(result->run); vertex++) {
        const double *stored = row_after[vertex] ? cursor_row(&cursor, vertex) : NULL;
        if (stored) {
            memcpy(matrix_row(factors, row_after[vertex] - 1), stored, rank * sizeof *stored);
        }
    }
    return run_ok(result->run);
}

// Edges may have gone with their vertices, or left them isolated, and so touch no row of today's Flow.
static bool has_changed(const Earlier *earlier) {
    bool changed = earlier->match.shared < earlier->match.earlier_count;
    for (uint32_t vertex = 0; vertex < earlier->match.count; vertex++) {
        changed |= earlier->roles.changed[vertex] > 0;
    }
    return changed;
}

bool earlier_load(Job *job, const Graph *graph, const Flow *flow, SimilarityParams *solving, RolesParams *clustering,
                  Earlier *out) {
    Bundle *result = job_input(job->inputs, ALIGN_TO);
    if (!result) {
        return true;
    }
    out->scratch.run = job->run;
    out->roles.changed = compare_graphs(job, graph, out);
    RolesOrigin today = roles_origin(job->params, 0), *origin = &today;
    if (!out->roles.changed || !load_roles(result, out) ||
        !transfer_roles_origin(&(Transfer){.bundle = result}, &origin)) {
        return false;
    }
    bool same_similarity = origin->similarity_params == today.similarity_params;
    if (!past_assess(flow, clustering, same_similarity && origin->clustering_params == today.clustering_params,
                     &out->roles)) {
        return true;
    }
    clustering->past = &out->roles;
    if (!same_similarity) {
        return true;
    }
    out->similarity = (SimilarityPast){
        .noise_level = origin->noise_level, .changed = has_changed(out), .review = out->roles.scope != SCOPE_LOCAL};
    solving->past = &out->similarity;
    return load_factors(result, flow, out);
}

void earlier_drop_factors(Earlier *earlier) {
    memory_free(earlier->similarity.factors.data);
    earlier->similarity.factors.data = NULL;
}

static Grouping grouping_of(Scratch *scratch, const RoleLevel *level, uint32_t vertices) {
    uint32_t *roles = scratch_alloc(scratch, vertices, sizeof *roles);
    for (uint32_t vertex = 0; roles && vertex < vertices; vertex++) {
        roles[vertex] = role_of(level, vertex);
    }
    return (Grouping){level->graph.count, .of = roles};
}

typedef struct {
    const Earlier *earlier;
    const Roles *now;
} BothRoles;

// A move is no clearer than either of its ends.
static float clarity_of(const void *context, uint32_t vertex, uint32_t from, uint32_t to) {
    (void)from;
    (void)to;
    const BothRoles *both = context;
    return both->earlier->level.roles.confidence[both->earlier->match.earlier[vertex]] * both->now->confidence[vertex];
}

// By earlier vertex. Leaves the earlier graph unloaded.
static const bool *find_misplaced(Job *job, Scratch *scratch, const Earlier *earlier, const RoleLevel *now) {
    const VertexMatch *match = &earlier->match;
    Corrections found =
        corrections_suspect(scratch, &earlier->level, match->earlier_count, now, match->earlier, match->count);
    Bundle *bundle = job_input(job->inputs, ALIGN_TO ".graph");
    Graph before;
    if (found.suspects > 0 && graph_load(bundle, &before)) {
        corrections_confirm(job->run, &before.edges, &found);
    }
    bundle_unload(bundle);
    return found.misplaced;
}

bool earlier_compare(Job *job, const Earlier *earlier, const Roles *roles) {
    const VertexMatch *match = &earlier->match;
    if (!match->earlier) {
        return true;
    }
    SCOPED(scratch_free) Scratch scratch = {.run = job->run};
    SCOPED(lineage_free) Lineage lineage = {0};
    RoleLevel level = {.roles = *roles};
    if (!role_graph_cut(job->run, &roles->tree, roles->tree.count, &level.graph)) {
        return false;
    }
    Grouping before = grouping_of(&scratch, &earlier->level, match->earlier_count);
    Grouping now = grouping_of(&scratch, &level, match->count);
    Clarity clarity = {clarity_of, &(BothRoles){earlier, roles}, find_misplaced(job, &scratch, earlier, &level)};
    role_graph_free(&level.graph);
    return run_ok(job->run) && alignment_trace(job, match, before, now, &lineage) &&
           alignment_store(job, match, &lineage, clarity);
}

void earlier_free(Earlier *earlier) {
    earlier_drop_factors(earlier);
    role_graph_free(&earlier->level.graph);
    match_free(&earlier->match);
    scratch_free(&earlier->scratch);
}

void earlier_rehearse(const Job *job, Run *dry, const Flow *flow, SimilarityParams *solving, RolesParams *clustering,
                      Earlier *out) {
    const Bundle *result = job_input(job->inputs, ALIGN_TO), *graph = job_input(job->inputs, ALIGN_TO ".graph");
    if (!result) {
        return;
    }
    size_t vertices = bundle_rows(result, FACTORS_ARRAY), rank = rank_of(result);
    uint32_t groups = (uint32_t)bundle_rows(result, "sizes");
    *out = (Earlier){.roles.roles.tree.groups = groups, .similarity = {.review = true}};
    memory_alloc(dry, 1, alignment_memory(job, groups, ROLES_MAX));
    memory_alloc(dry, job->shape.vertices + vertices, sizeof(float) + sizeof(uint32_t)); // changes, and roles by vertex
    memory_alloc(dry, 1, bundle_bytes(result) - vertices * rank * sizeof(double));
    memory_alloc(dry, (size_t)groups * groups + (size_t)ROLES_MAX * ROLES_MAX, sizeof(RoleLink));
    Scratch scratch = {.run = dry};
    scratch_alloc(&scratch, 1, bundle_bytes(graph));
    difference_rehearse(dry, job->shape.vertices, vertices, bundle_rows(graph, "targets"));
    scratch_free(&scratch);
    out->scratch.run = dry;
    out->similarity.factors = matrix_new(&out->scratch, flow->out.rows, rank);
    scratch_alloc(&out->scratch, 1, CHUNK_BYTES);
    solving->past = &out->similarity;
    clustering->past = &out->roles;
}

void earlier_rehearse_compare(const Job *job, Run *dry) {
    const Bundle *result = job_input(job->inputs, ALIGN_TO);
    if (result) {
        memory_alloc(dry, 1, bundle_bytes(job_input(job->inputs, ALIGN_TO ".graph")));
        corrections_rehearse(dry, (uint32_t)bundle_rows(result, FACTORS_ARRAY));
    }
}
