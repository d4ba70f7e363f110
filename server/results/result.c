#include "server/results/result.h"

#include "server/tables/encode.h"
#include "server/tables/graph_tables.h"

static const Field VERTEX_PAGE[] = {
    PAGE_FIELDS, {ATTRIBUTES_GROUP, FIELD_TEXT, .help = "Attributes of the graph to add, separated by commas."}, {0}};

const Field *const QUERY_OF_KIND[] = {[RESULT_TABLE] = FIELDS(PAGE_FIELDS),
                                      [RESULT_VERTICES] = VERTEX_PAGE,
                                      [RESULT_VECTORS] = VERTEX_PAGE,
                                      [RESULT_VERTEX] = FIELDS(VERTEX_FIELD("id")),
                                      [RESULT_DOCUMENT] = NULL};

const Result *result_find(const Result *const *results, const char *name) {
    while (*results && strcmp((*results)->name, name) != 0) {
        results++;
    }
    return *results;
}

bool result_read(const Result *result, Subject *subject, const json_t *query, const json_t *body) {
    json_t *values = fields_from_text(subject->run, result->query, query);
    json_object_update_new(values, fields_from_text(subject->run, QUERY_OF_KIND[result->kind], query));
    subject->query = owner_keep(subject->owner, values);
    subject->body = result->body ? owner_keep(subject->owner, fields_resolve(subject->run, result->body, body)) : NULL;
    return run_ok(subject->run);
}

static bool make_vertex(const Result *result, Subject *subject) {
    uint32_t vertex = 0;
    if (!subject_vertex(subject, "id", &vertex) || !table_of_vertices(subject->table, subject->graph) ||
        !subject_add_attributes(subject) || !result->make(subject, result->fields)) {
        return false;
    }
    table_choose_caching(subject->table, 1);
    encode_json_object(subject->table, (Row){vertex, 0}, subject->text);
    return buffer_append_byte(subject->text, '\n') && run_ok(subject->run);
}

bool result_make(const Result *result, Subject *subject) {
    if (result->kind == RESULT_VERTICES || result->kind == RESULT_VECTORS) {
        return table_of_vertices(subject->table, subject->graph) && result->make(subject, result->fields) &&
               (!json_has(subject->query, ATTRIBUTES_GROUP) || subject_add_attributes(subject));
    }
    return result->kind == RESULT_VERTEX ? make_vertex(result, subject) : result->make(subject, result->fields);
}
