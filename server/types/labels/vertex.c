// The evidence for one vertex's label.
#include "server/types/labels/parts.h"

#include "core/base/util.h"
#include "core/graph/neighbors.h"
#include "core/labels/verdict.h"
#include "server/data/graph_bundle.h"

static const float *stored_row(const Subject *subject, const char *array, uint32_t vertex) {
    Cursor *cursor = table_cursor(subject->table, subject->result, array);
    table_choose_caching(subject->table, 1);
    return cursor ? cursor_row(cursor, vertex) : NULL;
}

static json_t *count_neighbors(const Subject *subject, const LoadedLabels *labels, uint32_t vertex) {
    Graph graph;
    Neighbors neighbors;
    if (!graph_load(subject->graph, &graph) || !neighbors_find(&subject->table->scratch, &graph, vertex, &neighbors)) {
        return NULL;
    }
    json_int_t counts[LABELS_MAX_CLASSES][2] = {0};
    for (const uint32_t *other = neighbors.vertices; other < neighbors.vertices + neighbors.count; other++) {
        counts[labels->stored.label[*other]][labels->stored.known[*other]] += *other != vertex;
    }
    json_t *list = json_array();
    for (size_t k = 0; k < labels->stored.classes; k++) {
        if (counts[k][true] || counts[k][false]) {
            json_array_append_new(list, json_pack("{ss sI sI}", "label", labels->names[k], "known", counts[k][true],
                                                  "predicted", counts[k][false]));
        }
    }
    return list;
}

static json_t *list_support(const LoadedLabels *labels, const float *support) {
    json_t *list = json_array();
    for (size_t source = 0; source < labels->stored.sources; source++) {
        const char *attribute =
            source < SOURCE_LEADERS ? NULL : labels->names[labels->stored.classes + source - SOURCE_LEADERS];
        json_array_append_new(list, json_pack("{ss ss? sf}", "source", SOURCE_NAMES[MIN(source, SOURCE_LEADERS)],
                                              "attribute", attribute, "support", support[source]));
    }
    return list;
}

static Cell member_cell(const Column *column, Row row) {
    (void)row;
    return (Cell){CELL_JSON, .json = json_object_get(column->context, column->name)};
}

static bool make_vertex(Subject *subject, const Field *columns) {
    (void)columns;
    const LoadedLabels *labels = labels_load(subject);
    uint32_t vertex = 0;
    if (!labels || !subject_vertex(subject, "id", &vertex)) {
        return false;
    }
    const float *probabilities = stored_row(subject, PROBABILITIES_ARRAY, vertex);
    const float *support = stored_row(subject, SUPPORT_ARRAY, vertex);
    if (!probabilities || !support) {
        return false;
    }
    size_t classes = labels->stored.classes;
    json_t *evidence = owner_keep(
        subject->owner,
        json_pack("{ss ss so so}", "predicted", labels->names[likeliest_but(probabilities, classes, NO_CLASS)], "rival",
                  labels->names[likeliest_but(probabilities, classes, labels->stored.label[vertex])], "neighbors",
                  count_neighbors(subject, labels, vertex), "sources", list_support(labels, support)));
    if (!evidence || !labels_add_label(subject, labels) || !labels_add_probabilities(subject, labels)) {
        return run_fail_memory(subject->run);
    }
    for (JsonMember member = {0}; json_next_member(evidence, &member);) {
        table_add(subject->table, (Column){member.name, member_cell, .context = evidence});
    }
    return run_ok(subject->run);
}

const Result LABELS_VERTEX = {
    "vertex",
    RESULT_VERTEX,
    VERTEX_HELP,
    make_vertex,
    FIELDS(
        LABEL_FIELDS, PROBABILITY_FIELD,
        {"predicted", FIELD_TEXT, .help = "The likeliest class, which for a known vertex may not be its label."},
        {"rival", FIELD_TEXT, .help = "The likeliest class besides the label."},
        {"neighbors", FIELD_OBJECT, "How many have each label.", .list_up_to = LABELS_MAX_CLASSES,
         .members = FIELDS({"label", .kind = FIELD_TEXT}, {"known", .kind = FIELD_INTEGER},
                           {"predicted", .kind = FIELD_INTEGER})},
        {"sources", FIELD_OBJECT, .list_up_to = MOST_SOURCES,
         .members = FIELDS(SOURCE_FIELDS, {"support", FIELD_NUMBER,
                                           .help = "What it adds to the log-odds of the label against the rival."})}),
    .title = "Vertex"};
