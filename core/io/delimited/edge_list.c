// Which columns of an edge list hold its ends, weights and types.
#include "core/base/util.h"
#include "core/io/delimited/edge_rows.h"
#include "core/io/delimited/python_dict.h"
#include "core/io/end_names.h"

#include <limits.h>

enum { THIRD = 2, COLUMNS_COMPARED = 6, FEWEST_SHARED = 3 };

// R's write.table puts row names before the columns that its header names.
static bool shift_header(Delimited *file, Scratch *scratch) {
    const Sample *sample = &file->sample;
    Header *header = &file->header;
    if (!header->names || header->count + 1 != sample->width || header->first == sample->count ||
        sample_row(sample, header->first)->filled != sample->width) {
        return true;
    }
    bool quoted = *sample_row(sample, header->first)->start.at == '"';
    if (!column_facts(sample, header->first, 0).rising || !(quoted || column_facts(sample, header->first, 1).texts)) {
        return true;
    }
    Text *names = scratch_alloc(scratch, sample->width, sizeof *names);
    if (names) {
        names[0] = text_of("");
        memcpy(names + 1, header->names, header->count++ * sizeof *names);
        header->names = names;
    }
    return names != NULL;
}

static bool is_row_number(const Delimited *file, size_t width) {
    const Sample *sample = &file->sample;
    const Header *header = &file->header;
    if (width <= 2) {
        return false;
    }
    if (header->names && (header->names[0].size == 0 || name_in(header->names[0], "unnamed0"))) {
        return true;
    }
    if (!column_facts(sample, header->first, 0).counting) {
        return false;
    }
    return header->names ? name_in(header->names[0], "id index idx row no nr edge edgeid")
                         : column_facts(sample, header->first, 1).texts && column_facts(sample, header->first, 2).texts;
}

static bool overlaps_well(Overlap overlap) {
    return overlap.shared >= FEWEST_SHARED && 3 * overlap.shared >= MAX(overlap.left, overlap.right);
}

// Whether a first column of 0, 1, 2, ... may only number the edges in the next two. In a path or a tree it does not.
static bool may_be_numbered(const Sample *sample, size_t first, size_t width) {
    if (width <= 2 || !column_facts(sample, first, 0).counting || column_facts(sample, first, THIRD).fractions) {
        return false;
    }
    Overlap next = column_overlap(sample, first, 1, THIRD);
    size_t rows = sample->count - first;
    return overlaps_well(next) && next.left < rows && (width > THIRD + 1 || rows > MAX_TITLE_ROWS);
}

// Ends taken by position are ambiguous if they share no id while another column shares many with the second.
static bool check_unnamed_ends(const Delimited *file, const EdgeLayout *layout) {
    const Sample *sample = &file->sample;
    const Header *header = &file->header;
    bool ambiguous = header->names && (name_in(header->names[layout->source], "target to") ||
                                       name_in(header->names[layout->target], "source from"));
    ambiguous |= layout->source == 0 && layout->weight == NO_COLUMN && !file->weights_declared &&
                 may_be_numbered(sample, header->first, layout->width);
    if (layout->width > 2 && column_overlap(sample, header->first, layout->source, layout->target).shared == 0) {
        size_t last = MIN(layout->width, COLUMNS_COMPARED);
        for (size_t left = layout->target; left + 1 < last; left++) {
            ambiguous |= left != layout->weight && left + 1 != layout->weight &&
                         overlaps_well(column_overlap(sample, header->first, left, left + 1)) &&
                         (column_facts(sample, header->first, left).texts || sample->count > MAX_TITLE_ROWS);
        }
    }
    return !ambiguous || run_fail_at(sample->run, ERROR_AMBIGUOUS, sample_row(sample, header->titles)->start.line,
                                     "it is unclear which columns hold the ends of the edges; give their names or "
                                     "numbers in source= and target=");
}

static size_t first_free(const EdgeLayout *layout, size_t column) {
    while (column == layout->source || column == layout->target || column == layout->weight) {
        column++;
    }
    return column;
}

static bool choose_ends(const Delimited *file, EdgeLayout *layout) {
    const ReadOptions *options = file->reader->options;
    const Header *header = &file->header;
    size_t source = NO_COLUMN, target = NO_COLUMN;
    bool named = find_end_names(header->names, header->count, &source, &target);
    if ((options->source && !find_column(file, "source", options->source, &layout->source)) ||
        (options->target && !find_column(file, "target", options->target, &layout->target))) {
        return false;
    }
    size_t first = is_row_number(file, layout->width);
    if (!options->source) {
        layout->source = !named ? first_free(layout, first) : source == layout->target ? target : source;
    }
    if (!options->target) {
        layout->target = !named ? first_free(layout, first) : target == layout->source ? source : target;
    }
    if (MAX(layout->source, layout->target) >= layout->width) {
        return run_fail_at(file->sample.run, ERROR_MALFORMED, sample_row(&file->sample, header->titles)->start.line,
                           "an edge needs two ids, and the row that begins '%s' has no column for the second; set "
                           "delimiter= or format= if the file is no plain edge list",
                           excerpt(sample_cell(&file->sample, header->titles, 0)).text);
    }
    if (layout->source == layout->target) {
        return run_fail(file->sample.run, ERROR_INVALID, "source= and target= name the same column; give two");
    }
    return named || options->source || options->target || check_unnamed_ends(file, layout);
}

static size_t named_weight(const Delimited *file) {
    const Header *header = &file->header;
    size_t best = NO_COLUMN;
    unsigned best_rank = UINT_MAX;
    for (size_t column = 0; column < header->count; column++) {
        unsigned rank = weight_rank(header->names[column]);
        // A single letter may also name an end.
        rank = !rank && column >= THIRD && name_in(header->names[column], "w n") ? UINT_MAX - 1 : rank;
        if (rank && rank < best_rank) {
            ColumnFacts facts = column_facts(&file->sample, header->first, column);
            bool empty = file->sample.whole && facts.blanks == facts.rows;
            if (facts.numbers || (rank == 1 && !empty)) {
                best = column;
                best_rank = rank;
            }
        }
    }
    return best;
}

static bool choose_dict_key(Delimited *file, EdgeLayout *layout) {
    Reader *reader = file->reader;
    const Sample *sample = &file->sample;
    Text best = text_of(reader->weight ? reader->weight : ""), key, value;
    bool found = false;
    for (int noting = 0; noting < 2; noting++) {
        for (size_t row = file->header.first; row < sample->count; row++) {
            for (Text rest = sample_cell(sample, row, layout->dict); python_dict_next(&rest, &key, &value);) {
                if (!noting && !reader->weight && weight_rank(key) && is_number(value) &&
                    (best.size == 0 || weight_rank(key) < weight_rank(best))) {
                    best = key;
                }
                found |= text_equal(key, best);
                if (noting && (reader->unweighted || !text_equal(key, best))) {
                    reading_ignore(reader->run, reader->reading, key);
                }
            }
        }
    }
    if (reader->weight && !found) {
        return run_fail(reader->run, ERROR_INVALID, "weight=%s is no key of the edge data", excerpt(best).text);
    }
    best = best.size ? best : text_of("weight");
    layout->dict_key = short_text(reader->unweighted ? text_of("") : best);
    return reader->unweighted || !found || reading_text(reader->run, reader->reading, "weight", best);
}

static bool is_type_column(const Delimited *file, size_t column) {
    const Sample *sample = &file->sample;
    size_t typed = 0, others = 0;
    for (size_t row = file->header.first; row < sample->count; row++) {
        Text type = text_trim(sample_cell(sample, row, column));
        bool known = word_in(type, "directed undirected");
        typed += known;
        others += type.size && !known;
    }
    return typed > others;
}

// Sets `guessed` if nothing but its position makes a column the weight.
static bool choose_columns(Delimited *file, EdgeLayout *layout, bool *guessed) {
    Reader *reader = file->reader;
    const Sample *sample = &file->sample;
    const Header *header = &file->header;
    bool dicts =
        !header->names && (layout->dialect.braces || is_python_dict(sample_cell(sample, header->first, THIRD)));
    layout->dict = dicts ? THIRD : NO_COLUMN;
    layout->weight = named_weight(file);
    if ((reader->weight && !dicts && !find_column(file, "weight", reader->weight, &layout->weight)) ||
        !choose_ends(file, layout)) {
        return false;
    }
    size_t after = MAX(layout->source, layout->target) + 1;
    if (!header->names && !reader->weight && !dicts && after == MIN(layout->source, layout->target) + 2 &&
        after <= THIRD + 1) {
        ColumnFacts facts = column_facts(sample, header->first, after);
        layout->weight = facts.numbers > facts.texts || (facts.numbers && facts.rows <= 2) ? after : NO_COLUMN;
        *guessed = layout->weight != NO_COLUMN && !file->weights_declared && !reader->unweighted;
    }
    if (reader->unweighted ||
        (!reader->weight && (layout->weight == layout->source || layout->weight == layout->target))) {
        layout->weight = NO_COLUMN;
    }
    if (layout->weight != NO_COLUMN) {
        ColumnFacts facts = column_facts(sample, header->first, layout->weight);
        layout->mark = column_decimal_mark(&facts, layout->dialect.delimiter);
    }
    for (size_t column = 0; column < header->count && reader->options->directed == CHOICE_UNSET; column++) {
        if (name_in(header->names[column], "type edgetype direction") && is_type_column(file, column)) {
            layout->type = column;
            reader->builder.declared = (Declared){.direction = DIRECTION_DIRECTED};
        }
    }
    return !dicts || choose_dict_key(file, layout);
}

static bool note_columns(const Delimited *file, const EdgeLayout *layout) {
    Reader *reader = file->reader;
    for (size_t column = 0; column < layout->width && run_ok(reader->run); column++) {
        Excerpt title = column_title(&file->header, column);
        const char *use = column == layout->source   ? "source"
                          : column == layout->target ? "target"
                          : column == layout->weight ? "weight"
                          : column == layout->type   ? "type"
                                                     : NULL;
        if (use) {
            reader_note(reader, use, title.text);
        } else if (column != layout->dict && column < layout->used) {
            reading_ignore(reader->run, reader->reading, text_of(title.text));
        }
    }
    return run_ok(reader->run);
}

// Python prints edges as (1, 2) or [1, 2], and networkx writes the tuples of a grid as ids with spaces in them.
static bool check_brackets(const Delimited *file, const EdgeLayout *layout) {
    const Sample *sample = &file->sample;
    if (file->header.names || file->reader->options->delimiter) {
        return true;
    }
    size_t open = 0;
    for (size_t row = file->header.first; row < sample->count; row++) {
        Text id = sample_cell(sample, row, layout->source);
        open += id.size && (id.data[0] == '(' || id.data[0] == '[') &&
                !memchr(id.data, id.data[0] == '(' ? ')' : ']', id.size);
    }
    return open < sample->count - file->header.first ||
           run_fail_at(sample->run, ERROR_AMBIGUOUS, file->header.data.line,
                       "the separator falls inside brackets, as in '%s'; remove the brackets, quote the ids, or set "
                       "delimiter=",
                       excerpt(sample_cell(sample, file->header.first, layout->source)).text);
}

// Only the finished graph can tell whether the first row is a header after all.
static bool keep_possible_header(const Delimited *file, const EdgeLayout *layout) {
    const Sample *sample = &file->sample;
    size_t first = file->header.first;
    if (file->header.names || file->reader->options->header != CHOICE_UNSET || layout->dict != NO_COLUMN) {
        return true;
    }
    PossibleHeader *row = &file->reader->possible_header;
    Text source = sample_cell(sample, first, layout->source), target = sample_cell(sample, first, layout->target);
    row->line = file->header.data.line;
    if (!column_facts(sample, first, layout->source).texts && !column_facts(sample, first, layout->target).texts) {
        if (!count_parse(source, &row->vertices) ||
            !count_parse(text_equal(source, target) ? sample_cell(sample, first, THIRD) : target, &row->edges)) {
            row->edges = 0;
        }
        return true;
    }
    if (layout->weight != NO_COLUMN && !(text_is(source, "0") && text_is(target, "1"))) { // as pandas names columns
        return true;
    }
    row->source_size = source.size;
    return buffer_append(&row->ids, source.data, source.size) && buffer_append(&row->ids, target.data, target.size);
}

static EdgeLayout plain_layout(const Delimited *file) {
    const Sample *sample = &file->sample;
    const Header *header = &file->header;
    const ReadOptions *options = file->reader->options;
    EdgeLayout layout = {
        .dialect = sample->splitter.dialect, .source = NO_COLUMN, .target = NO_COLUMN, .type = NO_COLUMN};
    layout.width = header->names ? header->count : sample->width;
    layout.used = header->names ? layout.width : 0;
    while (layout.used && header->names[layout.used - 1].size == 0) {
        layout.used--;
    }
    for (size_t row = header->first; !header->names && row < sample->count; row++) {
        layout.used = MAX(layout.used, MIN(layout.width, sample_row(sample, row)->filled));
    }
    layout.ragged = !header->names && options->source && options->target;
    layout.marks_are_data = header->names || layout.dialect.delimiter == ',' || file->hashtags;
    return layout;
}

bool read_edge_list(Delimited *file) {
    Reader *reader = file->reader;
    Scratch scratch = {.run = reader->run};
    bool guessed = false, ok = shift_header(file, &scratch);
    EdgeLayout layout = plain_layout(file);
    ok = ok && choose_columns(file, &layout, &guessed) && check_brackets(file, &layout) &&
         note_columns(file, &layout) && keep_possible_header(file, &layout);
    if (ok && file->header.known) {
        layout.source_name = short_text(file->header.names[layout.source]);
        layout.target_name = short_text(file->header.names[layout.target]);
    }
    scratch_free(&scratch);
    return ok && read_edge_rows(reader, &layout) &&
           (!guessed || check_guessed_weights(reader, layout.weight, file->header.data.line));
}
