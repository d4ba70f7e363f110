// Some of a graph's vertices, borrowed.
#pragma once

#include <stdint.h>

typedef struct {
    const uint32_t *vertices;
    uint32_t count;
} Members;
