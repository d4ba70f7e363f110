#include "server/data/gne_bundle.h"

_Static_assert(sizeof(Community) == 24 && offsetof(Community, level) == 4 && offsetof(Community, first_child) == 8 &&
                   offsetof(Community, child_count) == 12 && offsetof(Community, begin) == 16 &&
                   offsetof(Community, size) == 20,
               "a stored community is these six 32-bit integers");
_Static_assert(sizeof(Disc) == 24 && offsetof(Disc, y) == 8 && offsetof(Disc, r) == 16, "a stored disc is x, y and r");

bool hierarchy_write(Sink *sink, const Hierarchy *tree) {
    return sink_put(sink, "communities", tree->communities, tree->community_count, sizeof(Community)) &&
           sink_put(sink, "order", tree->order, tree->vertex_count, sizeof *tree->order) &&
           sink_put(sink, "leaf", tree->leaf, tree->vertex_count, sizeof *tree->leaf) &&
           (tree->labels.count == 0 || sink_put_strings(sink, "labels", &tree->labels));
}

bool hierarchy_load(Bundle *bundle, Hierarchy *out) {
    size_t communities = 0;
    size_t vertices = 0;
    *out = (Hierarchy){.communities = bundle_load(bundle, "communities", &communities),
                       .order = bundle_load(bundle, "order", NULL),
                       .leaf = bundle_load(bundle, "leaf", &vertices)};
    if (!out->communities || !out->order || !out->leaf) {
        return false;
    }
    out->community_count = (uint32_t)communities;
    out->vertex_count = (uint32_t)vertices;
    out->depth = out->communities[communities - 1].level;
    return !bundle_find(bundle, "labels.offsets") || bundle_load_strings(bundle, "labels", &out->labels);
}

bool embedding_write(Sink *sink, const Hierarchy *tree, const Embedding *embedding, size_t dimensions) {
    size_t row_bytes = dimensions * sizeof(float);
    return sink_put(sink, "radii", embedding->radii, tree->community_count, sizeof *embedding->radii) &&
           sink_put(sink, "community_directions", embedding->community_directions, tree->community_count, row_bytes) &&
           sink_put(sink, "vertex_directions", embedding->vertex_directions, tree->vertex_count, row_bytes);
}

bool features_write(Sink *sink, const float *features, size_t vertices, size_t dimensions) {
    return sink_put(sink, "features", features, vertices, dimensions * sizeof *features);
}

bool map_write(Sink *sink, const Hierarchy *tree, const Map *map) {
    return sink_put(sink, "discs", map->discs, tree->community_count, sizeof *map->discs) &&
           sink_put(sink, "points", map->points, tree->vertex_count, 2 * sizeof *map->points);
}
