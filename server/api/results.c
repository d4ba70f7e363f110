#include "server/api/results.h"

#include "server/api/table_reply.h"

#include <stdio.h>
#include <stdlib.h>

static bool open_shared(void *store, Run *run, int64_t id, Bundle *out) {
    return store_open_bundle(store, run, id, true, out);
}

static json_t *list_attributes(const Subject *subject) {
    return store_attributes(subject->source, subject->run, subject->graph->id);
}

static void free_text(void *text) {
    buffer_free(text);
}

static bool open_graph(Request *request, int64_t graph, int64_t bundle, Subject *out) {
    *out = (Subject){&request->run,
                     &request->owner,
                     .open = open_shared,
                     .source = request->app->store,
                     .list_attributes = list_attributes,
                     .graph_id = graph,
                     .table = request_table(request),
                     .text = owner_alloc(&request->owner, sizeof(Buffer), free_text)};
    if (out->text) {
        out->text->run = out->run;
    }
    return out->text && subject_open_graph(out, bundle);
}

static bool find_graph(Request *request, StoredGraph *graph, Subject *out) {
    json_auto_t *asked = fields_from_text(&request->run, FIELDS(GRAPH_VERSION_FIELD), request->given);
    return asked &&
           store_find_version(request->app->store, &request->run, request_path(request, "name"),
                              json_get_integer(asked, "version"), graph) &&
           open_graph(request, graph->id, graph->bundle, out);
}

bool request_graph(Request *request, Subject *out) {
    return find_graph(request, &(StoredGraph){0}, out);
}

bool request_job_id(Request *request, int64_t *out) {
    const char *text = request_path(request, "id");
    char *end = NULL;
    *out = strtoll(text, &end, 10);
    return (text[0] >= '0' && text[0] <= '9' && !*end) ||
           run_fail(&request->run, ERROR_NOT_FOUND, "there is no job \"%.40s\"; a job's id is a number", text);
}

static bool find_job(Request *request, StoredResult *out) {
    Store *store = request->app->store;
    const char *type = request_path(request, "type");
    if (!type) {
        int64_t id = 0;
        return request_job_id(request, &id) && store_find_result(store, &request->run, id, out);
    }
    return job_type_find(type)
               ? store_find_newest_result(store, &request->run, request_path(request, "name"), type, out)
               : run_fail(&request->run, ERROR_NOT_FOUND, "a graph's results are under a type of job (%s), not %.40s",
                          choices_listed(JOB_TYPE_NAMES).text, type);
}

static bool has_result(Request *request, const StoredResult *found) {
    long long id = found->job;
    if (!found->bundle) {
        bool unfinished = job_status_is_open(found->status);
        return request_refuse(request, 409, unfinished ? "job_not_finished" : "job_has_no_result",
                              "job %lld has no result, since its status is %s; GET /v1/jobs/%lld%s", id, found->status,
                              id, unfinished ? "?wait=60 waits for it" : " says more");
    }
    return true;
}

static bool open_job(const StoredResult *found, Subject *out) {
    out->earlier_version = found->superseded ? found->version : 0;
    out->type = job_type_find(found->type);
    out->result = subject_bundle(out, found->bundle);
    return out->result != NULL;
}

static Wording types_with(const char *name, const char *parameter) {
    Wording list = {""};
    for (const JobType *const *type = JOB_TYPES; *type; type++) {
        const Result *result = result_find((*type)->results, name);
        if (result && (!parameter || field_find(result->query, parameter))) {
            list = wording_extend(list, "%s%s", list.text[0] ? " or " : "", (*type)->name);
        }
    }
    return list;
}

// One route serves every type's result of its name, and takes all of their parameters.
static const Result *choose_result(Request *request, const StoredResult *found) {
    const char *name = ((const Result *)request->route->about)->name;
    const JobType *type = job_type_find(found->type);
    const Result *result = type ? result_find(type->results, name) : NULL;
    if (!type) {
        (void)request_refuse(request, 409, "job_has_no_result",
                             "job %lld is a %s job, which this release does not know", (long long)found->job,
                             found->type);
    } else if (!result) {
        run_record(&request->run, ERROR_NOT_FOUND, 0, "job %lld is a %s job, and only a %s job has this result",
                   (long long)found->job, found->type, types_with(name, NULL).text);
    }
    for (JsonMember given = {0}; result && json_next_member(request->given, &given);) {
        if (!field_find(result->query, given.name) && !field_find(QUERY_OF_KIND[result->kind], given.name)) {
            run_record(&request->run, ERROR_INVALID, 0, "\"%s\" is for a %s job, and this is a %s job; leave it out",
                       given.name, types_with(name, given.name).text, found->type);
        }
    }
    return run_ok(&request->run) ? result : NULL;
}

// "latest" is the newest of the subject's own version, since others have other vertices.
static int64_t named_job(const Subject *subject, const Field *field, int64_t version) {
    const json_t *given = json_object_get(subject->query, field->name);
    int64_t id = json_integer_value(given);
    for (const char *const *type = field->choices; json_is_string(given) && !id && *type; type++) {
        id = store_newest_job(subject->source, subject->run, subject->graph_id, version, *type);
    }
    if (json_is_string(given) && !id) {
        run_record(subject->run, ERROR_NOT_FOUND, 0, "version %lld of the graph has no successful %s job for \"%s\"",
                   (long long)version, choices_listed(field->choices).text, field->name);
    }
    return id;
}

static bool open_other_job(Request *request, const Result *result, Subject *subject, int64_t version) {
    const Field *field = result->query;
    while (field && field->name && field->kind != FIELD_JOB) {
        field++;
    }
    if (!field || !field->name || !json_has(subject->query, field->name)) {
        return true;
    }
    StoredResult found;
    Subject *other = owner_alloc(subject->owner, sizeof *other, NULL);
    if (!other || !store_find_result(subject->source, subject->run, named_job(subject, field, version), &found)) {
        return false;
    }
    if (found.graph != subject->graph_id || choice_index(field->choices, found.type) < 0) {
        return run_fail(subject->run, ERROR_INVALID, "\"%s\" needs a %s job on the same graph, and job %lld is not one",
                        field->name, choices_listed(field->choices).text, (long long)found.job);
    }
    if (found.version != version) {
        return run_fail(subject->run, ERROR_INVALID,
                        "\"%s\" needs a job on the same version of the graph, %lld, and job %lld is on version %lld",
                        field->name, (long long)version, (long long)found.job, (long long)found.version);
    }
    *other = *subject;
    subject->other = other;
    return has_result(request, &found) && open_job(&found, other);
}

// Another release may print the same result in another way.
static void set_etag(Request *request, const Subject *subject, int64_t revision) {
    char attributes[24] = "";
    if (subject->attributes) {
        snprintf(attributes, sizeof attributes, "-%lld", (long long)revision);
    }
    snprintf(request->etag, sizeof request->etag, "%s-" ORRERY_VERSION "%s%s%s",
             (subject->result ? subject->result : subject->graph)->directory.token, subject->other ? "-" : "",
             subject->other ? subject->other->result->directory.token : "", attributes);
}

static bool respond_result(Request *request, const Result *result, Subject *subject, int64_t revision) {
    if (!result_make(result, subject)) {
        return false;
    }
    if (!result->body) {
        set_etag(request, subject, revision);
    }
    if (result->kind < RESULT_VERTEX) {
        return respond_table(request, subject->query);
    }
    if (result->media_type) { // a browser that opens it directly treats it as a document of the daemon's origin
        respond_header(request, "Content-Security-Policy", "default-src 'none'; sandbox");
    }
    const char *media_type = result->media_type ? result->media_type : JSON_FORMAT.media_type;
    return subject->produce ? respond_stream(request, media_type, subject->produce, subject->producer, NULL)
                            : respond_bytes(request, media_type, subject->text->data, subject->text->size);
}

bool get_graph_result(Request *request) {
    const Result *result = request->route->about;
    StoredGraph graph = {0};
    Subject subject;
    for (unsigned tries = 0; !find_graph(request, &graph, &subject) && store_look_again(&request->run, &tries);) {
    }
    return run_ok(&request->run) && result_read(result, &subject, request->given, request->json) &&
           respond_result(request, result, &subject, graph.revision);
}

static const Result *open_result(Request *request, StoredResult *found, Subject *subject) {
    const Result *result = find_job(request, found) ? choose_result(request, found) : NULL;
    bool ok = result && has_result(request, found) && open_graph(request, found->graph, found->graph_bundle, subject) &&
              open_job(found, subject) && result_read(result, subject, request->given, request->json) &&
              open_other_job(request, result, subject, found->version);
    return ok ? result : NULL;
}

bool get_job_result(Request *request) {
    StoredResult found;
    Subject subject;
    const Result *result = NULL;
    for (unsigned tries = 0;
         !(result = open_result(request, &found, &subject)) && store_look_again(&request->run, &tries);) {
    }
    return result && respond_result(request, result, &subject, found.revision);
}
