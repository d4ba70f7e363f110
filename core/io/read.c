#include "core/base/util.h"
#include "core/io/look_alikes.h"
#include "core/io/reader.h"

#include <limits.h>

typedef struct {
    const char *names;
    Format format;
} FormatNames;

static const FormatNames FORMAT_NAMES[] = {
    {"edges edgelist ncol", FORMAT_EDGES},
    {"matrix adjacency", FORMAT_MATRIX},
    {"sif", FORMAT_SIF},
    {"adjlist", FORMAT_ADJACENCY_LIST},
    {"delimited csv tsv txt", FORMAT_DELIMITED},
    {"mtx matrixmarket matrix-market", FORMAT_MATRIX_MARKET},
    {"json node-link cyjs cytoscape", FORMAT_JSON},
    {"graphml", FORMAT_GRAPHML},
    {"gexf", FORMAT_GEXF},
    {"gml", FORMAT_GML},
    {"pajek net paj", FORMAT_PAJEK},
};

static bool settle_format(Reader *reader) {
    const char *name = reader->options->format;
    if (!name) {
        Text head;
        if (!stream_peek(reader->stream, &head)) {
            return false;
        }
        reader->format = format_detect(head);
        const char *foreign = reader->format == FORMAT_DELIMITED ? foreign_format(head) : NULL;
        return !foreign || run_fail_at(reader->run, ERROR_MALFORMED, 1,
                                       "the file looks like %s, which cannot be read; save it as a plain edge list or "
                                       "GraphML, or say format=edges if it is one",
                                       foreign);
    }
    for (size_t i = 0; i < COUNT_OF(FORMAT_NAMES); i++) {
        if (word_in(text_of(name), FORMAT_NAMES[i].names)) {
            reader->format = FORMAT_NAMES[i].format;
            return true;
        }
    }
    return run_fail(reader->run, ERROR_INVALID,
                    "format=%s is unknown; use edges, matrix, sif, adjlist, mtx, json, graphml, gexf, gml or pajek",
                    excerpt(text_of(name)).text);
}

// An option that the format would pass over must not seem to have worked.
static bool check_options_apply(Reader *reader) {
    const ReadOptions *options = reader->options;
    Format format = reader->format;
    const char *idle = NULL;
    if (format != FORMAT_PAJEK && member_is_unused(options, reader->reading)) {
        return fail_unused_member(reader->run);
    }
    if (format > FORMAT_DELIMITED) {
        idle = options->delimiter ? "delimiter" : options->header != CHOICE_UNSET ? "header" : NULL;
    }
    if (format != FORMAT_EDGES && format != FORMAT_DELIMITED && format != FORMAT_JSON) {
        idle = options->source ? "source" : options->target ? "target" : idle;
    }
    bool has_fields = format != FORMAT_MATRIX && format != FORMAT_SIF && format != FORMAT_ADJACENCY_LIST &&
                      format != FORMAT_MATRIX_MARKET && format != FORMAT_PAJEK;
    if (reader->weight && !has_fields) {
        return run_fail(reader->run, ERROR_INVALID,
                        "this file's format has no named weights; only weight=none applies");
    }
    return !idle ||
           run_fail(reader->run, ERROR_INVALID, "%s= does not apply to this file's format; leave it out", idle);
}

static bool parse(Reader *reader) {
    Format format = reader->format;
    if (format == FORMAT_GRAPHML || format == FORMAT_GEXF || format == FORMAT_XML) {
        return read_xml(reader);
    }
    if (!window_open(&reader->window, reader->stream)) {
        return false;
    }
    switch (format) {
    case FORMAT_MATRIX_MARKET:
        return read_matrix_market(reader);
    case FORMAT_JSON:
        return read_json(reader);
    case FORMAT_GML:
        return read_gml(reader);
    case FORMAT_PAJEK:
        return read_pajek(reader);
    default:
        return read_delimited(reader);
    }
}

static bool note_build(Reader *reader) {
    Run *run = reader->run;
    json_t *reading = reader->reading;
    const BuildReport *report = &reader->builder.report;
    reading_set(run, reading, "rows", json_integer((json_int_t)report->edges.rows));
    reading_set(run, reading, "merged_rows", json_integer((json_int_t)report->merged));
    reading_set(run, reading, "dropped_rows", json_integer((json_int_t)report->edges.dropped));
    reading_count(run, reading, "negative_rows", report->edges.negative);
    reading_count(run, reading, "undeclared_vertices", report->undeclared);
    reading_count(run, reading, "merged_spellings", report->respelt);
    reader_note(reader, "direction", report->direction_basis);
    if (reader->builder.declared.two_mode) {
        reading_set(run, reading, "two_mode", json_true());
    }
    if (report->prefixed || report->named_by) {
        reader_note(reader, "ids", report->prefixed ? "prefixed with a: and b:" : report->named_by);
    }
    return run_ok(run);
}

static bool attempt(Reader *reader, int file, Negative negative, ReadGraph *out) {
    static const Direction directions[] = {
        [CHOICE_UNSET] = DIRECTION_UNKNOWN, [CHOICE_NO] = DIRECTION_UNDIRECTED, [CHOICE_YES] = DIRECTION_DIRECTED};
    Run *run = reader->run;
    builder_init(&reader->builder, run, directions[reader->options->directed], negative);
    reader->possible_header.ids.run = run;
    out->reading = reader->reading = json_object();
    bool ok = reading_set(run, reader->reading, "format", json_null()) &&
              (reader->stream = stream_open(run, file, reader->options, reader->reading)) && settle_format(reader) &&
              check_options_apply(reader) && parse(reader) && run_ok(run);
    window_close(&reader->window);
    stream_close(reader->stream);
    ok = ok && builder_finish(&reader->builder, &out->graph, &out->attributes) && note_build(reader);
    builder_free(&reader->builder);
    ok = ok && check_possible_header(reader, &out->graph) && note_look_alikes(run, &out->graph.ids, reader->reading);
    buffer_free(&reader->possible_header.ids);
    if (!ok) {
        read_graph_free(out);
    }
    return ok;
}

bool read_graph(Run *run, int file, const ReadOptions *options, ReadGraph *out) {
    *out = (ReadGraph){0};
    Negative negative = options->negative ? word_in(text_of(options->negative), "drop abs") : NEGATIVE_REFUSE;
    if (options->negative && negative == NEGATIVE_REFUSE) {
        return run_fail(run, ERROR_INVALID, "negative=%s is unknown; use drop or abs",
                        excerpt(text_of(options->negative)).text);
    }
    bool unweighted = options->weight && word_in(text_of(options->weight), "none");
    for (unsigned worst_weight = UINT_MAX; run_ok(run);) {
        Reader reader = {.run = run, .options = options, .unweighted = unweighted, .worst_weight = worst_weight};
        reader.weight = unweighted ? NULL : options->weight;
        if (attempt(&reader, file, negative, out)) {
            run_progress(run, 1);
            return true;
        }
        worst_weight = reader.worst_weight;
    }
    return false;
}

void read_graph_free(ReadGraph *result) {
    graph_free(&result->graph);
    attributes_free(&result->attributes);
    json_decref(result->reading);
    *result = (ReadGraph){0};
}
