// Attribute columns of any kind as one dense matrix: the principal components of their terms, side by side.
// For text, that is latent semantic analysis. The axes come from a few rounds of subspace iteration on a sample of the
// vertices (Halko, Martinsson and Tropp, 2011), so a large graph costs one pass over its terms.
#pragma once

#include "core/attributes/terms.h"
#include "core/linalg/matrix.h"

// Fills `out`, which has a row for each vertex, with centred components, the strongest first. Columns of `out` that the
// attributes cannot fill are zero, and so is the row of a vertex without terms.
bool attributes_encode(Run *run, const Attribute *columns, size_t count, uint64_t seed, MatrixF out);
void attributes_rehearse_encode(Run *dry, const ColumnShape *shapes, size_t count, MatrixF out);

// The same from terms, with each column multiplied by its weight, if there are `weights`. Narrows *out to the columns
// that it has filled.
bool terms_encode(Run *run, const Terms *columns, const float *weights, size_t count, uint64_t seed, MatrixF *out);
// `terms` is what terms_rehearse gave.
void terms_rehearse_encode(Run *dry, size_t terms, size_t count, MatrixF out);
