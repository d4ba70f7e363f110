#include "server/results/crosstab.h"

#include "core/base/sort.h"
#include "core/base/util.h"
#include "server/results/derived.h"

#include <stdlib.h>

typedef enum { KIND_VALUE, KIND_RANGE, KIND_OTHER, KIND_MISSING } Kind;

static const char *const KINDS[] = {
    [KIND_VALUE] = "value", [KIND_RANGE] = "range", [KIND_OTHER] = "other", [KIND_MISSING] = "missing", NULL};

static const Field HEADING[] = {
    {"kind", FIELD_TEXT, "`other` gathers the rarer values.", .choices = KINDS},
    {"value", FIELD_TEXT, .optional = true},
    {"min", FIELD_NUMBER, "Of a column of numbers, as is the next.", .optional = true},
    {"max", FIELD_NUMBER, .optional = true},
    {"count", FIELD_INTEGER, .help = "In all the groups, listed or not."},
    {0},
};

static const Field LINE[] = {{"group", FIELD_INTEGER, .help = "A community or a role."},
                             {"size", FIELD_INTEGER, .help = "Its vertices that pass the filters."},
                             {"counts", FIELD_INTEGER, "One for each column.", .list_up_to = ANY_LENGTH},
                             {0}};

const Field CROSSTAB_MEMBERS[] = {
    {"vertices", FIELD_INTEGER, .help = "That pass the filters."},
    {"groups", FIELD_INTEGER, .help = "That have any of them."},
    {"distinct", FIELD_INTEGER, .help = "Values among them."},
    {"columns", FIELD_OBJECT, "Numbers in order, or else the commonest first.", .members = HEADING,
     .list_up_to = ANY_LENGTH},
    {"rows", FIELD_OBJECT, "The largest groups, largest first.", .members = LINE, .list_up_to = ANY_LENGTH},
    {0},
};

typedef struct {
    uint32_t count, code, column;
} Value;

typedef struct {
    Kind kind;
    uint32_t first, last; // codes
    uint32_t count;
} Heading;

typedef struct {
    const Categories *attribute;
    const Ranks *ranks;
    Members kept;
    Value *values; // by rank; the one after the last stands for the missing
    uint32_t distinct, width;
    Heading headings[CROSSTAB_MAX_VALUES + 2];
} Columns;

static Value *value_of(const Columns *columns, uint32_t vertex) {
    return &columns->values[MIN(vertex_rank(columns->attribute, columns->ranks, vertex), columns->ranks->count)];
}

static void count_values(Columns *columns) {
    for (uint32_t i = 0; i < columns->kept.count; i++) {
        Value *value = value_of(columns, columns->kept.vertices[i]);
        if (value->count++ == 0) {
            value->code = categories_code(columns->attribute, columns->kept.vertices[i]);
            columns->distinct += value < columns->values + columns->ranks->count;
        }
    }
}

static void open_column(Columns *columns, Kind kind, Value *value) {
    value->column = columns->width++;
    columns->headings[value->column] = (Heading){kind, value->code, value->code, value->count};
}

static void extend_column(Columns *columns, Kind kind, Value *value) {
    value->column = columns->width - 1;
    Heading *heading = &columns->headings[value->column];
    *heading = (Heading){kind, heading->first, value->code, heading->count + value->count};
}

// A range takes values until it has its share of the vertices that are left, so one common value starves no other.
static void choose_ranges(Columns *columns, uint32_t room) {
    uint32_t left = columns->kept.count - columns->values[columns->ranks->count].count, share = 0;
    for (Value *value = columns->values; left > 0; left -= value++->count) {
        if (value->count == 0) {
            continue;
        }
        uint32_t held = columns->width ? columns->headings[columns->width - 1].count : 0;
        if (held + value->count / 2 < share) {
            extend_column(columns, KIND_RANGE, value);
        } else {
            share = left / (room - columns->width);
            open_column(columns, KIND_VALUE, value);
        }
    }
}

static int by_key(const void *a, const void *b) {
    return (((const Ranked *)a)->key > ((const Ranked *)b)->key) -
           (((const Ranked *)a)->key < ((const Ranked *)b)->key);
}

static void choose_commonest(Columns *columns, uint32_t room) {
    Ranked top[CROSSTAB_MAX_VALUES];
    uint32_t length = 0;
    for (uint32_t rank = 0; rank < columns->ranks->count; rank++) {
        columns->values[rank].column = NO_VERTEX;
        if (columns->values[rank].count) {
            ranking_offer(top, &length, room, (Ranked){rank, columns->values[rank].count});
        }
    }
    if (columns->ranks->numeric) {
        qsort(top, length, sizeof *top, by_key);
    }
    for (uint32_t i = 0; i < length; i++) {
        open_column(columns, KIND_VALUE, &columns->values[top[i].key]);
    }
    for (Value *value = columns->values; value < columns->values + columns->ranks->count; value++) {
        if (value->count && value->column == NO_VERTEX) {
            (columns->width == length ? open_column : extend_column)(columns, KIND_OTHER, value);
        }
    }
}

static bool choose_columns(Subject *subject, Columns *columns) {
    uint32_t room = (uint32_t)json_get_integer(subject->query, "values");
    columns->values = scratch_zeroed(&subject->table->scratch, columns->ranks->count + 1, sizeof(Value));
    if (!columns->values) {
        return false;
    }
    count_values(columns);
    bool ranged = columns->ranks->numeric && columns->distinct > room && json_get_boolean(subject->query, "ranges");
    (ranged ? choose_ranges : choose_commonest)(columns, room);
    Value *missing = &columns->values[columns->ranks->count];
    if (missing->count) {
        open_column(columns, KIND_MISSING, missing);
    }
    return true;
}

static json_t *number_json(const Columns *columns, const Heading *heading, uint32_t code) {
    double number = 0;
    bool numeric = columns->ranks->numeric && heading->kind <= KIND_RANGE;
    return numeric && categories_code_number(columns->attribute, code, &number) ? json_real(number) : NULL;
}

static json_t *headings_json(const Columns *columns) {
    json_t *list = json_array();
    for (const Heading *heading = columns->headings; heading < columns->headings + columns->width; heading++) {
        Text text = heading->kind == KIND_VALUE ? strings_at(&columns->attribute->values, heading->first) : (Text){0};
        json_array_append_new(list, json_pack("{ss so* so* so* sI}", "kind", KINDS[heading->kind], "value",
                                              text.size ? json_stringn_nocheck(text.data, text.size) : NULL, "min",
                                              number_json(columns, heading, heading->first), "max",
                                              number_json(columns, heading, heading->last), "count",
                                              (json_int_t)heading->count));
    }
    return list;
}

typedef struct {
    uint32_t present, listed; // numbers of groups
    uint32_t *groups;         // largest first
    uint32_t *places;         // by group: its position among those
    uint32_t *counts;         // by position, then by column
} Rows;

static bool choose_rows(Subject *subject, const Groups *groups, Members kept, Rows *out) {
    Scratch *scratch = &subject->table->scratch;
    uint32_t count = 0;
    for (uint32_t i = 0; i < kept.count; i++) {
        count = MAX(count, groups->of(groups->context, kept.vertices[i]) + 1);
    }
    uint32_t *keys = scratch_zeroed(scratch, count, sizeof *keys);
    out->groups = scratch_alloc(scratch, count, sizeof *out->groups);
    out->places = scratch_alloc(scratch, count, sizeof *out->places);
    if (!keys || !out->groups || !out->places) {
        return false;
    }
    for (uint32_t i = 0; i < kept.count; i++) {
        out->present += keys[groups->of(groups->context, kept.vertices[i])]++ == 0;
    }
    for (uint32_t group = 0; group < count; group++) {
        out->groups[group] = group;
        keys[group] = ~keys[group];
    }
    bool ok = order_by_keys(subject->run, keys, out->groups, count);
    for (uint32_t place = 0; place < count; place++) {
        out->places[out->groups[place]] = place;
    }
    out->listed = MIN(out->present, (uint32_t)json_get_integer(subject->query, "groups"));
    return ok;
}

static bool count_cells(Subject *subject, const Groups *groups, const Columns *columns, Rows *rows) {
    rows->counts = scratch_zeroed(&subject->table->scratch, (size_t)rows->listed * columns->width, sizeof(uint32_t));
    for (uint32_t i = 0; rows->counts && i < columns->kept.count; i++) {
        uint32_t vertex = columns->kept.vertices[i], place = rows->places[groups->of(groups->context, vertex)];
        if (place < rows->listed) {
            rows->counts[place * columns->width + value_of(columns, vertex)->column]++;
        }
    }
    return rows->counts != NULL;
}

static json_t *rows_json(const Rows *rows, uint32_t width) {
    json_t *list = json_array();
    for (uint32_t place = 0; place < rows->listed; place++) {
        json_t *counts = json_array();
        json_int_t size = 0;
        for (uint32_t cell = place * width; cell < (place + 1) * width; cell++) {
            json_array_append_new(counts, json_integer(rows->counts[cell]));
            size += rows->counts[cell];
        }
        json_array_append_new(
            list, json_pack("{sI sI so}", "group", (json_int_t)rows->groups[place], "size", size, "counts", counts));
    }
    return list;
}

bool crosstab_make(Subject *subject, const Facet *facets, const Groups *groups) {
    Table *table = subject->table;
    Rows rows = {0};
    Columns columns = {.attribute = derived_categories(subject, json_get_string(subject->query, "attribute"))};
    columns.ranks = columns.attribute ? derived_ranks(subject, columns.attribute) : NULL;
    table->total = subject->ids.names.count;
    if (!columns.ranks || !roster_filter(subject, facets)) {
        return false;
    }
    columns.kept = (Members){table->selection, (uint32_t)table->total};
    return choose_columns(subject, &columns) && choose_rows(subject, groups, columns.kept, &rows) &&
           count_cells(subject, groups, &columns, &rows) &&
           subject_answer_json(subject,
                               json_pack("{sI sI sI so so}", "vertices", (json_int_t)columns.kept.count, "groups",
                                         (json_int_t)rows.present, "distinct", (json_int_t)columns.distinct, "columns",
                                         headings_json(&columns), "rows", rows_json(&rows, columns.width)));
}
