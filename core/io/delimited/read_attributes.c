// A table with a row for each vertex. The graph's ids help to find its header and its id column.
#include "core/base/util.h"
#include "core/graph/id_order.h"
#include "core/io/delimited/delimited.h"
#include "core/io/number_ids.h"
#include "core/io/sides.h"

#include <stdio.h>
#include <xxhash.h>

static const char ID_NAMES[] = "id nodeid vertexid node vertex key name label";

enum { SUREST_ID_NAMES = 3, COLUMNS_TRIED = 64 };

typedef struct {
    Run *run;
    Input *input;
    const ReadOptions *options;
    const Ids *ids;
    unsigned side; // 1 + that of side=, or 0
    bool prefixed; // the graph's ids are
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
    Excerpt respelt;   // the first unknown id that is a vertex's number in another spelling
} AttributeTable;

static uint32_t find_vertex(const AttributeTable *table, Text id) {
    char plain[PLAIN_INTEGER_SIZE], full[SIDE_PREFIX_BYTES + ID_MAX_BYTES];
    if (id.size == 0 || id.size > ID_MAX_BYTES) {
        return NO_VERTEX;
    }
    id = table->options->merge_ids == CHOICE_YES ? plain_integer(id, plain) : id;
    uint32_t vertex = NO_VERTEX;
    if (table->side && table->prefixed) {
        memcpy(mempcpy(mempcpy(full, SIDE_NAMES[table->side - 1], 1), ":", 1), id.data, id.size);
        vertex = ids_find_equivalent(table->ids, (Text){full, SIDE_PREFIX_BYTES + id.size});
    }
    vertex = vertex == NO_VERTEX ? ids_find_equivalent(table->ids, id) : vertex;
    return vertex == NO_VERTEX || !table->side || table->ids->sides[vertex] == table->side - 1 ? vertex : NO_VERTEX;
}

static bool is_vertex(const AttributeTable *table, Text id) {
    return find_vertex(table, id) != NO_VERTEX;
}

static size_t count_matches(const AttributeTable *table, size_t first, size_t column) {
    size_t matches = 0;
    for (size_t row = first; row < table->sample.count; row++) {
        matches += is_vertex(table, sample_cell(&table->sample, row, column));
    }
    return matches;
}

// Cells may hold another delimiter, as lists of tags do. The right one leaves the graph's ids in the first column.
static bool check_delimiter(AttributeTable *table) {
    Sample *sample = &table->sample;
    size_t most = count_matches(table, 0, 0);
    if (table->options->delimiter || sample->from_sheet || sample->count == 0 || 2 * most > sample->count) {
        return true;
    }
    Dialect best = sample->splitter.dialect;
    Place from = sample_row(sample, 0)->start;
    for (const char *candidate = "\t,;|"; *candidate; candidate++) {
        Dialect dialect = {.delimiter = *candidate};
        size_t matches =
            sample_split(sample, &table->window, from, dialect) && sample->width > 1 ? count_matches(table, 0, 0) : 0;
        best = matches > most ? dialect : best;
        most = MAX(most, matches);
    }
    return sample_split(sample, &table->window, from, best);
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
        table->header = (Header){sample_cells(sample, top), row->count, .first = top + 1, row->next, top, false};
    } else if (table->options->header != CHOICE_NO && sample_last_comment(sample, &table->window, comment) &&
               comment->count == sample->width && has_id_name(comment->cells, comment->count)) {
        table->header.names = comment->cells;
        table->header.count = comment->count;
        table->header.in_comment = true;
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
    size_t first = table->header.first, rows = sample->count - first, matches = count_matches(table, first, column);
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
    return table->columns && note_cells(table->input, &table->sample, &table->header) &&
           reading_set(table->run, reading, "header", json_boolean(table->header.names)) &&
           reading_count(table->run, reading, "title_rows", table->header.titles) && name_columns(table);
}

static bool is_respelt(const AttributeTable *table, Text id) {
    char space[PLAIN_INTEGER_SIZE];
    return table->options->merge_ids == CHOICE_UNSET && plain_integer(id, space).data == space &&
           is_vertex(table, plain_integer(id, space));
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
    uint32_t vertex = find_vertex(table, id);
    if (vertex == NO_VERTEX) {
        if (!table->respelt.text[0] && is_respelt(table, id)) {
            table->respelt = excerpt(id);
        }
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
        return run_fail_at(table->run, ERROR_MALFORMED, line,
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

// Storing a table that matches nothing would only erase the columns of its names.
static bool check_matches(AttributeTable *table) {
    Input *input = table->input;
    const Strings *names = &table->ids->names;
    const char *unknown = json_string_value(json_object_get(input->reading, "first_unknown_id"));
    if (table->out->matched && !table->respelt.text[0]) {
        return true;
    }
    if (!unknown) {
        return run_fail(table->run, ERROR_MALFORMED, "the table has no rows below its header");
    }
    bool sides = table->prefixed && !table->side;
    if (table->respelt.text[0]) {
        input_offer(input, one_option("merge_ids", "true"), "%s is the vertex of that number", table->respelt.text);
        input_offer(input, one_option("merge_ids", "false"), "%s is no vertex", table->respelt.text);
    }
    for (size_t side = 0; sides && side < COUNT_OF(SIDE_NAMES); side++) {
        input_offer(input, one_option("side", SIDE_NAMES[side]), "The rows are vertices of side %s", SIDE_NAMES[side]);
    }
    if (table->out->matched) {
        return run_fail(table->run, ERROR_AMBIGUOUS,
                        "the id '%s' is a vertex's number in another spelling; match such ids with merge_ids=true, or "
                        "leave them out with merge_ids=false",
                        table->respelt.text);
    }
    return run_fail(table->run, json_array_size(input->choices) ? ERROR_AMBIGUOUS : ERROR_MALFORMED,
                    "no id in the table is a vertex%s: its column '%s' has ids such as '%s', and the graph has ids "
                    "such as '%s' and '%s'; %s",
                    table->side ? " of that side" : "", json_string_value(json_object_get(input->reading, "id")),
                    unknown, excerpt(strings_at(names, 0)).text, excerpt(strings_at(names, names->count - 1)).text,
                    sides                    ? "say side=a or side=b"
                    : table->respelt.text[0] ? "say merge_ids=true to match numbers in any spelling"
                                             : "put the graph's ids in a column named id");
}

static bool settle_side(AttributeTable *table) {
    const Ids *ids = table->ids;
    const char *side = table->options->side;
    table->prefixed = ids->sides && text_starts_with(strings_at(&ids->names, 0), "a:") &&
                      text_starts_with(strings_at(&ids->names, ids->names.count - 1), "b:");
    table->side = side ? word_in(text_of(side), "a b") : 0;
    if (side && !ids->sides) {
        return run_fail(table->run, ERROR_INVALID,
                        "side= is for a graph with two sides, and this has none; upload it with two_mode=true");
    }
    return !side || table->side ||
           run_fail(table->run, ERROR_INVALID, "side=%s is unknown; use a or b", excerpt(text_of(side)).text);
}

static bool open_table(Input *input, Stream **stream) {
    Container container = CONTAINER_NONE;
    Text head;
    *stream = stream_open(input, &container);
    if (container == CONTAINER_WORKBOOK) {
        *stream = stream_of_sheet(input);
        return *stream != NULL;
    }
    if (!run_ok(input->run) || (*stream && !stream_peek(*stream, &head))) {
        return false;
    }
    if (!*stream || format_detect(head) != FORMAT_DELIMITED) {
        return run_fail(input->run, ERROR_MALFORMED,
                        "attributes must come as a delimited table, such as a CSV file, or as an xlsx workbook");
    }
    return check_not_binary(input->run, head) &&
           (!member_is_unused(input->options, input->reading) || fail_unused_member(input->run));
}

typedef struct {
    const Ids *ids;
    ReadAttributes *out;
} Destination;

static bool read_input(Input *input, void *context, bool keep) {
    Run *run = input->run;
    const Ids *ids = ((const Destination *)context)->ids;
    ReadAttributes *out = ((const Destination *)context)->out;
    *out = (ReadAttributes){.reading = json_incref(input->reading)};
    AttributeTable table = {.run = run, .input = input, .options = input->options, .ids = ids, .out = out};
    attribute_store_init(&table.store, run);
    Stream *stream = NULL;
    bool ok = reading_text(run, out->reading, "format", text_of("table")) && settle_side(&table) &&
              open_table(input, &stream) && window_open(&table.window, stream) &&
              sample_take(&table.sample, &table.window, input->options->delimiter) && check_delimiter(&table) &&
              find_attribute_header(&table) && plan_columns(&table) && read_rows(&table) && check_matches(&table) &&
              attribute_store_pack(&table.store, NULL, ids->names.count, &out->attributes) &&
              make_way_for_sides(run, ids, &out->attributes, out->reading);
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
    if (!ok || !keep) {
        read_attributes_free(out);
    }
    return ok;
}

bool read_attributes(Run *run, int file, const ReadOptions *options, const Ids *ids, ReadAttributes *out) {
    return input_read(run, file, options, read_input, &(Destination){ids, out});
}

void read_attributes_free(ReadAttributes *result) {
    attributes_free(&result->attributes);
    memory_free(result->mentioned);
    json_decref(result->reading);
    *result = (ReadAttributes){0};
}
