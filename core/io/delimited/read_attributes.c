// A table with a row for each vertex. The graph's ids help to find its header and its id column.
#include "core/base/util.h"
#include "core/graph/id_order.h"
#include "core/io/delimited/delimited.h"

#include <stdio.h>
#include <xxhash.h>

static const char ID_NAMES[] = "id nodeid vertexid node vertex key name label";

enum { SUREST_ID_NAMES = 3, COLUMNS_TRIED = 64 };

typedef struct {
    Run *run;
    const ReadOptions *options;
    const Ids *ids;
    ReadAttributes *out;
    Window window;
    Sample sample;
    Row comment;
    Header header;
    size_t width, used, id;
    size_t shift; // 1 if the header leaves out the first column, as R's does
    AttributeStore store;
    uint32_t *columns; // the store's column for each of the table's, or ID_ABSENT
    uint64_t *digests; // of each vertex's row
} AttributeTable;

static bool is_vertex(const AttributeTable *table, Text id) {
    return id.size && id.size <= ID_MAX_BYTES && ids_find_equivalent(table->ids, id) != NO_VERTEX;
}

static bool has_id_name(const Text *cells, size_t count) {
    for (size_t column = 0; column < count; column++) {
        if (name_in(cells[column], ID_NAMES)) {
            return true;
        }
    }
    return false;
}

// Titles and group names have fewer cells than the row that follows them.
static size_t count_titles(const AttributeTable *table) {
    const Sample *sample = &table->sample;
    size_t top = 0;
    for (size_t row = 1; row < MIN(sample->count, MAX_TITLE_ROWS); row++) {
        const SampleRow *above = sample_row(sample, top), *below = sample_row(sample, row);
        if (is_vertex(table, sample_cell(sample, row - 1, 0))) {
            break;
        }
        bool prose = sample->splitter.dialect.delimiter == ' ' && above->count > sample->width;
        bool named =
            has_id_name(sample_cells(sample, row), below->count) && !is_vertex(table, sample_cell(sample, row, 0));
        bool corner = sample_cell(sample, top, 0).size == 0 || above->count + 1 == below->count;
        if (prose || (above->values < below->values && (named || (above->values < 2 && !corner)))) {
            top = row;
        }
    }
    return top;
}

static bool is_header_row(const AttributeTable *table, size_t row) {
    const Sample *sample = &table->sample;
    Text first = sample_cell(sample, row, 0);
    if (table->options->header != CHOICE_UNSET) {
        return table->options->header == CHOICE_YES;
    }
    if (first.size == 0 || text_is(first, "id")) {
        return true;
    }
    if (is_vertex(table, first)) { // unless a later row is this vertex's
        return sample_repeats(sample, row, first, 0, 1) && name_in(first, ID_NAMES);
    }
    return !is_number(first) || has_id_name(sample_cells(sample, row), sample_row(sample, row)->count);
}

static bool find_attribute_header(AttributeTable *table) {
    Sample *sample = &table->sample;
    Row *comment = &table->comment;
    Text rest = {sample->tight.at, table->window.end - sample->tight.at};
    Text tagged = {rest.data, strcspn(rest.data, (char[]){sample->splitter.dialect.delimiter, '\r', '\n', '\0'})};
    if (is_vertex(table, text_trim(tagged)) &&
        !sample_split(sample, &table->window, sample->tight, sample->splitter.dialect)) {
        return false;
    }
    if (!sample_check_rows(sample)) {
        return false;
    }
    size_t top = count_titles(table);
    const SampleRow *row = sample_row(sample, top);
    table->header = (Header){.first = top, .data = row->start, .titles = top};
    if (is_header_row(table, top)) {
        table->header = (Header){sample_cells(sample, top), row->count, .first = top + 1, row->next, top};
    } else if (table->options->header != CHOICE_NO && sample_last_comment(sample, &table->window, comment) &&
               comment->count == sample->width && has_id_name(comment->cells, comment->count)) {
        table->header.names = comment->cells;
        table->header.count = comment->count;
    }
    const Header *header = &table->header;
    table->shift = header->names && header->count + 1 == sample->width && header->first < sample->count &&
                   sample_row(sample, header->first)->filled == sample->width && *row->start.at == '"' &&
                   *sample_row(sample, header->first)->start.at == '"';
    table->used = table->width = header->names ? header->count + table->shift : sample->width;
    while (header->names && table->used > table->shift && header->names[table->used - table->shift - 1].size == 0) {
        table->used--;
    }
    return run_ok(table->run);
}

static Text name_of(const AttributeTable *table, size_t column) {
    return table->header.names && column >= table->shift ? text_trim(table->header.names[column - table->shift])
                                                         : text_of("");
}

// Lower is likelier: a sure name, then the first column, then a lesser name, then any column of known, distinct ids.
// Unnamed row numbers come last, since they match a graph with numeric ids by accident.
static unsigned id_rank(const AttributeTable *table, size_t column) {
    enum { SURE, FIRST, NAMED, MATCHING, ROW_NUMBERS, UNMATCHED_SURE, UNMATCHED_FIRST, NEVER };
    const Sample *sample = &table->sample;
    size_t first = table->header.first, rows = sample->count - first, matches = 0;
    for (size_t row = first; row < sample->count; row++) {
        matches += is_vertex(table, sample_cell(sample, row, column));
    }
    unsigned name = name_in(name_of(table, column), ID_NAMES);
    if (name && name <= SUREST_ID_NAMES) {
        return matches ? SURE : UNMATCHED_SURE;
    }
    if (column == 0) {
        bool numbers = table->header.names && name_of(table, 0).size == 0 && column_facts(sample, first, 0).rising;
        return !matches ? UNMATCHED_FIRST : numbers ? ROW_NUMBERS : FIRST;
    }
    if (2 * matches <= rows || column_overlap(sample, first, column, column).left < rows) {
        return NEVER;
    }
    return name ? NAMED : table->ids->numeric ? NEVER : MATCHING;
}

static bool name_columns(AttributeTable *table) {
    uint64_t line = sample_row(&table->sample, table->header.titles)->start.line;
    for (size_t column = 0; column < table->width; column++) {
        char numbered[sizeof "column_" + 20];
        snprintf(numbered, sizeof numbered, "column_%zu", column + 1);
        Text name = name_of(table, column).size ? name_of(table, column) : text_of(numbered);
        bool unnamed = table->header.names && name_of(table, column).size == 0;
        ColumnFacts facts = column_facts(&table->sample, table->header.first, column);
        uint32_t before = table->store.names.count, *stored = &table->columns[column];
        *stored = ID_ABSENT;
        if (column == table->id) {
            reading_text(table->run, table->out->reading, "id", name);
        } else if (unnamed && column == 0) {
            reading_ignore(table->run, table->out->reading, name);
        } else if (name_of(table, column).size || facts.blanks < facts.rows || !table->sample.whole) {
            if (!attribute_store_column(&table->store, name, line, stored)) {
                return false;
            }
            if (*stored < before) {
                return run_fail_at(table->run, ERROR_MALFORMED, line, "two columns are named '%s'; rename one",
                                   excerpt(name).text);
            }
            if (name_of(table, column).size) {
                attribute_store_set(&table->store, *stored, EVERY_ROW, text_of(""));
            }
        }
    }
    return run_ok(table->run) &&
           (table->store.names.count ||
            run_fail_at(table->run, ERROR_MALFORMED, line,
                        "the table has no column besides the ids; add one, or set delimiter= if it is misread"));
}

static bool plan_columns(AttributeTable *table) {
    unsigned best = id_rank(table, 0);
    for (size_t column = 1; column < MIN(table->width, COLUMNS_TRIED) && best; column++) {
        unsigned rank = id_rank(table, column);
        table->id = rank < best ? column : table->id;
        best = MIN(best, rank);
    }
    json_t *reading = table->out->reading;
    table->columns = memory_alloc(table->run, table->width, sizeof *table->columns);
    return table->columns && note_delimiter(table->run, reading, table->sample.splitter.dialect.delimiter) &&
           reading_set(table->run, reading, "header", json_boolean(table->header.names)) &&
           reading_count(table->run, reading, "title_rows", table->header.titles) && name_columns(table);
}

static bool add_row(AttributeTable *table, const Row *row, uint64_t line) {
    ReadAttributes *out = table->out;
    Text id = row_cell(row, table->id);
    if (row->count > table->width ? row->filled > table->used
                                  : row->count < table->width && row->dialect.delimiter == ' ') {
        return run_fail_at(table->run, ERROR_MALFORMED, line,
                           "the row that begins '%s' has %zu cells where %zu are expected; quote values that hold the "
                           "separator, or set delimiter=",
                           excerpt(row->cells[0]).text, row->count, table->width);
    }
    if (id.size == 0) {
        return run_fail_at(table->run, ERROR_MALFORMED, line, "a row has no id; fill it in or remove the row");
    }
    if (!id_check(table->run, id, line)) {
        return false;
    }
    uint32_t vertex = ids_find_equivalent(table->ids, id);
    if (vertex == NO_VERTEX) {
        return out->unknown++ || reading_text(table->run, out->reading, "first_unknown_id", id);
    }
    uint64_t digest = 0;
    for (size_t column = 0; column < MIN(row->filled, table->width); column++) {
        Text value = row->cells[column];
        if (table->columns[column] != ID_ABSENT && value.size) {
            digest += XXH3_64bits_withSeed(value.data, value.size, column);
            attribute_store_set(&table->store, table->columns[column], vertex, value);
        }
    }
    if (out->mentioned[vertex] && table->digests[vertex] != digest) {
        return run_fail_at(table->run, ERROR_AMBIGUOUS, line,
                           "'%s' has an earlier row with other values; keep one row for each vertex", excerpt(id).text);
    }
    table->digests[vertex] = digest;
    out->mentioned[vertex] = true;
    out->matched++;
    return true;
}

static bool read_rows(AttributeTable *table) {
    Row row = row_new(table->run, table->sample.splitter.dialect);
    uint64_t line;
    table->out->mentioned = memory_zeroed(table->run, table->ids->names.count, sizeof(bool));
    table->digests = memory_alloc(table->run, table->ids->names.count, sizeof *table->digests);
    window_seek(&table->window, table->header.data);
    while (row_take(&row, &table->window, &line)) {
        if (!row_is_comment(&row, table->width) || is_vertex(table, row.cells[0])) {
            add_row(table, &row, line);
        }
    }
    row_free(&row);
    return run_ok(table->run);
}

static bool check_is_table(Stream *stream) {
    Text head;
    return stream_peek(stream, &head) &&
           (format_detect(head) == FORMAT_DELIMITED ||
            run_fail(stream->run, ERROR_MALFORMED, "attributes must come as a delimited table, such as a CSV file"));
}

bool read_attributes(Run *run, int file, const ReadOptions *options, const Ids *ids, ReadAttributes *out) {
    *out = (ReadAttributes){.reading = json_object()};
    AttributeTable table = {.run = run, .options = options, .ids = ids, .out = out};
    attribute_store_init(&table.store, run);
    Stream *stream = reading_text(run, out->reading, "format", text_of("table"))
                         ? stream_open(run, file, options, out->reading)
                         : NULL;
    bool ok = stream && (!member_is_unused(options, out->reading) || fail_unused_member(run)) &&
              check_is_table(stream) && window_open(&table.window, stream) &&
              sample_take(&table.sample, &table.window, options->delimiter) && find_attribute_header(&table) &&
              plan_columns(&table) && read_rows(&table) &&
              attribute_store_pack(&table.store, NULL, ids->names.count, &out->attributes);
    for (size_t i = 0; ok && table.sample.splitter.dialect.delimiter == ';' && i < out->attributes.count; i++) {
        convert_decimal_commas(&out->attributes.columns[i].values);
    }
    memory_free(table.digests);
    memory_free(table.columns);
    attribute_store_free(&table.store);
    row_free(&table.comment);
    sample_free(&table.sample);
    window_close(&table.window);
    stream_close(stream);
    if (!ok) {
        read_attributes_free(out);
    }
    return ok;
}

void read_attributes_free(ReadAttributes *result) {
    attributes_free(&result->attributes);
    memory_free(result->mentioned);
    json_decref(result->reading);
    *result = (ReadAttributes){0};
}
