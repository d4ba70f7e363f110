// Cosines between vertices, for a type of job that has `vectors`.
#pragma once

#include "core/search/vectors.h"
#include "server/results/result.h"

extern const Result SIMILAR, SIMILARITY;

// Reads the type's vectors, on the calling thread.
bool subject_vectors(Subject *subject, Vectors *out);
