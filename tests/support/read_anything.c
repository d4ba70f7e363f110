#include "tests/support/read_anything.h"

#include "core/base/random.h"
#include "core/base/util.h"
#include "tests/support/memory_file.h"
#include "tests/support/zip_parts.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>
#include <utf8proc.h>

enum { MEMORY = 5 << 20, MAX_BYTES = 1 << 17, TABLE_VERTICES = 12 };

static bool is_clean_text(Text text) {
    for (size_t at = 0; at < text.size;) {
        utf8proc_int32_t code = 0;
        utf8proc_ssize_t size = utf8proc_iterate((const uint8_t *)text.data + at, text.size - at, &code);
        if (size <= 0 || code == 0) {
            return false;
        }
        at += size;
    }
    return true;
}

static const char *attributes_fault(const Attributes *attributes, uint32_t vertices) {
    for (const Attribute *column = attributes->columns;
         attributes->count && column < attributes->columns + attributes->count; column++) {
        if (!column->name[0] || !is_clean_text(text_of(column->name)) ||
            (!column->vertices && column->values.count != vertices)) {
            return "an attribute has a bad name or length";
        }
        for (uint32_t vertex = 0; vertex < vertices; vertex++) {
            if (!is_clean_text(attribute_at(column, vertex))) {
                return "a value is not UTF-8";
            }
        }
    }
    return NULL;
}

static const char *edges_fault(const Graph *graph) {
    const Csr *edges = &graph->edges;
    bool weighted = false;
    for (uint32_t row = 0; row < edges->rows; row++) {
        uint32_t least = graph->direction == DIRECTION_UNDIRECTED ? row : 0;
        for (uint64_t entry = edges->offsets[row]; entry < edges->offsets[row + 1]; entry++) {
            double weight = csr_weight(edges, entry);
            if (edges->columns[entry] < least || edges->columns[entry] >= edges->rows || !(weight > 0) ||
                isinf(weight)) {
                return "an edge is out of place or has a bad weight";
            }
            least = edges->columns[entry] + 1;
            weighted |= weight != 1;
        }
    }
    return weighted == (edges->weights != NULL) ? NULL : "weights are stored although all are 1";
}

const char *read_graph_fault(const ReadGraph *result) {
    const Ids *ids = &result->graph.ids;
    bool numeric = true;
    for (uint32_t vertex = 0; vertex < ids->names.count; vertex++) {
        Text id = strings_at(&ids->names, vertex);
        if (id.size == 0 || !is_clean_text(id) || ids_find(ids, id) != vertex) {
            return "an id is invalid, repeated or out of order";
        }
        numeric &= id_is_integer(id);
    }
    if (ids->names.count == 0 || ids->names.count != result->graph.edges.rows || numeric != ids->numeric) {
        return "the ids do not fit the graph";
    }
    json_int_t merged = json_integer_value(json_object_get(result->reading, "merged_rows"));
    if (!json_is_string(json_object_get(result->reading, "format")) || merged < 0) {
        return "the reading is wrong";
    }
    const Csr *edges = &result->graph.edges;
    for (uint64_t entry = 0; ids->sides && entry < csr_entries(edges); entry++) {
        if (ids->sides[csr_row_of(edges, entry)] == ids->sides[edges->columns[entry]]) {
            return "an edge stays on one side";
        }
    }
    const char *fault = edges_fault(&result->graph);
    return fault ? fault : attributes_fault(&result->attributes, ids->names.count);
}

static const char *try_graph(Run *run, int file, const ReadOptions *options) {
    ReadGraph result;
    if (!read_graph(run, file, options, &result)) {
        return run_ok(run) ? "a refusal has no error" : NULL;
    }
    const char *fault = run_ok(run) ? read_graph_fault(&result) : "a success has an error";
    read_graph_free(&result);
    return fault;
}

static const char *try_attributes(Run *run, int file, const ReadOptions *options) {
    Ids ids = {.numeric = true};
    ReadAttributes result;
    const char *fault = NULL;
    if (strings_from_numbers(run, NULL, TABLE_VERTICES, &ids.names) &&
        read_attributes(run, file, options, &ids, &result)) {
        fault = run_ok(run) ? attributes_fault(&result.attributes, TABLE_VERTICES) : "a success has an error";
        read_attributes_free(&result);
    } else if (run_ok(run)) {
        fault = "a refusal has no error";
    }
    strings_free(&ids.names);
    return fault;
}

static const char *try_once(bool table, int file, const ReadOptions *options, bool *accepted) {
    Budget budget;
    Run run;
    budget_init(&budget, MEMORY);
    run_init(&run, NULL, &budget);
    ReadOptions asking = *options;
    asking.question = json_object();
    const char *fault = (table ? try_attributes : try_graph)(&run, file, &asking);
    if (run.error.kind == ERROR_AMBIGUOUS && json_array_size(json_object_get(asking.question, "choices")) == 0) {
        fault = "a question has no choices";
    }
    json_decref(asking.question);
    *accepted = run_ok(&run);
    if (!fault && !*accepted && !(run.error.message[0] && is_clean_text(text_of(run.error.message)))) {
        fault = "the message is empty or not UTF-8";
    }
    return fault || budget.used == 0 ? fault : "memory is still held";
}

// Mostly NULL.
static const char *pick(Random *random, const char *a, const char *b, const char *c) {
    const char *choices[] = {a, b, c, NULL, NULL, NULL, NULL, NULL};
    return choices[random_below(random, COUNT_OF(choices))];
}

const char *read_anything(const char *target, Text input, bool *accepted) {
    bool table = strcmp(target, "attributes") == 0, packed = strcmp(target, "packed") == 0;
    bool delimited = table || strcmp(target, "delimited") == 0;
    bool zipped = strcmp(target, "xlsx") == 0 || strcmp(target, "npz") == 0, detected = strcmp(target, "detected") == 0;
    ReadOptions options = {.format = table || packed || detected ? NULL : target, .max_bytes = MAX_BYTES};
    Text zip = zipped ? zip_parts(input) : (Text){0};
    int file = memory_file(zipped ? zip : input);
    free((char *)zip.data);
    const char *fault = try_once(table, file, &options, accepted);
    Random random = random_stream(input.size, input.size ? (uint8_t)input.data[input.size / 2] : 0);
    options.directed = random_below(&random, CHOICE_YES + 1);
    options.negative = pick(&random, "drop", "abs", "abs");
    options.weight = pick(&random, "none", "none", delimited ? "3" : "value");
    options.two_mode = random_below(&random, CHOICE_YES + 1);
    options.merge_ids = random_below(&random, CHOICE_YES + 1);
    if (delimited) {
        options.comments = random_below(&random, CHOICE_YES + 1);
        options.format = pick(&random, "edges", "matrix", random_below(&random, 2) ? "sif" : "adjlist");
        options.header = random_below(&random, CHOICE_YES + 1);
        options.delimiter = pick(&random, ",", "space", "tab");
        options.source = pick(&random, "2", NULL, NULL);
        options.target = pick(&random, "1", "target", NULL);
    }
    options.encoding = packed ? pick(&random, "UTF-16", "latin1", "SHIFT_JIS") : NULL;
    options.member = packed || zipped || strcmp(target, "pajek") == 0 ? pick(&random, "g.csv", "2", NULL) : NULL;
    fault = fault ? fault : try_once(table, file, &options, &(bool){false});
    close(file);
    return fault;
}
