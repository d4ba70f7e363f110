// EASE (Steck, 2019) among a side's most popular vertices: the ridge regression of each one's column of the adjacency
// matrix on the others'. A walk adds up every path, whereas a regression discounts evidence that other evidence
// explains, which matters most where vertices share many neighbours. All the regressions come from one inverse.
#pragma once

#include "core/linalg/matrix.h"
#include "core/links/view.h"

typedef struct {
    Span covered;    // a vertex for each row
    MatrixF inverse; // of their regularised Gram matrix
    float *scales;   // minus the reciprocal of its diagonal
} Ease;

// Room for `most` vertices, as long as the Scratch lasts.
Ease ease_new(Scratch *scratch, size_t most);

// `ridge` multiplies a penalty that is measured on the graph itself.
bool ease_fit(Run *run, Ease *ease, const View *view, unsigned side, float ridge);

// The prediction of an edge from `vertex` to each covered vertex that it has none to.
void ease_predict(const Ease *ease, const View *view, uint32_t vertex, float *out);

// The prediction for one pair from its other end: of `vertex`, if it is covered, by the neighbours of `other`.
float ease_predict_back(const Ease *ease, const View *view, uint32_t vertex, uint32_t other);

// The partial correlation of two vertices' columns, or 0 unless both are covered.
float ease_correlation(const Ease *ease, uint32_t vertex, uint32_t other);
