// Borrowed text, and packed lists of it. Neither ends in NUL.
#pragma once

#include "core/base/buffer.h"

#include <stdint.h>
#include <string.h>

typedef struct {
    const char *data;
    size_t size;
} Text;

static inline Text text_of(const char *string) {
    return (Text){string, strlen(string)};
}

static inline bool text_equal(Text a, Text b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

// By bytes, a prefix first.
int text_compare(Text a, Text b);

// Takes the next field from a list such as "a,b"; false after the last. An empty string has one empty field.
bool text_next_field(const char **rest, char separator, Text *field);

// String i is bytes[offsets[i]] up to bytes[offsets[i + 1]].
typedef struct {
    uint32_t count;
    uint64_t *offsets;
    char *bytes;
} Strings;

static inline Text strings_at(const Strings *strings, size_t index) {
    return (Text){strings->bytes + strings->offsets[index], strings->offsets[index + 1] - strings->offsets[index]};
}

void strings_free(Strings *strings);

// Packs at(context, i) for each i below `count`. `at` is called twice for each, from one thread; its result need only
// last until the next call.
bool strings_collect(Run *run, uint32_t count, Text (*at)(void *context, uint32_t index), void *context, Strings *out);

// The decimal forms of `values`, or of 0 to count - 1 if that is NULL.
bool strings_from_numbers(Run *run, const uint32_t *values, uint32_t count, Strings *out);
