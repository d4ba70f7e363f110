// Products with a short side, on the calling thread. BLAS would spend as long packing such operands as
// multiplying them. Any width works; multiples of 16 are fastest. `c` overlaps neither factor.
//
// Each call prefetches as many rows again as `a` has, so a tall matrix that goes through in chunks never waits for
// memory.
#pragma once

#include "core/linalg/panel.h"

// c = a b.
void product_multiply(MatrixF a, MatrixF b, MatrixF c);

// c = aᵀ b, or with `add`, c += aᵀ b.
void product_cross(MatrixF a, MatrixF b, bool add, MatrixF c);

// c += aᵀ b.
void product_cross_doubles(Matrix a, Matrix b, Matrix c);

// c = a b, in one precision. With `goes_on`, c's sums carry on as if `a` were more columns of the last call's.
void product_panels(Panel a, Panel b, bool goes_on, Panel c);
