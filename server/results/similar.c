#include "server/results/similar.h"

#include "core/base/parallel.h"
#include "core/base/util.h"
#include "core/graph/neighbors.h"
#include "core/search/nearest.h"
#include "server/data/graph_bundle.h"
#include "server/results/derived.h"
#include "server/types/type.h"

enum { CHUNKS_PER_BLOCK = 4 };

static const void *read_row(void *cursor, size_t row) {
    return cursor_row(cursor, row);
}

bool subject_vectors(Subject *subject, Vectors *out) {
    const VertexVectors *stored = &subject->type->vectors;
    Cursor *cursor = table_cursor(subject->table, subject->result, stored->array);
    if (!cursor) {
        return run_fail(subject->run, ERROR_NOT_FOUND, "%s", stored->if_missing);
    }
    cursor->keep = true;
    *out = (Vectors){cursor->array->row_bytes / (stored->doubles ? sizeof(double) : sizeof(float)), stored->doubles,
                     read_row, cursor};
    return true;
}

static bool sketch_chunk(void *stretch, void *sketch) {
    return nearest_sketch(stretch, sketch);
}

static void scan_block(void *context, size_t begin, size_t end, unsigned slot) {
    Stretch stretch = *(const Stretch *)context;
    const Cursor *shared = stretch.vectors.reader;
    const Bundle *bundle = shared->bundle;
    Cursor cursor = {bundle, shared->array, .keep = true};
    size_t chunk_rows = array_chunk_rows(cursor.array);
    stretch.slot = slot;
    stretch.vectors.reader = &cursor;
    for (stretch.first = begin; stretch.first < end && run_ok(bundle->run); stretch.first += chunk_rows) {
        stretch.count = MIN(chunk_rows, end - stretch.first);
        size_t size = stretch.count * stretch.vectors.width * sizeof(int16_t);
        Loaded sketch = bundle_derive(bundle, (int64_t)stretch.first, size, sketch_chunk, &stretch);
        if (sketch.data) {
            nearest_scan(&stretch, sketch.data);
        }
        bundle_release(bundle, &sketch);
    }
    cursor_close(&cursor);
}

static Cell score_cell(const Column *column, Row row) {
    return DOUBLE_CELL(((const Match *)column->context)[row.position].score);
}

static const uint8_t *mark_where(Subject *subject, const char *where) {
    const char *wanted = NULL;
    const char *name = subject_condition(subject, "where", where, &wanted);
    Bundle *bundle = name ? subject_open_attribute(subject, name) : NULL;
    Attribute column;
    uint8_t *marks = bundle && attribute_load(bundle, &column)
                         ? scratch_alloc(&subject->table->scratch, subject->ids.names.count, 1)
                         : NULL;
    if (marks) {
        Text value = text_of(wanted);
        memset(marks, value.size == 0, subject->ids.names.count);
        for (uint32_t i = 0; i < column.values.count; i++) {
            marks[attribute_vertex(&column, i)] = text_equal(strings_at(&column.values, i), value);
        }
    }
    return marks;
}

static bool restrict_candidates(Subject *subject, Nearest *nearest, uint32_t vertex) {
    const char *where = json_get_string(subject->query, "where");
    const uint8_t *sides = subject->ids.sides;
    if (where) {
        nearest_restrict(nearest, mark_where(subject, where), true);
    } else if (sides && !json_get_boolean(subject->query, "both_sides")) {
        nearest_restrict(nearest, sides, sides[vertex]);
    }
    return run_ok(subject->run);
}

static bool make_similar(Subject *subject, const Field *columns) {
    Table *table = subject->table;
    Scratch *scratch = &table->scratch;
    Stretch all = {0};
    Graph graph;
    Neighbors excluded = {0};
    uint32_t vertex = 0;
    const uint32_t *degrees = NULL;
    if (!subject_vertex(subject, "id", &vertex) || !subject_vectors(subject, &all.vectors) ||
        !(degrees = derived_degrees(subject)) ||
        (json_has(subject->query, "exclude") &&
         !(graph_load(subject->graph, &graph) && neighbors_find(scratch, &graph, vertex, &excluded)))) {
        return false;
    }
    if (degrees[vertex] == 0) { // an isolated vertex's vector says nothing of it
        table->total = 0;
        return table_add_fields(table, columns, score_cell, NULL);
    }
    const Array *array = ((const Cursor *)all.vectors.reader)->array;
    size_t k = MIN((size_t)json_get_integer(subject->query, "k"), array->rows);
    all.nearest =
        nearest_start(scratch, &all.vectors, vertex, k, (Members){excluded.vertices, (uint32_t)excluded.count});
    uint32_t *rows = scratch_alloc(scratch, k, sizeof *rows);
    if (!all.nearest || !rows || !restrict_candidates(subject, all.nearest, vertex) ||
        !parallel_for(subject->run, array->rows, CHUNKS_PER_BLOCK * array_chunk_rows(array), scan_block, &all)) {
        return false;
    }
    const Match *matches = nearest_finish(all.nearest, &table->total);
    for (size_t i = 0; i < table->total; i++) {
        rows[i] = matches[i].row;
    }
    table->selection = rows;
    return table_add_fields(table, columns, score_cell, matches);
}

#define SCORE_FIELD \
    { "score", FIELD_NUMBER, .help = "The cosine of the job's vectors." }

static const Field SIMILAR_QUERY[] = {
    VERTEX_FIELD("id"),
    {"k", FIELD_INTEGER, "How many.", "10", .low = 1, .high = 1e6},
    {"exclude", FIELD_TEXT, "Leave out those already linked.", .choices = CHOICES("neighbors")},
    {"where", FIELD_TEXT, .help = "As `attribute:value`: only the vertices with that value, on either side."},
    {"both_sides", FIELD_BOOLEAN, .help = "In a two-mode graph, look beyond the vertex's own side."},
    {0},
};

const Result SIMILAR = {"similar",         RESULT_VERTICES,     "The nearest vertices; none for an isolated one",
                        make_similar,      FIELDS(SCORE_FIELD), SIMILAR_QUERY,
                        .title = "Similar"};

static bool make_similarity(Subject *subject, const Field *members) {
    Vectors vectors;
    uint32_t a = 0;
    uint32_t b = 0;
    if (!subject_vertex(subject, "a", &a) || !subject_vertex(subject, "b", &b) || !subject_vectors(subject, &vectors)) {
        return false;
    }
    double *first = scratch_alloc(&subject->table->scratch, vectors.width, sizeof *first);
    double *second = scratch_alloc(&subject->table->scratch, vectors.width, sizeof *second);
    if (!first || !second || !vectors_widen(&vectors, a, first) || !vectors_widen(&vectors, b, second)) {
        return false;
    }
    Closeness closeness = vectors_compare(first, second, vectors.width);
    json_t *entry = subject->type->vectors.factors ? json_finite(closeness.dot) : NULL;
    return subject_answer_json(
        subject, json_pack("{so so*}", members[0].name, json_finite(closeness.cosine), members[1].name, entry));
}

const Result SIMILARITY = {
    "similarity",
    RESULT_DOCUMENT,
    "The cosine of two vertices",
    make_similarity,
    FIELDS(SCORE_FIELD, {"s", FIELD_NUMBER, "If the vectors are factors X, the entry of X Xᵀ.", .optional = true}),
    .query = FIELDS(VERTEX_FIELD("a"), VERTEX_FIELD("b"))};
