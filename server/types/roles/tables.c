// The tables of who has which role.
#include "server/types/roles/parts.h"

#include "server/results/changes.h"
#include "server/results/makeup.h"
#include "server/tables/order.h"

#define ROLE_FIELDS                                                                                             \
    {"role", FIELD_INTEGER, .help = "From 0, largest first."},                                                  \
        {"confidence", FIELD_NUMBER, "The chance that another run gives it this role. `null` at other counts.", \
         .nullable = true},                                                                                     \
        LINEAGE_COLUMN
#define ROLE_QUERY \
    { "role", FIELD_INTEGER, .help = "Only this role." }

enum { COLUMN_ROLE, COLUMN_CONFIDENCE, COLUMN_LINEAGE, ROLE_COLUMNS };

static const Field ROLE[] = {ROLE_FIELDS, {0}};

static Cell role_cell(const Column *column, Row row) {
    const RoleLevel *level = column->context;
    if (column->part == COLUMN_LINEAGE) {
        return lineage_cell(role_lineage(level, role_of(level, row.index)));
    }
    return column->part == COLUMN_ROLE ? INTEGER_CELL(role_of(level, row.index))
           : level_is_chosen(level)    ? FLOAT_CELL(level->roles.confidence[row.index])
                                       : NULL_CELL;
}

typedef struct {
    const RoleLevel *level;
    uint32_t role;
} RoleFilter;

static bool has_role(const void *context, size_t vertex) {
    const RoleFilter *filter = context;
    return role_of(filter->level, vertex) == filter->role;
}

// The least certain first, and equals in id order.
static bool order_by_confidence(Table *table, const RoleLevel *level) {
    Run *run = table->scratch.run;
    if (!level_is_chosen(level)) {
        return run_fail(run, ERROR_INVALID, "only the job's own %u roles have confidences; leave out \"count\"",
                        level->roles.tree.count);
    }
    return table_order_by(table, level->roles.confidence, false);
}

static bool make_roles(Subject *subject, const Field *columns) {
    Table *table = subject->table;
    RoleFilter filter = {.level = roles_load(subject)};
    return filter.level && table_add_fields(table, columns, role_cell, filter.level) &&
           subject_member(subject, "role", "role", role_level_size(filter.level), &filter.role) &&
           (!json_has(subject->query, "role") || table_filter(table, has_role, &filter)) &&
           subject_keep_sought(subject) &&
           (!json_has(subject->query, "order") || order_by_confidence(table, filter.level));
}

const Result ROLES_ROLES = {
    "roles",
    RESULT_VERTICES,
    "Each vertex's role",
    make_roles,
    ROLE,
    FIELDS(COUNT_QUERY, ROLE_QUERY,
           {"q", FIELD_TEXT, .help = "Only vertices whose id or attribute has this text, as in `search`."},
           {"order", FIELD_TEXT, "The least certain first.", .choices = CHOICES("confidence")}),
    .title = "Roles",
    .reach = REACH_SAVED};

static bool add_factors(Subject *subject, const Field *column) {
    return table_add_vectors(subject->table, column->name, subject->result, FACTORS_ARRAY,
                             (Spread){.type = CELL_DOUBLES, .stem = "v"});
}

const Result ROLES_FACTORS = {"factors",
                              RESULT_VECTORS,
                              "The rows of X, where the similarity is X Xᵀ",
                              add_factors,
                              FIELDS(VECTOR_FIELD("vector")),
                              .title = "Vectors",
                              .reach = REACH_SAVED};

static bool make_vertex(Subject *subject, const Field *columns) {
    const RoleLevel *level = roles_load(subject);
    return level && table_add_fields(subject->table, ROLE, role_cell, level) &&
           add_factors(subject, columns + ROLE_COLUMNS);
}

const Result ROLES_VERTEX = {"vertex",
                             RESULT_VERTEX,
                             VERTEX_HELP,
                             make_vertex,
                             FIELDS(ROLE_FIELDS, VECTOR_FIELD("factors")),
                             FIELDS(COUNT_QUERY),
                             .title = "Vertex"};

static bool make_makeup(Subject *subject, const Field *columns) {
    const RoleLevel *level = roles_load(subject);
    uint32_t first = 0;
    if (!level || !subject_member(subject, "role", "role", role_level_size(level), &first)) {
        return false;
    }
    const Members *roles = role_members(&subject->table->scratch, level, NULL, subject->ids.names.count);
    uint32_t count = json_has(subject->query, "role") ? 1 : role_level_size(level);
    return roles && makeup_make(subject, columns, roles + first, first, count);
}

const Result ROLES_MAKEUP = {"makeup",         RESULT_TABLE,           MAKEUP_HELP,
                             make_makeup,      FIELDS(MAKEUP_COLUMNS), FIELDS(ROLE_QUERY, MAKEUP_QUERY, COUNT_QUERY),
                             .title = "Makeup"};
