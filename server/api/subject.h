// The graph or result that a request's address names.
#pragma once

#include "core/community/hierarchy.h"
#include "server/api/table_reply.h"
#include "server/tables/roles_tables.h"

typedef struct {
    int64_t graph_id, revision;
    Bundle *graph;
    Ids ids;
    const JobType *type; // with `result`, NULL for a graph's own routes
    Bundle *result;
} Subject;

// Both set the ETag. A job that has not succeeded is ERROR_CONFLICT.
bool subject_graph(Request *request, Subject *out);
bool subject_result(Request *request, Subject *out);

// The job id in the address.
bool subject_job_id(Request *request, int64_t *out);

// The vertex that a required query parameter names.
bool subject_vertex(Request *request, const Subject *subject, const char *parameter, uint32_t *out);

// subject_result for a roles job, read at ?count=.
const RoleLevel *subject_role_level(Request *request, Subject *out);

// A roles job's result at ?count=.
const RoleLevel *subject_level_of(Request *request, Bundle *result);

// The roles job on the same graph that ?by= names, at ?count=. Leaves *out alone if there is none. Extends the ETag.
bool subject_other_roles(Request *request, const Subject *subject, const RoleLevel **out);

// Refuses the query parameters in a space-separated list, unless the subject is a job of this type.
bool subject_only_for(Request *request, const Subject *subject, const JobType *type, const char *parameters);

// The community or role that an optional query parameter names. They leave *out alone if it is absent.
bool subject_community(Request *request, const Hierarchy *tree, const char *parameter, uint32_t *out);
bool subject_role(Request *request, const RoleLevel *level, const char *parameter, uint32_t *out);

// An object from the name of each of the graph's attributes to its bundle. Adds their revision to the ETag.
json_t *subject_attributes(Request *request, const Subject *subject);

// One of those. NULL, and a refusal, if there is none of that name.
Bundle *subject_open_attribute(Request *request, const json_t *attributes, const char *name);

// The values of all of those, which last as long as the request.
bool subject_load_attributes(Request *request, const json_t *attributes, Attributes *out);

// An object whose keys are the names in a comma-separated list, or with NULL those of all the attributes.
json_t *subject_attribute_names(Request *request, const json_t *attributes, const char *names);

// Adds the attributes in a comma-separated list to the request's table of vertices; all of them if `names` is NULL.
bool subject_add_attributes(Request *request, const Subject *subject, const char *names);

// respond_table for a table of vertices, after ?attributes=.
bool respond_vertices(Request *request, const Subject *subject);
