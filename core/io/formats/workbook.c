#include "core/io/formats/workbook.h"

#include "core/base/util.h"

typedef struct {
    Workbook *book;
    XmlParser parser;
    IdTable links;         // the relationships' ids
    TextList link_targets; // by their numbers
    Buffer strings_path, styles_path;
    RichText rich;
    Buffer text;
    IdTable date_formats; // the ids of the workbook's own number formats that show dates
    bool in_cell_styles;
} Parts;

static bool list_add(TextList *list, Text text) {
    return buffer_append(&list->bytes, text.data, text.size) && buffer_append_byte(&list->bytes, 0) &&
           buffer_append(&list->ends, &list->bytes.size, sizeof(size_t));
}

static void list_free(TextList *list) {
    buffer_free(&list->bytes);
    buffer_free(&list->ends);
}

static Text attribute_text(const char **attributes, const char *name) {
    const char *value = xml_attribute(attributes, name);
    return text_of(value ? value : "");
}

// A target is relative to the workbook's folder, unless it begins with '/'.
static bool set_path(Buffer *path, Text target) {
    path->size = 0;
    bool absolute = text_starts_with(target, "/");
    return buffer_printf(path, "%s%s%c", absolute ? "" : "xl/", target.data + absolute, 0);
}

static bool start_link(void *context, Text name, const char **attributes) {
    Parts *parts = context;
    const char *kind = strrchr(attribute_text(attributes, "Type").data, '/');
    Text target = attribute_text(attributes, "Target");
    if (!text_is(name, "Relationship") || !kind) {
        return true;
    }
    if (strcmp(kind, "/worksheet") != 0) {
        return (strcmp(kind, "/sharedStrings") != 0 || set_path(&parts->strings_path, target)) &&
               (strcmp(kind, "/styles") != 0 || set_path(&parts->styles_path, target));
    }
    uint32_t number;
    return id_table_add(&parts->links, attribute_text(attributes, "Id"), &number) &&
           (number < list_count(&parts->link_targets) ||
            (set_path(&parts->text, target) && list_add(&parts->link_targets, text_of(parts->text.data))));
}

static bool start_sheet(void *context, Text name, const char **attributes) {
    Parts *parts = context;
    Workbook *book = parts->book;
    book->from_1904 |= text_is(name, "workbookPr") && word_in(attribute_text(attributes, "date1904"), "1 true");
    if (!text_is(name, "sheet")) {
        return true;
    }
    if (list_count(&book->names) == MAX_SHEETS) {
        return run_fail(book->input->run, ERROR_LIMIT, "the workbook has more sheets than the limit of %d", MAX_SHEETS);
    }
    uint32_t link = ID_ABSENT;
    for (const char **attribute = attributes; *attribute; attribute += 2) {
        const char *colon = strchr(*attribute, ':'); // r:id, with any prefix
        link = colon && strcmp(colon, ":id") == 0 ? id_table_find(&parts->links, text_of(attribute[1])) : link;
    }
    book->hidden[list_count(&book->names)] = word_in(attribute_text(attributes, "state"), "hidden veryHidden");
    return list_add(&book->names, attribute_text(attributes, "name")) &&
           list_add(&book->paths, link == ID_ABSENT ? text_of("") : list_at(&parts->link_targets, link));
}

static bool start_string(void *context, Text name, const char **attributes) {
    (void)attributes;
    Parts *parts = context;
    rich_text_follow(&parts->rich, name, true);
    parts->text.size = text_is(name, "si") ? 0 : parts->text.size;
    return true;
}

static bool end_string(void *context, Text name) {
    Parts *parts = context;
    rich_text_follow(&parts->rich, name, false);
    return !text_is(name, "si") || list_add(&parts->book->strings, buffer_text(&parts->text));
}

static bool keep_string(void *context, Text text) {
    Parts *parts = context;
    return !parts->rich.in_text || xml_parser_keep(&parts->parser, &parts->text, text);
}

// Whether a code such as dd/mm/yyyy has a day, year or hour outside its quotes, brackets and escapes.
static bool shows_date(Text code) {
    char closer = 0;
    for (size_t i = 0; i < code.size; i++) {
        char c = lower_case(code.data[i]);
        if (closer) {
            closer = c == closer ? 0 : closer;
        } else if (c == 'd' || c == 'y' || c == 'h') {
            return true;
        } else {
            closer = c == '"' ? '"' : c == '[' ? ']' : 0;
            i += c == '\\' || c == '_' || c == '*';
        }
    }
    return false;
}

static bool start_style(void *context, Text name, const char **attributes) {
    static const char BUILT_IN_DATES[] = "14 15 16 17 18 19 20 21 22";
    Parts *parts = context;
    Text format = attribute_text(attributes, "numFmtId");
    if (parts->parser.depth == 2) {
        parts->in_cell_styles = text_is(name, "cellXfs");
    }
    if (text_is(name, "numFmt") && parts->parser.depth == 3 && shows_date(attribute_text(attributes, "formatCode"))) {
        return id_table_add(&parts->date_formats, format, &(uint32_t){0});
    }
    return !parts->in_cell_styles || !text_is(name, "xf") ||
           buffer_append_byte(&parts->book->date_styles, word_in(format, BUILT_IN_DATES) ||
                                                             id_table_find(&parts->date_formats, format) != ID_ABSENT);
}

// A part that is missing reads as an empty one.
static bool read_part(Parts *parts, const char *path, XmlHandlers handlers) {
    Run *run = parts->book->input->run;
    Stream *stream = path ? stream_open_part(parts->book->input, path) : NULL;
    if (stream && xml_parser_init(&parts->parser, run, NULL, &handlers, parts)) {
        xml_parser_run(&parts->parser, stream);
    }
    xml_parser_free(&parts->parser);
    stream_close(stream);
    return run_ok(run);
}

bool workbook_read(Input *input, Workbook *out) {
    Run *run = input->run;
    const TextList empty = {{.run = run}, {.run = run}};
    *out = (Workbook){input, empty, empty, .strings = empty, .date_styles.run = run};
    Parts parts = {out,
                   .links.run = run,
                   .link_targets = empty,
                   .strings_path.run = run,
                   .styles_path.run = run,
                   .text.run = run,
                   .date_formats.run = run};
    bool ok = read_part(&parts, "xl/_rels/workbook.xml.rels", (XmlHandlers){.start = start_link}) &&
              read_part(&parts, "xl/workbook.xml", (XmlHandlers){.start = start_sheet}) &&
              read_part(&parts, parts.strings_path.data, (XmlHandlers){start_string, end_string, keep_string}) &&
              read_part(&parts, parts.styles_path.data, (XmlHandlers){.start = start_style});
    id_table_free(&parts.links);
    list_free(&parts.link_targets);
    buffer_free(&parts.strings_path);
    buffer_free(&parts.styles_path);
    buffer_free(&parts.text);
    id_table_free(&parts.date_formats);
    return ok;
}

void workbook_free(Workbook *workbook) {
    list_free(&workbook->names);
    list_free(&workbook->paths);
    list_free(&workbook->strings);
    buffer_free(&workbook->date_styles);
}
