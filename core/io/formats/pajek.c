// Pajek networks and projects. A project's partitions and vectors become attributes of its network. Infomap's files
// add *Links and *Bipartite, may number from 0, and need not list their vertices.
#include "core/base/util.h"
#include "core/io/delimited/row.h"
#include "core/io/formats/entities.h"
#include "core/io/reader.h"

// In the order of SECTION_NAMES.
typedef enum {
    SECTION_UNKNOWN,
    SECTION_VERTICES,
    SECTION_ARCS,
    SECTION_EDGES,
    SECTION_LINKS,
    SECTION_BIPARTITE,
    SECTION_ARC_LISTS,
    SECTION_EDGE_LISTS,
    SECTION_MATRIX,
    SECTION_NETWORK,
    SECTION_PARTITION,
    SECTION_VECTOR,
    SECTION_SKIPPED, // and all later names
} Section;

static const char SECTION_NAMES[] =
    "*vertices *arcs *edges *links *bipartite *arcslist *edgeslist *matrix *network *partition *vector "
    "*permutation *cluster *hierarchy *description";

// A partition or vector.
typedef struct {
    uint32_t column, count;
} Values;

typedef struct {
    Reader *reader;
    Row row;
    uint64_t line;
    Section object, section; // the network, partition or the like, and the part of it
    const char *wanted;      // the name or number of a network
    uint32_t networks;
    json_t *titles;                // of the networks so far
    bool declared, has_links;      // whose direction Infomap leaves to its user
    Key first;                     // the number of the first vertex
    uint32_t listed;               // rows of vertices so far
    uint64_t second_side;          // the number at which *Bipartite says it begins, or 0
    uint32_t vertices, first_mode; // the second is 0 in a one-mode network
    uint64_t cells;                // read so far in a matrix
    Buffer values, label;
} Pajek;

static bool fail(const Pajek *file, const char *message) {
    return run_fail_at(file->reader->run, ERROR_MALFORMED, file->line, "%s", message);
}

static bool vertex_at(const Pajek *file, Text cell, Key *key) {
    uint64_t number;
    if (!count_parse(cell, &number) || number < file->first || number - file->first >= file->vertices) {
        return run_fail_at(file->reader->run, ERROR_MALFORMED, file->line,
                           "'%s' is not a vertex number from %u to %u, as *Vertices declares", excerpt(cell).text,
                           file->first, file->first + file->vertices - 1);
    }
    *key = (Key)number;
    return true;
}

static bool read_vertex(Pajek *file) {
    static const char axes[] = "xyz";
    Builder *builder = &file->reader->builder;
    const Row *row = &file->row;
    Key key;
    file->label.size = 0;
    if (file->listed++ == 0 && text_is(row->cells[0], "0")) {
        file->first = 0;
        fill_identity(builder_vertex_keys(builder), file->vertices);
    }
    bool ok = vertex_at(file, row->cells[0], &key) &&
              (row->count < 2 || (append_unescaped(&file->label, row->cells[1]) &&
                                  builder_attribute(builder, key - file->first, text_of("label"),
                                                    (Text){file->label.data, file->label.size}, file->line)));
    double place;
    for (size_t i = 0; ok && axes[i] && number_parse(row_cell(row, 2 + i), DECIMAL_POINT, &place); i++) {
        ok = builder_attribute(builder, key - file->first, (Text){axes + i, 1}, row->cells[2 + i], file->line);
    }
    return ok;
}

static bool add_line(Pajek *file, Arc ends, double weight) {
    bool undirected = file->first_mode || file->section == SECTION_EDGES || file->section == SECTION_EDGE_LISTS;
    file->has_links |= file->section == SECTION_LINKS || file->section == SECTION_BIPARTITE;
    if (file->second_side && ends.source >= file->second_side && ends.target < file->second_side) {
        ends = (Arc){ends.target, ends.source};
    }
    return builder_edge(&file->reader->builder, ends, file->reader->unweighted ? 1 : weight,
                        undirected ? EDGE_UNDIRECTED : EDGE_AS_LISTED, file->line);
}

// A relation's number may come first, and drawing options or times may follow the weight or stand in its place.
static bool read_line(Pajek *file) {
    const Row *row = &file->row;
    size_t first = row->cells[0].size && row->cells[0].data[row->cells[0].size - 1] == ':';
    Text third = row_cell(row, first + 2);
    Arc ends;
    double weight = 1;
    bool weighted = third.size && !file->reader->unweighted && third.data[0] != '[' && third.data[0] != '%' &&
                    !(is_letter(third.data[0]) && row->count > first + 3);
    return vertex_at(file, row_cell(row, first), &ends.source) &&
           vertex_at(file, row_cell(row, first + 1), &ends.target) &&
           (!weighted || weight_parse(file->reader->run, third, DECIMAL_POINT, file->line, &weight)) &&
           add_line(file, ends, weight);
}

static bool read_list(Pajek *file) {
    Arc ends;
    bool ok = vertex_at(file, file->row.cells[0], &ends.source);
    for (size_t i = 1; ok && i < file->row.count; i++) {
        ok = vertex_at(file, file->row.cells[i], &ends.target) && add_line(file, ends, 1);
    }
    return ok;
}

static uint64_t matrix_cells(const Pajek *file) {
    return (uint64_t)(file->first_mode ? file->first_mode : file->vertices) * (file->vertices - file->first_mode);
}

static bool read_matrix_row(Pajek *file) {
    uint32_t columns = file->vertices - file->first_mode;
    for (size_t i = 0; i < file->row.count; i++, file->cells++) {
        double weight;
        if (file->cells == matrix_cells(file)) {
            return fail(file, "the *Matrix has more cells than *Vertices calls for");
        }
        if (!weight_parse(file->reader->run, file->row.cells[i], DECIMAL_POINT, file->line, &weight) ||
            (weight != 0 && !add_line(file,
                                      (Arc){file->cells / columns + file->first,
                                            file->first_mode + file->cells % columns + file->first},
                                      weight))) {
            return false;
        }
    }
    return true;
}

static bool read_value(Pajek *file) {
    Values *values = (Values *)(file->values.data + file->values.size) - 1;
    return attribute_store_set(&file->reader->builder.attributes, values->column, values->count++, file->row.cells[0]);
}

// The words after a section's name, in `label`.
static Text section_title(Pajek *file) {
    file->label.size = 0;
    for (size_t i = 1; i < file->row.count; i++) {
        buffer_append(&file->label, " ", i > 1);
        buffer_append(&file->label, file->row.cells[i].data, file->row.cells[i].size);
    }
    return file->label.size ? (Text){file->label.data, file->label.size} : text_from(file->row.cells[0], 1);
}

static void keep_title(Pajek *file) {
    enum { MAX_OFFERED = 24 };
    if (json_array_size(file->titles) < MAX_OFFERED) {
        json_array_append_new(file->titles, json_string(excerpt(section_title(file)).text));
    }
}

static bool ask_for_network(Pajek *file) {
    Reader *reader = file->reader;
    for (uint64_t line; row_take(&file->row, &reader->window, &line);) {
        if (word_in(file->row.cells[0], "*network")) {
            keep_title(file);
        }
    }
    bool can_choose =
        !reader->options->member && !json_object_get(reader->reading, "member") && json_array_size(file->titles);
    for (size_t i = 0; can_choose && i < json_array_size(file->titles); i++) {
        input_offer(reader->input, json_pack("{so}", "member", json_sprintf("%zu", i + 1)), "Read the network %s",
                    json_string_value(json_array_get(file->titles, i)));
    }
    return run_fail_at(reader->run, can_choose ? ERROR_AMBIGUOUS : ERROR_MALFORMED, file->line,
                       "the file holds more than one network; %s",
                       can_choose ? "give the name or number of one in member="
                                  : "begin each with *Network, and send the file by itself with member=");
}

static bool declare_vertices(Pajek *file) {
    uint64_t count, first_mode = 0;
    if (file->declared) {
        return ask_for_network(file);
    }
    if (!count_parse(row_cell(&file->row, 1), &count) ||
        (count_parse(row_cell(&file->row, 2), &first_mode) && first_mode > count)) {
        return fail(file, "*Vertices must give their count, and then that of the first mode if there are two");
    }
    if (count > GRAPH_MAX_VERTICES) {
        return run_fail_at(file->reader->run, ERROR_LIMIT, file->line,
                           "the network has more vertices than the limit of %u", GRAPH_MAX_VERTICES);
    }
    file->declared = true;
    file->vertices = count;
    file->first_mode = first_mode < count ? first_mode : 0;
    return builder_vertex_range(&file->reader->builder, file->first, file->vertices);
}

static bool begin_object(Pajek *file, Section object) {
    AttributeStore *store = &file->reader->builder.attributes;
    Text title = section_title(file);
    file->object = object;
    if (object == SECTION_NETWORK) {
        uint64_t number = 0;
        file->networks++;
        keep_title(file);
        if (file->wanted && !text_is(title, file->wanted) &&
            !(count_parse(text_of(file->wanted), &number) && number == file->networks)) {
            file->object = SECTION_SKIPPED;
        }
    } else if (object == SECTION_PARTITION || object == SECTION_VECTOR) {
        Values values = {0};
        if (id_table_find(&store->names, title) != ID_ABSENT || word_in(title, "label name x y z")) {
            file->object = SECTION_SKIPPED;
            return reading_ignore(store->run, file->reader->reading, title);
        }
        return attribute_store_column(store, title, file->line, &values.column) &&
               buffer_append(&file->values, &values, sizeof values);
    }
    return run_ok(store->run);
}

static bool end_section(const Pajek *file) {
    return file->object != SECTION_NETWORK || file->section != SECTION_MATRIX || file->cells == matrix_cells(file) ||
           fail(file, "the *Matrix has fewer cells than *Vertices calls for");
}

static bool begin_section(Pajek *file) {
    Section section = word_in(file->row.cells[0], "*nodes")
                          ? SECTION_VERTICES
                          : MIN(word_in(file->row.cells[0], SECTION_NAMES), SECTION_SKIPPED);
    if (!end_section(file)) {
        return false;
    }
    if (section == SECTION_UNKNOWN) {
        return run_fail_at(file->reader->run, ERROR_MALFORMED, file->line, "'%s' is no Pajek section that can be read",
                           excerpt(file->row.cells[0]).text);
    }
    file->section = section;
    file->cells = 0;
    if (section >= SECTION_NETWORK) {
        return begin_object(file, section);
    }
    if (file->object != SECTION_NETWORK) {
        return section == SECTION_VERTICES || file->object == SECTION_SKIPPED ||
               fail(file, "edges follow a partition or vector; put *Network before their *Vertices");
    }
    file->reader->builder.declared.symmetry_overrides |= section == SECTION_MATRIX;
    if (section == SECTION_BIPARTITE &&
        !(count_parse(row_cell(&file->row, 1), &file->second_side) && file->second_side)) {
        return fail(file, "*Bipartite must give the number of the first vertex of the second side");
    }
    if (!file->declared && (section == SECTION_LINKS || section == SECTION_BIPARTITE)) {
        file->declared = true;
        file->first = 0;
        file->vertices = GRAPH_MAX_VERTICES;
    }
    return section == SECTION_VERTICES ? declare_vertices(file)
                                       : file->declared || fail(file, "*Vertices must come before the edges");
}

static bool read_row(Pajek *file) {
    if (file->row.opening == '*') {
        return begin_section(file);
    }
    if (file->object != SECTION_NETWORK) {
        return file->object == SECTION_SKIPPED || read_value(file);
    }
    switch (file->section) {
    case SECTION_VERTICES:
        return read_vertex(file);
    case SECTION_ARCS:
    case SECTION_EDGES:
    case SECTION_LINKS:
    case SECTION_BIPARTITE:
        return read_line(file);
    case SECTION_ARC_LISTS:
    case SECTION_EDGE_LISTS:
        return read_list(file);
    case SECTION_MATRIX:
        return read_matrix_row(file);
    default:
        return fail(file, "a Pajek network must begin with *Vertices");
    }
}

static bool finish(Pajek *file) {
    Reader *reader = file->reader;
    if (!file->declared) {
        return run_fail(reader->run, file->wanted ? ERROR_INVALID : ERROR_MALFORMED, "the Pajek file has no network%s",
                        file->wanted ? " with the name or number in member=" : "");
    }
    for (size_t i = 0; i < file->values.size / sizeof(Values); i++) {
        Values values = ((const Values *)file->values.data)[i];
        if (values.count != builder_vertex_count(&reader->builder)) {
            attribute_store_clear(&reader->builder.attributes, values.column);
            reading_ignore(reader->run, reader->reading,
                           id_table_text(&reader->builder.attributes.names, values.column));
        }
    }
    Declared *declared = &reader->builder.declared;
    declared->direction = file->has_links ? DIRECTION_UNKNOWN : DIRECTION_DIRECTED;
    declared->labels_are_ids = true;
    declared->two_mode = file->first_mode || file->second_side;
    declared->first_side = file->second_side
                               ? MIN(file->second_side - file->first, builder_vertex_count(&reader->builder))
                               : file->first_mode;
    return run_ok(reader->run);
}

bool read_pajek(Reader *reader) {
    Run *run = reader->run;
    Pajek file = {reader,
                  row_new(run, (Dialect){.delimiter = ' '}),
                  .titles = json_array(),
                  .first = 1,
                  .values.run = run,
                  .label.run = run};
    file.wanted = member_is_unused(reader->options, reader->reading) ? reader->options->member : NULL;
    file.object = file.wanted ? SECTION_SKIPPED : SECTION_NETWORK;
    bool ok = reader_note(reader, "format", "pajek");
    while (ok && row_take(&file.row, &reader->window, &file.line)) {
        ok = is_comment_mark(file.row.opening) || file.row.opening == '/' || read_row(&file);
    }
    ok = run_ok(run) && end_section(&file) && finish(&file);
    row_free(&file.row);
    json_decref(file.titles);
    buffer_free(&file.values);
    buffer_free(&file.label);
    return ok;
}
