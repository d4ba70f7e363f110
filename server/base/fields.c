#include "server/base/fields.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum { SHOWN_VALUE_SIZE = 60 };

int choice_index(const char *const *choices, const char *word) {
    for (int i = 0; word && choices[i]; i++) {
        if (strcmp(choices[i], word) == 0) {
            return i;
        }
    }
    return -1;
}

const Field *field_find(const Field *fields, const char *name) {
    while (fields && fields->name && strcmp(fields->name, name) != 0) {
        fields++;
    }
    return fields && fields->name ? fields : NULL;
}

int fields_choice(const Field *fields, const json_t *values, const char *name) {
    return choice_index(field_find(fields, name)->choices, json_get_string(values, name));
}

Wording wording_extend(Wording wording, const char *format, ...) {
    size_t length = strlen(wording.text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(wording.text + length, sizeof wording.text - length, format, arguments);
    va_end(arguments);
    return wording;
}

Wording fields_listed(const Field *fields) {
    Wording list = {""};
    for (size_t i = 0; fields && fields[i].name; i++) {
        list = wording_extend(list, "%s%s", i ? ", " : "", fields[i].name);
    }
    return list;
}

Wording choices_listed(const char *const *choices) {
    Wording list = {""};
    for (size_t i = 0; choices[i]; i++) {
        list = wording_extend(list, "%s%s", i == 0 ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
    }
    return list;
}

Wording field_describe(const Field *field) {
    static const Wording PLAIN[] = {[FIELD_BOOLEAN] = {"true or false"},
                                    [FIELD_INTEGER] = {"a whole number"},
                                    [FIELD_NUMBER] = {"a number"},
                                    [FIELD_TEXT] = {"text"},
                                    [FIELD_OBJECT] = {"an object"},
                                    [FIELD_ATTRIBUTE] = {"the name of an attribute"},
                                    [FIELD_JOB] = {"the id of a job, or \"" LATEST_JOB "\""},
                                    [FIELD_GRAPH] = {"the name of a graph"}};
    Wording plain = PLAIN[field->kind];
    if (field->kind == FIELD_INTEGER) {
        return wording_extend(plain, field->high > 0 ? " from %.0f to %.0f" : " from %.0f up", field->low, field->high);
    }
    if (field->kind == FIELD_NUMBER) {
        plain = wording_extend(plain, " %s %g", field->above_low ? "above" : "of at least", field->low);
        return field->high > 0
                   ? wording_extend(plain, " and %s %g", field->below_high ? "below" : "at most", field->high)
                   : plain;
    }
    return field->kind == FIELD_TEXT && field->choices ? choices_listed(field->choices) : plain;
}

static json_t *refuse(Run *run, const Field *field, const json_t *value) {
    char shown[SHOWN_VALUE_SIZE];
    size_t size = json_dumpb(value, shown, sizeof shown, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    Text given = size > 0 && size <= sizeof shown ? (Text){shown, size} : text_of("that");
    Wording list = field->list_up_to == ANY_LENGTH ? (Wording){"a list of values, each "}
                   : field->list_up_to
                       ? wording_extend((Wording){""}, "a list of up to %u values, each ", field->list_up_to)
                       : (Wording){""};
    bool one_choice = field->kind == FIELD_TEXT && field->choices && !field->choices[1];
    run_record(run, ERROR_INVALID, 0, "\"%s\" %s be %s%s, not %.*s", field->name, one_choice ? "can only" : "must",
               list.text, field_describe(field).text, (int)given.size, given.data);
    return NULL;
}

static bool in_range(const Field *field, double number) {
    return (field->above_low ? number > field->low : number >= field->low) &&
           (field->high == 0 || (field->below_high ? number < field->high : number <= field->high));
}

// The value in its canonical form, or NULL if it is wrong.
static json_t *accept_one(const Field *field, json_t *value) {
    double number = json_is_number(value) ? json_number_value(value) : NAN;
    if (field->kind == FIELD_JOB && choice_index(CHOICES(LATEST_JOB), json_string_value(value)) == 0) {
        return json_incref(value);
    }
    switch (field->kind) {
    case FIELD_BOOLEAN:
        return json_is_boolean(value) ? value : NULL;
    case FIELD_INTEGER:
    case FIELD_JOB:
        return !in_range(field, number)                     ? NULL
               : json_is_integer(value)                     ? json_incref(value)
               : number == floor(number) && number < 0x1p63 ? json_integer((json_int_t)number)
                                                            : NULL;
    case FIELD_NUMBER:
        return in_range(field, number) ? json_real(number) : NULL;
    case FIELD_OBJECT:
    case FIELD_MAP:
        return json_is_object(value) ? json_incref(value) : NULL;
    case FIELD_ANY:
        return json_incref(value);
    default:
        return json_is_string(value) && (!field->choices || choice_index(field->choices, json_string_value(value)) >= 0)
                   ? json_incref(value)
                   : NULL;
    }
}

static json_t *accept(Run *run, const Field *field, json_t *value) {
    if (!field->list_up_to) {
        json_t *accepted = accept_one(field, value);
        return accepted ? accepted : refuse(run, field, value);
    }
    json_auto_t *list = json_array();
    bool ok = json_is_array(value) && json_array_size(value) <= field->list_up_to;
    for (size_t i = 0; ok && i < json_array_size(value); i++) {
        ok = json_array_append_new(list, accept_one(field, json_array_get(value, i))) == 0;
    }
    return ok ? json_incref(list) : refuse(run, field, value);
}

json_t *fields_resolve(Run *run, const Field *fields, const json_t *given) {
    if (given && !json_is_null(given) && !json_is_object(given)) {
        run_record(run, ERROR_INVALID, 0, "the parameters must be a JSON object");
    }
    for (JsonMember member = {0}; json_next_member(given, &member);) {
        if (run_ok(run) && !field_find(fields, member.name)) {
            run_record(run, ERROR_INVALID, 0, "\"%.80s\" is not known here; use any of: %s", member.name,
                       fields_listed(fields).text);
        }
    }
    json_auto_t *values = json_object();
    for (const Field *field = fields; field && field->name && run_ok(run); field++) {
        json_t *value = json_has(given, field->name) ? accept(run, field, json_object_get(given, field->name))
                        : field->fallback            ? json_loads(field->fallback, JSON_DECODE_ANY, NULL)
                                                     : json_null();
        if (field->required && json_is_null(value)) {
            run_record(run, ERROR_INVALID, 0, "\"%s\" is needed here. %s", field->name, field->help);
        }
        json_object_set_new(values, field->name, value);
    }
    return run_ok(run) ? json_incref(values) : NULL;
}

// What does not parse stays text, which the check then refuses in its own words.
static json_t *parse_one(const Field *field, Text text) {
    json_t *word = json_stringn_nocheck(text.data, text.size);
    const char *start = word ? json_string_value(word) : "";
    char *end = NULL;
    json_t *value = NULL;
    if (field->kind == FIELD_BOOLEAN) { // Python and R print True and TRUE
        value = strcasecmp(start, "true") == 0 || strcmp(start, "1") == 0    ? json_true()
                : strcasecmp(start, "false") == 0 || strcmp(start, "0") == 0 ? json_false()
                                                                             : NULL;
    } else if (*start && (field->kind == FIELD_INTEGER || field->kind == FIELD_JOB || field->kind == FIELD_NUMBER)) {
        errno = 0;
        json_int_t whole = strtoll(start, &end, 10);
        value = *end || errno ? json_real(strtod(start, &end)) : json_integer(whole);
    }
    bool parsed = value && !(end && *end);
    json_decref(parsed ? word : value);
    return parsed ? value : word;
}

static json_t *parse(const Field *field, const char *text) {
    if (!field->list_up_to) {
        return parse_one(field, text_of(text));
    }
    json_t *list = text[0] == '[' ? json_loads(text, 0, NULL) : NULL;
    if (!list) {
        list = json_array();
        for (Text item; text_next_field(&text, ',', &item);) {
            json_array_append_new(list, parse_one(field, item));
        }
    }
    return list;
}

json_t *fields_from_text(Run *run, const Field *fields, const json_t *texts) {
    json_auto_t *given = json_object();
    for (const Field *field = fields; field && field->name; field++) {
        const char *text = json_get_string(texts, field->name);
        if (text) {
            json_object_set_new(given, field->name, parse(field, text));
        }
    }
    return fields_resolve(run, fields, given);
}
