#pragma once

#include <stdint.h>
#include <sys/param.h> // MIN and MAX

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline void fill_identity(uint32_t *items, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        items[i] = i;
    }
}
