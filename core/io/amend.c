#include "core/io/amend.h"

#include "core/base/excerpt.h"
#include "core/io/number_ids.h"
#include "core/io/precedent.h"

typedef struct {
    const Ids *ids;
    char text[SIDE_PREFIX_BYTES + ID_MAX_BYTES];
} Prefixer;

static Text with_prefix(void *context, uint32_t vertex) {
    Prefixer *prefixer = context;
    Text id = strings_at(&prefixer->ids->names, vertex);
    memcpy(prefixer->text, SIDE_PREFIXES[prefixer->ids->sides[vertex]], SIDE_PREFIX_BYTES);
    memcpy(prefixer->text + SIDE_PREFIX_BYTES, id.data, id.size);
    return (Text){prefixer->text, SIDE_PREFIX_BYTES + id.size};
}

// Whether the file spells its ids as the graph serves them, and the first file did not.
static bool brings_prefixes(const Ids *ids, const Ids *base) {
    bool all = !text_starts_with(strings_at(&base->names, 0), "a:a:");
    for (uint32_t vertex = 0; all && vertex < ids->names.count; vertex++) {
        all = text_starts_with(strings_at(&ids->names, vertex), SIDE_PREFIXES[ids->sides[vertex]]);
    }
    return all;
}

static bool add_prefixes(Reader *reader, Ids *ids) {
    Strings names;
    if (strings_collect(reader->run, ids->names.count, with_prefix, &(Prefixer){.ids = ids}, &names)) {
        strings_free(&ids->names);
        ids->names = names;
        reader->builder.report.prefixed = true;
    }
    return run_ok(reader->run);
}

// Spells the file's ids as a two-mode graph does, or refuses them.
static bool match_sides(Reader *reader, Ids *ids) {
    const Ids *base = &reader->amendment->base.graph.ids;
    bool file_has_prefixes = reader->builder.report.prefixed;
    if (reader->options->two_mode != CHOICE_YES) {
        return true;
    }
    if (!ids->sides) {
        return run_fail(reader->run, ERROR_INVALID, "the graph is two-mode, and the file has an edge within a side");
    }
    if (precedent_read(reader, "ids", PREFIXED_IDS)) {
        return file_has_prefixes || brings_prefixes(ids, base) || add_prefixes(reader, ids);
    }
    if (!base->sides) {
        return run_fail(reader->run, ERROR_INVALID,
                        "this two-mode graph was stored by an earlier release, which did not keep its sides; upload it "
                        "once with replace=true");
    }
    return !file_has_prefixes ||
           run_fail(reader->run, ERROR_INVALID,
                    "the file has an id on both sides, so every id of the graph would need a prefix; upload all the "
                    "rows with replace=true");
}

static bool check_spellings_stay(const Reader *reader, const Ids *base) {
    size_t prefix = precedent_read(reader, "ids", PREFIXED_IDS) ? SIDE_PREFIX_BYTES : 0;
    for (uint32_t vertex = 0; !base->numeric && vertex < base->names.count; vertex++) {
        char space[PLAIN_INTEGER_SIZE];
        Text id = strings_at(&base->names, vertex);
        if (plain_integer(text_from(id, prefix), space).data == space) {
            return run_fail(reader->run, ERROR_INVALID,
                            "merge_ids=true would change the graph's id '%s'; spell the ids as the graph does, or "
                            "upload all the rows with replace=true",
                            excerpt(id).text);
        }
    }
    return true;
}

static bool add_rows(Reader *reader, const Ids *ids, ReadGraph *out) {
    const BaseGraph *base = &reader->amendment->base;
    Builder *builder = &reader->builder;
    Choice merge_ids = reader->options->merge_ids;
    return (merge_ids != CHOICE_YES || check_spellings_stay(reader, &base->graph.ids)) &&
           builder_add_to(builder, base, ids, &out->graph, &out->attributes, &out->ledger) &&
           (merge_ids != CHOICE_UNSET || builder->report.named_by || out->graph.edges.rows == base->graph.edges.rows ||
            check_number_ids(reader, &out->graph.ids));
}

bool amend_graph(Reader *reader, Ids *ids, ReadGraph *out) {
    const Amendment *amendment = reader->amendment;
    if (!match_sides(reader, ids)) {
        return false;
    }
    return amendment->remove ? builder_remove_from(&reader->builder, &amendment->base, ids, &out->graph, &out->ledger)
                             : add_rows(reader, ids, out);
}
