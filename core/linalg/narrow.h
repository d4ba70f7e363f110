// Products of float panels of eight columns, on the calling thread. A row fills only half of the widest vectors, so
// these take two rows at a time, and multiply lane by lane where product.h would broadcast.
#pragma once

#include "core/linalg/panel.h"

enum { NARROW = 8, NARROW_SQUARE = NARROW * NARROW };

// Whether all the panels are such.
bool narrow_applies(Panels panels);

// sums += leftᵀ right, over the rows from `first` to `end`. Prefetches as many rows again.
void narrow_cross(Panels left, Panel right, size_t first, size_t end, Matrix sums);

// Lays out eight columns of weights for narrow_combine, in twice as many floats.
void narrow_arrange(Matrix weights, float *out);

// The same rows of in × weights, into `out`, which has only those and overlaps no panel.
void narrow_combine(Panels in, size_t first, size_t end, const float *arranged, float *out);
