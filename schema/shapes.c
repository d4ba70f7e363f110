#include "schema/schemas.h"

#include "core/base/util.h"
#include "server/api/handlers.h"
#include "server/api/models.h"
#include "server/tables/graph_tables.h"

static const char CODE_HELP[] =
    "Stable. The request's fault: `bad_request`, `invalid_json`, `unknown_parameter`, `invalid_parameter`, "
    "`not_found`, "
    "`method_not_allowed`, `conflict`, `precondition_failed`, `job_not_finished`, `job_has_no_result`. A file's: "
    "`malformed_file`, `ambiguous_file`. Access: `unauthorized`, `forbidden`, `host_not_allowed`, "
    "`origin_not_allowed`. Size: `too_large`, `out_of_memory`, `limit_exceeded`, `job_too_large`. Worth another try: "
    "`queue_full`, `memory_busy`, `too_many_connections`, `stopping`. Workers: `no_queue`, `version_mismatch`. The "
    "daemon's: `storage_failure`, `disk_full`, `numeric_failure`, `crashed`.";

// clang-format off
#define ERROR_FIELDS \
    {"code", FIELD_TEXT, .help = CODE_HELP}, \
    {"detail", FIELD_TEXT, .help = "The cause and the fix."}, \
    {"line", FIELD_INTEGER, "Of a fault in a file, from 1.", .optional = true}
// clang-format on

#define PREVIEW_FIELD \
    { "preview", FIELD_ANY, "The file's first rows, as they were split.", .title = "Rows", .optional = true }

static const Field CHOICE[] = {
    {"label", .kind = FIELD_TEXT},
    {"options", FIELD_MAP, "The query parameters to send with the file.", .members = FIELDS({"", .kind = FIELD_TEXT})},
    {0},
};

static const Field PROBLEM[] = {{"type", .kind = FIELD_TEXT},
                                {"title", .kind = FIELD_TEXT},
                                {"status", .kind = FIELD_INTEGER},
                                ERROR_FIELDS,
                                {"choices", FIELD_OBJECT, "With `ambiguous_file`, its readings, likeliest first.",
                                 .members = CHOICE, .list_up_to = ANY_LENGTH, .optional = true},
                                PREVIEW_FIELD,
                                {0}};

static const Field DRY_RUN[] = {{"first_edges", FIELD_OBJECT, "With `dry_run`, up to 10.", .members = EDGE_COLUMNS,
                                 .list_up_to = ANY_LENGTH, .optional = true},
                                PREVIEW_FIELD,
                                {0}};

static const Field AMENDED[] = {
    {"change", FIELD_OBJECT,
     .members = FIELDS({"vertices", FIELD_INTEGER, .help = "How many more the graph has."},
                       {"edges", FIELD_INTEGER, .help = "How many more it has; negative after a removal."},
                       {"reading", FIELD_OBJECT, .help = "How this file was understood."})},
    {0},
};

static const Field ADDED[] = {
    {"name", .kind = FIELD_TEXT},
    {"attributes", FIELD_TEXT, "Their names.", .list_up_to = ANY_LENGTH},
    {"matched", FIELD_INTEGER, .help = "Rows whose id is a vertex."},
    {"unknown_ids", FIELD_INTEGER, .help = "Rows left out."},
    {"reading", .kind = FIELD_OBJECT},
    {0},
};

static const Field ESTIMATE[] = {
    {"memory_bytes", .kind = FIELD_INTEGER},
    {"budget_bytes", .kind = FIELD_INTEGER},
    {"fits", .kind = FIELD_BOOLEAN},
    {"params", FIELD_OBJECT, .title = "JobParams"},
    {0},
};

static const Field HEARD[] = {
    {"wanted", .kind = FIELD_BOOLEAN},
    {"channel", FIELD_OBJECT, .nullable = true,
     .members = FIELDS({"stream", .kind = FIELD_TEXT}, {"consumer", .kind = FIELD_TEXT})},
    {0},
};

static const struct {
    const char *name;
    const Field *fields;
    Use use;
    bool published; // as one of the components
} RECORDS[] = {
    {"Problem", PROBLEM, USE_REPLY, true},
    {"Graph", GRAPH_COLUMNS, USE_REPLY, true},
    {"HierarchicalModel", HIERARCHICAL_MODEL_PARAMS, USE_BODY, true},
    {"RolesModel", ROLES_MODEL_PARAMS, USE_BODY, true},
    {"Error", FIELDS(ERROR_FIELDS), USE_REPLY, false},
    {"Added", ADDED, USE_REPLY, false},
    {"Estimate", ESTIMATE, USE_REPLY, false},
    {"Pulse", PULSE, USE_BODY, false},
    {"Heard", HEARD, USE_REPLY, false},
    {"Claim", CLAIM, USE_BODY, false},
    {"Claimed", FIELDS({"attempt", .kind = FIELD_INTEGER}, {"order", .kind = FIELD_OBJECT}), USE_REPLY, false},
    {"End", END, USE_BODY, false},
};

static const char *const LITERALS[][2] = {
    {"Anything", "{\"type\": \"object\", \"additionalProperties\": true}"},
    {"GraphName", "{\"type\": \"string\", \"pattern\": \"^[A-Za-z0-9_-][A-Za-z0-9._-]*$\"}"},
    {"Health", "{\"type\": \"object\", \"additionalProperties\": {\"type\": \"string\"}}"},
    {"Rows", "{\"type\": \"array\", \"items\": {\"type\": \"array\", \"items\": {\"type\": \"string\"}}}"},
    {"Time", "{\"type\": \"string\", \"format\": \"date-time\"}"},
    {"VertexId", "{\"type\": \"string\", \"x-names\": \"vertex\"}"},
    {"VertexIdOrNumber", "{\"type\": [\"string\", \"integer\"], \"x-names\": \"vertex\"}"},
    {"EdgeAsList",
     "{\"type\": \"array\", \"items\": {\"type\": [\"string\", \"number\"]}, \"minItems\": 2, \"maxItems\": 3}"},
};

static json_t *params_of(const JobType *type) {
    return schema_publish_of_type(type->name, "Params", schema_of_record(type->params, USE_BODY));
}

static json_t *summary_of(const JobType *type) {
    return schema_publish_of_type(type->name, "Summary", schema_of_record(type->summary, USE_REPLY));
}

static json_t *of_any_type(const char *name, json_t *(*shape_of)(const JobType *type)) {
    json_t *options = json_array();
    for (const JobType *const *type = JOB_TYPES; *type; type++) {
        json_array_append_new(options, shape_of(*type));
    }
    return schema_publish(name, json_pack("{so}", "anyOf", options));
}

// Gives a member this type's own schema, and leaves it nullable if it was. A record may lack the member.
static void narrow(json_t *record, const char *name, json_t *own) {
    json_t *member = json_object_get(json_object_get(record, "properties"), name);
    json_t *options = json_object_get(member, "anyOf");
    if (options) {
        json_array_set_new(options, 0, own);
    } else {
        json_object_update_new(member, own);
    }
}

// A record for each type, such as GneJob, so that `type` tells what `params` and `summary` are.
static json_t *by_type(const char *name, const char *ending, const Field *fields, Use use) {
    json_t *options = json_array(), *mapping = json_object();
    for (const JobType *const *type = JOB_TYPES; *type; type++) {
        json_t *record = schema_of_record(fields, use);
        json_object_set_new(json_object_get(json_object_get(record, "properties"), "type"), "enum",
                            json_pack("[s]", (*type)->name));
        narrow(record, "params", params_of(*type));
        narrow(record, "summary", summary_of(*type));
        json_t *reference = schema_publish_of_type((*type)->name, ending, record);
        json_object_set(mapping, (*type)->name, json_object_get(reference, "$ref"));
        json_array_append_new(options, reference);
    }
    return schema_publish(name, json_pack("{so s{ss so}}", "anyOf", options, "discriminator", "propertyName", "type",
                                          "mapping", mapping));
}

static json_t *of_every_phase(bool timings) {
    json_t *schema = NULL;
    for (const JobType *const *type = JOB_TYPES; *type; type++) {
        for (const char *const *phase = (*type)->phases; *phase; phase++) {
            schema = schema_merge(
                schema, timings
                            ? schema_of_record(FIELDS({*phase, FIELD_NUMBER, "Seconds.", .optional = true}), USE_REPLY)
                            : json_pack("{ss s[s]}", "type", "string", "enum", *phase));
        }
    }
    return schema;
}

static json_t *matrix(void) {
    return schema_of_list(schema_of_list(json_pack("{ss}", "type", "number")));
}

static json_t *open_record(const Field *fields) {
    json_t *record = schema_of_record(fields, USE_REPLY);
    json_object_set_new(record, "additionalProperties", json_true());
    return record;
}

static json_t *list_of_either(json_t *one, json_t *other, const char *help) {
    json_t *list = schema_of_list(json_pack("{s[oo]}", "anyOf", one, other));
    json_object_set_new(list, "description", json_string(help));
    return list;
}

// The plainest of the JSON graphs that an upload may be.
static json_t *graph_document(void) {
    json_t *node = open_record(FIELDS({"id", FIELD_ANY, .title = "VertexIdOrNumber"}));
    json_t *edge = open_record(FIELDS({"source", FIELD_ANY, .title = "VertexIdOrNumber"},
                                      {"target", FIELD_ANY, .title = "VertexIdOrNumber"},
                                      {"weight", FIELD_NUMBER, .optional = true}));
    json_t *edges = list_of_either(edge, shape_named("EdgeAsList"),
                                   "Objects, or lists of source, target and weight. Give `edges` or `links`.");
    return json_pack("{ss s{s{ss} so so sO}}", "type", "object", "properties", "directed", "type", "boolean", "nodes",
                     list_of_either(node, shape_named("VertexIdOrNumber"), "Other members are attributes."), "edges",
                     edges, "links", edges);
}

// NULL if there is none of that name.
static json_t *composed_shape(const char *name) {
    const Field pattern = {"", FIELD_TEXT, .choices = ROLE_PATTERNS};
    const Field attributes = {"", FIELD_MAP, "Values are text; `null` is a missing one.",
                              .members = FIELDS({"", FIELD_TEXT, .nullable = true})};
    if (strcmp(name, "JobParams") == 0 || strcmp(name, "JobSummary") == 0) {
        return of_any_type(name, strcmp(name, "JobParams") == 0 ? params_of : summary_of);
    }
    if (strcmp(name, "Job") == 0) {
        return by_type(name, "Job", JOB_COLUMNS, USE_REPLY);
    }
    if (strcmp(name, "JobRequest") == 0) {
        return by_type(name, "Request", JOB_REQUEST, USE_BODY);
    }
    if (strcmp(name, "GraphDocument") == 0) {
        return schema_publish(name, graph_document());
    }
    if (strcmp(name, "Phase") == 0 || strcmp(name, "Timings") == 0) {
        return of_every_phase(strcmp(name, "Timings") == 0);
    }
    if (strcmp(name, "Graphs") == 0 || strcmp(name, "Jobs") == 0) {
        return schema_of_table(shape_named(strcmp(name, "Jobs") == 0 ? "Job" : "Graph"));
    }
    if (strcmp(name, "Tried") == 0) {
        return schema_with_members(schema_of_record(GRAPH_COLUMNS, USE_REPLY), DRY_RUN);
    }
    if (strcmp(name, "Amended") == 0) {
        return schema_with_members(shape_named("Tried"), AMENDED);
    }
    if (strcmp(name, "Model") == 0) {
        json_t *first = shape_named("HierarchicalModel"); // publishes it, and arguments have no set order
        return json_pack("{s[oo]}", "anyOf", first, shape_named("RolesModel"));
    }
    if (strcmp(name, "RolePattern") == 0) {
        return json_pack("{s[oo]}", "anyOf", schema_of_field(&pattern, USE_REPLY), matrix());
    }
    if (strcmp(name, "Attributes") == 0) {
        return schema_publish(name, schema_of_field(&attributes, USE_REPLY));
    }
    return strcmp(name, "Matrix") == 0 ? matrix() : NULL;
}

json_t *shape_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(RECORDS); i++) {
        if (strcmp(RECORDS[i].name, name) == 0) {
            json_t *record = schema_of_record(RECORDS[i].fields, RECORDS[i].use);
            return RECORDS[i].published ? schema_publish(name, record) : record;
        }
    }
    for (size_t i = 0; i < COUNT_OF(LITERALS); i++) {
        if (strcmp(LITERALS[i][0], name) == 0) {
            return json_loads(LITERALS[i][1], 0, NULL);
        }
    }
    json_t *composed = composed_shape(name);
    if (!composed) {
        schema_fail("there is no shape", name);
    }
    return composed;
}
