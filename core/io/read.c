#include "core/base/util.h"
#include "core/io/amend.h"
#include "core/io/look_alikes.h"
#include "core/io/number_ids.h"
#include "core/io/precedent.h"
#include "core/io/sides.h"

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
    {"delimited csv tsv txt xlsx", FORMAT_DELIMITED},
    {"mtx matrixmarket matrix-market", FORMAT_MATRIX_MARKET},
    {"json jsonl ndjson node-link cyjs cytoscape", FORMAT_JSON},
    {"graphml", FORMAT_GRAPHML},
    {"gexf", FORMAT_GEXF},
    {"gml", FORMAT_GML},
    {"pajek net paj", FORMAT_PAJEK},
    {"npz", FORMAT_NPZ},
};

static const FormatNames *find_format(const char *name) {
    for (size_t i = 0; name && i < COUNT_OF(FORMAT_NAMES); i++) {
        if (word_in(text_of(name), FORMAT_NAMES[i].names)) {
            return &FORMAT_NAMES[i];
        }
    }
    return NULL;
}

Format format_named(const char *name) {
    const FormatNames *found = find_format(name);
    return found ? found->format : FORMAT_DELIMITED;
}

static bool settle_format(Reader *reader, Container container) {
    const char *name = reader->options->format;
    if (!name && container != CONTAINER_NONE) {
        reader->format = container == CONTAINER_NPZ ? FORMAT_NPZ : FORMAT_DELIMITED;
        return true;
    }
    if (!name) {
        Text head;
        if (!stream_peek(reader->stream, &head)) {
            return false;
        }
        reader->format = format_detect(head);
        return reader->format != FORMAT_DELIMITED || check_not_foreign(reader->run, head);
    }
    if (find_format(name)) {
        reader->format = format_named(name);
        return ((reader->format == FORMAT_NPZ) == (container == CONTAINER_NPZ) &&
                (container != CONTAINER_WORKBOOK || reader->format <= FORMAT_DELIMITED)) ||
               run_fail(reader->run, ERROR_INVALID, "the file is not of format=%s; leave the option out", name);
    }
    return run_fail(
        reader->run, ERROR_INVALID,
        "format=%s is unknown; use edges, matrix, sif, adjlist, mtx, npz, json, graphml, gexf, gml or pajek",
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
        idle = options->delimiter                  ? "delimiter"
               : options->header != CHOICE_UNSET   ? "header"
               : options->comments != CHOICE_UNSET ? "comments"
                                                   : NULL;
    } else if (options->names_as_ids != CHOICE_UNSET) {
        idle = "names_as_ids";
    }
    idle = format == FORMAT_NPZ && options->encoding ? "encoding" : idle;
    if (format != FORMAT_EDGES && format != FORMAT_DELIMITED && format != FORMAT_JSON) {
        idle = options->source ? "source" : options->target ? "target" : idle;
    }
    bool has_fields = format != FORMAT_MATRIX && format != FORMAT_SIF && format != FORMAT_ADJACENCY_LIST &&
                      format != FORMAT_MATRIX_MARKET && format != FORMAT_PAJEK && format != FORMAT_NPZ;
    if (reader->weight && !has_fields) {
        return run_fail(reader->run, ERROR_INVALID,
                        "this file's format has no named weights; only weight=none applies");
    }
    return !idle ||
           run_fail(reader->run, ERROR_INVALID, "%s= does not apply to this file's format; leave it out", idle);
}

// Formats without cells show their first lines.
static void preview_lines(Reader *reader) {
    Text head = {0};
    stream_peek(reader->stream, &head);
    for (unsigned i = 0; i < PREVIEW_ROWS && head.size; i++) {
        Text line = text_take_line(&head);
        input_preview(reader->input, &line, 1);
    }
}

static bool parse(Reader *reader) {
    Format format = reader->format;
    if (format == FORMAT_NPZ) {
        return read_npz(reader);
    }
    if (format > FORMAT_DELIMITED) {
        preview_lines(reader);
    }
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
    if (!reader->amendment) {
        reading_set(run, reading, "merged_rows", json_integer((json_int_t)report->merged));
    } else if (reader->amendment->remove) {
        reading_set(run, reading, "unknown_pairs", json_integer((json_int_t)report->unknown_pairs));
    }
    reading_set(run, reading, "dropped_rows", json_integer((json_int_t)report->edges.dropped));
    reading_count(run, reading, "negative_rows", report->edges.negative);
    reading_count(run, reading, "undeclared_vertices", report->undeclared);
    reading_count(run, reading, "merged_spellings", report->respelt);
    if (!reader->amendment) {
        reader_note(reader, "direction", report->direction_basis);
    }
    if (report->prefixed || report->named_by) {
        reader_note(reader, "ids", report->prefixed ? PREFIXED_IDS : report->named_by);
    }
    return run_ok(run);
}

static bool open_stream(Reader *reader) {
    Container container = CONTAINER_NONE;
    reader->stream = stream_open(reader->input, &container);
    if (container == CONTAINER_WORKBOOK) {
        reader->stream = stream_of_sheet(reader->input);
    }
    return run_ok(reader->run) && settle_format(reader, container);
}

// The options come before what the file declares. Some questions only the whole of it can raise.
static bool settle_vertices(Reader *reader, Ids *ids) {
    const ReadOptions *options = reader->options;
    Builder *builder = &reader->builder;
    Declared *declared = &builder->declared;
    declared->two_mode = reader_two_mode(reader, declared->two_mode);
    declared->labels_are_ids &= options->names_as_ids != CHOICE_NO;
    declared->names_are_ids =
        options->names_as_ids == CHOICE_UNSET ? declared->names_are_ids : options->names_as_ids == CHOICE_YES;
    return (options->merge_ids != CHOICE_YES || merge_number_ids(builder)) && builder_settle_vertices(builder, ids) &&
           (options->merge_ids != CHOICE_UNSET || builder->report.named_by || check_number_ids(reader, ids)) &&
           (options->two_mode != CHOICE_UNSET || check_sides(reader, ids));
}

static bool finish_first(Reader *reader, ReadGraph *out) {
    bool ok = settle_vertices(reader, &out->graph.ids) &&
              builder_finish(&reader->builder, &out->graph, &out->attributes, &out->ledger);
    out->precedent = ok ? precedent_of(reader) : NULL;
    return ok;
}

static bool finish_amendment(Reader *reader, ReadGraph *out) {
    Builder *builder = &reader->builder;
    if (!builder_take(builder, &builder->batch) || (!builder_block_count(builder) && !builder_vertex_count(builder))) {
        return run_ok(reader->run);
    }
    SCOPED(graph_free) Graph own = {0};
    return settle_vertices(reader, &own.ids) && amend_graph(reader, &own.ids, out);
}

static bool start_builder(Reader *reader) {
    static const Direction directions[] = {
        [CHOICE_UNSET] = DIRECTION_UNKNOWN, [CHOICE_NO] = DIRECTION_UNDIRECTED, [CHOICE_YES] = DIRECTION_DIRECTED};
    const ReadOptions *options = reader->options;
    Negative negative = options->negative ? word_in(text_of(options->negative), "drop abs") : NEGATIVE_REFUSE;
    if (options->negative && negative == NEGATIVE_REFUSE) {
        return run_fail(reader->run, ERROR_INVALID, "negative=%s is unknown; use drop or abs",
                        excerpt(text_of(options->negative)).text);
    }
    reader->unweighted = options->weight && word_in(text_of(options->weight), "none");
    reader->weight = reader->unweighted ? NULL : options->weight;
    builder_init(&reader->builder, reader->run, directions[options->directed], negative);
    return true;
}

// `options` are the reader's own.
static bool attempt(Reader *reader, ReadOptions *options, ReadGraph *out) {
    Run *run = reader->run;
    Graph *graph = &out->graph;
    reader->possible_header.ids.run = run;
    json_object_clear(reader->reading);
    json_array_clear(reader->input->preview);
    out->reading = json_incref(reader->reading);
    bool ok = reading_set(run, reader->reading, "format", json_null()) && open_stream(reader) &&
              precedent_inherit(reader, options) && start_builder(reader) && check_options_apply(reader) &&
              parse(reader) && run_ok(run);
    window_close(&reader->window);
    stream_close(reader->stream);
    ok = ok && (reader->amendment ? finish_amendment(reader, out) : finish_first(reader, out)) && note_build(reader);
    builder_free(&reader->builder);
    ok = ok && (!graph->ids.names.count ||
                (check_possible_header(reader, graph) && note_look_alikes(run, &graph->ids, reader->reading) &&
                 add_side_attribute(run, &graph->ids, &out->attributes, reader->reading)));
    buffer_free(&reader->possible_header.ids);
    if (!ok) {
        read_graph_free(out);
    }
    return ok;
}

// Weights are judged one by one, by many threads and far from the input, so their question gets its choices here.
static void offer_for_weights(Reader *reader) {
    if (!run_ok(reader->run) && reader->run->error.kind == ERROR_AMBIGUOUS &&
        json_array_size(reader->input->choices) == 0) {
        input_offer(reader->input, one_option("negative", "drop"), "Leave out the edges of negative weight");
        input_offer(reader->input, one_option("negative", "abs"), "Use the size of a negative weight");
        offer_no_weights(reader);
    }
}

typedef struct {
    const Amendment *amendment;
    ReadGraph *out;
} Task;

static bool read_input(Input *input, void *context, bool keep) {
    const Task *task = context;
    Run *run = input->run;
    for (unsigned worst_weight = UINT_MAX; run_ok(run);) {
        ReadOptions options = *input->options;
        Reader reader = {run,
                         input,
                         &options,
                         .reading = input->reading,
                         .amendment = task->amendment,
                         .worst_weight = worst_weight};
        if (attempt(&reader, &options, task->out)) {
            run_progress(run, 1);
            if (!keep) {
                read_graph_free(task->out);
            }
            return true;
        }
        offer_for_weights(&reader);
        worst_weight = reader.worst_weight;
    }
    return false;
}

bool read_amendment(Run *run, int file, const ReadOptions *options, const Amendment *amendment, ReadGraph *out) {
    *out = (ReadGraph){0};
    return input_read(run, file, options, read_input, &(Task){amendment, out});
}

bool read_graph(Run *run, int file, const ReadOptions *options, ReadGraph *out) {
    return read_amendment(run, file, options, NULL, out);
}

void read_graph_free(ReadGraph *result) {
    graph_free(&result->graph);
    attributes_free(&result->attributes);
    ledger_free(&result->ledger);
    json_decref(result->reading);
    json_decref(result->precedent);
    *result = (ReadGraph){0};
}
