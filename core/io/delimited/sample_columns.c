// What the columns of a sample hold.
#include "core/graph/id_table.h"
#include "core/io/delimited/sample.h"
#include "core/io/words.h"

#include <math.h>

enum { THOUSANDS_DIGITS = 3 };

bool is_number(Text cell) {
    double value;
    return number_parse(cell, DECIMAL_EITHER, &value);
}

void column_facts_add(ColumnFacts *facts, Text cell) {
    double value;
    facts->rows++;
    if (!number_parse(cell, DECIMAL_EITHER, &value)) {
        facts->blanks += cell.size == 0;
        facts->texts += cell.size > 0;
        return;
    }
    facts->numbers++;
    facts->zeros += value == 0;
    facts->ones += value == 1;
    facts->fractions += isfinite(value) && value != floor(value);
    facts->points += memchr(cell.data, '.', cell.size) != NULL;
    const char *comma = memchr(cell.data, ',', cell.size);
    if (comma) {
        size_t before = comma - cell.data, after = cell.size - before - 1;
        facts->commas++;
        facts->sure_comma |= after != THOUSANDS_DIGITS || fabs(value) < 1 || fabs(value) >= 1000;
    }
}

ColumnFacts column_facts(const Sample *sample, size_t first, size_t column) {
    ColumnFacts facts = {.counting = first < sample->count, .rising = first < sample->count};
    uint64_t last = 0;
    for (size_t row = first; row < sample->count; row++) {
        Text cell = sample_cell(sample, row, column);
        uint64_t value;
        facts.rising &= count_parse(cell, &value) && (row == first || value > last);
        facts.counting &= facts.rising && (row == first ? value <= 1 : value == last + 1);
        last = value;
        column_facts_add(&facts, cell);
    }
    return facts;
}

DecimalMark column_decimal_mark(const ColumnFacts *facts, char delimiter) {
    if (facts->commas && (facts->sure_comma || (delimiter == ';' && !facts->points))) {
        return DECIMAL_COMMA;
    }
    return delimiter == ';' && !facts->points ? DECIMAL_EITHER : DECIMAL_POINT;
}

Overlap column_overlap(const Sample *sample, size_t first, size_t left, size_t right) {
    IdTable lefts = {.run = sample->run}, rights = {.run = sample->run};
    uint32_t number;
    for (size_t row = first; row < sample->count && run_ok(sample->run); row++) {
        id_table_add(&lefts, sample_cell(sample, row, left), &number);
        id_table_add(&rights, sample_cell(sample, row, right), &number);
    }
    Overlap overlap = {lefts.count, rights.count, 0};
    for (uint32_t i = 0; i < lefts.count && run_ok(sample->run); i++) {
        Text value = id_table_text(&lefts, i);
        overlap.shared += value.size && id_table_find(&rights, value) != ID_ABSENT;
    }
    id_table_free(&lefts);
    id_table_free(&rights);
    return overlap;
}

bool sample_repeats(const Sample *sample, size_t row, Text value, size_t left, size_t right) {
    for (size_t other = 0; other < sample->count; other++) {
        Text a = sample_cell(sample, other, left), b = sample_cell(sample, other, right);
        bool copy = text_equal(a, sample_cell(sample, row, left)) && text_equal(b, sample_cell(sample, row, right));
        if (!copy && (text_equal(a, value) || text_equal(b, value))) {
            return true;
        }
    }
    return false;
}
