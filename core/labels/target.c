#include "core/labels/target.h"

#include "core/base/excerpt.h"
#include "core/base/scope.h"
#include "core/base/util.h"
#include "core/graph/id_table.h"
#include "core/io/number.h"

#include <math.h>
#include <stdlib.h>

enum {
    FEW_NUMBERS = 20, // as many as grades, years or stars have
    UNEVEN = 4,       // χ² a degree of freedom; a smooth histogram has about 1
};

typedef struct {
    Text name;
    double value;
    uint32_t size, example, arrival;
} Class;

static bool is_missing(const TargetParams *params, Text value) {
    for (size_t i = 0; i < params->missing_count; i++) {
        if (text_equal(value, params->missing[i])) {
            return true;
        }
    }
    return false;
}

// Stops at the first class too many.
static bool count_classes(const Attribute *column, const TargetParams *params, IdTable *names, Class *classes,
                          Target *out) {
    for (uint32_t i = 0; i < column->values.count && names->count <= LABELS_MAX_CLASSES && run_ok(names->run); i++) {
        Text value = strings_at(&column->values, i);
        uint32_t number = 0;
        if (is_missing(params, value)) {
            out->passed_over += value.size > 0;
        } else if (value.size && id_table_add(names, value, &number)) {
            classes[number] = (Class){value, 0, classes[number].size + 1, i, number};
            out->known++;
        }
    }
    out->classes = names->count;
    return run_ok(names->run);
}

static int by_value(const void *left, const void *right) {
    const Class *a = left, *b = right;
    return a->value != b->value ? (a->value > b->value) - (a->value < b->value) : text_compare(a->name, b->name);
}

static int by_size(const void *left, const void *right) {
    const Class *a = left, *b = right;
    return a->size != b->size ? (a->size < b->size) - (a->size > b->size) : text_compare(a->name, b->name);
}

// Codes count from about 0, or else are used unevenly: whereas ages 41 and 42 are about as common, postcodes are not.
static bool are_codes(const Class *rising, uint32_t count) {
    double unevenness = 0, last = rising[count - 1].value;
    for (uint32_t i = 1; i < count; i++) {
        unevenness += pow((double)rising[i].size - rising[i - 1].size, 2) / (rising[i].size + rising[i - 1].size);
    }
    return (fabs(rising[0].value) <= last / 10 && last < 3.0 * count) || unevenness > UNEVEN * (count - 1.0);
}

// A few words among the numbers, such as "<5", change nothing.
static bool are_measurements(Class *classes, uint32_t count, uint32_t known) {
    uint32_t numbers = 0;
    bool whole = true;
    for (Class *next = classes; next < classes + count; next++) {
        bool is_number = number_parse(next->name, DECIMAL_EITHER, &next->value) && isfinite(next->value);
        next->value = is_number ? next->value : INFINITY;
        numbers += is_number;
        whole &= next->value == floor(next->value);
    }
    qsort(classes, count, sizeof *classes, by_value);
    if (numbers <= count / 2) {
        return false;
    }
    return numbers > FEW_NUMBERS ? !whole || !are_codes(classes, numbers) : !whole && numbers > known / 2;
}

static bool check_classes(Run *run, const char *column, bool codes, Class *classes, const Target *target) {
    Excerpt name = excerpt(text_of(column));
    if (target->known == 0) {
        return run_fail(run, ERROR_INVALID, "no vertex is known: none has a value for \"%s\"%s", name.text,
                        target->passed_over ? " other than those that \"missing\" lists" : "");
    }
    if (target->classes == 1) {
        return run_fail(run, ERROR_INVALID,
                        "\"%s\" has only one class, '%s'; give some vertices another, such as 'not %s', so that there "
                        "is a difference to learn",
                        name.text, excerpt(classes->name).text, excerpt(classes->name).text);
    }
    bool too_many = target->classes > LABELS_MAX_CLASSES;
    if (!codes && are_measurements(classes, target->classes, target->known)) {
        return run_fail(run, ERROR_INVALID,
                        "\"%s\" looks like a measurement, with %s%u different numbers such as %s, and the job predicts "
                        "classes; group them into bands%s",
                        name.text, too_many ? "over " : "", target->classes - too_many,
                        excerpt(classes[target->classes / 2].name).text,
                        too_many ? "" : ", or set \"codes\" to true if each number is a class");
    }
    return !too_many || run_fail(run, ERROR_INVALID,
                                 "\"%s\" has more classes than the limit of 1,000; merge the rare ones", name.text);
}

bool target_read(Run *run, const Attribute *column, const TargetParams *params, Target *out, uint32_t *class_of) {
    SCOPED(id_table_free) IdTable names = {.run = run};
    Class classes[LABELS_MAX_CLASSES + 1] = {0};
    *out = (Target){0};
    if (!count_classes(column, params, &names, classes, out) ||
        !check_classes(run, column->name, params->codes, classes, out)) {
        return false;
    }
    qsort(classes, out->classes, sizeof *classes, by_size);
    uint32_t class_of_arrival[LABELS_MAX_CLASSES];
    for (uint32_t i = 0; i < out->classes; i++) {
        class_of_arrival[classes[i].arrival] = i;
        out->sizes[i] = classes[i].size;
        out->examples[i] = classes[i].example;
    }
    for (uint32_t i = 0; class_of && i < column->values.count; i++) {
        Text value = strings_at(&column->values, i);
        uint32_t arrival = value.size ? id_table_find(&names, value) : ID_ABSENT;
        class_of[attribute_vertex(column, i)] = arrival == ID_ABSENT ? NO_CLASS : class_of_arrival[arrival];
    }
    return true;
}
