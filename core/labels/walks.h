// Random walks on the graph, as sparse products that average a row of numbers for each vertex over its neighbours.
// Self-loops are left out: they would show a vertex its own label.
#pragma once

#include "core/graph/graph.h"
#include "core/linalg/matrix.h"

enum { MOST_WAYS = 2 };

// The edges in one direction, or in both.
typedef struct {
    Csr edges;
    float *inverse_degree; // 0 without edges
} Way;

typedef struct {
    Way both;            // whichever way the edges run
    Way ways[MOST_WAYS]; // out and in; or if the graph is undirected, `both` again
    size_t way_count;
    float *damped;  // 1 / (degree + 1)
    unsigned hops;  // of a spread: even, and fewer in a large graph whose walks soon reach everywhere
    float *returns; // the chance that a walk is back after two steps
} Walks;

// Free it even if this fails.
bool walks_build(Run *run, const Csr *edges, bool directed, bool weighted, Walks *out);
void walks_free(Walks *walks);
Walks walks_rehearse(Scratch *holder, CsrShape edges, bool directed);

static inline float way_degree(const Way *way, size_t vertex) {
    return way->inverse_degree[vertex] > 0 ? 1 / way->inverse_degree[vertex] : 0;
}

// A field is a matrix for the steps below. Its rows are padded to fit cache lines, which about halves the time at ten
// columns.
MatrixF walks_field(Scratch *scratch, size_t vertices, size_t columns);

// The vertices whose mark is `mark`, or without marks, all of them.
typedef struct {
    const uint8_t *marks;
    uint8_t mark;
} Wanted;

// y = onward × scale × (A x + loop × x) + back × source, row by row. x and y do not overlap.
typedef struct {
    const Csr *edges;
    const float *scale;
    float onward, loop, back;
    MatrixF x, source, y;
} Step;

bool walks_step(Run *run, Step step);

// Each vertex's mean of its neighbours' rows.
bool walks_mean(Run *run, const Way *way, MatrixF x, MatrixF y);

// The same two steps away, without the walks that come back. `one_step` is the mean of x over `both`. All are fields.
bool walks_second_mean(Run *run, const Walks *walks, MatrixF x, MatrixF one_step, Wanted rows, MatrixF y);

// y = the mean of x over walks of an even number of `hops` at most, which stop with a chance of 0.1 at each:
// personalised PageRank. `spare` has y's shape.
bool walks_spread(Run *run, const Walks *walks, MatrixF x, unsigned hops, MatrixF spare, MatrixF y);

// Divides each row by the root of its vertex's degree. Spread after this, a hub says less about each of its
// neighbours: up to each row's length, that is the symmetric normalisation of Zhou et al. (2004).
bool walks_damp_hubs(Run *run, const Walks *walks, MatrixF from, MatrixF to);

// Scales each row to length 1, unless it is zero. The two may be one view.
bool rows_to_unit(Run *run, MatrixF from, MatrixF to);
