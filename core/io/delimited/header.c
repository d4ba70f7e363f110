// Which row of a delimited file, if any, names its columns.
#include "core/base/util.h"
#include "core/io/columns/end_names.h"
#include "core/io/delimited/delimited.h"
#include "core/io/precedent.h"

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
    if (has_option_name(file->reader, cells, count) || precedent_is_header(file->reader, cells, count)) {
        return true;
    }
    if (precedent_known_ends(file->reader, cells, count) == 2 || !find_end_names(cells, count, &source, &target) ||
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
    file->header =
        (Header){sample_cells(&file->sample, row), found->count, known, false, row + 1, found->next, row, false};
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

static bool has_digit(Text cell) {
    size_t i = 0;
    while (i < cell.size && !is_digit(cell.data[i])) {
        i++;
    }
    return i < cell.size;
}

// Whether a cell is a word that heads columns while those below are not, or lacks the digits that they all have.
static bool stands_out(const Sample *sample, Text cell, size_t first, size_t column) {
    enum { FEWEST_ROWS = 3, ROWS_LOOKED_UP = 5 };
    size_t rows = sample->count - first, digits = 0;
    bool word = name_meaning(cell) != MEANS_NOTHING && rows > 0;
    for (size_t row = first; row < sample->count; row++) {
        Text below = sample_cell(sample, row, column);
        digits += has_digit(below);
        word = word && (row >= first + ROWS_LOOKED_UP || name_meaning(below) == MEANS_NOTHING);
    }
    return word || (rows >= FEWEST_ROWS && digits == rows && !has_digit(cell));
}

static bool repeats_few_values(const Sample *sample, size_t first, size_t column) {
    enum { FEW_VALUES = 16, ROWS_TO_A_VALUE = 4 };
    size_t distinct = column_overlap(sample, first, column, column).left;
    return distinct && distinct <= FEW_VALUES && ROWS_TO_A_VALUE * distinct <= sample->count - first;
}

// Counts the cells that stand out from the rows from `first` on; 0 if any is a number or comes again as a value.
// To be missing from a column's few values counts only once, since the ends of a lone edge both are.
static size_t count_header_signs(const Sample *sample, const Text *cells, size_t count, size_t first) {
    enum { COLUMNS_COMPARED = 12 };
    size_t signs = 0;
    bool above_category = false;
    count = MIN(count, COLUMNS_COMPARED);
    for (size_t column = 0; column < count; column++) {
        for (size_t i = first * count; cells[column].size && i < sample->count * count; i++) {
            if (text_equal(cells[column], sample_cell(sample, i / count, i % count))) {
                return 0;
            }
        }
        if (is_number(cells[column])) {
            return 0;
        }
    }
    for (size_t column = 0; column < count; column++) {
        bool stands = cells[column].size && stands_out(sample, cells[column], first, column);
        signs += stands;
        above_category = above_category || (cells[column].size && !stands && repeats_few_values(sample, first, column));
    }
    return signs + above_category;
}

// "hero1" and "hero2" number the two ends, unless the ids below have numbers too.
static bool numbers_the_ends(const Sample *sample, size_t row) {
    Text a = sample_cell(sample, row, 0), b = sample_cell(sample, row, 1), stem = without_final_digits(a);
    return row + 1 < sample->count && stem.size && text_is(text_from(a, stem.size), "1") &&
           text_equal(stem, without_final_digits(b)) && text_is(text_from(b, stem.size), "2") &&
           !has_digit(sample_cell(sample, row + 1, 0)) && !has_digit(sample_cell(sample, row + 1, 1)) &&
           !reads_as_edge(sample, row, 0, 1);
}

// Prose may have as many words as the table has columns, so it takes the names of ends, or several such words.
static bool has_known_names(const Reader *reader, const Row *row) {
    enum { MOST_LOOKED_UP = 64 };
    size_t source, target, known = 0, count = MIN(row->count, MOST_LOOKED_UP);
    for (size_t i = 0; i < count; i++) {
        known += name_meaning(row->cells[i]) != MEANS_NOTHING && !has_digit(row->cells[i]);
    }
    return has_option_name(reader, row->cells, row->count) ||
           find_end_names(row->cells, row->count, &source, &target) || (known >= 2 && 3 * known >= 2 * count);
}

// The header may be the last comment, or have spaces where the rows have another delimiter.
static bool find_header_apart(Delimited *file) {
    const Sample *sample = &file->sample;
    const Window *window = &file->reader->window;
    Row *names = &file->comment;
    const SampleRow *top = sample_row(sample, 0);
    if (sample_last_comment(sample, window, names) && names->count == sample->width &&
        (has_known_names(file->reader, names) ||
         (names->dialect.delimiter == '\t' && count_header_signs(sample, names->cells, names->count, 0) >= 2))) {
        file->header = (Header){names->cells, names->count, true, true, 0, top->start, 0, false};
        return true;
    }
    names->dialect = (Dialect){.delimiter = ' '};
    if (top->filled == 1 && sample->count > 1 && sample_row(sample, 1)->start.line == top->next.line &&
        row_split(names, top->start.at, window->end) && names->count == sample->width &&
        has_known_names(file->reader, names)) {
        file->header = (Header){names->cells, names->count, true, false, 1, top->next, 0, false};
        return true;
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

static bool is_marked(const Sample *sample, size_t row) {
    return is_comment_mark(*sample_row(sample, row)->start.at);
}

static bool is_unmarked_id(const Sample *sample, Text id) {
    for (size_t row = 0; row < sample->count; row++) {
        if (!is_marked(sample, row) &&
            (text_equal(id, sample_cell(sample, row, 0)) || text_equal(id, sample_cell(sample, row, 1)))) {
            return true;
        }
    }
    return false;
}

// "#snow coat" may be an edge from a hashtag if coat is a vertex, and is an edge commented out if snow is one.
static bool check_marked_rows(Delimited *file) {
    Sample *sample = &file->sample;
    const Window *window = &file->reader->window;
    Dialect dialect = sample->splitter.dialect;
    Place data = sample_row(sample, 0)->start;
    bool above = sample->tight.at < data.at;
    if (above && !sample_split(sample, window, sample->tight, dialect)) {
        return false;
    }
    for (size_t row = 0; row < sample->count; row++) {
        Text tag = sample_cell(sample, row, 0);
        Place place = sample_row(sample, row)->start;
        if (is_marked(sample, row) && (dialect.delimiter != ',' || place.at < data.at) &&
            sample_row(sample, row)->count == sample->width && tag.size > 1 && has_letter((Text){tag.data + 1, 1}) &&
            is_text(sample_cell(sample, row, 1)) && is_unmarked_id(sample, sample_cell(sample, row, 1)) &&
            !is_unmarked_id(sample, text_from(tag, 1))) {
            input_offer(file->reader->input, one_option("comments", "false"), "%s is an id", excerpt(tag).text);
            input_offer(file->reader->input, one_option("comments", "true"), "%s begins a comment", excerpt(tag).text);
            return run_fail_at(sample->run, ERROR_AMBIGUOUS, place.line,
                               "the row that begins '%s' may be an edge or a comment; say comments=false if such rows "
                               "are edges, or comments=true",
                               excerpt(tag).text);
        }
    }
    return !above || sample_split(sample, window, data, dialect);
}

// Ids that begin with '#' show that the lines just above the data are no comments.
static bool restore_hashtags(Delimited *file) {
    Sample *sample = &file->sample;
    Dialect dialect = sample->splitter.dialect;
    Choice comments = file->reader->options->comments;
    for (size_t row = 0; row < sample->count; row++) {
        for (size_t column = dialect.delimiter != ','; column < 2; column++) {
            Text cell = sample_cell(sample, row, column);
            file->hashtags |= cell.size > 1 && cell.data[0] == '#' && !is_blank(cell.data[1]);
        }
    }
    file->hashtags |= sample->count == 0 && dialect.delimiter != ' ';
    file->hashtags = comments == CHOICE_UNSET ? file->hashtags : comments == CHOICE_NO;
    if (file->hashtags) {
        return sample_split(sample, &file->reader->window, sample->tight, dialect);
    }
    return comments != CHOICE_UNSET || sample->count == 0 || check_marked_rows(file);
}

// After a first file without a header, a row of new ids may look like one.
static bool check_header_is_expected(const Delimited *file) {
    const Header *header = &file->header;
    if (!precedent_is_headerless(file->reader, header->names, header->count) ||
        (name_meaning(header->names[0]) != MEANS_NOTHING && name_meaning(header->names[1]) != MEANS_NOTHING)) {
        return true;
    }
    offer_header(file->reader, "names the columns");
    return run_fail_at(file->sample.run, ERROR_AMBIGUOUS, sample_row(&file->sample, header->titles)->start.line,
                       "the row that begins '%s' looks like a header, and the graph's first file had none; say "
                       "header=true if it is one, or header=false if it is an edge",
                       excerpt(header->names[0]).text);
}

bool find_header(Delimited *file) {
    const Sample *sample = &file->sample;
    Choice asked = file->reader->options->header;
    if (asked != CHOICE_NO && sample->count && (find_known_header(file) || find_header_apart(file))) {
        return true;
    }
    if (!restore_hashtags(file)) {
        return false;
    }
    if (file->reader->amendment && sample->whole && sample->count == 0) {
        return true;
    }
    if (!sample_check_rows(sample)) {
        return false;
    }
    size_t top = count_titles(sample);
    if (asked == CHOICE_UNSET &&
        precedent_is_edge(file->reader, sample_cells(sample, top), sample_row(sample, top)->count)) {
        asked = CHOICE_NO;
    }
    size_t signs = asked == CHOICE_UNSET
                       ? count_header_signs(sample, sample_cells(sample, top), sample_row(sample, top)->count, top + 1)
                       : 0;
    if (asked == CHOICE_YES ||
        (asked == CHOICE_UNSET && (signs >= 2 || numbers_the_ends(sample, top) || is_unknown_header(sample, top)))) {
        use_row(file, top, false);
        return asked == CHOICE_YES || check_header_is_expected(file);
    }
    // Right above text, a stray row may as well be a broken edge, so there it is left to be refused.
    bool set_apart = top && sample_row(sample, top)->start.line > sample_row(sample, top - 1)->next.line;
    if (!set_apart && (column_facts(sample, top, 0).texts || column_facts(sample, top, 1).texts)) {
        top = 0;
    }
    file->header =
        (Header){.first = top, .data = sample_row(sample, top)->start, .titles = top, .unlike_the_rest = signs > 0};
    return run_ok(sample->run);
}
