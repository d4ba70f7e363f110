// Among rising numbers, those of one length lie together, so the place of each name is known before any is written.
#include "core/graph/id_numbers.h"

#include "core/base/decimal.h"
#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/base/util.h"

enum { MOST_DIGITS = 10, BLOCK = 2048 };

typedef struct {
    const uint32_t *values;
    size_t shorter[MOST_DIGITS]; // how many values have at most so many digits
    Strings *out;
} Naming;

static size_t count_below(const uint32_t *values, size_t count, uint64_t bound) {
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (values[middle] < bound) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static uint64_t bytes_before(const Naming *naming, size_t index) {
    uint64_t bytes = 0;
    for (size_t digits = 0; digits < MOST_DIGITS; digits++) {
        bytes += index - MIN(index, naming->shorter[digits]);
    }
    return bytes;
}

static void name_block(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Naming *naming = context;
    uint64_t start = bytes_before(naming, begin), *offsets = naming->out->offsets;
    char text[BLOCK * MOST_DIGITS + DECIMAL_SIZE], *at = text; // printing writes past a number's end
    for (size_t i = begin; i < end; i++) {
        offsets[i] = start + (uint64_t)(at - text);
        at = decimal_unsigned(at, naming->values[i]);
    }
    memcpy(naming->out->bytes + start, text, (size_t)(at - text));
}

bool id_numbers_name(Run *run, const uint32_t *values, uint32_t count, Strings *out) {
    Naming naming = {values, .out = out};
    for (uint64_t digits = 1, bound = 10; digits < MOST_DIGITS; digits++, bound *= 10) {
        naming.shorter[digits] = count_below(values, count, bound);
    }
    uint64_t bytes = bytes_before(&naming, count);
    *out = (Strings){.count = count,
                     .offsets = memory_alloc(run, (size_t)count + 1, sizeof *out->offsets),
                     .bytes = memory_alloc(run, bytes, 1)};
    if (!out->offsets || !out->bytes) {
        return false;
    }
    out->offsets[count] = bytes;
    return parallel_for(run, count, BLOCK, name_block, &naming);
}
