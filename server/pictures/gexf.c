#include "server/pictures/gexf.h"

#include "core/base/excerpt.h"
#include "core/base/util.h"
#include "core/graph/id_table.h"
#include "core/io/number.h"
#include "server/data/graph_bundle.h"
#include "server/pictures/xml_text.h"
#include "server/tables/encode.h"
#include "server/tables/graph_tables.h"

#include <math.h>
#include <strings.h>

enum { PIECE_BYTES = 120 << 10, LONGEST_EXACT_INTEGER = 15 };

struct Gexf {
    GexfSource source;
    const Table *edges;
    Ids ids;
    bool directed, weighted;
    const char **titles; // of the attributes; NULL for one that the labels already are
    Cell *values;        // of the result, whose columns come first
    double mean_degree;
    size_t next; // counts the vertices, then the edges
};

static void write_number(Buffer *out, const char *before, Cell number) {
    buffer_append_text(out, before);
    encode_plain(number, 0, out);
}

static void write_text(Buffer *out, const char *before, Text text) {
    buffer_append_text(out, before);
    xml_write_text(out, text);
}

// Gephi ignores the case of titles. It and networkx have their own uses for the reserved ones.
static bool title_is_taken(const Gexf *gexf, size_t attribute, const char *title) {
    static const char *const RESERVED[] = {"id", "label", "timeset", "viz"};
    bool taken = false;
    for (size_t i = 0; i < COUNT_OF(RESERVED); i++) {
        taken |= strcasecmp(title, RESERVED[i]) == 0;
    }
    for (size_t i = 0; i < gexf->source.result.column_count; i++) {
        taken |= strcasecmp(title, gexf->source.result.columns[i].title) == 0;
    }
    for (size_t i = 0; i < attribute; i++) {
        taken |= gexf->titles[i] && strcasecmp(title, gexf->titles[i]) == 0;
    }
    return taken;
}

static bool choose_titles(Scratch *scratch, Gexf *gexf) {
    const GexfSource *source = &gexf->source;
    const Categories *names = source->names;
    gexf->titles = scratch_zeroed(scratch, source->attributes.count, sizeof *gexf->titles);
    for (size_t i = 0; gexf->titles && i < source->attributes.count; i++) {
        const char *title = source->attributes.columns[i].name;
        if (names && !names->missing && strcmp(names->name, "label") == 0 && strcmp(title, "label") == 0) {
            continue;
        }
        while (title && title_is_taken(gexf, i, title)) {
            char *longer = scratch_alloc(scratch, sizeof ATTRIBUTES_GROUP "_" + strlen(title), 1);
            if (longer) {
                stpcpy(stpcpy(longer, ATTRIBUTES_GROUP "_"), title);
            }
            title = longer;
        }
        gexf->titles[i] = title;
    }
    return run_ok(scratch->run);
}

// Codes such as 007, and integers too long for a double, stay text.
static const char *type_of(const Strings *values) {
    bool whole = true;
    for (uint32_t vertex = 0; vertex < values->count; vertex++) {
        Text text = strings_at(values, vertex);
        if (text.size == 0 || (id_is_integer(text) && text.size <= LONGEST_EXACT_INTEGER)) {
            continue;
        }
        const char *point = memchr(text.data, '.', text.size);
        Text before = {text.data, point ? (size_t)(point - text.data) : 0};
        double value = 0;
        if (!(id_is_integer(before) || text_equal(before, text_of("-0"))) ||
            !number_parse(text, DECIMAL_POINT, &value) || !isfinite(value)) {
            return "string";
        }
        whole = false;
    }
    return whole ? "long" : "double";
}

static void declare(Buffer *out, size_t column, const char *title, const char *type) {
    write_number(out, "<attribute id=\"", INTEGER_CELL(column));
    write_text(out, "\" title=\"", text_of(title));
    buffer_printf(out, "\" type=\"%s\"/>\n", type);
}

static void write_head(const Gexf *gexf, Buffer *out) {
    buffer_printf(out,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<gexf xmlns=\"http://www.gexf.net/1.2draft\" "
                  "xmlns:viz=\"http://www.gexf.net/1.2draft/viz\" version=\"1.2\">\n"
                  "<meta><creator>Orrery " ORRERY_VERSION "</creator></meta>\n"
                  "<graph mode=\"static\" defaultedgetype=\"%s\">\n<attributes class=\"node\" mode=\"static\">\n",
                  gexf->directed ? "directed" : "undirected");
    for (size_t i = 0; i < gexf->source.result.column_count; i++) {
        declare(out, i, gexf->source.result.columns[i].title, gexf->source.result.columns[i].type);
    }
    for (size_t i = 0; i < gexf->source.attributes.count; i++) {
        if (gexf->titles[i]) {
            declare(out, gexf->source.result.column_count + i, gexf->titles[i],
                    type_of(&gexf->source.attributes.columns[i].values));
        }
    }
    buffer_append_text(out, "</attributes>\n<nodes>\n");
}

static void write_value(Buffer *out, size_t column, Cell value) {
    write_number(out, "<attvalue for=\"", INTEGER_CELL(column));
    if (value.type == CELL_TEXT) {
        write_text(out, "\" value=\"", value.text);
    } else {
        write_number(out, "\" value=\"", value);
    }
    buffer_append_text(out, "\"/>");
}

static void write_node(const Gexf *gexf, uint32_t vertex, Buffer *out) {
    const GexfSource *source = &gexf->source;
    write_text(out, "<node id=\"", strings_at(&gexf->ids.names, vertex));
    write_text(out, "\" label=\"", vertex_name(&gexf->ids, source->names, vertex));
    buffer_append_text(out, "\"><attvalues>");
    GexfLook look = source->result.describe(source->result.context, vertex, gexf->values);
    for (size_t i = 0; i < source->result.column_count; i++) {
        if (gexf->values[i].type != CELL_NULL) {
            write_value(out, i, gexf->values[i]);
        }
        gexf->values[i] = NULL_CELL;
    }
    for (size_t i = 0; i < source->attributes.count; i++) {
        Text value = attribute_at(&source->attributes.columns[i], vertex);
        if (gexf->titles[i] && value.size) {
            write_value(out, gexf->source.result.column_count + i, TEXT_CELL(value));
        }
    }
    write_number(out, "</attvalues><viz:color r=\"", INTEGER_CELL(look.color >> 16));
    write_number(out, "\" g=\"", INTEGER_CELL(look.color >> 8 & 0xFF));
    write_number(out, "\" b=\"", INTEGER_CELL(look.color & 0xFF));
    if (look.room > 0) {
        write_number(out, "\"/><viz:position x=\"", FLOAT_CELL(look.x));
        write_number(out, "\" y=\"", FLOAT_CELL(look.y));
        buffer_append_text(out, "\" z=\"0");
    }
    // From half of the room for a vertex without edges to 1.3 times it for a hub.
    double degree = source->degrees[vertex];
    double share = 0.5 + 0.8 * degree / (degree + gexf->mean_degree);
    write_number(out, "\"/><viz:size value=\"", FLOAT_CELL(share * (look.room > 0 ? look.room : GEXF_RADIUS)));
    buffer_append_text(out, "\"/></node>\n");
}

static void write_edge(const Gexf *gexf, size_t edge, Buffer *out) {
    const Column *columns = gexf->edges->columns;
    Row row = {edge, edge};
    write_number(out, "<edge id=\"", INTEGER_CELL(edge));
    write_text(out, "\" source=\"", columns[EDGE_SOURCE].get(&columns[EDGE_SOURCE], row).text);
    write_text(out, "\" target=\"", columns[EDGE_TARGET].get(&columns[EDGE_TARGET], row).text);
    if (gexf->weighted) {
        write_number(out, "\" weight=\"", columns[EDGE_WEIGHT].get(&columns[EDGE_WEIGHT], row));
    }
    buffer_append_text(out, "\"/>\n");
}

bool gexf_produce(void *context, Buffer *out, bool *finished) {
    Gexf *gexf = context;
    size_t vertices = gexf->ids.names.count;
    size_t total = vertices + gexf->edges->total;
    if (gexf->next == 0) {
        write_head(gexf, out);
    }
    for (size_t enough = out->size + PIECE_BYTES; gexf->next < total && out->size < enough && run_ok(out->run);) {
        if (gexf->next < vertices) {
            write_node(gexf, (uint32_t)gexf->next, out);
        } else {
            write_edge(gexf, gexf->next - vertices, out);
        }
        if (++gexf->next == vertices) {
            buffer_append_text(out, "</nodes>\n<edges>\n");
        }
    }
    *finished = gexf->next == total && buffer_append_text(out, "</edges>\n</graph>\n</gexf>\n");
    return run_ok(out->run);
}

// An id with a control character could come out as another vertex's, and a reader would merge the two.
static bool check_ids(Run *run, const Ids *ids) {
    SCOPED(id_table_free) IdTable altered = {.run = run};
    SCOPED(buffer_free) Buffer written = {.run = run};
    bool any = !xml_keeps_text((Text){ids->names.bytes, ids->names.offsets[ids->names.count]});
    for (uint32_t vertex = 0, number = 0; any && vertex < ids->names.count && run_ok(run); vertex++) {
        Text id = strings_at(&ids->names, vertex);
        written.size = 0;
        xml_write_text(&written, id);
        if (id_table_add(&altered, (Text){written.data, written.size}, &number) && number != vertex) {
            run_record(run, ERROR_INVALID, 0,
                       "XML cannot hold control characters, and without them the id \"%s\" is another vertex's; "
                       "rename one of the two, or download edges.csv",
                       excerpt(id).text);
        }
    }
    return run_ok(run);
}

Gexf *gexf_start(Table *table, const GexfSource *source) {
    Scratch *scratch = &table->scratch;
    Gexf *gexf = scratch_zeroed(scratch, 1, sizeof *gexf);
    if (!gexf || !table_of_edges(table, source->graph) || !graph_load_ids(source->graph, &gexf->ids)) {
        return NULL;
    }
    gexf->source = *source;
    gexf->edges = table;
    // The edges of a graph that did not say are kept as they were listed.
    gexf->directed = graph_load_direction(source->graph) != DIRECTION_UNDIRECTED;
    gexf->weighted = bundle_find(source->graph, "weights");
    gexf->mean_degree = MAX(1, 2.0 * (double)table->total / gexf->ids.names.count);
    gexf->values = scratch_zeroed(scratch, source->result.column_count, sizeof *gexf->values);
    return gexf->values && check_ids(scratch->run, &gexf->ids) && choose_titles(scratch, gexf) ? gexf : NULL;
}
