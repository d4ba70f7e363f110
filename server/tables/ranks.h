// Puts an attribute's values in order: as numbers if they all are, apart from marks such as NA, and otherwise as text,
// whatever its case and accents.
#pragma once

#include "server/tables/census.h"

typedef struct {
    bool numeric;
    uint32_t count; // of ranks; equal numbers share one, however they are written
    uint32_t of[];  // by code; NO_VERTEX for a mark among numbers
} Ranks;

// `out` has room for a rank for each of the attribute's `values`.
bool ranks_find(Run *run, const Categories *attribute, Ranks *out);

// NO_VERTEX if the vertex has no value.
static inline uint32_t vertex_rank(const Categories *attribute, const Ranks *ranks, uint32_t vertex) {
    uint32_t code = categories_code(attribute, vertex);
    return code == NO_VERTEX ? NO_VERTEX : ranks->of[code];
}
