// Float products with a short side, on the calling thread. BLAS would spend as long packing such operands as
// multiplying them. Any width works; multiples of 16 are fastest. `c` overlaps neither factor.
#pragma once

#include "core/linalg/matrix.h"

// c = a b.
void product_multiply(MatrixF a, MatrixF b, MatrixF c);

// c = aᵀ b, or with `add`, c += aᵀ b.
void product_cross(MatrixF a, MatrixF b, bool add, MatrixF c);
