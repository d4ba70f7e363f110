// Checks of a result that was made elsewhere. A result that passes can be read by every route without a bad index, and
// has no number that its job could not have given. A fault is ERROR_MALFORMED.
#pragma once

#include "core/community/hierarchy.h"
#include "core/roles/roles.h"
#include "server/data/bundle.h"

typedef struct {
    Bundle *bundle;
    size_t vertices;
    uint32_t checked; // a bit for each array that some check has named
} Verifier;

_Static_assert(BUNDLE_MAX_ARRAYS <= 32, "each array has a bit");

#define verify_that(verifier, condition, what) \
    ((condition) || run_fail((verifier)->bundle->run, ERROR_MALFORMED, "the result has a fault in %s", what))

// 0 if there is no such array.
size_t verify_rows(const Verifier *verifier, const char *name);

// That the array is there, with this shape.
bool verify_shape(Verifier *verifier, const char *name, size_t rows, size_t row_bytes);

// The same for rows of `width` numbers, each from `low` to `high`.
bool verify_floats(Verifier *verifier, const char *name, size_t rows, size_t width, double low, double high);
bool verify_doubles(Verifier *verifier, const char *name, size_t rows, size_t width, double low, double high);

// The same for rows of floats that have length 1, after `zero_rows` that have length 0.
bool verify_directions(Verifier *verifier, const char *name, size_t rows, size_t width, size_t zero_rows);

// That the bundle has no array beyond those named so far.
bool verify_nothing_else(const Verifier *verifier);

// gne_verify.c. `label_bytes` is the most that the labels can have, or 0 if the tree has none.
bool hierarchy_verify(Verifier *verifier, size_t most_communities, size_t label_bytes, Hierarchy *out);
bool embedding_verify(Verifier *verifier, const Hierarchy *tree, size_t dimensions);
bool features_verify(Verifier *verifier, size_t dimensions);
bool map_verify(Verifier *verifier, const Hierarchy *tree);

// roles_verify.c
bool roles_verify(Verifier *verifier, size_t edges, Roles *out);
bool factors_verify(Verifier *verifier, size_t rank);
