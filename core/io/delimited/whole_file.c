// The two questions about a headerless edge list that only the whole file can answer.
#include "core/base/memory.h"
#include "core/base/util.h"
#include "core/io/delimited/delimited.h"

#include <math.h>

enum { FEWEST_OTHER_EDGES = 3, EDGES_TO_A_RARE_PAIR = 100, FEWEST_COUNTED = 10 };

static const double LARGE_WEIGHT = 1000;

typedef struct {
    double least, most;
} Interval;

bool check_guessed_weights(Reader *reader, size_t column, uint64_t line) {
    const Builder *builder = &reader->builder;
    Interval seen = {INFINITY, 0};
    double sum = 0, count = 0;
    bool rising = true;
    for (size_t b = 0; b < builder_block_count(builder); b++) {
        const ArcBlock *block = builder_block(builder, b);
        for (size_t i = 0; i < block->count; i++) {
            double weight = block->weights ? block->weights[i] : 1;
            rising &= weight >= seen.most;
            seen = (Interval){MIN(seen.least, weight), MAX(seen.most, weight)};
            sum += weight;
            if (weight != floor(weight) || (!rising && seen.least < LARGE_WEIGHT)) {
                return true;
            }
        }
        count += block->count;
    }
    if (count == 0 || (range_time_likeness(seen.least, seen.most, (size_t)count) == TIME_NONE &&
                       !(rising && count > 1 && sum >= LARGE_WEIGHT * count))) {
        return true;
    }
    offer_no_weights(reader);
    input_offer(reader->input, json_pack("{so}", "weight", json_sprintf("%zu", column + 1)),
                "The weights are in column %zu", column + 1);
    return run_fail_at(reader->run, ERROR_AMBIGUOUS, line,
                       "column %zu has no header and looks like times or years (%.0f to %.0f%s); ignore it with "
                       "weight=none, or use it with weight=%zu",
                       column + 1, seen.least, seen.most, rising ? ", never falling" : "", column + 1);
}

// Counts the edges whose ends have no other edge, and tells whether `first` is one.
static bool count_lone_pairs(const Reader *reader, const Csr *edges, Arc first, uint64_t *count, bool *first_is_lone) {
    Run *run = reader->run;
    uint8_t *degrees = memory_zeroed(run, edges->rows, sizeof *degrees); // up to 2
    if (!degrees) {
        return false;
    }
    for (uint32_t row = 0; row < edges->rows && run_ok(run); row++) {
        degrees[row] = MIN(2, degrees[row] + csr_degree(edges, row));
        for (uint64_t entry = edges->offsets[row]; entry < edges->offsets[row + 1]; entry++) {
            bool repeated = reader->builder.report.merged && csr_weight(edges, entry) > 1;
            degrees[edges->columns[entry]] = degrees[edges->columns[entry]] || repeated ? 2 : 1;
        }
    }
    for (uint32_t row = 0; row < edges->rows; row++) {
        *count += csr_degree(edges, row) == 1 && degrees[row] == 1 && degrees[edges->columns[edges->offsets[row]]] == 1;
    }
    *first_is_lone = degrees[first.source] == 1 && degrees[first.target] == 1;
    memory_free(degrees);
    return run_ok(run);
}

bool keep_possible_header(const Delimited *file, size_t source, size_t target) {
    PossibleHeader *row = &file->reader->possible_header;
    Text first = sample_cell(&file->sample, file->header.first, source),
         second = sample_cell(&file->sample, file->header.first, target);
    row->line = file->header.data.line;
    row->source_size = first.size;
    row->unlike_the_rest = file->header.unlike_the_rest;
    return buffer_append(&row->ids, first.data, first.size) && buffer_append(&row->ids, second.data, second.size);
}

void offer_header(Reader *reader, const char *label) {
    input_offer(reader->input, one_option("header", "true"), "The first row %s", label);
    input_offer(reader->input, one_option("header", "false"), "The first row is an edge");
}

bool check_possible_header(Reader *reader, const Graph *graph) {
    const PossibleHeader *row = &reader->possible_header;
    const Csr *edges = &graph->edges;
    if (row->edges >= FEWEST_COUNTED && row->edges + 1 == reader->builder.report.edges.rows &&
        row->vertices + 2 >= edges->rows) {
        offer_header(reader, "gives the counts of vertices and edges");
        return run_fail_at(reader->run, ERROR_AMBIGUOUS, row->line,
                           "the first row may give the counts of vertices and edges; say header=true if it does, or "
                           "header=false if it is an edge");
    }
    if (row->ids.size == 0 || reader->builder.report.both_ways || csr_entries(edges) <= FEWEST_OTHER_EDGES) {
        return true;
    }
    Text source = {row->ids.data, row->source_size},
         target = text_from((Text){row->ids.data, row->ids.size}, source.size);
    Arc first = {ids_find(&graph->ids, source), ids_find(&graph->ids, target)};
    if (first.source == NO_VERTEX || first.target == NO_VERTEX ||
        csr_degree(edges, first.source) + csr_degree(edges, first.target) != 1) {
        return true;
    }
    uint64_t lone = 0;
    bool first_is_lone = false;
    if (!count_lone_pairs(reader, edges, first, &lone, &first_is_lone)) {
        return false;
    }
    if (!first_is_lone || ((lone - 1) * EDGES_TO_A_RARE_PAIR > csr_entries(edges) && !row->unlike_the_rest)) {
        return true;
    }
    offer_header(reader, "names the columns");
    return run_fail_at(reader->run, ERROR_AMBIGUOUS, row->line,
                       "'%s' and '%s' occur only in the first row, so it may be a header; say header=true if it is, or "
                       "header=false if it is an edge",
                       excerpt(source).text, excerpt(target).text);
}
