#include "core/base/text.h"

#include "core/base/decimal.h"
#include "core/base/memory.h"
#include "core/base/util.h"

int text_compare(Text a, Text b) {
    int order = a.size && b.size ? memcmp(a.data, b.data, MIN(a.size, b.size)) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

bool text_next_field(const char **rest, char separator, Text *field) {
    if (!*rest) {
        return false;
    }
    const char *end = strchrnul(*rest, separator);
    *field = (Text){*rest, (size_t)(end - *rest)};
    *rest = *end ? end + 1 : NULL;
    return true;
}

void strings_free(Strings *strings) {
    memory_free(strings->offsets);
    memory_free(strings->bytes);
    *strings = (Strings){0};
}

bool strings_collect(Run *run, uint32_t count, Text (*at)(void *context, uint32_t index), void *context, Strings *out) {
    *out = (Strings){.count = count, .offsets = memory_alloc(run, (size_t)count + 1, sizeof(uint64_t))};
    if (out->offsets) {
        out->offsets[0] = 0;
        for (uint32_t i = 0; i < count; i++) {
            out->offsets[i + 1] = out->offsets[i] + at(context, i).size;
        }
        out->bytes = memory_alloc(run, out->offsets[count], 1);
    }
    if (!out->offsets || !out->bytes) {
        strings_free(out);
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        Text text = at(context, i);
        if (text.size) {
            memcpy(out->bytes + out->offsets[i], text.data, text.size);
        }
    }
    return true;
}

bool strings_from_numbers(Run *run, const uint32_t *values, uint32_t count, Strings *out) {
    enum { MOST_DIGITS = 10 };
    *out = (Strings){.count = count, .offsets = memory_alloc(run, (size_t)count + 1, sizeof(uint64_t))};
    char *bytes = out->bytes = memory_alloc(run, (size_t)count * MOST_DIGITS + DECIMAL_SIZE, 1);
    uint64_t size = 0;
    for (uint32_t i = 0; out->offsets && bytes && i < count; i++) {
        out->offsets[i] = size;
        size = (uint64_t)(decimal_unsigned(bytes + size, values ? values[i] : i) - bytes);
    }
    bytes = out->offsets && bytes ? memory_resize(run, bytes, size, 1) : NULL;
    if (!bytes) {
        strings_free(out);
        return false;
    }
    out->bytes = bytes;
    out->offsets[count] = size;
    return true;
}
