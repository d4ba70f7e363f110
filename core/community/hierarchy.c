#include "core/community/hierarchy.h"

#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/base/sort.h"
#include "core/base/util.h"
#include "core/community/modularity.h"
#include "core/community/split.h"

// What is known of a community before it is split.
typedef struct {
    double radius; // the embedding can give it at least this
    SplitMethod method;
    uint32_t above; // as for split_community
    double cut;     // of its split, once that is made
} Plan;

typedef struct {
    Splitter splitter;
    Hierarchy *tree;
    uint32_t *position;
    uint32_t first;                       // of the level being split
    Plan *plans;                          // for that level
    size_t limit;                         // on the number of communities
    double cuts[HIERARCHY_MAX_DEPTH + 1]; // as for modularity_by_level
} Builder;

double hierarchy_even_spacing(uint32_t siblings) {
    return 2 * sin(M_PI / MAX(siblings, 2)) * (1 - 1e-3) - 1e-6;
}

static bool uses_leiden(const HierarchyParams *params) {
    return params->given_count == 0 || params->refine;
}

static size_t community_limit(size_t vertices, const HierarchyParams *params) {
    size_t found = uses_leiden(params) ? vertices + vertices / 64 + 2048 : 0;
    return MIN(1 + params->given_count * vertices + found, NO_COMMUNITY - 1);
}

size_t hierarchy_max_communities(const GraphShape *shape, const HierarchyParams *params) {
    return community_limit(shape->vertices, params);
}

bool hierarchy_check(Run *run, const HierarchyParams *params) {
    double shrink = params->eta * hierarchy_even_spacing(2);
    size_t allowed = 0;
    while (allowed < HIERARCHY_MAX_DEPTH && pow(shrink, (double)allowed + 1) >= HIERARCHY_MIN_RADIUS) {
        allowed++;
    }
    if (allowed == 0) {
        return run_fail(run, ERROR_INVALID, "an eta of %g makes every radius smaller than the limit of %g; raise eta",
                        params->eta, HIERARCHY_MIN_RADIUS);
    }
    if (params->given_count > allowed) {
        return run_fail(run, ERROR_INVALID,
                        "the hierarchy has %zu levels, but radii shrink at each level and may not fall below %g, which "
                        "allows %zu levels at an eta of %g; name fewer attributes",
                        params->given_count, HIERARCHY_MIN_RADIUS, allowed, params->eta);
    }
    return true;
}

static void split_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    Builder *builder = context;
    for (size_t i = begin; i < end && run_ok(builder->splitter.run); i++) {
        Hierarchy *tree = builder->tree;
        size_t c = builder->first + i;
        Plan *plan = &builder->plans[i];
        SplitOutcome outcome =
            split_community(&builder->splitter, &tree->communities[c], tree->kinds[c], plan->method, plan->above);
        tree->communities[c].child_count = outcome.children;
        tree->scores[c] = outcome.score;
        plan->cut = outcome.cut;
        if (tree->precedents) {
            tree->precedents[c] = outcome.precedent.community;
            tree->steady[c] = outcome.steady;
            tree->wear[c] = outcome.steady ? outcome.precedent.wear : 0;
        }
        if (c == 0) {
            tree->structureless = outcome.structureless;
        }
    }
}

static SplitMethod choose_method(const HierarchyParams *params, const Community *community, SplitMethod suggested) {
    if (community->level < params->given_count) {
        return SPLIT_BY_COLUMN;
    }
    bool wanted = suggested == SPLIT_BUNDLE || community->size > params->leaf_size || community->level == 0;
    bool allowed = uses_leiden(params) && community->level < HIERARCHY_MAX_DEPTH;
    return wanted && allowed ? suggested : SPLIT_NEVER;
}

static double child_radius(const Builder *builder, const Plan *plan, uint32_t children) {
    return plan->radius * builder->splitter.params->eta * hierarchy_even_spacing(children);
}

// Undoes the splits that may be left out and have no room, and returns the number of communities after the others.
static size_t settle_splits(Builder *builder) {
    Hierarchy *tree = builder->tree;
    size_t total = tree->community_count;
    for (uint32_t c = builder->first; c < tree->community_count; c++) {
        Community *community = &tree->communities[c];
        const Plan *plan = &builder->plans[c - builder->first];
        if (c > 0 && community->child_count > 0 && plan->method != SPLIT_BY_COLUMN &&
            (child_radius(builder, plan, community->child_count) < HIERARCHY_MIN_RADIUS ||
             total + community->child_count > builder->limit)) {
            community->child_count = 0;
        }
        if (community->child_count == 0) {
            tree->scores[c] = (SplitScore){NAN, NAN};
        } else {
            builder->cuts[community->level] += plan->cut;
        }
        total += community->child_count;
    }
    return total;
}

// The old block if that fails.
static void *resized(Run *run, void *block, size_t count, size_t size) {
    void *moved = memory_resize(run, block, count, size);
    return moved ? moved : block;
}

static bool make_room(const Builder *builder, size_t count) {
    Run *run = builder->splitter.run;
    Hierarchy *tree = builder->tree;
    tree->communities = resized(run, tree->communities, count, sizeof(Community));
    tree->kinds = resized(run, tree->kinds, count, sizeof(uint8_t));
    tree->scores = resized(run, tree->scores, count, sizeof(SplitScore));
    if (builder->splitter.params->earlier) {
        tree->precedents = resized(run, tree->precedents, count, sizeof(uint32_t));
        tree->wear = resized(run, tree->wear, count, sizeof(float));
        tree->steady = resized(run, tree->steady, count, sizeof(bool));
    }
    return run_ok(run);
}

static bool append_level(Builder *builder) {
    const Splitter *splitter = &builder->splitter;
    Hierarchy *tree = builder->tree;
    uint32_t end = tree->community_count;
    size_t total = settle_splits(builder);
    if (total > builder->limit) {
        return run_fail(splitter->run, ERROR_LIMIT, "the hierarchy has over %zu communities; name fewer attributes",
                        builder->limit);
    }
    if (!make_room(builder, total)) {
        return false;
    }
    Community *communities = tree->communities;
    Plan *plans = memory_alloc(splitter->run, total - end, sizeof(Plan));
    if (!plans) {
        return false;
    }
    for (uint32_t c = builder->first; c < end; c++) {
        Community *parent = &communities[c];
        double radius = child_radius(builder, &builder->plans[c - builder->first], parent->child_count);
        uint32_t above = tree->precedents && tree->precedents[c] != NO_COMMUNITY ? tree->precedents[c] : 0;
        parent->first_child = tree->community_count;
        for (uint32_t i = 0, begin = parent->begin; i < parent->child_count; i++) {
            Community child = {.parent = c, .level = parent->level + 1, .begin = begin};
            child.size = splitter->child_sizes[parent->begin + i];
            SplitMethod method = choose_method(splitter->params, &child, splitter->child_methods[parent->begin + i]);
            plans[tree->community_count - end] = (Plan){radius, method, .above = above};
            tree->kinds[tree->community_count] = splitter->child_kinds[parent->begin + i];
            communities[tree->community_count++] = child;
            tree->depth = child.level;
            begin += child.size;
        }
    }
    memory_free(builder->plans);
    builder->plans = plans;
    builder->first = end;
    return true;
}

static void invert_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    Builder *builder = context;
    for (size_t i = begin; i < end; i++) {
        builder->position[builder->tree->order[i]] = (uint32_t)i;
    }
}

static bool invert_order(Builder *builder) {
    return parallel_for(builder->splitter.run, builder->tree->vertex_count, 1 << 18, invert_block, builder);
}

static void finish_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Builder *builder = context;
    Hierarchy *tree = builder->tree;
    for (size_t c = begin; c < end; c++) {
        Community leaf = tree->communities[c];
        if (leaf.child_count > 0) {
            continue;
        }
        uint32_t *members = tree->order + leaf.begin, *fragments = builder->position + leaf.begin, varying = 0;
        sort_u32(members, leaf.size);
        for (uint32_t i = 0; i < leaf.size; i++) {
            tree->leaf[members[i]] = (uint32_t)c;
            fragments[i] = tree->fragment[members[i]];
            varying |= fragments[i] ^ fragments[0];
        }
        if (varying) {
            order_by_keys(builder->splitter.run, fragments, members, leaf.size);
        }
    }
}

// Overwrites `position`.
static bool finish_leaves(Builder *builder) {
    const Hierarchy *tree = builder->tree;
    return parallel_for(builder->splitter.run, tree->community_count, hierarchy_grain(tree, tree->community_count),
                        finish_block, builder);
}

static Text label_of(void *context, uint32_t index) {
    const Builder *builder = context;
    const HierarchyParams *params = builder->splitter.params;
    const Community *community = &builder->tree->communities[index];
    if (community->level == 0 || community->level > params->given_count) {
        return text_of("");
    }
    return attribute_at(&params->given[community->level - 1], builder->tree->order[community->begin]);
}

static bool grow(Builder *builder) {
    Run *run = builder->splitter.run;
    const HierarchyParams *params = builder->splitter.params;
    Hierarchy *tree = builder->tree;
    tree->communities[0] = (Community){.parent = NO_COMMUNITY, .size = tree->vertex_count};
    tree->kinds[0] = params->given_count > 0 ? COMMUNITY_GIVEN : COMMUNITY_FOUND;
    tree->scores[0] = (SplitScore){NAN, NAN};
    builder->plans[0] = (Plan){1, choose_method(params, &tree->communities[0], SPLIT_BY_LEIDEN), .above = NO_COMMUNITY};
    fill_identity(tree->order, tree->vertex_count);
    if (uses_leiden(params)) { // splits keep this order, so Leiden's is always random
        Random random = random_stream(params->seed, 0);
        random_shuffle(&random, tree->order, tree->vertex_count);
    }
    while (tree->vertex_count > 0 && builder->first < tree->community_count) {
        size_t count = tree->community_count - builder->first;
        size_t grain = hierarchy_grain(tree, count);
        if (!invert_order(builder) || !parallel_for(run, count, grain, split_block, builder) ||
            !append_level(builder)) {
            return false;
        }
        run_progress(run, 1 - pow(0.5, tree->depth));
    }
    return finish_leaves(builder) && modularity_by_level(run, builder->splitter.adjacency, builder->cuts, tree) &&
           (params->given_count == 0 || strings_collect(run, tree->community_count, label_of, builder, &tree->labels));
}

static Builder builder_new(Scratch *scratch, const Csr *adjacency, const HierarchyParams *params, Hierarchy *out) {
    Run *run = scratch->run;
    uint32_t vertices = adjacency->rows;
    *out = (Hierarchy){
        .vertex_count = vertices,
        .community_count = 1,
        .order = memory_alloc(run, vertices, sizeof(uint32_t)),
        .leaf = memory_alloc(run, vertices, sizeof(uint32_t)),
        .fragment = memory_zeroed(run, vertices, sizeof(uint32_t)),
    };
    Builder builder = {
        .tree = out,
        .position = scratch_alloc(scratch, vertices, sizeof(uint32_t)),
        .plans = memory_alloc(run, 1, sizeof(Plan)),
        .limit = community_limit(vertices, params),
    };
    builder.splitter = (Splitter){
        .run = run,
        .adjacency = adjacency,
        .params = params,
        .order = out->order,
        .position = builder.position,
        .component = scratch_alloc(scratch, vertices, sizeof(uint32_t)),
        .fragment = out->fragment,
        .child_kinds = scratch_alloc(scratch, vertices, sizeof(uint8_t)),
        .child_sizes = scratch_alloc(scratch, vertices, sizeof(uint32_t)),
        .child_methods = scratch_alloc(scratch, vertices, sizeof(uint8_t)),
    };
    return builder;
}

bool hierarchy_build(Run *run, const Csr *adjacency, const HierarchyParams *params, Hierarchy *out) {
    Scratch scratch = {.run = run};
    Builder builder = builder_new(&scratch, adjacency, params, out);
    bool ok = make_room(&builder, 1) && hierarchy_check(run, params) && grow(&builder);
    memory_free(builder.plans);
    scratch_free(&scratch);
    if (!ok) {
        hierarchy_free(out);
    }
    return ok;
}

void hierarchy_free(Hierarchy *tree) {
    memory_free(tree->communities);
    memory_free(tree->order);
    memory_free(tree->leaf);
    memory_free(tree->kinds);
    memory_free(tree->scores);
    memory_free(tree->fragment);
    memory_free(tree->precedents);
    memory_free(tree->wear);
    memory_free(tree->steady);
    strings_free(&tree->labels);
    *tree = (Hierarchy){0};
}

void hierarchy_rehearse(Run *run, CsrShape adjacency, size_t communities, const HierarchyParams *params) {
    Scratch scratch = {.run = run};
    Hierarchy tree;
    Builder builder = builder_new(&scratch, &(Csr){.rows = adjacency.rows}, params, &tree);
    // A vertex takes more while Leiden splits its community than it can later, in communities and plans.
    size_t later = uses_leiden(params) ? MIN(communities, adjacency.rows) : 0;
    make_room(&builder, communities - later);
    scratch_alloc(&scratch, adjacency.rows - later, sizeof(Plan)); // a level has at most one community to a vertex
    split_rehearse(run, adjacency, uses_leiden(params), params->earlier != NULL);
    make_room(&builder, later);
    scratch_alloc(&scratch, adjacency.rows + later, sizeof(Plan)); // with the next level's
    tree.community_count = (uint32_t)communities;
    modularity_by_level(run, NULL, NULL, &tree); // which takes more than sorting the leaves
    strings_collect(run, params->given_count > 0 ? communities : 0, NULL, NULL, &tree.labels);
    scratch_free(&scratch);
}
