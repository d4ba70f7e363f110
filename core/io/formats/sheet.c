// A sheet of an xlsx workbook as a stream of CSV, so that it is judged and read like any other table.
#include "core/base/memory.h"
#include "core/base/util.h"
#include "core/io/bytes/members.h"
#include "core/io/formats/workbook.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

enum { MAX_ROWS = 1 << 20, MAX_COLUMNS = 1 << 14, LETTERS = 26 };

typedef enum { CELL_NUMBER, CELL_SHARED, CELL_BOOLEAN, CELL_DATE, CELL_TEXT } CellKind;

typedef struct {
    Stream stream;
    Workbook book;
    XmlParser parser;
    uint64_t row;
    size_t first_column, column; // from 0: of the table, and of the next cell
    size_t commas, most_commas;  // in this row's text, and in any
    CellKind kind;
    bool in_value, filled;
    RichText rich;
    Buffer value, csv;
    size_t sent; // of `csv`
} Sheet;

static bool fail(const Sheet *sheet, const char *fault) {
    return run_fail_at(sheet->stream.run, ERROR_MALFORMED, sheet->row,
                       "the sheet %s; save the workbook again, or as CSV", fault);
}

// From 0, for a reference such as "AB12".
static size_t column_of(const char *reference) {
    size_t number = 0;
    for (; is_letter(*reference) && number <= MAX_COLUMNS; reference++) {
        number = number * LETTERS + (lower_case(*reference) - 'a' + 1);
    }
    return number ? number - 1 : 0;
}

static bool repeat(Buffer *out, char c, size_t count) {
    char *space = buffer_reserve(out, count);
    if (space) {
        memset(space, c, count);
        out->size += count;
    }
    return space != NULL;
}

static bool start_row(Sheet *sheet, const char *number) {
    uint64_t row = sheet->row + 1;
    if ((number && !count_parse(text_of(number), &row)) || row <= sheet->row) {
        return fail(sheet, "has rows out of order");
    }
    if (row > MAX_ROWS) {
        return run_fail(sheet->stream.run, ERROR_LIMIT, "the sheet has more rows than the limit of %d", MAX_ROWS);
    }
    size_t skipped = row - sheet->row - 1;
    sheet->row = row;
    sheet->column = sheet->first_column;
    sheet->commas = 0;
    return repeat(&sheet->csv, '\n', skipped);
}

static bool start_cell(Sheet *sheet, const char **attributes) {
    const char *place = xml_attribute(attributes, "r"), *type = xml_attribute(attributes, "t"),
               *style = xml_attribute(attributes, "s");
    size_t column = place ? column_of(place) : sheet->column;
    if (column >= MAX_COLUMNS) {
        return run_fail_at(sheet->stream.run, ERROR_LIMIT, sheet->row,
                           "the sheet has more columns than the limit of %d", MAX_COLUMNS);
    }
    if (column < sheet->column) {
        return fail(sheet, "has cells out of order");
    }
    uint64_t number;
    const Buffer *dates = &sheet->book.date_styles;
    bool date = style && count_parse(text_of(style), &number) && number < dates->size && dates->data[number];
    sheet->kind = !type || strcmp(type, "n") == 0 ? (date ? CELL_DATE : CELL_NUMBER)
                  : strcmp(type, "s") == 0        ? CELL_SHARED
                  : strcmp(type, "b") == 0        ? CELL_BOOLEAN
                                                  : CELL_TEXT;
    sheet->column = column + 1;
    sheet->value.size = 0;
    return true;
}

// A control character stands as _x000D_.
static int32_t escaped_character(Text text) {
    enum { ESCAPE_BYTES = 7, HEXADECIMAL = 16 };
    if (text.size < ESCAPE_BYTES || !text_starts_with(text, "_x00") || text.data[ESCAPE_BYTES - 1] != '_') {
        return 0;
    }
    char *end = NULL;
    long code = strtol(text.data + strlen("_x"), &end, HEXADECIMAL);
    return end == text.data + ESCAPE_BYTES - 1 ? (int32_t)code : 0;
}

// Blanks around a cell are dropped, as they are in CSV.
static bool put_text(Buffer *out, Text text) {
    text = text_trim(text);
    bool quoted = false;
    for (size_t i = 0; i < text.size; i++) {
        quoted |= text.data[i] == ',' || text.data[i] == '"' || is_line_end(text.data[i]) ||
                  (text.data[i] == '_' && escaped_character(text_from(text, i)));
    }
    if (!quoted) {
        return buffer_append(out, text.data, text.size);
    }
    buffer_append_byte(out, '"');
    for (size_t i = 0; i < text.size; i++) {
        int32_t code = escaped_character(text_from(text, i));
        if (code == '"' || text.data[i] == '"') {
            buffer_append_byte(out, '"');
        }
        (void)(code ? append_character(out, code) : buffer_append_byte(out, text.data[i]));
        i += code ? strlen("x000D_") : 0;
    }
    return buffer_append_byte(out, '"');
}

// A date is a count of days, with the time as its fraction.
static bool put_date(Sheet *sheet, Text value) {
    enum { DAY = 86400, DAYS_FROM_1900 = 25569, DAYS_FROM_1904 = 24107, LAST_DAY = 2958465 };
    double days;
    if (!number_parse(value, DECIMAL_POINT, &days) || !(days >= 0 && days <= LAST_DAY)) {
        return put_text(&sheet->csv, value);
    }
    time_t seconds = (time_t)llround((days - (sheet->book.from_1904 ? DAYS_FROM_1904 : DAYS_FROM_1900)) * DAY);
    struct tm parts;
    char text[EXCERPT_SIZE];
    gmtime_r(&seconds, &parts);
    return buffer_append(&sheet->csv, text,
                         strftime(text, sizeof text,
                                  days < 1        ? "%T"
                                  : seconds % DAY ? "%F %T"
                                                  : "%F",
                                  &parts));
}

static bool end_cell(Sheet *sheet) {
    Text value = buffer_text(&sheet->value);
    uint64_t index;
    if (value.size && sheet->kind == CELL_SHARED) {
        if (!count_parse(value, &index) || index >= list_count(&sheet->book.strings)) {
            return fail(sheet, "refers to a text that the workbook lacks");
        }
        value = list_at(&sheet->book.strings, index);
    }
    if (value.size == 0 || sheet->column <= sheet->first_column + sheet->commas) {
        return true;
    }
    size_t commas = sheet->column - 1 - sheet->first_column;
    repeat(&sheet->csv, ',', commas - sheet->commas);
    sheet->commas = commas;
    sheet->most_commas = MAX(sheet->most_commas, commas);
    sheet->filled = true;
    sheet->value.size = 0;
    if (sheet->kind == CELL_BOOLEAN) {
        return buffer_append_text(&sheet->csv, text_is(value, "0") ? "FALSE" : "TRUE");
    }
    return sheet->kind == CELL_DATE ? put_date(sheet, value) : put_text(&sheet->csv, value);
}

static bool on_start(void *context, Text name, const char **attributes) {
    Sheet *sheet = context;
    rich_text_follow(&sheet->rich, name, true);
    sheet->in_value = text_is(name, "v");
    if (text_is(name, "dimension") && xml_attribute(attributes, "ref") && sheet->row == 0) {
        sheet->first_column = column_of(xml_attribute(attributes, "ref"));
    }
    return text_is(name, "c")
               ? start_cell(sheet, attributes)
               : !text_is(name, "row") || sheet->parser.depth != 3 || start_row(sheet, xml_attribute(attributes, "r"));
}

static bool on_end(void *context, Text name) {
    Sheet *sheet = context;
    rich_text_follow(&sheet->rich, name, false);
    sheet->in_value = false;
    if (text_is(name, "row") && sheet->parser.depth == 3) {
        return repeat(&sheet->csv, ',', sheet->most_commas - sheet->commas) && buffer_append_byte(&sheet->csv, '\n');
    }
    return !text_is(name, "c") || end_cell(sheet);
}

static bool on_text(void *context, Text text) {
    Sheet *sheet = context;
    return !(sheet->in_value || sheet->rich.in_text) || xml_parser_keep(&sheet->parser, &sheet->value, text);
}

static bool fill(Stream *stream, char *out, size_t capacity, size_t *size) {
    Sheet *sheet = (Sheet *)stream;
    while (sheet->sent == sheet->csv.size && !sheet->parser.ended) {
        sheet->sent = sheet->csv.size = 0;
        if (!xml_parser_step(&sheet->parser, stream->below)) {
            return false;
        }
    }
    *size = MIN(capacity, sheet->csv.size - sheet->sent);
    memcpy(out, buffer_text(&sheet->csv).data + sheet->sent, *size);
    sheet->sent += *size;
    return true;
}

static void release(Stream *stream) {
    Sheet *sheet = (Sheet *)stream;
    xml_parser_free(&sheet->parser);
    buffer_free(&sheet->value);
    buffer_free(&sheet->csv);
}

static void release_with_workbook(Stream *stream) {
    release(stream);
    workbook_free(&((Sheet *)stream)->book);
}

// Borrows the workbook, and parses up to the first cell. NULL if the sheet has none.
static Sheet *open_sheet(const Workbook *book, size_t index) {
    static const XmlHandlers handlers = {on_start, on_end, on_text};
    Stream *below =
        list_at(&book->paths, index).size ? stream_open_part(book->input, list_at(&book->paths, index).data) : NULL;
    Sheet *sheet = below ? stream_new(below, sizeof *sheet) : NULL;
    if (!sheet) {
        return NULL;
    }
    Run *run = sheet->value.run = sheet->csv.run = sheet->stream.run;
    sheet->book = *book;
    sheet->stream.is_sheet = true;
    sheet->stream.fill = fill;
    sheet->stream.release = release;
    bool ok = xml_parser_init(&sheet->parser, run, NULL, &handlers, sheet);
    while (ok && !sheet->filled && !sheet->parser.ended) {
        ok = xml_parser_step(&sheet->parser, below);
    }
    if (!ok || !sheet->filled) {
        stream_close(&sheet->stream);
        return NULL;
    }
    return sheet;
}

static bool find_sheet(const Workbook *book, const char *wanted, size_t *out) {
    uint64_t number = 0;
    count_parse(text_of(wanted), &number);
    *out = number - 1;
    for (size_t i = 0; i < list_count(&book->names); i++) {
        *out = words_equal(list_at(&book->names, i), text_of(wanted)) ? i : *out;
    }
    return *out < list_count(&book->names) ||
           run_fail(book->input->run, ERROR_INVALID,
                    "member=%s names no sheet; use a name such as '%s', or a number from 1 to %zu",
                    excerpt(text_of(wanted)).text, excerpt(list_at(&book->names, 0)).text, list_count(&book->names));
}

static bool choose_sheet(const Workbook *book, size_t *out) {
    Input *input = book->input;
    size_t filled[MAX_SHEETS], count = 0;
    for (size_t i = 0; i < list_count(&book->names) && list_count(&book->names) > 1 && run_ok(input->run); i++) {
        Sheet *sheet = book->hidden[i] ? NULL : open_sheet(book, i);
        filled[count] = i;
        count += sheet && (sheet->most_commas || !sheet->parser.ended); // one column is only notes
        stream_close((Stream *)sheet);
    }
    *out = count ? filled[0] : 0;
    if (count <= 1) {
        return run_ok(input->run);
    }
    for (int likely = 1; likely >= 0; likely--) {
        for (size_t i = 0; i < count; i++) {
            const char *name = list_at(&book->names, filled[i]).data;
            if (names_edges(name) == likely) {
                input_offer(input,
                            json_pack("{so}", "member",
                                      strcmp(name, excerpt(text_of(name)).text) == 0
                                          ? json_string(name)
                                          : json_sprintf("%zu", filled[i] + 1)),
                            "Read the sheet %s", excerpt(text_of(name)).text);
            }
        }
    }
    return run_fail(input->run, ERROR_AMBIGUOUS, "pick a sheet with member=; the workbook has '%s', '%s'%s",
                    excerpt(list_at(&book->names, filled[0])).text, excerpt(list_at(&book->names, filled[1])).text,
                    count > 2 ? " and more" : "");
}

Stream *stream_of_sheet(Input *input) {
    Run *run = input->run;
    const ReadOptions *options = input->options;
    if (options->delimiter || options->encoding) {
        run_record(run, ERROR_INVALID, 0, "%s= does not apply to a workbook; leave it out",
                   options->delimiter ? "delimiter" : "encoding");
        return NULL;
    }
    Workbook book;
    size_t index = 0;
    bool ok = workbook_read(input, &book) && list_count(&book.names) &&
              (options->member ? find_sheet(&book, options->member, &index) : choose_sheet(&book, &index)) &&
              reading_text(run, input->reading, "compression", text_of("xlsx")) &&
              reading_text(run, input->reading, "member", list_at(&book.names, index));
    Sheet *sheet = ok ? open_sheet(&book, index) : NULL;
    if (sheet) {
        sheet->stream.release = release_with_workbook;
    } else {
        run_record(run, ERROR_MALFORMED, 0, "the workbook has no cells%s", options->member ? " in that sheet" : "");
        workbook_free(&book);
    }
    return (Stream *)sheet;
}
