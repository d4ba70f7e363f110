#include "tests/support/contract.h"

#include "server/base/json.h"
#include "tests/support/check.h"

#include <ctype.h>
#include <stdio.h>

static json_t *document;
static _Thread_local bool columns_were_picked; // by `fields`, in the reply that is being checked

static void load_document(void) {
    document = json_load_file("schema/openapi.json", JSON_REJECT_DUPLICATES, NULL);
}

const json_t *contract_document(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_document);
    require(document);
    return document;
}

const json_t *contract_resolve(const json_t *node) {
    const char *pointer = json_get_string(node, "$ref");
    if (pointer) {
        node = contract_document();
        pointer += strlen("#/");
    }
    for (Text key; text_next_field(&pointer, '/', &key);) {
        node = json_object_getn(node, key.data, key.size);
        require(node);
    }
    return node;
}

static bool is_a(const json_t *value, const char *type) {
    static const char *const NAMES[] = {
        [JSON_OBJECT] = "object", [JSON_ARRAY] = "array",  [JSON_STRING] = "string", [JSON_INTEGER] = "integer",
        [JSON_REAL] = "number",   [JSON_TRUE] = "boolean", [JSON_FALSE] = "boolean", [JSON_NULL] = "null"};
    return strcmp(type, NAMES[json_typeof(value)]) == 0 || (json_is_integer(value) && strcmp(type, "number") == 0);
}

static const char *violation(const json_t *schema, const json_t *value);

// Whether `options`, a list or a single one, is absent or has one that `accepts`.
static bool any_of(const json_t *options, const json_t *value, bool (*accepts)(const json_t *, const json_t *)) {
    bool found = !options || (!json_is_array(options) && accepts(options, value));
    for (size_t i = 0; i < json_array_size(options); i++) {
        found |= accepts(json_array_get(options, i), value);
    }
    return found;
}

static bool has_type(const json_t *type, const json_t *value) {
    return is_a(value, json_string_value(type));
}

static bool equals(const json_t *option, const json_t *value) {
    return json_equal(option, value);
}

static bool conforms(const json_t *schema, const json_t *value) {
    return !violation(schema, value);
}

static const char *member_violation(const json_t *schema, const json_t *object) {
    const json_t *required = json_object_get(schema, "required");
    for (size_t i = 0; !columns_were_picked && i < json_array_size(required); i++) {
        const char *name = json_string_value(json_array_get(required, i));
        if (!json_object_get(object, name)) {
            return name;
        }
    }
    const char *name = NULL;
    json_t *member = NULL;
    json_object_foreach((json_t *)object, name, member) {
        const json_t *own = json_object_get(json_object_get(schema, "properties"), name);
        own = own ? own : json_object_get(schema, "additionalProperties");
        const char *found = json_is_false(own) ? "" : own ? violation(own, member) : NULL;
        if (found) {
            return *found ? found : name;
        }
    }
    return NULL;
}

// NULL if there is none; otherwise the name of the member at fault, or "" for the value itself.
static const char *violation(const json_t *schema, const json_t *value) {
    schema = contract_resolve(schema);
    if (!any_of(json_object_get(schema, "type"), value, has_type) ||
        !any_of(json_object_get(schema, "enum"), value, equals) ||
        !any_of(json_object_get(schema, "anyOf"), value, conforms)) {
        return "";
    }
    const json_t *items = json_object_get(schema, "items");
    for (size_t i = 0; items && i < json_array_size(value); i++) {
        const char *found = violation(items, json_array_get(value, i));
        if (found) {
            return found;
        }
    }
    return json_is_object(value) ? member_violation(schema, value) : NULL;
}

static bool path_matches(const char *template, const char *target) {
    while (*template == '{' || (*template && *template == *target)) {
        target += *template == '{' ? strcspn(target, "/?") : 1;
        template = *template == '{' ? strchr(template, '}') + 1 : template + 1;
    }
    return !*template && (!*target || *target == '?');
}

static const json_t *find_operation(const char *method, const char *target) {
    char key[16] = {0};
    for (size_t i = 0; method[i] && i + 1 < sizeof key; i++) {
        key[i] = (char)tolower(method[i]);
    }
    const char *template = NULL;
    json_t *item = NULL;
    json_object_foreach(json_object_get(contract_document(), "paths"), template, item) {
        if (path_matches(template, target) && json_object_get(item, key)) {
            return json_object_get(item, key);
        }
    }
    return NULL;
}

void contract_check_reply(const char *method, const char *target, long status, const char *media_type,
                          const json_t *body) {
    if (strcmp(method, "OPTIONS") == 0 || strcmp(method, "HEAD") == 0) {
        return;
    }
    char code[24];
    snprintf(code, sizeof code, "%ld", status);
    const json_t *problem = json_object_get(json_object_get(contract_document(), "components"), "responses");
    const json_t *response = status >= 400
                                 ? json_object_get(problem, "Problem")
                                 : json_object_get(json_object_get(find_operation(method, target), "responses"), code);
    const json_t *content = json_object_get(response, "content");
    const json_t *form = media_type ? json_object_getn(content, media_type, strcspn(media_type, ";")) : NULL;
    form = form ? form : json_object_get(content, "*/*");
    if (!response || (media_type || content ? !form : false)) {
        test_fail(__FILE__, __LINE__, "%s %s: the schema has no reply %ld of type %s", method, target, status,
                  media_type ? media_type : "none");
    }
    columns_were_picked = strstr(target, "?fields=") || strstr(target, "&fields=");
    const char *found = body ? violation(json_object_get(form, "schema"), body) : NULL;
    if (found) {
        test_fail(__FILE__, __LINE__, "%s %s: the reply breaks the schema at \"%s\"", method, target, found);
    }
}
