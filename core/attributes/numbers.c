// Only the order of numbers counts, so units, skew and outliers do not matter.
#include "core/attributes/readers.h"

#include "core/base/scope.h"
#include "core/base/sort.h"
#include "core/base/util.h"
#include "core/io/gap.h"
#include "core/io/number.h"

#include <math.h>

enum { BANDS = 16, MOST_ENTRIES = 4 };
enum { TERM_HIGH, TERM_LOW, TERM_OTHER, TERM_BANDS, TERM_CODES = TERM_BANDS + BANDS };
// These give a column about the variance of a text's, most of it along the ranks.
static const float RANK_WEIGHT = 2, BAND_WEIGHT = 0.5F, CODE_WEIGHT = 0.5F;

typedef struct {
    double *values;  // of each cell; NaN if it is no number
    uint32_t *order; // the cells that are numbers, rising
    uint32_t *keys;
    uint32_t count, distinct;
    bool whole;
} Numbers;

static Numbers numbers_new(Scratch *scratch, size_t cells) {
    return (Numbers){scratch_alloc(scratch, cells, sizeof(double)), scratch_alloc(scratch, cells, sizeof(uint32_t)),
                     scratch_alloc(scratch, cells, sizeof(uint32_t)), .whole = true};
}

// False if no more than half of the values are numbers.
static bool parse_cells(Run *run, const Strings *cells, Numbers *numbers) {
    uint32_t others = 0;
    for (uint32_t i = 0; i < cells->count && others <= cells->count / 2 && run_ok(run); i++) {
        Text cell = strings_at(cells, i);
        double *value = &numbers->values[i];
        if (!cell_is_gap(cell) && number_parse(cell, DECIMAL_POINT, value) && !isnan(*value)) {
            numbers->order[numbers->count++] = i;
            numbers->whole &= *value == floor(*value);
        } else {
            *value = NAN;
            others += !cell_is_gap(cell);
        }
    }
    return numbers->count > others && run_ok(run);
}

static uint64_t rising_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return value < 0 ? ~bits : bits | (uint64_t)1 << 63;
}

static double sorted_value(const Numbers *numbers, uint32_t place) {
    return numbers->values[numbers->order[place]];
}

static bool sort_numbers(Run *run, Numbers *numbers) {
    for (unsigned shift = 0; shift < 64; shift += 32) {
        for (uint32_t i = 0; i < numbers->count; i++) {
            numbers->keys[i] = (uint32_t)(rising_bits(sorted_value(numbers, i)) >> shift);
        }
        if (!order_by_keys(run, numbers->keys, numbers->order, numbers->count)) {
            return false;
        }
    }
    for (uint32_t i = 0; i < numbers->count; i++) {
        numbers->distinct += i == 0 || sorted_value(numbers, i) != sorted_value(numbers, i - 1);
    }
    return true;
}

// Whole numbers that never repeat and leave few out.
static bool are_serial(const Numbers *numbers) {
    return numbers->whole && numbers->distinct == numbers->count && numbers->count > BANDS &&
           sorted_value(numbers, numbers->count - 1) - sorted_value(numbers, 0) < 2.0 * numbers->count;
}

// The terms of the `ordinal`th distinct number, whose cells are those from `begin` to `end` in order.
static size_t describe(const Numbers *numbers, uint32_t ordinal, uint32_t begin, uint32_t end, uint32_t *terms,
                       Term row[MOST_ENTRIES]) {
    if (numbers->distinct <= 2) {
        row[0] = (Term){TERM_BANDS + ordinal, 1};
        return 1;
    }
    double rank = ((double)begin + end) / 2 / numbers->count;
    bool few = numbers->distinct <= BANDS;
    row[0] = (Term){TERM_HIGH, RANK_WEIGHT * (float)rank};
    row[1] = (Term){TERM_LOW, RANK_WEIGHT * (float)(1 - rank)};
    row[2] = (Term){TERM_BANDS + (few ? ordinal : (uint32_t)(rank * BANDS)), BAND_WEIGHT};
    if (few || !numbers->whole || end - begin == 1 || *terms == TERMS_MAX) {
        return 3;
    }
    row[3] = (Term){(*terms)++, CODE_WEIGHT};
    return 4;
}

// Counts the row's entries until there are entries to fill.
static void put_row(Terms *terms, uint32_t cell, const Term *row, size_t size) {
    if (terms->entries) {
        memcpy(terms->entries + terms->offsets[cell], row, size * sizeof *row);
    } else {
        terms->offsets[cell + 1] = size;
    }
}

static void put_rows(const Numbers *numbers, Terms *terms) {
    const Strings *cells = &terms->column->values;
    terms->count = TERM_BANDS + MIN(numbers->distinct, BANDS);
    for (uint32_t begin = 0, end = 0, ordinal = 0; begin < numbers->count; ordinal++) {
        while (end < numbers->count && sorted_value(numbers, end) == sorted_value(numbers, begin)) {
            end++;
        }
        Term row[MOST_ENTRIES];
        for (size_t size = describe(numbers, ordinal, begin, end, &terms->count, row); begin < end; begin++) {
            put_row(terms, numbers->order[begin], row, size);
        }
    }
    for (uint32_t cell = 0; cell < cells->count; cell++) {
        if (isnan(numbers->values[cell]) && !cell_is_gap(strings_at(cells, cell))) {
            put_row(terms, cell, &(Term){TERM_OTHER, 1}, 1);
        }
    }
}

bool terms_read_numbers(Scratch *holder, Terms *terms) {
    Run *run = holder->run;
    SCOPED(scratch_free) Scratch scratch = {.run = run};
    uint32_t cells = terms->column->values.count;
    Numbers numbers = numbers_new(&scratch, cells);
    if (!run_ok(run) || !parse_cells(run, &terms->column->values, &numbers) || !sort_numbers(run, &numbers)) {
        return run_ok(run);
    }
    if (are_serial(&numbers)) {
        terms->entries = scratch_alloc(holder, 0, sizeof(Term));
        return run_ok(run);
    }
    put_rows(&numbers, terms);
    for (uint32_t cell = 0; cell < cells; cell++) {
        terms->offsets[cell + 1] += terms->offsets[cell];
    }
    terms->ranked = numbers.distinct > 2;
    terms->entries = scratch_alloc(holder, terms->offsets[cells], sizeof(Term));
    if (terms->entries) {
        put_rows(&numbers, terms);
    }
    return run_ok(run);
}

size_t terms_rehearse_numbers(Run *dry, ColumnShape shape) {
    SCOPED(scratch_free) Scratch scratch = {.run = dry};
    numbers_new(&scratch, shape.values);
    scratch_alloc(&scratch, shape.values, sizeof(uint64_t)); // order_by_keys's copy
    return MOST_ENTRIES * shape.values;
}
