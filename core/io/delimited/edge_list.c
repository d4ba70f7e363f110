// From the sample of an edge list to the layout of its rows.
#include "core/base/util.h"
#include "core/io/delimited/edge_rows.h"
#include "core/io/delimited/python_dict.h"
#include "core/io/precedent.h"
#include "core/io/sides.h"

enum { THIRD = 2, MAX_COLUMNS = 4096 };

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

static Text data_cell(const void *table, size_t row, size_t column) {
    const Delimited *file = table;
    return sample_cell(&file->sample, file->header.first + row, column);
}

static bool check_ends(const Delimited *file, const ColumnUse *use, size_t width) {
    if (MAX(use->source, use->target) >= width) {
        return run_fail_at(file->sample.run, ERROR_MALFORMED, use->line,
                           "an edge needs two ids, and the row that begins '%s' has no column for the second; set "
                           "delimiter= or format= if the file is no plain edge list",
                           excerpt(sample_cell(&file->sample, file->header.titles, 0)).text);
    }
    return use->source != use->target ||
           run_fail(file->sample.run, ERROR_INVALID, "source= and target= name the same column; give two");
}

static bool weigh_columns(Delimited *file, const EdgeLayout *layout, ColumnUse *use) {
    Reader *reader = file->reader;
    const ReadOptions *options = reader->options;
    const Sample *sample = &file->sample;
    bool dicts = layout->dict != NO_COLUMN;
    *use = (ColumnUse){NO_COLUMN,
                       NO_COLUMN,
                       NO_COLUMN,
                       .declared = dicts || file->declared,
                       .weights_declared = file->weights_declared,
                       .line = sample_row(sample, file->header.titles)->start.line};
    if (layout->width > MAX_COLUMNS) {
        return run_fail_at(reader->run, ERROR_LIMIT, use->line, "the edge list has more columns than the limit of %d",
                           MAX_COLUMNS);
    }
    const Header *header = &file->header;
    size_t rows = sample->count - header->first;
    bool little_to_weigh = layout->width <= THIRD ||
                           (header->known && layout->width == THIRD + 1 && name_in(header->names[THIRD], "weight"));
    Survey survey;
    bool ok = survey_take(reader->run, file->header.names, layout->width,
                          little_to_weigh ? MIN(rows, MAX_TITLE_ROWS) : rows, data_cell, file, &survey);
    survey.whole = sample->whole && survey.rows == rows;
    ok = ok && (!reader->weight || dicts || find_column(file, "weight", reader->weight, &use->weight)) &&
         (!options->source || find_column(file, "source", options->source, &use->source)) &&
         (!options->target || find_column(file, "target", options->target, &use->target)) &&
         choose_ends(reader, &survey, use) && check_ends(file, use, layout->width) &&
         (dicts || choose_weight(reader, &survey, use));
    if (ok) {
        sides_from_columns(reader, &survey, use);
    }
    survey_free(&survey);
    return ok;
}

// Sets `guessed` if nothing but its position makes a column the weight.
static bool choose_columns(Delimited *file, EdgeLayout *layout, bool *guessed) {
    Reader *reader = file->reader;
    const Sample *sample = &file->sample;
    const Header *header = &file->header;
    bool dicts =
        !header->names && (layout->dialect.braces || is_python_dict(sample_cell(sample, header->first, THIRD)));
    layout->dict = dicts ? THIRD : NO_COLUMN;
    for (size_t column = 0; column < header->count && reader->options->directed == CHOICE_UNSET; column++) {
        if (name_in(header->names[column], "type edgetype direction") && is_type_column(file, column)) {
            layout->type = column;
            reader->builder.declared = (Declared){.direction = DIRECTION_DIRECTED};
        }
    }
    ColumnUse use;
    if (!weigh_columns(file, layout, &use)) {
        return false;
    }
    layout->source = use.source;
    layout->target = use.target;
    layout->weight = use.weight;
    reader->places = (ColumnPlaces){use.source, use.target, use.weight, layout->width};
    *guessed = use.weight_by_position;
    if (layout->weight != NO_COLUMN) {
        ColumnFacts facts = column_facts(sample, header->first, layout->weight);
        layout->mark = column_decimal_mark(&facts, layout->dialect.delimiter);
    }
    return !dicts || choose_dict_key(file, layout);
}

static bool note_columns(const Delimited *file, const EdgeLayout *layout) {
    Reader *reader = file->reader;
    for (size_t column = 0; column < layout->width && run_ok(reader->run); column++) {
        Excerpt title = header_title(&file->header, column);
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
           run_fail_at(sample->run, ERROR_MALFORMED, file->header.data.line,
                       "the separator falls inside brackets, as in '%s'; remove the brackets, quote the ids, or set "
                       "delimiter=",
                       excerpt(sample_cell(sample, file->header.first, layout->source)).text);
}

// A first row of numbers may count the vertices and edges, and one of texts may be a header.
static bool keep_first_row(const Delimited *file, const EdgeLayout *layout) {
    const Sample *sample = &file->sample;
    size_t first = file->header.first;
    if (file->header.names || file->reader->options->header != CHOICE_UNSET || layout->dict != NO_COLUMN) {
        return true;
    }
    const Amendment *amendment = file->reader->amendment;
    const Text *cells = sample_cells(sample, first);
    size_t count = sample_row(sample, first)->count;
    if (amendment && (amendment->remove || precedent_is_edge(file->reader, cells, count) ||
                      precedent_is_headerless(file->reader, cells, count))) {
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
    return keep_possible_header(file, layout->source, layout->target);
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
    layout.marks_are_data = options->comments == CHOICE_UNSET
                                ? header->names || layout.dialect.delimiter == ',' || file->hashtags
                                : options->comments == CHOICE_NO;
    return layout;
}

bool read_edge_list(Delimited *file) {
    Reader *reader = file->reader;
    Scratch scratch = {.run = reader->run};
    bool guessed = false, ok = shift_header(file, &scratch);
    EdgeLayout layout = plain_layout(file);
    ok = ok && choose_columns(file, &layout, &guessed) && check_brackets(file, &layout) &&
         note_columns(file, &layout) && keep_first_row(file, &layout);
    if (ok && file->header.known) {
        layout.source_name = short_text(file->header.names[layout.source]);
        layout.target_name = short_text(file->header.names[layout.target]);
    }
    scratch_free(&scratch);
    return ok && read_edge_rows(reader, &layout) &&
           (!guessed || check_guessed_weights(reader, layout.weight, file->header.data.line));
}
