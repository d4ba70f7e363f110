#include "core/io/reading.h"

#include "core/base/excerpt.h"

enum { MAX_IGNORED = 64 };

static bool fail_memory(Run *run) {
    return run_fail(run, ERROR_MEMORY, "the machine has no memory left");
}

bool reading_set(Run *run, json_t *reading, const char *key, json_t *value) {
    return json_object_set_new(reading, key, value) == 0 || fail_memory(run);
}

bool reading_text(Run *run, json_t *reading, const char *key, Text value) {
    return reading_set(run, reading, key, json_string(excerpt(value).text));
}

bool reading_count(Run *run, json_t *reading, const char *key, uint64_t count) {
    return count == 0 || reading_set(run, reading, key, json_integer((json_int_t)count));
}

bool reading_ignore(Run *run, json_t *reading, Text name) {
    if (!json_object_get(reading, "ignored") && !reading_set(run, reading, "ignored", json_array())) {
        return false;
    }
    json_t *list = json_object_get(reading, "ignored");
    if (json_array_size(list) >= MAX_IGNORED) {
        return true;
    }
    Excerpt shown = excerpt(name);
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (strcmp(json_string_value(json_array_get(list, i)), shown.text) == 0) {
            return true;
        }
    }
    return json_array_append_new(list, json_string(shown.text)) == 0 || fail_memory(run);
}
