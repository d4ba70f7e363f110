// Checks of a result that a worker made, beyond what its arrays declare.
#include "server/types/gne/parts.h"

#include "server/results/alignment.h"

#include <math.h>

// Whether a community's children are the next ones in the list, and share out its members in order.
static bool children_follow(const Hierarchy *tree, uint32_t id, uint64_t next) {
    const Community *parent = &tree->communities[id];
    if (parent->first_child != next || next + parent->child_count > tree->community_count ||
        parent->level >= HIERARCHY_MAX_DEPTH) {
        return false;
    }
    uint64_t position = parent->begin;
    for (const Community *child = tree->communities + next, *end = child + parent->child_count; child < end; child++) {
        if (child->parent != id || child->level != parent->level + 1 || child->begin != position || child->size == 0) {
            return false;
        }
        position += child->size;
    }
    return position == (uint64_t)parent->begin + parent->size;
}

static bool is_tree(const Hierarchy *tree) {
    const Community *root = tree->communities;
    bool ok = root->parent == NO_COMMUNITY && root->level == 0 && root->begin == 0 &&
              root->size == tree->vertex_count && root->child_count > 0;
    uint64_t next = 1;
    for (uint32_t id = 0; ok && id < tree->community_count; id++) {
        const Community *community = &tree->communities[id];
        ok = id < next && (community->child_count ? children_follow(tree, id, next)
                                                  : community->first_child <= tree->community_count);
        next += community->child_count;
    }
    return ok;
}

// The leaves' ranges cover `order`, so this sees each position once.
static bool leaves_hold_each_vertex(const Hierarchy *tree, bool *seen) {
    for (uint32_t id = 0; id < tree->community_count; id++) {
        const Community *community = &tree->communities[id];
        for (uint32_t i = 0; community->child_count == 0 && i < community->size; i++) {
            uint32_t vertex = tree->order[community->begin + i];
            if (vertex >= tree->vertex_count || seen[vertex] || tree->leaf[vertex] != id) {
                return false;
            }
            seen[vertex] = true;
        }
    }
    return true;
}

// A modularity, or NAN itself if there should be none.
static bool is_score(double score, bool expected, double resolution) {
    const double rounding = 1e-6;
    return expected ? score >= -resolution * (1 + rounding) - rounding && score <= 1 + rounding
                    : isnan(score) && !signbit(score);
}

static bool evidence_fits(const Hierarchy *tree, const HierarchyParams *params) {
    bool ok = true;
    for (uint32_t id = 0; ok && id < tree->community_count; id++) {
        Community own = tree->communities[id];
        CommunityKind kind = tree->kinds[id];
        bool given = params->given_count > 0 && own.level <= params->given_count, splits = own.child_count > 0;
        bool searched = splits && own.level >= params->given_count && kind != COMMUNITY_BUNDLE;
        ok = kind < COMMUNITY_KINDS && given == (kind == COMMUNITY_GIVEN) &&
             (params->all_splits || kind != COMMUNITY_ARBITRARY) &&
             is_score(tree->scores[id].modularity, splits, params->resolution) &&
             is_score(tree->scores[id].chance, searched, params->resolution);
    }
    return ok;
}

static bool note_fits(const Job *job) {
    const json_t *note = json_object_get(job->summary, "note");
    json_t *expected = json_is_null(note) ? json_null() : gne_note(job);
    bool fits = json_equal(note, expected);
    json_decref(expected);
    return fits;
}

static bool summary_agrees(const Job *job, const Hierarchy *tree) {
    const json_t *summary = job->summary;
    const json_t *levels = json_object_get(summary, "levels");
    json_int_t counts[HIERARCHY_MAX_DEPTH + 1] = {0};
    for (uint32_t i = 0; i < tree->community_count; i++) {
        counts[tree->communities[i].level]++;
    }
    bool agrees = json_get_integer(summary, "depth") == tree->depth && json_array_size(levels) == tree->depth &&
                  json_get_integer(summary, "communities") == tree->community_count && note_fits(job);
    for (uint32_t level = 1; agrees && level <= tree->depth; level++) {
        const json_t *row = json_array_get(levels, level - 1);
        agrees = json_get_integer(row, "level") == level && json_get_integer(row, "communities") == counts[level];
    }
    return agrees;
}

static bool verify_tree(const Job *job, Transfer *check, Galaxy *galaxy) {
    HierarchyParams params = gne_hierarchy_params(job->params);
    Hierarchy *tree = &galaxy->tree;
    size_t most = hierarchy_max_communities(&job->shape, &params);
    bool shaped =
        verify_that(check, tree->community_count > 1 && tree->community_count <= most, "communities") &&
        verify_that(check, tree->vertex_count == job->shape.vertices, "leaf") &&
        verify_that(check, !tree->labels.count == !params.given_count && galaxy->label_bytes <= gne_given_bytes(job),
                    "labels") &&
        transfer_tree(check, galaxy) && transfer_tree(&(Transfer){.bundle = check->bundle}, galaxy);
    bool *seen = shaped ? memory_zeroed(job->run, tree->vertex_count, sizeof *seen) : NULL;
    bool ok =
        seen && verify_that(check, is_tree(tree), "communities") &&
        verify_that(check, leaves_hold_each_vertex(tree, seen), "order or leaf") &&
        verify_that(check, !tree->labels.count || strings_are_sound(&tree->labels, galaxy->label_bytes), "labels") &&
        transfer_evidence(check, galaxy) && transfer_evidence(&(Transfer){.bundle = check->bundle}, galaxy) &&
        verify_that(check, evidence_fits(tree, &params), "kinds or scores");
    memory_free(seen);
    tree->depth = ok ? tree->communities[tree->community_count - 1].level : 0;
    return ok;
}

static bool verify_map(Transfer *check, Galaxy *galaxy) {
    bool ok = transfer_discs(check, galaxy) && transfer_points(check, galaxy) &&
              transfer_discs(&(Transfer){.bundle = check->bundle}, galaxy);
    for (size_t i = 0; ok && i < galaxy->tree.community_count; i++) {
        ok = verify_that(check, galaxy->map.discs[i].r > 0, "discs");
    }
    return ok;
}

static bool verify_chain(const Job *job, Transfer *check, Galaxy *galaxy) {
    Rules rules = gne_rules(job->params);
    return transfer_origin(check, galaxy) && transfer_origin(&(Transfer){.bundle = check->bundle}, galaxy) &&
           verify_that(check,
                       memcmp(&galaxy->rules, &rules, sizeof rules) == 0 &&
                           galaxy->tree.structureless == json_is_string(json_object_get(job->summary, "note")),
                       "origin") &&
           (!job_input(job->inputs, ALIGN_TO) || transfer_wear(check, galaxy)) &&
           alignment_verify(job, check, galaxy->tree.community_count);
}

bool gne_verify(const Job *job, Transfer *check) {
    Galaxy galaxy = galaxy_measure(check->bundle);
    galaxy.dimensions = gne_embedding_params(job->params).dimensions;
    return verify_tree(job, check, &galaxy) && verify_that(check, summary_agrees(job, &galaxy.tree), "summary") &&
           verify_chain(job, check, &galaxy) &&
           (!gne_has_result(job->params, "embedding") || transfer_embedding(check, &galaxy)) &&
           (!gne_has_result(job->params, "features") || gne_verify_features(job, check, &galaxy)) &&
           (!gne_has_result(job->params, "map") || verify_map(check, &galaxy));
}
