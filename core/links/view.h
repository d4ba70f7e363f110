// The graph without its hidden edges, from which all signals come. Its vertices are numbered anew: by side, and then
// those with most edges in first, so the head of any list holds its most popular vertices. Nothing here, not even that
// order, betrays a hidden edge.
#pragma once

#include "core/base/simd.h"
#include "core/links/hiding.h"

enum { LANES = 8 };

// Numbers that are worked on together, in one vector register.
typedef struct {
    _Alignas(LANES * sizeof(float)) float at[LANES];
} Lanes;

KERNEL_INLINE void lanes_add(Lanes *restrict sums, const Lanes *restrict terms) {
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++) {
        sums->at[lane] += terms->at[lane];
    }
}

// What is known of a vertex alone. A trait that the graph cannot have is 0.
enum {
    TRAIT_DEGREE,
    TRAIT_RARITY, // the sum of 1 / degree over its neighbours
    TRAIT_ARCS_OUT,
    TRAIT_ARCS_IN,
    TRAIT_STRENGTH,   // the sum of its edges' strengths
    TRAIT_LIKENESS,   // its mean cosine with the vertices most like it; this and the next two come from local.h
    TRAIT_CLUSTERING, // the share of its pairs of neighbours that are linked
    TRAIT_LOOSENESS,  // the share of its edges that are in no triangle
};

typedef struct {
    uint32_t first, end;
} Span;

static inline bool span_has(Span span, uint32_t vertex) {
    return vertex >= span.first && vertex < span.end;
}

typedef struct {
    const LinkGraph *whole;
    Hiding hiding;
    LinkGraph graph;  // without weights or sides
    float *strengths; // for each entry of a weighted graph: its weight on a logarithmic scale, 1 for a typical one
    Lanes *traits;
    uint32_t *original, *position; // from the view's numbers to the whole graph's, and back
    uint32_t *keys;                // they rise, and are equal for equally popular vertices of a side
    uint32_t first_b;              // of a two-mode graph's second side; otherwise past the last vertex
} View;

static inline unsigned view_side(const View *view, uint32_t vertex) {
    return vertex >= view->first_b;
}

static inline Span view_span(const View *view, unsigned side) {
    return side ? (Span){view->first_b, view->graph.lists.rows} : (Span){0, view->first_b};
}

// The side that this vertex's suggestions come from.
static inline unsigned view_across(const View *view, uint32_t vertex) {
    return view->graph.shape.two_mode && vertex < view->first_b;
}

// The vertices of its side that are as popular as this one.
Span view_peers(const View *view, uint32_t vertex);

// Whether the edge between two vertices of the view is one that its suggestions should find.
bool view_wants(const View *view, uint32_t vertex, uint32_t other);

// Room for any view of the graph, as long as the Scratch lasts.
View view_new(Scratch *scratch, const LinkGraph *whole);

// Measures itself in a rehearsal.
bool view_fill(Run *run, View *view, Hiding hiding);
