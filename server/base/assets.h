// Files compiled into the binary: the migrations, the OpenAPI description and the explorer.
#pragma once

#include <stddef.h>

typedef struct {
    const char *path; // in the source tree
    const char *data; // followed by a NUL
    size_t size;
} Asset;

// Sorted by path, and ended by a NULL one.
extern const Asset ASSETS[];

// NULL if there is none.
const Asset *asset_find(const char *path);
