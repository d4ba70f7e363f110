#include "server/tables/ranks.h"

#include "core/base/scope.h"
#include "core/io/gap.h"
#include "server/tables/search.h"

#include <stdlib.h>

typedef struct {
    Text folded; // empty among numbers
    double number;
    uint32_t code;
} Value;

typedef struct {
    const Categories *attribute;
    Value *values;
    uint32_t count;
    Buffer folding;
    Strings folded;
} Sorting;

static void sorting_free(Sorting *sorting) {
    memory_free(sorting->values);
    buffer_free(&sorting->folding);
    strings_free(&sorting->folded);
}

// Lists the distinct numbers. False, at the first value that is neither a number nor a mark.
static bool list_numbers(Sorting *sorting) {
    const Categories *attribute = sorting->attribute;
    for (uint32_t code = 0; code < attribute->values.count; code++) {
        double number = 0;
        if (attribute->codes[code] != code) {
            continue;
        }
        if (categories_code_number(attribute, code, &number)) {
            sorting->values[sorting->count++] = (Value){.number = number, .code = code};
        } else if (!cell_is_gap(strings_at(&attribute->values, code))) {
            return false;
        }
    }
    return sorting->count > 0;
}

static Text folded_value(void *context, uint32_t index) {
    Sorting *sorting = context;
    return search_fold(strings_at(&sorting->attribute->values, sorting->values[index].code), &sorting->folding);
}

static bool list_texts(Run *run, Sorting *sorting) {
    sorting->count = 0;
    for (uint32_t code = 0; code < sorting->attribute->values.count; code++) {
        if (sorting->attribute->codes[code] == code) {
            sorting->values[sorting->count++] = (Value){.code = code};
        }
    }
    if (!strings_collect(run, sorting->count, folded_value, sorting, &sorting->folded)) {
        return false;
    }
    for (uint32_t i = 0; i < sorting->count; i++) {
        sorting->values[i].folded = strings_at(&sorting->folded, i);
    }
    return run_ok(run);
}

static int by_number(const void *first, const void *second) {
    const Value *a = first, *b = second;
    return (a->number > b->number) - (a->number < b->number);
}

static int by_text(const void *first, const void *second) {
    const Value *a = first, *b = second;
    int order = text_compare(a->folded, b->folded);
    return order ? order : (a->code > b->code) - (a->code < b->code);
}

bool ranks_find(Run *run, const Categories *attribute, Ranks *out) {
    SCOPED(sorting_free)
    Sorting sorting = {attribute, memory_alloc(run, attribute->distinct, sizeof(Value)), .folding = {.run = run}};
    if (!sorting.values) {
        return false;
    }
    *out = (Ranks){.numeric = list_numbers(&sorting)};
    if (!out->numeric && !list_texts(run, &sorting)) {
        return false;
    }
    int (*compare)(const void *, const void *) = out->numeric ? by_number : by_text;
    qsort(sorting.values, sorting.count, sizeof(Value), compare);
    memset(out->of, 0xFF, attribute->values.count * sizeof *out->of);
    for (const Value *value = sorting.values; value < sorting.values + sorting.count; value++) {
        out->count += value == sorting.values || compare(value - 1, value) != 0;
        out->of[value->code] = out->count - 1;
    }
    return true;
}
