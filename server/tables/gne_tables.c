#include "server/tables/gne_tables.h"

#include "core/base/sort.h"
#include "core/community/ties.h"
#include "server/data/gne_bundle.h"
#include "server/data/graph_bundle.h"
#include "server/tables/graph_tables.h"

static const Array *find_output(const Bundle *result, const char *array, const char *output) {
    const Array *found = bundle_find(result, array);
    if (!found) {
        run_record(result->run, ERROR_NOT_FOUND, 0, "this job has no %s; submit one whose \"outputs\" has \"%s\"",
                   output, output);
    }
    return found;
}

const Array *result_features(const Bundle *result) {
    return find_output(result, "features", "features");
}

bool result_map(Bundle *result, Map *out) {
    if (find_output(result, "points", "map")) {
        *out = (Map){bundle_load(result, "discs", NULL), bundle_load(result, "points", NULL)};
    }
    return run_ok(result->run);
}

const Hierarchy *table_hierarchy(Table *table, Bundle *result) {
    Hierarchy *tree = scratch_alloc(&table->scratch, 1, sizeof *tree);
    return tree && hierarchy_load(result, tree) ? tree : NULL;
}

// Composes positions from the stored directions.
typedef struct {
    const Hierarchy *tree;
    const double *radii;
    const float *directions; // of the communities
    Cursor *vertex_directions;
    size_t dimensions;
    double position[];
} Galaxy;

static Galaxy *load_galaxy(Table *table, Bundle *result) {
    const Array *directions = find_output(result, "vertex_directions", "embedding");
    size_t dimensions = directions ? directions->row_bytes / sizeof(float) : 0;
    Galaxy *galaxy =
        directions ? scratch_alloc(&table->scratch, 1, sizeof *galaxy + dimensions * sizeof(double)) : NULL;
    if (galaxy) {
        *galaxy = (Galaxy){table_hierarchy(table, result), bundle_load(result, "radii", NULL),
                           bundle_load(result, "community_directions", NULL),
                           table_cursor(table, result, "vertex_directions"), dimensions};
    }
    return run_ok(result->run) ? galaxy : NULL;
}

static Cell center_of(Galaxy *galaxy, uint32_t community) {
    uint32_t path[HIERARCHY_MAX_DEPTH];
    size_t depth = community_path(galaxy->tree, community, path);
    size_t dimensions = galaxy->dimensions;
    memset(galaxy->position, 0, dimensions * sizeof(double));
    for (size_t i = 0; i < depth; i++) {
        embedding_place(galaxy->position, galaxy->radii[i ? path[i - 1] : 0], galaxy->directions + path[i] * dimensions,
                        dimensions, galaxy->position);
    }
    return LIST_CELL(CELL_DOUBLES, galaxy->position, dimensions);
}

static void prefetch_community(const Galaxy *galaxy, uint32_t community) {
    enum { LINE_FLOATS = 16 };
    __builtin_prefetch(galaxy->tree->communities + community);
    __builtin_prefetch(galaxy->radii + community);
    for (size_t k = 0; k < galaxy->dimensions; k += LINE_FLOATS) {
        __builtin_prefetch(galaxy->directions + community * galaxy->dimensions + k);
    }
}

// Rows mostly come in id order, in which each has a leaf and a parent of its own to fetch.
static void prefetch_later_rows(const Galaxy *galaxy, size_t vertex) {
    enum { PARENT_AHEAD = 3, LEAF_AHEAD = 6 };
    const Hierarchy *tree = galaxy->tree;
    if (vertex + LEAF_AHEAD < tree->vertex_count) {
        prefetch_community(galaxy, tree->leaf[vertex + LEAF_AHEAD]);
        prefetch_community(galaxy, tree->communities[tree->leaf[vertex + PARENT_AHEAD]].parent);
    }
}

static Cell embedding_cell(const Column *column, Row row) {
    Galaxy *galaxy = column->context;
    const float *direction = cursor_row(galaxy->vertex_directions, row.index);
    if (!direction) {
        return NULL_CELL;
    }
    prefetch_later_rows(galaxy, row.index);
    uint32_t leaf = galaxy->tree->leaf[row.index];
    Cell cell = center_of(galaxy, leaf);
    embedding_place(galaxy->position, galaxy->radii[leaf], direction, galaxy->dimensions, galaxy->position);
    return cell;
}

bool table_add_embedding(Table *table, const char *name, Bundle *result) {
    Galaxy *galaxy = load_galaxy(table, result);
    return galaxy && table_add(table, (Column){name, embedding_cell, galaxy,
                                               .spread = {galaxy->dimensions, CELL_DOUBLES, "v", 0}});
}

bool table_add_features(Table *table, const char *name, Bundle *result) {
    return result_features(result) &&
           table_add(table, vector_column(name, table_cursor(table, result, "features"), CELL_FLOATS));
}

bool table_add_map(Table *table, const char *name, Bundle *result) {
    if (!find_output(result, "points", "map")) {
        return false;
    }
    Column column = vector_column(name, table_cursor(table, result, "points"), CELL_DOUBLES);
    column.spread.stem = NULL;
    return table_add(table, column);
}

typedef struct {
    const Hierarchy *tree;
    uint32_t path[HIERARCHY_MAX_DEPTH];
} Paths;

static Cell path_cell(const Column *column, Row row) {
    Paths *paths = column->context;
    return LIST_CELL(CELL_INTEGERS, paths->path,
                     community_path(paths->tree, paths->tree->leaf[row.index], paths->path));
}

bool table_add_path(Table *table, const char *name, Bundle *result) {
    const Hierarchy *tree = table_hierarchy(table, result);
    Paths *paths = tree ? scratch_alloc(&table->scratch, 1, sizeof *paths) : NULL;
    if (!paths) {
        return false;
    }
    paths->tree = tree;
    return table_add(table, (Column){name, path_cell, paths, .spread = {tree->depth, CELL_INTEGERS, "level", 1}});
}

bool table_keep_members(Table *table, const Hierarchy *tree, uint32_t community) {
    const Community *own = &tree->communities[community];
    uint32_t *members = scratch_alloc(&table->scratch, own->size, sizeof *members);
    if (members) {
        memcpy(members, tree->order + own->begin, own->size * sizeof *members);
        sort_u32(members, own->size);
        table->selection = members;
        table->total = own->size;
    }
    return members != NULL;
}

enum { COLUMN_ID, COLUMN_PARENT, COLUMN_LEVEL, COLUMN_SIZE, COLUMN_CHILDREN, COLUMN_LABEL, COLUMNS };

static Cell community_cell(const Column *column, Row row) {
    const Hierarchy *tree = column->context;
    const Community *community = &tree->communities[row.index];
    switch (column->part) {
    case COLUMN_ID:
        return INTEGER_CELL(row.index);
    case COLUMN_PARENT:
        return row.index ? INTEGER_CELL(community->parent) : NULL_CELL;
    case COLUMN_LEVEL:
        return INTEGER_CELL(community->level);
    case COLUMN_SIZE:
        return INTEGER_CELL(community->size);
    case COLUMN_CHILDREN:
        return INTEGER_CELL(community->child_count);
    default:
        return tree->labels.count ? strings_cell(&(Column){.context = (void *)&tree->labels}, row) : NULL_CELL;
    }
}

static Cell null_cell(const Column *column, Row row) {
    (void)column;
    (void)row;
    return NULL_CELL;
}

static Cell radius_cell(const Column *column, Row row) {
    return DOUBLE_CELL(((const Galaxy *)column->context)->radii[row.index]);
}

static Cell center_cell(const Column *column, Row row) {
    return center_of(column->context, (uint32_t)row.index);
}

static Cell disc_cell(const Column *column, Row row) {
    return DOUBLE_CELL(((const double *)column->context)[3 * row.index + column->part]);
}

bool table_of_communities(Table *table, Bundle *result) {
    static const char *const NAMES[COLUMNS] = {"id", "parent", "level", "size", "children", "label"};
    static const char *const DISC_NAMES[] = {"x", "y", "r"};
    const Hierarchy *tree = table_hierarchy(table, result);
    Galaxy *galaxy = bundle_find(result, "radii") ? load_galaxy(table, result) : NULL;
    double *discs = bundle_find(result, "discs") ? bundle_load(result, "discs", NULL) : NULL;
    if (!tree) {
        return false;
    }
    table->total = tree->community_count;
    for (size_t field = 0; field < COLUMNS; field++) {
        table_add(table, (Column){NAMES[field], community_cell, (void *)tree, .part = field});
    }
    table_add(table, (Column){"radius", galaxy ? radius_cell : null_cell, .context = galaxy});
    table_add(table, (Column){"center", galaxy ? center_cell : null_cell, galaxy,
                              .spread = {galaxy ? galaxy->dimensions : 0, CELL_DOUBLES, "center", 0}});
    for (size_t part = 0; discs && part < 3; part++) {
        table_add(table, (Column){DISC_NAMES[part], disc_cell, discs, part, .group = "disc"});
    }
    if (!discs) {
        table_add(table, (Column){"disc", .get = null_cell});
    }
    return run_ok(result->run);
}

enum { TIE_FROM, TIE_TO, TIE_WEIGHT, TIE_FIELDS };

static Cell tie_cell(const Column *column, Row row) {
    const ChildTie *tie = (const ChildTie *)column->context + row.index;
    return column->part == TIE_WEIGHT ? DOUBLE_CELL(tie->weight)
                                      : INTEGER_CELL(column->part == TIE_FROM ? tie->from : tie->to);
}

bool table_of_ties(Table *table, Bundle *graph, const Hierarchy *tree, uint32_t parent) {
    static const char *const NAMES[TIE_FIELDS] = {"from", "to", "weight"};
    Graph loaded;
    ChildTies ties;
    if (!graph_load(graph, &loaded) || !ties_find(&table->scratch, &loaded.edges, tree, parent, &ties)) {
        return false;
    }
    table->total = ties.count;
    table->selection = ties.order;
    for (size_t field = 0; field < TIE_FIELDS; field++) {
        table_add(table, (Column){NAMES[field], tie_cell, ties.items, .part = field});
    }
    return run_ok(table->scratch.run);
}

bool table_of_inner_edges(Table *table, Bundle *graph, const Hierarchy *tree, uint32_t community) {
    Graph loaded;
    if (table_of_edges(table, graph) && community > 0 && graph_load(graph, &loaded)) {
        table->selection = inner_edges_find(&table->scratch, &loaded.edges, tree, community, &table->total);
    }
    return run_ok(table->scratch.run);
}
