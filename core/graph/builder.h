// Turns the vertices and edges that a reader meets, in any order, into a graph in canonical form. The rules for
// direction, repeats, names and two-mode ids live here, so that every format follows them alike.
#pragma once

#include "core/graph/attribute_store.h"
#include "core/graph/edge_batch.h"
#include "core/graph/key_ranks.h"
#include "core/graph/ledger.h"

#include <math.h>

// What a file says of itself. A reader may set these at any time before the vertices are settled.
typedef struct {
    Direction direction;
    bool symmetry_overrides; // the direction yields if every edge is listed both ways
    bool matrix;             // a triangle stands for both, even if the user asks for a directed graph
    bool two_mode;           // sources and targets have an id space each
    bool labels_are_ids;     // if every vertex has a distinct `label`, or `name`
    bool names_are_ids;      // the same, for `name` alone
    bool strict_vertices;    // each vertex is declared, and only once
    uint32_t first_side;     // unless 0, this many of the declared vertices are side a, and the rest side b
} Declared;

static inline Declared declared_matrix(bool two_mode) {
    return (Declared){
        .direction = DIRECTION_DIRECTED, .symmetry_overrides = true, .matrix = true, .two_mode = two_mode};
}

typedef struct {
    EdgeTally edges;
    uint64_t merged;                     // rows that added to, or mirrored, an earlier one
    uint32_t undeclared;                 // vertices that only edges mention, in a file that declares others
    uint32_t respelt;                    // ids merged with an equivalent spelling
    bool both_ways, mixed;               // every edge was listed both ways; there were both arcs and edges
    bool undirected_by_symmetry;         // and nothing else said so
    uint64_t unknown_pairs;              // rows to remove that are no edge
    bool prefixed;                       // ids got a: and b:
    uint32_t shared_texts, smaller_side; // ids on both sides that are no numbers; all ids of the smaller side
    const char *named_by;                // the attribute that gave the ids, or NULL
    const char *direction_basis;         // in words
} BuildReport;

typedef struct {
    Run *run;
    Direction asked; // by the user
    Declared declared;
    IdTable texts;
    EdgeBatch batch;  // for readers with one thread
    Buffer batch_ids; // the text that `batch` points to
    Buffer blocks;    // of ArcBlock, each kind in the order of the file
    size_t open[EDGE_KINDS];
    uint64_t arcs[EDGE_KINDS];
    Buffer vertices;           // the key of each declared vertex
    AttributeStore attributes; // a row is a position in `vertices`
    BuildReport report;
} Builder;

void builder_init(Builder *builder, Run *run, Direction asked, Negative negative);
void builder_free(Builder *builder);

bool builder_key(Builder *builder, Text id, uint64_t line, Key *key);

// Declares a vertex, which then exists even without edges. Its row is the count before the call.
bool builder_vertex(Builder *builder, Key key);
// Declares `count` vertices, numbered from `first`.
bool builder_vertex_range(Builder *builder, Key first, uint32_t count);
bool builder_attribute(Builder *builder, uint32_t row, Text name, Text value, uint64_t line);

static inline uint32_t builder_vertex_count(const Builder *builder) {
    return (uint32_t)(builder->vertices.size / sizeof(Key));
}

static inline Key *builder_vertex_keys(const Builder *builder) {
    return (Key *)builder->vertices.data;
}

bool builder_edge(Builder *builder, Arc ends, double weight, EdgeKind kind, uint64_t line);
// The same from ids, which are looked up many at a time: much faster than builder_key where they are text.
bool builder_edge_ids(Builder *builder, Text source, Text target, double weight, EdgeKind kind, uint64_t line);
// Makes both ends vertices, on their sides of a two-mode graph, without an edge.
bool builder_mention(Builder *builder, Arc ends);

// Takes the edges of a batch and clears it.
bool builder_take(Builder *builder, EdgeBatch *batch);

// Replaces each source k by sources[k] and each target k by targets[k].
bool builder_map_ends(Builder *builder, const Key *sources, const Key *targets);

// Whether every end that is an integer key is a declared vertex.
bool builder_ends_declared(Builder *builder, bool *declared);

// Replaces every key by its vertex, and leaves the edges as they were listed.
bool builder_settle_vertices(Builder *builder, Ids *ids);

// Then uses up the builder, apart from its report. The caller frees the results of both even on failure.
bool builder_finish(Builder *builder, Graph *graph, Attributes *attributes, Ledger *ledger);

// Instead of that, this gives a graph with the rows added. `listed` are their settled ids. It refuses to change an id,
// a side or the direction.
bool builder_add_to(Builder *builder, const BaseGraph *base, const Ids *listed, Graph *graph, Attributes *attributes,
                    Ledger *ledger);

// Or this, for the base without the pairs that the rows list.
bool builder_remove_from(Builder *builder, const BaseGraph *base, const Ids *listed, Graph *graph, Ledger *ledger);

// For the builder's own files, and for readers that judge a whole file.

static inline size_t builder_block_count(const Builder *builder) {
    return builder->blocks.size / sizeof(ArcBlock);
}

static inline ArcBlock *builder_block(const Builder *builder, size_t index) {
    return (ArcBlock *)builder->blocks.data + index;
}

// The declared vertices, and then the ends of each block. The caller frees the array.
KeySpan *builder_spans(Builder *builder);
bool builder_settle_sides(Builder *builder, Ids *ids);
bool builder_settle_edges(Builder *builder, Graph *graph, Ledger *ledger);
// Makes the rows fit a graph whose direction is settled, or refuses them.
bool builder_orient_for(Builder *builder, Direction direction);

typedef enum {
    FOLD_ARCS,        // the weights of an arc's rows add
    FOLD_SUM,         // so do those of an edge's two ways
    FOLD_EDGES,       // the same, unless every edge is listed both ways with equal weight
    FOLD_HEAVIER_WAY, // an edge has the weight of its heavier way
} Folding;

// Both build the edges, and the first uses up the rows. The second takes them from the edges that it replaces.
bool builder_fold(Builder *builder, Folding folding, Graph *graph, Ledger *ledger);
bool builder_refold(Builder *builder, Folding folding, Graph *graph, Ledger *ledger);
// Like FOLD_ARCS, and faster where that needs no ledger.
bool builder_build_arcs(Builder *builder, Graph *graph, Ledger *ledger);
// A graph whose weights all came to 1 is the unweighted graph. Refuses a sum that is infinite.
bool builder_settle_weights(Builder *builder, Csr *edges);
bool builder_pack_attributes(Builder *builder, const Ids *ids, Attributes *out);
// Gives the ids of a graph and the listed ones in one order, renumbers the rows, and gives the new number of each of
// the graph's vertices, which the caller frees; that is NULL if no id is new.
bool builder_unite_vertices(Builder *builder, const Ids *base, const Ids *listed, Ids *out, uint32_t **base_vertices);
bool builder_rows(Builder *builder, uint32_t vertices, Repeats repeats, Csr *out);
bool builder_weights_are_whole(const Builder *builder);

// The halves of a computed matrix differ in their last digits, of which single precision has seven. Counts are exact.
static inline bool equal_but_for_rounding(double a, double b) {
    static const double ROUNDING = 1e-6;
    return a == b || (fabs(a - b) <= ROUNDING * a && (a != floor(a) || b != floor(b)));
}

// Adds the rows that made the base, with its vertices renumbered unless `vertex_of` is NULL.
bool builder_replay(Builder *builder, const BaseGraph *base, const uint32_t *vertex_of);
bool builder_replay_marked(Builder *builder, const BaseGraph *base, const bool *marked, const uint32_t *vertex_of);
// Adds a row that no rule applies to and no tally counts.
bool builder_put(Builder *builder, Arc ends, double weight);
bool builder_renumber(Builder *builder, const uint32_t *vertex_of);
void builder_clear_rows(Builder *builder);
