// The tables with a row for each vertex.
#include "server/types/gne/parts.h"

#include "core/base/sort.h"
#include "server/results/roster.h"
#include "server/types/gne/positions.h"

static bool add_embedding(Subject *subject, const Field *column) {
    Galaxy *galaxy = gne_load(subject, NULL, NULL);
    Positions *positions = galaxy ? positions_load(subject->table, subject->result, galaxy) : NULL;
    return positions && table_add(subject->table, (Column){column->name, positions_vertex_cell, positions,
                                                           .spread = {galaxy->dimensions, CELL_DOUBLES, "v", 0}});
}

static bool add_features(Subject *subject, const Field *column) {
    return bundle_find(subject->result, FEATURES_ARRAY)
               ? table_add_vectors(subject->table, column->name, subject->result, FEATURES_ARRAY,
                                   (Spread){.type = CELL_FLOATS, .stem = "v"})
               : run_fail(subject->run, ERROR_NOT_FOUND, LACKS_OUTPUT("features"));
}

static bool add_point(Subject *subject, const Field *column) {
    return bundle_find(subject->result, POINTS_ARRAY) ? table_add_vectors(subject->table, column->name, subject->result,
                                                                          POINTS_ARRAY, (Spread){.type = CELL_DOUBLES})
                                                      : run_fail(subject->run, ERROR_NOT_FOUND, LACKS_OUTPUT("map"));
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

static bool add_path(Subject *subject, const Field *column) {
    const Galaxy *galaxy = gne_load(subject, NULL, NULL);
    Paths *paths = galaxy ? scratch_alloc(&subject->table->scratch, 1, sizeof *paths) : NULL;
    if (!paths) {
        return false;
    }
    paths->tree = &galaxy->tree;
    return table_add(subject->table, (Column){column->name, path_cell, paths,
                                              .spread = {galaxy->tree.depth, CELL_INTEGERS, "level", 1}});
}

static bool add_other_job(Subject *subject, const Field *column) {
    Groups *groups = scratch_alloc(&subject->table->scratch, 1, sizeof *groups);
    return groups && subject->other->type->groups(subject->other, groups) &&
           table_add_fields(subject->table, column, groups_cell, groups);
}

enum { BOX_LEFT, BOX_TOP, BOX_RIGHT, BOX_BOTTOM, BOX_SIDES };

// Copies the members whose points lie in the box to `kept`.
static bool keep_in_box(Subject *subject, Galaxy *galaxy, Members members, uint32_t *kept, size_t *count) {
    const json_t *sides = json_object_get(subject->query, "box");
    if (json_array_size(sides) != BOX_SIDES) {
        return run_fail(subject->run, ERROR_INVALID,
                        "\"box\" takes four numbers: the least x and y, then the greatest");
    }
    if (!galaxy_load_map(subject->result, galaxy)) {
        return false;
    }
    double box[BOX_SIDES];
    for (size_t side = 0; side < BOX_SIDES; side++) {
        box[side] = json_number_value(json_array_get(sides, side));
    }
    *count = 0;
    for (uint32_t i = 0; i < members.count; i++) {
        const double *point = galaxy->map.points + 2 * (size_t)members.vertices[i];
        if (point[0] >= box[BOX_LEFT] && point[0] < box[BOX_RIGHT] && point[1] >= box[BOX_TOP] &&
            point[1] < box[BOX_BOTTOM]) {
            kept[(*count)++] = members.vertices[i];
        }
    }
    return true;
}

// A query that asks for nothing does not load the tree.
static bool keep_members(Subject *subject) {
    Table *table = subject->table;
    uint32_t community = 0;
    bool boxed = json_has(subject->query, "box");
    bool asked = boxed || json_has(subject->query, "community") || json_has(subject->query, "count");
    Galaxy *galaxy = asked ? gne_load(subject, "community", &community) : NULL;
    if (!galaxy || (community == 0 && !boxed)) {
        return run_ok(subject->run);
    }
    Members members = community_members(&galaxy->tree, community);
    uint32_t *kept = scratch_alloc(&table->scratch, members.count, sizeof *kept);
    table->total = members.count;
    if (!kept || (boxed && !keep_in_box(subject, galaxy, members, kept, &table->total))) {
        return false;
    }
    sort_u32(boxed ? kept : memcpy(kept, members.vertices, members.count * sizeof *kept), table->total);
    table->selection = kept;
    return true;
}

static bool make_embedding(Subject *subject, const Field *columns) {
    return add_embedding(subject, columns) && keep_members(subject);
}

static bool make_features(Subject *subject, const Field *columns) {
    return add_features(subject, columns) && keep_members(subject);
}

static bool make_map(Subject *subject, const Field *columns) {
    return add_point(subject, columns) && (!subject->other || add_other_job(subject, columns + 1)) &&
           keep_members(subject);
}

static bool make_membership(Subject *subject, const Field *columns) {
    return add_path(subject, columns) && keep_members(subject);
}

#define MEMBERS_QUERY \
    { "community", FIELD_INTEGER, .help = "Only this community's members." }

const Result GNE_EMBEDDING = {"embedding",
                              RESULT_VECTORS,
                              "Coordinates that keep the hierarchy at every scale",
                              make_embedding,
                              FIELDS(VECTOR_FIELD("vector")),
                              FIELDS(MEMBERS_QUERY),
                              .title = "Vectors",
                              .reach = REACH_SAVED};

const Result GNE_FEATURES = {"features",
                             RESULT_VECTORS,
                             "Vectors for classifiers, link prediction and search",
                             make_features,
                             FIELDS(VECTOR_FIELD("vector")),
                             FIELDS(MEMBERS_QUERY),
                             .title = "Vectors",
                             .reach = REACH_SAVED};

const Result GNE_MAP = {"map",
                        RESULT_VECTORS,
                        "Points in nested discs, for drawing",
                        make_map,
                        FIELDS(VECTOR_FIELD("vector"), {"role", FIELD_INTEGER, "With `by`.", .optional = true}),
                        FIELDS(MEMBERS_QUERY,
                               {"box", FIELD_NUMBER, "`x0,y0,x1,y1`: only points with x0 ≤ x < x1 and y0 ≤ y < y1.",
                                .low = -2, .high = 2, .list_up_to = BOX_SIDES},
                               OTHER_JOB_QUERY),
                        .title = "Points",
                        .reach = REACH_SAVED};

const Result GNE_MEMBERSHIP = {"membership",          RESULT_VERTICES,     "Each vertex's place in the tree",
                               make_membership,       FIELDS(PATH_FIELD),  FIELDS(MEMBERS_QUERY),
                               .title = "Membership", .reach = REACH_SAVED};

static bool make_vertex(Subject *subject, const Field *columns) {
    const Bundle *result = subject->result;
    return add_path(subject, columns) &&
           (!bundle_find(result, DIRECTIONS_ARRAY) || add_embedding(subject, columns + 1)) &&
           (!bundle_find(result, FEATURES_ARRAY) || add_features(subject, columns + 2)) &&
           (!bundle_find(result, POINTS_ARRAY) || add_point(subject, columns + 3));
}

#define OUTPUT_FIELD(name) \
    { name, FIELD_NUMBER, "If it is among the job's `outputs`.", .list_up_to = ANY_LENGTH, .optional = true }

const Result GNE_VERTEX = {"vertex",
                           RESULT_VERTEX,
                           VERTEX_HELP,
                           make_vertex,
                           FIELDS(PATH_FIELD, OUTPUT_FIELD("embedding"), OUTPUT_FIELD("features"), OUTPUT_FIELD("map")),
                           .title = "Vertex"};
