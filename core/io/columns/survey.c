#include "core/io/columns/survey.h"

#include "core/base/util.h"
#include "core/io/gap.h"
#include "core/io/number_ids.h"

#include <math.h>

enum { MAX_CELLS = 1 << 18, BLANK = 0, FEWEST_TIMES = 3 };

// Three groups of digits such as 2024-01-31 or 31.1.2024, or a time of day. An IP address has four.
static bool is_date(Text cell) {
    enum { YEAR_DIGITS = 4, GROUPS = 3 };
    size_t sizes[GROUPS] = {0}, group = 0, at = 0;
    char mark = 0;
    for (; at < cell.size && cell.data[at] != ' ' && cell.data[at] != 'T'; at++) {
        char c = cell.data[at];
        if (is_digit(c)) {
            sizes[group]++;
        } else if (++group == GROUPS || !strchr("-/.:", c) || (mark && c != mark)) {
            return false;
        } else {
            mark = c;
        }
    }
    if (sizes[0] == 0 || sizes[1] == 0 || sizes[1] > 2) {
        return false;
    }
    return mark == ':'
               ? sizes[0] <= 2 && sizes[1] == 2
               : sizes[2] && MIN(sizes[0], sizes[2]) <= 2 && (MAX(sizes[0], sizes[2]) == YEAR_DIGITS || mark == '/');
}

// Also one such as $1,200.50 or 12%, which cannot be read but may well be meant as a weight.
static bool parse_figure(Text cell, double *value) {
    enum { LONGEST = 32 };
    static const char *const units[] = {"$", "€", "£", "¥", "%", " ", "\u00a0", "\u202f", "'"};
    char digits[LONGEST];
    size_t size = 0;
    if (number_parse(cell, DECIMAL_EITHER, value)) {
        return true;
    }
    for (size_t at = 0; at < cell.size;) {
        size_t skip = 0;
        for (size_t i = 0; i < COUNT_OF(units); i++) {
            skip = text_starts_with(text_from(cell, at), units[i]) ? strlen(units[i]) : skip;
        }
        if (!skip && (size == LONGEST || is_letter(cell.data[at]))) {
            return false;
        }
        if (!skip && cell.data[at] != ',') {
            digits[size++] = cell.data[at];
        }
        at += MAX(skip, 1);
    }
    return number_parse((Text){digits, size}, DECIMAL_POINT, value);
}

static void add_cell(Profile *column, Text cell, double *last) {
    double value;
    if (cell_is_gap(cell)) {
        column->blanks++;
    } else if (parse_figure(cell, &value)) {
        column->fractions += value != floor(value);
        column->counting &= column->numbers == 0 || value == *last + 1;
        column->rising &= column->numbers == 0 || value >= *last;
        column->least = fmin(column->least, value);
        column->most = fmax(column->most, value);
        column->numbers++;
        *last = value;
    } else {
        column->texts++;
        column->dates += is_date(cell);
        column->flags += cell.size <= strlen("false") && word_in(cell, "true false yes no + -");
    }
}

static void clear_marks(const Survey *survey, const Profile *column) {
    for (size_t row = 0; row < survey->rows; row++) {
        survey->marks[column->codes[row]] = 0;
    }
}

bool survey_take(Run *run, const Text *names, size_t width, size_t rows, SurveyCell *cell, const void *table,
                 Survey *out) {
    rows = MIN(rows, MAX_CELLS / MAX(width, 1) + 1);
    *out = (Survey){{.run = run}, rows, width, .named = names != NULL};
    out->columns = scratch_alloc(&out->scratch, width, sizeof *out->columns);
    uint32_t *codes = scratch_zeroed(&out->scratch, width * rows, sizeof *codes);
    IdTable values = {.run = run};
    id_table_add(&values, text_of(""), &(uint32_t){BLANK});
    for (size_t c = 0; codes && out->columns && c < width && run_ok(run); c++) {
        Profile *column = &out->columns[c];
        Text name = names ? text_trim(names[c]) : text_of("");
        *column =
            (Profile){name, name_meaning(name), .least = INFINITY, .most = -INFINITY, true, true, codes + c * rows};
        double last = 0;
        for (size_t row = 0; row < rows; row++) {
            char space[PLAIN_INTEGER_SIZE];
            Text text = cell(table, row, c);
            add_cell(column, text, &last);
            id_table_add(&values, plain_integer(text, space), &column->codes[row]);
            column->runs += row == 0 || column->codes[row] != column->codes[row - 1];
        }
        column->counting &= column->numbers == rows && rows > 1 && !column->fractions;
    }
    out->marks = scratch_zeroed(&out->scratch, values.count, sizeof *out->marks);
    id_table_free(&values);
    for (size_t c = 0; out->marks && out->columns && c < width && run_ok(run); c++) {
        out->columns[c].distinct = survey_shared(out, c, c);
    }
    return run_ok(run);
}

void survey_free(Survey *survey) {
    scratch_free(&survey->scratch);
}

size_t survey_shared(const Survey *survey, size_t left, size_t right) {
    size_t shared = 0;
    for (size_t row = 0; row < survey->rows; row++) {
        survey->marks[survey->columns[left].codes[row]] = 1;
    }
    survey->marks[BLANK] = 0;
    for (size_t row = 0; row < survey->rows; row++) {
        uint32_t *mark = &survey->marks[survey->columns[right].codes[row]];
        shared += *mark;
        *mark = 0;
    }
    clear_marks(survey, &survey->columns[left]);
    return shared;
}

bool survey_determines(const Survey *survey, size_t key, size_t other, size_t repeats) {
    const Profile *keys = &survey->columns[key], *values = &survey->columns[other];
    bool holds = values->distinct > 1 && keys->distinct >= values->distinct && keys->distinct + repeats <= survey->rows;
    if (!holds) {
        return false;
    }
    for (size_t row = 0; holds && row < survey->rows; row++) {
        uint32_t *mark = &survey->marks[keys->codes[row]];
        holds = *mark == 0 || *mark == values->codes[row] + 1;
        *mark = values->codes[row] + 1;
    }
    clear_marks(survey, keys);
    return holds;
}

TimeLikeness range_time_likeness(double least, double most, size_t count) {
    static const double MILLISECONDS = 1000;
    static const struct {
        double least, most;
        TimeLikeness likeness;
    } ranges[] = {
        {8e8, 2.2e9, TIME_SURELY}, // Unix time from 1995 to 2039
        {3e8, 4.2e9, TIME_PERHAPS},
    };
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        if ((least >= ranges[i].least && most <= ranges[i].most) ||
            (least >= MILLISECONDS * ranges[i].least && most <= MILLISECONDS * ranges[i].most)) {
            return count >= FEWEST_TIMES ? ranges[i].likeness : TIME_PERHAPS;
        }
    }
    bool years = least >= 1800 && most <= 2100 && count >= FEWEST_TIMES, dates = least >= 19000101 && most <= 21001231;
    return years || dates ? TIME_PERHAPS : TIME_NONE;
}

TimeLikeness profile_time_likeness(const Profile *column) {
    if (!profile_is_numeric(column)) {
        return 2 * column->dates > column->texts ? TIME_SURELY : TIME_NONE;
    }
    TimeLikeness likeness = range_time_likeness(column->least, column->most, column->numbers);
    return column->fractions && likeness != TIME_SURELY ? TIME_NONE : likeness;
}
