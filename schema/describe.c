// Prints openapi.json, from the routing table and the declarations that it leads to.
#include "schema/schemas.h"

#include "server/api/results.h"
#include "server/api/routes.h"
#include "server/tables/encode.h"

#include <ctype.h>

static const Field PATH_PARAMETERS[] = {
    {"name", FIELD_TEXT, "A graph's name.", .title = "GraphName"},
    {"attribute", FIELD_TEXT, .help = "An attribute's name."},
    {"id", FIELD_INTEGER, .help = "A job's id."},
    {"type", FIELD_TEXT, "Stands for the graph's newest successful job of this type.", .choices = JOB_TYPE_NAMES},
    {"bundle", FIELD_INTEGER, .help = "From the order."},
    {"folder", FIELD_TEXT, .help = "As a page names it."},
    {"file", FIELD_TEXT, .help = "The same."},
    {0},
};

static json_t *paths, *shared_parameters;

static json_t *parameter_of(const Field *field, const char *place) {
    json_t *schema = schema_of_field(field, USE_QUERY);
    json_object_del(schema, "description");
    return json_pack("{ss ss ss sb so}", "name", field->name, "in", place, "description", field->help, "required",
                     field->required || strcmp(place, "path") == 0, "schema", schema);
}

// Equal parameters are described once. Those that only share a name are numbered.
static json_t *share(json_t *parameter) {
    char key[64];
    const char *name = json_get_string(parameter, "name");
    snprintf(key, sizeof key, "%s", name);
    for (int i = 2; json_has(shared_parameters, key) && !json_equal(json_object_get(shared_parameters, key), parameter);
         i++) {
        snprintf(key, sizeof key, "%s%d", name, i);
    }
    json_object_set_new(shared_parameters, key, parameter);
    return json_pack("{so}", "$ref", json_sprintf("#/components/parameters/%s", key));
}

static void add_parameters(json_t *list, const Field *fields, const char *place) {
    for (; fields && fields->name; fields++) {
        json_array_append_new(list, share(parameter_of(fields, place)));
    }
}

static json_t *bytes_schema(const char *media_type) {
    bool text = strncmp(media_type, "text/", strlen("text/")) == 0 || strstr(media_type, "+xml");
    return json_pack("{ss ss*}", "type", "string", "format", text ? NULL : "binary");
}

static json_t *content_of(const char *media_type, json_t *schema) {
    return json_pack("{s#{so}}", media_type, (int)strcspn(media_type, ";"), "schema",
                     schema ? schema : bytes_schema(media_type));
}

static void set_reply(json_t *operation, unsigned status, const char *help, json_t *content) {
    char code[16];
    snprintf(code, sizeof code, "%u", status);
    json_object_set_new(json_object_get(operation, "responses"), code,
                        json_pack("{ss so*}", "description", help, "content", content));
}

static void set_body(json_t *operation, json_t *content) {
    json_object_set_new(operation, "requestBody", json_pack("{sb so}", "required", true, "content", content));
}

static json_t *operation_new(const Route *route, const char *tag, const char *summary) {
    json_t *parameters = json_array();
    for (const char *brace = route->pattern; (brace = strchr(brace, '{')); brace++) {
        char name[32];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(brace + 1, "}"), brace + 1);
        const Field *field = field_find(PATH_PARAMETERS, name);
        if (!field) {
            schema_fail("there is no path parameter", name);
        }
        json_array_append_new(parameters, share(parameter_of(field, "path")));
    }
    return json_pack("{s[s] ss so so* s{s{ss}}}", "tags", tag, "summary", summary, "parameters", parameters, "security",
                     route->access == ACCESS_OPEN ? json_array() : NULL, "responses", "default", "$ref",
                     "#/components/responses/Problem");
}

static json_t *describe_handler(const Route *route) {
    static const char *const TAGS[][2] = {
        {"/v1/graphs", "Graphs"}, {"/v1/jobs", "Jobs"}, {"/v1/worker", "Workers"}, {"", "Operations"}};
    size_t tag = 0;
    while (strncmp(route->pattern, TAGS[tag][0], strlen(TAGS[tag][0])) != 0) {
        tag++;
    }
    const About *about = route->about;
    json_t *operation = operation_new(route, TAGS[tag][1], about->summary);
    add_parameters(json_object_get(operation, "parameters"), route->query, "query");
    add_parameters(json_object_get(operation, "parameters"), about->headers, "header");
    for (const ReplyShape *reply = about->replies; reply->status; reply++) {
        set_reply(operation, reply->status, reply->help,
                  !reply->shape               ? NULL
                  : strchr(reply->shape, '/') ? content_of(reply->shape, NULL)
                                              : content_of(JSON_FORMAT.media_type, shape_named(reply->shape)));
    }
    if (route->body == BODY_JSON) {
        set_body(operation, content_of(JSON_FORMAT.media_type, shape_named(about->body)));
    } else if (route->body == BODY_FILE) {
        json_t *content = content_of("*/*", NULL);
        json_t *form = json_pack("{ss s{so} s[s]}", "type", "object", "properties", "file", bytes_schema("*/*"),
                                 "required", "file");
        json_object_update_new(content, content_of("multipart/form-data", form));
        if (about->body) {
            json_object_update_new(content, content_of(JSON_FORMAT.media_type, shape_named(about->body)));
        }
        set_body(operation, content);
    }
    return operation;
}

static json_t *schema_of_result(const Result *result) {
    bool one = result->kind == RESULT_VERTEX;
    const Field vertex[] = {{"id", FIELD_TEXT, .title = "VertexId"},
                            {ATTRIBUTES_GROUP, FIELD_MAP, .title = "Attributes", .optional = !one},
                            {0}};
    bool plain = result->kind == RESULT_TABLE || result->kind == RESULT_DOCUMENT;
    json_t *record = schema_with_members(schema_of_record(plain ? NULL : vertex, USE_REPLY), result->fields);
    return one || result->kind == RESULT_DOCUMENT ? record : schema_of_table(record);
}

// The results that a route serves: one, or each type's of that name.
typedef struct {
    const JobType *type;
    const Result *result;
} Served;

static size_t list_served(const Route *route, Served *out) {
    const Result *named = route->about;
    size_t count = 0;
    for (const JobType *const *type = JOB_TYPES; route->handle == get_job_result && *type; type++) {
        out[count] = (Served){*type, result_find((*type)->results, named->name)};
        count += out[count].result != NULL;
    }
    out[count] = (Served){NULL, named};
    return count ? count : 1;
}

static const Field *query_field(const Result *result, const char *name) {
    const Field *own = field_find(result->query, name);
    return own ? own : field_find(QUERY_OF_KIND[result->kind], name);
}

// Unless the types all mean one thing by it, the help says which means what.
static json_t *served_parameter(const Served *served, size_t count, const char *name) {
    json_t *merged = NULL;
    bool alike = true;
    const Field *first = query_field(served[0].result, name);
    for (size_t i = 0; i < count; i++) {
        const Field *field = query_field(served[i].result, name);
        alike &= first && field && first->help && field->help && strcmp(field->help, first->help) == 0;
    }
    for (size_t i = 0; i < count; i++) {
        const Field *field = query_field(served[i].result, name);
        json_t *parameter = field ? parameter_of(field, "query") : NULL;
        if (parameter && !alike && served[i].type) {
            json_object_set_new(parameter, "description", json_sprintf("%s: %s", served[i].type->name, field->help));
        }
        merged = schema_merge(merged, parameter);
    }
    return merged;
}

// Types' tables of one name are alike, and are merged. What each knows of a vertex is a record of its own.
static json_t *schema_of_served(const Served *served, size_t count) {
    json_t *schema = NULL;
    json_auto_t *records = json_array();
    for (size_t i = 0; i < count; i++) {
        const Result *result = served[i].result;
        if (result->kind != served->result->kind || !result->body != !served->result->body) {
            schema_fail("there are two kinds of the result", result->name);
        }
        if (result->kind == RESULT_VERTEX && served[i].type) {
            json_array_append_new(records,
                                  schema_publish_of_type(served[i].type->name, "Vertex", schema_of_result(result)));
        } else if (!result->media_type) {
            schema = schema_merge(schema, schema_of_result(result));
        }
    }
    return json_array_size(records) ? json_pack("{sO}", "anyOf", records) : schema;
}

static json_t *describe_result(const Route *route, Served *served) {
    size_t count = list_served(route, served);
    const Result *first = served[0].result;
    json_t *operation = operation_new(route,
                                      count > 1        ? "Several jobs"
                                      : served[0].type ? served[0].type->name
                                                       : "Graphs",
                                      first->help);
    for (const Field *field = route->query; field && field->name; field++) {
        json_array_append_new(json_object_get(operation, "parameters"),
                              share(served_parameter(served, count, field->name)));
    }
    json_t *schema = schema_of_served(served, count);
    schema = first->title ? schema_publish(first->title, schema) : schema;
    set_reply(operation, 200, "The result.",
              content_of(first->media_type ? first->media_type : JSON_FORMAT.media_type, schema));
    if (first->body) {
        set_body(operation, content_of(JSON_FORMAT.media_type, schema_of_record(first->body, USE_BODY)));
    } else {
        set_reply(operation, 304, "It still has the ETag in `If-None-Match`.", NULL);
    }
    return operation;
}

static void add_operation(const Route *route, const char *suffix, json_t *operation) {
    char path[256];
    char method[16] = {0};
    snprintf(path, sizeof path, "%s%s", route->pattern, suffix);
    for (size_t i = 0; route->method[i]; i++) {
        method[i] = (char)tolower(route->method[i]);
    }
    if (!json_has(paths, path)) {
        json_object_set_new(paths, path, json_object());
    }
    json_object_set_new(json_object_get(paths, path), method, operation);
}

static void add_forms(const Route *route, const json_t *operation) {
    static const char *const NAMES[FORMS] = {
        [FORM_CSV] = "CSV", [FORM_NPY] = "a NumPy array", [FORM_TXT] = "word2vec's text"};
    for (Form form = FORM_CSV; route->suffixes && form < FORMS; form++) {
        if (strstr(route->suffixes, FORMATS[form]->suffix)) {
            json_t *other = json_deep_copy(operation);
            json_object_update_new(other, json_pack("{so ss}", "summary", json_sprintf("The same as %s", NAMES[form]),
                                                    "x-form-of", route->pattern));
            set_reply(other, 200, "The table.", content_of(FORMATS[form]->media_type, NULL));
            add_operation(route, FORMATS[form]->suffix, other);
        }
    }
}

int main(void) {
    Run run;
    run_init(&run, NULL, NULL);
    Owner owner = {.run = &run};
    size_t types = 0;
    for (; JOB_TYPES[types]; types++) {
        if (choice_index(JOB_TYPE_NAMES, JOB_TYPES[types]->name) != (int)types) {
            schema_fail("the two lists of types disagree on", JOB_TYPES[types]->name);
        }
    }
    Served *served = owner_alloc(&owner, (types + 1) * sizeof *served, NULL);
    paths = json_object();
    shared_parameters = json_object();
    json_t *problem = content_of("application/problem+json", shape_named("Problem"));
    for (const Route *route = routes_make(&owner); served && route && route->method; route++) {
        bool of_result = route->handle == get_job_result || route->handle == get_graph_result;
        json_t *operation = of_result ? describe_result(route, served) : describe_handler(route);
        add_operation(route, "", operation);
        add_forms(route, operation);
    }
    json_t *info = json_pack("{ss ss ss}", "title", "Orrery", "version", ORRERY_VERSION, "description",
                             "Upload a graph, ask for a job, read its results. Each result is under its job, and under "
                             "/v1/graphs/{name}/{type}/ for the graph's newest successful job of that type.");
    json_t *components =
        json_pack("{s{s{ss ss}} so s{s{ss so}} so}", "securitySchemes", "key", "type", "http", "scheme", "bearer",
                  "parameters", shared_parameters, "responses", "Problem", "description", "What went wrong.", "content",
                  problem, "schemas", schema_components());
    json_t *document = json_pack("{ss so s[{}{s[]}] so so}", "openapi", "3.1.0", "info", info, "security", "key",
                                 "paths", paths, "components", components);
    bool ok = run_ok(&run) && json_dumpf(document, stdout, JSON_INDENT(1)) == 0 && puts("") >= 0;
    json_decref(document);
    owner_free(&owner);
    return !ok;
}
