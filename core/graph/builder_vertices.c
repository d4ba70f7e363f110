// From keys to vertices. The keys in use are first numbered densely, integers before texts, each with its name.
// Labels or two-mode prefixes may then replace those names, and their order gives the vertices.
#include "core/base/excerpt.h"
#include "core/base/memory.h"
#include "core/base/util.h"
#include "core/graph/builder.h"
#include "core/graph/id_numbers.h"
#include "core/graph/id_order.h"

#include <ctype.h>

enum { AS_SOURCE = 1, AS_TARGET = 2 };

typedef struct {
    const Strings *numbers;
    const IdTable *texts;
} KeyNames;

static Text key_name(void *context, uint32_t index) {
    const KeyNames *names = context;
    return index < names->numbers->count ? strings_at(names->numbers, index)
                                         : id_table_text(names->texts, index - names->numbers->count);
}

static bool number_keys(Builder *builder, Strings *names) {
    Run *run = builder->run;
    KeySpan *spans = builder_spans(builder);
    size_t span_count = builder_block_count(builder) + 1;
    KeyRanks ranks = {0};
    uint32_t *values = NULL;
    Strings numbers = {0};
    if (!spans || !key_ranks_build(run, spans, span_count, &ranks)) {
        goto cleanup;
    }
    if (ranks.count > GRAPH_MAX_VERTICES - builder->texts.count) {
        run_record(run, ERROR_LIMIT, 0, "the graph has more vertices than the limit of %u", GRAPH_MAX_VERTICES);
        goto cleanup;
    }
    values = memory_alloc(run, ranks.count, sizeof *values);
    if (!values || !key_ranks_apply(run, &ranks, spans, span_count)) {
        goto cleanup;
    }
    key_ranks_list(&ranks, values);
    if (builder->texts.count == 0) {
        id_numbers_name(run, values, ranks.count, names);
    } else if (id_numbers_name(run, values, ranks.count, &numbers)) {
        strings_collect(run, ranks.count + builder->texts.count, key_name, &(KeyNames){&numbers, &builder->texts},
                        names);
    }
cleanup:
    strings_free(&numbers);
    memory_free(values);
    key_ranks_free(&ranks);
    memory_free(spans);
    return run_ok(run);
}

static bool any_end_marked(const Builder *builder, const bool *marked) {
    for (size_t b = 0; b < builder_block_count(builder); b++) {
        const ArcBlock *block = builder_block(builder, b);
        for (size_t i = 0; i < block->count; i++) {
            if (marked[block->arcs[i].source] || marked[block->arcs[i].target]) {
                return true;
            }
        }
    }
    return false;
}

// Edges may add a few vertices to those that a file declares, but a file whose edges name none of them is misread.
static bool check_declared(Builder *builder, const Strings *names) {
    Run *run = builder->run;
    bool strict = builder->declared.strict_vertices;
    if (builder_vertex_count(builder) == 0) {
        return true;
    }
    bool *declared = memory_zeroed(run, names->count, sizeof *declared);
    if (!declared) {
        return false;
    }
    for (uint32_t row = 0; row < builder_vertex_count(builder); row++) {
        uint32_t index = builder_vertex_keys(builder)[row];
        if (strict && declared[index]) {
            run_record(run, ERROR_MALFORMED, 0, "two vertices have the id '%s'; give each its own",
                       excerpt(strings_at(names, index)).text);
            break;
        }
        declared[index] = true;
    }
    uint32_t example = 0;
    for (uint32_t index = names->count; index-- > 0;) {
        builder->report.undeclared += !declared[index];
        example = declared[index] ? example : index;
    }
    if (builder->report.undeclared && (strict || !any_end_marked(builder, declared))) {
        run_record(run, ERROR_MALFORMED, 0, "an edge ends at '%s', which is the id of none of the file's vertices",
                   excerpt(strings_at(names, example)).text);
    }
    memory_free(declared);
    return run_ok(run);
}

typedef struct {
    const Strings *names;
    const uint32_t *origin;
    uint32_t first_side; // how many names it has
    char text[SIDE_PREFIX_BYTES + ID_MAX_BYTES];
} Prefixer;

static Text prefixed_name(void *context, uint32_t index) {
    Prefixer *prefixer = context;
    Text name = strings_at(prefixer->names, prefixer->origin[index]);
    memcpy(prefixer->text, SIDE_PREFIXES[index >= prefixer->first_side], SIDE_PREFIX_BYTES);
    memcpy(prefixer->text + SIDE_PREFIX_BYTES, name.data, name.size);
    return (Text){prefixer->text, SIDE_PREFIX_BYTES + name.size};
}

// Gives new numbers, from `next`, to the names on one side.
static uint32_t number_side(const uint8_t *sides, uint32_t count, unsigned side, uint32_t next, uint32_t *number,
                            uint32_t *origin) {
    for (uint32_t i = 0; i < count; i++) {
        if (sides[i] & side) {
            origin[next] = i;
            number[i] = next++;
        }
    }
    return next;
}

static bool separate_sides(Builder *builder, Strings *names) {
    Scratch scratch = {.run = builder->run};
    uint8_t *sides = scratch_zeroed(&scratch, names->count, sizeof *sides);
    uint32_t *as_source = scratch_alloc(&scratch, names->count, sizeof *as_source);
    uint32_t *as_target = scratch_alloc(&scratch, names->count, sizeof *as_target);
    uint32_t *origin = scratch_alloc(&scratch, names->count, 2 * sizeof *origin);
    if (!sides || !as_source || !as_target || !origin) {
        goto cleanup;
    }
    for (size_t b = 0; b < builder_block_count(builder) && run_ok(builder->run); b++) {
        const ArcBlock *block = builder_block(builder, b);
        for (size_t i = 0; i < block->count; i++) {
            sides[block->arcs[i].source] |= AS_SOURCE;
            sides[block->arcs[i].target] |= AS_TARGET;
        }
    }
    Prefixer prefixer = {.names = names, .origin = origin};
    prefixer.first_side = number_side(sides, names->count, AS_SOURCE, 0, as_source, origin);
    uint32_t count = number_side(sides, names->count, AS_TARGET, prefixer.first_side, as_target, origin);
    builder->report.smaller_side = MIN(prefixer.first_side, count - prefixer.first_side);
    for (uint32_t i = 0; i < names->count; i++) {
        builder->report.shared_texts +=
            sides[i] == (AS_SOURCE | AS_TARGET) && !isdigit((unsigned char)strings_at(names, i).data[0]);
    }
    Strings prefixed;
    if (count > names->count && builder_map_ends(builder, as_source, as_target) &&
        strings_collect(builder->run, count, prefixed_name, &prefixer, &prefixed)) {
        strings_free(names);
        *names = prefixed;
        builder->report.prefixed = true;
    }
cleanup:
    scratch_free(&scratch);
    return run_ok(builder->run);
}

static bool all_usable(const Strings *labels) {
    for (uint32_t i = 0; i < labels->count; i++) {
        Text label = strings_at(labels, i);
        if (label.size == 0 || label.size > ID_MAX_BYTES) {
            return false;
        }
    }
    return true;
}

// Leaves `ids` empty unless the attribute gives every vertex a name of its own.
static void order_by_attribute(Builder *builder, const char *name, uint32_t count, Ids *ids, uint32_t *vertex_of) {
    uint32_t column = id_table_find(&builder->attributes.names, text_of(name));
    Strings labels = {0};
    if (column != ID_ABSENT &&
        attribute_store_values(&builder->attributes, column, builder_vertex_keys(builder), count, &labels) &&
        all_usable(&labels) && ids_order(builder->run, &labels, ids, vertex_of)) {
        if (ids->names.count == count) {
            attribute_store_clear(&builder->attributes, column);
            builder->report.named_by = name;
        } else {
            strings_free(&ids->names);
        }
    }
    strings_free(&labels);
}

static bool order_names(Builder *builder, Strings *names, bool in_order, Ids *ids) {
    static const char *const label_names[] = {"label", "name"};
    uint32_t *vertex_of = memory_alloc(builder->run, names->count, sizeof *vertex_of);
    if (!vertex_of) {
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(label_names); i++) {
        if (!builder->report.named_by && (builder->declared.labels_are_ids || (i && builder->declared.names_are_ids))) {
            order_by_attribute(builder, label_names[i], names->count, ids, vertex_of);
        }
    }
    if (!builder->report.named_by && in_order) {
        *ids = (Ids){*names, true, NULL};
        *names = (Strings){0};
    } else if (run_ok(builder->run) && (builder->report.named_by || ids_order(builder->run, names, ids, vertex_of))) {
        builder->report.respelt = names->count - ids->names.count;
        builder_renumber(builder, vertex_of);
    }
    memory_free(vertex_of);
    return run_ok(builder->run);
}

bool builder_settle_vertices(Builder *builder, Ids *ids) {
    Strings names = {0};
    bool ok = number_keys(builder, &names);
    bool integers = builder->texts.count == 0, two_mode = builder->declared.two_mode;
    id_table_free(&builder->texts);
    if (ok && names.count == 0) {
        ok = run_fail(builder->run, ERROR_MALFORMED, "the file has no edges and no vertices");
    }
    ok = ok && check_declared(builder, &names) &&
         (!two_mode || builder_vertex_count(builder) || separate_sides(builder, &names)) &&
         order_names(builder, &names, integers && !builder->report.prefixed, ids) &&
         (!two_mode || builder_settle_sides(builder, ids));
    strings_free(&names);
    return ok;
}
