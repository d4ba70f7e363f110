// How sound the roles are at each count.
#include "server/types/roles/parts.h"

enum { COLUMN_COUNT, COLUMN_FIT, COLUMN_STABILITY, COLUMN_CHOSEN };

#define IF_OLDER " `null` in a result of release 0.1."

static const Field COUNT[] = {
    [COLUMN_COUNT] = {"count", .kind = FIELD_INTEGER},
    [COLUMN_FIT] = {"fit", FIELD_NUMBER, "What these roles explain beyond one role, in bits an edge." IF_OLDER,
                    .nullable = true},
    [COLUMN_STABILITY] = {"stability", FIELD_NUMBER,
                          "The adjusted Rand index to expect with another run, read at this count." IF_OLDER,
                          .nullable = true},
    [COLUMN_CHOSEN] = {"chosen", FIELD_BOOLEAN, .help = "Whether this is the job's own count."},
    {0},
};

static Cell count_cell(const Column *column, Row row) {
    const RoleTree *tree = column->context;
    switch (column->part) {
    case COLUMN_COUNT:
        return INTEGER_CELL(row.index + 1);
    case COLUMN_FIT:
        return tree->fit ? FLOAT_CELL(tree->fit[row.index]) : NULL_CELL;
    case COLUMN_STABILITY:
        return tree->stability ? FLOAT_CELL(tree->stability[row.index]) : NULL_CELL;
    default:
        return BOOLEAN_CELL(row.index + 1 == tree->count);
    }
}

static bool make_counts(Subject *subject, const Field *columns) {
    const RoleLevel *level = roles_load(subject);
    subject->table->total = level ? level->roles.tree.groups : 0;
    return level && table_add_fields(subject->table, columns, count_cell, &level->roles.tree);
}

const Result ROLES_COUNTS = {"role-counts",       RESULT_TABLE, "The fit and the stability of each number of roles",
                             make_counts,         COUNT,        .title = "RoleCounts",
                             .reach = REACH_SAVED};
