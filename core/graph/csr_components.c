// Union-find in which a root only ever points to a smaller vertex. Threads can then link with compare-and-swap, and
// each component ends with its smallest vertex as root, whatever the order.
#include "core/graph/csr.h"

#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/base/util.h"

enum { BLOCK_ENTRIES = 1 << 16, LOOK_AHEAD = 32 };

typedef struct {
    const Csr *a;
    atomic_uint *parent;
} Forest;

static uint32_t parent_of(const Forest *forest, uint32_t vertex) {
    return atomic_load_explicit(&forest->parent[vertex], memory_order_relaxed);
}

static uint32_t find_root(const Forest *forest, uint32_t vertex) {
    for (;;) {
        uint32_t parent = parent_of(forest, vertex);
        uint32_t grandparent = parent_of(forest, parent);
        if (parent == grandparent) {
            return parent;
        }
        atomic_store_explicit(&forest->parent[vertex], grandparent, memory_order_relaxed);
        vertex = grandparent;
    }
}

static void link_rows(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Forest copy = *(const Forest *)context, *forest = &copy;
    const Csr a = *forest->a;
    for (size_t row = begin; row < end; row++) {
        uint32_t own = (uint32_t)row;
        for (uint64_t entry = a.offsets[row], stop = a.offsets[row + 1]; entry < stop; entry++) {
            __builtin_prefetch(forest->parent + csr_column_ahead(&a, entry, LOOK_AHEAD));
            uint32_t other = parent_of(forest, a.columns[entry]);
            if (other == own) {
                continue;
            }
            while (own = find_root(forest, own), other = find_root(forest, other), own != other) {
                uint32_t larger = MAX(own, other);
                atomic_compare_exchange_weak(&forest->parent[larger], &larger, MIN(own, other));
            }
        }
    }
}

bool csr_components(Run *run, const Csr *a, uint32_t *component, uint32_t *count) {
    Forest forest = {a, memory_alloc(run, a->rows, sizeof(atomic_uint))};
    if (!forest.parent) {
        return false;
    }
    for (uint32_t vertex = 0; vertex < a->rows; vertex++) {
        atomic_init(&forest.parent[vertex], vertex);
    }
    bool ok = parallel_for(run, a->rows, csr_grain(a, BLOCK_ENTRIES), link_rows, &forest);
    *count = 0;
    for (uint32_t vertex = 0; ok && vertex < a->rows; vertex++) {
        uint32_t parent = parent_of(&forest, vertex);
        component[vertex] = parent == vertex ? (*count)++ : component[parent];
    }
    memory_free(forest.parent);
    return ok;
}
