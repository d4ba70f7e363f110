#include "core/base/memory.h"

#include "core/base/util.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
enum { USES_ROOM = false }; // overruns show only on the heap
#else
enum { USES_ROOM = true };
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#endif

enum { ALIGNMENT = 64, PAGE = 4096, HUGE_PAGES_FROM = 4 << 20, SMALL_BLOCKS = 128 << 10 };

// Sits just before each block.
typedef struct {
    char *base; // as malloc gave it
    Budget *budget;
    size_t size;
    void *older; // the previous block of its Scratch
} Header;

enum { OVERHEAD = sizeof(Header) + ALIGNMENT };

static Header *header_of(const void *block) {
    return (Header *)block - 1;
}

static char *block_in(char *base) {
    char *start = base + sizeof(Header);
    return start + (-(uintptr_t)start % ALIGNMENT);
}

static size_t bytes_of(size_t count, size_t size) {
    size_t bytes = 0;
    return __builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2 ? SIZE_MAX / 2 : bytes;
}

static bool charge(Run *run, size_t bytes) {
    return budget_charge(run->budget, bytes) ||
           run_fail(run, ERROR_MEMORY, "another %s does not fit in the memory budget of %s; raise --memory",
                    memory_describe(bytes).text, memory_describe(run->budget->limit).text);
}

static void *refuse(Run *run, size_t charged) {
    budget_refund(run->budget, charged);
    run_record(run, ERROR_MEMORY, 0, "the machine has no memory for another %s", memory_describe(charged).text);
    return NULL;
}

static void *adopt(Run *run, char *base, size_t bytes) {
    char *block = block_in(base);
    *header_of(block) = (Header){.base = base, .budget = run->budget, .size = bytes};
    // Without this, the alignment's slack would hide small overruns.
    ASAN_POISON_MEMORY_REGION(block + bytes, OVERHEAD - (size_t)(block - base));
    if (bytes >= HUGE_PAGES_FROM) {
        size_t lead = (uintptr_t)base % PAGE;
        madvise(base - lead, lead + bytes + OVERHEAD, MADV_HUGEPAGE);
    }
    return block;
}

static void *allocate(Run *run, size_t bytes, bool zeroed) {
    if (run->rehearsal) {
        run->held += bytes + OVERHEAD;
        run->peak = MAX(run->peak, run->held);
        return NULL;
    }
    if (!charge(run, bytes + OVERHEAD)) {
        return NULL;
    }
    char *base = zeroed ? calloc(1, bytes + OVERHEAD) : malloc(bytes + OVERHEAD);
    return base ? adopt(run, base, bytes) : refuse(run, bytes + OVERHEAD);
}

size_t memory_charged(const void *block) {
    return header_of(block)->size + OVERHEAD;
}

void *memory_alloc(Run *run, size_t count, size_t size) {
    return allocate(run, bytes_of(count, size), false);
}

void *memory_zeroed(Run *run, size_t count, size_t size) {
    return allocate(run, bytes_of(count, size), true);
}

void *memory_resize(Run *run, void *block, size_t count, size_t size) {
    if (!block) {
        return memory_alloc(run, count, size);
    }
    Header old = *header_of(block);
    size_t bytes = bytes_of(count, size);
    size_t growth = bytes > old.size ? bytes - old.size : 0;
    size_t lead = (size_t)((char *)block - old.base);
    if (growth && !charge(run, growth)) {
        return NULL;
    }
    ASAN_UNPOISON_MEMORY_REGION(old.base, old.size + OVERHEAD);
    char *base = realloc(old.base, bytes + OVERHEAD);
    if (!base) {
        return refuse(run, growth);
    }
    budget_refund(old.budget, old.size + growth - bytes);
    if (block_in(base) != base + lead) {
        memmove(block_in(base), base + lead, MIN(bytes, old.size));
    }
    return adopt(run, base, bytes);
}

void memory_free(const void *block) {
    if (block) {
        Header header = *header_of(block);
        free(header.base);
        budget_refund(header.budget, header.size + OVERHEAD);
    }
}

static void *scratch_take(Scratch *scratch, size_t bytes, bool zeroed) {
    if (USES_ROOM && bytes < scratch->room_size - scratch->room_used && !scratch->run->rehearsal) {
        char *start = scratch->room + scratch->room_used;
        scratch->room_used = MIN(scratch->room_used + (bytes / ALIGNMENT + 1) * ALIGNMENT, scratch->room_size);
        return zeroed ? memset(start, 0, bytes) : start;
    }
    void *block = allocate(scratch->run, bytes, zeroed);
    scratch->counted += scratch->run->rehearsal ? bytes + OVERHEAD : 0;
    if (block) {
        header_of(block)->older = scratch->newest;
        scratch->newest = block;
    }
    return block;
}

void *scratch_alloc(Scratch *scratch, size_t count, size_t size) {
    return scratch_take(scratch, bytes_of(count, size), false);
}

void *scratch_zeroed(Scratch *scratch, size_t count, size_t size) {
    return scratch_take(scratch, bytes_of(count, size), true);
}

void scratch_free(Scratch *scratch) {
    scratch->room_used = 0;
    while (scratch->newest) {
        void *block = scratch->newest;
        scratch->newest = header_of(block)->older;
        memory_free(block);
    }
    if (scratch->counted) {
        scratch->run->held -= scratch->counted;
        scratch->counted = 0;
    }
}

Run rehearsal_of(const Run *run) {
    return (Run){.pool = run ? run->pool : NULL, .stopped = true, .rehearsal = true};
}

size_t rehearsal_peak(const Run *dry) {
    return dry->peak + SMALL_BLOCKS;
}

SizeText memory_describe(size_t bytes) {
    static const char *const UNITS[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double amount = (double)bytes;
    size_t unit = 0;
    while (amount >= 1024) {
        amount /= 1024;
        unit++;
    }
    SizeText size;
    snprintf(size.text, sizeof size.text, "%.*f %s", amount == (double)(size_t)amount ? 0 : 1, amount, UNITS[unit]);
    return size;
}
