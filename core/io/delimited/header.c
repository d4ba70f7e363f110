// Which row of a delimited file, if any, names its columns.
#include "core/base/util.h"
#include "core/io/delimited/delimited.h"
#include "core/io/end_names.h"

#include <stdio.h>

static size_t position_of(const Text *names, size_t count, Text name) {
    for (int exact = 1; exact >= 0; exact--) {
        for (size_t i = 0; i < count; i++) {
            if (exact ? text_equal(names[i], name) : words_equal(text_trim(names[i]), text_trim(name))) {
                return i;
            }
        }
    }
    return NO_COLUMN;
}

bool find_column(const Delimited *file, const char *option, const char *value, size_t *column) {
    const Header *header = &file->header;
    *column = position_of(header->names, header->count, text_of(value));
    uint64_t number;
    size_t width = header->names ? header->count : file->sample.width;
    if (*column == NO_COLUMN && count_parse(text_of(value), &number) && number >= 1 && number <= width) {
        *column = number - 1;
    }
    if (*column != NO_COLUMN) {
        return true;
    }
    enum { SHOWN = 8 };
    char names[SHOWN * (EXCERPT_SIZE + 2)] = "";
    for (size_t i = 0, used = 0; header->names && i < MIN(header->count, SHOWN); i++) {
        used += snprintf(names + used, sizeof names - used, "%s, ", excerpt(header->names[i]).text);
    }
    return run_fail(file->reader->run, ERROR_INVALID, "%s=%s names no column; use %s%sa number from 1 to %zu", option,
                    excerpt(text_of(value)).text, names, header->names ? "or " : "", width);
}

Excerpt column_title(const Header *header, size_t column) {
    if (column < header->count && header->names[column].size) {
        return excerpt(header->names[column]);
    }
    Excerpt title;
    snprintf(title.text, sizeof title.text, "column %zu", column + 1);
    return title;
}

bool labels_alike(Text row, Text column) {
    if (text_equal(row, column)) {
        return true;
    }
    // R turns the column "Los Angeles" into Los.Angeles, and the column 7 into X7 or V7.
    if (column.size > 1 && strchr("XV", column.data[0]) && is_digit(column.data[1]) && row.size &&
        is_digit(row.data[0])) {
        column = text_from(column, 1);
    }
    bool alike = row.size == column.size;
    for (size_t i = 0; alike && i < row.size; i++) {
        alike = row.data[i] == column.data[i] ||
                (column.data[i] == '.' && !is_letter(row.data[i]) && !is_digit(row.data[i]));
    }
    return alike;
}

size_t labels_in_place(const Sample *sample, size_t first, const Text *labels, size_t count) {
    size_t matches = 0;
    for (size_t i = 0; i < count && first + i < sample->count; i++) {
        matches += labels[i].size && labels_alike(sample_cell(sample, first + i, 0), labels[i]);
    }
    return matches;
}

static bool labels_rows(const Sample *sample, size_t row, size_t corner) {
    size_t count = sample_row(sample, row)->filled - corner;
    return count >= 2 && 2 * labels_in_place(sample, row + 1, sample_cells(sample, row) + corner, count) >
                             MIN(count, sample->count - row - 1);
}

static bool has_option_name(const Reader *reader, const Text *cells, size_t count) {
    const char *options[] = {reader->options->source, reader->options->target, reader->weight};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (options[i] && !is_number(text_of(options[i])) &&
            position_of(cells, count, text_of(options[i])) != NO_COLUMN) {
            return true;
        }
    }
    return false;
}

static Text without_final_digits(Text text) {
    while (text.size && is_digit(text.data[text.size - 1])) {
        text.size--;
    }
    return text;
}

// "node1 node2" and "parent child" may be an edge: they are if the other rows use such ids too.
static bool reads_as_edge(const Sample *sample, size_t row, size_t source, size_t target) {
    Text a = sample_cell(sample, row, source), b = sample_cell(sample, row, target), stem = without_final_digits(a);
    if (stem.size < a.size && row + 1 < sample->count &&
        text_equal(stem, without_final_digits(sample_cell(sample, row + 1, source)))) {
        return true;
    }
    return sample_repeats(sample, row, a, source, target) || sample_repeats(sample, row, b, source, target);
}

static bool is_known_header(const Delimited *file, size_t row) {
    const Sample *sample = &file->sample;
    const Text *cells = sample_cells(sample, row);
    size_t count = sample_row(sample, row)->count, source, target;
    if (has_option_name(file->reader, cells, count)) {
        return true;
    }
    if (!find_end_names(cells, count, &source, &target) ||
        (count > 2 && cells[0].size == 0 && labels_rows(sample, row, 1))) {
        return false;
    }
    Text stem = without_final_digits(cells[target]), next = sample_cell(sample, row, target + 1);
    if (stem.size < cells[target].size && stem.size < next.size && text_equal(stem, without_final_digits(next))) {
        return false; // V1, V2, V3 may as well label a table
    }
    return (row == 0 && name_in(cells[source], "source from")) || !reads_as_edge(sample, row, source, target);
}

// Whether the rows above could not be edges of the same table.
static bool are_titles(const Sample *sample, size_t rows) {
    for (size_t row = 0; row < rows; row++) {
        if (sample_row(sample, row)->values == sample_row(sample, rows)->values &&
            (rows > 2 || sample_repeats(sample, row, sample_cell(sample, row, 0), 0, 1) ||
             sample_repeats(sample, row, sample_cell(sample, row, 1), 0, 1))) {
            return false;
        }
    }
    return true;
}

static void use_row(Delimited *file, size_t row, bool known) {
    const SampleRow *found = sample_row(&file->sample, row);
    file->header = (Header){sample_cells(&file->sample, row), found->count, known, false, row + 1, found->next, row};
}

static bool find_known_header(Delimited *file) {
    const Sample *sample = &file->sample;
    for (size_t row = 0; row < MIN(sample->count, MAX_TITLE_ROWS); row++) {
        // A title such as "flows from source to target" has the names but not the width.
        const SampleRow *candidate = sample_row(sample, row);
        bool too_wide = sample->splitter.dialect.delimiter == ' ' && candidate->count > sample->width;
        if (!too_wide && is_known_header(file, row) && are_titles(sample, row)) {
            use_row(file, row, true);
            return true;
        }
    }
    Row *comment = &file->comment;
    size_t source, target;
    if (sample_last_comment(sample, &file->reader->window, comment) && comment->count == sample->width &&
        (has_option_name(file->reader, comment->cells, comment->count) ||
         find_end_names(comment->cells, comment->count, &source, &target))) {
        file->header = (Header){comment->cells, comment->count, true, true, 0, sample_row(sample, 0)->start, 0};
        return true;
    }
    return false;
}

static bool is_text(Text cell) {
    return cell.size && !is_number(cell);
}

static bool has_text_above_numbers(const Sample *sample, size_t row) {
    for (size_t column = 0; column < sample_row(sample, row)->filled; column++) {
        if (is_text(sample_cell(sample, row, column))) {
            ColumnFacts below = column_facts(sample, row + 1, column);
            if (below.numbers && below.texts == 0) {
                return true;
            }
        }
    }
    return false;
}

// R's write.table leaves out the corner.
static bool is_one_short(const Sample *sample, size_t row) {
    return sample_row(sample, row)->count + 1 == sample->width &&
           (*sample_row(sample, row)->start.at == '"' || labels_rows(sample, row, 0));
}

static bool is_unknown_header(const Sample *sample, size_t row) {
    Text a = sample_cell(sample, row, 0), b = sample_cell(sample, row, 1);
    if (row + 1 == sample->count) {
        return is_text(a) && weight_rank(sample_cell(sample, row, 2));
    }
    bool corner = a.size == 0 && sample_row(sample, row)->values >= 2 && sample_cell(sample, row + 1, 0).size;
    if (corner || is_one_short(sample, row)) {
        return true;
    }
    if (is_text(a) && labels_rows(sample, row, 1) && column_facts(sample, row + 1, 1).texts == 0) {
        return true;
    }
    if (!is_text(a) || !is_text(b) || sample_repeats(sample, row, a, 0, 1)) {
        return false;
    }
    bool wide =
        sample->width > 2 && column_facts(sample, row + 1, 1).texts == 0; // a table's labels may be in any order
    return (wide || !sample_repeats(sample, row, b, 0, 1)) &&
           (has_text_above_numbers(sample, row) || weight_rank(sample_cell(sample, row, 2)));
}

static size_t count_titles(const Sample *sample) {
    size_t row = 0;
    for (; row + 1 < MIN(sample->count, MAX_TITLE_ROWS); row++) {
        const SampleRow *title = sample_row(sample, row);
        bool prose = sample->splitter.dialect.delimiter == ' ' && title->count != sample->width &&
                     is_text(sample_cell(sample, row, 0)) && !is_one_short(sample, row);
        Text first = sample_cell(sample, row, 0);
        bool broken_edge = is_text(first) && !has_letter(first) && is_digit(first.data[0]);
        if ((title->values >= 2 && !prose) || broken_edge) {
            break;
        }
    }
    return row;
}

// Ids that begin with '#' show that the lines just above the data are no comments.
static bool restore_hashtags(Delimited *file) {
    Sample *sample = &file->sample;
    Dialect dialect = sample->splitter.dialect;
    for (size_t row = 0; row < sample->count; row++) {
        for (size_t column = dialect.delimiter != ','; column < 2; column++) {
            Text cell = sample_cell(sample, row, column);
            file->hashtags |= cell.size > 1 && cell.data[0] == '#' && !is_blank(cell.data[1]);
        }
    }
    file->hashtags |= sample->count == 0 && dialect.delimiter != ' ';
    return !file->hashtags || sample_split(sample, &file->reader->window, sample->tight, dialect);
}

bool find_header(Delimited *file) {
    const Sample *sample = &file->sample;
    Choice asked = file->reader->options->header;
    if (asked != CHOICE_NO && sample->count && find_known_header(file)) {
        return true;
    }
    if (!restore_hashtags(file)) {
        return false;
    }
    if (!sample_check_rows(sample)) {
        return false;
    }
    size_t top = count_titles(sample);
    if (asked == CHOICE_YES || (asked == CHOICE_UNSET && is_unknown_header(sample, top))) {
        use_row(file, top, false);
        return true;
    }
    // Right above text, a stray row may as well be a broken edge, so there it is left to be refused.
    bool set_apart = top && sample_row(sample, top)->start.line > sample_row(sample, top - 1)->next.line;
    if (!set_apart && (column_facts(sample, top, 0).texts || column_facts(sample, top, 1).texts)) {
        top = 0;
    }
    file->header = (Header){.first = top, .data = sample_row(sample, top)->start, .titles = top};
    return run_ok(sample->run);
}
