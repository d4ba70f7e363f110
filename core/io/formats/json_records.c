#include "core/io/formats/json_records.h"

#include "core/io/columns/columns.h"
#include "core/io/columns/end_names.h"
#include "core/io/formats/json_item.h"
#include "core/io/sides.h"

enum { MAX_RECORDS = 200, MAX_FIELDS = 64 };

// Reads what is in view by a window and a run of its own, so that a cut or a fault only ends the look.
typedef struct {
    Run run;
    Window window;
    Scanner scanner;
} Look;

static void look_start(Look *look, const Reader *reader) {
    run_init(&look->run, NULL, reader->run->budget);
    look->window =
        (Window){.at = reader->window.at, .end = reader->window.end, .line = reader->window.line, .ended = true};
    look->scanner = (Scanner){.run = &look->run, .window = &look->window};
}

static bool look_end(const Look *look, Run *run) {
    return look->run.error.kind != ERROR_MEMORY || run_fail(run, ERROR_MEMORY, "%s", look->run.error.message);
}

// The first value is a record if it holds no list that a graph's document has, and is an edge or has another after it.
static bool begins_with_record(Scanner *scanner) {
    char opener = scanner_peek(scanner);
    bool record = scanner_enter(scanner);
    if (opener == '[') {
        return !strchr("[{]", scanner_peek(scanner));
    }
    IdTable names = {.run = scanner->run};
    Buffer name = {.run = scanner->run};
    for (; record && scanner_next_member(scanner, &name); name.size = 0) {
        char value = scanner_peek(scanner);
        record = !((value == '[' || value == '{') &&
                   word_in(buffer_text(&name), "edges links arcs elements nodes vertices graph")) &&
                 (names.count == MAX_FIELDS || id_table_add(&names, buffer_text(&name), &(uint32_t){0})) &&
                 scanner_skip(scanner);
    }
    Text list[MAX_FIELDS];
    for (uint32_t i = 0; i < names.count && run_ok(scanner->run); i++) {
        list[i] = id_table_text(&names, i);
    }
    record = record && run_ok(scanner->run) &&
             (scanner_peek(scanner) == '{' || find_end_names(list, names.count, &(size_t){0}, &(size_t){0}));
    id_table_free(&names);
    buffer_free(&name);
    return record;
}

typedef struct {
    Item items[MAX_RECORDS];
    size_t count;
    Text names[MAX_FIELDS];
    size_t width;
} Table;

static size_t position_of(const Table *table, Text name) {
    for (size_t column = 0; column < table->width; column++) {
        if (words_equal(table->names[column], name)) {
            return column;
        }
    }
    return NO_COLUMN;
}

// False if the objects are Cytoscape's elements.
static bool take_objects(Scanner *scanner, bool lines, Table *table) {
    static const char *const no_names[] = {NULL};
    if (!lines) {
        scanner_enter(scanner);
    }
    while (table->count < MAX_RECORDS && (lines || scanner_next_element(scanner)) && scanner_peek(scanner) == '{') {
        Item *item = &table->items[table->count];
        *item = (Item){.bytes.run = scanner->run, .fields.run = scanner->run};
        if (!buffer_reserve(&item->bytes, 1) || !item_read(item, scanner, no_names)) {
            break;
        }
        table->count++;
        for (size_t i = 0; i < item->count; i++) {
            Text name = field_name(item, item_field(item, i));
            if (item_field(item, i)->nested && word_in(name, "id source") && !lines) {
                return false;
            }
            if (table->width < MAX_FIELDS && name.size && text_is(name, excerpt(name).text) &&
                position_of(table, name) == NO_COLUMN) {
                table->names[table->width++] = name;
            }
        }
    }
    return true;
}

static Text cell_at(const void *context, size_t row, size_t column) {
    const Table *table = context;
    const Field *field = item_find(&table->items[row], table->names[column]);
    Text value = field ? field_value(&table->items[row], field) : text_of("");
    return text_starts_with(value, "{") || text_starts_with(value, "[") ? text_of("") : value;
}

// False if the option names a field that is not in view.
static bool find_field(const Table *table, const char *option, size_t *column) {
    *column = option ? position_of(table, text_of(option)) : NO_COLUMN;
    return !option || *column != NO_COLUMN;
}

static void preview(Input *input, const Table *table) {
    json_array_clear(input->preview);
    input_preview(input, table->names, table->width);
    for (size_t row = 0; row < table->count && row < PREVIEW_ROWS; row++) {
        Text cells[MAX_FIELDS];
        for (size_t column = 0; column < table->width; column++) {
            cells[column] = cell_at(table, row, column);
        }
        input_preview(input, cells, table->width);
    }
}

static bool weigh_fields(Reader *reader, const Table *table, Records *out) {
    ColumnUse use = {.gaps_allowed = true, .unordered = true, .line = table->items[0].line};
    if (!find_field(table, reader->options->source, &use.source) ||
        !find_field(table, reader->options->target, &use.target) || !find_field(table, reader->weight, &use.weight)) {
        return true;
    }
    preview(reader->input, table);
    Survey survey;
    if (survey_take(reader->run, table->names, table->width, table->count, cell_at, table, &survey) &&
        choose_ends(reader, &survey, &use) && use.source < table->width && use.target < table->width &&
        choose_weight(reader, &survey, &use)) {
        sides_from_columns(reader, &survey, &use);
        buffer_set(&out->source, table->names[use.source]);
        buffer_set(&out->target, table->names[use.target]);
        if (use.weight != NO_COLUMN && buffer_set(&out->weight, table->names[use.weight]) &&
            buffer_append_byte(&out->weight, 0)) {
            reader->weight = out->weight.data;
        }
    }
    survey_free(&survey);
    return run_ok(reader->run);
}

bool records_survey(Reader *reader, Records *out) {
    Run *run = reader->run;
    *out = (Records){.source.run = run, .target.run = run, .weight.run = run};
    Look look;
    look_start(&look, reader);
    bool list = scanner_peek(&look.scanner) == '[';
    out->lines = begins_with_record(&look.scanner);
    Table *table = look_end(&look, run) && (out->lines || list) ? memory_zeroed(run, 1, sizeof *table) : NULL;
    if (!table) {
        return run_ok(run);
    }
    look_start(&look, reader);
    bool plain = take_objects(&look.scanner, out->lines, table);
    if (look_end(&look, run) && plain && table->width >= 2) {
        weigh_fields(reader, table, out);
    }
    for (size_t i = 0; i < MAX_RECORDS; i++) {
        item_free(&table->items[i]);
    }
    memory_free(table);
    return run_ok(run);
}

void records_free(Records *records) {
    buffer_free(&records->source);
    buffer_free(&records->target);
    buffer_free(&records->weight);
}
