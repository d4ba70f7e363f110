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
// What freeing a block gives back to the budget.
size_t memory_charged(const void *block);

// The blocks that one function needs and frees together:
//     Scratch scratch = {.run = run};
//     ...
// cleanup:
//     scratch_free(&scratch);
// One thread at a time may use a Scratch.
typedef struct {
    Run *run;
    void *newest;
    size_t counted; // in a rehearsal
    char *room;
    size_t room_size, room_used;
} Scratch;

// Declares a Scratch that takes blocks from `bytes` of the stack for as long as they fit. It is for work that is done
// many times on small inputs, where threads would queue for the budget and the heap.
#define SCRATCH_WITH_ROOM(name, of_run, bytes) \
    _Alignas(64) char name##_room[bytes];      \
    Scratch name = {.run = (of_run), .room = name##_room, .room_size = (bytes)}

void *scratch_alloc(Scratch *scratch, size_t count, size_t size);
void *scratch_zeroed(Scratch *scratch, size_t count, size_t size);
// Frees every block; the Scratch can be used again.
void scratch_free(Scratch *scratch);

// A memory estimate is a rehearsal: a run that is stopped from the start, and in which an allocation is counted and
// returns NULL. scratch_free takes its blocks off the count; any other block stays on it. So a function that makes all
// its allocations before it checks run_ok measures itself, given inputs that have sizes and no arrays. Where sizes
// depend on the data, a function named *_rehearse makes the same calls at the largest sizes.
//     Run dry = rehearsal_of(run);
//     kmeans(&dry, matrixf_of(NULL, rows, columns), &params, NULL, &count);
//     size_t bytes = rehearsal_peak(&dry);
Run rehearsal_of(const Run *run);
// With an allowance for small blocks, whose sizes do not follow the input and which need no rehearsal.
size_t rehearsal_peak(const Run *dry);

// A size for people, such as "1.5 GiB".
typedef struct {
    char text[24];
} SizeText;
SizeText memory_describe(size_t bytes);
