// Checked allocation, charged to the run's budget. Blocks are 64-byte aligned, and large ones ask for huge pages.
// A failure records ERROR_MEMORY in the run and returns NULL. A count of 0 gives a valid block.
#pragma once

#include "core/base/run.h"

#include <stddef.h>

void *memory_alloc(Run *run, size_t count, size_t size);
void *memory_zeroed(Run *run, size_t count, size_t size);
// Accepts NULL. On failure the old block stays valid. Not for blocks of a Scratch.
void *memory_resize(Run *run, void *block, size_t count, size_t size);
// Accepts NULL.
void memory_free(const void *block);

// The blocks that one function needs and frees together:
//     Scratch scratch = {.run = run};
//     ...
// cleanup:
//     scratch_free(&scratch);
// One thread at a time may use a Scratch.
typedef struct {
    Run *run;
    void *newest;
} Scratch;

void *scratch_alloc(Scratch *scratch, size_t count, size_t size);
void *scratch_zeroed(Scratch *scratch, size_t count, size_t size);
// Frees every block; the Scratch can be used again.
void scratch_free(Scratch *scratch);

// Writes a size for people, such as "1.5 GiB", and returns `text`.
enum { MEMORY_TEXT_SIZE = 24 };
const char *memory_describe(size_t bytes, char text[MEMORY_TEXT_SIZE]);
