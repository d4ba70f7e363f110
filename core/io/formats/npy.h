// One array of an .npz archive, read in order as numbers.
#pragma once

#include "core/io/reader.h"

enum { NPY_BLOCK = 1 << 14 };

typedef struct {
    Stream *stream;
    const char *name;
    char kind; // NumPy's: b, i, u, f, S or U
    bool swapped;
    size_t item_bytes;
    uint64_t count, unread;
    size_t at, size; // in `block`
    char block[NPY_BLOCK];
} Npy;

// Opens <name>.npy, and refuses the archive if it has none. The caller closes the stream even on failure.
bool npy_open(Input *input, const char *name, Npy *out);

// The next item. Refuses an array that has no more.
bool npy_next(Npy *array, double *value);

// The letters of an array that is one short string.
bool npy_text(Npy *array, Excerpt *out);

// Refuses an array with items left, and reads to its checksum.
bool npy_finish(Npy *array);
