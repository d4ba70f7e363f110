// The routes and parameters against their description. The replies are checked wherever a test makes a call.
#include "tests/support/daemon.h"

#include "server/api/models.h"
#include "server/api/routes.h"
#include "server/tables/encode.h"
#include "server/types/type.h"
#include "tests/support/contract.h"

#include <ctype.h>
#include <stdio.h>

static void check_query(const Route *route, const json_t *operation) {
    json_t *described = json_object();
    const json_t *parameters = json_object_get(operation, "parameters");
    for (size_t i = 0; i < json_array_size(parameters); i++) {
        const json_t *parameter = contract_resolve(json_array_get(parameters, i));
        if (strcmp(json_get_string(parameter, "in"), "query") == 0) {
            json_object_set(described, json_get_string(parameter, "name"), json_true());
        }
    }
    const char *rest = route->query;
    bool agree = true;
    for (Text name; text_next_field(&rest, ' ', &name);) {
        agree &= name.size == 0 || json_object_deln(described, name.data, name.size) == 0;
    }
    if (!agree || json_object_size(described) > 0) {
        test_fail(__FILE__, __LINE__, "%s %s: the query parameters differ", route->method, route->pattern);
    }
    json_decref(described);
}

static void every_route_is_described_and_nothing_else(void **state) {
    (void)state;
    json_t *paths = json_deep_copy(json_object_get(contract_document(), "paths"));
    for (const Route *route = ROUTES; route->method; route++) {
        char method[16] = {0};
        for (size_t i = 0; route->method[i]; i++) {
            method[i] = (char)tolower(route->method[i]);
        }
        for (Form form = 0; form < FORMS; form++) {
            char path[256];
            snprintf(path, sizeof path, "%s%s", route->pattern, FORMATS[form]->suffix);
            if (form != FORM_JSON && !(route->suffixes && strstr(route->suffixes, FORMATS[form]->suffix))) {
                continue;
            }
            json_t *item = json_object_get(paths, path);
            const json_t *operation = json_object_get(item, method);
            if (!operation) {
                test_fail(__FILE__, __LINE__, "%s %s is not described", method, path);
            }
            check_query(route, operation);
            assert_int_equal(json_has(operation, "requestBody"), route->body != BODY_NONE);
            assert_int_equal(json_has(operation, "security"), route->access == ACCESS_OPEN);
            json_object_del(item, method);
            if (json_object_size(item) == 0) {
                json_object_del(paths, path);
            }
        }
    }
    if (json_object_size(paths) > 0) {
        test_fail(__FILE__, __LINE__, "%s has no route", json_object_iter_key(json_object_iter(paths)));
    }
    json_decref(paths);
}

static bool agrees(const Field *param, const json_t *schema) {
    json_t *fallback = param->fallback ? json_loads(param->fallback, JSON_DECODE_ANY, NULL) : NULL;
    bool same = fallback ? json_equal(fallback, json_object_get(schema, "default")) : !json_has(schema, "default");
    json_decref(fallback);
    const json_t *value = param->list_up_to ? json_object_get(schema, "items") : schema;
    if (param->kind == FIELD_INTEGER || param->kind == FIELD_NUMBER) {
        const json_t *low = json_object_get(value, param->above_low ? "exclusiveMinimum" : "minimum");
        const json_t *high = json_object_get(value, param->below_high ? "exclusiveMaximum" : "maximum");
        same &= low && json_number_value(low) == param->low && json_number_value(high) == param->high;
    }
    const json_t *choices = json_object_get(value, "enum");
    for (size_t i = 0;
         param->kind == FIELD_TEXT && param->choices && (param->choices[i] || i < json_array_size(choices)); i++) {
        const char *choice = json_string_value(json_array_get(choices, i));
        if (!param->choices[i] || !choice || strcmp(choice, param->choices[i]) != 0) {
            return false;
        }
    }
    return same && value;
}

static void check_params(const Field *spec, const char *name) {
    const json_t *schemas = json_object_get(json_object_get(contract_document(), "components"), "schemas");
    const json_t *properties = json_object_get(json_object_get(schemas, name), "properties");
    size_t count = 0;
    for (; spec[count].name; count++) {
        if (!agrees(&spec[count], json_object_get(properties, spec[count].name))) {
            test_fail(__FILE__, __LINE__, "%s.%s differs from its description", name, spec[count].name);
        }
    }
    assert_int_equal(count, json_object_size(properties));
}

static void parameters_have_their_described_defaults_and_bounds(void **state) {
    (void)state;
    check_params(GNE_JOB.params, "GneParams");
    check_params(ROLES_JOB.params, "RolesParams");
    check_params(HIERARCHICAL_MODEL_PARAMS, "HierarchicalModel");
    check_params(ROLES_MODEL_PARAMS, "RolesModel");
}

static void the_daemon_serves_this_description(void **state) {
    assert_true(json_equal(get_json(*state, "/v1/openapi.json"), contract_document()));
    assert_string_equal(json_get_string(json_object_get(contract_document(), "info"), "version"), ORRERY_VERSION);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_route_is_described_and_nothing_else),
        cmocka_unit_test(parameters_have_their_described_defaults_and_bounds),
        cmocka_unit_test(the_daemon_serves_this_description),
    };
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
