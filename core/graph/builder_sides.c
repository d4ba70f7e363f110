// The side of each vertex of a two-mode graph.
#include "core/base/excerpt.h"
#include "core/base/memory.h"
#include "core/base/util.h"
#include "core/graph/builder.h"

#include <strings.h>

enum { SIDE_UNKNOWN = 0xff };

static uint8_t side_named(Text value) {
    static const char *const names[] = {"a", "b", "0", "1", "false", "true"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (value.size == strlen(names[i]) && strncasecmp(value.data, names[i], value.size) == 0) {
            return i % 2;
        }
    }
    return SIDE_UNKNOWN;
}

// Orrery, networkx and igraph each mark the sides with an attribute. False unless it places every vertex.
static bool sides_from_attribute(Builder *builder, const char *name, Ids *ids) {
    uint32_t column = id_table_find(&builder->attributes.names, text_of(name)), count = ids->names.count;
    Strings values = {0};
    bool complete = column != ID_ABSENT &&
                    attribute_store_values(&builder->attributes, column, builder_vertex_keys(builder), count, &values);
    for (uint32_t vertex = 0; complete && vertex < count; vertex++) {
        ids->sides[vertex] = side_named(strings_at(&values, vertex));
        complete = ids->sides[vertex] != SIDE_UNKNOWN;
    }
    strings_free(&values);
    return complete;
}

static void place_vertices(Builder *builder, Ids *ids) {
    uint32_t first_side = builder->declared.first_side;
    if (!first_side &&
        (sides_from_attribute(builder, SIDE_ATTRIBUTE, ids) || sides_from_attribute(builder, "bipartite", ids) ||
         sides_from_attribute(builder, "type", ids))) {
        return;
    }
    memset(ids->sides, SIDE_A, ids->names.count);
    for (uint32_t row = first_side; first_side && row < builder_vertex_count(builder); row++) {
        ids->sides[builder_vertex_keys(builder)[row]] = SIDE_B;
    }
    for (size_t b = 0; !first_side && b < builder_block_count(builder); b++) {
        const ArcBlock *block = builder_block(builder, b);
        for (size_t i = 0; i < block->count; i++) {
            ids->sides[block->arcs[i].target] = SIDE_B;
        }
    }
}

static const Arc *edge_within_a_side(const Builder *builder, const uint8_t *sides) {
    for (size_t b = 0; b < builder_block_count(builder); b++) {
        const ArcBlock *block = builder_block(builder, b);
        for (const Arc *arc = block->arcs; arc < block->arcs + block->count; arc++) {
            if (sides[arc->source] == sides[arc->target]) {
                return arc;
            }
        }
    }
    return NULL;
}

bool builder_settle_sides(Builder *builder, Ids *ids) {
    ids->sides = memory_alloc(builder->run, ids->names.count, sizeof *ids->sides);
    if (!ids->sides) {
        return false;
    }
    place_vertices(builder, ids);
    const Arc *within = edge_within_a_side(builder, ids->sides);
    if (within && builder->declared.first_side) { // Pajek lets a two-mode network have such edges
        memory_free(ids->sides);
        ids->sides = NULL;
    } else if (within) {
        return run_fail(builder->run, ERROR_INVALID,
                        "the edge between '%s' and '%s' stays on one side; give each vertex the attribute side, with a "
                        "or b, or say two_mode=false",
                        excerpt(strings_at(&ids->names, within->source)).text,
                        excerpt(strings_at(&ids->names, within->target)).text);
    }
    return run_ok(builder->run);
}
