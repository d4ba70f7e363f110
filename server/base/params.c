#include "server/base/params.h"

#include "core/base/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_PARAMS = 32, SHOWN_VALUE_SIZE = 60 };

int choice_index(const char *const *choices, const char *word) {
    for (int i = 0; word && choices[i]; i++) {
        if (strcmp(choices[i], word) == 0) {
            return i;
        }
    }
    return -1;
}

static const char *join(char out[PARAM_PHRASE_SIZE], const char *const *words) {
    size_t length = 0;
    out[0] = 0;
    for (size_t i = 0; words[i] && length < PARAM_PHRASE_SIZE; i++) {
        length += (size_t)snprintf(out + length, PARAM_PHRASE_SIZE - length, "%s%s", i ? ", " : "", words[i]);
    }
    return out;
}

bool params_check_names(Run *run, const json_t *object, const char *const *known) {
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach((json_t *)object, name, value) {
        if (choice_index(known, name) < 0) {
            char list[PARAM_PHRASE_SIZE];
            return run_fail(run, ERROR_INVALID, "\"%.80s\" is not known here; use any of: %s", name, join(list, known));
        }
    }
    return true;
}

void param_describe(const Param *param, char out[PARAM_PHRASE_SIZE]) {
    char list[PARAM_PHRASE_SIZE];
    if (param->kind == PARAM_INTEGER) {
        snprintf(out, PARAM_PHRASE_SIZE, "a whole number from %.0f to %.0f", param->low, param->high);
    } else if (param->kind == PARAM_NUMBER) {
        snprintf(out, PARAM_PHRASE_SIZE, "a number %s %g and %s %g", param->above_low ? "above" : "of at least",
                 param->low, param->below_high ? "below" : "at most", param->high);
    } else if (param->kind == PARAM_CHOICE) {
        snprintf(out, PARAM_PHRASE_SIZE, "one of %.300s", join(list, param->choices));
    } else {
        snprintf(out, PARAM_PHRASE_SIZE, "%s",
                 param->kind == PARAM_BOOLEAN ? "true or false"
                 : param->kind == PARAM_JOB   ? "the id of a job"
                                              : "the name of an attribute");
    }
}

static json_t *refuse(Run *run, const Param *param, const json_t *value) {
    char wanted[PARAM_PHRASE_SIZE];
    char shown[SHOWN_VALUE_SIZE];
    char list[64] = "";
    param_describe(param, wanted);
    size_t size = json_dumpb(value, shown, sizeof shown, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    Text given = size <= sizeof shown ? (Text){shown, size} : text_of("that");
    if (param->list_up_to) {
        snprintf(list, sizeof list, "a list of up to %u values, each ", param->list_up_to);
    }
    run_record(run, ERROR_INVALID, 0, "\"%s\" must be %s%s, not %.*s", param->name, list, wanted, (int)given.size,
               given.data);
    return NULL;
}

static bool in_range(const Param *param, double number) {
    return (param->above_low ? number > param->low : number >= param->low) &&
           (param->below_high ? number < param->high : number <= param->high);
}

// The value in its canonical form, or NULL if it is wrong.
static json_t *accept_one(const Param *param, json_t *value) {
    double number = json_is_number(value) ? json_number_value(value) : NAN;
    switch (param->kind) {
    case PARAM_BOOLEAN:
        return json_is_boolean(value) ? value : NULL;
    case PARAM_INTEGER:
        return number == floor(number) && in_range(param, number) ? json_integer((json_int_t)number) : NULL;
    case PARAM_NUMBER:
        return in_range(param, number) ? json_real(number) : NULL;
    case PARAM_CHOICE:
        return choice_index(param->choices, json_string_value(value)) >= 0 ? json_incref(value) : NULL;
    case PARAM_ATTRIBUTE:
        return json_is_string(value) ? json_incref(value) : NULL;
    case PARAM_JOB:
        return json_is_integer(value) ? json_incref(value) : NULL;
    default:
        return json_incref(value);
    }
}

static json_t *accept(Run *run, const Param *param, json_t *value) {
    if (!param->list_up_to) {
        json_t *accepted = accept_one(param, value);
        return accepted ? accepted : refuse(run, param, value);
    }
    json_t *list = json_is_array(value) && json_array_size(value) <= param->list_up_to ? json_array() : NULL;
    for (size_t i = 0; list && i < json_array_size(value); i++) {
        if (json_array_append_new(list, accept_one(param, json_array_get(value, i))) != 0) {
            json_decref(list);
            list = NULL;
        }
    }
    return list ? list : refuse(run, param, value);
}

json_t *params_resolve(Run *run, const Param *spec, const json_t *given) {
    const char *names[MAX_PARAMS] = {0};
    for (size_t i = 0; spec[i].name; i++) {
        names[i] = spec[i].name;
    }
    if (given && !json_is_null(given) && !json_is_object(given)) {
        run_record(run, ERROR_INVALID, 0, "the parameters must be a JSON object");
    }
    json_t *params = params_check_names(run, given, names) ? json_object() : NULL;
    for (const Param *param = spec; param->name && run_ok(run); param++) {
        json_t *value = json_has(given, param->name) ? accept(run, param, json_object_get(given, param->name))
                        : param->fallback            ? json_loads(param->fallback, JSON_DECODE_ANY, NULL)
                                                     : json_null();
        json_object_set_new(params, param->name, value);
    }
    if (!run_ok(run)) {
        json_decref(params);
        return NULL;
    }
    return params;
}

int params_choice(const Param *spec, const json_t *params, const char *name) {
    while (strcmp(spec->name, name) != 0) {
        spec++;
    }
    return choice_index(spec->choices, json_get_string(params, name));
}
