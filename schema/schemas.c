#include "schema/schemas.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

_Noreturn void schema_fail(const char *what, const char *name) {
    fprintf(stderr, "describe: %s \"%s\"\n", what, name);
    exit(1);
}

static json_t *bound(double value) {
    return value == floor(value) ? json_integer((json_int_t)value) : json_real(value);
}

static json_t *schema_of_number(const Field *field, Use use) {
    json_t *schema = json_pack("{ss}", "type", field->kind == FIELD_NUMBER ? "number" : "integer");
    if (use >= USE_BODY) {
        json_object_set_new(schema, field->above_low ? "exclusiveMinimum" : "minimum", bound(field->low));
    }
    if (field->high > 0) {
        json_object_set_new(schema, field->below_high ? "exclusiveMaximum" : "maximum", bound(field->high));
    }
    return schema;
}

// NULL if it has none.
static json_t *choices_of(const Field *field) {
    json_t *choices = field->choices ? json_array() : NULL;
    for (size_t i = 0; choices && field->choices[i]; i++) {
        json_array_append_new(choices, json_string(field->choices[i]));
    }
    return choices;
}

// Says what a value names, so that a form can offer those that there are.
static json_t *naming(json_t *schema, const char *kind, json_t *job_types) {
    json_object_update_new(schema, json_pack("{ss so*}", "x-names", kind, "x-job-types", job_types));
    return schema;
}

static json_t *schema_of_one(const Field *field, Use use) {
    if (field->title) {
        return shape_named(field->title);
    }
    switch (field->kind) {
    case FIELD_BOOLEAN:
        return json_pack("{ss}", "type", "boolean");
    case FIELD_INTEGER:
    case FIELD_NUMBER:
        return schema_of_number(field, use);
    case FIELD_JOB:
        return naming(
            json_pack("{s[o{ss s[s]}]}", "anyOf", schema_of_number(field, use), "type", "string", "enum", LATEST_JOB),
            "job", choices_of(field));
    case FIELD_ATTRIBUTE:
        return naming(json_pack("{ss}", "type", "string"), "attribute", NULL);
    case FIELD_OBJECT:
        return field->members ? schema_of_record(field->members, use) : shape_named("Anything");
    case FIELD_MAP:
        return json_pack("{ss so}", "type", "object", "additionalProperties", schema_of_field(field->members, use));
    case FIELD_ANY:
        return json_object();
    default:
        return json_pack("{ss so*}", "type", "string", "enum", choices_of(field));
    }
}

static json_t *or_null(json_t *schema) {
    json_t *type = json_object_get(schema, "type");
    if (json_has(schema, "$ref")) {
        schema = json_pack("{s[o]}", "anyOf", schema);
    } else if (type) {
        json_object_set_new(schema, "type", json_pack("[Os]", type, "null"));
    }
    json_array_append_new(json_object_get(schema, "enum"), json_null());
    json_array_append_new(json_object_get(schema, "anyOf"), json_pack("{ss}", "type", "null"));
    return schema;
}

json_t *schema_of_list(json_t *item) {
    return json_pack("{ss so}", "type", "array", "items", item);
}

// Generators take a member that has a `default` for one that is always there, which in a request's body it need not be.
static void add_help(json_t *schema, const Field *field, Use use) {
    json_t *fallback = field->fallback ? json_loads(field->fallback, JSON_DECODE_ANY, NULL) : NULL;
    if (fallback && use == USE_BODY) {
        json_object_set_new(schema, "description", json_sprintf("%s Default: `%s`.", field->help, field->fallback));
        json_object_set_new(schema, "x-default", fallback);
    } else {
        json_object_update_new(schema, json_pack("{ss* so*}", "description", field->help, "default", fallback));
    }
}

json_t *schema_of_field(const Field *field, Use use) {
    json_t *schema = schema_of_one(field, use);
    schema = field->list_up_to ? schema_of_list(schema) : schema;
    if (field->list_up_to && field->list_up_to != ANY_LENGTH) {
        json_object_set_new(schema, "maxItems", json_integer(field->list_up_to));
    }
    if (field->nullable || (use == USE_BODY && !field->fallback && !field->required)) {
        schema = or_null(schema);
    }
    if (use >= USE_BODY && !field->help) {
        schema_fail("there is no help for the parameter", field->name);
    }
    add_help(schema, field, use);
    return schema;
}

json_t *schema_of_record(const Field *fields, Use use) {
    json_t *properties = json_object();
    json_t *required = json_array();
    for (const Field *field = fields; field && field->name; field++) {
        json_object_set_new(properties, field->name, schema_of_field(field, use));
        if (use == USE_REPLY ? !field->optional : field->required) {
            json_array_append_new(required, json_string(field->name));
        }
    }
    return json_pack("{ss so so sb}", "type", "object", "properties", properties, "required", required,
                     "additionalProperties", false);
}

json_t *schema_with_members(json_t *record, const Field *members) {
    json_auto_t *more = schema_of_record(members, USE_REPLY);
    json_object_update(json_object_get(record, "properties"), json_object_get(more, "properties"));
    json_array_extend(json_object_get(record, "required"), json_object_get(more, "required"));
    return record;
}

json_t *schema_of_table(json_t *row) {
    json_t *table = schema_of_record(
        FIELDS({"total", FIELD_INTEGER, .help = "Rows before `limit` and `offset`."}, {"items", .kind = FIELD_ANY}),
        USE_REPLY);
    json_object_set_new(json_object_get(table, "properties"), "items", schema_of_list(row));
    return table;
}

static bool is_among(const json_t *list, const json_t *value) {
    bool found = false;
    for (size_t i = 0; i < json_array_size(list); i++) {
        found |= json_equal(json_array_get(list, i), value);
    }
    return found;
}

static void merge_keyword(json_t *kept, const char *keyword, json_t *value) {
    json_t *own = json_object_get(kept, keyword);
    bool is_type = strcmp(keyword, "type") == 0; // one of the two may also be null
    if (is_type && is_among(own, value)) {
        return;
    }
    if (!own || json_equal(own, value) || (is_type && is_among(value, own))) {
        json_object_set(kept, keyword, value);
    } else if (json_is_object(own)) {
        json_object_set_new(kept, keyword, schema_merge(json_incref(own), json_incref(value)));
    } else if (strcmp(keyword, "description") == 0) {
        json_object_set_new(kept, keyword, json_sprintf("%s %s", json_string_value(own), json_string_value(value)));
    } else if (strcmp(keyword, "required") == 0) {
        for (size_t i = json_array_size(own); i-- > 0;) {
            if (!is_among(value, json_array_get(own, i))) {
                json_array_remove(own, i);
            }
        }
    } else if (strcmp(keyword, "enum") == 0) {
        for (size_t i = 0; i < json_array_size(value); i++) {
            if (!is_among(own, json_array_get(value, i))) {
                json_array_append(own, json_array_get(value, i));
            }
        }
    } else {
        schema_fail("two results of one name disagree on the keyword", keyword);
    }
}

json_t *schema_merge(json_t *kept, json_t *more) {
    kept = kept ? kept : json_object();
    const char *keyword = NULL;
    json_t *value = NULL;
    json_object_foreach(more, keyword, value) {
        merge_keyword(kept, keyword, value);
    }
    json_decref(more);
    return kept;
}

json_t *schema_components(void) {
    static json_t *components;
    components = components ? components : json_object();
    return json_incref(components);
}

json_t *schema_publish(const char *name, json_t *schema) {
    json_t *components = schema_components();
    json_object_set_new(components, name, schema_merge(json_incref(json_object_get(components, name)), schema));
    json_decref(components);
    return json_pack("{so}", "$ref", json_sprintf("#/components/schemas/%s", name));
}

json_t *schema_publish_of_type(const char *type, const char *name, json_t *schema) {
    char full[64];
    snprintf(full, sizeof full, "%c%s%s", toupper(type[0]), type + 1, name);
    return schema_publish(full, schema);
}
