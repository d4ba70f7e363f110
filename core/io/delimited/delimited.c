#include "core/io/delimited/delimited.h"

#include "core/io/precedent.h"

bool note_cells(Input *input, const Sample *sample, const Header *header) {
    if (header->in_comment) {
        input_preview(input, header->names, header->count);
    }
    sample_preview(sample, input);
    Dialect dialect = sample->splitter.dialect;
    return sample->from_sheet ||
           reading_set(input->run, input->reading, "separator",
                       json_stringn((char[]){dialect.delimiter, dialect.delimiter}, 1 + dialect.doubled));
}

// KONECT opens with "% sym posweighted" and the like, SNAP with "# Directed graph".
static void read_declarations(Delimited *file) {
    Declared *declared = &file->reader->builder.declared;
    for (Text rest = file->sample.comments; rest.size && declared->direction == DIRECTION_UNKNOWN;) {
        Text line = text_trim(text_take_line(&rest));
        if (line.size == 0) {
            continue;
        }
        char mark = line.data[0];
        line = text_from(line, 1);
        Text first = text_take_word(&line), second = text_take_word(&line);
        if (mark == '%' && word_in(first, "sym asym bip")) {
            declared->direction = word_in(first, "asym") ? DIRECTION_DIRECTED : DIRECTION_UNDIRECTED;
            declared->two_mode = word_in(first, "bip");
            file->declared = true;
            file->weights_declared = second.size && !word_in(second, "unweighted");
        } else if (word_in(first, "directed undirected") && !word_in(second, ": = false no or")) {
            declared->direction = word_in(first, "directed") ? DIRECTION_DIRECTED : DIRECTION_UNDIRECTED;
            declared->symmetry_overrides = true;
        }
    }
}

// The first file's layout, if these rows fit it; otherwise FORMAT_DELIMITED.
static Format earlier_layout(const Delimited *file) {
    const Reader *reader = file->reader;
    const Sample *sample = &file->sample;
    if (!reader->amendment || file->header.names) {
        return FORMAT_DELIMITED;
    }
    size_t first = file->header.first;
    int known = precedent_known_ends(reader, sample_cells(sample, first), sample_row(sample, first)->count);
    bool ends_in_weights = json_object_get(reader->amendment->reading, "weight") &&
                           !reader->amendment->base.graph.ids.numeric && !column_facts(sample, first, 2).texts;
    if (known == 2 || (known >= 0 && (ends_in_weights || !looks_like_sif(file)))) {
        return FORMAT_EDGES;
    }
    if (!precedent_read(reader, "separator", (char[]){sample->splitter.dialect.delimiter, 0})) {
        return FORMAT_DELIMITED;
    }
    bool has_relations = sample->width > 2 && column_facts(sample, first, 1).texts &&
                         ids_find(&reader->amendment->base.graph.ids, sample_cell(sample, first, 1)) == NO_VERTEX;
    return precedent_read(reader, "format", "adjlist")                ? FORMAT_ADJACENCY_LIST
           : precedent_read(reader, "format", "sif") && has_relations ? FORMAT_SIF
                                                                      : FORMAT_DELIMITED;
}

static Format choose_layout(Delimited *file) {
    const Reader *reader = file->reader;
    if (reader->format != FORMAT_DELIMITED) {
        return reader->format;
    }
    if (file->header.known || reader->options->source || reader->options->target || reader->weight ||
        file->weights_declared || file->sample.splitter.dialect.braces) {
        return FORMAT_EDGES;
    }
    Format earlier = earlier_layout(file);
    if (earlier != FORMAT_DELIMITED) {
        return earlier;
    }
    if (!file->header.names && looks_like_sif(file)) {
        return FORMAT_SIF;
    }
    return (file->header.names || check_not_lists(file)) && looks_like_table(file) ? FORMAT_MATRIX : FORMAT_EDGES;
}

static bool read_layout(Delimited *file) {
    Reader *reader = file->reader;
    Format format = choose_layout(file);
    bool lists = format == FORMAT_SIF || format == FORMAT_ADJACENCY_LIST;
    if (lists && reader->options->header != CHOICE_YES) {
        file->header =
            (Header){.data = sample_row(&file->sample, 0)->start, .unlike_the_rest = file->header.unlike_the_rest};
    }
    reading_set(reader->run, reader->reading, "header", json_boolean(file->header.names));
    reading_count(reader->run, reader->reading, "title_rows", file->header.titles);
    if (!run_ok(reader->run)) {
        return false;
    }
    window_seek(&reader->window, file->header.data);
    if (lists) {
        return reader_note(reader, "format", format == FORMAT_SIF ? "sif" : "adjlist") &&
               read_neighbor_lists(file, format == FORMAT_SIF);
    }
    if (format == FORMAT_MATRIX) {
        return reader_note(reader, "format", "matrix") && read_table(file);
    }
    return reader_note(reader, "format", "edges") && (looks_like_neo4j(file) ? read_neo4j(file) : read_edge_list(file));
}

bool read_delimited(Reader *reader) {
    Delimited file = {.reader = reader};
    Text head = window_text(&reader->window);
    const char *delimiter = reader->options->delimiter;
    bool ok = sample_take(&file.sample, &reader->window,
                          delimiter ? delimiter : precedent_delimiter(reader, text_take_line(&head)));
    if (ok) {
        read_declarations(&file);
        ok = find_header(&file);
        ok = note_cells(reader->input, &file.sample, &file.header) && ok && (!file.sample.count || read_layout(&file));
    }
    row_free(&file.comment);
    sample_free(&file.sample);
    return ok;
}
