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

typedef struct {
    const uint32_t *values;
    char digits[DECIMAL_SIZE];
} Numbers;

static Text number_at(void *context, uint32_t index) {
    Numbers *numbers = context;
    char *end = decimal_unsigned(numbers->digits, numbers->values ? numbers->values[index] : index);
    return (Text){numbers->digits, (size_t)(end - numbers->digits)};
}

bool strings_from_numbers(Run *run, const uint32_t *values, uint32_t count, Strings *out) {
    return strings_collect(run, count, number_at, &(Numbers){.values = values}, out);
}
