#include "core/graph/id_order.h"

#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/base/sort.h"
#include "core/base/util.h"
#include "core/graph/id_table.h"

#include <utf8proc.h>

enum {
    DIGIT_BYTES = 4,
    AHEAD = 16,
    PARALLEL_RANGE = 1 << 15,
    GRAIN = 1 << 13,
    FIRST_COMBINING_BYTE = 0xcc, // text without such a byte is composed already
    SPELLING_CODES = 2 * ID_MAX_BYTES,
};

typedef struct {
    utf8proc_int32_t codes[SPELLING_CODES + 1];
} Spelling;

// The id in another normal form, held in `space`; the id itself if it does not fit.
static Text respell(Text id, utf8proc_option_t form, Spelling *space) {
    form |= UTF8PROC_STABLE;
    utf8proc_ssize_t size = utf8proc_decompose((const uint8_t *)id.data, id.size, space->codes, SPELLING_CODES, form);
    if (size < 0 || size > SPELLING_CODES) {
        return id;
    }
    size = utf8proc_reencode(space->codes, size, form);
    return size < 0 ? id : (Text){(const char *)space->codes, size};
}

static Text composed(Text id, Spelling *space) {
    unsigned char highest = 0;
    for (size_t i = 0; i < id.size; i++) {
        highest = MAX(highest, (unsigned char)id.data[i]);
    }
    return highest < FIRST_COMBINING_BYTE ? id : respell(id, UTF8PROC_COMPOSE, space);
}

uint32_t ids_find_equivalent(const Ids *ids, Text id) {
    Spelling space;
    uint32_t vertex = ids_find(ids, id);
    if (vertex == NO_VERTEX && !ids->numeric) {
        vertex = ids_find(ids, composed(id, &space));
    }
    if (vertex == NO_VERTEX && !ids->numeric) {
        vertex = ids_find(ids, respell(id, UTF8PROC_DECOMPOSE, &space));
    }
    return vertex;
}

// The names are sorted four bytes at a time, and then each run of ties by the next four.
typedef struct {
    Run *run;
    const Strings *names;
    bool numeric;
    bool *repeats; // whether each place has the same name as the one before
    uint32_t *digits;
    uint32_t *order; // positions in `names`
} Sorter;

typedef struct {
    const Sorter *sorter;
    size_t first, count, depth;
    const uint8_t *starts; // whether a run of ties begins at each item
} Range;

// Integers begin with a digit for their sign and length. 0 means that the name has ended.
static uint32_t digit_at(const Sorter *sorter, Text name, size_t depth) {
    bool negative = sorter->numeric && name.data[0] == '-';
    if (sorter->numeric && depth-- == 0) {
        return negative ? INT32_MAX - name.size : INT32_MAX + name.size;
    }
    uint32_t digit = 0;
    for (size_t i = depth * DIGIT_BYTES; i < (depth + 1) * DIGIT_BYTES; i++) {
        digit = digit << 8 | (i < name.size ? (unsigned char)name.data[i] : 0);
    }
    return negative && digit ? ~digit : digit;
}

static void sort_range(const Sorter *sorter, size_t first, size_t count, size_t depth);

static void sort_ties(void *context, size_t begin, size_t end, unsigned slot) {
    (void)slot;
    const Range *range = context;
    for (size_t i = begin; i < end; i++) {
        if (range->starts[i]) {
            size_t stop = i + 1;
            while (stop < range->count && !range->starts[stop]) {
                stop++;
            }
            sort_range(range->sorter, range->first + i, stop - i, range->depth + 1);
        }
    }
}

static void sort_ties_in_parallel(const Sorter *sorter, size_t first, size_t count, size_t depth) {
    const uint32_t *digits = sorter->digits + first;
    uint8_t *starts = memory_alloc(sorter->run, count, sizeof *starts);
    if (starts) {
        for (size_t i = 0; i < count; i++) {
            starts[i] = i == 0 || digits[i] != digits[i - 1];
        }
        parallel_for(sorter->run, count, GRAIN, sort_ties, &(Range){sorter, first, count, depth, starts});
    }
    memory_free(starts);
}

static void sort_range(const Sorter *sorter, size_t first, size_t count, size_t depth) {
    uint32_t *digits = sorter->digits + first;
    for (;; depth++) {
        if (count < 2 || !run_ok(sorter->run)) {
            return;
        }
        bool differ = false;
        for (size_t i = 0; i < count; i++) {
            digits[i] = digit_at(sorter, strings_at(sorter->names, sorter->order[first + i]), depth);
            differ |= digits[i] != digits[0];
        }
        if (differ) {
            break;
        }
        if (digits[0] == 0) {
            memset(sorter->repeats + first + 1, true, count - 1);
            return;
        }
    }
    order_by_keys(sorter->run, digits, sorter->order + first, count);
    if (count >= PARALLEL_RANGE) {
        sort_ties_in_parallel(sorter, first, count, depth);
        return;
    }
    for (size_t begin = 0, end = 0; begin < count; begin = end) {
        while (end < count && digits[end] == digits[begin]) {
            end++;
        }
        sort_range(sorter, first + begin, end - begin, depth + 1);
    }
}

typedef struct {
    const Strings *names;
    const uint32_t *kept;
    uint32_t count;
} Selection;

static Text selected_name(void *context, uint32_t index) {
    const Selection *selection = context;
    const Strings *names = selection->names;
    __builtin_prefetch(names->offsets + selection->kept[MIN(index + 2 * AHEAD, selection->count - 1)]);
    __builtin_prefetch(names->bytes + names->offsets[selection->kept[MIN(index + AHEAD, selection->count - 1)]]);
    return strings_at(names, selection->kept[index]);
}

static bool sort_distinct(Run *run, const Strings *names, Ids *out, uint32_t *vertex_of) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    Sorter sorter = {run,
                     names,
                     true,
                     scratch_zeroed(&scratch, names->count, sizeof(bool)),
                     .digits = scratch_alloc(&scratch, names->count, sizeof(uint32_t)),
                     .order = scratch_alloc(&scratch, names->count, sizeof(uint32_t))};
    if (!sorter.repeats || !sorter.digits || !sorter.order) {
        return false;
    }
    for (uint32_t i = 0; i < names->count; i++) {
        sorter.numeric = sorter.numeric && id_is_integer(strings_at(names, i));
        sorter.order[i] = i;
    }
    sort_range(&sorter, 0, names->count, 0);
    uint32_t *kept = sorter.digits, count = 0;
    for (uint32_t i = 0; i < names->count; i++) {
        uint32_t name = sorter.order[i];
        if (!sorter.repeats[i]) {
            kept[count++] = name;
        }
        vertex_of[name] = count - 1;
    }
    out->numeric = sorter.numeric;
    return run_ok(run) && strings_collect(run, count, selected_name, &(Selection){names, kept, count}, &out->names);
}

// Sets twin[v] to the vertex that stands for v: its composed spelling, or else the first of its equivalents.
static bool find_twins(Run *run, const Ids *ids, uint32_t *twin) {
    SCOPED(id_table_free) IdTable absent = {.run = run}; // composed spellings that are no vertex
    SCOPED(buffer_free) Buffer firsts = {.run = run};
    Spelling space;
    for (uint32_t v = 0; v < ids->names.count && run_ok(run); v++) {
        Text id = strings_at(&ids->names, v), spelling = composed(id, &space);
        twin[v] = spelling.data == id.data || text_equal(spelling, id) ? v : ids_find(ids, spelling);
        uint32_t known = absent.count, number;
        if (twin[v] == NO_VERTEX && id_table_add(&absent, spelling, &number) &&
            (number < known || buffer_append(&firsts, &v, sizeof v)) && firsts.data) {
            twin[v] = ((const uint32_t *)firsts.data)[number];
        }
    }
    return run_ok(run);
}

static bool merge_twins(Run *run, Ids *ids, uint32_t *vertex_of, uint32_t name_count) {
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    uint32_t *twin = scratch_alloc(&scratch, ids->names.count, sizeof *twin);
    uint32_t *kept = scratch_alloc(&scratch, ids->names.count, sizeof *kept);
    uint32_t *moved = scratch_alloc(&scratch, ids->names.count, sizeof *moved), count = 0;
    if (!twin || !kept || !moved || !find_twins(run, ids, twin)) {
        return false;
    }
    for (uint32_t v = 0; v < ids->names.count; v++) {
        if (twin[v] == v) {
            moved[v] = count;
            kept[count++] = v;
        }
    }
    Strings merged;
    if (count < ids->names.count &&
        strings_collect(run, count, selected_name, &(Selection){&ids->names, kept, count}, &merged)) {
        strings_free(&ids->names);
        ids->names = merged;
        for (uint32_t i = 0; i < name_count; i++) {
            vertex_of[i] = moved[twin[vertex_of[i]]];
        }
    }
    return run_ok(run);
}

bool ids_order(Run *run, const Strings *names, Ids *out, uint32_t *vertex_of) {
    *out = (Ids){0};
    if (sort_distinct(run, names, out, vertex_of) && (out->numeric || merge_twins(run, out, vertex_of, names->count))) {
        return true;
    }
    strings_free(&out->names);
    return false;
}

static Text name_at(void *names, uint32_t index) {
    return strings_at(names, index);
}

bool ids_copy(Run *run, const Ids *ids, Ids *out) {
    *out = (Ids){.numeric = ids->numeric, .sides = ids->sides ? memory_alloc(run, ids->names.count, 1) : NULL};
    if (ids->sides && out->sides) {
        memcpy(out->sides, ids->sides, ids->names.count);
    }
    return run_ok(run) && strings_collect(run, ids->names.count, name_at, (void *)&ids->names, &out->names);
}
