// The lists as tables, with a row for each pair.
#include "server/types/links/parts.h"

#include "core/base/scope.h"
#include "core/base/sort.h"
#include "core/base/util.h"
#include "server/results/derived.h"

enum { COLUMN_ID, COLUMN_RANK, COLUMN_OTHER, COLUMN_SCORE, COLUMN_SHARED };

typedef struct {
    OpenLists *open;
    const Strings *names;
    uint32_t vertex; // of the last row that was read
} Pairs;

static uint32_t vertex_of(Pairs *pairs, size_t row) {
    const Lists *lists = &pairs->open->lists;
    if (row < lists->offsets[pairs->vertex] || row >= lists->offsets[pairs->vertex + 1]) {
        pairs->vertex = (uint32_t)last_at_most(lists->offsets, lists->vertices, row);
    }
    return pairs->vertex;
}

static Cell pair_cell(const Column *column, Row row) {
    Pairs *pairs = column->context;
    switch (column->part) {
    case COLUMN_ID:
        return TEXT_CELL(strings_at(pairs->names, vertex_of(pairs, row.index)));
    case COLUMN_RANK:
        return INTEGER_CELL(row.index - pairs->open->lists.offsets[vertex_of(pairs, row.index)] + 1);
    case COLUMN_OTHER:
        return TEXT_CELL(strings_at(pairs->names, lists_pick(pairs->open, row.index).other));
    case COLUMN_SCORE:
        return FLOAT_CELL(lists_pick(pairs->open, row.index).score);
    default:
        return INTEGER_CELL(lists_shared(pairs->open, row.index));
    }
}

typedef struct {
    Pairs *pairs;
    Column by_vertex;
} EndAttribute;

// Its `part` is the column of the end.
static Cell end_attribute_cell(const Column *column, Row row) {
    const EndAttribute *end = column->context;
    row.index =
        column->part == COLUMN_ID ? vertex_of(end->pairs, row.index) : lists_pick(end->pairs->open, row.index).other;
    return end->by_vertex.get(&end->by_vertex, row);
}

static bool add_attributes(Subject *subject, Pairs *pairs) {
    Table *table = subject->table;
    size_t first = table->column_count;
    if (!subject_add_attributes(subject)) {
        return false;
    }
    size_t count = table->column_count - first;
    EndAttribute *ends = scratch_alloc(&table->scratch, count, sizeof *ends);
    for (size_t i = 0; ends && i < count; i++) {
        ends[i] = (EndAttribute){pairs, table->columns[first + i]};
        Column end = {ends[i].by_vertex.name, end_attribute_cell, &ends[i], COLUMN_ID, .group = ATTRIBUTES_GROUP};
        table->columns[first + i] = end;
        end.part = COLUMN_OTHER;
        end.group = OTHER_ATTRIBUTES_GROUP;
        table_add(table, end);
    }
    return run_ok(subject->run);
}

static bool keep_vertex(Subject *subject, const Lists *lists) {
    Table *table = subject->table;
    uint32_t vertex = 0, *rows = scratch_alloc(&table->scratch, LINKS_MAX_K, sizeof *rows);
    if (!rows || !subject_vertex(subject, "id", &vertex)) {
        return false;
    }
    table->total = lists->offsets[vertex + 1] - lists->offsets[vertex];
    for (size_t i = 0; i < table->total; i++) {
        rows[i] = (uint32_t)(lists->offsets[vertex] + i);
    }
    table->selection = rows;
    return true;
}

typedef struct {
    Run *run;
    const Lists *lists;
} Ordering;

// Equals stay in the table's order.
static bool order_by_score(void *context, void *rows) {
    const Ordering *ordering = context;
    SCOPED(scratch_free) Scratch scratch = {.run = ordering->run};
    uint32_t total = (uint32_t)lists_total(ordering->lists), *keys = scratch_alloc(&scratch, total, sizeof *keys);
    for (uint32_t row = 0; keys && row < total; row++) {
        keys[row] = key_falling(ordering->lists->picks[row].score);
    }
    fill_identity(rows, total);
    return keys && order_by_keys(ordering->run, keys, rows, total);
}

static bool make_pairs(Subject *subject, const Field *columns, const ListArrays *arrays) {
    Table *table = subject->table;
    Pairs *pairs = scratch_alloc(&table->scratch, 1, sizeof *pairs);
    OpenLists *open = lists_open(subject, arrays);
    if (!pairs || !open) {
        return false;
    }
    *pairs = (Pairs){open, .names = &subject->ids.names};
    table->total = lists_total(&open->lists);
    for (size_t part = 0; columns[part].kind != FIELD_MAP; part++) {
        table_add(table, (Column){columns[part].name, pair_cell, pairs, .part = part});
    }
    if (json_has(subject->query, "id")) {
        keep_vertex(subject, &open->lists);
    } else if (json_has(subject->query, "order") && lists_load(subject, arrays, open)) {
        table->selection = derived(subject, subject->result, arrays == &NEAREST_ARRAYS, table->total * sizeof(uint32_t),
                                   order_by_score, &(Ordering){subject->run, &open->lists});
    }
    return run_ok(subject->run) && (!json_has(subject->query, ATTRIBUTES_GROUP) || add_attributes(subject, pairs));
}

static bool make_links(Subject *subject, const Field *columns) {
    return make_pairs(subject, columns, &SUGGESTED_ARRAYS);
}

static bool make_nearest(Subject *subject, const Field *columns) {
    return make_pairs(subject, columns, &NEAREST_ARRAYS);
}

static const Field QUERY[] = {
    {"id", FIELD_TEXT, "Only this vertex's list.", .title = "VertexId"},
    {"order", FIELD_TEXT, "The best of the whole graph first.", .choices = CHOICES("score")},
    {ATTRIBUTES_GROUP, FIELD_TEXT, .help = "Attributes of the graph to add for both ends, separated by commas."},
    {0},
};

// These end the plain columns.
#define ATTRIBUTE_FIELDS                                                           \
    {ATTRIBUTES_GROUP, FIELD_MAP, .title = "Attributes", .optional = true}, {      \
        OTHER_ATTRIBUTES_GROUP, FIELD_MAP, .title = "Attributes", .optional = true \
    }

const Result LINKS_LINKS = {"links",
                            RESULT_TABLE,
                            "The likeliest missing edges of each vertex",
                            make_links,
                            FIELDS({"id", FIELD_TEXT, .title = "VertexId"}, RANK_FIELD, OTHER_FIELD, CHANCE_FIELD,
                                   SHARED_FIELD, ATTRIBUTE_FIELDS),
                            QUERY,
                            .title = "Links",
                            .reach = REACH_SAVED};

const Result LINKS_NEAREST = {
    "nearest",
    RESULT_TABLE,
    "The vertices most like each vertex, linked or not",
    make_nearest,
    FIELDS({"id", FIELD_TEXT, .title = "VertexId"}, RANK_FIELD, OTHER_FIELD, COSINE_FIELD, ATTRIBUTE_FIELDS),
    QUERY,
    .title = "Nearest",
    .reach = REACH_SAVED};
