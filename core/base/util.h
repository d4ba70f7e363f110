#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/param.h> // MIN and MAX

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline void fill_identity(uint32_t *items, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        items[i] = i;
    }
}

// The last of the rising `starts` that is at most `value`, by bisection. The first is.
static inline size_t last_at_most(const uint64_t *starts, size_t count, uint64_t value) {
    size_t low = 0;
    for (; count > 1; count -= count / 2) {
        low += starts[low + count / 2] <= value ? count / 2 : 0;
    }
    return low;
}
