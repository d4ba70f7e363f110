// The factors' rows as directions, which is all that the clusterings take from them.
#pragma once

#include "core/linalg/matrix.h"

// Scales each row to length 1, or to less if it is so short that its direction is only the solver's error.
bool units_fill(Run *run, Matrix factors, MatrixF units);
