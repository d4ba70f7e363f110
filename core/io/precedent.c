#include "core/io/precedent.h"

#include "core/base/util.h"

json_t *precedent_of(const Reader *reader) {
    json_t *precedent = read_options_json(reader->options);
    const ColumnPlaces *places = &reader->places;
    if (places->width) {
        json_int_t weight = places->weight == NO_COLUMN ? -1 : (json_int_t)places->weight;
        json_object_set_new(precedent, "columns",
                            json_pack("[IIII]", (json_int_t)places->source, (json_int_t)places->target, weight,
                                      (json_int_t)places->width));
    }
    json_object_set_new(precedent, "both_ways", json_boolean(reader->builder.report.undirected_by_symmetry));
    return precedent;
}

static const char *first_reading(const Reader *reader, const char *key) {
    return reader->amendment ? json_string_value(json_object_get(reader->amendment->reading, key)) : NULL;
}

bool precedent_read(const Reader *reader, const char *key, const char *value) {
    return first_reading(reader, key) && strcmp(first_reading(reader, key), value) == 0;
}

static bool had_header(const Reader *reader) {
    return json_is_true(json_object_get(reader->amendment->reading, "header"));
}

// The width is 0 if they are not known.
static ColumnPlaces first_places(const Reader *reader) {
    json_int_t at[4] = {0};
    if (reader->amendment) {
        json_unpack((json_t *)reader->amendment->precedent, "{s[IIII]}", "columns", at, at + 1, at + 2, at + 3);
    }
    return (ColumnPlaces){(size_t)at[0], (size_t)at[1], at[2] < 0 ? NO_COLUMN : (size_t)at[2], (size_t)at[3]};
}

static void inherit(const Reader *reader, const char *names, ReadOptions *options) {
    json_auto_t *given = read_options_json(options);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach((json_t *)reader->amendment->precedent, name, value) {
        if (word_in(text_of(name), names) && !json_object_get(given, name)) {
            read_options_set(options, name, json_string_value(value));
        }
    }
}

static bool is_like_first(const Reader *reader) {
    Format first = format_named(first_reading(reader, "format"));
    return reader->format == first ||
           (reader->format == FORMAT_XML && (first == FORMAT_GRAPHML || first == FORMAT_GEXF));
}

static bool keep_choice(Run *run, const char *name, Choice *choice, Choice fixed, const char *graph_is) {
    bool kept = *choice == CHOICE_UNSET || *choice == fixed;
    *choice = fixed;
    return kept || run_fail(run, ERROR_INVALID,
                            "the graph %s, as its first upload settled; leave %s= out, or upload all the rows with "
                            "replace=true",
                            graph_is, name);
}

static bool keep_direction_and_sides(const Reader *reader, ReadOptions *options) {
    static const struct {
        Choice choice;
        const char *words;
    } DIRECTIONS[] = {[DIRECTION_UNKNOWN] = {CHOICE_UNSET, "does not say whether it is directed"},
                      [DIRECTION_UNDIRECTED] = {CHOICE_NO, "is undirected"},
                      [DIRECTION_DIRECTED] = {CHOICE_YES, "is directed"}};
    const Amendment *amendment = reader->amendment;
    Direction direction = amendment->base.graph.direction;
    bool two_mode = json_object_get(amendment->reading, "two_mode");
    bool ok =
        (options->directed == CHOICE_UNSET || keep_choice(reader->run, "directed", &options->directed,
                                                          DIRECTIONS[direction].choice, DIRECTIONS[direction].words)) &&
        keep_choice(reader->run, "two_mode", &options->two_mode, two_mode ? CHOICE_YES : CHOICE_NO,
                    two_mode ? "is two-mode" : "is one-mode");
    if (amendment->remove && !precedent_read(reader, "ids", PREFIXED_IDS)) { // an id alone names its vertex
        options->two_mode = CHOICE_NO;
    }
    return ok;
}

bool precedent_inherit(const Reader *reader, ReadOptions *options) {
    const Amendment *amendment = reader->amendment;
    if (!amendment) {
        return true;
    }
    const char *weight = json_string_value(json_object_get(amendment->precedent, "weight"));
    if (!options->weight && (amendment->remove || (weight && word_in(text_of(weight), "none")))) {
        options->weight = "none";
    }
    inherit(reader, "directed negative merge_ids", options);
    if (reader->format <= FORMAT_DELIMITED) {
        inherit(reader, "comments", options);
    } else if (is_like_first(reader)) {
        inherit(reader, "source target weight names_as_ids", options);
        if (options->names_as_ids == CHOICE_UNSET && !first_reading(reader, "ids")) {
            options->names_as_ids = CHOICE_NO;
        }
    }
    return keep_direction_and_sides(reader, options);
}

// Ids may well have spaces, so a space counts only where the user chose it.
const char *precedent_delimiter(const Reader *reader, Text line) {
    const char *separator = first_reading(reader, "separator");
    if (!separator || (*separator == ' ' && !json_object_get(reader->amendment->precedent, "delimiter"))) {
        return NULL;
    }
    size_t marks = 0;
    for (size_t i = 0; i < line.size; i++) {
        marks += line.data[i] == *separator;
    }
    return marks / strlen(separator) + 1 == first_places(reader).width ? separator : NULL;
}

static bool has_title(Text name, size_t column, const char *title) {
    return title && strcmp(column_title(name, column).text, title) == 0;
}

bool precedent_is_header(const Reader *reader, const Text *cells, size_t count) {
    bool source = false, target = false;
    for (size_t c = 0; reader->amendment && had_header(reader) && c < count; c++) {
        source |= has_title(cells[c], c, first_reading(reader, "source"));
        target |= has_title(cells[c], c, first_reading(reader, "target"));
    }
    return source && target;
}

int precedent_known_ends(const Reader *reader, const Text *cells, size_t count) {
    ColumnPlaces first = first_places(reader);
    if (count == 0 || count != first.width || !cells[first.source].size) {
        return -1;
    }
    const Ids *ids = &reader->amendment->base.graph.ids;
    return (ids_find(ids, cells[first.source]) != NO_VERTEX) + (ids_find(ids, cells[first.target]) != NO_VERTEX);
}

bool precedent_is_edge(const Reader *reader, const Text *cells, size_t count) {
    int known = precedent_known_ends(reader, cells, count);
    size_t weight = first_places(reader).weight;
    return known > 0 || (known == 0 && weight != NO_COLUMN && number_parse(cells[weight], DECIMAL_POINT, &(double){0}));
}

bool precedent_is_headerless(const Reader *reader, const Text *cells, size_t count) {
    return precedent_known_ends(reader, cells, count) >= 0 && !had_header(reader);
}

static size_t find_titled(const Survey *survey, const char *title) {
    for (size_t c = 0; c < survey->width; c++) {
        if (has_title(survey->columns[c].name, c, title)) {
            return c;
        }
    }
    return NO_COLUMN;
}

static bool rest_was_passed_over(const Reader *reader, const Survey *survey, const ColumnPlaces *places) {
    const json_t *ignored = json_object_get(reader->amendment->reading, "ignored");
    size_t accounted = 2;
    for (size_t i = 0; i < json_array_size(ignored); i++) {
        size_t column = find_titled(survey, json_string_value(json_array_get(ignored, i)));
        accounted += column != NO_COLUMN && column != places->source && column != places->target;
    }
    return accounted == survey->width;
}

void precedent_columns(const Reader *reader, const Survey *survey, ColumnUse *use) {
    if (!reader->amendment || use->source != NO_COLUMN || use->target != NO_COLUMN) {
        return;
    }
    ColumnPlaces places = first_places(reader);
    bool by_place = !survey->named && places.width;
    if (!by_place) {
        places = (ColumnPlaces){find_titled(survey, first_reading(reader, "source")),
                                find_titled(survey, first_reading(reader, "target")),
                                find_titled(survey, first_reading(reader, "weight")), survey->width};
    }
    if (places.width != survey->width || MAX(places.source, places.target) == NO_COLUMN ||
        places.source == places.target || use->weight == places.source || use->weight == places.target) {
        return;
    }
    use->source = places.source;
    use->target = places.target;
    if (!reader->unweighted && !reader->weight && !use->declared) {
        use->weight = places.weight;
        use->weightless = places.weight == NO_COLUMN && (by_place || rest_was_passed_over(reader, survey, &places));
    }
}
