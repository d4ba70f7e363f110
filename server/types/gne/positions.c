#include "server/types/gne/positions.h"

Positions *positions_load(Table *table, Bundle *result, Galaxy *galaxy) {
    if (!galaxy->dimensions) {
        run_record(result->run, ERROR_NOT_FOUND, 0, LACKS_OUTPUT("embedding"));
        return NULL;
    }
    Positions *positions = scratch_alloc(&table->scratch, 1, sizeof *positions + galaxy->dimensions * sizeof(double));
    if (positions && transfer_embedding(&(Transfer){.bundle = result}, galaxy)) {
        *positions = (Positions){&galaxy->tree, galaxy->embedding, table_cursor(table, result, DIRECTIONS_ARRAY),
                                 galaxy->dimensions};
    }
    return run_ok(result->run) ? positions : NULL;
}

Cell positions_center(Positions *positions, uint32_t community) {
    uint32_t path[HIERARCHY_MAX_DEPTH];
    size_t depth = community_path(positions->tree, community, path);
    size_t dimensions = positions->dimensions;
    memset(positions->position, 0, dimensions * sizeof(double));
    for (size_t i = 0; i < depth; i++) {
        embedding_place(positions->position, positions->embedding.radii[i ? path[i - 1] : 0],
                        positions->embedding.community_directions + path[i] * dimensions, dimensions,
                        positions->position);
    }
    return LIST_CELL(CELL_DOUBLES, positions->position, dimensions);
}

static void prefetch_community(const Positions *positions, uint32_t community) {
    enum { LINE_FLOATS = 16 };
    __builtin_prefetch(positions->tree->communities + community);
    __builtin_prefetch(positions->embedding.radii + community);
    for (size_t k = 0; k < positions->dimensions; k += LINE_FLOATS) {
        __builtin_prefetch(positions->embedding.community_directions + community * positions->dimensions + k);
    }
}

// Rows mostly come in id order, in which each has a leaf and a parent of its own to fetch.
static void prefetch_later_rows(const Positions *positions, size_t vertex) {
    enum { PARENT_AHEAD = 3, LEAF_AHEAD = 6 };
    const Hierarchy *tree = positions->tree;
    if (vertex + LEAF_AHEAD < tree->vertex_count) {
        prefetch_community(positions, tree->leaf[vertex + LEAF_AHEAD]);
        prefetch_community(positions, tree->communities[tree->leaf[vertex + PARENT_AHEAD]].parent);
    }
}

Cell positions_vertex_cell(const Column *column, Row row) {
    Positions *positions = column->context;
    const float *direction = cursor_row(positions->vertices, row.index);
    if (!direction) {
        return NULL_CELL;
    }
    prefetch_later_rows(positions, row.index);
    uint32_t leaf = positions->tree->leaf[row.index];
    Cell cell = positions_center(positions, leaf);
    embedding_place(positions->position, positions->embedding.radii[leaf], direction, positions->dimensions,
                    positions->position);
    return cell;
}
