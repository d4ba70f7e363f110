// X₁ from the factors X of an earlier graph, in place of a search from a random start.
//
// The gradient is 0 at X, so X₁ X₁ᵀ X = X Xᵀ X - β² Γ[X Xᵀ] X, and the right side spans the earlier X₁. Subspace
// iteration takes that span to today's. It turns slowly between eigenvalues that are close, where a new search would
// jump from one vector to another that is as good.
#pragma once

#include "core/similarity/spectrum.h"

// As spectrum_compute, at the earlier rank. False, with no error, if the earlier factors are too far from today's.
bool spectrum_track(Scratch *scratch, const Operator *op, const SimilarityParams *params, const SimilarityPast *past,
                    Spectrum *out);
