#include "core/attributes/readers.h"

#include "core/base/util.h"

Terms *terms_read(Scratch *holder, const Attribute *columns, size_t count, uint32_t vertices) {
    Terms *all = scratch_zeroed(holder, count, sizeof *all);
    for (size_t i = 0; i < count && run_ok(holder->run); i++) {
        Terms *terms = &all[i];
        terms->column = &columns[i];
        terms->offsets = scratch_zeroed(holder, (size_t)columns[i].values.count + 1, sizeof *terms->offsets);
        if (terms->offsets && terms_read_numbers(holder, terms) && !terms->entries) {
            terms_read_text(holder, vertices, terms);
        }
    }
    return run_ok(holder->run) ? all : NULL;
}

size_t terms_rehearse(Scratch *holder, const ColumnShape *shapes, size_t count) {
    size_t terms = 0;
    scratch_alloc(holder, count, sizeof(Terms));
    for (const ColumnShape *shape = shapes; shape < shapes + count; shape++) {
        Run nowhere = rehearsal_of(NULL);
        size_t entries = MAX(terms_rehearse_numbers(&nowhere, *shape), terms_rehearse_text(&nowhere, *shape));
        scratch_alloc(holder, shape->values + 1, sizeof(uint64_t));
        scratch_alloc(holder, entries, sizeof(Term));
        terms_rehearse_numbers(holder->run, *shape);
        terms_rehearse_text(holder->run, *shape);
        terms += MIN(entries, TERMS_MAX);
    }
    return terms;
}
