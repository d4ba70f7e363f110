#include "server/types/gne/past.h"

#include "core/base/scope.h"
#include "core/lineage/difference.h"
#include "server/data/graph_bundle.h"
#include "server/results/alignment.h"
#include "server/types/gne/parts.h"

bool gne_check_inputs(Run *run, const json_t *params, JobInputs *inputs) {
    const Bundle *earlier = job_input(inputs, ALIGN_TO);
    const Array *features = earlier && gne_has_result(params, "features") ? bundle_find(earlier, FEATURES_ARRAY) : NULL;
    size_t dimensions = gne_embedding_params(params).dimensions;
    return !features || features->row_bytes == dimensions * sizeof(float) ||
           run_fail(
               run, ERROR_INVALID,
               "the job in \"align_to\" has %zu dimensions; set \"dimensions\" to match, or leave \"align_to\" out",
               features->row_bytes / sizeof(float));
}

bool past_compare(Job *job, const Graph *graph, Past *past) {
    if (!job_input(job->inputs, ALIGN_TO)) {
        return true;
    }
    Graph before;
    past->change = scratch_alloc(&past->scratch, job->shape.vertices, sizeof(float));
    return past->change && alignment_match(job->run, job->inputs, &past->match) &&
           graph_load(job_input(job->inputs, ALIGN_TO ".graph"), &before) &&
           difference_shares(job->run, graph, &before, &past->match, json_get_boolean(job->params, "weights"),
                             past->change);
}

void past_free(Past *past) {
    match_free(&past->match);
    scratch_free(&past->scratch);
}

// Given splits came from no search, and a job that keeps all splits wants those too that the earlier one dropped.
// Release 0.1.0 dropped none.
static bool has_same_objective(const Job *job, const Galaxy *earlier) {
    bool wants_dropped = gne_hierarchy_params(job->params).all_splits && earlier->rules.tree != 0;
    return earlier->rules.objective == gne_rules(job->params).objective && !earlier->tree.labels.count &&
           !wants_dropped;
}

const EarlierTree *past_tree(Job *job, Past *past) {
    Transfer loading = {.bundle = job_input(job->inputs, ALIGN_TO)};
    if (!loading.bundle) {
        return NULL;
    }
    Galaxy *galaxy = &past->galaxy;
    *galaxy = galaxy_measure(loading.bundle);
    if (!transfer_tree(&loading, galaxy) || !transfer_evidence(&loading, galaxy) ||
        !transfer_origin(&loading, galaxy) || !transfer_wear(&loading, galaxy)) {
        return NULL;
    }
    if (!past->tree.tree) {
        past->tree = (EarlierTree){&galaxy->tree, past->match.earlier, past->change,
                                   .same_objective = has_same_objective(job, galaxy),
                                   .same_rules = galaxy->rules.tree == gne_rules(job->params).tree};
        earlier_prepare(&past->scratch, past->match.count, &past->tree);
    }
    return run_ok(job->run) ? &past->tree : NULL;
}

const EarlierEmbedding *past_embedding(Job *job, Past *past) {
    Bundle *earlier = job_input(job->inputs, ALIGN_TO);
    Galaxy *galaxy = &past->galaxy;
    if (!past_tree(job, past) || galaxy->dimensions != gne_embedding_params(job->params).dimensions ||
        !transfer_embedding(&(Transfer){.bundle = earlier}, galaxy)) {
        return NULL;
    }
    galaxy->embedding.vertex_directions = bundle_load(earlier, DIRECTIONS_ARRAY, NULL);
    past->embedding =
        (EarlierEmbedding){&past->tree, galaxy->embedding, galaxy->rules.embedding == gne_rules(job->params).embedding};
    return run_ok(job->run) ? &past->embedding : NULL;
}

const EarlierMap *past_map(Job *job, Past *past) {
    Bundle *earlier = job_input(job->inputs, ALIGN_TO);
    if (!past_tree(job, past) || !bundle_find(earlier, POINTS_ARRAY) || !galaxy_load_map(earlier, &past->galaxy)) {
        return NULL;
    }
    past->map = (EarlierMap){&past->tree, past->galaxy.map};
    return &past->map;
}

typedef struct {
    const Csr *adjacency;
    const Hierarchy *tree;
} Evidence;

static bool holds(const Hierarchy *tree, uint32_t community, uint32_t vertex) {
    return community != UNGROUPED && tree->communities[tree->leaf[vertex]].begin - tree->communities[community].begin <
                                         tree->communities[community].size;
}

// The share of the vertex's weight that goes to its new community, less the share that goes to the one that it left.
static float clarity_of(const void *context, uint32_t vertex, uint32_t from, uint32_t to) {
    const Evidence *evidence = context;
    const Csr *a = evidence->adjacency;
    double lead = 0, total = 0;
    for (uint64_t e = a->offsets[vertex]; e < a->offsets[vertex + 1]; e++) {
        double weight = a->columns[e] == vertex ? 0 : csr_weight(a, e);
        lead += weight * (holds(evidence->tree, to, a->columns[e]) - holds(evidence->tree, from, a->columns[e]));
        total += weight;
    }
    return total > 0 ? (float)(lead / total) : 0;
}

static Grouping grouping_of(Scratch *scratch, const Hierarchy *tree) {
    uint32_t *parents = scratch_alloc(scratch, tree->community_count, sizeof *parents);
    for (uint32_t c = 0; parents && c < tree->community_count; c++) {
        parents[c] = tree->communities[c].parent;
    }
    return (Grouping){tree->community_count, tree->leaf, parents};
}

bool past_store_changes(Job *job, Past *past, const Csr *adjacency, const Hierarchy *tree) {
    if (!past_tree(job, past)) {
        return run_ok(job->run);
    }
    SCOPED(scratch_free) Scratch scratch = {.run = job->run};
    SCOPED(lineage_free) Lineage lineage = {0};
    Grouping before = grouping_of(&scratch, &past->galaxy.tree), now = grouping_of(&scratch, tree);
    return run_ok(job->run) && alignment_trace(job, &past->match, before, now, &lineage) &&
           alignment_store(job, &past->match, &lineage, (Clarity){clarity_of, &(Evidence){adjacency, tree}, NULL});
}

void past_rehearse(Scratch *holder, const Job *job) {
    const Bundle *before = job_input(job->inputs, ALIGN_TO ".graph");
    if (!before) {
        return;
    }
    SCOPED(scratch_free) Scratch graph = {.run = holder->run};
    Hierarchy tree = galaxy_measure(job_input(job->inputs, ALIGN_TO)).tree;
    scratch_alloc(holder, job->shape.vertices, sizeof(uint32_t) + sizeof(float)); // the match and the change
    earlier_prepare(holder, (uint32_t)job->shape.vertices, &(EarlierTree){.tree = &tree});
    scratch_alloc(&graph, 1, bundle_bytes(before));
    difference_rehearse(holder->run, job->shape.vertices, tree.vertex_count, bundle_rows(before, "targets"));
}

size_t past_bytes(const Job *job, const char *large) {
    const Bundle *earlier = job_input(job->inputs, ALIGN_TO);
    size_t bytes = earlier ? bundle_bytes(earlier) : 0;
    for (const char *const *name = CHOICES(FEATURES_ARRAY, DIRECTIONS_ARRAY); earlier && *name; name++) {
        const Array *array = bundle_find(earlier, *name);
        bytes -= array && !(large && strcmp(large, *name) == 0) ? array->rows * array->row_bytes : 0;
    }
    return bytes;
}
