#include "server/results/changes.h"

#include "server/results/change_arrays.h"

#define KIND_NAMES CHOICES([CHANGE_MOVED] = "moved", [CHANGE_NEW] = "new", [CHANGE_GONE] = "gone")
#define KIND_QUERY \
    { "change", FIELD_TEXT, "Only these.", .choices = KIND_NAMES }
#define CHANGES_HELP "The vertices that moved, clearest first, then those that are new or gone"

enum { COLUMN_ID, COLUMN_CHANGE, COLUMN_FROM, COLUMN_TO, COLUMN_CLARITY, COLUMN_EVENT };

static const Field COLUMNS[] = {
    [COLUMN_ID] = {"id", FIELD_TEXT, .title = "VertexId"},
    [COLUMN_CHANGE] = {"change", FIELD_TEXT, .choices = KIND_NAMES},
    [COLUMN_FROM] = {"from", FIELD_INTEGER, "The lineage of its group in the earlier job.", .nullable = true},
    [COLUMN_TO] = {"to", FIELD_INTEGER, "The lineage of its group in this job.", .nullable = true},
    [COLUMN_CLARITY] = {"clarity", FIELD_NUMBER, "Of a move, from 0 to 1.", .nullable = true},
    [COLUMN_EVENT] = {"event", FIELD_TEXT,
                      "`split` or `merge`, if it moved along with its group; `correction`, if an earlier `roles` job "
                      "had only misplaced it.",
                      .nullable = true},
    {0},
};

typedef struct {
    StoredChanges stored;
    const Strings *ids;
    uint32_t level;
    int kind; // negative for all
} Listing;

static TracedGroup group_in(const Generation *generation, uint32_t leaf, uint32_t level) {
    return leaf == UNGROUPED ? (TracedGroup){.lineage = UNGROUPED, .kin = UNGROUPED}
                             : generation->groups[group_at_level(generation->groups, leaf, level)];
}

static Cell event_cell(TracedGroup from, TracedGroup to, bool corrected) {
    if (from.lineage == UNGROUPED || to.lineage == UNGROUPED) {
        return NULL_CELL;
    }
    if (to.kin == from.lineage) {
        return TEXT_CELL(text_of("split"));
    }
    if (from.kin == to.lineage) {
        return TEXT_CELL(text_of("merge"));
    }
    return corrected ? TEXT_CELL(text_of("correction")) : NULL_CELL;
}

static Cell change_cell(const Column *column, Row row) {
    const Listing *listing = column->context;
    const Change *change = &listing->stored.rows[row.index];
    TracedGroup from = group_in(&listing->stored.lineage.before, change->from, listing->level);
    TracedGroup to = group_in(&listing->stored.lineage.now, change->to, listing->level);
    switch (column->part) {
    case COLUMN_ID:
        return TEXT_CELL(
            strings_at(change->kind == CHANGE_GONE ? &listing->stored.gone : listing->ids, change->vertex));
    case COLUMN_CHANGE:
        return TEXT_CELL(text_of(COLUMNS[COLUMN_CHANGE].choices[change->kind]));
    case COLUMN_FROM:
        return lineage_cell(from.lineage);
    case COLUMN_TO:
        return lineage_cell(to.lineage);
    case COLUMN_CLARITY:
        return change->kind == CHANGE_MOVED ? FLOAT_CELL(change->clarity) : NULL_CELL;
    default:
        return event_cell(from, to, change->corrected);
    }
}

static bool is_listed(const void *context, size_t index) {
    const Listing *listing = context;
    const Change *change = &listing->stored.rows[index];
    const Lineage *lineage = &listing->stored.lineage;
    return (listing->kind < 0 || change->kind == (uint32_t)listing->kind) &&
           (change->kind != CHANGE_MOVED || lineage_at_level(lineage->before.groups, change->from, listing->level) !=
                                                lineage_at_level(lineage->now.groups, change->to, listing->level));
}

static bool make_changes(Subject *subject, const Field *columns) {
    Table *table = subject->table;
    Listing *listing = scratch_alloc(&table->scratch, 1, sizeof *listing);
    if (!listing) {
        return false;
    }
    const char *kind = json_get_string(subject->query, "change");
    *listing = (Listing){changes_measure(subject->result), &subject->ids.names,
                         json_has(subject->query, "level") ? (uint32_t)json_get_integer(subject->query, "level") : 1,
                         kind ? choice_index(COLUMNS[COLUMN_CHANGE].choices, kind) : -1};
    table->total = listing->stored.count;
    return (!table->total || transfer_changes(&(Transfer){.bundle = subject->result}, &listing->stored)) &&
           table_filter(table, is_listed, listing) && table_add_fields(table, columns, change_cell, listing);
}

const Result CHANGES = {"changes", RESULT_TABLE,       CHANGES_HELP,       make_changes,
                        COLUMNS,   FIELDS(KIND_QUERY), .title = "Changes", .reach = REACH_LINKED};

const Result CHANGES_BY_LEVEL = {
    "changes",
    RESULT_TABLE,
    CHANGES_HELP,
    make_changes,
    COLUMNS,
    FIELDS(KIND_QUERY, {"level", FIELD_INTEGER, "Of the communities to compare.", "1", .low = 1, .high = UINT32_MAX}),
    .title = "Changes",
    .reach = REACH_LINKED};
