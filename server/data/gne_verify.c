#include "server/data/verify.h"

#include "core/base/memory.h"
#include "server/data/gne_bundle.h"

#include <float.h>
#include <utf8proc.h>

static const double ROOT_RADIUS = 1;

// The map lies in the unit disc, but for rounding.
static const double MAP_REACH = 1 + 1e-6;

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

static bool is_utf8(Text text) {
    utf8proc_ssize_t size = 0;
    for (size_t i = 0; i < text.size && size >= 0; i += (size_t)size) {
        size = utf8proc_iterate((const uint8_t *)text.data + i, (utf8proc_ssize_t)(text.size - i), &(int32_t){0});
    }
    return size >= 0;
}

static bool are_labels(const Strings *labels, size_t bytes) {
    bool ok = labels->offsets[0] == 0 && labels->offsets[labels->count] == bytes;
    for (size_t i = 0; ok && i < labels->count; i++) {
        ok = labels->offsets[i] <= labels->offsets[i + 1] && labels->offsets[i + 1] <= bytes &&
             is_utf8(strings_at(labels, i));
    }
    return ok;
}

bool hierarchy_verify(Verifier *verifier, size_t most_communities, size_t label_bytes, Hierarchy *out) {
    size_t communities = verify_rows(verifier, "communities");
    size_t bytes = verify_rows(verifier, "labels.bytes");
    bool shaped = verify_that(verifier, communities > 1 && communities <= most_communities, "communities") &&
                  verify_shape(verifier, "communities", communities, sizeof(Community)) &&
                  verify_shape(verifier, "order", verifier->vertices, sizeof(uint32_t)) &&
                  verify_shape(verifier, "leaf", verifier->vertices, sizeof(uint32_t)) &&
                  (label_bytes ? verify_that(verifier, bytes <= label_bytes, "labels") &&
                                     verify_shape(verifier, "labels.offsets", communities + 1, sizeof(uint64_t)) &&
                                     verify_shape(verifier, "labels.bytes", bytes, 1)
                               : verify_that(verifier, !bundle_find(verifier->bundle, "labels.offsets"), "labels"));
    bool *seen = shaped ? memory_zeroed(verifier->bundle->run, verifier->vertices, sizeof *seen) : NULL;
    bool ok = seen && hierarchy_load(verifier->bundle, out) && verify_that(verifier, is_tree(out), "communities") &&
              verify_that(verifier, leaves_hold_each_vertex(out, seen), "order or leaf") &&
              verify_that(verifier, !label_bytes || are_labels(&out->labels, bytes), "labels");
    memory_free(seen);
    return ok;
}

bool embedding_verify(Verifier *verifier, const Hierarchy *tree, size_t dimensions) {
    return verify_doubles(verifier, "radii", tree->community_count, 1, DBL_MIN, ROOT_RADIUS) &&
           verify_directions(verifier, "community_directions", tree->community_count, dimensions, 1) &&
           verify_directions(verifier, "vertex_directions", verifier->vertices, dimensions, 0);
}

bool features_verify(Verifier *verifier, size_t dimensions) {
    return verify_directions(verifier, "features", verifier->vertices, dimensions, 0);
}

bool map_verify(Verifier *verifier, const Hierarchy *tree) {
    if (!verify_doubles(verifier, "discs", tree->community_count, 3, -MAP_REACH, MAP_REACH) ||
        !verify_doubles(verifier, "points", verifier->vertices, 2, -MAP_REACH, MAP_REACH)) {
        return false;
    }
    const Disc *discs = bundle_load(verifier->bundle, "discs", NULL);
    bool ok = discs != NULL;
    for (size_t i = 0; ok && i < tree->community_count; i++) {
        ok = verify_that(verifier, discs[i].r > 0, "discs");
    }
    return ok;
}
