// JSON graphs: lists of edges, JSON Lines, node-link documents and Cytoscape's elements. Keys may come in any order, so
// what the ends of the links refer to is settled only at the end.
#include "core/base/util.h"
#include "core/io/columns/end_names.h"
#include "core/io/formats/edge_fields.h"
#include "core/io/formats/json_item.h"
#include "core/io/formats/json_records.h"

enum { NAMES_SEARCHED = 64 };

static const char *const EDGE_FIELD_NAMES[] = {"source", "target", "weight", NULL};

typedef enum { ROLE_NODE, ROLE_EDGE, ROLE_EITHER } Role;

typedef struct {
    Reader *reader;
    Scanner scanner;
    Item item;
    EdgeFields fields;
    Buffer name;           // of the member in hand
    Buffer source, target; // the names of the ends, once they are found
    Records records;
    bool cytoscape, has_edges, has_nodes;
    uint32_t nodes_with_id;
    bool integer_ids, quoted_ends, text_ends;
    Key largest_end;
    uint64_t largest_line;
} Json;

static bool fail(const Json *json, const char *message) {
    return run_fail_at(json->reader->run, ERROR_MALFORMED, json->item.line, "%s", message);
}

// `id` is NULL unless the node's id is its name in an object of nodes.
static bool add_node(Json *json, const Text *id) {
    Builder *builder = &json->reader->builder;
    const Item *item = &json->item;
    Field *field = item_find(item, text_of("id"));
    field = id ? NULL : field ? field : item_find(item, text_of("key"));
    uint32_t row = builder_vertex_count(builder);
    Key key = row;
    if (id || field) {
        if (!builder_key(builder, id ? *id : field_value(item, field), item->line, &key)) {
            return false;
        }
        json->nodes_with_id++;
        json->integer_ids |= !(key & KEY_TEXT);
    }
    if (json->nodes_with_id && json->nodes_with_id != row + 1) {
        return fail(json, "some nodes have an id and others do not; give each one");
    }
    for (const Field *other = item_field(item, 0); other < item_field(item, item->count); other++) {
        if (other != field && other->kind != VALUE_NULL && (other->nested || !json->cytoscape) &&
            !builder_attribute(builder, row, field_name(item, other), field_value(item, other), item->line)) {
            return false;
        }
    }
    return builder_vertex(builder, key);
}

static void learn_end_names(Json *json) {
    const Item *item = &json->item;
    const ReadOptions *options = json->reader->options;
    Text names[NAMES_SEARCHED], source = text_of("source"), target = text_of("target");
    size_t count = MIN(item->count, NAMES_SEARCHED), first, second;
    for (size_t i = 0; i < count; i++) {
        names[i] = field_name(item, item_field(item, i));
    }
    if (find_end_names(names, count, &first, &second)) {
        source = names[first];
        target = names[second];
    }
    source = options->source             ? text_of(options->source)
             : json->records.source.size ? buffer_text(&json->records.source)
                                         : source;
    target = options->target             ? text_of(options->target)
             : json->records.target.size ? buffer_text(&json->records.target)
                                         : target;
    buffer_set(&json->source, source);
    buffer_set(&json->target, target);
    reading_text(json->reader->run, json->reader->reading, "source", source);
    reading_text(json->reader->run, json->reader->reading, "target", target);
}

static bool take_end(Json *json, const Buffer *name, Text *id) {
    const Item *item = &json->item;
    Field *field = item_find(item, buffer_text(name));
    if (!field) {
        return run_fail_at(json->reader->run, ERROR_MALFORMED, item->line,
                           "an edge has no '%s'; give it both ends, or name their fields in source= and target=",
                           excerpt(buffer_text(name)).text);
    }
    *id = field_value(item, field);
    Key key = id->size ? key_of_number(*id) : KEY_TEXT;
    field->used = true;
    json->quoted_ends |= field->kind != VALUE_NUMBER;
    json->text_ends |= key == KEY_TEXT;
    if (key > json->largest_end) {
        json->largest_end = key;
        json->largest_line = item->line;
    }
    return true;
}

static bool add_edge(Json *json) {
    const Item *item = &json->item;
    Text source, target;
    EdgeKind kind = EDGE_AS_LISTED;
    if (!json->source.data) {
        learn_end_names(json);
    }
    if (!run_ok(json->reader->run) || !take_end(json, &json->source, &source) ||
        !take_end(json, &json->target, &target)) {
        return false;
    }
    for (const Field *field = item_field(item, 0); field < item_field(item, item->count); field++) {
        Text name = field_name(item, field), value = field_value(item, field);
        if (field->used || (json->cytoscape && !field->nested)) {
            continue;
        }
        if ((text_is(name, "undirected") && text_is(value, "true")) ||
            (text_is(name, "directed") && text_is(value, "false"))) {
            kind = EDGE_UNDIRECTED;
        } else if (!edge_fields_offer(&json->fields, name, value, item->line)) {
            return false;
        }
    }
    return edge_fields_add(&json->fields, source, target, kind, item->line);
}

static bool read_items(Json *json, Role role) {
    static const char *const node_names[] = {"id", NULL};
    const Item *item = &json->item;
    bool *seen = role == ROLE_NODE ? &json->has_nodes : &json->has_edges, ok = true;
    if (*seen) {
        return run_fail_at(json->reader->run, ERROR_MALFORMED, json->reader->window.line,
                           "the JSON has a second list of %s; keep one", role == ROLE_NODE ? "nodes" : "edges");
    }
    *seen = true;
    for (scanner_enter(&json->scanner); ok && scanner_next_element(&json->scanner);) {
        if (!item_read(&json->item, &json->scanner, role == ROLE_NODE ? node_names : EDGE_FIELD_NAMES)) {
            return false;
        }
        bool node = role == ROLE_NODE;
        if (role == ROLE_EITHER) {
            const Field *id = item_find(item, text_of("id"));
            node = id && id->nested && !item_find(item, text_of("source")) && !item_find(item, text_of("target"));
            json->cytoscape |= node;
        }
        ok = node ? add_node(json, NULL) : add_edge(json);
    }
    return ok && run_ok(json->reader->run);
}

// JSON Graph Format keeps its nodes in an object, by id.
static bool read_node_map(Json *json) {
    static const char *const names[] = {"label", NULL};
    json->has_nodes = true;
    json->name.size = 0;
    for (scanner_enter(&json->scanner); scanner_next_member(&json->scanner, &json->name); json->name.size = 0) {
        Text id = buffer_text(&json->name);
        if (item_read(&json->item, &json->scanner, names)) {
            add_node(json, &id);
        }
    }
    return run_ok(json->reader->run);
}

static bool read_direction(Json *json, const char *yes, const char *no) {
    ValueKind kind;
    json->name.size = 0;
    if (!scanner_value(&json->scanner, &json->name, &kind)) {
        return false;
    }
    Declared *declared = &json->reader->builder.declared;
    Text value = buffer_text(&json->name);
    declared->direction = word_in(value, yes)  ? DIRECTION_DIRECTED
                          : word_in(value, no) ? DIRECTION_UNDIRECTED
                                               : declared->direction;
    return true;
}

// Reads the document's object, or one such as `elements` that wraps the lists.
static bool read_object(Json *json) {
    Scanner *scanner = &json->scanner;
    bool ok = scanner_enter(scanner), top = scanner->depth == 1;
    for (json->name.size = 0; ok && scanner_next_member(scanner, &json->name); json->name.size = 0) {
        Text name = buffer_text(&json->name);
        char opener = scanner_peek(scanner);
        json->cytoscape |= text_is(name, "elements");
        if (opener == '[' && word_in(name, "edges links arcs elements")) {
            ok = read_items(json, text_is(name, "elements") ? ROLE_EITHER : ROLE_EDGE);
        } else if (opener == '[' && word_in(name, "nodes vertices")) {
            ok = read_items(json, ROLE_NODE);
        } else if (opener == '{' && text_is(name, "nodes") && !json->has_nodes) {
            ok = read_node_map(json);
        } else if (opener == '{' && word_in(name, "elements graph options")) {
            ok = read_object(json);
        } else if (text_is(name, "directed") &&
                   (top || json->reader->builder.declared.direction == DIRECTION_UNKNOWN)) {
            ok = read_direction(json, "true 1", "false 0");
        } else if (text_is(name, "type") && json->reader->builder.declared.direction == DIRECTION_UNKNOWN) {
            ok = read_direction(json, "directed", "undirected");
        } else {
            ok = scanner_skip(scanner);
        }
    }
    return ok && run_ok(json->reader->run);
}

// The nodes have no ids, and the links call them by name.
static bool key_nodes_by_name(Json *json) {
    Builder *builder = &json->reader->builder;
    uint32_t column = id_table_find(&builder->attributes.names, text_of("name")), count = builder_vertex_count(builder);
    column = column == ID_ABSENT ? id_table_find(&builder->attributes.names, text_of("label")) : column;
    if (column == ID_ABSENT) {
        return run_fail(builder->run, ERROR_MALFORMED, "the links name their ends, but the nodes have no id or name");
    }
    Strings names = {0};
    bool ok = attribute_store_values(&builder->attributes, column, NULL, count, &names);
    for (uint32_t row = 0; ok && row < count; row++) {
        ok = builder_key(builder, strings_at(&names, row), 0, &builder_vertex_keys(builder)[row]);
    }
    strings_free(&names);
    attribute_store_clear(&builder->attributes, column);
    return ok;
}

static bool settle_ends(Json *json) {
    Builder *builder = &json->reader->builder;
    uint32_t count = builder_vertex_count(builder);
    if (count == 0 || json->cytoscape) {
        return true;
    }
    if (json->text_ends) {
        return json->nodes_with_id || key_nodes_by_name(json);
    }
    bool declared = json->quoted_ends && json->integer_ids;
    if (json->nodes_with_id && (declared || !builder_ends_declared(builder, &declared) || declared)) {
        return run_ok(builder->run);
    }
    if (json->largest_end >= count) {
        return run_fail_at(builder->run, ERROR_MALFORMED, json->largest_line,
                           "the links' ends are not all ids of nodes, and %u is no position among the %u nodes; add "
                           "the missing nodes",
                           json->largest_end, count);
    }
    builder->declared.labels_are_ids = true;
    return reader_note(json->reader, "ends", "positions in nodes") &&
           builder_map_ends(builder, builder_vertex_keys(builder), builder_vertex_keys(builder));
}

static bool read_lines(Json *json) {
    for (char next; (next = scanner_peek(&json->scanner));) {
        if (next != '{' && next != '[') {
            return scanner_fail(&json->scanner, "'{' or '['");
        }
        if (!item_read(&json->item, &json->scanner, EDGE_FIELD_NAMES) || !add_edge(json)) {
            return false;
        }
    }
    return reader_note(json->reader, "format", "jsonl") && run_ok(json->reader->run);
}

static bool read_document(Json *json) {
    char opener = scanner_peek(&json->scanner);
    if (opener != '{' && opener != '[') {
        return scanner_fail(&json->scanner, "'{' or '['");
    }
    if (!records_survey(json->reader, &json->records)) {
        return false;
    }
    if (json->records.lines) {
        return read_lines(json);
    }
    if (!(opener == '{' ? read_object(json) : read_items(json, ROLE_EITHER))) {
        return false;
    }
    if (scanner_peek(&json->scanner)) {
        return scanner_fail(&json->scanner, "the end of the file, after one document,");
    }
    return run_ok(json->reader->run) &&
           (json->has_edges || json->cytoscape ||
            run_fail(json->reader->run, ERROR_MALFORMED, "the JSON has no list named edges, links or elements"));
}

static bool note_name(Json *json) {
    SCOPED(buffer_free) Buffer value = {.run = json->reader->run};
    return buffer_append_byte(&json->name, 0) && scanner_value(&json->scanner, &value, &(ValueKind){0}) &&
           reading_text(json->reader->run, json->reader->reading, json->name.data, buffer_text(&value));
}

static bool read_node_document(Json *json) {
    Scanner *scanner = &json->scanner;
    bool ok = scanner_peek(scanner) == '{' ? scanner_enter(scanner) : scanner_fail(scanner, "'{'");
    for (; ok && scanner_next_member(scanner, &json->name); json->name.size = 0) {
        Text name = buffer_text(&json->name);
        if (text_is(name, "nodes") && scanner_peek(scanner) == '[') {
            ok = read_items(json, ROLE_NODE);
        } else if (text_is(name, "source") || text_is(name, "target") || text_is(name, "weight")) {
            ok = note_name(json);
        } else {
            ok = scanner_skip(scanner);
        }
    }
    return run_ok(json->reader->run) && (!scanner_peek(scanner) || scanner_fail(scanner, "the end of the file"));
}

static bool read_graph_document(Json *json) {
    return reader_note(json->reader, "format", "json") && read_document(json) && settle_ends(json) &&
           edge_fields_finish(&json->fields);
}

static bool read_with(Reader *reader, bool (*read)(Json *json)) {
    Run *run = reader->run;
    Json json = {reader,
                 {.run = run, .window = &reader->window},
                 {.bytes.run = run, .fields.run = run},
                 .fields = edge_fields_new(reader)};
    json.name.run = json.source.run = json.target.run = run;
    bool ok = buffer_reserve(&json.item.bytes, 1) && buffer_reserve(&json.item.fields, 1) && read(&json);
    item_free(&json.item);
    records_free(&json.records);
    edge_fields_free(&json.fields);
    buffer_free(&json.name);
    buffer_free(&json.source);
    buffer_free(&json.target);
    return ok;
}

bool read_json(Reader *reader) {
    return read_with(reader, read_graph_document);
}

bool read_json_nodes(Reader *reader) {
    return read_with(reader, read_node_document);
}
