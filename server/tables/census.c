#include "server/tables/census.h"

#include "core/base/util.h"
#include "core/graph/id_table.h"
#include "core/io/gap.h"
#include "core/io/number.h"

#include <math.h>
#include <stdlib.h>

enum { ENCODING_BATCH = 256 };

static const double DISTINCT_SHARE_OF_NAMES = 0.9;

bool degrees_count(Bundle *graph, uint32_t *degrees) {
    Cursor offsets = {.bundle = graph, .array = bundle_find(graph, "offsets")};
    const uint64_t *end = NULL;
    uint64_t begin = 0;
    for (size_t vertex = 0; vertex + 1 < offsets.array->rows && (end = cursor_row(&offsets, vertex + 1)); vertex++) {
        degrees[vertex] = (uint32_t)(*end - begin);
        begin = *end;
    }
    cursor_close(&offsets);
    Cursor cursor = {.bundle = graph, .array = bundle_find(graph, "targets")};
    for (size_t entry = 0; entry < cursor.array->rows && run_ok(graph->run); entry += cursor.count) {
        const uint32_t *targets = cursor_row(&cursor, entry);
        for (size_t i = 0; targets && i < cursor.count; i++) {
            degrees[targets[i]]++;
        }
    }
    cursor_close(&cursor);
    return run_ok(graph->run);
}

bool categories_encode(Run *run, const Strings *values, uint32_t *codes, uint32_t *distinct, uint32_t *missing) {
    IdTable seen = {.run = run};
    uint32_t *first = memory_alloc(run, values->count, sizeof *first); // by the number of a value
    *distinct = *missing = 0;
    for (uint32_t vertex = 0; first && vertex < values->count && run_ok(run);) {
        IdQuery batch[ENCODING_BATCH];
        size_t size = 0;
        for (; vertex < values->count && size < ENCODING_BATCH; vertex++) {
            batch[size] = (IdQuery){.text = strings_at(values, vertex), .place = vertex};
            codes[vertex] = NO_VERTEX;
            *missing += batch[size].text.size == 0;
            size += batch[size].text.size > 0;
        }
        size = id_table_add_all(&seen, batch, size) ? size : 0;
        for (size_t i = 0; i < size; i++) {
            if (batch[i].number == *distinct) {
                first[(*distinct)++] = batch[i].place;
            }
            codes[batch[i].place] = first[batch[i].number];
        }
    }
    memory_free(first);
    id_table_free(&seen);
    return run_ok(run);
}

bool categories_are_names(const Categories *categories) {
    uint32_t present = categories->vertex_count - categories->missing;
    return present > 0 && categories->distinct >= DISTINCT_SHARE_OF_NAMES * present;
}

bool categories_code_number(const Categories *categories, uint32_t code, double *out) {
    return code != NO_VERTEX && number_parse(strings_at(&categories->values, code), DECIMAL_POINT, out) &&
           isfinite(*out);
}

bool categories_number(const Categories *categories, uint32_t vertex, double *out) {
    return categories_code_number(categories, categories_code(categories, vertex), out);
}

static int rising(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

size_t categories_sample(const Categories *categories, Members members, uint32_t count, double *sample, size_t room) {
    size_t size = 0;
    for (uint32_t i = 0, seen = 0, stride = count / room + 1; i < members.count && size < room; i++) {
        if (categories_code(categories, members.vertices[i]) != NO_VERTEX && seen++ % stride == 0) {
            size += categories_number(categories, members.vertices[i], &sample[size]);
        }
    }
    qsort(sample, size, sizeof *sample, rising);
    return size;
}

Text vertex_name(const Ids *ids, const Categories *names, uint32_t vertex) {
    uint32_t code = names ? categories_code(names, vertex) : NO_VERTEX;
    return code == NO_VERTEX ? strings_at(&ids->names, vertex) : strings_at(&names->values, code);
}

static bool outranks(Ranked a, Ranked b) {
    return a.count > b.count || (a.count == b.count && a.key < b.key);
}

void ranking_offer(Ranked *list, uint32_t *length, uint32_t room, Ranked entry) {
    if (*length == room && !outranks(entry, list[room - 1])) {
        return;
    }
    uint32_t at = *length < room ? (*length)++ : room - 1;
    for (; at > 0 && outranks(entry, list[at - 1]); at--) {
        list[at] = list[at - 1];
    }
    list[at] = entry;
}

// False if the value, which `count` members have, is neither a number nor the mark of a missing one.
static bool add_number(Range *range, const Categories *attribute, uint32_t code, uint32_t count) {
    double value = 0;
    if (!categories_code_number(attribute, code, &value)) {
        return cell_is_gap(strings_at(&attribute->values, code));
    }
    double share = (double)count / (range->count + count);
    *range = (Range){MIN(range->min, value), MAX(range->max, value), (1 - share) * range->mean + share * value,
                     range->whole && value == floor(value), range->count + count};
    return true;
}

Census census_of_values(Members members, const Categories *attribute, uint32_t room, uint32_t *counts) {
    Census census = {.range = {.min = INFINITY, .max = -INFINITY, .whole = true}};
    for (uint32_t i = 0; i < members.count; i++) {
        uint32_t code = categories_code(attribute, members.vertices[i]);
        if (code == NO_VERTEX) {
            census.missing++;
        } else {
            census.distinct += counts[code]++ == 0;
        }
    }
    census.numeric = attribute->values.count && census.distinct;
    for (uint32_t i = 0, left = census.distinct; left > 0; i++) {
        uint32_t code = categories_code(attribute, members.vertices[i]);
        if (code != NO_VERTEX && counts[code]) {
            ranking_offer(census.top, &census.length, room, (Ranked){code, counts[code]});
            census.numeric = census.numeric && add_number(&census.range, attribute, code, counts[code]);
            counts[code] = 0;
            left--;
        }
    }
    census.numeric = census.numeric && census.range.count > 0;
    census.range.mean = fmax(census.range.min, fmin(census.range.mean, census.range.max)); // despite rounding
    return census;
}

uint32_t census_of_hubs(Members members, const uint32_t *degrees, uint32_t room, Ranked *hubs) {
    uint32_t length = 0;
    for (uint32_t i = 0; i < members.count; i++) {
        ranking_offer(hubs, &length, room, (Ranked){members.vertices[i], degrees[members.vertices[i]]});
    }
    return length;
}
