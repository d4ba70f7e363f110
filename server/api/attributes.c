// Adding, changing and deleting a graph's attributes.
#include "server/api/handlers.h"

#include "server/api/results.h"
#include "server/data/graph_bundle.h"

static bool keep_other_rows(Subject *subject, ReadAttributes *read) {
    for (size_t i = 0; i < read->attributes.count && run_ok(subject->run); i++) {
        Attribute *column = &read->attributes.columns[i];
        Bundle *stored =
            json_has(subject_attributes(subject), column->name) ? subject_open_attribute(subject, column->name) : NULL;
        Attribute old;
        if (stored && attribute_load(stored, &old)) {
            attribute_keep_unchanged(subject->run, column, &old, read->mentioned, subject->ids.names.count);
            bundle_close(stored);
        }
    }
    return run_ok(subject->run);
}

static bool take_table(Request *request, bool patch) {
    CHANGING_GRAPH(request->app->store, request_path(request, "name"));
    Subject subject;
    ReadOptions options = request_read_options(request);
    ReadAttributes read;
    if (!request_graph(request, &subject) ||
        !read_attributes(&request->run, request->file, &options, &subject.ids, &read)) {
        return request_ask(request, &options);
    }
    json_t *graph = !patch || keep_other_rows(&subject, &read)
                        ? store_put_attributes(request->app->store, &request->run, subject.graph->id, &read.attributes)
                        : NULL;
    json_t *reply = graph ? json_pack("{sO sO sI sI sO}", "name", json_object_get(graph, "name"), "attributes",
                                      json_object_get(graph, "attributes"), "matched", (json_int_t)read.matched,
                                      "unknown_ids", (json_int_t)read.unknown, "reading", read.reading)
                          : NULL;
    json_decref(graph);
    read_attributes_free(&read);
    return reply && respond_json(request, 200, reply);
}

bool put_attributes(Request *request) {
    return take_table(request, false);
}

bool patch_attributes(Request *request) {
    return take_table(request, true);
}

bool delete_attribute(Request *request) {
    const char *name = request_path(request, "attribute");
    CHANGING_GRAPH(request->app->store, request_path(request, "name"));
    Subject subject;
    if (!request_graph(request, &subject)) {
        return false;
    }
    if (subject.ids.sides && strcmp(name, SIDE_ATTRIBUTE) == 0) {
        return run_fail(&request->run, ERROR_CONFLICT,
                        "\"" SIDE_ATTRIBUTE "\" is part of a two-mode graph, and goes only with it");
    }
    return store_delete_attribute(request->app->store, &request->run, subject.graph_id, name) &&
           respond_empty(request, 204);
}
