#include "tests/support/read_cases.h"

#include "tests/support/memory_file.h"
#include "tests/support/read_anything.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { OPTIONS_SIZE = 128 };

typedef struct {
    Text input;
    const ReadCase *about;
    const Ids *ids; // NULL unless the input is an attribute table
} Trial;

static ReadOptions parse_options(const char *text, char space[OPTIONS_SIZE]) {
    ReadOptions options = {0};
    snprintf(space, OPTIONS_SIZE, "%s", text ? text : "");
    for (char *rest = text ? space : NULL; rest;) {
        char *value = strsep(&rest, " "), *name = strsep(&value, "=");
        if (strcmp(name, "max_bytes") == 0) {
            options.max_bytes = strtoull(value, NULL, 10);
        } else {
            require(read_options_set(&options, name, value));
        }
    }
    return options;
}

bool read_text(Run *run, Text input, const char *options, ReadGraph *out) {
    char space[OPTIONS_SIZE];
    ReadOptions parsed = parse_options(options, space);
    int file = memory_file(input);
    bool ok = read_graph(run, file, &parsed, out);
    close(file);
    return ok;
}

static void print_text(FILE *out, const char *before, Text text) {
    fprintf(out, "%s%.*s", before, (int)text.size, text.data);
}

static void describe_attributes(FILE *out, const Attributes *attributes, uint32_t vertices) {
    for (size_t i = 0; i < attributes->count; i++) {
        fprintf(out, " %s", attributes->columns[i].name);
        for (uint32_t vertex = 0; vertex < vertices; vertex++) {
            print_text(out, vertex ? "|" : "[", attribute_at(&attributes->columns[i], vertex));
        }
        fputc(']', out);
    }
}

static void describe_graph(FILE *out, const Graph *graph) {
    static const char *const links[] = {
        [DIRECTION_UNKNOWN] = "~", [DIRECTION_UNDIRECTED] = "-", [DIRECTION_DIRECTED] = ">"};
    const Csr *edges = &graph->edges;
    bool *linked = calloc(edges->rows + 1, sizeof *linked);
    require(linked);
    for (uint32_t row = 0; row < edges->rows; row++) {
        for (uint64_t entry = edges->offsets[row]; entry < edges->offsets[row + 1]; entry++) {
            print_text(out, " ", strings_at(&graph->ids.names, row));
            print_text(out, links[graph->direction], strings_at(&graph->ids.names, edges->columns[entry]));
            if (csr_weight(edges, entry) != 1) {
                fprintf(out, "=%.10g", csr_weight(edges, entry));
            }
            linked[row] = linked[edges->columns[entry]] = true;
        }
    }
    for (uint32_t row = 0; row < edges->rows; row++) {
        if (!linked[row]) {
            print_text(out, " ", strings_at(&graph->ids.names, row));
        }
    }
    free(linked);
}

// Describes the result and then, on a second line, its reading.
static bool read_and_describe(Run *run, const Trial *trial, FILE *out) {
    ReadGraph graph = {0};
    ReadAttributes table = {0};
    char space[OPTIONS_SIZE];
    ReadOptions options = parse_options(trial->about->options, space);
    int file = memory_file(trial->input);
    bool ok =
        trial->ids ? read_attributes(run, file, &options, trial->ids, &table) : read_graph(run, file, &options, &graph);
    close(file);
    if (ok && out) {
        require(trial->ids || !read_graph_fault(&graph));
        describe_graph(out, &graph.graph);
        describe_attributes(out, trial->ids ? &table.attributes : &graph.attributes,
                            (trial->ids ? trial->ids : &graph.graph.ids)->names.count);
        fputc('\0', out);
        json_dumpf(trial->ids ? table.reading : graph.reading, out, JSON_COMPACT);
    }
    read_graph_free(&graph);
    read_attributes_free(&table);
    return ok;
}

static bool refusal_matches(const Error *error, const char *expected) {
    static const char *const kinds[ERROR_IO + 1] = {[ERROR_INVALID] = "INVALID",
                                                    [ERROR_MALFORMED] = "MALFORMED",
                                                    [ERROR_AMBIGUOUS] = "AMBIGUOUS",
                                                    [ERROR_LIMIT] = "LIMIT",
                                                    [ERROR_TOO_LARGE] = "TOO_LARGE"};
    char start[OPTIONS_SIZE];
    int size = snprintf(start, sizeof start, "!%s %llu ", kinds[error->kind] ? kinds[error->kind] : "?",
                        (unsigned long long)error->line);
    return strncmp(expected, start, size) == 0 && strstr(error->message, expected + size);
}

static bool trial_passes(const Trial *trial) {
    const ReadCase *about = trial->about;
    Run *run = test_run_new(1);
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    bool read = read_and_describe(run, trial, out);
    fclose(out);
    const char *found = text + (text[0] == ' '), *reading = read ? text + strlen(text) + 1 : "";
    bool passes = read ? strcmp(found, about->expected) == 0 && (!about->reading || strstr(reading, about->reading))
                       : refusal_matches(&run->error, about->expected);
    if (!passes) {
        print_error("input:    %.*s\nexpected: %s %s\n", (int)MIN(trial->input.size, 300), trial->input.data,
                    about->expected, about->reading ? about->reading : "");
        print_error("found:    %.300s %s(error %d, line %d) %s\n\n", found, reading, run->error.kind,
                    (int)run->error.line, run->error.message);
    }
    free(text);
    test_run_free(run);
    return passes;
}

static bool just_read(Run *run, void *trial) {
    return read_and_describe(run, trial, NULL);
}

static bool twin_passes(const Trial *trial) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    fputs("\xef\xbb\xbf", out);
    for (const char *at = trial->about->input; *at; at++) {
        if (*at != '\n') {
            fputc(*at, out);
        } else if (at[1]) {
            fputs("\r\n", out);
        }
    }
    fclose(out);
    bool passes = trial_passes(&(Trial){{text, size}, trial->about, trial->ids});
    free(text);
    return passes;
}

static void check_cases(const Ids *ids, const ReadCase *cases, size_t count) {
    size_t failures = 0;
    for (const ReadCase *about = cases; about < cases + count; about++) {
        Trial trial = {text_of(about->input), about, ids};
        bool has_twin = !strchr(about->expected, '\n') && !(about->options && strstr(about->options, "encoding"));
        if (!trial_passes(&trial) || (has_twin && about->expected[0] != '!' && !twin_passes(&trial))) {
            failures++;
        } else if (about->expected[0] != '!') {
            check_allocation_failures(just_read, &trial);
        }
    }
    assert_int_equal(failures, 0);
}

void check_read_cases(const ReadCase *cases, size_t count) {
    check_cases(NULL, cases, count);
}

void check_attribute_cases(const char *graph, const ReadCase *cases, size_t count) {
    Run *run = test_run_new(1);
    ReadGraph result;
    require_ok(run, read_text(run, text_of(graph), NULL, &result));
    check_cases(&result.graph.ids, cases, count);
    read_graph_free(&result);
    test_run_free(run);
}

void check_read_bytes(Text input, const char *options, const char *expected, const char *reading) {
    require(trial_passes(&(Trial){input, &(ReadCase){NULL, options, expected, reading}, NULL}));
}
