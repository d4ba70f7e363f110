#include "core/base/parallel.h"
#include "core/base/util.h"
#include "core/graph/csr.h"
#include "core/graph/union_find.h"

enum { BLOCK_ENTRIES = 1 << 16, LOOK_AHEAD = 32 };

typedef struct {
    const Csr *a;
    uint32_t *parents;
} Forest;

static void link_rows(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Forest *forest = context;
    const Csr a = *forest->a;
    uint32_t *parents = forest->parents;
    for (size_t row = begin; row < end; row++) {
        uint32_t own = (uint32_t)row;
        for (uint64_t entry = a.offsets[row], stop = a.offsets[row + 1]; entry < stop; entry++) {
            __builtin_prefetch(parents + csr_column_ahead(&a, entry, LOOK_AHEAD));
            uint32_t other = union_find_parent(parents, a.columns[entry]);
            own = other == own ? own : union_find_join(parents, own, other);
        }
    }
}

bool csr_components(Run *run, const Csr *a, uint32_t *component, uint32_t *count) {
    fill_identity(component, a->rows);
    bool ok = parallel_for(run, a->rows, csr_grain(a, BLOCK_ENTRIES), link_rows, &(Forest){a, component});
    *count = union_find_label(component, a->rows, component);
    return ok;
}
