#include "schema/schemas.h"

#include "core/base/util.h"
#include "server/api/handlers.h"
#include "server/api/models.h"
#include "server/tables/graph_tables.h"

#include <ctype.h>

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
    {"Job", JOB_COLUMNS, USE_REPLY, true},
    {"JobRequest", JOB_REQUEST, USE_BODY, true},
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
    {"Anything", "{\"type\": \"object\"}"},
    {"GraphName", "{\"type\": \"string\", \"pattern\": \"^[A-Za-z0-9_-][A-Za-z0-9._-]*$\"}"},
    {"Health", "{\"type\": \"object\", \"additionalProperties\": {\"type\": \"string\"}}"},
    {"Rows", "{\"type\": \"array\", \"items\": {\"type\": \"array\", \"items\": {\"type\": \"string\"}}}"},
    {"Time", "{\"type\": \"string\", \"format\": \"date-time\"}"},
    {"VertexId", "{\"type\": [\"string\", \"integer\"]}"},
};

// Each type's record, as GneParams or GneSummary.
static json_t *of_any_type(bool params) {
    json_t *options = json_array();
    for (const JobType *const *type = JOB_TYPES; *type; type++) {
        char name[64];
        snprintf(name, sizeof name, "%c%s%s", toupper((*type)->name[0]), (*type)->name + 1,
                 params ? "Params" : "Summary");
        json_t *record =
            params ? schema_of_record((*type)->params, USE_BODY) : schema_of_record((*type)->summary, USE_REPLY);
        json_array_append_new(options, schema_publish(name, record));
    }
    return json_pack("{so}", "anyOf", options);
}

static json_t *of_every_phase(bool timings) {
    json_t *schema = NULL;
    for (const JobType *const *type = JOB_TYPES; *type; type++) {
        for (const char *const *phase = (*type)->phases; *phase; phase++) {
            schema = schema_merge(
                schema, timings ? schema_of_record(FIELDS({*phase, FIELD_NUMBER, .help = "Seconds."}), USE_ROW)
                                : json_pack("{ss s[s]}", "type", "string", "enum", *phase));
        }
    }
    return schema;
}

static json_t *matrix(void) {
    return schema_of_list(schema_of_list(json_pack("{ss}", "type", "number")));
}

static json_t *with_members(json_t *record, const Field *members) {
    json_auto_t *more = schema_of_record(members, USE_REPLY);
    json_object_update(json_object_get(record, "properties"), json_object_get(more, "properties"));
    json_array_extend(json_object_get(record, "required"), json_object_get(more, "required"));
    return record;
}

// NULL if there is none of that name.
static json_t *composed_shape(const char *name) {
    const Field pattern = {"", FIELD_TEXT, .choices = ROLE_PATTERNS};
    const Field attributes = {"", FIELD_MAP, "Values are text; `null` is a missing one.",
                              .members = FIELDS({"", FIELD_TEXT, .nullable = true})};
    if (strcmp(name, "JobParams") == 0 || strcmp(name, "JobSummary") == 0) {
        return of_any_type(strcmp(name, "JobParams") == 0);
    }
    if (strcmp(name, "Phase") == 0 || strcmp(name, "Timings") == 0) {
        return of_every_phase(strcmp(name, "Timings") == 0);
    }
    if (strcmp(name, "Graphs") == 0 || strcmp(name, "Jobs") == 0) {
        return schema_of_table(schema_of_record(strcmp(name, "Jobs") == 0 ? JOB_COLUMNS : GRAPH_COLUMNS, USE_ROW));
    }
    if (strcmp(name, "Tried") == 0) {
        return with_members(schema_of_record(GRAPH_COLUMNS, USE_REPLY), DRY_RUN);
    }
    if (strcmp(name, "Amended") == 0) {
        return with_members(shape_named("Tried"), AMENDED);
    }
    if (strcmp(name, "Model") == 0) {
        return json_pack("{s[oo]}", "anyOf", shape_named("HierarchicalModel"), shape_named("RolesModel"));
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
