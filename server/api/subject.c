#include "server/api/subject.h"

#include "core/base/excerpt.h"
#include "server/data/graph_bundle.h"
#include "server/tables/graph_tables.h"

#include <stdlib.h>

static bool open_graph(Request *request, int64_t bundle, Subject *out) {
    out->graph = request_bundle(request, bundle);
    if (!out->graph || !graph_load_ids(out->graph, &out->ids)) {
        return false;
    }
    // Another release may print the same result in another way.
    snprintf(request->etag, sizeof request->etag, "%s-" ORRERY_VERSION,
             (out->result ? out->result : out->graph)->directory.token);
    return true;
}

bool subject_graph(Request *request, Subject *out) {
    StoredGraph graph;
    if (!store_find_graph(request->app->store, &request->run, request_path(request, "name"), &graph)) {
        return false;
    }
    *out = (Subject){.graph_id = graph.id, .revision = graph.revision};
    return open_graph(request, graph.bundle, out);
}

bool subject_job_id(Request *request, int64_t *out) {
    const char *text = request_path(request, "id");
    char *end = NULL;
    *out = strtoll(text, &end, 10);
    return (text[0] >= '0' && text[0] <= '9' && !*end) ||
           run_fail(&request->run, ERROR_NOT_FOUND, "there is no job \"%.40s\"; a job's id is a number", text);
}

static bool find_result(Request *request, StoredResult *out) {
    Store *store = request->app->store;
    const char *type = request_path(request, "type");
    if (!type) {
        int64_t id = 0;
        return subject_job_id(request, &id) && store_find_result(store, &request->run, id, out);
    }
    return job_type_find(type)
               ? store_find_newest_result(store, &request->run, request_path(request, "name"), type, out)
               : run_fail(&request->run, ERROR_NOT_FOUND, "a graph's results are under gne/ and roles/, not %.40s/",
                          type);
}

static bool check_result(Request *request, StoredResult found, const char *wanted) {
    if (wanted && strcmp(wanted, found.type) != 0) {
        return run_fail(&request->run, ERROR_NOT_FOUND, "job %lld is a %s job, and only a %s job has this result",
                        (long long)found.job, found.type, wanted);
    }
    if (!found.bundle) {
        bool unfinished = job_status_is_open(found.status);
        return request_refuse(request, 409, unfinished ? "job_not_finished" : "job_has_no_result",
                              "job %lld has no result, since its status is %s; GET /v1/jobs/%lld%s",
                              (long long)found.job, found.status, (long long)found.job,
                              unfinished ? "?wait=60 waits for it" : " says more");
    }
    return true;
}

bool subject_result(Request *request, Subject *out) {
    StoredResult found;
    if (!find_result(request, &found) || !check_result(request, found, request->route->about)) {
        return false;
    }
    *out = (Subject){.graph_id = found.graph,
                     .revision = found.revision,
                     .type = job_type_find(found.type),
                     .result = request_bundle(request, found.bundle)};
    return out->result && open_graph(request, found.graph_bundle, out);
}

bool subject_vertex(Request *request, const Subject *subject, const char *parameter, uint32_t *out) {
    const char *id = query_required(request, parameter);
    *out = id ? ids_find(&subject->ids, text_of(id)) : NO_VERTEX;
    return *out != NO_VERTEX ||
           run_fail(&request->run, ERROR_NOT_FOUND, "the graph has no vertex with the id \"%.200s\"", id ? id : "");
}

const RoleLevel *subject_level_of(Request *request, Bundle *result) {
    uint64_t count = 0;
    return query_integer(request, "count", 1, UINT32_MAX, &count)
               ? table_role_level(request_table(request), result, (uint32_t)count)
               : NULL;
}

const RoleLevel *subject_role_level(Request *request, Subject *out) {
    return subject_result(request, out) ? subject_level_of(request, out->result) : NULL;
}

bool subject_other_roles(Request *request, const Subject *subject, const RoleLevel **out) {
    Run *run = &request->run;
    if (!request_query(request, "by")) {
        return !request_query(request, "count") ||
               run_fail(run, ERROR_INVALID, "\"count\" is a number of roles; name a roles job with \"by\"");
    }
    uint64_t job = 0;
    StoredResult found;
    if (!query_integer(request, "by", 0, INT64_MAX, &job) ||
        !store_find_result(request->app->store, run, (int64_t)job, &found)) {
        return false;
    }
    if (found.graph != subject->graph_id || job_type_find(found.type) != &ROLES_JOB) {
        return run_fail(run, ERROR_INVALID, "\"by\" needs a roles job on the same graph, and job %lld is not one",
                        (long long)found.job);
    }
    Bundle *result = check_result(request, found, NULL) ? request_bundle(request, found.bundle) : NULL;
    if (!result) {
        return false;
    }
    size_t length = strlen(request->etag);
    snprintf(request->etag + length, sizeof request->etag - length, "-%s", result->directory.token);
    *out = subject_level_of(request, result);
    return *out != NULL;
}

bool subject_only_for(Request *request, const Subject *subject, const JobType *type, const char *parameters) {
    for (Text field; subject->type != type && text_next_field(&parameters, ' ', &field);) {
        Excerpt name = excerpt(field);
        if (request_query(request, name.text)) {
            return run_fail(&request->run, ERROR_INVALID, "\"%s\" is for a %s job, and this is a %s job; leave it out",
                            name.text, type->name, subject->type->name);
        }
    }
    return true;
}

static bool query_member(Request *request, const char *parameter, const char *kind, uint32_t count, uint32_t *out) {
    uint64_t value = UINT64_MAX;
    if (!query_integer(request, parameter, 0, INT64_MAX, &value) || value == UINT64_MAX) {
        return run_ok(&request->run);
    }
    *out = (uint32_t)value;
    return value < count || run_fail(&request->run, ERROR_NOT_FOUND, "there is no %s %llu; they go from 0 to %u", kind,
                                     (unsigned long long)value, count - 1);
}

bool subject_community(Request *request, const Hierarchy *tree, const char *parameter, uint32_t *out) {
    return query_member(request, parameter, "community", tree->community_count, out);
}

bool subject_role(Request *request, const RoleLevel *level, const char *parameter, uint32_t *out) {
    return query_member(request, parameter, "role", level->graph.count + (level->roles.tree.isolated > 0), out);
}

json_t *subject_attributes(Request *request, const Subject *subject) {
    size_t length = strlen(request->etag);
    snprintf(request->etag + length, sizeof request->etag - length, "-%lld", (long long)subject->revision);
    return request_keep(request, store_attributes(request->app->store, &request->run, subject->graph_id));
}

Bundle *subject_open_attribute(Request *request, const json_t *attributes, const char *name) {
    int64_t id = store_attribute_bundle(&request->run, attributes, name);
    return id ? request_bundle(request, id) : NULL;
}

bool subject_load_attributes(Request *request, const json_t *attributes, Attributes *out) {
    *out = (Attributes){
        scratch_alloc(&request_table(request)->scratch, json_object_size(attributes), sizeof(Attribute)), 0};
    const char *name = NULL;
    json_t *unused = NULL;
    json_object_foreach((json_t *)attributes, name, unused) {
        Bundle *values = subject_open_attribute(request, attributes, name);
        if (!out->columns || !values || !attribute_load(values, &out->columns[out->count].values)) {
            return false;
        }
        out->columns[out->count++].name = (char *)name;
    }
    return run_ok(&request->run);
}

static bool add_attribute(Request *request, const json_t *attributes, const char *name) {
    Bundle *values = subject_open_attribute(request, attributes, name);
    return values && table_add_attribute(request_table(request), name, values);
}

// An object whose keys are the names in a list, each once. A name with a comma in it works if it stands alone.
static json_t *split_names(const char *list, const json_t *attributes) {
    json_t *names = json_object();
    char separator = json_object_get(attributes, list) ? 0 : ',';
    for (Text name; text_next_field(&list, separator, &name);) {
        json_object_setn_new_nocheck(names, name.data, name.size, json_null());
    }
    return names;
}

json_t *subject_attribute_names(Request *request, const json_t *attributes, const char *names) {
    return names ? request_keep(request, split_names(names, attributes)) : (json_t *)attributes;
}

bool subject_add_attributes(Request *request, const Subject *subject, const char *names) {
    json_t *attributes = subject_attributes(request, subject);
    json_t *wanted = subject_attribute_names(request, attributes, names);
    const char *name = NULL;
    json_t *unused = NULL;
    json_object_foreach(wanted, name, unused) {
        if (!add_attribute(request, attributes, name)) {
            return false;
        }
    }
    request_table(request)->has_attributes = true;
    return run_ok(&request->run);
}

bool respond_vertices(Request *request, const Subject *subject) {
    const char *names = request_query(request, "attributes");
    return (!names || subject_add_attributes(request, subject, names)) && respond_table(request);
}
