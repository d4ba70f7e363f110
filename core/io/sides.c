#include "core/io/sides.h"

#include "core/base/memory.h"
#include "core/base/util.h"

#include <math.h>
#include <stdio.h>

enum { FEWEST_TELLING_EDGES = 50, IDS_TO_A_NAMESAKE = 5, BEYOND_CHANCE = 4 };

// Sides that are numbered apart seldom end within this share of each other; the ends of one-mode edges mostly do.
static const double NEARLY_ALL = 0.8;

// Logs of ratings are published without a header as user, item, a few stars and a time.
static bool holds_ratings(const Survey *survey, const ColumnUse *use) {
    enum { MOST_STARS = 10, FEWEST_GRADES = 3 };
    if (!use->weight_by_position || use->weight + 1 == survey->width) {
        return false;
    }
    const Profile *stars = &survey->columns[use->weight];
    return stars->least >= 0 && stars->most <= MOST_STARS && stars->distinct >= FEWEST_GRADES &&
           stars->distinct <= MOST_STARS && profile_time_likeness(stars + 1) == TIME_SURELY;
}

void sides_from_columns(Reader *reader, const Survey *survey, const ColumnUse *use) {
    reader->kinds = holds_ratings(survey, use)
                        ? KINDS_UNKNOWN
                        : names_kinds(survey->columns[use->source].name, survey->columns[use->target].name);
    reader->builder.declared.two_mode |= reader->kinds == KINDS_TWO;
}

// The last edges come first, since a sorted file has its highest sources there.
static bool both_ends_reach(const Builder *builder, uint32_t vertex) {
    bool source = false, target = false;
    for (size_t b = builder_block_count(builder); b-- > 0;) {
        const ArcBlock *block = builder_block(builder, b);
        for (size_t i = block->count; i-- > 0;) {
            source |= block->arcs[i].source >= vertex;
            target |= block->arcs[i].target >= vertex;
            if (source && target) {
                return true;
            }
        }
    }
    return false;
}

typedef struct {
    uint64_t edges, loops, upward;
    double chance_loops; // that two independent numberings would give
    uint32_t shared;     // a vertex at both ends, or NO_VERTEX
} Meetings;

static bool count_meetings(const Builder *builder, uint32_t vertices, Meetings *out) {
    Arc *degrees = memory_zeroed(builder->run, vertices, sizeof *degrees);
    *out = (Meetings){.shared = NO_VERTEX};
    for (size_t b = 0; degrees && b < builder_block_count(builder) && run_ok(builder->run); b++) {
        const ArcBlock *block = builder_block(builder, b);
        for (const Arc *arc = block->arcs; arc < block->arcs + block->count; arc++) {
            degrees[arc->source].source++;
            degrees[arc->target].target++;
            out->loops += arc->source == arc->target;
            out->upward += arc->source < arc->target;
        }
        out->edges += block->count;
    }
    for (uint32_t vertex = vertices; degrees && vertex-- > 0;) {
        out->chance_loops += (double)degrees[vertex].source * degrees[vertex].target / (double)MAX(out->edges, 1);
        out->shared = degrees[vertex].source && degrees[vertex].target ? vertex : out->shared;
    }
    memory_free(degrees);
    return run_ok(builder->run);
}

// The less the names say, the more the numbers must. Edges that all run one way come from one numbering.
static bool may_be_numbered_apart(Kinds kinds, bool same_range, const Meetings *met) {
    bool ordered = met->upward == 0 || met->upward + met->loops == met->edges;
    if (kinds == KINDS_LIKELY_TWO) {
        return !same_range || met->loops || met->edges < FEWEST_TELLING_EDGES;
    }
    if (kinds == KINDS_UNKNOWN) {
        return same_range ? met->loops && !ordered : met->loops || !ordered;
    }
    double loops = (double)met->loops;
    return !ordered && met->edges >= FEWEST_TELLING_EDGES && loops > met->chance_loops / BEYOND_CHANCE &&
           loops < BEYOND_CHANCE * (met->chance_loops + 1);
}

static bool ask(Reader *reader, bool likelier, const char *evidence) {
    for (int i = 0; i < 2; i++, likelier = !likelier) {
        input_offer(reader->input, one_option("two_mode", likelier ? "true" : "false"),
                    likelier ? "The ends are two kinds of thing, each with its own ids"
                             : "An id is the same vertex at either end");
    }
    return run_fail(reader->run, ERROR_AMBIGUOUS,
                    "%s; say two_mode=true if they are two kinds of thing, such as users and films, or two_mode=false "
                    "if an id is the same vertex at either end",
                    evidence);
}

bool check_sides(Reader *reader, const Ids *ids) {
    const Builder *builder = &reader->builder;
    if (reader->kinds == KINDS_TWO) { // a user may share a name with a band, but not many do
        const BuildReport *report = &builder->report;
        return report->shared_texts * (uint64_t)IDS_TO_A_NAMESAKE <= report->smaller_side ||
               ask(reader, false, "the names of the two ends differ, yet many ids are at both");
    }
    if (reader->kinds == KINDS_SAME || !ids->numeric || builder->declared.two_mode ||
        builder->declared.direction != DIRECTION_UNKNOWN) {
        return true;
    }
    bool same_range = both_ends_reach(builder, (uint32_t)ceil(NEARLY_ALL * (ids->names.count - 1)));
    Meetings met;
    if (same_range && reader->kinds == KINDS_UNNAMED) {
        return true;
    }
    return count_meetings(builder, ids->names.count, &met) &&
           (met.shared == NO_VERTEX || !may_be_numbered_apart(reader->kinds, same_range, &met) ||
            ask(reader, !same_range || reader->kinds == KINDS_LIKELY_TWO,
                "the two ends have numbers in common, but may be numbered separately"));
}

static Text side_at(void *sides, uint32_t vertex) {
    return text_of(SIDE_NAMES[((const uint8_t *)sides)[vertex]]);
}

static bool repeats_sides(const Attribute *column, const Ids *ids) {
    for (uint32_t i = 0; i < column->values.count; i++) {
        Text value = strings_at(&column->values, i);
        if (value.size && !text_equal(value, side_at(ids->sides, attribute_vertex(column, i)))) {
            return false;
        }
    }
    return true;
}

bool make_way_for_sides(Run *run, const Ids *ids, Attributes *attributes, json_t *reading) {
    Attribute *column = ids->sides ? attributes_find(attributes, SIDE_ATTRIBUTE) : NULL;
    if (!column) {
        return true;
    }
    if (repeats_sides(column, ids)) {
        attributes_remove(attributes, column);
        return true;
    }
    enum { NAME_SIZE = sizeof SIDE_ATTRIBUTE "_4294967295" };
    char *name = memory_alloc(run, NAME_SIZE, 1);
    if (!name) {
        return false;
    }
    unsigned number = 2;
    do {
        snprintf(name, NAME_SIZE, SIDE_ATTRIBUTE "_%u", number++);
    } while (attributes_find(attributes, name));
    memory_free(column->name);
    column->name = name;
    return reading_set(run, reading, "renamed", json_pack("{ss}", SIDE_ATTRIBUTE, name));
}

bool add_side_attribute(Run *run, const Ids *ids, Attributes *attributes, json_t *reading) {
    if (!ids->sides) {
        return true;
    }
    json_int_t second = 0;
    for (uint32_t vertex = 0; vertex < ids->names.count; vertex++) {
        second += ids->sides[vertex];
    }
    Strings values;
    return make_way_for_sides(run, ids, attributes, reading) &&
           strings_collect(run, ids->names.count, side_at, ids->sides, &values) &&
           attributes_add(run, attributes, text_of(SIDE_ATTRIBUTE), &values) &&
           reading_set(run, reading, "two_mode", json_true()) &&
           reading_set(run, reading, "sides",
                       json_pack("{sI sI}", SIDE_NAMES[SIDE_A], ids->names.count - second, SIDE_NAMES[SIDE_B], second));
}
