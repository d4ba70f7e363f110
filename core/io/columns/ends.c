// Every pair of columns gets points for being the ends of the edges: each column for looking like ids, and the pair for
// its names, the ids that it shares and its place in the row. A point is about a doubling of the odds.
#include "core/io/columns/columns.h"

#include "core/base/util.h"
#include "core/io/columns/end_names.h"
#include "core/io/precedent.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_COLUMNS = 64, MAX_OFFERED = 6, TOY_ROWS = 10, MANY_ROWS = 20, FEW_VALUES = 16, FEWEST_SHARED_NUMBERS = 3 };

static const double RULED_OUT = -6, UNLIKELY = -4, KNOWN_NAMES = 10, REVERSED_NAMES = 7, PARALLEL_NAMES = 3;
static const double SHARED_TEXTS = 6, SHARED_NUMBERS = 4; // small numbers also meet by chance
static const double COLUMN_PASSED = 3, MOST_FOR_PLACE = 4;
// The lead that settles the matter: for the first columns that could be ends, or known names; and for any other pair.
static const double USUAL_LEAD = 2, UNUSUAL_LEAD = 4, WORTH_OFFERING = 8;

typedef struct {
    size_t source, target;
    double points;
    bool usual;
} Pair;

typedef struct {
    const Survey *survey;
    size_t width;
    double points[MAX_COLUMNS];
    size_t named_source, named_target;
} Scales;

// A few rows of bare numbers show nothing by their values.
static bool is_toy(const Survey *survey) {
    return survey->columns[0].name.size <= 1 && survey->rows <= TOY_ROWS && survey->width <= 3;
}

static double name_points(const Survey *survey, size_t c) {
    const Profile *column = &survey->columns[c];
    switch (column->meaning) {
    case MEANS_VERTEX:
        return 1;
    case MEANS_KEY:
        return 0;
    case MEANS_ROW: // "id,friend" names a vertex
        return column->counting ? UNLIKELY : column->distinct == survey->rows ? UNLIKELY / 2 : 0;
    case MEANS_NOTHING:
        return survey->named && column->name.size == 0 ? RULED_OUT : 0;
    case MEANS_WEIGHT:
    case MEANS_MEASURE:
    case MEANS_PLACE:
        return profile_is_numeric(column) ? RULED_OUT : 0;
    default:
        return UNLIKELY;
    }
}

static double content_points(const Survey *survey, size_t c) {
    const Profile *column = &survey->columns[c];
    TimeLikeness time = profile_time_likeness(column);
    if (2 * column->blanks > survey->rows || (column->fractions && profile_is_numeric(column)) ||
        2 * column->flags > survey->rows || 2 * column->dates > survey->rows) {
        return RULED_OUT;
    }
    if (time != TIME_NONE) {
        return time == TIME_SURELY ? UNLIKELY : UNLIKELY / 2;
    }
    bool before_texts = c + 2 < survey->width && column[1].texts && column[2].texts;
    if (column->counting && c + 2 < survey->width &&
        column->meaning != MEANS_VERTEX) { // or the vertices of a path or tree, if the next has numbers too
        return before_texts ? UNLIKELY : is_toy(survey) ? 0 : UNLIKELY / 2;
    }
    if (column->distinct == survey->rows && survey->rows >= MANY_ROWS) {
        return -1; // a key or a note of each row
    }
    // Few values are a category, unless they come in runs, as the first sources of a sorted file do.
    double scarcity = log2(MIN(survey->rows / 2.0, FEW_VALUES) / (double)MAX(column->distinct, 1));
    return -fmin(fmax(scarcity, 0), column->runs == column->distinct && column->numbers && !before_texts ? 0.5 : 3);
}

// Among very many numbered vertices the first rows repeat few, but both ends reach about as high.
static bool have_one_wide_range(const Survey *survey, const Profile *left, const Profile *right) {
    static const double NEARLY = 0.8, IDS_TO_A_ROW = 4;
    double lower = fmin(left->most, right->most);
    return survey->rows >= MANY_ROWS && left->numbers == survey->rows && right->numbers == survey->rows &&
           !left->fractions && !right->fractions && 2 * MIN(left->distinct, right->distinct) > survey->rows &&
           !profile_time_likeness(left) && !profile_time_likeness(right) &&
           lower > IDS_TO_A_ROW * (double)survey->rows && lower > NEARLY * fmax(left->most, right->most);
}

static double shared_points(const Survey *survey, size_t a, size_t b) {
    const Profile *left = &survey->columns[a], *right = &survey->columns[b];
    size_t shared = survey_shared(survey, a, b), fewer = MIN(left->distinct, right->distinct);
    if (survey->named && profile_time_likeness(left) && profile_time_likeness(right)) {
        return 0;
    }
    if (have_one_wide_range(survey, left, right)) {
        return SHARED_NUMBERS;
    }
    if (shared == 0) {
        return 0;
    }
    if (!profile_is_numeric(left) && !profile_is_numeric(right)) {
        return SHARED_TEXTS * fmin(1, shared / 2.0) * fmin(1, 3.0 * shared / fewer);
    }
    // The first rows of a sorted file have few sources, so there it is enough that those are among the targets.
    size_t scale =
        left->rising && !left->counting && !survey->whole ? left->distinct : MAX(left->distinct, right->distinct);
    return shared < FEWEST_SHARED_NUMBERS || is_toy(survey) ? 0 : SHARED_NUMBERS * fmin(1, 3.0 * shared / scale);
}

// An id and a name, say, of the same thing.
static bool are_aliases(const Survey *survey, size_t a, size_t b) {
    return a == b || (survey->columns[a].distinct == survey->columns[b].distinct && survey_determines(survey, a, b, 2));
}

// The middle of "cat eats mouse": words, with no more variety than those after them.
static bool may_be_relation(const Survey *survey, size_t c) {
    const Profile *column = &survey->columns[c];
    return c > 0 && c + 1 < survey->width && column->numbers == 0 && column[1].texts && column[-1].texts &&
           column->distinct <= column[1].distinct && column->meaning != MEANS_VERTEX;
}

// What speaks against passing over the columns before and between the pair.
static double place_cost(const Scales *scales, size_t a, size_t b) {
    double cost = 0;
    for (size_t c = 0; c < b && cost < MOST_FOR_PLACE; c++) {
        if (c != a && scales->points[c] > UNLIKELY && !(c > a && are_aliases(scales->survey, a, c))) {
            bool halved = scales->points[c] <= UNLIKELY / 2 || (c > a && may_be_relation(scales->survey, c));
            cost += halved ? COLUMN_PASSED / 2 : COLUMN_PASSED;
        }
    }
    return fmin(cost, MOST_FOR_PLACE);
}

static Pair weigh_pair(const Scales *scales, size_t a, size_t b) {
    const Survey *survey = scales->survey;
    double cost = place_cost(scales, a, b), shared = shared_points(survey, a, b);
    Pair pair = {a, b, scales->points[a] + scales->points[b] + shared - cost, cost == 0};
    if (MIN(scales->named_source, scales->named_target) == a && MAX(scales->named_source, scales->named_target) == b) {
        return (Pair){scales->named_source, scales->named_target,
                      pair.points + (scales->named_source == a ? KNOWN_NAMES : REVERSED_NAMES), true};
    }
    pair.points += names_are_parallel(survey->columns[a].name, survey->columns[b].name) ? PARALLEL_NAMES : 0;
    pair.points += shared == 0 && are_aliases(survey, a, b) ? UNLIKELY : 0;
    return pair;
}

static int by_points(const void *left, const void *right) {
    const Pair *a = left, *b = right;
    if (a->points != b->points) {
        return a->points > b->points ? -1 : 1;
    }
    return a->source != b->source ? (int)a->source - (int)b->source : (int)a->target - (int)b->target;
}

static bool is_same_graph(const Survey *survey, const Pair *a, const Pair *b) {
    return (are_aliases(survey, a->source, b->source) && are_aliases(survey, a->target, b->target)) ||
           (are_aliases(survey, a->source, b->target) && are_aliases(survey, a->target, b->source));
}

// Whether a third column has the pair's ids, as when each row lists neighbours or ids hold the separator.
static bool ids_run_on(const Scales *scales, const Pair *pair) {
    const Survey *survey = scales->survey;
    size_t next = pair->target + 1;
    return !survey->named && pair->source == 0 && pair->target == 1 && next < scales->width &&
           survey->columns[next].texts &&
           shared_points(survey, 0, next) + shared_points(survey, 1, next) >= SHARED_TEXTS;
}

// The best pair of a table that has lost a column is an end and its weights.
static bool ends_in_weights(const Survey *survey, const Pair *pair) {
    const Profile *source = &survey->columns[pair->source], *target = &survey->columns[pair->target];
    return profile_is_numeric(target) &&
           (target->meaning == MEANS_WEIGHT || (!survey->named && survey->columns[0].distinct == 0 && source->texts));
}

static bool is_settled(const Scales *scales, const Pair *pairs, size_t count) {
    const Survey *survey = scales->survey;
    size_t rival = 1;
    while (rival < count && is_same_graph(survey, &pairs[0], &pairs[rival])) {
        rival++;
    }
    bool backwards =
        pairs->source != scales->named_source && (name_in(survey->columns[pairs->source].name, "target to") ||
                                                  name_in(survey->columns[pairs->target].name, "source from"));
    return !backwards && !ends_in_weights(survey, pairs) && !ids_run_on(scales, pairs) &&
           (rival == count || pairs[0].points - pairs[rival].points >= (pairs->usual ? USUAL_LEAD : UNUSUAL_LEAD));
}

// A log without names whose rows are a time and two ids may be of messages, or of contacts, which have no direction.
static bool is_timed_log(const Reader *reader, const Survey *survey, const Pair *pair) {
    const Profile *first = survey->columns;
    return !survey->named && pair->source == 1 && pair->target == 2 && first->numbers == survey->rows &&
           first->rising && !first->counting && first->distinct > 1 && reader->options->directed == CHOICE_UNSET;
}

static void offer_pair(Reader *reader, const Survey *survey, size_t source, size_t target) {
    input_offer(reader->input,
                json_pack("{so so}", "source", column_option(survey, source), "target", column_option(survey, target)),
                "Edges run from %s to %s", column_title(survey->columns[source].name, source).text,
                column_title(survey->columns[target].name, target).text);
}

static bool ask(Reader *reader, const Survey *survey, const Pair *pairs, size_t count, uint64_t line) {
    for (size_t i = 0; i < MIN(count, MAX_OFFERED) && (i < 2 || pairs[i].points > pairs[0].points - WORTH_OFFERING);
         i++) {
        size_t source = pairs[i].source, target = pairs[i].target;
        bool backwards =
            name_in(survey->columns[source].name, "target to") || name_in(survey->columns[target].name, "source from");
        if (is_timed_log(reader, survey, &pairs[i])) {
            input_offer(reader->input, json_pack("{ss ss ss}", "source", "2", "target", "3", "directed", "false"),
                        "Each row is a time and two ids that met");
        }
        offer_pair(reader, survey, backwards ? target : source, backwards ? source : target);
        if (backwards) {
            offer_pair(reader, survey, source, target);
        }
    }
    if (!survey->named && !reader->options->format && !reader->weight) {
        if (survey->width > 3 && survey->columns[1].numbers == 0) {
            input_offer(reader->input, one_option("format", "sif"), "Each row is a source, a relation and its targets");
        }
        if (survey->columns[0].distinct == survey->rows) {
            input_offer(reader->input, one_option("format", "adjlist"), "Each row is a vertex and its neighbours");
        }
    }
    return run_fail_at(
        reader->run, ERROR_AMBIGUOUS, line,
        "it is unclear which columns hold the ends of the edges; give their names or numbers in source= and target=%s",
        survey->named ? "" : ", and quote ids that hold the separator");
}

static bool weigh_pairs(Reader *reader, Scales *scales, ColumnUse *use) {
    const Survey *survey = scales->survey;
    Pair *pairs = memory_alloc(reader->run, scales->width * scales->width / 2, sizeof *pairs);
    if (!pairs) {
        return false;
    }
    size_t count = 0;
    for (size_t b = 1; b < scales->width; b++) {
        for (size_t a = 0; a < b; a++) {
            if (a != use->weight && b != use->weight) {
                pairs[count++] = weigh_pair(scales, a, b);
            }
        }
    }
    qsort(pairs, count, sizeof *pairs, by_points);
    bool shown = (!use->unordered || pairs->points >= USUAL_LEAD) && !is_timed_log(reader, survey, pairs);
    bool ok = (shown && is_settled(scales, pairs, count)) || ask(reader, survey, pairs, count, use->line);
    use->source = pairs->source;
    use->target = pairs->target;
    memory_free(pairs);
    return ok;
}

// The end that no option gives: the other of two known names, or else the first column that may hold ids.
static size_t other_end(const Scales *scales, const ColumnUse *use, size_t named, size_t named_other) {
    if (named != NO_COLUMN) {
        return named == use->source || named == use->target ? named_other : named;
    }
    size_t c = scales->width > 2 && !use->declared && scales->points[0] <= UNLIKELY;
    while (c == use->source || c == use->target || c == use->weight) {
        c++;
    }
    return c;
}

bool choose_ends(Reader *reader, const Survey *survey, ColumnUse *use) {
    precedent_columns(reader, survey, use);
    Scales scales = {survey, MIN(survey->width, MAX_COLUMNS), .named_source = NO_COLUMN, NO_COLUMN};
    Text names[MAX_COLUMNS];
    for (size_t c = 0; c < scales.width; c++) {
        names[c] = survey->columns[c].name;
        scales.points[c] =
            c == use->weight ? RULED_OUT : fmax(RULED_OUT, name_points(survey, c) + content_points(survey, c));
    }
    bool named = find_end_names(names, scales.width, &scales.named_source, &scales.named_target);
    // Known names that open the row are believed whatever they hold.
    bool evident = named && MAX(scales.named_source, scales.named_target) == 1 &&
                   MIN(name_points(survey, 0), name_points(survey, 1)) >= 0;
    bool open = use->source == NO_COLUMN && use->target == NO_COLUMN;
    bool weighted_pair = scales.width == 2 && ends_in_weights(survey, &(Pair){.target = 1});
    size_t free_columns = scales.width - (use->weight < scales.width);
    if (open && !evident && !use->declared && survey->rows &&
        free_columns >= (use->unordered || weighted_pair ? 2U : 3U)) {
        return weigh_pairs(reader, &scales, use);
    }
    if (use->source == NO_COLUMN) {
        use->source = other_end(&scales, use, scales.named_source, scales.named_target);
    }
    if (use->target == NO_COLUMN) {
        use->target = other_end(&scales, use, scales.named_target, scales.named_source);
    }
    return true;
}
